package bisect

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// score counts how searches ended. A list of commits without the culprit is wrong too.
type score struct{ searches, right, wrong, found, trials int }

func (s *score) add(r *Result, culprit int) {
	s.searches++
	if r == nil {
		return
	}
	s.found++
	s.trials += r.Trials
	isCulprit := func(c *Commit) bool { return c.SHA == strconv.Itoa(culprit) }
	switch {
	case !slices.ContainsFunc(r.Candidates, isCulprit):
		s.wrong++
	case r.FirstBad != nil:
		s.right++
	}
}

func (s *score) String() string {
	percent := func(n int) float64 { return 100 * float64(n) / float64(s.searches) }
	return fmt.Sprintf("right %.1f%%, wrong %.1f%%, %d trials, in %d searches",
		percent(s.right), percent(s.wrong), s.trials/max(1, s.found), s.searches)
}

func TestSimulationsOfErrors(t *testing.T) {
	for _, rise := range [][2]float64{{0, 1}, {0.1, 0.9}} {
		random := rand.New(rand.NewPCG(9, 10))
		got := new(score)
		for run := range 500 {
			culprit := 1 + run%32
			r, _ := Search(t.Context(), line(32), nil, []string{"a"}, scripted(func(commit int, _ string) string {
				if random.Float64() < rise[min(1, commit/culprit)] {
					return "KeyError"
				}
				return pass
			}))
			got.add(r, culprit)
		}
		t.Logf("errors from %.0f%% to %.0f%%: %s", 100*rise[0], 100*rise[1], got)
		if got.right < 475 {
			t.Errorf("%v: %s", rise, got)
		}
	}
}

// An outage begins at each trial of a search in turn. The agent may throw, or
// reply with an apology that fails, and the broken case may fail or throw.
func TestSimulationsOfOutages(t *testing.T) {
	const none = 99
	got := new(score)
	for _, symptoms := range [][2]string{{fail, fail}, {fail, "503"}, {fail, ""}, {"KeyError", "KeyError"}, {"KeyError", "503"}} {
		broken, down := symptoms[0], symptoms[1]
		for _, culprit := range []int{5, 22, 32, none} {
			for _, length := range []int{2, 6, 20, 1 << 20} {
				for start := range 40 {
					trial := 0
					r, _ := Search(t.Context(), line(32), nil, []string{"a", "b"}, scripted(func(commit int, id string) string {
						trial++
						switch {
						case trial > start && trial <= start+length:
							return down
						case id == "a" && commit >= culprit:
							return broken
						}
						return pass
					}))
					got.add(r, culprit)
				}
			}
		}
	}
	t.Logf("outages: %s", got)
	if got.wrong > 0 || got.right == 0 {
		t.Error(got)
	}
}

func TestACommitThatCannotStartIsNotTakenForOneThatThrows(t *testing.T) {
	for _, test := range []struct {
		name        string
		ids         []string
		cannotStart string
	}{
		{"by a case that is still answered", []string{"a", "b"}, "exit status 1: at line 1"},
		{"by its error", []string{"a"}, "exit status 1: SyntaxError"},
	} {
		r, err := Search(t.Context(), line(32), nil, test.ids, scripted(func(commit int, id string) string {
			switch {
			case commit >= 14 && commit <= 18:
				return test.cannotStart
			case id == "a" && commit >= 25:
				return fmt.Sprint("exit status 1: at line ", commit)
			}
			return pass
		}))
		if err != nil || r.FirstBad == nil || *r.FirstBad != "25" || !slices.Contains(r.Skipped, "16") {
			t.Errorf("%s: %+v, %v", test.name, r, err)
		}
	}
}

func TestFailuresAndErrorsEachHaveTheirCulprit(t *testing.T) {
	r, err := Search(t.Context(), line(32), nil, []string{"fails", "throws", "always"}, scripted(func(commit int, id string) string {
		switch {
		case id == "always", id == "throws" && commit >= 9:
			return "KeyError"
		case id == "fails" && commit >= 20:
			return fail
		}
		return pass
	}))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range r.Culprits {
		got = append(got, fmt.Sprint(c.Commits[0].SHA, c.Cases, c.Errors))
	}
	if want := []string{"9[throws] map[throws:KeyError]", "20[fails] map[]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
