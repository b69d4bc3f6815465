package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"ocena"
)

// Recorder saves the trials of one run.
type Recorder struct {
	store *Store
	run   *Run
}

// Recorder returns the recorder of a stored run.
func (s *Store) Recorder(run *Run) *Recorder { return &Recorder{s, run} }

// body is the bulk of a trial, which lists never read.
type body struct {
	Transcript *ocena.Transcript `json:"transcript,omitempty"`
	Fault      *ocena.Fault      `json:"fault,omitempty"`
	UserCost   ocena.Cost        `json:"user_cost,omitzero"`
	// Exchanges are keyed by their verdict's position.
	Exchanges map[int]*ocena.JudgeExchange `json:"exchanges,omitempty"`
}

const insertTrial = `INSERT INTO trial_rows (run, case_id, trial, role, outcome, graded_by, causes, reason, layers, model,
	latency_ns, tool_calls, tokens, agent_usd, agent_unpriced, judge_usd, judge_unpriced)
	VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`

const insertVerdict = `INSERT INTO verdict_rows (run, case_id, trial, position, criterion, turn, layer, outcome, cause,
	reason, graded_by, found, judgement) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`

const ofTrial = " WHERE run = ? AND case_id = ? AND trial = ?"

// Save queues a copy of the trial, in place of any with its case and number.
// The commit starts at once. An error is that of this or an earlier write.
func (r *Recorder) Save(trial *ocena.Trial) error {
	trial = r.store.Secrets.HideTrial(trial)
	key := []any{r.run.seq, text(trial.CaseID), int64(trial.N)}
	bulk := body{trial.Transcript, trial.Fault, trial.UserCost, map[int]*ocena.JudgeExchange{}}
	verdicts := make([][]any, len(trial.Verdicts))
	for i, v := range trial.Verdicts {
		var judgement any
		if v.Judgement != nil {
			slim := *v.Judgement
			if slim.Exchange != nil {
				bulk.Exchanges[i], slim.Exchange = slim.Exchange, nil
			}
			encoded, err := encode(slim)
			if err != nil {
				return err
			}
			judgement = encoded
		}
		verdicts[i] = slices.Concat(key, []any{int64(i), text(v.Criterion), int64(v.Turn), string(v.Layer), string(v.Outcome),
			text(v.Cause), text(v.Reason), text(v.GradedBy), text(v.Found), judgement})
	}
	encoded, err := encode(bulk)
	if err != nil {
		return err
	}
	row := slices.Concat(key, resultColumns(&trial.Result))

	return r.store.queue.add(len(encoded), func(t *tx) {
		if t.exec(insertTrial, row...) == 0 {
			for _, table := range []string{"trial_rows", "verdict_rows", "transcripts"} {
				t.exec("DELETE FROM "+table+ofTrial, key...)
			}
			t.exec(insertTrial, row...)
		}
		t.exec("INSERT INTO transcripts (run, case_id, trial, body) VALUES (?, ?, ?, ?)", key[0], key[1], key[2], encoded)
		for _, verdict := range verdicts {
			t.exec(insertVerdict, verdict...)
		}
	})
}

// Load reads a trial back for grading, even one that was only just queued.
func (r *Recorder) Load(ctx context.Context, caseID string, n int) (*ocena.Trial, error) {
	if err := r.store.Flush(); err != nil {
		return nil, err
	}
	trial, err := r.store.Trial(ctx, r.run, caseID, n)
	if err != nil {
		return nil, err
	}
	var whole bool
	if trial.Transcript, whole = r.store.Secrets.RevealTranscript(trial.Transcript); !whole && trial.Fault == nil {
		trial.Fault = &ocena.Fault{Cause: "transcript:secret", Message: "the agent's reply held a secret, shown as [secret:NAME], " +
			"and cannot be checked without its value; set that variable and grade again"}
	}
	return trial, nil
}

func resultColumns(r *ocena.Result) []any {
	causes := "[]"
	if len(r.Causes) > 0 {
		causes, _ = encode(r.Causes) // strings always encode
	}
	layers := make([]string, len(r.Layers))
	for i, layer := range r.Layers {
		layers[i] = string(layer)
	}
	var calls any
	if r.ToolCalls != nil {
		calls = int64(*r.ToolCalls)
	}
	return []any{string(r.Role), string(r.Outcome), text(r.GradedBy), causes, text(r.Reason), strings.Join(layers, " "), text(r.Model),
		int64(r.Latency), calls, int64(r.Tokens), r.AgentCost.USD, number(r.AgentCost.Unknown), r.JudgeCost.USD, number(r.JudgeCost.Unknown)}
}

// encode leaves <, > and & as they are, since people read these columns.
func encode(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return text(strings.TrimSuffix(out.String(), "\n")), err
}
