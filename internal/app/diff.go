package app

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ocena/internal/engine/gate"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/store"
	"ocena/internal/tools/diff"
)

// ToCompare finds the runs that a person names. One name is compared with the
// latest run, and none means the latest run and its Previous.
func (a *App) ToCompare(ctx context.Context, names []string) ([]*store.Run, error) {
	if len(names) > 1 {
		runs := make([]*store.Run, len(names))
		var like *store.Run
		for i, name := range slices.Backward(names) {
			run, err := a.Resolve(ctx, name, nil)
			// latest~N counts all runs, as in show; other names may leave a choice.
			if err == nil && like != nil && !strings.HasPrefix(name, "latest") {
				if alike, err := a.Resolve(ctx, name, like); err == nil {
					run = alike
				}
			}
			if err != nil {
				return nil, err
			}
			runs[i], like = run, cmp.Or(like, run)
		}
		return runs, nil
	}
	if len(names) == 1 {
		return a.ToCompare(ctx, []string{names[0], "latest"})
	}
	latest, err := a.Resolve(ctx, "latest", nil)
	if err != nil {
		return nil, err
	}
	previous, err := a.Previous(ctx, latest)
	return []*store.Run{previous, latest}, err
}

// Diff says how run to differs from run from.
func (a *App) Diff(ctx context.Context, from, to *store.Run) (*diff.Diff, error) {
	sides, err := sidesOf(ctx, from, to)
	if err != nil {
		return nil, err
	}
	var notCode []string
	for _, name := range []string{"cases", "cases.jsonl", "cases.yaml", "cases.yml", "cases.json", "cases.csv", "ocena.yaml", "ocena.yml", "labels.jsonl", ".gitignore"} {
		notCode = append(notCode, project.Folder+"/"+name)
	}
	for _, file := range slices.Concat(from.Options.CaseFiles, to.Options.CaseFiles) {
		notCode = append(notCode, filepath.ToSlash(file))
	}
	d := diff.Compare(sides[0], sides[1])
	return d, d.Explain(ctx, a.Dir, notCode)
}

// Grid sets runs side by side.
func (a *App) Grid(ctx context.Context, runs []*store.Run) (*diff.Grid, error) {
	sides, err := sidesOf(ctx, runs...)
	if err != nil {
		return nil, err
	}
	return diff.Lay(sides), nil
}

// DiffCase aligns a case's transcripts in two runs.
func (a *App) DiffCase(ctx context.Context, from, to *store.Run, caseID string) (*diff.Transcripts, error) {
	before, err := project.Trials(ctx, from, caseID, 0)
	if err != nil {
		return nil, err
	}
	after, err := project.Trials(ctx, to, caseID, 0)
	if err != nil {
		return nil, err
	}
	return diff.Align(before, after), nil
}

func sidesOf(ctx context.Context, runs ...*store.Run) ([]*diff.Side, error) {
	sides := make([]*diff.Side, len(runs))
	for i, run := range runs {
		s, err := summary.OfRun(ctx, run)
		if err != nil {
			return nil, err
		}
		choices := run.Options
		choices.CaseFiles = slices.Clone(choices.CaseFiles)
		for i, file := range choices.CaseFiles {
			choices.CaseFiles[i] = filepath.Base(file)
		}
		sides[i] = &diff.Side{Run: run, Summary: s, Answers: run.AnswersID(),
			Selection: fmt.Sprintf("%q", [][]string{choices.CaseFiles, choices.Sets, choices.Globs, choices.IDs})}
		// A gate that was left undecided, as by a judge that cannot be believed, proves nothing.
		if found := baselineOf(run); found.Alarm && run.Gate != nil && run.Gate.Exit == gate.Fails {
			sides[i].WorseThan = found.Runs
			sides[i].Confirmed = slices.DeleteFunc(found.Suspects, func(s gate.Suspect) bool { return s.State != gate.Broken })
		}
		if sides[i].Judges, err = judgesOf(ctx, sides[i]); err != nil {
			return nil, err
		}
	}
	return sides, nil
}

func judgesOf(ctx context.Context, side *diff.Side) (models []string, err error) {
	for _, part := range side.Fingerprint {
		if part.IsJudge() {
			snapshot, err := side.Snapshot(ctx, part)
			if err != nil {
				return nil, err
			}
			for _, item := range snapshot.Items {
				models = append(models, item.Name)
			}
		}
	}
	return models, nil
}
