// Package hook decides what a push calls for.
package hook

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ocena/internal/base/config"
	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/engine/project"
)

// ChecksOnlySetting is git's, so that one clone can set it under a hook that the team shares.
const ChecksOnlySetting = "ocena.checksOnly"

// ChecksOnly reports whether this clone sets rubrics aside in the hook.
func ChecksOnly(ctx context.Context, p *project.Project) bool {
	value, _ := git.Run(ctx, p.Dir, "config", "--type=bool", ChecksOnlySetting) // fails if it is not set
	return value == "true"
}

// NeedsRun says why a push to a remote calls for a run, or nothing if it
// changes only the unwatched files. It is an error if a run would not test what is pushed.
func NeedsRun(ctx context.Context, p *project.Project, remote string, updates []git.Update) (why, unwatched []string, err error) {
	updates = slices.DeleteFunc(slices.Clone(updates), func(u git.Update) bool { return u.New == "" })
	if len(updates) == 0 {
		return nil, nil, nil
	}
	settings, err := p.Settings()
	if err != nil {
		return nil, nil, err
	}
	top, folder, err := git.Locate(ctx, p.Dir)
	if err != nil {
		return nil, nil, err
	}
	paths := Paths{Top: top, Dir: filepath.Join(top, folder)}
	cases, _ := p.Cases(nil) // a run says what is wrong with them
	paths.Add(settings, cases)
	for _, u := range updates {
		if kind, err := git.Run(ctx, paths.Top, "cat-file", "-t", u.New+"^{}"); err != nil {
			return nil, nil, err
		} else if kind != "commit" {
			continue // a tag of a file or a folder
		}
		reason, pushed := touches(ctx, p, &paths, remote, u)
		if reason == "" {
			unwatched = append(unwatched, slices.DeleteFunc(pushed, paths.Bookkeeping)...)
			continue
		}
		changed, untracked, err := git.Unlike(ctx, paths.Top, u.New)
		if err != nil {
			return nil, nil, err
		}
		if differing := paths.Among(append(changed, slices.DeleteFunc(untracked, Litter)...)); len(differing) > 0 {
			return nil, nil, fmt.Errorf("%s, but a run would not test what is pushed: the working tree differs from %s in %s.\n"+
				"Commit or stash that, or check out what you push", reason, git.Short(u.New), plain.List(differing))
		}
		why = append(why, reason)
	}
	slices.Sort(unwatched)
	return why, slices.Compact(unwatched), nil
}

// touches says how an update changes the agent, or why that is in doubt, and lists its files.
func touches(ctx context.Context, p *project.Project, paths *Paths, remote string, u git.Update) (reason string, changed []string) {
	changed, err := git.Pushed(ctx, paths.Top, remote, u)
	if err == nil && len(changed) > 0 {
		err = addPathsAt(ctx, p, paths, u.New)
	}
	if err != nil {
		return err.Error(), changed
	}
	if touched := paths.Among(changed); len(touched) > 0 {
		return fmt.Sprintf("%s changes %s", u.Ref, plain.List(touched)), changed
	}
	return "", changed
}

// addPathsAt adds what a commit's own settings watch, which may be more than
// those of the working tree do.
func addPathsAt(ctx context.Context, p *project.Project, paths *Paths, commit string) error {
	scratch, err := os.MkdirTemp("", "ocena-push-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.Mkdir(filepath.Join(scratch, project.Folder), 0o700); err != nil {
		return err
	}
	for _, name := range []string{project.Folder + "/ocena.yaml", project.Folder + "/ocena.yml"} {
		if text, absent := git.Run(ctx, p.Dir, "cat-file", "blob", commit+":./"+name); absent == nil {
			if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o600); err != nil {
				return err
			}
		}
	}
	settings, err := config.Load(scratch, p.Getenv)
	if err != nil {
		return fmt.Errorf("the settings of %s cannot be read", git.Short(commit))
	}
	paths.Add(settings, nil)
	return nil
}
