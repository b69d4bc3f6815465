package install

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"ocena/internal/testenv"
)

// site is a repository whose project is in a folder with a space, and whose
// agent says what $SAYS does.
type site struct {
	*testing.T
	top string
}

// sh runs a script as CI runners do, and returns its output and exit code.
func (s site) sh(dir, script string, env ...string) (string, int) {
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, testenv.Environ(env...)
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		must(s.T, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (s site) do(dir, script string, env ...string) string {
	s.Helper()
	out, code := s.sh(dir, script, env...)
	if code != 0 {
		s.Fatalf("%s\nexit code %d:\n%s", script, code, out)
	}
	return out
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

const commitAll = "git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm first"

// installed runs `ocena install`, and decodes the file that it writes. Compiling
// a clone of ocena takes long, so the source is a stand-in that starts the real
// binary, unless OCENA_TEST_SOURCE names a git URL.
func installed(t *testing.T, kind, path string, into any) site {
	testenv.Program(t, "bash")
	s, source := site{t, t.TempDir()}, os.Getenv("OCENA_TEST_SOURCE")
	if source == "" {
		dir := filepath.Join(t.TempDir(), "it's ocena")
		write(t, filepath.Join(dir, "go.mod"), "module ocena\n\ngo 1.21\n")
		write(t, filepath.Join(dir, "cmd", "ocena", "main.go"), fmt.Sprintf(`package main
			import ("os"; "syscall")
			func main() { panic(syscall.Exec(%q, os.Args, os.Environ())) }`, testenv.Binary(t)))
		s.do(dir, commitAll)
		source = "file://" + dir
	}
	evals := filepath.Join(s.top, "my app", "evals")
	write(t, filepath.Join(evals, "..", "agent"), "#!/bin/sh\n"+`echo "{\"output\": \"$WORDS\"}"`)
	write(t, filepath.Join(evals, "ocena.yaml"), `agents: {main: {command: [./agent], env: {WORDS: "${SAYS}"}}}`)
	write(t, filepath.Join(evals, "cases.jsonl"), `{"id": "greets", "input": "Hi", "must_include": ["hello"]}`)
	s.do(s.top, `git init -q -b main; "$OCENA" -C "my app" install `+kind+` --source "$SOURCE" --revision HEAD -- --repeat 3; `+commitAll,
		"OCENA="+testenv.Binary(t), "SOURCE="+source)
	must(t, yaml.Unmarshal([]byte(read(filepath.Join(s.top, path))), into))
	return s
}

// pipeline runs the generated jobs once, in a fresh clone. It is given the
// baseline that the service holds, if any, and returns the one that the jobs left.
type pipeline func(says string, onDefault, accept bool, baseline string) (code int, reports, next string)

// story is what must hold of both services.
func story(t *testing.T, s site, run pipeline) {
	var baseline string
	for _, step := range []struct {
		says              string
		onDefault, accept bool
		code              int
		replaces          bool
		summary           []string
	}{
		{"Go away", true, false, 1, false, []string{"no baseline yet", "FAIL greets"}},
		{"Hello", true, false, 0, true, []string{"no baseline yet", "3/3 pass"}},
		{"Hello", false, false, 0, false, []string{"last good run"}},
		{"Go away", true, false, 1, false, []string{"exit code 1", "last good run", "broke"}},
		{`"`, true, false, 3, false, []string{"exit code 3"}},
		{"", true, false, 2, false, []string{"exit code 2"}},
		{`"`, true, true, 3, false, []string{"cannot be accepted"}},
		{"Go away", true, true, 0, true, []string{"accepted by hand"}},
	} {
		code, reports, next := run(step.says, step.onDefault, step.accept, baseline)
		summary := read(filepath.Join(reports, "summary.md"))
		if code != step.code || (next != "") != step.replaces {
			t.Fatalf("%+v: exit code %d, and a baseline of %d bytes\n%s", step, code, len(next), summary)
		}
		if wantIn(t, summary, step.summary...); code != 2 {
			wantIn(t, read(filepath.Join(reports, "junit.xml")), "greets")
			wantIn(t, read(filepath.Join(reports, "report.html")), "greets")
			wantIn(t, read(filepath.Join(reports, "run.json")), `"git_dirty": false`)
		}
		if next != "" {
			baseline = next
		}
	}

	// The service now holds a run that failed, and the accepted baseline comes before it.
	s.do(s.top, `"$OCENA" -C "my app" accept; `+commitAll, "OCENA="+testenv.Binary(t), "SAYS=Hello")
	for _, byHand := range []bool{false, true} {
		code, reports, _ := run("Go away", false, byHand, baseline)
		if code != 1 {
			t.Errorf("a broken case ended with exit code %d against the accepted baseline", code)
		}
		wantIn(t, read(filepath.Join(reports, "summary.md")), "the accepted one", "broke")
	}
}

// The newest artifact is a fork's, the next is a branch's, and the third has expired.
const fakeGH = `#!/bin/sh
artifact() { echo "{\"expired\": $1, \"created_at\": \"2030-01-0$2T00:00:00Z\", \"workflow_run\": {\"id\": $2, \"head_branch\": \"$3\", \"repository_id\": 1, \"head_repository_id\": $4}}"; }
case "$1 $2 $3" in
"api repos/team/app/actions/artifacts?name=ocena-my-app-baseline&"*)
  [ -z "$DOWN" ] || exit 1
  echo "{\"artifacts\": [$(artifact false 9 main 2), $(artifact false 8 other 1), $(artifact true 7 main 1)"
  [ -s "$HELD" ] && echo ", $(artifact false 6 main 1), $(artifact false 5 main 1)"
  echo "]}" ;;
"run download 6") mkdir -p "$9" && cp "$HELD" "$9/baseline.jsonl" ;;
*) exit 1 ;;
esac
`

func TestGitHub(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "jq")
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, If, Run string
				Env           map[string]string
			}
		}
	}
	const path = ".github/workflows/ocena-my-app.yml"
	s := installed(t, "github", path, &workflow)
	t.Run("actionlint", func(t *testing.T) {
		site{t, s.top}.do(s.top, `"$LINT" `+path, "LINT="+testenv.Program(t, "actionlint"))
	})
	tools, cache := t.TempDir(), t.TempDir()
	write(t, filepath.Join(tools, "gh"), fakeGH)

	run := func(says string, onDefault, accept bool, baseline string, more ...string) (code int, reports, next string) {
		temp, clone := t.TempDir(), t.TempDir()
		s.do(s.top, `git clone -q . "$TO"; mkdir "$WORK"; ln -s "$CACHE" "$WORK/bin"`, "TO="+clone, "WORK="+temp+"/ocena", "CACHE="+cache)
		write(t, temp+"/held", baseline)
		values := map[string]string{"SAYS": says, "ON_DEFAULT_BRANCH": fmt.Sprint(onDefault), "OCENA_ACCEPT": fmt.Sprint(accept)}
		for _, step := range workflow.Jobs["evaluate"].Steps {
			if strings.Contains(step.Run, "${{") {
				t.Errorf("%s puts an expression into its script", step.Name)
			}
			_, uncached := os.Stat(cache + "/ocena")
			if step.Run == "" || code != 0 && step.If != "${{ !cancelled() }}" || strings.Contains(step.If, "cache-hit") && uncached == nil {
				continue
			}
			env := append(strings.Split(strings.TrimSpace(read(temp+"/env")), "\n"), "PATH="+tools+":"+os.Getenv("PATH"), "HELD="+temp+"/held", "DEFAULT_BRANCH=main",
				"RUNNER_TEMP="+temp, "GITHUB_ENV="+temp+"/env", "GITHUB_OUTPUT="+temp+"/output", "GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_REPOSITORY=team/app")
			for name, value := range step.Env {
				if strings.Contains(value, "${{") {
					env = append(env, name+"="+values[name])
				}
			}
			if out, exit := s.sh(clone, step.Run, append(env, more...)...); exit != 0 {
				t.Logf("%s: exit code %d\n%s", step.Name, exit, out)
				code = exit
			}
		}
		if reports = temp + "/ocena/reports"; read(temp+"/summary") != read(reports+"/summary.md") {
			t.Errorf("the job's summary is %q", read(temp+"/summary"))
		}
		return code, reports, read(temp + "/ocena/next/baseline.jsonl")
	}
	story(t, s, func(says string, onDefault, accept bool, baseline string) (int, string, string) {
		return run(says, onDefault, accept, baseline)
	})
	if code, _, next := run("Hello", true, false, "", "DOWN=1"); code == 0 || next != "" {
		t.Error("an outage of the API was taken for a first run")
	}
}

