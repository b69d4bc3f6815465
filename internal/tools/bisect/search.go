package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/base/stats"
)

const (
	// A case has regressed at the odds sure, times the cases that might by chance
	// seem to, and has not at dismissed.
	sure, dismissed = 50, 0.02
	// endTrials are run at GOOD and BAD at a time, up to mostEndTrials.
	endTrials, mostEndTrials = 3, 30
	// A case is let go once it has passed at BAD this often: more where there
	// are few cases, and it costs little.
	fewestScreenings, mostScreenings, screeningTrials = 3, 6, 60
	// stepTrials are run at each commit that the search visits.
	stepTrials = 2
	// The search ends when no commit can split off this share of the chances.
	doubt     = 0.005
	mostSteps = 150
	// mostErrors set a commit aside for a case that has no outcome there.
	mostErrors = 3
)

// ErrSkip is in Try's error for a commit whose agent cannot be run.
var ErrSkip = errors.New("the commit cannot be tested")

// ErrNoRegression means that no case does worse at BAD than at GOOD.
var ErrNoRegression = errors.New("there is no regression to find")

// ErrUnsettled means that a case may do worse at BAD, but not by enough to follow.
var ErrUnsettled = errors.New("no case fell far enough between GOOD and BAD to be told from noise and traced")

// Try runs some cases at a commit. Its tallies leave errors out.
type Try func(ctx context.Context, sha string, ids []string, trials int) (map[string]stats.Tally, error)

// Result is where the cases broke.
type Result struct {
	// FirstBad is the earliest of the cases' culprits. It is nil if that is not
	// one commit, and Candidates then lists those that it may be.
	FirstBad   *string   `json:"first_bad"`
	Candidates []*Commit `json:"candidates"`
	Good       string    `json:"good"`
	Bad        string    `json:"bad"`
	Culprits   []Culprit `json:"culprits"`
	// Skipped are the commits that could not be tested.
	Skipped []string `json:"skipped"`
	Commits int      `json:"commits"`
	Trials  int      `json:"trials"`
}

// Culprit is the commit that broke some cases, or the commits that the search
// could not tell apart.
type Culprit struct {
	Commits []*Commit `json:"commits"`
	Cases   []string  `json:"cases"`
	// Chance is that of being right, for the least certain of the cases.
	Chance float64 `json:"chance"`
}

type search struct {
	*History
	try    Try
	result *Result
	// unmeasured are the cases with only errors at an end, and unsettled describes
	// those that its trials neither cleared nor showed to have broken.
	unmeasured, unsettled []string
}

// Search finds where cases broke. It looks at the likely ones first, and at the
// others only if none of those has regressed.
func Search(ctx context.Context, h *History, likely, others []string, try Try) (*Result, error) {
	s := &search{History: h, try: try, result: &Result{Good: h.Good, Bad: h.Bad(), Skipped: []string{}, Commits: len(h.Commits)}}
	broken, err := s.verify(ctx, suspects(likely))
	screenings := min(mostScreenings, max(fewestScreenings, screeningTrials/max(1, len(others))))
	for round, rest := 0, suspects(others); err == nil && broken == nil && len(rest) > 0 && round < screenings; round++ {
		if err = s.visit(ctx, len(h.Commits)-1, rest, 1); err != nil {
			break
		}
		var failing, passing []*suspect
		for _, c := range rest {
			if seen := c.seen[len(h.Commits)-1]; seen.Passed > round {
				passing = append(passing, c)
			} else {
				failing = append(failing, c)
			}
		}
		broken, err = s.verify(ctx, failing)
		rest = passing
	}
	switch {
	case err != nil:
		return nil, err
	case broken == nil && s.unmeasured != nil:
		return nil, fmt.Errorf("%w: case %s ends in errors at GOOD or BAD, so it cannot be told whether it broke", ErrSkip, s.unmeasured[0])
	case broken == nil && s.unsettled != nil:
		return nil, fmt.Errorf("%w: %s", ErrUnsettled, plain.List(s.unsettled))
	case broken == nil:
		return nil, fmt.Errorf("%w: no case passes at %s and fails at %s, beyond its noise", ErrNoRegression, git.Short(h.Good), git.Short(h.Bad()))
	}
	return s.result, s.narrow(ctx, broken)
}

func suspects(ids []string) (all []*suspect) {
	for _, id := range ids {
		all = append(all, &suspect{id: id, seen: map[int]stats.Tally{}, errors: map[string]int{}})
	}
	return all
}

