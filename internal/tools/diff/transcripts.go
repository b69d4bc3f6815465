package diff

import (
	"context"
	"encoding/json"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
)

// Step is one thing that happened in a trial.
type Step struct {
	Turn int `json:"turn"`
	// Kind is "user", "tool", "result", "agent", "unreported", "source", "state" or "error".
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Transcripts are a trial of one case from each of two runs.
type Transcripts struct {
	ID string       `json:"id"`
	A  *ocena.Trial `json:"a"`
	B  *ocena.Trial `json:"b"`
	// Missing means that a transcript was pruned or never made, so nothing was compared.
	Missing bool `json:"missing"`
	// Shared are the steps before the two part. OnlyA and OnlyB are the rest of
	// each; both are empty if the trials went alike.
	Shared []Step `json:"shared"`
	OnlyA  []Step `json:"only_a"`
	OnlyB  []Step `json:"only_b"`
	// Requests is nil unless both trials have observed model calls.
	Requests *Requests `json:"requests,omitempty"`
}

// CaseTranscripts sets a case's transcripts in two runs side by side.
func CaseTranscripts(ctx context.Context, p *project.Project, a, b *store.Run, caseID string) (*Transcripts, error) {
	before, err := project.Trials(ctx, a, caseID, 0)
	if err != nil {
		return nil, err
	}
	after, err := project.Trials(ctx, b, caseID, 0)
	if err != nil {
		return nil, err
	}
	t := Align(before, after)
	then, now := requestsOf(t.A), requestsOf(t.B)
	if then == nil || now == nil {
		return t, nil
	}
	ignore, err := ignored(p, b.Agent)
	if err != nil {
		return nil, err
	}
	t.Requests = compareRequests(ctx, then, now, ignore)
	return t, nil
}

// Align picks from a case's trials in two runs the pair that best shows how
// they differ, and finds where its transcripts part. Neither list is empty.
func Align(as, bs []*ocena.Trial) *Transcripts {
	wantA, wantB := ocena.Pass, ocena.Fail
	if passRate(bs) > passRate(as) {
		wantA, wantB = wantB, wantA
	}
	t := &Transcripts{ID: as[0].CaseID, A: pick(as, wantA), B: pick(bs, wantB)}
	a, b := steps(t.A), steps(t.B)
	t.Missing = len(a) == 0 || len(b) == 0
	if t.Missing {
		a, b = a[:0], b[:0]
	}
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	t.Shared, t.OnlyA, t.OnlyB = a[:n], a[n:], b[n:]
	return t
}

func passRate(trials []*ocena.Trial) float64 {
	var passed, counted float64
	for _, t := range trials {
		if t.Role == ocena.Counted {
			counted++
			if t.Outcome == ocena.Pass {
				passed++
			}
		}
	}
	return passed / max(1, counted)
}

func pick(trials []*ocena.Trial, want ocena.Outcome) *ocena.Trial {
	return trials[max(0, slices.IndexFunc(trials, func(t *ocena.Trial) bool { return t.Role == ocena.Counted && t.Outcome == want }))]
}

func steps(t *ocena.Trial) []Step {
	all := []Step{}
	turn := 0
	add := func(kind, text string) { all = append(all, Step{max(1, turn), kind, text}) }
	addJSON := func(kind string, value json.RawMessage) {
		if value != nil {
			add(kind, compact(value))
		}
	}
	for t.Transcript != nil && turn < len(t.Transcript.Turns) {
		exchange := &t.Transcript.Turns[turn]
		turn++
		add("user", exchange.Input)
		for _, step := range exchange.Steps() {
			if step.Kind == ocena.StepText {
				add("agent", step.Text)
				continue
			}
			add("tool", step.Call.Name+" "+compact(step.Call.Arguments))
			addJSON("result", step.Call.Result)
		}
		for _, call := range exchange.Unreported {
			add("unreported", call.Name+" "+compact(call.Arguments))
		}
		for _, source := range exchange.Sources {
			addJSON("source", source)
		}
		addJSON("state", exchange.State)
	}
	if t.Fault != nil {
		add("error", t.Fault.Cause+": "+t.Fault.Message)
	}
	return all
}

// compact is a value on one line with its keys sorted, so that their order parts nothing.
func compact(value json.RawMessage) string {
	return plain.Sorted(value, "")
}
