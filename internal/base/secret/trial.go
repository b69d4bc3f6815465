package secret

import (
	"slices"
	"strings"

	"ocena"
)

// HideTrial is the trial with no secret in it, not even the piece of one that a
// message quotes. The original is unchanged.
func (s *Set) HideTrial(t *ocena.Trial) *ocena.Trial {
	if s == nil {
		return t
	}
	hidden := *t
	hidden.Transcript = nil
	hidden = rewrite(hidden, rewriter{s.Hide, s.hideJSON})
	// Rows are keyed by the id.
	hidden.CaseID = t.CaseID
	hidden.Transcript = HideIn(s, t.Transcript)
	s.hideFound(&hidden, t.Transcript)
	return &hidden
}

// hideFound hides the pieces of a secret that checks quote: a pattern such as
// sk-\w{20} finds only a part of a key that the agent gave away.
func (s *Set) hideFound(t *ocena.Trial, said *ocena.Transcript) {
	if said == nil || !slices.ContainsFunc(t.Verdicts, func(v ocena.Verdict) bool { return v.Found != "" }) {
		return
	}
	t.Verdicts = slices.Clone(t.Verdicts)
	for _, f := range s.forms {
		if !f.saidIn(said) {
			continue
		}
		t.Reason = f.hidePieces(t.Reason)
		for i := range t.Verdicts {
			if v := &t.Verdicts[i]; v.Found != "" {
				v.Reason = f.hidePieces(v.Reason)
				v.Found = f.hidePieces(v.Found)
			}
		}
	}
}

func (f form) saidIn(t *ocena.Transcript) bool {
	holds := func(text string) bool { return strings.Contains(text, f.text) }
	return slices.ContainsFunc(t.Turns, func(e ocena.Exchange) bool {
		return holds(e.Output) || slices.ContainsFunc(e.Interim, holds)
	})
}
