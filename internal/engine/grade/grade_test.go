package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"ocena"
	"ocena/internal/base/secret"
	"ocena/internal/parts/check"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/llm"
)

// scripted is a judge that answers by the criterion's text.
type scripted struct {
	name    string
	answers map[string]string
	mu      sync.Mutex
	asked   []judge.Question
}

func (s *scripted) Grade(_ context.Context, q judge.Question) (ocena.Verdict, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, q)
	answer := s.answers[q.Criterion.Text]
	v := ocena.Verdict{Outcome: ocena.Outcome(answer), GradedBy: s.name, Judgement: &ocena.Judgement{Confident: true, Cost: ocena.Cost{USD: 1}}}
	switch answer {
	case "doubt":
		v.Outcome, v.Judgement.Confident = ocena.Pass, false
	case "later":
		return ocena.Verdict{}, llm.ErrDeferred
	case "error":
		v.Cause = "judge:unreadable"
	}
	return v, nil
}

func ladder(cheap, strict map[string]string) (*Grader, *scripted, *scripted) {
	c, s := &scripted{name: "cheap", answers: cheap}, &scripted{name: "strict", answers: strict}
	return &Grader{Checker: check.New(""), Cheap: c, Strict: s}, c, s
}

func answered(outputs ...string) *ocena.Trial {
	t := &ocena.Trial{Result: ocena.Result{CaseID: "c", N: 1}, Transcript: &ocena.Transcript{}}
	for _, output := range outputs {
		t.Transcript.Turns = append(t.Transcript.Turns, ocena.Exchange{Reply: ocena.Reply{Output: output}})
	}
	return t
}

func rubric(texts ...string) *ocena.Case {
	return &ocena.Case{ID: "c", Checks: ocena.Checks{Rubric: texts}}
}

func TestLadder(t *testing.T) {
	for _, test := range []struct {
		cheap, strict string
		want          ocena.Outcome
		by            string
	}{
		{"pass", "fail", ocena.Pass, "cheap"},
		{"doubt", "fail", ocena.Fail, "strict"},
		{"fail", "pass", ocena.Pass, "strict"},
		{"fail", "doubt", ocena.Pass, "strict"},
		{"error", "pass", ocena.Pass, "strict"},
		{"doubt", "error", ocena.Error, ocena.ByError},
		{"fail", "error", ocena.Error, ocena.ByError},
		{"", "", ocena.Error, ocena.ByError},
		{"skipped", "skipped", ocena.Error, ocena.ByError},
	} {
		g, _, _ := ladder(map[string]string{"r": test.cheap}, map[string]string{"r": test.strict})
		trial := answered("hi")
		if err := g.Judge(t.Context(), rubric("r"), trial); err != nil || trial.Outcome != test.want || trial.GradedBy != test.by {
			t.Errorf("%+v: %s by %s, %v", test, trial.Outcome, trial.GradedBy, err)
		}
	}
}

func TestSomeCasesAlwaysGoToTheStrictJudge(t *testing.T) {
	for name, prepare := range map[string]func(*Grader, *ocena.Case, *ocena.Trial){
		"must_pass":        func(_ *Grader, c *ocena.Case, _ *ocena.Trial) { c.MustPass = true },
		"failed last time": func(g *Grader, _ *ocena.Case, _ *ocena.Trial) { g.Distrusted = map[string]bool{"c": true} },
		"confirmation":     func(_ *Grader, _ *ocena.Case, t *ocena.Trial) { t.Role = ocena.Confirmation },
	} {
		g, cheap, _ := ladder(map[string]string{"r": "pass"}, map[string]string{"r": "fail"})
		c, trial := rubric("r"), answered("hi")
		prepare(g, c, trial)
		if err := g.Judge(t.Context(), c, trial); err != nil || trial.Outcome != ocena.Fail || len(cheap.asked) > 0 {
			t.Errorf("%s: %s, %v", name, trial.Outcome, err)
		}
	}
}

func TestEveryCriterionNeedsItsOwnPass(t *testing.T) {
	g, cheap, strict := ladder(map[string]string{"a": "pass", "b": "fail"}, map[string]string{"b": "later"})
	c, trial := rubric("a", "b"), answered("hi")
	if err := g.Judge(t.Context(), c, trial); !errors.Is(err, llm.ErrDeferred) || trial.Outcome != ocena.Pending {
		t.Fatalf("with one verdict of two: %q, %v", trial.Outcome, err)
	}
	for _, step := range []ocena.Outcome{ocena.Error, ocena.Fail} {
		strict.answers["b"] = string(step)
		if err := g.Judge(t.Context(), c, trial); err != nil || trial.Outcome != step {
			t.Fatalf("got %q, %v; want %q", trial.Outcome, err, step)
		}
	}
	// A valid verdict is never asked for again, and the errors stay paid for.
	strict.answers["b"] = "pass"
	if err := g.Judge(t.Context(), c, trial); err != nil || !slices.Equal(trial.Causes, []string{"rubric:2"}) || len(cheap.asked) != 2 || trial.JudgeCost.USD != 4 {
		t.Errorf("%+v after %d cheap calls, %v", trial.Result, len(cheap.asked), err)
	}
}

