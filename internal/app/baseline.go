package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/base/stats"
	"ocena/internal/engine/gate"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/fingerprint"
	"ocena/internal/parts/store"
)

// Past this many runs of one commit, more would hardly sharpen a baseline.
const maxPooled = 20

// regression is the gate, with a run of its baseline.
type regression struct {
	*gate.Regression
	against *store.Run
	// gone are the baseline's cases that this run lacks, though it selects alike.
	gone []string
	// inherited are the cases that a gate had found broken in the baseline itself.
	inherited map[string]bool
}

// baselineData is what a run keeps about its baseline, in a note.
type baselineData struct {
	Runs     []string       `json:"runs"`
	Suspects []gate.Suspect `json:"suspects"`
	// Alarm means that the run did worse than those runs.
	Alarm bool `json:"alarm"`
}

const baselineTopic = "baseline"

// findBaseline readies the regression gate, before the run exists and so could
// be mistaken for its own baseline.
func (j *Job) findBaseline(ctx context.Context) error {
	if j.opts.Baseline == "" {
		return nil
	}
	runs, err := j.baselineRuns(ctx)
	if err == nil {
		err = j.readBaseline(ctx, runs)
	}
	if err != nil {
		return fmt.Errorf("--baseline %s: %w", j.opts.Baseline, err)
	}
	j.opts.BaselineRuns = map[string]string{}
	for _, run := range runs {
		j.opts.BaselineRuns[run.ID] = j.app.Reference(run)
	}
	j.runner.Planner = j.regression
	j.run.Options = j.opts.Options
	return nil
}

