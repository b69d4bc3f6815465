package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/parts/fingerprint"
	"ocena/internal/parts/store"
)

// inherit finds the run whose transcripts a regrade uses, and takes over its
// selection where the options make none.
func (j *Job) inherit(ctx context.Context) (*store.Run, error) {
	if path := j.app.Abs(j.opts.Regrade); j.opts.Resume && store.IsExport(path) {
		j.opts.Regrade = path
	}
	named, err := j.app.Resolve(ctx, j.opts.Regrade, nil)
	if err != nil {
		return nil, err
	}
	if named.Kind == store.KindAdopted {
		return nil, fmt.Errorf("run %s was adopted from another harness, and has no transcripts to grade", named.ID)
	}
	theirs := named.Options
	j.opts.Regrade = j.app.Reference(named)
	if j.opts.CaseFiles == nil {
		j.opts.CaseFiles = theirs.CaseFiles
	}
	if j.opts.MinPassRate == nil {
		j.opts.MinPassRate = theirs.MinPassRate
	}
	if j.opts.Sets == nil && j.opts.Globs == nil {
		j.opts.Sets, j.opts.Globs, j.opts.IDs = theirs.Sets, theirs.Globs, theirs.IDs
	}
	return named, nil
}

// useStored makes the job grade the parent's transcripts by today's cases.
func (j *Job) useStored(ctx context.Context, parent *store.Run) error {
	s := parent.Store()
	theirs, err := s.Cases(ctx, parent)
	if err != nil {
		return err
	}
	asked := make(map[string]string, len(theirs))
	for i := range theirs {
		asked[theirs[i].ID] = j.app.InputHash(&theirs[i])
	}
	j.keep(sortedKeys(asked))
	if len(j.cases) == 0 {
		return fmt.Errorf("run %s has none of today's selected cases, so there is nothing to grade", parent.ID)
	}
	for i := range j.cases {
		j.cases[i].Repeat = parent.Planned(j.cases[i].ID)
	}
	if len(j.cases) < len(theirs) && j.opts.Sets == nil && j.opts.Globs == nil {
		j.warnGone(theirs)
	}

	j.run = &store.Run{Kind: store.KindRegrade, Agent: parent.Agent, AgentModel: parent.AgentModel, GitSHA: parent.GitSHA, GitDirty: parent.GitDirty}
	j.run.GitChanges, j.run.Uncommitted, j.run.Parent = parent.GitChanges, parent.Uncommitted, parent.ID
	j.opts.Source = parent.AnswersID()
	if parent.Parent != "" {
		j.run.Parent = parent.Parent
	}
	j.run.Fingerprint = slices.DeleteFunc(slices.Clone(parent.Fingerprint), func(p store.Part) bool { return p.Kind == fingerprint.Judge })
	stored := s.Recorder(parent)
	j.runner.Recorded = func(c *ocena.Case, n int) (*ocena.Trial, error) {
		if asked[c.ID] != j.app.InputHash(c) {
			return nil, &ocena.Fault{Cause: "transcript:stale", Message: "the case's input has changed since this answer was given; run the agent again"}
		}
		trial, err := stored.Load(ctx, c.ID, n)
		if errors.Is(err, store.ErrNotFound) || (err == nil && trial.Transcript == nil && trial.Fault == nil) {
			return nil, &ocena.Fault{Cause: "transcript:missing", Message: "no transcript is stored for this trial: it was skipped or not reached"}
		}
		if trial != nil {
			trial.UserCost = ocena.Cost{} // it was paid in the parent
		}
		return trial, err
	}
	return nil
}

func (j *Job) warnGone(theirs []ocena.Case) {
	kept := map[string]bool{}
	for i := range j.cases {
		kept[j.cases[i].ID] = true
	}
	var gone []string
	for i := range theirs {
		if !kept[theirs[i].ID] {
			gone = append(gone, theirs[i].ID)
		}
	}
	j.app.Warn(fmt.Sprintf("left out %s that the case files no longer have: %s", plain.Count(len(gone), "case"), plain.List(gone)))
}
