package diff

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/engine/project"
	"ocena/internal/parts/store"
)

// agentPrefix marks a name as an agent's.
const agentPrefix = "agent:"

// ResolveWithAgents is Resolve for names that may be agents'. Bare names are agents only where all the names are,
// so that `diff main` never compares agent main with itself for want of the branch. The warnings say how a name with
// two meanings was read.
func ResolveWithAgents(ctx context.Context, p *project.Project, names []string) ([]*store.Run, []string, error) {
	r := &resolver{project: p}
	// Exported files need no database.
	if slices.ContainsFunc(names, func(name string) bool { return !store.IsExport(p.Abs(p.Rel(name))) }) {
		if err := r.readLabels(ctx); err != nil {
			return nil, nil, err
		}
	}
	agents, err := r.agentsAmong(ctx, names)
	if err != nil {
		return nil, nil, err
	}
	if len(agents) == 0 {
		runs, err := r.runsOnly(ctx, names)
		return runs, r.warnings, err
	}
	latest, err := r.latestComparable(ctx, agents)
	if err != nil {
		return nil, nil, err
	}
	ids := slices.Clone(names)
	for i, name := range names {
		if len(agents) == len(names) || strings.HasPrefix(name, agentPrefix) {
			ids[i] = latest[strings.TrimPrefix(name, agentPrefix)].ID
		}
	}
	runs, err := Resolve(ctx, p, ids)
	return runs, r.warnings, err
}

// ResolveOne finds one run, which may be named as agent:NAME.
func ResolveOne(ctx context.Context, p *project.Project, name string) (*store.Run, error) {
	if !strings.HasPrefix(name, agentPrefix) {
		return p.Resolve(ctx, name, nil)
	}
	runs, _, err := ResolveWithAgents(ctx, p, []string{name})
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

type resolver struct {
	project *project.Project
	store   *store.Store
	// labels has the labels of each agent's stored runs.
	labels   map[string][]string
	warnings []string
}

func (r *resolver) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *resolver) readLabels(ctx context.Context) (err error) {
	r.labels = map[string][]string{}
	r.store, err = r.project.ExistingStore(ctx)
	if errors.Is(err, project.ErrNoRuns) {
		return nil // Resolve says what is missing
	}
	if err != nil {
		return err
	}
	all, err := r.store.Series(ctx, math.MaxInt32)
	for _, series := range all {
		r.labels[series.Agent] = append(r.labels[series.Agent], series.Label)
	}
	return err
}

// agentsAmong lists the agents that the names stand for.
func (r *resolver) agentsAmong(ctx context.Context, names []string) ([]string, error) {
	var marked, bare, ambiguous []string
	for _, name := range names {
		agent, isMarked := strings.CutPrefix(name, agentPrefix)
		switch {
		case isMarked && r.labels[agent] == nil:
			return nil, fmt.Errorf("no run of agent %q is stored; `ocena history` lists the runs", agent)
		case isMarked:
			marked = append(marked, agent)
		case r.labels[agent] != nil && !slices.Contains(bare, agent):
			bare = append(bare, agent)
		}
	}
	if len(names) < 2 || len(marked)+len(bare) < len(names) {
		return marked, nil
	}
	for _, name := range bare {
		if r.namesARun(ctx, name) {
			ambiguous = append(ambiguous, name)
		}
	}
	if len(ambiguous) == len(names) {
		return nil, fmt.Errorf("%s are agents, and also runs or git revisions; "+
			"write %s for the agent, or %s for the commit",
			plain.List(names), agentPrefix+names[0], plain.ShellQuote(names[0]+"^0"))
	}
	for _, name := range ambiguous {
		r.warn("%s means the agent here, not the run or git revision of that name; %s says so", name, agentPrefix+name)
	}
	return append(marked, bare...), nil
}

func (r *resolver) namesARun(ctx context.Context, name string) bool {
	_, noRun := r.project.Resolve(ctx, name, nil)
	_, noCommit := git.Commit(ctx, r.project.Dir, name)
	return noRun == nil || noCommit == nil
}

// runsOnly resolves names of which none is read as an agent's, and says so where one could have been.
func (r *resolver) runsOnly(ctx context.Context, names []string) ([]*store.Run, error) {
	runs, err := Resolve(ctx, r.project, names)
	if len(r.labels) < 2 {
		return runs, err
	}
	for i, name := range names {
		switch {
		case r.labels[name] == nil:
		case err != nil && !r.namesARun(ctx, name):
			return nil, r.notAllAgents(ctx, names, name)
		case err == nil && runs[i].Agent != name:
			r.warn("%s means a run of agent %s here; write %s for the agent of that name",
				name, runs[i].Agent, agentPrefix+name)
		}
	}
	return runs, err
}

// notAllAgents is the error for an agent's name beside something else, which may be a misspelt agent.
func (r *resolver) notAllAgents(ctx context.Context, names []string, agent string) error {
	for _, name := range names {
		if r.labels[name] == nil && !r.namesARun(ctx, name) {
			return fmt.Errorf("%q is no run, no git revision, and no agent with a stored run; "+
				"`ocena history` lists the runs", name)
		}
	}
	return fmt.Errorf("%q is no run or git revision; write %s for that agent's latest run, or name two agents",
		agent, agentPrefix+agent)
}

// latestComparable has a run for each agent, all of one label. Of the labels that all have, it takes the one whose
// oldest such run is the newest.
func (r *resolver) latestComparable(ctx context.Context, agents []string) (map[string]*store.Run, error) {
	var best map[string]*store.Run
	for _, label := range r.labels[agents[0]] {
		runs, err := r.latestWith(ctx, agents, label)
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if best == nil || firstStart(runs).After(firstStart(best)) {
			best = runs
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s: there are no finished runs over the same selection of cases; "+
			"`ocena run --agent %s` makes them", plain.List(agents), strings.Join(agents, " --agent "))
	}
	for _, agent := range agents {
		newest, err := r.store.Newest(ctx, store.Filter{Agent: agent, NoBisects: true, NoAccepts: true})
		if err != nil {
			return nil, err
		}
		if newest.ID != best[agent].ID {
			r.warn("agent %s has a newer run, %s, which is unfinished or of another selection", agent, newest.ID)
		}
	}
	return best, nil
}

func (r *resolver) latestWith(ctx context.Context, agents []string, label string) (map[string]*store.Run, error) {
	runs := map[string]*store.Run{}
	for _, agent := range agents {
		like := &store.Run{Agent: agent, Label: label}
		run, err := r.store.Newest(ctx, store.Filter{Like: like, Finished: true, NoBisects: true, NoAccepts: true})
		if err != nil {
			return nil, err
		}
		runs[agent] = run
	}
	return runs, nil
}

func firstStart(runs map[string]*store.Run) (first time.Time) {
	for _, run := range runs {
		if first.IsZero() || run.StartedAt.Before(first) {
			first = run.StartedAt
		}
	}
	return first
}
