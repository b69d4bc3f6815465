package app

import (
	"context"
	"errors"
	"fmt"

	"ocena"
	"ocena/internal/engine/calibrate"
	"ocena/internal/parts/store"
)

// Pairwise has the named judge, or else the one with the last word, say which
// run's answer meets each criterion better.
func (a *App) Pairwise(ctx context.Context, before, after *store.Run, judgeName string, opts MeasureOptions) (*calibrate.Pairwise, error) {
	ladder, err := a.Ladder(judgeName)
	if err != nil {
		return nil, err
	}
	m, err := a.measuring(ctx, opts)
	if err != nil {
		return nil, err
	}
	answers, answersErr := a.storedAnswers(ctx, after)
	pairs, pairsErr := a.pairs(ctx, before, answers)
	hired, err := m.Judge(ctx, ladder[len(ladder)-1])
	if err := errors.Join(answersErr, pairsErr, err); err != nil {
		return nil, err
	}
	if pairs == nil {
		return nil, fmt.Errorf("--pairwise needs a case with a rubric that has a stored answer in both runs, and %s and %s have none", before.ID, after.ID)
	}
	result, err := calibrate.Compare(ctx, hired, pairs)
	if err != nil {
		return nil, cutShort(err)
	}
	result.Judge = hired.Model()
	return result, m.KeepConcurrency(ctx)
}

// pairs sets each case's first answer beside the other run's first, where both
// were asked the same.
func (a *App) pairs(ctx context.Context, other *store.Run, answers []storedAnswer) ([]calibrate.Pair, error) {
	others, err := a.storedAnswers(ctx, other)
	theirs := map[[2]string]*ocena.Transcript{}
	for _, one := range others {
		if key := [2]string{one.CaseID, one.asked}; theirs[key] == nil {
			theirs[key] = one.Transcript
		}
	}
	var pairs []calibrate.Pair
	first := map[string]int{}
	for _, one := range answers {
		if first[one.CaseID] == 0 {
			first[one.CaseID] = one.N
		}
		if before := theirs[[2]string{one.CaseID, one.asked}]; before != nil && one.N == first[one.CaseID] {
			pairs = append(pairs, calibrate.Pair{Answer: one.Answer, Before: before})
		}
	}
	return pairs, err
}