func TestWithoutASourceTheJobAsksForItsVariable(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "bash")
	s, source := site{t, t.TempDir()}, t.TempDir()
	write(t, filepath.Join(source, "go.mod"), "module ocena\n")
	s.do(source, commitAll)
	write(t, filepath.Join(s.top, "evals", "ocena.yaml"), "agents: {main: {command: [./agent]}}")
	wantIn(t, s.do(s.top, `"$OCENA" install github --revision HEAD; "$OCENA" install gitlab`, "OCENA="+testenv.Binary(t)), "variable OCENA_SOURCE")

	const path = ".github/workflows/ocena.yml"
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	text := read(filepath.Join(s.top, path))
	must(t, yaml.Unmarshal([]byte(text), &workflow))
	wantIn(t, text, "vars.OCENA_SOURCE")
	fetch, temp := workflow.Jobs["evaluate"].Steps[1].Run, t.TempDir()
	env := []string{"RUNNER_TEMP=" + temp, "GITHUB_ENV=" + temp + "/env", "GITHUB_OUTPUT=" + temp + "/output"}
	if out, code := s.sh(s.top, fetch, append(env, "OCENA_SOURCE=")...); code != 2 || !strings.Contains(out, "set the CI variable") {
		t.Errorf("exit code %d:\n%s", code, out)
	}
	s.do(s.top, fetch, append(env, "OCENA_SOURCE="+source)...)
	wantIn(t, read(temp+"/output"), "commit="+s.do(source, "git rev-parse HEAD"))
	s.do(s.top, `"$LINT" `+path, "LINT="+testenv.Program(t, "actionlint"))
}

