package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/summary"
)

// Fact is one line of a run's summary.
type Fact struct {
	Topic, Text string
	Style       Style
}

// Facts are the lines that follow a run's score in every format, ending with the gate and what to do about it.
func Facts(r *summary.Run) []Fact {
	s := r.Summary
	n := nounsOf(r.Run)
	var facts []Fact
	add := func(topic, text string, style Style) {
		if text != "" {
			facts = append(facts, Fact{topic, text, style})
		}
	}
	add("trials", trials(s), Plain)
	add("traces", scanned(r), Plain)
	if measured := s.CaseCount - skippedCases(s); measured > 0 {
		text := fmt.Sprintf("%s (95%%, over %s)", Interval(s.CI95), plain.Count(measured, n.item))
		if plain.Percent(s.PassRate) != plain.Percent(float64(s.Passed)/float64(s.Tried())) {
			text += "; in the pass rate each case weighs the same, however many trials it had"
		}
		add("interval", text, Plain)
	}
	facts = append(facts, scoreFacts(s)...)
	add("pass^k", passHatK(s), Plain)
	add("flaky", flaky(s), Plain)
	add("layers", Layers(s), Plain)
	add(ChecksTopic, weakChecks(s), Plain)
	add("known", nowPassing(s), Plain)
	add("load", replaced(s), Plain)
	facts = append(facts, callFacts(r)...)
	add("judge", rung("cheap", s.Ladder.Cheap), Plain)
	add("judge", rung("strict", s.Ladder.Strict), Plain)
	add("audit", audit(&s.Ladder), Plain)
	add("cost", cost(r), Plain)
	for _, note := range notesOf(r.Run) {
		if note.Topic == costTopic {
			continue
		} else if note.Warning {
			add(note.Topic, "WARNING: "+note.Text, Yellow)
		} else {
			add(note.Topic, note.Text, Plain)
		}
	}
	if state := Gate(r.Run); r.Gate != nil {
		add("gate", state.Text+": "+strings.Join(Reasons(r.Run), "; "), state.Style)
		add("next", nextStep(r.Run), Plain)
	} else if !r.Finished() {
		const unfinished = "unfinished: the %s is under way or was cut off; ocena %[1]s --resume goes on"
		add("gate", fmt.Sprintf(unfinished, n.run), state.Style)
	}
	return facts
}

func trials(s *summary.Summary) string {
	text := fmt.Sprintf("%d pass, %d fail, %d error", s.Passed, s.Failed, s.Errors)
	if s.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", s.Skipped)
	}
	text += fmt.Sprintf(" of %d", s.Trials)
	if s.Confirmations > 0 {
		text += fmt.Sprintf("; %d more to confirm suspects, in no rate", s.Confirmations)
	}
	return text
}

func skippedCases(s *summary.Summary) int {
	return len(caseTexts(s, func(c *summary.Case) bool { return c.Tried() == 0 }, false))
}

func caseTexts(s *summary.Summary, wanted func(*summary.Case) bool, withFraction bool) []string {
	var texts []string
	for i := range s.Cases {
		if c := &s.Cases[i]; wanted(c) && withFraction {
			texts = append(texts, fmt.Sprintf("%s %d/%d", c.ID, c.Passed, c.Trials))
		} else if wanted(c) {
			texts = append(texts, c.ID)
		}
	}
	return texts
}

func passHatK(s *summary.Summary) string {
	if len(s.PassHatK) < 2 {
		return ""
	}
	keys := slices.SortedFunc(maps.Keys(s.PassHatK), func(a, b string) int {
		x, _ := strconv.Atoi(a)
		y, _ := strconv.Atoi(b)
		return x - y
	})
	for i, k := range keys {
		keys[i] = fmt.Sprintf("pass^%s %.3f", k, s.PassHatK[k])
	}
	return strings.Join(keys, ", ")
}

func flaky(s *summary.Summary) string {
	if s.Flaky == 0 {
		return ""
	}
	return plain.Count(s.Flaky, "case") + ": " + plain.List(caseTexts(s, (*summary.Case).Flaky, true))
}

func nowPassing(s *summary.Summary) string {
	ids := caseTexts(s, func(c *summary.Case) bool { return c.KnownFailure != "" && c.Passed == c.Trials }, false)
	if ids == nil {
		return ""
	}
	return "marked known_failure, but passed: " + plain.List(ids)
}

func replaced(s *summary.Summary) string {
	if s.Replaced == 0 {
		return ""
	}
	return plain.Count(s.Replaced, "trial") + " that ocena's own load spoiled ran again at a lower concurrency; both attempts are stored"
}

func rung(name string, r summary.Rung) string {
	if r.Verdicts == 0 {
		return ""
	}
	text := fmt.Sprintf("%s %s: %s", name, r.Model, plain.Count(r.Verdicts, "verdict"))
	if r.Cached > 0 {
		text += fmt.Sprintf(" (%d cached)", r.Cached)
	}
	if u := r.Usage; u.Total() > 0 {
		text += fmt.Sprintf(", tokens %d in, %d reasoning, %d answer", u.Input+u.CacheRead+u.CacheWrite, u.Reasoning, u.Output)
	}
	return text + ", " + r.Cost.String()
}

func audit(l *summary.Ladder) string {
	if l.Audited+l.Trusted == 0 {
		return ""
	}
	text := fmt.Sprintf("%d of %d confident passes audited, %d overturned; the ladder saved %s",
		l.Audited, l.Audited+l.Trusted, l.Overturned, plain.Count(l.Trusted, "strict call"))
	switch usd, known := l.Saved(); {
	case known && usd > 0:
		text += ", about " + ocena.Cost{USD: usd}.String()
	case known && l.Overturned > 0:
		text += " and no money; --judge strict skips the cheap judge"
	}
	return text
}

func cost(r *summary.Run) string {
	s := r.Summary
	var parts []string
	// Recorded answers cost nothing now, and an agent that reports no usage has no figure.
	if r.CalledAgent() && (s.AgentTokens > 0 || s.AgentCost.USD > 0) {
		if parts = append(parts, "agent "+s.AgentCost.String()); s.AgentTokens > 0 {
			parts[0] += fmt.Sprintf(" (%d tokens)", s.AgentTokens)
		}
	}
	if s.JudgeCost != (ocena.Cost{}) || s.Ladder != (summary.Ladder{}) {
		parts = append(parts, "judges "+s.JudgeCost.String())
	}
	for _, note := range notesOf(r.Run) {
		if note.Topic == costTopic {
			parts = append(parts, note.Text)
		}
	}
	return strings.Join(parts, ", ")
}
