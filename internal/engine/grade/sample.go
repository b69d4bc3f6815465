package grade

import (
	"maps"
	"slices"

	"ocena"
)

// drawnAhead is a little over minSample, since some of those drawn will be no confident pass.
const drawnAhead = 10

// Sample names the questions that the strict judge is asked at the same time as
// the cheap one, so that the audit takes no round of its own. The zero value has none.
type Sample map[samplePlace]bool

// samplePlace is a criterion of a case's first trial. Later trials often repeat its answer.
type samplePlace struct{ caseID, criterion string }

// DrawSample draws from the cases that the cheap judge may decide. The seed
// moves the sample from run to run, and is the same in all of a run's processes.
func DrawSample(cases []ocena.Case, distrusted map[string]bool, seed string) Sample {
	byHash := map[string]samplePlace{}
	for i := range cases {
		c := &cases[i]
		if c.MustPass || distrusted[c.ID] {
			continue
		}
		for _, criterion := range c.Criteria() {
			byHash[ocena.Digest([]byte(seed+"\x00"+c.ID+"\x00"+criterion.Name))] = samplePlace{c.ID, criterion.Name}
		}
	}
	hashes := slices.Sorted(maps.Keys(byHash))
	size := max(drawnAhead, (len(hashes)+sampleShare-1)/sampleShare)
	sample := Sample{}
	for _, hash := range hashes[:min(size, len(hashes))] {
		sample[byHash[hash]] = true
	}
	return sample
}

func (s Sample) has(t *ocena.Trial, criterion ocena.Criterion) bool {
	return t.N == 1 && s[samplePlace{t.CaseID, criterion.Name}]
}
