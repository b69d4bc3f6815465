package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"ocena/internal/base/config"
	"ocena/internal/parts/fingerprint"
	"ocena/internal/parts/judge"
	"ocena/internal/parts/store"
)

// watch is something to record, from the settings' watch or the agent's own.
type watch struct {
	kind, name string
	config.Watch
	vars []string
}

// fingerprint records what is under test, beyond the commit and the cases, as
// far as that takes no call. The rest waits for watchLive.
func (j *Job) fingerprint(ctx context.Context) error {
	for i, m := range j.judges {
		// The address is left out: a server that moves gives the same verdicts.
		text := fmt.Sprintf("prompt version: %s\neffort: %s\nparams: %s", judge.PromptVersion, m.Effort, fingerprint.Pretty(m.Params))
		j.record(fingerprint.Judge, string(rungOf(i, len(j.judges))), fingerprint.Of(m.Model, text, j.app.Secrets()))
	}
	watches, err := j.watches()
	if err != nil {
		return err
	}
	var errs []error
	for _, w := range append(watches, j.recordAgent()...) {
		if w.Files != nil {
			errs = append(errs, j.take(ctx, w))
		} else {
			// Until it is read, it matches what a resumed run has stored.
			j.run.Fingerprint = append(j.run.Fingerprint, store.Part{Kind: w.kind, Name: w.name})
			j.live = append(j.live, w)
		}
	}
	return errors.Join(errs...)
}

func (j *Job) record(kind, name string, snapshot *fingerprint.Snapshot) {
	j.run.Fingerprint = append(j.run.Fingerprint, store.NewPart(kind, name, snapshot.Encode()))
}

func (j *Job) read(ctx context.Context, w watch) (*fingerprint.Snapshot, error) {
	snapshot, err := fingerprint.Reader{Dir: j.app.Dir, Vars: w.vars, Secrets: j.app.Secrets()}.Read(ctx, strings.TrimPrefix(w.name, "watch."), w.Watch)
	if err != nil {
		return nil, fmt.Errorf("%s in the settings: %w", w.name, err)
	}
	return snapshot, nil
}

func (j *Job) take(ctx context.Context, w watch) error {
	snapshot, err := j.read(ctx, w)
	if err == nil {
		j.record(w.kind, w.name, snapshot)
	}
	return err
}

// watches lists the settings' watches that bear on the job. A regrade keeps its
// parent's, apart from those about the judge.
func (j *Job) watches() (watches []watch, err error) {
	all, unset := j.settings.Watches()
	for _, name := range sortedKeys(all) {
		w := watch{kind: fingerprint.KindOf(name, all[name]), name: "watch." + name, Watch: all[name]}
		if (j.run.Kind != store.KindRegrade || w.kind == fingerprint.Judge) && !j.servedByAnother(w) {
			watches, err = append(watches, w), unset
		}
	}
	return watches, err
}

// servedByAnother reports whether the watch is on a server that runs only while
// an agent other than the job's is under test, or only on workers.
func (j *Job) servedByAnother(w watch) bool {
	host := func(address string) string {
		if parsed, err := url.Parse(address); err == nil {
			return parsed.Host
		}
		return ""
	}
	watched := host(w.URL)
	if w.MCP != nil {
		watched = host(w.MCP.URL)
	}
	serves := func(a config.Agent) bool {
		return watched != "" && a.Start != nil && (host(a.URL()) == watched || host(a.Ready) == watched)
	}
	return (j.opts.Distributed || !serves(j.agent)) && slices.ContainsFunc(j.settings.Agents, serves)
}

// recordAgent records what the settings say about the agent's behaviour, and
// lists what they point to.
func (j *Job) recordAgent() (watches []watch) {
	a, secrets := j.agent, j.app.Secrets()
	if a.Name == "" {
		return nil
	}
	// A secret that is too short to be found in text is still known by its whole value.
	env := maps.Clone(a.Env)
	for _, secret := range j.settings.Secrets() {
		maps.DeleteFunc(env, func(_, value string) bool { return value == secret })
	}
	own := a
	own.Env = env
	j.record(fingerprint.Code, "agent", fingerprint.Of("the agent's settings", own.CodeSettings(), secrets))
	chat := a.Chat()
	if loop := a.Loop(); loop != nil {
		j.record(fingerprint.Tools, "agent.tools", fingerprint.Reader{Secrets: secrets}.Mocks(loop.Tools))
		if loop.MCP != nil {
			w := watch{kind: fingerprint.Tools, name: "agent.mcp", Watch: config.Watch{MCP: loop.MCP}}
			for name, value := range a.Env {
				w.vars = append(w.vars, name+"="+value)
			}
			watches = append(watches, w)
		}
	}
	if chat == nil {
		return watches
	}
	parameters := fingerprint.Pretty(map[string]any{"effort": chat.Effort, "max_tokens": chat.MaxTokens, "params": chat.Params})
	j.record(fingerprint.Model, "agent.parameters", fingerprint.Of("parameters", parameters, secrets))
	if chat.System == "" {
		j.record(fingerprint.Prompt, "agent.system", &fingerprint.Snapshot{Form: fingerprint.Files})
		return watches
	}
	return append(watches, watch{kind: fingerprint.Prompt, name: "agent.system", Watch: config.Watch{Files: []string{chat.System}}})
}

// watchLive reads the commands, URLs and MCP servers. It comes after the agent's
// start, which may be what serves them.
func (j *Job) watchLive(ctx context.Context) error {
	for _, w := range j.live {
		snapshot, err := j.read(ctx, w)
		if err != nil {
			return err
		}
		now := store.NewPart(w.kind, w.name, snapshot.Encode())
		for i, then := range j.run.Fingerprint {
			switch {
			case then.Kind != w.kind || then.Name != w.name:
			case then.Hash != "" && then.Hash != now.Hash:
				return fmt.Errorf("run %s cannot go on, since its trials would not be of one thing. What has changed: the fingerprint (%s, from %s). Undo that, or start a new run",
					j.run.ID, w.kind, w.name)
			default:
				j.run.Fingerprint[i] = now
			}
		}
	}
	return nil
}
