package gate

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"ocena"
	"ocena/internal/engine/baseline"
)

// script has the first case do as the words say, one a trial and the last for ever. The others pass.
func script(words string) agent {
	trials := strings.Fields(words)
	return func(c, n int) string {
		if c > 0 {
			return strings.Repeat("p", len(trials[0]))
		}
		return trials[min(n, len(trials))-1]
	}
}

func TestOneCaseAgainstItsBaseline(t *testing.T) {
	for name, test := range map[string]struct {
		// before has ten trials.
		before, now  string
		change       func(*ocena.Case)
		recorded     bool
		exit, trials int
	}{
		"passes":                          {before: "p", now: "p", exit: Holds, trials: 1},
		"a blip":                          {before: "p", now: "f p", exit: Holds, trials: 2},
		"broken":                          {before: "p", now: "f", exit: Fails, trials: 5},
		"nearly broken":                   {before: "p", now: "f f f p f", exit: Fails, trials: 6},
		"always failed":                   {before: "f", now: "f", exit: Holds, trials: 1},
		"mostly failed":                   {before: "p p p f", now: "f", exit: Holds, trials: 1},
		"mostly passed, and now never":    {before: "f f f p", now: "f", exit: Fails, trials: 9},
		"another check breaks":            {before: "fp", now: "ff", exit: Fails, trials: 5},
		"the failure moves":               {before: "fp", now: "pf", exit: Fails, trials: 5},
		"an error":                        {before: "p", now: "e p", exit: Undecided, trials: 1},
		"an error where it failed":        {before: "f", now: "e", exit: Undecided, trials: 1},
		"an error behind a known failure": {before: "fp", now: "fe", exit: Undecided, trials: 1},
		"errors in confirmation":          {before: "p", now: "f e", exit: Undecided, trials: 4},
		"an error, and then a pass":       {before: "p", now: "f e p", exit: Undecided, trials: 3},
		"broken, apart from an error":     {before: "p", now: "f e f", exit: Fails, trials: 6},
		"renamed":                         {before: "f", now: "f", change: func(c *ocena.Case) { c.ID = "other" }, exit: Holds, trials: 1},
		"a new input":                     {before: "f", now: "f p", change: func(c *ocena.Case) { c.Input = "other" }, exit: Fails, trials: 1},
		"a new context":                   {before: "f", now: "f", change: func(c *ocena.Case) { c.Context = []byte("1") }, exit: Fails, trials: 1},
		"an edited check":                 {before: "f", now: "f", change: func(c *ocena.Case) { c.MustInclude = []string{"x"} }, exit: Fails, trials: 1},
		"a check more":                    {before: "f", now: "fp", change: func(c *ocena.Case) { c.MustInclude = []string{"word0", "x"} }, exit: Holds, trials: 1},
		"known failure":                   {before: "p", now: "f", change: func(c *ocena.Case) { c.KnownFailure = "later" }, exit: Fails, trials: 5},
		"a new known failure":             {before: "p", now: "f", change: func(c *ocena.Case) { c.KnownFailure, c.Input = "later", "other" }, exit: Holds, trials: 1},
		"must_pass is not tried again":    {before: "p", now: "f p", change: func(c *ocena.Case) { c.MustPass = true }, exit: Fails, trials: 1},
		"recorded, too few":               {before: "p", now: "f", recorded: true, exit: Undecided, trials: 1},
		"recorded, enough":                {before: "p", now: "f", change: func(c *ocena.Case) { c.Repeat = 5 }, recorded: true, exit: Fails, trials: 5},
	} {
		cases := suiteOf(2, len(strings.Fields(test.before)[0]), 0)
		evidence := accepted(cases, 10, script(test.before))
		if test.change != nil {
			test.change(&cases[0])
		}
		decision, trials := play(against(evidence, cases, test.recorded), cases, script(test.now))
		if decision.Exit != test.exit || trials-1 != test.trials {
			t.Errorf("%s: exit %d after %d trials, want %d after %d: %+v", name, decision.Exit, trials-1, test.exit, test.trials, decision.Findings)
		}
	}
}

func TestTheSameAnswersHaveNoNoise(t *testing.T) {
	cases := suiteOf(2, 1, 0)
	evidence := accepted(cases, 1, script("p"))
	evidence.Answers = "these"
	g := New(cases, Options{Baseline: NewBaseline(evidence, Suite{Cases: cases, Answers: "these"}, nil), Recorded: true})
	if decision, _ := play(g, cases, script("f")); decision.Exit != Fails {
		t.Errorf("exit %d", decision.Exit)
	}
}

func TestATagOrACheckThatFallsIsFoundAmidTheGainsOfOthers(t *testing.T) {
	alternate := func(c, n int) string { return []string{"pp", "fp"}[(c+n)%2] }
	cases := suiteOf(40, 2, 4)
	for scope, change := range map[Scope][2]agent{
		ByTag: {func(c, n int) string {
			return map[bool]string{true: "pp", false: alternate(c, n)}[c%4 == 0]
		}, func(c, n int) string {
			return map[bool]string{true: []string{"fp", "pf"}[c/4%2], false: "pp"}[c%4 == 0 && c < 24 && n == 1]
		}},
		ByCheck: {alternate, func(c, n int) string { return map[bool]string{true: "pf", false: "pp"}[c < 6 && n == 1] }},
	} {
		decision, _ := play(against(accepted(cases, 10, change[0]), cases, false), cases, change[1])
		found := false
		for _, f := range decision.Findings {
			found = found || f.Kind == GroupFell && f.Scope == scope
		}
		if decision.Exit != Fails || !found {
			t.Errorf("%s: exit %d: %+v", scope, decision.Exit, decision.Findings)
		}
	}
}

func TestAnAgentThatIsDownIsNotTriedAgain(t *testing.T) {
	cases := suiteOf(20, 1, 0)
	decision, trials := play(against(accepted(cases, 3, script("p")), cases, false), cases, func(int, int) string { return "e" })
	if decision.Exit != Undecided || trials != 20 {
		t.Errorf("exit %d after %d trials", decision.Exit, trials)
	}
}

func TestAcceptingAgainAndAgainNeitherErodesNorChurns(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	rates := typical(random)
	cases := suiteOf(len(rates), 1, 0)
	evidence := accepted(cases, 10, passing(random, rates, 1))
	changed := 0
	for range 20 {
		a := Accept(evidence, measure(cases, 10, passing(random, rates, 1)), nil)
		for i, line := range a.Lines {
			if then := evidence.Lines[i]; line.Passed < then.Passed {
				t.Fatalf("case %s fell from %d to %d", line.Case, then.Passed, line.Passed)
			} else if !reflect.DeepEqual(line, then) {
				changed++
			}
		}
		evidence = &baseline.Evidence{Lines: a.Lines}
	}
	if changed > 10 {
		t.Errorf("%d lines changed in 20 acceptances", changed)
	}
}

func TestAcceptingAnEditKeepsTheOtherChecksEvidence(t *testing.T) {
	cases := suiteOf(1, 1, 0)
	evidence := accepted(cases, 10, script("p"))
	for i := range 5 {
		cases[0].ID += "x"
		cases[0].MustInclude = []string{"word0", strings.Repeat("y", i+1)}
		evidence.Lines = Accept(evidence, measure(cases, 10, script("fp pp")), nil).Lines
	}
	line := evidence.Lines[0]
	if len(evidence.Lines) != 1 || line.Case != "0xxxxx" || len(line.Checks) != 3 || line.Checks[1].Name != "must_include:word0" || line.Checks[1].Failed > 0 {
		t.Errorf("%+v", line)
	}
}