// atGood stands for GOOD, which has no position in the history.
const atGood = -1

func (s *search) visit(ctx context.Context, at int, cases []*suspect, trials int) error {
	sha, ids := s.Good, make([]string, len(cases))
	if at != atGood {
		sha = s.Commits[at].SHA
	}
	for i, c := range cases {
		ids[i] = c.id
	}
	tallies, err := s.try(ctx, sha, ids, trials)
	if err != nil {
		return fmt.Errorf("at %s: %w", git.Short(sha), err)
	}
	s.result.Trials += trials * len(cases)
	for _, c := range cases {
		if c.errors[sha] += trials - tallies[c.id].Trials; at == atGood {
			c.good = c.good.Add(tallies[c.id])
		} else {
			c.seen[at] = c.seen[at].Add(tallies[c.id])
		}
	}
	return nil
}

// verify keeps the cases that really are good at GOOD and bad at BAD.
func (s *search) verify(ctx context.Context, cases []*suspect) (broken []*suspect, err error) {
	last, bar := len(s.Commits)-1, sure*float64(len(cases))
	for trials := 0; len(cases) > 0 && trials < mostEndTrials; trials += endTrials {
		for _, at := range []int{atGood, last} {
			if err := s.visit(ctx, at, cases, endTrials); err != nil {
				return nil, err
			}
		}
		cases = slices.DeleteFunc(cases, func(c *suspect) bool {
			switch odds := oddsFell(c.good, c.seen[last]); {
			case c.good.Trials == 0 || c.seen[last].Trials == 0:
				s.unmeasured = append(s.unmeasured, c.id)
			case odds >= bar:
				broken = append(broken, c)
			case odds > dismissed:
				return false
			}
			return true
		})
	}
	for _, c := range cases {
		s.unsettled = append(s.unsettled, fmt.Sprintf("%s (%d/%d, then %d/%d)", c.id, c.good.Passed, c.good.Trials, c.seen[last].Passed, c.seen[last].Trials))
	}
	return broken, nil
}

// narrow visits the commit that tells most about the first unsettled case, with
// every case that it tells something about.
func (s *search) narrow(ctx context.Context, cases []*suspect) error {
	skipped := map[string]bool{}
	for _, lead := range cases {
		usable := func(c *Commit) bool {
			return !skipped[c.SHA] && (lead.errors[c.SHA] < mostErrors || lead.seen[slices.Index(s.Commits, c)].Trials > 0)
		}
		for steps := 0; steps < mostSteps; {
			at, share := split(s.History, lead.chances(s.History), usable)
			if share < doubt {
				break
			}
			commit := s.Commits[at]
			err := s.visit(ctx, at, slices.DeleteFunc(slices.Clone(cases), func(c *suspect) bool {
				_, share := split(s.History, c.chances(s.History), func(other *Commit) bool { return other == commit })
				return c != lead && share < doubt
			}), stepTrials)
			if skipped[commit.SHA] = errors.Is(err, ErrSkip); err != nil && !skipped[commit.SHA] {
				return err
			}
			if lead.seen[at].Trials > 0 {
				steps++
			}
			if !usable(commit) && !slices.Contains(s.result.Skipped, commit.SHA) {
				s.result.Skipped = append(s.result.Skipped, commit.SHA)
			}
		}
		s.blame(lead)
		cases = cases[1:]
	}
	r := s.result
	slices.SortStableFunc(r.Culprits, func(a, b Culprit) int {
		return cmp.Compare(slices.Index(s.Commits, a.Commits[0]), slices.Index(s.Commits, b.Commits[0]))
	})
	if r.Candidates = r.Culprits[0].Commits; len(r.Candidates) == 1 {
		r.FirstBad = &r.Candidates[0].SHA
	}
	return nil
}

// blame files a case under the commits that are anywhere near the likeliest.
func (s *search) blame(c *suspect) {
	chances := c.chances(s.History)
	culprit, top := Culprit{Cases: []string{c.id}}, slices.Max(chances)
	for i, chance := range chances {
		if chance >= top/20 {
			culprit.Commits, culprit.Chance = append(culprit.Commits, s.Commits[i]), culprit.Chance+chance
		}
	}
	for i := range s.result.Culprits {
		if known := &s.result.Culprits[i]; slices.Equal(known.Commits, culprit.Commits) {
			known.Cases, known.Chance = append(known.Cases, c.id), min(known.Chance, culprit.Chance)
			return
		}
	}
	s.result.Culprits = append(s.result.Culprits, culprit)
}
