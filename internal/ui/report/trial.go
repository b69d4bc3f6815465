package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
)

// Trial writes a whole trial: the transcript, the scores, each verdict, each call of the
// agent's model and each exchange with a judge.
func (p *Printer) Trial(t *ocena.Trial, c *ocena.Case) {
	p.Printf("%s %s  trial %d", Mark(t.Outcome), Bold.Of(t.CaseID), t.N)
	if t.Role != ocena.Counted {
		p.Printf(" (%s)", t.Role)
	}
	p.Printf("  %s\n", strings.Join(took(&t.Result), ", "))
	switch {
	case t.Transcript != nil:
		p.transcript(t.Transcript, c)
	case t.Pruned:
		p.Printf("\n%s\nThe transcript was pruned.\n", Why(&t.Result))
	case t.Fault == nil:
		p.Printf("\n%s\nNo transcript is stored for this trial.\n", Why(&t.Result))
	}
	if t.Fault != nil {
		p.Printf("\n%s %s\n", Mark(ocena.Error), t.Fault.Cause)
		p.Block("  | ", strings.TrimSpace(t.Fault.Message+"\n"+t.Fault.Detail))
	}
	p.scored(t, c)
	if len(t.Verdicts) > 0 {
		p.Printf("\n%s\n", Bold.Of("verdicts"))
	}
	var rows [][]any
	for i := range t.Verdicts {
		v := &t.Verdicts[i]
		rows = append(rows, []any{"", Mark(v.Outcome), Criterion(v), Grader(v), v.Reason})
	}
	p.Table(rows)
	p.outputs(t.Verdicts)
	for _, call := range ModelCalls(t.Transcript) {
		p.modelCall(&call)
	}
	var last ocena.JudgeExchange
	for i := range t.Verdicts {
		if v := &t.Verdicts[i]; v.Judgement != nil && v.Judgement.Exchange != nil {
			p.exchange(v, last)
			last = *v.Judgement.Exchange
		}
	}
}

func took(r *ocena.Result) []string {
	var parts []string
	if r.Model != "" {
		parts = append(parts, r.Model)
	}
	if r.Latency > 0 {
		parts = append(parts, Time(r.Latency))
	}
	if r.ToolCalls != nil {
		parts = append(parts, plain.Count(*r.ToolCalls, "tool call"))
	}
	if r.Tokens > 0 {
		parts = append(parts, plain.Count(r.Tokens, "token"), "cost "+r.AgentCost.String())
	}
	return parts
}

// Transcript writes a conversation with its tool calls, sources and state.
func (p *Printer) Transcript(t *ocena.Transcript) { p.transcript(t, nil) }

// transcript marks the documents that the case, if there is one, calls relevant.
func (p *Printer) transcript(t *ocena.Transcript, c *ocena.Case) {
	for i := range t.Turns {
		turn := &t.Turns[i]
		if len(t.Turns) > 1 {
			p.Printf("\n%s %s\n", Bold.Of("user"), Dim.Of(fmt.Sprintf("(turn %d)", i+1)))
		} else {
			p.Printf("\n%s\n", Bold.Of("user"))
		}
		p.Block("  | ", turn.Input)
		p.attachments(turn.Attachments)
		for _, step := range turn.Steps() {
			p.step(step)
		}
		for _, call := range turn.Unreported {
			p.Printf("%s %s %s\n", Yellow.Of("unreported tool call"), call.Name, string(call.Arguments))
		}
		if turn.Retrieved != nil {
			p.retrieval(RetrievalOf(turn.Retrieved, c))
		}
		for _, source := range turn.Sources {
			p.Printf("%s %s\n", Bold.Of("source"), jsonText(source))
		}
		if turn.State != nil {
			p.Printf("%s %s\n", Bold.Of("state"), string(turn.State))
		}
		p.changes(t, i)
	}
}

func (p *Printer) step(step ocena.Step) {
	if step.Kind == ocena.StepText {
		p.Printf("%s\n", Bold.Of("agent"))
		p.Block("  | ", step.Text)
		return
	}
	p.Printf("%s %s %s\n", Bold.Of("tool"), step.Call.Name, string(step.Call.Arguments))
	if step.Call.Result != nil {
		p.Block("  = ", jsonText(step.Call.Result))
	}
}

// jsonText is a JSON string's text, or any other value's JSON.
func jsonText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil || text == "" {
		return string(value)
	}
	return text
}

// Criterion names what a verdict is about, with its turn.
func Criterion(v *ocena.Verdict) string {
	if v.Turn > 0 {
		return fmt.Sprintf("%s (turn %d)", v.Criterion, v.Turn)
	}
	return v.Criterion
}

// Grader says who gave a verdict, and how it stands.
func Grader(v *ocena.Verdict) string {
	j := v.Judgement
	if j == nil {
		return v.GradedBy
	}
	marks := []string{string(j.Rung)}
	for _, mark := range []struct {
		holds bool
		word  string
	}{{!j.Confident && v.Outcome != ocena.Error, "unsure"}, {j.Audit, "audit"}, {j.Cached, "cached"}, {j.Replaced, "replaced"}} {
		if mark.holds {
			marks = append(marks, mark.word)
		}
	}
	return fmt.Sprintf("%s (%s)", v.GradedBy, strings.Join(marks, ", "))
}

// exchange does not repeat what the last one has shown.
func (p *Printer) exchange(v *ocena.Verdict, last ocena.JudgeExchange) {
	j := v.Judgement
	p.Printf("\n%s %s, %s, cost %s\n", Bold.Of("judge"), Criterion(v), Grader(v), j.Cost)
	for _, part := range [][3]string{{"system", j.Exchange.System, last.System}, {"prompt", j.Exchange.Prompt, last.Prompt}} {
		if name, text, shown := part[0], part[1], part[2]; text != "" && text == shown {
			p.Printf("  %s as above\n", name)
		} else {
			p.Printf("  %s\n", name)
			p.Block("    | ", text)
		}
	}
	for _, reply := range j.Exchange.Replies {
		p.Printf("  reply\n")
		p.Block("    | ", reply)
	}
}
