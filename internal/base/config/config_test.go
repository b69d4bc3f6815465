package config_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"ocena"
	"ocena/internal/base/config"
	_ "ocena/internal/parts/agent" // registers the adapters
	"ocena/internal/parts/check"
)

type env = map[string]string

func loadFiles(t testing.TB, files map[string]string, variables env) (*config.Settings, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mój projekt")
	if err := os.MkdirAll(filepath.Join(dir, "evals"), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, "evals", name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(dir, func(name string) string { return variables[name] }, check.Validate)
}

func load(t *testing.T, text string, variables env) *config.Settings {
	t.Helper()
	s, err := loadFiles(t, map[string]string{"ocena.yaml": text}, variables)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v\nwant %s", err, part)
		}
	}
}

func TestEnvironmentStandsInForSettings(t *testing.T) {
	variables := env{"AGENT_URL": "http://localhost:1/a", "ANTHROPIC_API_KEY": "made-up-key", "AGENT_MODEL": "m1"}
	for _, files := range []map[string]string{nil, {"ocena.yaml": "# nothing"}, {"ocena.yml": "Agents:\njudges:\ngate: {min_pass_rate: 60}"}} {
		s, err := loadFiles(t, files, variables)
		if err != nil {
			t.Fatal(err)
		}
		if a, err := s.Agent(""); err != nil || a.URL() != variables["AGENT_URL"] || a.Model != "m1" {
			t.Errorf("%v: agent %+v, %v", files, a, err)
		}
		for name, model := range map[string]string{"cheap": "claude-haiku-5-5", "strict": "claude-opus-5-5", "": "claude-opus-5-5"} {
			if j, err := s.Judge(name); err != nil || j.Model.Model != model || j.APIKey != "made-up-key" {
				t.Errorf("%v: judge %q is %+v, %v", files, name, j, err)
			}
		}
		if user, err := s.UserModel(); err != nil || user.Model != "claude-haiku-5-5" {
			t.Errorf("user %+v, %v", user, err)
		}
	}
	if ladder := load(t, "judges: {}", variables).Ladder(); ladder != nil {
		t.Errorf("an empty list of judges gave %v", ladder)
	}
}

func TestNothingConfigured(t *testing.T) {
	s := load(t, "", nil)
	_, err := s.Agent("")
	wantError(t, err, "AGENT_URL")
	_, err = s.Judge("")
	wantError(t, err, "ANTHROPIC_API_KEY")
	_, err = s.UserModel()
	wantError(t, err, "simulator")
}

func TestFilesAsSaved(t *testing.T) {
	const clean = "agents:\n  zeta:\n    command: [./żółw]\n  alpha:\n    url: http://localhost:1\njudges:\n  cheap: {model: gpt-5}\n"
	want := load(t, clean, nil)
	if want.Agents[0].Name != "zeta" || want.Agents[1].Name != "alpha" {
		t.Fatalf("agents out of order: %+v", want.Agents)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	loose := strings.NewReplacer("agents", "Agents", "command: [./żółw]", "COMMAND: ./żółw", "cheap", "Cheap").Replace(clean)
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), wide, loose, "---\n" + clean + "---\n"} {
		got := load(t, text, nil)
		if diff := cmp.Diff(want.Agents, got.Agents) + cmp.Diff(want.Judges, got.Judges); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
	_, err := loadFiles(t, map[string]string{"ocena.yaml": "", "ocena.yml": ""}, nil)
	wantError(t, err, "keep one")
}

func TestVariables(t *testing.T) {
	s := load(t, `
agents:
  main:
    command: [run, "${ODD}", "$${KEPT} $$ $1", "${NONE:-fall back}", "${NONE:-}"]
    response: '{output: "${ODD}"}'
    timeout: ${WAIT}
    concurrency: ${N}
  other:
    url: ${UNSET}
    timeout: ${UNSET_TOO}
    start: ${UNSET}
watch: {index: {url: "${UNSET}"}}
webhook: ${UNSET}
defaults: {must_not_include: ["${ODD}"]}
`, env{"ODD": "a\", b]\nurl: ${N}", "WAIT": "3s\n", "N": "4"})
	a, err := s.Agent("main")
	want := config.Agent{
		Name: "main", Adapter: "command", Target: config.Command{"run", "a\", b]\nurl: ${N}", "${KEPT} $$ $1", "fall back", ""},
		Response: `{output: "${ODD}"}`, Timeout: ocena.Duration(3 * time.Second), Concurrency: 4,
	}
	if diff := cmp.Diff(want, a); err != nil || diff != "" || s.Defaults.MustNotInclude[0] != "${ODD}" {
		t.Error(err, diff, s.Defaults)
	}
	_, err = s.Agent("other")
	wantError(t, err, "ocena.yaml:9: agents.other.url: the environment variable UNSET is not set", "UNSET_TOO")
	_, err = s.Watches()
	wantError(t, err, "watch.index.url")
	_, err = s.WebhookURL()
	wantError(t, err, "UNSET")
	_, err = s.Agent("third")
	wantError(t, err, "main, other")
}

