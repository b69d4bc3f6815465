//go:build unix

package main

import (
	"database/sql"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ocena/internal/testenv"
	"ocena/internal/testenv/fakellm"
)

// newSolo is a project with a SQLite file and the real binary, in a folder
// whose name needs quoting. Its agent repeats the input after "ok", and its
// judges pass whatever is not rude.
func newSolo(t *testing.T) *team {
	m := &team{TB: t, program: testenv.Binary(t), dir: filepath.Join(t.TempDir(), "mój projekt [é] 100% #1")}
	m.check(os.Mkdir(m.dir, 0o777))
	m.serveAgent(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"output": "ok " + inputOf(r), "model": "echo", "tool_calls": []any{}})
	})
	m.serveJudges(func(r fakellm.Request) fakellm.Reply {
		if strings.Contains(r.Prompt(), "rude") {
			return fakellm.Fail("it is rude")
		}
		return fakellm.Pass()
	})
	return m
}

func inputOf(r *http.Request) string {
	var request struct{ Input string }
	_ = json.NewDecoder(r.Body).Decode(&request) // a killed process may send half
	return request.Input
}

func (m *team) serveAgent(handle http.HandlerFunc) {
	server := httptest.NewServer(handle)
	m.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	m.env = append(m.env, "AGENT_URL="+server.URL)
}

func (m *team) serveJudges(script fakellm.Script) {
	m.env = append(m.env, "ANTHROPIC_BASE_URL="+fakellm.New(m.TB, script).URL, "ANTHROPIC_API_KEY="+fakellm.Key)
}

// under starts a command line with a limit, given as to the shell's ulimit.
func (m *team) under(limit, line string) *process {
	return m.inShell("ulimit "+limit+`; exec "$OCENA" "$@"`, line)
}

// inShell starts a script that gets the program as $OCENA and the line as its arguments.
func (m *team) inShell(script, line string) *process {
	path := filepath.Join(m.TempDir(), "script")
	m.check(os.WriteFile(path, []byte(script), 0o666))
	shell := &team{TB: m.TB, program: "sh", dir: m.dir, env: append([]string{"OCENA=" + m.program}, m.env...)}
	return shell.start(path + " " + line)
}

func (m *team) path(name string) string { return filepath.Join(m.dir, name) }

func (m *team) read(name string) string {
	m.Helper()
	data, err := os.ReadFile(m.path(name))
	m.check(err)
	return string(data)
}

// files has the text of each file in the project, by name.
func (m *team) files() map[string]string {
	all := map[string]string{}
	m.check(fs.WalkDir(os.DirFS(m.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[name] = m.read(name)
		}
		return err
	}))
	return all
}

// stored runs a query of one column on a copy of the database, so that ocena is
// the one to recover the original after a crash.
func (m *team) stored(query string) (values []string, err error) {
	copied := filepath.Join(m.TempDir(), "copy.db")
	for _, suffix := range []string{"", "-wal", "-journal"} {
		if data, err := os.ReadFile(m.path("evals/results.db" + suffix)); err == nil {
			m.check(os.WriteFile(copied+suffix, data, 0o666))
		}
	}
	db, err := sql.Open("sqlite", copied)
	m.check(err)
	defer db.Close()
	rows, err := db.Query(query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value sql.NullString
		m.check(rows.Scan(&value))
		values = append(values, value.String)
	}
	return values, rows.Err()
}

func (m *team) mustStored(query string) string {
	m.Helper()
	values, err := m.stored(query)
	m.check(err)
	return strings.Join(values, "\n")
}

func (m *team) wantStored(query, want string) {
	m.Helper()
	if got := m.mustStored(query); got != want {
		m.Errorf("%s gives %q, want %q", query, got, want)
	}
}
