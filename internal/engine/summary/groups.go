package summary

import (
	"slices"

	"ocena/internal/base/stats"
)

// Rate is how some cases did: those of one tag, or those with one check.
type Rate struct {
	Cases int `json:"cases"`
	Counts
	// PassRate is the mean of the cases' own rates. An error is no pass.
	PassRate float64    `json:"pass_rate"`
	CI95     [2]float64 `json:"ci95"`

	rates stats.Mean
}

// Tag is how the cases with one tag did, skipped cases aside.
type Tag struct {
	Rate
	Scores map[string]*Score `json:"scores"`
}

// addCase counts the trials of one case.
func (r *Rate) addCase(trials Counts) {
	r.Trials += trials.Trials
	r.Passed += trials.Passed
	r.Failed += trials.Failed
	r.Errors += trials.Errors
	r.Skipped += trials.Skipped
	r.rates.Add(float64(trials.Passed) / float64(trials.Tried()))
}

func (r *Rate) finish() {
	r.Cases = r.rates.N
	r.PassRate = r.rates.Value()
	r.CI95[0], r.CI95[1] = stats.Wilson(r.PassRate, r.Cases)
}

// breakDown works out the scores and the tags of the cases that were tried.
func (s *Summary) breakDown(tried []*Case) {
	s.Scores = scoresOf(tried)
	for name, score := range s.Scores {
		score.Labels = labelsOf(tried, name)
		score.Fields = fieldsOf(tried, name)
	}
	tagged := map[string][]*Case{}
	for _, c := range tried {
		for i, tag := range c.Tags {
			if !slices.Contains(c.Tags[:i], tag) {
				tagged[tag] = append(tagged[tag], c)
			}
		}
	}
	s.ByTag = make(map[string]*Tag, len(tagged))
	for name, cases := range tagged {
		tag := &Tag{Scores: scoresOf(cases)}
		for _, c := range cases {
			tag.addCase(c.Counts)
		}
		tag.finish()
		s.ByTag[name] = tag
	}
}