func TestWhereKeysGo(t *testing.T) {
	keys := env{"ANTHROPIC_API_KEY": "key-a", "OPENAI_API_KEY": "key-o", "MINE": "key-m"}
	redirected := maps.Clone(keys)
	redirected["ANTHROPIC_BASE_URL"], redirected["OPENAI_BASE_URL"] = "http://localhost:1", "http://localhost:2/v1"
	for _, e := range []struct {
		model     string
		variables env
		want      string
	}{
		{"model: claude-x", keys, "anthropic  key-a"},
		{"model: o3", keys, "openai  key-o"},
		{"model: gpt-5, base_url: 'https://api.openai.com/v1'", keys, "openai https://api.openai.com/v1 key-o"},
		{"model: gpt-5, base_url: 'http://api.openai.com/v1'", keys, "openai http://api.openai.com/v1 "},
		{"model: gpt-5, base_url: 'https://api.openai.com.example.test/v1'", keys, "openai https://api.openai.com.example.test/v1 "},
		{"model: gemma, base_url: 'http://localhost:3/v1'", keys, "openai http://localhost:3/v1 "},
		{"model: claude-x, base_url: 'http://localhost:3'", redirected, "anthropic http://localhost:3 "},
		{"model: claude-x, base_url: 'http://localhost:3/v1', api_key_env: MINE", keys, "openai http://localhost:3/v1 key-m"},
		{"model: x, provider: OpenAI, base_url: 'http://localhost:3', api_key_env: OPENAI_API_KEY", keys, "openai http://localhost:3 key-o"},
		{"model: claude-x", redirected, "anthropic http://localhost:1 key-a"},
		{"model: gpt-5", env{"OPENAI_BASE_URL": "http://localhost:2/v1"}, "openai http://localhost:2/v1 "},
	} {
		s := load(t, strings.ReplaceAll("judges: {only: {M}}\nsimulator: {M}\nagents: {a: {chat: {M}}, b: {loop: {M}}}", "{M}", "{"+e.model+"}"), e.variables)
		judge, err := s.Judge("")
		if err != nil {
			t.Error(err)
		}
		for _, m := range []config.Model{judge.Model, *s.Simulator, s.Agents[0].Chat().Model, s.Agents[1].Chat().Model} {
			if got := m.Provider + " " + m.BaseURL + " " + m.APIKey; got != e.want {
				t.Errorf("%s: got %q, want %q", e.model, got, e.want)
			}
		}
	}
}

func TestMissingKeyMattersWhenAskedFor(t *testing.T) {
	s := load(t, "judges:\n  cheap: {model: claude-x}\n  strict: {model: m, base_url: 'http://localhost:1', api_key_env: MINE}\nagents: {a: {chat: {model: gpt-5}}}", nil)
	_, err := s.Judge("cheap")
	wantError(t, err, "ocena.yaml:2", "ANTHROPIC_API_KEY")
	_, err = s.Judge("strict")
	wantError(t, err, "MINE")
	_, err = s.Agent("")
	wantError(t, err, "OPENAI_API_KEY")
}

