package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"ocena/internal/engine/gate"
)

// execute runs a command line in an empty folder.
func execute(t *testing.T, stdout io.Writer, args ...string) (code int, stderr string) {
	t.Chdir(t.TempDir())
	var log strings.Builder
	env := Env{Args: args, Stdin: strings.NewReader(""), Stdout: stdout, Stderr: &log, Getenv: func(string) string { return "" }}
	return Main(t.Context(), env), log.String()
}

func TestErrorsBecomeExitCodes(t *testing.T) {
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	failure := errors.New("no")
	for _, test := range []struct {
		ctx  context.Context
		err  error
		want int
	}{
		{t.Context(), nil, 0},
		{t.Context(), exitWith(1), 1},
		{t.Context(), failure, 2},
		{t.Context(), fmt.Errorf("while running: %w", gate.NotMeasured(failure)), 3},
		{interrupted, failure, 130},
		{interrupted, exitWith(1), 1},
	} {
		if got := exitCode(test.ctx, test.err); got != test.want {
			t.Errorf("%v: got %d, want %d", test.err, got, test.want)
		}
	}
}

func TestOutputThatIsLostIsNoSuccess(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	if code, stderr := execute(t, closed, "init"); code != 3 {
		t.Errorf("exit code %d: %s", code, stderr)
	}
}

func TestBadUsageSaysWhatToType(t *testing.T) {
	for line, want := range map[string]string{
		"run --repaet 3":               "did you mean --repeat?",
		"run --tag smoke":              "did you mean --set?",
		"review --limit 3":             "did you mean --count?",
		"run --zzzzzz":                 "see `ocena run --help`",
		"run --repeat 0":               "a whole number, 1 or more",
		"run --junit evals/cases.csv":  "the report would overwrite that file",
		"judge":                        "must be followed by one of: audit, calibrate, probe",
		"add":                          "an argument is missing; the usage is `ocena add ID",
		"init here":                    `"here" is an argument too many`,
		"diff a b c --case x":          "at most two runs",
		"diff --budget 1":              "go with --pairwise",
		"install github -- --repaet 3": "after --: unknown flag",
	} {
		code, stderr := execute(t, io.Discard, strings.Fields(line)...)
		if code != exitUsage || !strings.Contains(stderr, want) {
			t.Errorf("ocena %s: exit code %d: %s", line, code, stderr)
		}
	}
}

func TestAPasswordInAMisplacedURLIsHidden(t *testing.T) {
	for _, password := range []string{"made-up", "made@up:word"} {
		_, stderr := execute(t, io.Discard, "init", "postgres://me:"+password+"@localhost/db")
		if strings.Contains(stderr, "made") || !strings.Contains(stderr, "me:[secret]@localhost") {
			t.Errorf("got %s", stderr)
		}
	}
}

func TestEveryCommandsErrorIsJSON(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		var stdout strings.Builder
		code, _ := execute(t, &stdout, append(strings.Fields(cmd.CommandPath())[1:], "--zzzzzz", "--json")...)
		got := gjson.Get(stdout.String(), "error.exit_code").Int()
		if code != exitUsage || got != exitUsage || !gjson.Valid(stdout.String()) {
			t.Errorf("%s: exit code %d: %s", cmd.CommandPath(), code, &stdout)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(Root())
}
