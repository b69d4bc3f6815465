package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"ocena"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
)

// row is a case and its trials, a letter each: p passes, e is an error, and any
// other fails with that letter for its cause.
type row struct {
	id, trials string
	edit       func(*ocena.Case)
	toolCalls  int
}

func newSide(id string, rows ...row) *Side {
	var cases []ocena.Case
	var results []ocena.Result
	for _, r := range rows {
		c := ocena.Case{ID: r.id, Input: "about " + r.id, Repeat: len(r.trials)}
		c.MustInclude = []string{"yes"}
		if r.edit != nil {
			r.edit(&c)
		}
		cases = append(cases, c)
		for i, letter := range r.trials {
			result := ocena.Result{CaseID: r.id, N: i + 1, Outcome: ocena.Fail, ToolCalls: &r.toolCalls}
			switch letter {
			case 'p':
				result.Outcome = ocena.Pass
			case 'e':
				result.Outcome = ocena.Error
			default:
				result.Causes = []string{string(letter)}
			}
			results = append(results, result)
		}
	}
	run := &store.Run{ID: id, Kind: store.KindRun, FinishedAt: time.Unix(1, 0)}
	return &Side{Run: run, Answers: id, Summary: summary.Of(cases, results)}
}

func rowsOf(trials ...string) []row {
	rows := make([]row, len(trials))
	for i := range trials {
		rows[i] = row{id: fmt.Sprint("c", i), trials: trials[i]}
	}
	return rows
}

func filed(d *Diff) string {
	var all []string
	for _, c := range d.Cases {
		all = append(all, c.ID+" "+string(c.Change))
	}
	for _, c := range d.Flaky {
		all = append(all, c.ID+" flaky")
	}
	for _, c := range d.Unmeasured {
		all = append(all, c.ID+" unmeasured")
	}
	return strings.Join(all, ", ")
}

func TestHowACaseIsFiled(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"p", "p", ""},
		{"p", "x", "c0 broke"},
		{"x", "p", "c0 fixed"},
		{"xxx", "yyy", "c0 cause_changed"},
		{"xxx", "xxy", ""},
		{"pppp", "ppxx", "c0 flaky"},
		{"pppp", "pxxx", "c0 broke"},
		{"p", "e", "c0 unmeasured"},
		{"e", "x", "c0 unmeasured"},
		{"pp", "pe", ""},
	} {
		d := Compare(newSide("a", rowsOf(test.before)...), newSide("b", rowsOf(test.after)...))
		if got := filed(d); got != test.want {
			t.Errorf("%s to %s: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestTheVerdictNeedsMoreThanNoise(t *testing.T) {
	side := func(id string, passing, failing int, other string) *Side {
		trials := slices.Concat(slices.Repeat([]string{"p"}, passing), slices.Repeat([]string{other}, failing))
		return newSide(id, rowsOf(trials...)...)
	}
	for _, test := range []struct {
		a, b *Side
		want Verdict
	}{
		// Two-sided, five flips one way have p = 1/16, and six 1/32.
		{side("a", 20, 0, "x"), side("b", 15, 5, "x"), WithinNoise},
		{side("a", 20, 0, "x"), side("b", 14, 6, "x"), Worse},
		{side("a", 14, 6, "x"), side("b", 20, 0, "x"), Better},
		{side("a", 20, 0, "x"), side("b", 0, 20, "e"), NotMeasured},
	} {
		if d := Compare(test.a, test.b); d.Verdict != test.want {
			t.Errorf("%d to %d passes: got %s at p = %g, want %s",
				test.a.Summary.Passed, test.b.Summary.Passed, d.Verdict, d.P, test.want)
		}
	}
}

func TestAnEditedCaseIsNoFix(t *testing.T) {
	loosen := func(c *ocena.Case) { c.MustInclude = []string{"y"} }
	d := Compare(
		newSide("a", row{id: "bent", trials: "x"}, row{id: "gone", trials: "p"}, row{id: "same", trials: "p"}),
		newSide("b", row{id: "bent", trials: "p", edit: loosen}, row{id: "new", trials: "p"}, row{id: "same", trials: "p"}))
	if got, want := filed(d), "new added, gone removed, bent edited"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
	if !d.With(Edited)[0].Bent || d.Compared != 1 {
		t.Errorf("bent is %v, and %d cases are compared", d.With(Edited)[0].Bent, d.Compared)
	}
}

func TestAnotherSelectionRemovesNoCase(t *testing.T) {
	all := newSide("a", rowsOf("p", "p")...)
	some := newSide("b", rowsOf("p")...)
	some.Selection = "smoke"
	d := Compare(all, some)
	if filed(d) != "" || len(d.Notes) != 1 || !strings.Contains(d.Notes[0], "1 case in common") {
		t.Errorf("got %q with the notes %q", filed(d), d.Notes)
	}
}

func TestCostlierNeedsAFactorAndAnAmount(t *testing.T) {
	for _, test := range []struct {
		before, after int
		want          string
	}{{1, 3, ""}, {10, 15, ""}, {3, 6, "c costlier"}} {
		d := Compare(
			newSide("a", row{id: "c", trials: "p", toolCalls: test.before}),
			newSide("b", row{id: "c", trials: "p", toolCalls: test.after}))
		if got := filed(d); got != test.want {
			t.Errorf("%d to %d calls: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestTheGridListsCommonCasesThatDiffer(t *testing.T) {
	g := NewGrid([]*Side{
		newSide("a", rowsOf("p", "p", "x", "x")...),
		newSide("b", rowsOf("p", "x", "x", "e")...),
		newSide("c", rowsOf("p", "p", "x", "x", "p")...),
	})
	var rows []string
	for _, r := range g.Rows {
		rows = append(rows, fmt.Sprint(r.ID, r.States))
	}
	want := []string{"c1[pass fail pass]", "c3[fail error fail]"}
	if !slices.Equal(rows, want) || g.Common != 4 || g.Partial != 1 {
		t.Errorf("got %q of %d common cases and %d others", rows, g.Common, g.Partial)
	}
}
