package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ocena"
	"ocena/internal/base/budget"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/parts/check"
	"ocena/internal/parts/store"
	"ocena/internal/parts/store/sqlite"
)

const threeCases = `{"id": "a", "input": "ok a", "must_include": ["ok"], "tags": ["smoke"]}
{"id": "b", "input": "ok b", "must_include": ["ok"], "repeat": 3}
{"id": "c", "input": "no", "must_include": ["ok"]}
`

// fixture is a project whose agent says its input back, for a dollar a reply.
type fixture struct {
	*testing.T
	*project.Project
	calls atomic.Int64
}

func newFixture(t *testing.T, cases string, database bool) *fixture {
	env := project.Env{WorkDir: t.TempDir(), Getenv: func(string) string { return "" }, Now: time.Now}
	if database {
		env.OpenStore = sqlite.Open
	}
	f := &fixture{T: t, Project: project.At(env.WorkDir, env)}
	f.write("cases.jsonl", cases)
	t.Cleanup(func() { f.must(f.Close()) })
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, text string) {
	f.must(os.MkdirAll(filepath.Dir(f.Path(name)), 0o777))
	f.must(os.WriteFile(f.Path(name), []byte(text), 0o666))
}

func (f *fixture) plan(request Request) (*Spec, error) {
	request.Host.Func = func(_ context.Context, req ocena.Request) (ocena.Reply, error) {
		f.calls.Add(1)
		return ocena.Reply{Output: req.Input, Cost: new(1.0)}, nil
	}
	return Plan(f.Context(), f.Project, request)
}

func (f *fixture) run(request Request) *Result {
	f.Helper()
	spec, err := f.plan(request)
	f.must(err)
	result, err := Execute(f.Context(), spec, Env{})
	f.must(err)
	return result
}

func TestPlanCallsAndWritesNothing(t *testing.T) {
	f := newFixture(t, threeCases, true)
	spec, err := f.plan(Request{Options: store.Options{Repeat: 2}})
	f.must(err)
	estimate, err := spec.Estimate(t.Context())
	f.must(err)
	files, _ := os.ReadDir(f.Path(""))
	if estimate.Trials != 7 || f.calls.Load() != 0 || len(files) != 1 {
		t.Errorf("%d trials planned, %d calls made, files %v", estimate.Trials, f.calls.Load(), files)
	}
}

func TestExecuteLeavesItsSpecAsItWas(t *testing.T) {
	f := newFixture(t, threeCases, true)
	f.write("ocena.yaml", "watch: {index: {command: [echo, v1]}}")
	spec, err := f.plan(Request{})
	f.must(err)
	describe := func() string { return fmt.Sprint(spec.run, spec.cases, spec.request.Options) }
	before := describe()
	ids := map[string]bool{}
	for range 2 {
		result, err := Execute(t.Context(), spec, Env{})
		f.must(err)
		ids[result.ID] = true
	}
	if after := describe(); after != before || len(ids) != 2 || f.calls.Load() != 10 {
		t.Errorf("%d runs and %d calls; the spec was\n%s\nand is\n%s", len(ids), f.calls.Load(), before, after)
	}
}

func TestPlanReportsAllThatIsWrongTogether(t *testing.T) {
	f := newFixture(t, `{"id": "a", "input": "hi", "rubric": "It is kind.", "repeat": 1000000}
{"id": "b", "user": {"goal": "a refund"}, "must_include": ["ok"]}`, true)
	_, err := f.plan(Request{})
	for _, want := range []string{"case a has a rubric", "case b has a simulated user", "over the limit"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}

func TestARunIsGatedAlikeWithAndWithoutADatabase(t *testing.T) {
	for _, test := range []struct {
		options store.Options
		exit    int
	}{
		{store.Options{}, gate.Fails},
		{store.Options{Sets: []string{"smoke"}}, gate.Holds},
		{store.Options{MinPassRate: new(60.0)}, gate.Holds},
		{store.Options{MinPassRate: new(70.0)}, gate.Fails},
	} {
		stored := newFixture(t, threeCases, true).run(Request{Options: test.options})
		inMemory := newFixture(t, threeCases, false).run(Request{Options: test.options})
		if stored.Gate.Exit != test.exit || string(stored.Gate.Data) != string(inMemory.Gate.Data) {
			t.Errorf("%+v: %s with a database and %s without, want exit %d", test.options, stored.Gate.Data, inMemory.Gate.Data, test.exit)
		}
	}
}

func TestOnlyAHostsCheckAdmitsACaseWithoutOne(t *testing.T) {
	f := newFixture(t, `{"id": "a", "input": "hi"}`, false)
	if _, err := f.plan(Request{}); err == nil || !strings.Contains(err.Error(), "has no check") {
		t.Errorf("without a check: %v", err)
	}
	fails := func(context.Context, *ocena.Case, *ocena.Transcript) []ocena.Verdict {
		return []ocena.Verdict{{Criterion: "go:mine", Outcome: ocena.Fail}}
	}
	result := f.run(Request{Host: Host{Checks: []check.Func{fails}}})
	trial, err := result.Trials.Load(t.Context(), "a", 1)
	f.must(err)
	if result.Gate.Exit != gate.Fails || len(trial.Verdicts) != 1 {
		t.Errorf("exit %d on %+v", result.Gate.Exit, trial.Verdicts)
	}
}

func TestAResumeCallsTheAgentOnlyForWhatIsMissing(t *testing.T) {
	f := newFixture(t, threeCases, true)
	f.write("ocena.yaml", "agents: {go: {command: [unused]}}")
	first := f.run(Request{Options: store.Options{Budget: new(2.0)}})
	if !errors.Is(first.Stopped, budget.ErrSpent) || first.Gate.Exit != gate.Undecided || first.Finished() {
		t.Fatalf("stopped by %v with exit %d", first.Stopped, first.Gate.Exit)
	}
	if _, err := f.plan(Request{Resume: true, Options: store.Options{Repeat: 9}}); err == nil || !strings.Contains(err.Error(), "--repeat differs") {
		t.Errorf("with other options: %v", err)
	}
	f.write("cases.jsonl", strings.Replace(threeCases, `"no"`, `"ok"`, 1))
	if _, err := f.plan(Request{Resume: true}); err == nil || !strings.Contains(err.Error(), "the cases") {
		t.Errorf("with other cases: %v", err)
	}
	f.write("cases.jsonl", threeCases)
	second := f.run(Request{Resume: true, Options: store.Options{Budget: new(100.0)}})
	if second.ID != first.ID || !second.Finished() || f.calls.Load() != 5 {
		t.Errorf("run %s became %s, after %d calls", first.ID, second.ID, f.calls.Load())
	}
}

func TestARegradeCallsNoAgentAndRefusesAChangedInput(t *testing.T) {
	f := newFixture(t, threeCases, true)
	parent := f.run(Request{})
	f.write("cases.jsonl", strings.NewReplacer(`"ok a"`, `"ok again"`, `"no", "must_include": ["ok"]`, `"no", "equals": "no"`).Replace(threeCases))
	result := f.run(Request{Options: store.Options{Regrade: "latest"}})
	s := result.Summary
	if result.Parent != parent.ID || f.calls.Load() != 5 || s.Passed != 4 || s.Cases[0].Worst().Causes[0] != "transcript:stale" {
		t.Errorf("%+v after %d calls", s.Counts, f.calls.Load())
	}
}
