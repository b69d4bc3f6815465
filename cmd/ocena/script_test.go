package main

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"ocena/internal/base/jq"
	"ocena/internal/engine/project"
	"ocena/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the scripts' expected files")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"ocena": main}) }

// commands are what scripts can do beyond testscript's own. Other test files add to them.
var commands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"exits": exits, "json": jsonHolds, "sql": query, "commit": commit, "remember": remember,
}

// TestScripts drives the binary through testdata/*.txtar, each in an empty
// folder with an environment of its own.
func TestScripts(t *testing.T) { testscript.Run(t, scripts(t, false)) }

// scripts are those of testdata, in which [postgres] says which store is in use.
func scripts(t *testing.T, postgres bool) testscript.Params {
	return testscript.Params{
		Dir: "testdata", Cmds: commands, UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values["t"] = t
			env.Vars = append(env.Vars, "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1", "REPO="+testenv.Root(t),
				"SHARED="+filepath.Join(testenv.Root(t), "..", "shared", "data"),
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name == "postgres" {
				return postgres, nil
			}
			if name == "sandbox" {
				return hasSandbox(), nil
			}
			if name != "shared" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			found, _ := filepath.Glob(filepath.Join(testenv.Root(t), "..", "shared", "data"))
			return found != nil, nil
		},
	}
}

// exits CODE COMMAND... runs a command that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if args[1] == "ocena" && slices.Contains(args, "--json") && !gjson.Valid(ts.ReadFile("stdout")) {
		ts.Fatalf("under --json, stdout is not one JSON value")
	}
}

// json EXPRESSION [FILE] requires a jq expression to be true of stdout, or of the file.
func jsonHolds(ts *testscript.TestScript, _ bool, args []string) {
	value, err := jq.Decode([]byte(ts.ReadFile(append(args, "stdout")[1])))
	ts.Check(err)
	compiled, err := jq.Compile(args[0])
	ts.Check(err)
	got, err := compiled.Run(ts.Value("t").(*testing.T).Context(), value)
	ts.Check(err)
	if len(got) != 1 || got[0] != true {
		ts.Fatalf("%s gives %v", args[0], got)
	}
}

// sql QUERY [FILE] prints rows from the project's database, or the file, with | between columns.
func query(ts *testscript.TestScript, _ bool, args []string) {
	driver, source := "sqlite", ts.MkAbs(append(args, "evals/results.db")[1])+"?_pragma=busy_timeout(30000)"
	if url := ts.Getenv("OCENA_DB"); len(args) == 1 && project.IsURL(url) {
		driver, source = "pgx", url
	}
	db, err := sql.Open(driver, source)
	ts.Check(err)
	defer db.Close()
	rows, err := db.Query(args[0])
	ts.Check(err)
	defer rows.Close()
	columns, _ := rows.Columns()
	fmt.Fprint(ts.Stdout())
	for rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		ts.Check(rows.Scan(cells...))
		var texts []string
		for _, cell := range cells {
			texts = append(texts, cell.(*sql.NullString).String)
		}
		fmt.Fprintln(ts.Stdout(), strings.Join(texts, "|"))
	}
	ts.Check(rows.Err())
}

// commit MESSAGE commits the whole folder, making it a repository if need be,
// and sets $SHA. The fake servers' scripts are ignored, so that changing them
// leaves the tree clean.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("sh", "-c", `printf '*.jq\n.tmp\n' > .git/info/exclude`))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", args[0]))
	ts.Check(ts.Exec("git", "rev-parse", "HEAD"))
	ts.Setenv("SHA", strings.TrimSpace(ts.ReadFile("stdout")))
}

// remember NAME COMMAND... sets a variable to the run_id in a command's JSON.
func remember(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec(args[1], args[2:]...))
	ts.Setenv(args[0], gjson.Get(ts.ReadFile("stdout"), "run_id").Str)
}
