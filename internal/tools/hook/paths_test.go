package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"ocena"
	"ocena/internal/base/config"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o777))
}

func TestPathsThatCanChangeTheAgent(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	p := Paths{Top: top, Dir: filepath.Join(top, "app[1]")}
	write(t, filepath.Join(top, "shared", "tone.md"), "")
	must(t, os.MkdirAll(filepath.Join(p.Dir, "prompts"), 0o777))
	must(t, os.Symlink(filepath.Join(top, "shared", "tone.md"), filepath.Join(p.Dir, "prompts", "linked.md")))
	var s config.Settings
	must(t, json.Unmarshal([]byte(`{
		"watch": {"prompt": {"files": ["prompts/*.md", "../vendor/kb/**/*.txt"]}, "index": {"command": ["cat", "index/VERSION"]}},
		"datasets": [{"file": "data/rows.xlsx"}],
		"hook": {"paths": ["tools/"]}}`), &s))
	s.Agents = []config.Agent{
		{Target: config.Function("bot.main:answer")},
		{Target: config.Function("./src/agent.mjs:answer")},
		{Target: config.Command{"python3 'my agent.py' --config=conf.toml"}},
		{Target: config.URL("http://localhost"), Start: []string{"uvicorn", "server:app"}},
		{Target: &config.Chat{System: "system.txt"}},
	}
	checks := ocena.Checks{Script: []string{"./grade.sh"}, Scores: map[string]ocena.Scorer{"s": {Script: []string{"./score.sh"}}}}
	p.Add(&s, []ocena.Case{{Attachments: []ocena.Attachment{{Path: "scans/a.png"}}, Checks: checks}})

	counted := []string{"shared/tone.md", "vendor/kb", "vendor/kb/a/b.txt"}
	others := []string{"README.md", "prompts/a.md", "evals/cases.jsonl", "shared/other.md", "vendor/kb/a/b.png"}
	for _, name := range []string{"evals/cases/a.yaml", "bot/main.py", "src/bot/main.py", "src/agent.mjs", "my agent.py", "conf.toml", "server.py", "system.txt",
		"prompts/a.md", "index/VERSION", "tools/deep/a.go", "grade.sh", "score.sh", "data/rows.xlsx", "scans/a.png"} {
		counted = append(counted, "app[1]/"+name)
	}
	for _, name := range []string{"README.md", "evals/labels.jsonl", "prompts/notes.txt", "src/page.mjs", "tools2/a.go"} {
		others = append(others, "app[1]/"+name)
	}
	if got := p.Among(slices.Concat(counted, others)); !slices.Equal(got, counted) {
		t.Errorf("got  %q\nwant %q", got, counted)
	}
}