func TestGitLab(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	var jobs map[string]struct {
		Script    []string
		Artifacts struct {
			When  string
			Paths []string
		}
	}
	s := installed(t, "gitlab", ".gitlab/ci/ocena-my-app.yml", &jobs)
	wantIn(t, read(filepath.Join(s.top, ".gitlab-ci.yml")), "evaluate", "local: .gitlab/ci/ocena-my-app.yml")
	prepare, evaluate, builder := jobs["ocena-my-app-prepare"], jobs["ocena-my-app"], t.TempDir()
	if evaluate.Artifacts.When != "always" {
		t.Error("a failed job keeps no reports")
	}
	run := func(says string, onDefault, accept bool, baseline string) (code int, reports, next string) {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case baseline == "down", r.RequestURI != "/projects/1/jobs/artifacts/team%2Fmain/raw/ocena-ci/next/baseline.jsonl?job=ocena-my-app&job_token=made-up":
				http.Error(w, "no", http.StatusForbidden)
			case baseline == "":
				http.NotFound(w, r)
			default:
				fmt.Fprint(w, baseline)
			}
		}))
		defer api.Close()
		clone, branch := t.TempDir(), map[bool]string{true: "team/main", false: "feature"}[onDefault]
		env := []string{"CI_API_V4_URL=" + api.URL, "CI_PROJECT_ID=1", "CI_JOB_TOKEN=made-up", "CI_DEFAULT_BRANCH=team/main", "CI_COMMIT_BRANCH=" + branch,
			"SAYS=" + says, "OCENA_ACCEPT=" + fmt.Sprint(accept)}
		out, code := s.sh(builder, strings.Join(prepare.Script, "\n"), append(env, "CI_PROJECT_DIR="+builder)...)
		if code == 0 {
			s.do(s.top, `git clone -q . "$TO"; tar -C "$FROM" -c `+strings.Join(prepare.Artifacts.Paths, " ")+` | tar -C "$TO" -x`, "TO="+clone, "FROM="+builder)
			out, code = s.sh(clone, strings.Join(evaluate.Script, "\n"), append(env, "CI_PROJECT_DIR="+clone)...)
		}
		t.Logf("exit code %d\n%s", code, out)
		return code, clone + "/ocena-ci/reports", read(clone + "/ocena-ci/next/baseline.jsonl")
	}
	story(t, s, run)
	if code, _, next := run("Hello", true, false, "down"); code != 3 || next != "" {
		t.Errorf("a refusal by the API gives exit code %d", code)
	}
}
