package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ocena"
	"ocena/internal/base/git"
	"ocena/internal/base/pii"
	"ocena/internal/engine/project"
	"ocena/internal/engine/review"
	"ocena/internal/parts/store"
)

// Target is what a label is about.
type Target struct {
	RunID  string `json:"run_id"`
	CaseID string `json:"case_id"`
	// N may be 0 where the case has one trial.
	N int `json:"trial"`
	// Criterion is a name such as "rubric:1". Without one, all are meant.
	Criterion string `json:"criterion"`
}

// Opinion is what a person says of a Target.
type Opinion struct {
	Verdict review.Verdict
	Note    string
	// Labeller is git's user.name unless set.
	Labeller string
}

// subject is a Target, read from the database.
type subject struct {
	store *store.Store
	run   *store.Run
	c     *ocena.Case
	trial *ocena.Trial
	// blanks has an entry for each criterion, and chosen the positions that are meant.
	blanks []*review.Label
	chosen []int
	scope  *pii.Scope
}

// Label stores a person's verdict in the labels file and the database, in place
// of any that the answer had on that criterion. It is on disk when Label returns.
func (a *App) Label(ctx context.Context, target Target, opinion Opinion) error {
	if err := opinion.Verdict.UnmarshalText([]byte(opinion.Verdict)); err != nil {
		return err
	}
	on, err := a.subject(ctx, target)
	if err != nil {
		return err
	}
	if opinion.Verdict == review.Fail && len(on.chosen) > 1 {
		return fmt.Errorf("case %s has %d criteria; name the one that fails with --criterion:\n%s", on.c.ID, len(on.chosen), listCriteria(on.c))
	}
	if opinion.Labeller == "" {
		opinion.Labeller, _ = git.Run(ctx, a.Dir, "config", "user.name") // a label needs no name
	}
	drawn, err := store.Kept[sample](ctx, on.store, memoSample)
	if err != nil {
		return err
	}
	chance, earlier := drawn.chanceOf(on)
	now := a.Now()
	return a.editLabels(ctx, func(f *review.File) error {
		given := review.ByAnswer(f.Labels).Given(on.blanks[0].Answer, on.c)
		errs := []error{f.Reweigh(earlier)}
		for _, at := range on.chosen {
			l := on.blanks[at]
			l.Verdict, l.Note, l.Labeller = opinion.Verdict, on.scope.Text(opinion.Note), opinion.Labeller
			if l.Chance, l.LabelledAt = chance, now.UTC().Truncate(time.Second); chance == nil && given[at] != nil {
				l.Chance = given[at][0].Chance
			}
			errs = append(errs, f.Put(l, given[at]...))
		}
		return errors.Join(errs...)
	}, on, func(ctx context.Context, l *review.Label) error {
		return on.store.PutLabel(ctx, on.run, store.Label{CaseID: on.c.ID, N: on.trial.N, Criterion: l.Origin.Criterion,
			Passed: l.Verdict == review.Pass, Note: opinion.Note, Labeller: l.Labeller, Chance: l.Chance, At: now})
	})
}

// Unlabel takes a label back, from the file and the database.
func (a *App) Unlabel(ctx context.Context, target Target) error {
	on, err := a.subject(ctx, target)
	if err != nil {
		return err
	}
	return a.editLabels(ctx, func(f *review.File) error {
		given := review.ByAnswer(f.Labels).Given(on.blanks[0].Answer, on.c)
		for _, at := range on.chosen {
			f.Remove(given[at]...)
		}
		return nil
	}, on, func(ctx context.Context, l *review.Label) error {
		return on.store.DeleteLabel(ctx, on.run, on.c.ID, on.trial.N, l.Origin.Criterion)
	})
}

// editLabels changes the file, and then each chosen criterion's row. The file's
// lock covers both, so that two labellers leave the two in agreement.
func (a *App) editLabels(ctx context.Context, change func(*review.File) error, on *subject, row func(context.Context, *review.Label) error) error {
	if err := a.Ignore(project.LabelsFile + ".lock"); err != nil {
		return err
	}
	return review.Edit(ctx, a.Path(project.LabelsFile), change, func() error {
		var errs []error
		for _, at := range on.chosen {
			errs = append(errs, row(context.WithoutCancel(ctx), on.blanks[at]))
		}
		return errors.Join(errs...)
	})
}

func (a *App) subject(ctx context.Context, target Target) (_ *subject, err error) {
	on := new(subject)
	if on.run, err = a.Resolve(ctx, target.RunID, nil); err != nil {
		return nil, err
	}
	if on.store, err = a.ownStore(ctx, on.run); err != nil {
		return nil, err
	}
	trials, err := project.Trials(ctx, on.run, target.CaseID, target.N)
	if err != nil {
		return nil, err
	}
	if planned := on.run.Planned(target.CaseID); len(trials) > 1 && planned > 1 {
		return nil, fmt.Errorf("case %s has %d trials in run %s; choose one with --trial", target.CaseID, planned, on.run.ID)
	}
	cases, err := on.store.Cases(ctx, on.run)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(cases, func(c ocena.Case) bool { return c.ID == target.CaseID })
	if at < 0 || len(cases[at].Criteria()) == 0 {
		return nil, fmt.Errorf("case %s had no rubric in run %s, so there is no criterion to give a verdict on", target.CaseID, on.run.ID)
	}
	if on.c, on.trial = &cases[at], trials[0]; on.trial.Pruned {
		return nil, fmt.Errorf("the transcript of trial %d of case %s was pruned", on.trial.N, on.c.ID)
	}
	if !answered(on.c, on.trial) {
		return nil, fmt.Errorf("no whole answer is stored for trial %d of case %s: it broke off or was skipped", on.trial.N, on.c.ID)
	}
	for i, criterion := range on.c.Criteria() {
		if target.Criterion == "" || target.Criterion == criterion.Name || "rubric:"+target.Criterion == criterion.Name {
			on.chosen = append(on.chosen, i)
		}
	}
	if on.chosen == nil {
		return nil, fmt.Errorf("case %s has no criterion %q; it has:\n%s", on.c.ID, target.Criterion, listCriteria(on.c))
	}
	policy, err := a.Redaction()
	if err != nil {
		return nil, err
	}
	on.blanks, on.scope, err = review.Blanks(policy, on.c, on.trial.Transcript)
	return on, err
}

// answered reports whether the trial holds every turn that the case asks for.
func answered(c *ocena.Case, t *ocena.Trial) bool {
	return t.Fault == nil && t.Transcript != nil && len(t.Transcript.Turns) >= max(1, len(c.Turns))
}

func listCriteria(c *ocena.Case) string {
	var lines []string
	for _, criterion := range c.Criteria() {
		lines = append(lines, criterion.Name+"  "+criterion.Text)
	}
	return strings.Join(lines, "\n")
}

// ownStore is the project's database, if the run is in it and so can be labelled.
func (a *App) ownStore(ctx context.Context, run *store.Run) (*store.Store, error) {
	s, err := a.ExistingStore(ctx)
	if (err == nil && s != run.Store()) || errors.Is(err, project.ErrNoRuns) {
		return nil, errors.New("labels are kept beside their run, so first add the file to the database with `ocena import run`")
	}
	return s, err
}
