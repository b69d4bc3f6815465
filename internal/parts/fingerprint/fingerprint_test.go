package fingerprint

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"ocena/internal/base/config"
	"ocena/internal/base/secret"
)

func snapshotOf(t *testing.T, files map[string]string, globs ...string) *Snapshot {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a [project]")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	reader := Reader{Dir: dir, Secrets: secret.NewSet(map[string]string{"TOKEN": "made-up-token-1"})}
	s, err := reader.Read(t.Context(), "x", config.Watch{Files: globs})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOnlyARealChangeShows(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"one\ntwo\n", "\ufeffone\r\ntwo", true},
		{"a\n", "\xff\xfea\x00\n\x00", true},
		{`{"a": 1, "b": [1, 2]}`, `{"b":[1,2],"a":1}`, true},
		{`[1, 2]`, `[2, 1]`, false},
		{`{"id": 9007199254740993}`, `{"id": 9007199254740992}`, false},
		{"a b", "a  b", false},
		{"\x00\r\n", "\x00\n", false},
		{strings.Repeat("x", 2<<20), strings.Repeat("x", 2<<20) + "y", false},
	} {
		a, b := snapshotOf(t, map[string]string{"f": c.a}, "f").Encode(), snapshotOf(t, map[string]string{"f": c.b}, "f").Encode()
		if (a == b) != c.same || len(a) > 1000 {
			t.Errorf("%.20q and %.20q: same is %v, in %d bytes", c.a, c.b, a == b, len(a))
		}
	}
}

func TestAFolderIsItsFilesWithoutLitterOrSecrets(t *testing.T) {
	s := snapshotOf(t, map[string]string{"p/a.md": "key made-up-token-1", "p/deep/b.md": "", "p/.a.md.swp": "", "p/a.md~": "", "p/__pycache__/x.pyc": ""}, "p", "p/*.md")
	if text := s.Encode(); len(s.Items) != 2 || s.Items[1].Name != "p/deep/b.md" || !strings.Contains(text, "key [secret:TOKEN]") {
		t.Error(text)
	}
}

func TestAWatchThatGivesNothingIsAnError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone" {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	watches := map[string]config.Watch{
		"matches no file": {Files: []string{"prompts/*.md"}},
		"HTTP 404":        {URL: server.URL + "/gone"},
		"no output":       {URL: server.URL},
		"cannot connect":  {MCP: &config.MCP{URL: server.URL + "/gone"}},
	}
	if runtime.GOOS != "windows" {
		watches["exit status 3\nwhy"] = config.Watch{Command: []string{"echo half; echo why >&2; exit 3"}}
	}
	for want, w := range watches {
		if _, err := (Reader{Dir: t.TempDir()}).Read(t.Context(), "x", w); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestKindOf(t *testing.T) {
	for name, want := range map[string]string{"Model": Model, "system-prompts": Prompt, "faq_index": Retrieval, "openapi": Tools, "judge_prompt": Judge, "storage": Prompt} {
		if got := KindOf(name, config.Watch{Files: []string{"f"}}); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
