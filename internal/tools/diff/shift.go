package diff

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/check"
)

const (
	// mostMoves bounds the cases that are named for each score.
	mostMoves = 10
	// sameScore is a difference that is only rounding, such as the accepted baseline's.
	sameScore = 1e-4
)

// Shift is how the pass rate or a score differs between two runs, paired by case.
type Shift struct {
	// Name is the score's, and empty for the pass rate.
	Name string `json:"name,omitempty"`
	// A and B are means over the Compared cases: those that have it in both runs, and were not edited.
	Compared int     `json:"compared"`
	A        float64 `json:"a"`
	B        float64 `json:"b"`
	// P is two-sided. The Verdict goes by PAdjusted, which allows for the other shifts that were tested with this one.
	P         float64 `json:"p"`
	PAdjusted float64 `json:"p_adjusted"`
	Verdict   Verdict `json:"verdict"`
	// Fell and Rose count the cases whose score moved, and Moves are those that moved most.
	Fell  int    `json:"fell,omitempty"`
	Rose  int    `json:"rose,omitempty"`
	Moves []Move `json:"moved_most,omitempty"`

	// lower says which way the test leans.
	lower bool
}

// Move is one case's mean score in two runs.
type Move struct {
	ID string  `json:"id"`
	A  float64 `json:"a"`
	B  float64 `json:"b"`
}

func passRateShift(pairs []stats.Pair) *Shift {
	s := &Shift{Compared: len(pairs)}
	for _, pair := range pairs {
		s.A += pair.Before.Rate()
		s.B += pair.After.Rate()
	}
	s.finish(stats.Paired(pairs))
	return s
}

// finish turns the sums into means, and takes the test's result.
func (s *Shift) finish(worse, better float64) {
	s.A /= float64(max(1, s.Compared))
	s.B /= float64(max(1, s.Compared))
	s.P = stats.TwoSided(worse, better)
	s.lower = worse < better
}

// decide gives verdicts to shifts that share one allowance for false alarms, and counts those that were tested.
func decide(shifts []*Shift) int {
	var tested []*Shift
	var ps []float64
	for _, s := range shifts {
		s.Verdict, s.PAdjusted = NotMeasured, 1
		if s.Compared > 0 {
			tested = append(tested, s)
			ps = append(ps, s.P)
		}
	}
	for i, adjusted := range stats.Holm(ps) {
		s := tested[i]
		s.PAdjusted = adjusted
		switch {
		case adjusted > significance:
			s.Verdict = WithinNoise
		case s.lower:
			s.Verdict = Worse
		default:
			s.Verdict = Better
		}
	}
	return len(tested)
}

// scorePairs gathers, by score, the cases that have it in both runs. A score that only one run has gets no case.
type scorePairs map[string]*scoreCases

type scoreCases struct {
	ids   []string
	pairs []stats.MeanPair
	// redefined means that the runs computed the score differently for some case, which is then left out.
	redefined bool
}

func (d *Diff) pairScores(all scorePairs, then, now *summary.Case) {
	names := slices.Concat(then.Scored(), now.Scored())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if all[name] == nil {
			all[name] = new(scoreCases)
		}
		if d.scriptEdited(name) || redefined(then.Scorers()[name], now.Scorers()[name]) {
			all[name].redefined = true
			continue
		}
		pair := stats.MeanPair{Before: d.A.sample(then, name), After: d.B.sample(now, name)}
		if pair.Before.Trials > 0 && pair.After.Trials > 0 {
			all[name].ids = append(all[name].ids, now.ID)
			all[name].pairs = append(all[name].pairs, pair)
		}
	}
}

// redefined passes over the minimum, which changes no value.
func redefined(then, now ocena.Scorer) bool {
	then.Min, now.Min = nil, nil
	return then.Kind() != "" && now.Kind() != "" && !reflect.DeepEqual(then, now)
}

// scriptEdited is also for the score of a `script` check, which has that check's name.
func (d *Diff) scriptEdited(name string) bool {
	script := func(s *Side) string { return cmp.Or(s.Scripts[check.ScoreCriterion(name)], s.Scripts[name]) }
	return script(d.A) != "" && script(d.B) != "" && script(d.A) != script(d.B)
}

type scoreKey struct{ caseID, name string }

func (s *Side) sample(c *summary.Case, name string) (sample stats.Sample) {
	if s.samples != nil {
		return s.samples[scoreKey{c.ID, name}]
	}
	for _, value := range c.Score(name).Values {
		sample = sample.Add(stats.One(value))
	}
	return sample
}

func (d *Diff) compareScores(all scorePairs) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		d.Scores = append(d.Scores, all[name].shift(name))
		if all[name].redefined {
			d.note("score " + name + " is defined differently in the two runs; `ocena regrade` makes them comparable")
		}
	}
}

func (c *scoreCases) shift(name string) *Shift {
	s := &Shift{Name: name, Compared: len(c.pairs)}
	var moves []Move
	for i, pair := range c.pairs {
		move := Move{c.ids[i], pair.Before.Mean, pair.After.Mean}
		s.A += move.A
		s.B += move.B
		switch {
		case math.Abs(move.B-move.A) < sameScore:
			continue
		case move.B < move.A:
			s.Fell++
		default:
			s.Rose++
		}
		moves = append(moves, move)
	}
	// Of equal moves, falls come first.
	slices.SortStableFunc(moves, func(x, y Move) int {
		return cmp.Or(cmp.Compare(math.Abs(y.B-y.A), math.Abs(x.B-x.A)), cmp.Compare(x.B-x.A, y.B-y.A))
	})
	s.Moves = slices.Clone(moves[:min(len(moves), mostMoves)])
	s.finish(stats.PairedMeans(c.pairs))
	return s
}
