package bisect

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ocena/internal/base/stats"
)

// line is a history without merges, whose commits are named 1 to n. GOOD is 0.
func line(n int) *History {
	h := &History{Good: "0"}
	for i := range n {
		c := &Commit{SHA: strconv.Itoa(i + 1)}
		for held := range i + 1 {
			c.holds.SetBit(&c.holds, held, 1)
		}
		h.Commits = append(h.Commits, c)
	}
	return h
}

// simulated passes each case at a rate, where a negative one means a judge's error.
func simulated(random *rand.Rand, rate func(commit int, id string) float64) Try {
	return scripted(func(commit int, id string) string {
		switch r := rate(commit, id); {
		case r < 0:
			return ""
		case random.Float64() < r:
			return pass
		}
		return fail
	})
}

const pass, fail = "pass", "fail"

// scripted takes any other outcome for the reason of an agent's error, and "" for a judge's.
func scripted(outcome func(commit int, id string) string) Try {
	return func(_ context.Context, sha string, ids []string, trials int) (map[string]Outcomes, error) {
		commit, _ := strconv.Atoi(sha)
		all := map[string]Outcomes{}
		for _, id := range ids {
			var o Outcomes
			for range trials {
				switch got := outcome(commit, id); got {
				case "":
				case pass:
					o.Tally = o.Add(stats.Tally{Passed: 1, Trials: 1})
				case fail:
					o.Trials++
				default:
					o.Errors = append(o.Errors, got)
				}
			}
			all[id] = o
		}
		return all, nil
	}
}

func TestSimulations(t *testing.T) {
	const runs = 500
	for _, fall := range [][3]float64{{1, 0, 1}, {0.9, 0.1, 0.95}, {0.8, 0.3, 0.6}} {
		random := rand.New(rand.NewPCG(3, 4))
		var right, wrong, trials, found float64
		for run := range runs {
			culprit := 1 + run%32
			r, err := Search(t.Context(), line(32), nil, []string{"a"}, simulated(random, func(commit int, _ string) float64 {
				return fall[min(1, commit/culprit)]
			}))
			if err != nil {
				continue
			}
			if trials, found = trials+float64(r.Trials), found+1; r.FirstBad != nil && *r.FirstBad == strconv.Itoa(culprit) {
				right++
			} else if r.FirstBad != nil {
				wrong++
			}
		}
		t.Logf("%.0f%% to %.0f%%: right %.1f%%, wrong %.1f%%, %.0f trials", 100*fall[0], 100*fall[1], 100*right/runs, 100*wrong/runs, trials/found)
		if right/runs < fall[2] {
			t.Errorf("%v: right in %.0f of %d", fall, right, runs)
		}
	}
}

// Flaky cases must neither take the blame nor end the search for the broken one.
func TestSimulationsOfASuite(t *testing.T) {
	const runs = 300
	random, ids := rand.New(rand.NewPCG(7, 8)), make([]string, 60)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	var right, wrong, trials float64
	for run := range runs {
		culprit := 1 + run%32
		r, err := Search(t.Context(), line(32), nil, ids, simulated(random, func(commit int, id string) float64 {
			switch c, _ := strconv.Atoi(id); {
			case c == 0:
				return []float64{0.9, 0.1}[min(1, commit/culprit)]
			case c <= 10:
				return 0.46 + 0.04*float64(c)
			case c <= 12:
				return 0
			}
			return 1
		}))
		if err != nil {
			continue
		}
		if trials += float64(r.Trials); r.FirstBad != nil && *r.FirstBad == strconv.Itoa(culprit) {
			right++
		} else if r.FirstBad != nil {
			wrong++
		}
	}
	t.Logf("right %.1f%%, wrong %.1f%%, %.0f trials", 100*right/runs, 100*wrong/runs, trials/runs)
	if right/runs < 0.95 {
		t.Errorf("right in %.0f of %d", right, runs)
	}
}

func TestEachCaseHasItsOwnCulprit(t *testing.T) {
	breaks := map[string]int{"late": 20, "early": 7, "too": 7, "never": 99}
	r, err := Search(t.Context(), line(32), []string{"late", "early", "too", "never"}, nil, simulated(rand.New(rand.NewPCG(1, 1)), func(commit int, id string) float64 {
		if commit >= 14 && commit <= 18 {
			return -1
		}
		return float64(1 - min(1, commit/breaks[id]))
	}))
	if err != nil || *r.FirstBad != "7" || len(r.Culprits) != 2 || !slices.Equal(r.Culprits[0].Cases, []string{"early", "too"}) || r.Culprits[1].Commits[0].SHA != "20" {
		t.Fatalf("%+v, %v", r, err)
	}
}

func TestASmallFallIsNotCalledNoRegression(t *testing.T) {
	tried := map[string]int{}
	_, err := Search(t.Context(), line(4), []string{"a"}, nil, func(_ context.Context, sha string, _ []string, trials int) (map[string]Outcomes, error) {
		// Over two visits, 5 of 6 pass at GOOD and 3 of 6 at BAD.
		tried[sha]++
		passed := map[string]int{"0": 2, "4": 1}[sha] + tried[sha]%2
		return map[string]Outcomes{"a": {Tally: stats.Tally{Passed: passed, Trials: trials}}}, nil
	})
	if !errors.Is(err, ErrUnsettled) || !strings.Contains(err.Error(), "a (25/30, then 15/30)") {
		t.Error(err)
	}
}

func TestNoiseIsRarelyBlamedOnACommit(t *testing.T) {
	random, blamed := rand.New(rand.NewPCG(5, 6)), 0
	for range 200 {
		if _, err := Search(t.Context(), line(32), []string{"a"}, nil, simulated(random, func(int, string) float64 { return 0.5 })); !errors.Is(err, ErrNoRegression) && !errors.Is(err, ErrUnsettled) {
			blamed++
		}
	}
	if blamed > 10 {
		t.Errorf("a coin was blamed on a commit in %d of 200 searches", blamed)
	}
}
