package secret

import (
	"encoding/json"
	"slices"

	"ocena"
)

// HideTrial is the trial with no secret's value in it. The original is unchanged.
func (s *Set) HideTrial(t *ocena.Trial) *ocena.Trial {
	if s == nil {
		return t
	}
	hidden := *t
	hidden.Transcript = s.HideTranscript(t.Transcript)
	hidden.Reason, hidden.Model, hidden.Causes = s.HideMessage(t.Reason), s.Hide(t.Model), mapped(t.Causes, s.HideMessage)
	if t.Fault != nil {
		fault := *t.Fault
		fault.Cause, fault.Message, fault.Detail = s.Hide(fault.Cause), s.HideMessage(fault.Message), s.HideMessage(fault.Detail)
		hidden.Fault = &fault
	}
	hidden.Verdicts = mapped(t.Verdicts, func(v ocena.Verdict) ocena.Verdict {
		v.Criterion, v.Cause, v.Reason, v.Found = s.HideMessage(v.Criterion), s.HideMessage(v.Cause), s.HideMessage(v.Reason), s.HideMessage(v.Found)
		if v.Judgement != nil {
			v.Judgement = new(*v.Judgement)
			v.Judgement.Rubric = s.Hide(v.Judgement.Rubric)
			if e := v.Judgement.Exchange; e != nil {
				v.Judgement.Exchange = &ocena.JudgeExchange{System: e.System, Prompt: s.Hide(e.Prompt), Replies: mapped(e.Replies, s.Hide)}
			}
		}
		return v
	})
	s.hideFound(&hidden, t.Transcript)
	return &hidden
}

// HideTranscript is the transcript with no secret's value in it.
func (s *Set) HideTranscript(t *ocena.Transcript) *ocena.Transcript {
	if s == nil {
		return t
	}
	return rewriteTranscript(t, s.Hide, s.HideJSON)
}

// RevealTranscript puts known values back, so that checks see what the agent
// really said: a hidden leak would otherwise pass. It reports whether all
// values were known.
func (s *Set) RevealTranscript(t *ocena.Transcript) (revealed *ocena.Transcript, whole bool) {
	whole = true
	revealed = rewriteTranscript(t, func(text string) string {
		text = s.Reveal(text)
		whole = whole && !hasMark(text)
		return text
	}, func(data json.RawMessage) json.RawMessage {
		data = s.RevealJSON(data)
		whole = whole && !hasMark(string(data))
		return data
	})
	return revealed, whole
}

func rewriteTranscript(t *ocena.Transcript, text func(string) string, raw func(json.RawMessage) json.RawMessage) *ocena.Transcript {
	if t == nil {
		return nil
	}
	return &ocena.Transcript{System: text(t.System), Turns: mapped(t.Turns, func(e ocena.Exchange) ocena.Exchange {
		e.Input, e.Output, e.Model, e.Interim = text(e.Input), text(e.Output), text(e.Model), mapped(e.Interim, text)
		e.State, e.StateBefore, e.Sources = raw(e.State), raw(e.StateBefore), mapped(e.Sources, raw)
		e.ToolCalls = mapped(e.ToolCalls, func(c ocena.ToolCall) ocena.ToolCall {
			return ocena.ToolCall{Name: text(c.Name), Arguments: raw(c.Arguments), Result: raw(c.Result)}
		})
		return e
	})}
}

// mapped keeps nil and empty apart, as nil means "not reported".
func mapped[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}
