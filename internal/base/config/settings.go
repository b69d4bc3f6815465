// Package config reads and validates a project's settings.
package config

import "ocena"

// Settings is evals/ocena.yaml, with the environment filled in.
type Settings struct {
	// Agents is a mapping in the file; its order is kept, as the first is the default.
	Agents       []Agent          `json:"agents,omitempty" jsonschema:"Agents by name; the first is the default."`
	Judges       map[string]Judge `json:"judges,omitempty" jsonschema:"Judges by name. The ladder is cheap, then strict."`
	Simulator    *Model           `json:"simulator,omitempty" jsonschema:"The model that plays simulated users."`
	Datasets     []Dataset        `json:"datasets,omitempty" jsonschema:"Tables whose rows are cases, by name."`
	Defaults     *ocena.Checks    `json:"defaults,omitempty" jsonschema:"Checks added to every case."`
	Traffic      *ocena.Checks    `json:"traffic,omitempty" jsonschema:"Checks and criteria that ocena scan holds every trace to."`
	Watch        map[string]Watch `json:"watch,omitempty" jsonschema:"What can change the agent without a code change."`
	Gate         Gate             `json:"gate,omitzero" jsonschema:"What a run must reach."`
	Prices       map[string]Price `json:"prices,omitempty" jsonschema:"Prices by model id, over the built-in table."`
	Redact       Redact           `json:"redact,omitzero" jsonschema:"What to hide in drafts and labels, beyond the built-in patterns."`
	SecretNames  []string         `json:"secrets,omitempty" jsonschema:"Variables, headers or env entries that hold a credential, though their names do not say so."`
	FailureTypes []string         `json:"failure_types,omitempty" jsonschema:"Kinds of failure that the suite should cover, each a tag on some case."`
	Hook         Hook             `json:"hook,omitzero" jsonschema:"When the pre-push hook runs."`
	Webhook      string           `json:"webhook,omitempty" jsonschema:"A URL that is told when the gate fails or is undecided."`
	EnvFile      string           `json:"env_file,omitempty" jsonschema:"A file of environment variables, or none; .env unless set."`
	Confinement

	loaded
}

// Watch is one thing that a run's fingerprint records. Exactly one source is set.
type Watch struct {
	Files   []string          `json:"files,omitempty" jsonschema:"Files, as globs."`
	Command []string          `json:"command,omitempty" jsonschema:"A command whose output is recorded."`
	URL     string            `json:"url,omitempty" jsonschema:"A URL whose body is recorded."`
	Headers map[string]string `json:"headers,omitempty" jsonschema:"Headers for url."`
	MCP     *MCP              `json:"mcp,omitempty" jsonschema:"An MCP server whose tool list is recorded."`
}

// MCP locates an MCP server, by command or by URL.
type MCP struct {
	Command []string          `json:"command,omitempty" jsonschema:"Starts a server that speaks on stdin and stdout."`
	URL     string            `json:"url,omitempty" jsonschema:"A server that speaks streamable HTTP."`
	Headers map[string]string `json:"headers,omitempty" jsonschema:"Headers for url."`
}

// Gate holds thresholds.
type Gate struct {
	MinScores    map[string]float64 `json:"min_scores,omitempty" jsonschema:"The lowest mean that holds for each score, from 0 to 1."`
	MinPassRate  *float64           `json:"min_pass_rate,omitempty" jsonschema:"The lowest pass rate that holds, in percent."`
	MinAgreement *float64           `json:"min_agreement,omitempty" jsonschema:"The lowest agreement of judge and labels, in percent; 90 unless set."`
}

// Redact adds to the built-in redaction.
type Redact struct {
	Patterns []string `json:"patterns,omitempty" jsonschema:"Regular expressions whose matches are replaced."`
}

// Hook narrows the changes that make the pre-push hook run.
type Hook struct {
	Paths []string `json:"paths,omitempty" jsonschema:"Run only when a push changes these globs, evals/ or a file that the settings name. Without it, any change counts."`
}