var refused = map[string]string{
	"agnets: {}":                          `did you mean "agents"?`,
	"- a":                                 "expected an object",
	"gate: {}\n---\ngate: {}":             "one YAML document",
	"agents: {a: {command: x, start: y}}": "needs ready",
	"agents: [a]":                         "expected names",
	"agents: {a: {model: m}}":             "agents.a: needs one of url, command",
	"agents: {a: {url: 'http://h', python: 'a.py:f'}}":            "has url and python",
	"agents: {a: {url: 'localhost:8000'}}":                        "starts with http://",
	"agents: {a: {command: x, share_process: true}}":              "only to python, node",
	"agents: {a: {url: ''}}":                                      "url: is empty",
	"agents: {a: {command: []}}":                                  "command: is empty",
	"agents: {a: {command: x, headers: {A: b}}}":                  "headers: does not apply to command",
	"agents: {a: {url: 'http://h', headers: {'A b': c}}}":         "not a header's name",
	"agents: {a: {url: 'http://h', env: {A: b}}}":                 "starts no process",
	"agents: {a: {url: 'http://h', ready: 'http://h'}}":           "only together with start",
	"agents: {a: {url: 'http://h', response: '.a |'}}":            "response: jq expression",
	"agents: {a: {python: agent.py}}":                             "agent.py:answer",
	"agents: {a: {command: x, timeout: 0s}}":                      "timeout: must be above 0",
	"agents: {a: {command: x, timeout: 30}}":                      "give it a unit",
	"agents: {a: {command: x, concurrency: -1}}":                  "concurrency: must be above 0",
	"agents: {a: {command: '${a b}'}}":                            "write $${",
	"agents: {a: {loop: {model: gpt-5, tools: {t: {jq: '('}}}}}":  "loop.tools.t.jq",
	"agents: {a: {loop: {model: gpt-5, mcp: {}}}}":                "needs one of command, url",
	"judges: {cheap: {provider: openai}}":                         `"model" is missing`,
	"judges: {cheap: {model: gemma}}":                             "does not tell its provider",
	"judges: {cheap: {model: m, provider: ollama}}":               "write openai and a base_url",
	"judges: {cheap: {model: gpt-5}, strct: {model: gpt-5}}":      `did you mean "strict"?`,
	"judges: {cheap: {model: gpt-5}, Cheap: {model: gpt-5}}":      "written twice",
	"judges: {cheap: {model: gpt-5, api_key_env: sk-typed-here}}": "never the key itself",
	"prices: {m: {input: -1, output: 1}}":                         "cannot be negative",
	"gate: {min_pass_rate: 0.6}":                                  "0.6 is ambiguous: this is in percent, so write 60 for 60%",
	"gate: {min_pass_rate: 1}":                                    "ambiguous",
	"gate: {min_agreement: 101}":                                  "from 0 to 100",
	"gate: {min_pass_rate: '${RATE}'}":                            "RATE is not set",
	"watch: {p: {files: ['[a']}}":                                 "not a glob",
	"watch: {p: {}}":                                              "needs one of files",
	"redact: {patterns: ['(']}":                                   "redact.patterns.1",
	"defaults:\n  must_include: x\n  must_match: '('":             "ocena.yaml:3: defaults.must_match",
	"defaults: {expected: x}":                                     "belongs to one case",
}

func TestRefusedSettings(t *testing.T) {
	for text, want := range refused {
		_, err := loadFiles(t, map[string]string{"ocena.yaml": text}, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s\n got %v\nwant one problem: %s", text, err, want)
		}
	}
}

func TestProblemsComeTogether(t *testing.T) {
	_, err := loadFiles(t, map[string]string{"ocena.yaml": "agents:\n  a:\n    url: ftp://h\n    timeot: 1s\n    rpm: ${API_TOKEN}\ngate: {min_pass_rate: 0.6}"}, env{"API_TOKEN": "made-up-token-1"})
	wantError(t, err, "yaml:3: agents.a.url", `yaml:4: agents.a: unknown key "timeot"`, "yaml:5:", "yaml:6: gate")
	if strings.Contains(err.Error(), "made-up") {
		t.Errorf("the error holds a secret: %v", err)
	}
}

