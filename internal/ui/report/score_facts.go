package report

import (
	"fmt"

	"ocena/internal/base/plain"
	"ocena/internal/engine/summary"
)

const (
	summaryScores     = 10
	summaryConfusions = 3
	labelWidth        = 60
)

// The topics of the facts that a page has tables for.
const (
	ConfusedTopic = "confused"
	FieldsTopic   = "fields"
	ChecksTopic   = "checks"
)

// scoreFacts give each score with its interval, and where it was lost.
func scoreFacts(s *summary.Summary) (facts []Fact) {
	names := s.ScoreNames()
	for _, name := range names[:min(len(names), summaryScores)] {
		score := s.Scores[name]
		facts = append(facts, scoreFact(name, score))
		facts = append(facts, confusionFacts(score)...)
		if text := weakFields(score); text != "" {
			facts = append(facts, Fact{FieldsTopic, text, Plain})
		}
	}
	if more := len(names) - summaryScores; more > 0 {
		facts = append(facts, Fact{"score", "`--json` has " + plain.Count(more, "more score"), Plain})
	}
	return facts
}

func scoreFact(name string, score *summary.Score) Fact {
	if score.Cases == 0 {
		return Fact{"score", fmt.Sprintf("%s was not measured: no trial has it", name), Yellow}
	}
	text := fmt.Sprintf("%s %s (%s, over %s)",
		name, Mean(score.Mean), MeanInterval(score.CI95), plain.Count(score.Cases, "case"))
	if score.Labels != nil {
		text += fmt.Sprintf(", macro-F1 %s over %s", Mean(score.MacroF1), plain.Count(len(score.Classes), "label"))
	}
	if score.Missing > 0 {
		return Fact{"score", text + "; it is missing from " + plain.Count(score.Missing, "trial"), Yellow}
	}
	return Fact{"score", text, Plain}
}

// confusionFacts leave out what happened only once, which the list of failures shows as well.
func confusionFacts(score *summary.Score) (facts []Fact) {
	if score.Labels == nil {
		return nil
	}
	for _, c := range score.Confusions[:min(len(score.Confusions), summaryConfusions)] {
		if c.Count > 1 {
			text := fmt.Sprintf("%s was taken for %s in %s of %s cases", plain.Clip(c.Expected, labelWidth),
				plain.Clip(Label(c.Predicted), labelWidth), Cases(c.Count), Cases(score.Classes[c.Expected].Support))
			facts = append(facts, Fact{ConfusedTopic, text, Plain})
		}
	}
	return facts
}

func weakFields(score *summary.Score) string {
	var weak []string
	for _, name := range weakestFields(score) {
		if mean := score.Fields[name].Mean; mean < 1 {
			weak = append(weak, fmt.Sprintf("%s %s right", plain.Clip(name, labelWidth), plain.Percent(mean)))
		}
	}
	return plain.List(weak)
}
