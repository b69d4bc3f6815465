package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/git"
	"ocena/internal/base/stats"
	"ocena/internal/engine/project"
	"ocena/internal/engine/summary"
	"ocena/internal/parts/casefile"
	"ocena/internal/parts/fingerprint"
	"ocena/internal/parts/store"
)

// Past this many runs of one commit, more would hardly sharpen a baseline.
const maxPooled = 20

// Baseline is what a run is held against.
type Baseline struct {
	// Runs are newest first. PassedOver is the latest run, if they stand in for it.
	Runs       []*store.Run
	PassedOver string
	// Tallies has the cases that the runs measured as they are defined now. The others are new.
	Tallies map[string]stats.Tally
	// SameAnswers means that it graded these very answers, so that no difference is noise.
	SameAnswers bool

	gone []string
	// inherited are the cases that a gate had found broken in the baseline itself.
	inherited map[string]bool
}

// FindBaseline reads the baseline that a planned run's options name.
func FindBaseline(ctx context.Context, p *project.Project, planned *store.Run, cases []ocena.Case) (*Baseline, error) {
	b := &Baseline{PassedOver: planned.Options.PassedOver, Tallies: map[string]stats.Tally{}, inherited: map[string]bool{}}
	if err := b.findRuns(ctx, p, planned); err != nil {
		return nil, err
	}
	first := b.Runs[0]
	b.SameAnswers = len(b.Runs) == 1 && first.AnswersID() == planned.Options.Source
	common := false
	for _, run := range b.Runs {
		found, err := b.add(ctx, p, run, planned, casefile.ByID(cases))
		if err != nil {
			return nil, err
		}
		common = common || found
	}
	if !common {
		return nil, fmt.Errorf("run %s has none of the selected cases, so it cannot show a regression", first.ID)
	}
	return b, nil
}

func keptRuns(ctx context.Context, p *project.Project, options store.Options) (runs []*store.Run, err error) {
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(options.BaselineRuns))) {
		run, err := p.ResolveReference(ctx, options.BaselineRuns[id])
		if err != nil {
			return nil, err
		}
		if run.ID != id {
			return nil, fmt.Errorf("%s was run %s then, and is another now", options.BaselineRuns[id], id)
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (b *Baseline) findRuns(ctx context.Context, p *project.Project, planned *store.Run) (err error) {
	options, name := planned.Options, planned.Options.Baseline
	if options.BaselineRuns != nil {
		b.Runs, err = keptRuns(ctx, p, options)
		return err
	}
	// A part of the suite can be held against a run of all of it, and a regrade
	// against runs of the agent.
	options.Regrade = ""
	labels := []string{options.Label()}
	if options.ChecksOnly {
		options.ChecksOnly = false
		labels = append(labels, options.Label())
	}
	for _, label := range append(labels, "") {
		var run *store.Run
		run, err = p.Resolve(ctx, name, &store.Run{Agent: planned.Agent, Label: label})
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		b.Runs = []*store.Run{run}
		if name == "latest" && planned.Options.Regrade == "" {
			return b.passOver(ctx, p, run)
		}
		if strings.HasPrefix(run.ID, name) || strings.HasPrefix(name, "latest") || name == "last-good" || p.FileOf(run) != "" {
			return nil
		}
		if b.Runs, err = pool(ctx, run); err == nil {
			return nil
		}
	}
	return err
}

// passOver has a run that did not get past its own baseline hand that on, or
// running twice would turn any regression green.
func (b *Baseline) passOver(ctx context.Context, p *project.Project, latest *store.Run) (err error) {
	if latest.Options.BaselineRuns == nil || latest.Gate == nil || latest.Gate.Exit == Holds {
		return nil
	}
	b.PassedOver = latest.ID
	if b.Runs, err = keptRuns(ctx, p, latest.Options); err != nil {
		return fmt.Errorf("the gate of run %s did not hold, and its own baseline is gone; name another, or that run by its id to accept it: %w", latest.ID, err)
	}
	return nil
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
		changed := slices.ContainsFunc(run.ChangedSince(best), func(kind string) bool { return kind != fingerprint.Cases })
		if run.GitDirty || seen[run.AnswersID()] || changed {
			return true
		}
		seen[run.AnswersID()] = true
		return false
	})
	return runs[:min(len(runs), maxPooled)], err
}

// add takes in a run's trials, and reports whether it has any of today's cases.
func (b *Baseline) add(ctx context.Context, p *project.Project, run, planned *store.Run, today map[string]*ocena.Case) (common bool, err error) {
	if run.Kind == store.KindBisect {
		return false, fmt.Errorf("bisect made run %s, from cases that it chose by their outcome", run.ID)
	}
	if !run.Finished() {
		return false, fmt.Errorf("run %s is unfinished; `ocena run --resume` finishes it", run.ID)
	}
	s, summaryErr := summary.OfRun(ctx, run)
	decision, err := Recorded(run)
	if err := errors.Join(summaryErr, err); err != nil {
		return false, err
	}
	cleared := map[string]stats.Tally{}
	for _, suspect := range cmp.Or(decision.Comparison, new(Comparison)).Suspects {
		switch suspect.State {
		case Cleared:
			// Without all that the run knew of it, one blip would leave the case unguarded.
			cleared[suspect.ID] = suspect.Before.Add(suspect.Now)
		case Broken:
			b.inherited[suspect.ID] = true
		}
	}
	for i := range s.Cases {
		then, now := &s.Cases[i], today[s.Cases[i].ID]
		if now == nil {
			if run == b.Runs[0] && run.Label == planned.Label {
				b.gone = append(b.gone, then.ID)
			}
			continue
		}
		common = true
		tally := then.Measured(planned.ChecksOnly)
		if earlier, ok := cleared[now.ID]; ok && len(b.Runs) == 1 && run.ChecksOnly == planned.ChecksOnly {
			tally = earlier
		}
		edited := run.Kind != store.KindAdopted && fingerprint.Edited(then.Case, now, p.Secrets())
		unjudged := run.ChecksOnly && !planned.ChecksOnly && len(now.Criteria()) > 0 && tally.Passed > 0
		if tally.Trials > 0 && !edited && !unjudged {
			b.Tallies[now.ID] = b.Tallies[now.ID].Add(tally)
		}
	}
	return common, nil
}
