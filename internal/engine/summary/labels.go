package summary

import (
	"cmp"
	"math"
	"slices"

	"ocena"
	"ocena/internal/base/stats"
	"ocena/internal/parts/check"
)

// Labels are the figures of a label score, whose mean is the accuracy. Each case
// weighs 1, shared among its trials, so that counts are of cases and may be fractions.
type Labels struct {
	// MacroF1 is the plain mean over Classes.
	MacroF1 float64 `json:"macro_f1"`
	// Classes has each label that was expected or given, spelt as it was first expected.
	Classes map[string]Class `json:"classes"`
	// Confusions has every wrong pair, commonest first.
	Confusions []Confusion `json:"confusions"`
}

// Class is how one label did. A figure with nothing to divide by is 0, as in scikit-learn.
type Class struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
	// Support counts the cases that expect it, Predicted those that were given it, and Correct those that are both.
	Support   float64 `json:"support"`
	Predicted float64 `json:"predicted"`
	Correct   float64 `json:"correct"`
}

// Confusion counts the cases that expected one label and were given another.
type Confusion struct {
	Expected  string  `json:"expected"`
	Predicted string  `json:"predicted"`
	Count     float64 `json:"count"`
}

// Field is how often one field of a fields score matched, over the cases that expect it.
type Field struct {
	Mean  float64    `json:"mean"`
	CI95  [2]float64 `json:"ci95"`
	Cases int        `json:"cases"`
}

// labelsOf is nil unless the score is a label.
func labelsOf(cases []*Case, name string) *Labels {
	spellings := map[string]string{}
	spell := func(label string) string {
		key := check.LabelKey(label)
		if _, known := spellings[key]; !known {
			spellings[key] = label
		}
		return spellings[key]
	}
	counts := map[[2]string]float64{}
	var pairs [][2]string // in order, so that sums and spellings are the same each time
	eachScore(cases, name, func(score *ocena.Score, weight float64) {
		if score.Expected == "" {
			return
		}
		pair := [2]string{score.Expected, score.Given}
		if counts[pair] == 0 {
			pairs = append(pairs, pair)
			spell(score.Expected)
		}
		counts[pair] += weight
	})
	if pairs == nil {
		return nil
	}
	var cells []Confusion
	places := map[[2]string]int{}
	for _, pair := range pairs {
		spelt := [2]string{spell(pair[0]), spell(pair[1])}
		if _, placed := places[spelt]; !placed {
			places[spelt] = len(cells)
			cells = append(cells, Confusion{Expected: spelt[0], Predicted: spelt[1]})
		}
		cells[places[spelt]].Count += counts[pair]
	}
	return labelsFrom(cells)
}

// labelsFrom takes the cells of a confusion matrix that are not empty.
func labelsFrom(cells []Confusion) *Labels {
	labels := &Labels{Classes: map[string]Class{}, Confusions: []Confusion{}}
	var names []string
	count := func(name string, support, predicted, correct float64) {
		class, known := labels.Classes[name]
		if !known {
			names = append(names, name)
		}
		class.Support += support
		class.Predicted += predicted
		class.Correct += correct
		labels.Classes[name] = class
	}
	for _, cell := range cells {
		if cell.Expected == cell.Predicted {
			count(cell.Expected, cell.Count, cell.Count, cell.Count)
			continue
		}
		count(cell.Expected, cell.Count, 0, 0)
		count(cell.Predicted, 0, cell.Count, 0)
		cell.Count = tidy(cell.Count)
		labels.Confusions = append(labels.Confusions, cell)
	}
	for _, name := range names {
		class := labels.Classes[name].finished()
		labels.Classes[name] = class
		labels.MacroF1 += class.F1
	}
	labels.MacroF1 /= float64(len(names))
	slices.SortFunc(labels.Confusions, func(a, b Confusion) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Predicted, b.Predicted))
	})
	return labels
}

func (c Class) finished() Class {
	if c.Correct > 0 {
		c.Precision = c.Correct / c.Predicted
		c.Recall = c.Correct / c.Support
		c.F1 = 2 * c.Correct / (c.Support + c.Predicted)
	}
	c.Support = tidy(c.Support)
	c.Predicted = tidy(c.Predicted)
	c.Correct = tidy(c.Correct)
	return c
}

// tidy makes ten tenths of a case a whole one.
func tidy(count float64) float64 { return math.Round(count*1e6) / 1e6 }

// fieldsOf is nil unless the score is of fields.
func fieldsOf(cases []*Case, name string) map[string]Field {
	means := map[string]*stats.Mean{}
	tallies := map[string]stats.Tally{}
	for i := range cases {
		clear(tallies)
		eachScore(cases[i:i+1], name, func(score *ocena.Score, _ float64) {
			for _, field := range score.Matched {
				tallies[field] = tallies[field].Add(stats.Tally{Passed: 1, Trials: 1})
			}
			for _, field := range score.Missed {
				tallies[field] = tallies[field].Add(stats.Tally{Trials: 1})
			}
		})
		for field, tally := range tallies {
			if means[field] == nil {
				means[field] = &stats.Mean{}
			}
			means[field].Add(float64(tally.Passed) / float64(tally.Trials))
		}
	}
	if len(means) == 0 {
		return nil
	}
	fields := make(map[string]Field, len(means))
	for field, mean := range means {
		lo, hi := stats.Wilson(mean.Value(), mean.N)
		fields[field] = Field{Mean: mean.Value(), CI95: [2]float64{lo, hi}, Cases: mean.N}
	}
	return fields
}