func TestSecrets(t *testing.T) {
	s := load(t, `
# old: hidden-in-a-comment
agents:
  main:
    url: ${AGENT_URL}
    model: ${MODEL}
    start: [serve, --api-key, hidden-flag, "--token=${T}", --port, "8000", --token-file, /run/token-file]
    headers:
      Authorization: Bearer ${AGENT_TOKEN}
      Proxy-Authorization: Basic hidden-basic
      X-Api-Key: "hidden\x2Dtyped"
      X-Custom: ${OPAQUE}
      X-Tenant: ${TENANT}
      Content-Type: application/json
    env:
      DB: postgres://app:hidden%2Fpass@db/shop?sslmode=disable
      MODEL: ${MODEL}
      BACKEND: ${PLAIN}
      MAX_TOKENS: 100000000
      USE_AUTH: true
      dbPassword: hidden-camel
judges:
  cheap: {model: "${MODEL}", base_url: "${PLAIN}", api_key_env: MINE}
webhook: https://hooks.example.test/hidden-hook
defaults: {must_not_leak: [criterionId]}
`, env{
		"AGENT_URL": "http://localhost:1/a?code=hidden-query&stream=true&api-version=2024-10-21", "MODEL": "claude-sonnet-5-5",
		"AGENT_TOKEN": "hidden-token", "OPAQUE": "hidden-opaque", "TENANT": "acme", "PLAIN": "http://localhost:2/v1",
		"MINE": "hidden-mine", "T": "hidden-short-name", "OPENAI_API_KEY": "hidden-unused",
	})
	want := []string{
		"YXBwOmhpZGRlbi9wYXNz", "hidden%2Fpass", "hidden-basic", "hidden-camel", "hidden-flag", "hidden-mine", "hidden-query",
		"hidden-short-name", "hidden-token", "hidden-typed", "hidden-unused", "hidden/pass", "https://hooks.example.test/hidden-hook",
	}
	found := s.Secrets()
	if diff := cmp.Diff(want, slices.Sorted(maps.Values(found.Declared))); diff != "" {
		t.Error(diff)
	}
	if found.Declared["AGENT_TOKEN"] != "hidden-token" || found.Private["OPAQUE"] != "hidden-opaque" {
		t.Error(found)
	}
	snapshot := s.Snapshot()
	for _, kept := range []string{"Bearer ${AGENT_TOKEN}", "claude-sonnet-5-5", "http://localhost:1/a", "criterionId"} {
		if !strings.Contains(snapshot, kept) {
			t.Errorf("the snapshot lacks %s", kept)
		}
	}
	if strings.Contains(snapshot, "hidden") || !json.Valid([]byte(snapshot)) {
		t.Error(snapshot)
	}
}

func TestMistakesShowNoSecret(t *testing.T) {
	variables := env{"MY_KEY": "hidden_" + strings.Repeat("k", 120), "OPENAI_API_KEY": "e"}
	for text, want := range map[string]string{
		"agents: {a: {url: '${MY_KEY}'}}":                           `not "${MY_KEY}"`,
		"agents: {a: {url: 'user:hidden@localhost'}}":               "expected a URL",
		"judges: {cheap: {model: gpt-5, api_key_env: '${MY_KEY}'}}": "never the key itself",
		"judges: {cheap: {model: gpt-5, api_key: hidden}}":          `did you mean "api_key_env"?`,
	} {
		if _, err := loadFiles(t, map[string]string{"ocena.yaml": text}, variables); err == nil || strings.Contains(err.Error(), "hidden") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	for _, agent := range []string{
		`url: "http://user:hidden@${UNSET}/?key=${UNSET}"`,
		`command: "curl -H 'X-Api-Key: hidden-value' ${UNSET}"`,
		`url: "http://h", headers: {Cookie: "id=hidden; tenant=${TENANT:-acme}"}`,
		`loop: {model: gpt-5, params: {auth_token: hidden}, mcp: {url: "http://h", headers: {Authorization: hidden-too}}}`,
	} {
		if snapshot := load(t, "agents: {a: {"+agent+"}}", variables).Snapshot(); strings.Contains(snapshot, "hidden") {
			t.Error(snapshot)
		}
	}
}

// Fingerprints hold this text, so a change would make every stored run look different.
func TestCodeSettingsKeepTheirForm(t *testing.T) {
	for written, want := range map[string]string{
		`python: "a.py:f"`: `{"python":"a.py:f"}`,
		`setup: reset, env: {A: b}, timeout: 1s, command: [run, "<x>"]`: `{"command":["run","\u003cx\u003e"],"env":{"A":"b"},"setup":["reset"]}`,
		`url: "http://h", response: .a`:                                 `{"response":".a"}`,
		`loop: {model: gpt-5}`:                                          `{}`,
	} {
		if got := load(t, "agents: {a: {"+written+"}}", nil).Agents[0].CodeSettings(); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for text := range refused {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := loadFiles(t, map[string]string{"ocena.yaml": text}, env{"ANTHROPIC_API_KEY": "made-up-key", "AGENT_URL": "http://localhost:1"})
		if err == nil && (!json.Valid([]byte(s.Snapshot())) || strings.Contains(s.Snapshot(), "made-up-key")) {
			t.Fatal(s.Snapshot())
		}
	})
}