// keptBaseline finds the runs that a run was held against.
func (a *App) keptBaseline(ctx context.Context, choices store.Options) (runs []*store.Run, err error) {
	for _, id := range slices.Backward(sortedKeys(choices.BaselineRuns)) {
		run, err := a.ResolveReference(ctx, choices.BaselineRuns[id])
		if err != nil {
			return nil, err
		}
		if run.ID != id {
			return nil, fmt.Errorf("%s was run %s then, and is another now", choices.BaselineRuns[id], id)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

// standIn is the baseline that "latest" means. A run that did not get past its
// own baseline hands that on, or running twice would turn any regression green.
func (j *Job) standIn(ctx context.Context, latest *store.Run) ([]*store.Run, error) {
	choices := latest.Options
	if choices.BaselineRuns == nil || latest.Gate == nil || latest.Gate.Exit == gate.Holds || j.opts.Regrade != "" {
		return []*store.Run{latest}, nil
	}
	runs, err := j.app.keptBaseline(ctx, choices)
	if err != nil {
		return nil, fmt.Errorf("the gate of run %s did not hold, and its own baseline is gone; name another, or that run by its id to accept it: %w", latest.ID, err)
	}
	j.opts.PassedOver = latest.ID
	return runs, nil
}

func (j *Job) baselineRuns(ctx context.Context) (runs []*store.Run, err error) {
	if j.opts.BaselineRuns != nil {
		return j.app.keptBaseline(ctx, j.opts.Options)
	}
	// A part of the suite can be held against a run of all of it, and a regrade
	// against runs of the agent.
	plain, name := j.opts.Options, j.opts.Baseline
	plain.Regrade = ""
	labels := []string{plain.Label(), ""}
	if plain.ChecksOnly = false; j.opts.ChecksOnly {
		labels = []string{labels[0], plain.Label(), ""}
	}
	for _, label := range labels {
		like := &store.Run{Agent: j.run.Agent, Label: label}
		var run *store.Run
		if run, err = j.app.Resolve(ctx, name, like); errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if name == "latest" {
			return j.standIn(ctx, run)
		}
		if strings.HasPrefix(run.ID, name) || strings.HasPrefix(name, "latest~") || name == "last-good" || j.app.FileOf(run) != "" {
			return []*store.Run{run}, nil
		}
		if runs, err = pool(ctx, run); err == nil {
			return runs, nil
		}
	}
	return nil, err
}

// pool lists the runs that tested what the best run of a commit did.
func pool(ctx context.Context, best *store.Run) ([]*store.Run, error) {
	if best.Kind != store.KindRun || best.GitDirty {
		return nil, fmt.Errorf("commit %s has no run of its clean tree; run it, or name run %s by its id", git.Short(best.GitSHA), best.ID)
	}
	runs, err := best.Store().Runs(ctx, store.Filter{GitSHA: best.GitSHA, Kind: store.KindRun, Like: best, Finished: true})
	// The same recorded answers, graded twice, are one piece of evidence.
	seen := map[string]bool{}
	runs = slices.DeleteFunc(runs, func(run *store.Run) bool {
		if run.GitDirty || seen[run.AnswersID()] || slices.ContainsFunc(run.ChangedSince(best), func(kind string) bool { return kind != fingerprint.Cases }) {
			return true
		}
		seen[run.AnswersID()] = true
		return false
	})
	return runs[:min(len(runs), maxPooled)], err
}

func (j *Job) readBaseline(ctx context.Context, runs []*store.Run) error {
	r := &gate.Regression{Rules: j.rules(), Name: "run " + runs[0].ID, Cases: j.cases, Baseline: map[string]stats.Tally{},
		Recorded: j.runner.Recorded != nil, SameAnswers: len(runs) == 1 && j.runner.Recorded != nil && runs[0].AnswersID() == j.opts.Source}
	if len(runs) > 1 {
		r.Name = fmt.Sprintf("%d runs of commit %s", len(runs), git.Short(runs[0].GitSHA))
	}
	today := make(map[string]*ocena.Case, len(j.cases))
	for i := range j.cases {
		today[j.cases[i].ID] = &j.cases[i]
	}
	j.regression = &regression{Regression: r, against: runs[0], inherited: map[string]bool{}}
	common := false
	for _, run := range runs {
		if run.Kind == store.KindBisect {
			return fmt.Errorf("bisect made run %s, from cases that it chose by their outcome", run.ID)
		}
		if !run.Finished() {
			return fmt.Errorf("run %s is unfinished; `ocena run --resume` finishes it", run.ID)
		}
		s, err := summary.OfRun(ctx, run)
		if err != nil {
			return err
		}
		cleared := map[string]stats.Tally{}
		for _, suspect := range baselineOf(run).Suspects {
			switch suspect.State {
			case gate.Cleared:
				// Without all that the run knew of it, one blip would leave the case unguarded.
				cleared[suspect.ID] = suspect.Before.Add(suspect.Now)
			case gate.Broken:
				j.regression.inherited[suspect.ID] = true
			}
		}
		for i := range s.Cases {
			then, now := &s.Cases[i], today[s.Cases[i].ID]
			if now == nil {
				if run == runs[0] && run.Label == j.run.Label {
					j.regression.gone = append(j.regression.gone, then.ID)
				}
				continue
			}
			common = true
			tally := then.Measured(j.opts.ChecksOnly)
			if earlier, ok := cleared[now.ID]; ok && len(runs) == 1 && run.ChecksOnly == j.opts.ChecksOnly {
				tally = earlier
			}
			edited := run.Kind != store.KindAdopted && fingerprint.Edited(then.Case, now, j.app.Secrets())
			unjudged := run.ChecksOnly && !j.opts.ChecksOnly && len(now.Criteria()) > 0 && tally.Passed > 0
			if tally.Trials > 0 && !edited && !unjudged {
				r.Baseline[now.ID] = r.Baseline[now.ID].Add(tally)
			}
		}
	}
	if !common {
		return fmt.Errorf("%s has none of the selected cases, so it cannot show a regression", r.Name)
	}
	return nil
}

// baselineOf is what a run's own regression gate found, if it had one.
func baselineOf(run *store.Run) (data baselineData) {
	for _, note := range run.Notes {
		if note.Topic == baselineTopic && json.Unmarshal(note.Data, &data) == nil {
			break
		}
	}
	return data
}

// check is the whole gate, short of what the judge's own record says.
func (j *Job) check(s *summary.Summary) []gate.Finding {
	if j.regression == nil {
		return j.rules().Check(s)
	}
	return j.regression.Check(s)
}

// noteBaseline says what the run was held against, and what came of the suspects.
func (j *Job) noteBaseline(s *summary.Summary) {
	r := j.regression
	if r == nil {
		return
	}
	suspects, alarm := r.Suspects(s), r.Alarmed(s)
	text := fmt.Sprintf("%s, with evidence on %d of %s", r.Name, len(r.Baseline), plain.Count(len(j.cases), "case"))
	if len(r.Baseline) < len(j.cases) {
		text += "; the rest count as new"
	}
	if changed := j.run.ChangedSince(r.against); changed != nil && j.run.Label == r.against.Label {
		text += "; changed since: " + strings.Join(changed, ", ")
	}
	if r.gone != nil {
		text += "; no longer run: " + plain.List(r.gone)
	}
	j.note(baselineTopic, text, false, baselineData{sortedKeys(j.opts.BaselineRuns), append([]gate.Suspect{}, suspects...), alarm})
	if id := j.opts.PassedOver; id != "" {
		j.note(baselineTopic, fmt.Sprintf("the latest run's gate did not hold, so its baseline stays; to accept that run, use --baseline %s", id), false, nil)
	}
	if cleared := gate.Among(suspects, gate.Cleared); cleared != "" {
		j.note("cleared", "failed, but not shown to be broken: "+cleared, false, nil)
	}
	var inherited []string
	for i := range s.Cases {
		if c := &s.Cases[i]; c.Failed > 0 && c.KnownFailure == "" && r.inherited[c.ID] {
			inherited = append(inherited, c.ID)
		}
	}
	if inherited != nil {
		j.note(baselineTopic, "it holds a regression that its own gate confirmed, and that is not mended: "+plain.List(inherited), true, nil)
	}
	if alarm && r.Thin() {
		j.note(baselineTopic, "it has one trial a case, which cannot tell a broken case from one that rarely passed; make the baseline with --repeat 3", true, nil)
	}
}
