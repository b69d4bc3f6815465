package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnExportedKeyGoesToNoServerThatOnlyTheApplicationNames(t *testing.T) {
	const gateway = "https://gateway.example/v1"
	for name, c := range map[string]struct {
		settings, exported, server, key, agentsServer string
		warnings                                      int
	}{
		"both in the file": {"judges: {j: {model: gpt-5}}", "", gateway, "in-file", gateway, 0},
		"exported":         {"judges: {j: {model: gpt-5}}", "OPENAI_API_KEY", "", "exported", "", 1},
		"api_key_env":      {"judges: {j: {model: gpt-5, api_key_env: OWN}}", "OWN", "", "exported", gateway, 1},
		"own base_url": {"judges: {j: {model: m, base_url: '" + gateway + "'}}",
			"OPENAI_API_KEY", gateway, "", "", 0},
		"named": {"env_file: .env\njudges: {j: {model: gpt-5}}",
			"OPENAI_API_KEY", gateway, "exported", gateway, 0},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			for _, variable := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL"} {
				t.Setenv(variable, "")
				check(os.Unsetenv(variable))
			}
			if c.exported != "" {
				t.Setenv(c.exported, "exported")
			}
			dir := t.TempDir()
			check(os.Mkdir(filepath.Join(dir, "evals"), 0o777))
			check(os.WriteFile(filepath.Join(dir, "evals", "ocena.yaml"), []byte(c.settings), 0o600))
			variables := "OPENAI_API_KEY=in-file\nOPENAI_BASE_URL=" + gateway
			check(os.WriteFile(filepath.Join(dir, ".env"), []byte(variables), 0o600))
			file, err := ReadEnvFile(dir)
			check(err)
			check(file.Export())
			settings, err := file.Load(dir, os.Getenv)
			check(err)

			judge := settings.Judges["j"]
			if judge.BaseURL != c.server || judge.APIKey != c.key {
				t.Errorf("the judge sends %q to %q, want %q to %q", judge.APIKey, judge.BaseURL, c.key, c.server)
			}
			if got := os.Getenv("OPENAI_BASE_URL"); got != c.agentsServer {
				t.Errorf("the agent's server is %q, want %q", got, c.agentsServer)
			}
			if len(settings.Warnings()) != c.warnings {
				t.Errorf("the warnings are %q, want %d", settings.Warnings(), c.warnings)
			}
		})
	}
}
