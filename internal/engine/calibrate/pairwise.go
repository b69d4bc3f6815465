package calibrate

import (
	"cmp"
	"context"

	"ocena"
	"ocena/internal/parts/judge"
)

// Comparer says which of two answers is better, as *judge.Judge does.
type Comparer interface {
	Compare(ctx context.Context, p judge.Pair) (judge.Comparison, error)
}

// Pair is two runs' answers to one case, with one of its criteria.
type Pair struct {
	Answer
	// Before is the earlier run's answer.
	Before *ocena.Transcript
}

// Winner is how a Pair came out in both orders.
type Winner string

// A win in one order and a tie in the other is a Tie. Flipped means that each
// answer won once.
const (
	Before     Winner = "before"
	After      Winner = "after"
	Tie        Winner = "tie"
	Flipped    Winner = "flipped"
	Unmeasured Winner = "error"
)

// Bout is the outcome of one Pair.
type Bout struct {
	CaseID    string `json:"id"`
	Criterion string `json:"criterion"`
	Rubric    string `json:"rubric"`
	Winner    Winner `json:"winner"`
	Reason    string `json:"reason"`
	// favoured is the place that won both times, if the winner flipped.
	favoured judge.Choice
	asked    []judge.Comparison
}

// bout asks in both orders.
func bout(ctx context.Context, c Comparer, p Pair) (Bout, error) {
	b := Bout{CaseID: p.CaseID, Criterion: p.Criterion.Name, Rubric: p.Criterion.Text, Winner: Unmeasured}
	for _, order := range [][2]*ocena.Transcript{{p.Before, p.Transcript}, {p.Transcript, p.Before}} {
		said, err := c.Compare(ctx, judge.Pair{Criterion: p.Criterion, First: order[0], Second: order[1]})
		if b.asked = append(b.asked, said); said.Fault != nil {
			b.Reason = said.Fault.Cause + ": " + said.Fault.Message
		}
		if err != nil || said.Fault != nil {
			return b, err
		}
	}
	b.Reason = b.asked[0].Reason
	switch one, other := b.asked[0].Choice, b.asked[1].Choice; {
	case one == judge.Tie || other == judge.Tie:
		b.Winner = Tie
	case one == other:
		b.Winner, b.favoured = Flipped, one
	case one == judge.First:
		b.Winner = Before
	default: // the reason in which "first" is the winner
		b.Winner, b.Reason = After, b.asked[1].Reason
	}
	return b, nil
}

// Pairwise is a judge's comparison of two runs.
type Pairwise struct {
	Judge string `json:"judge"`
	Pairs int    `json:"pairs"`
	// Outcomes counts the pairs by Winner.
	Outcomes map[Winner]int `json:"outcomes"`
	// Bouts leaves out the ties.
	Bouts      []Bout `json:"cases"`
	FirstError string `json:"first_error,omitempty"`
	Spend
}

// Compare counts only the wins that hold in both orders. Identical answers tie
// without a call. Its errors are those of Calibrate.
func Compare(ctx context.Context, c Comparer, pairs []Pair) (*Pairwise, error) {
	bouts := make([]Bout, len(pairs))
	err := each(ctx, len(pairs), nil, func(ctx context.Context, i int) (err error) {
		p := pairs[i]
		if bouts[i].Winner = Tie; p.key() != p.with(p.Before).key() {
			bouts[i], err = bout(ctx, c, p)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	result := &Pairwise{Pairs: len(pairs), Outcomes: map[Winner]int{Before: 0, After: 0, Tie: 0, Flipped: 0, Unmeasured: 0}, Bouts: []Bout{}}
	for _, b := range bouts {
		for i := range b.asked {
			result.add(&b.asked[i].Judgement)
		}
		if result.Outcomes[b.Winner]++; b.Winner != Tie {
			result.Bouts = append(result.Bouts, b)
		}
		if b.Winner == Unmeasured {
			result.FirstError = cmp.Or(result.FirstError, b.Reason)
		}
	}
	return result, nil
}

func (a Answer) key() string {
	return judge.Question{Criterion: a.Criterion, Transcript: a.Transcript}.Key()
}

func (a Answer) with(t *ocena.Transcript) Answer {
	a.Transcript = t
	return a
}