func TestOnlyWhatPassesItsChecksIsJudged(t *testing.T) {
	faulty := answered("fine")
	faulty.Fault = &ocena.Fault{Cause: "agent:http_500"}
	for name, test := range map[string]struct {
		checks ocena.Checks
		trial  *ocena.Trial
		want   ocena.Outcome
		causes []string
	}{
		"all causes":    {ocena.Checks{MustInclude: []string{"x", "y"}}, answered("hi"), ocena.Fail, []string{"must_include:x", "must_include:y"}},
		"no evidence":   {ocena.Checks{MustNotCall: []ocena.Call{{Name: "f"}}}, answered("hi"), ocena.Error, nil},
		"fail and none": {ocena.Checks{MustInclude: []string{"x"}, MustNotCall: []ocena.Call{{Name: "f"}}}, answered("hi"), ocena.Fail, []string{"must_include:x"}},
		"a fault":       {ocena.Checks{MustNotInclude: []string{"x"}}, faulty, ocena.Error, []string{"agent:http_500"}},
		"no turn":       {ocena.Checks{MustNotInclude: []string{"x"}}, answered(), ocena.Error, []string{"transcript:empty"}},
	} {
		g, cheap, _ := ladder(map[string]string{"r": "pass"}, nil)
		test.checks.Rubric = []string{"r"}
		err := g.Judge(t.Context(), &ocena.Case{Checks: test.checks}, test.trial)
		if err != nil || test.trial.Outcome != test.want || len(cheap.asked) > 0 || (test.causes != nil && !slices.Equal(test.trial.Causes, test.causes)) {
			t.Errorf("%s: %+v, %v", name, test.trial.Result, err)
		}
	}
}

func TestNothingPassesUnmeasured(t *testing.T) {
	g := &Grader{Checker: check.New("")}
	greeting := ocena.Turn{Checks: ocena.Checks{MustInclude: []string{"hi"}}}
	for cause, c := range map[string]*ocena.Case{
		"case:no_checks":        {},
		"judge:missing":         rubric("r"),
		"transcript:incomplete": {Turns: []ocena.Turn{greeting, greeting}},
	} {
		trial := answered("hi")
		if err := g.Judge(t.Context(), c, trial); err != nil || trial.Outcome != ocena.Error || !slices.Equal(trial.Causes, []string{cause}) {
			t.Errorf("%s: %+v, %v", cause, trial.Result, err)
		}
	}
}

func TestJudgesSeeNoSecretButChecksDo(t *testing.T) {
	g, cheap, _ := ladder(map[string]string{"r": "pass"}, nil)
	g.Secrets = secret.NewSet(map[string]string{"KEY": "made-up-token-1"})
	c, trial := rubric("r"), answered("it is made-up-token-1")
	c.MustMatch = []string{`token-\d`}
	if err := g.Judge(t.Context(), c, trial); err != nil || trial.Outcome != ocena.Pass || strings.Contains(cheap.asked[0].Transcript.Output(), "made-up") {
		t.Errorf("%+v, %v", trial.Result, err)
	}
}

func TestAuditWidensWhileTheJudgesDisagree(t *testing.T) {
	for _, test := range []struct {
		passes int
		strict string
		all    bool
		rounds []int
	}{
		{5, "pass", false, []int{5}},
		{60, "pass", false, []int{8}},
		{195, "pass", false, []int{20}},
		{60, "fail", false, []int{8, 8, 16, 28}},
		{60, "fail", true, []int{8, 52}},
		{60, "error", false, []int{8}},
	} {
		g, _, _ := ladder(map[string]string{"r": "pass"}, map[string]string{"r": test.strict})
		var audit Audit
		var trials []*ocena.Trial
		for i := range test.passes {
			trials = append(trials, answered(fmt.Sprint(i)))
			trials[i].N = i
			_ = g.Judge(t.Context(), rubric("r"), trials[i])
			audit.Observe(trials[i])
		}
		var rounds []int
		for picks := audit.Next(test.all); picks != nil && len(rounds) < 9; picks = audit.Next(test.all) {
			rounds = append(rounds, len(picks))
			for _, pick := range picks {
				trial := trials[pick.N]
				if err := g.Audit(t.Context(), rubric("r"), trial, pick.Criteria); err != nil || (trial.Outcome == ocena.Fail) != (test.strict == "fail") {
					t.Fatalf("%+v: %+v, %v", test, trial.Result, err)
				}
				audit.Observe(trial)
			}
		}
		if !slices.Equal(rounds, test.rounds) {
			t.Errorf("%+v: rounds of %v", test, rounds)
		}
	}
}
