package bisect

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"ocena/internal/base/config"
	"ocena/internal/engine/project"
)

// followsCheckout refuses an agent that would be the same at every commit.
func followsCheckout(a config.Agent) error {
	switch {
	case a.Start != nil:
	case a.URL() != "":
		return fmt.Errorf("agent %s is a URL with no `start` command, so a checkout cannot change what answers there; "+
			"add `start` to it in evals/ocena.yaml", a.Name)
	case a.Chat() != nil && a.Loop() == nil && a.Chat().System == "":
		return fmt.Errorf("agent %s is a chat endpoint with no `system` file, so a checkout cannot change it", a.Name)
	}
	return nil
}

// moveAgent is an agent whose paths into the working tree lead into the checkouts.
func moveAgent(p *project.Project, cfg config.Agent, checkouts *Checkouts) (_ config.Agent, err error) {
	cfg = cfg.WithPaths(checkouts.Moved)
	cfg.Env, err = checkouts.Env(cfg.Env, p.Getenv)
	return cfg, err
}

// adapterFiles are the files in evals/ that the agent's settings name, which
// commits from before the suite lack.
func adapterFiles(p *project.Project, cfg config.Agent) (files []string) {
	words := slices.Concat(cfg.Entry(), cfg.Start, cfg.Setup, cfg.State)
	for word := range strings.FieldsSeq(strings.Join(words, " ")) {
		_, err := os.Stat(p.Abs(word))
		if err == nil && strings.HasPrefix(strings.TrimPrefix(word, "./"), project.Folder+"/") {
			files = append(files, word)
		}
	}
	return files
}
