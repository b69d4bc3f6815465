package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ocena/internal/base/config"
	"ocena/internal/base/git"
	"ocena/internal/engine/project"
	"ocena/internal/tools/install"
)

// Installable says why there is no project to automate, if so.
func (a *App) Installable() error {
	if _, err := os.Stat(a.Path("")); err != nil {
		return fmt.Errorf("there is no %s/ in or above %s; type `ocena init` to start a project", project.Folder, a.Dir)
	}
	_, err := a.Settings()
	return err
}

// folder gives the repository's top, and the project's path from there.
func (a *App) folder(ctx context.Context) (top, folder string, err error) {
	top, dir, err := a.workingTree(ctx)
	if err == nil {
		folder, err = filepath.Rel(top, dir)
	}
	return top, filepath.ToSlash(folder), err
}

// Hook describes the project's pre-push hook. Shared says that the folder of
// hooks serves other repositories too.
func (a *App) Hook(ctx context.Context, args []string) (hook install.Hook, shared bool, err error) {
	top, folder, err := a.folder(ctx)
	if err != nil {
		return hook, false, err
	}
	hooks, err := git.Run(ctx, top, "rev-parse", "--git-path", "hooks")
	if filepath.IsAbs(hooks) {
		setting, _ := git.Run(ctx, top, "config", "--show-scope", "core.hooksPath") // fails if it is not set
		shared = strings.HasPrefix(setting, "global") || strings.HasPrefix(setting, "system")
	} else {
		hooks = filepath.Join(top, hooks)
	}
	return install.Hook{Hooks: hooks, Folder: folder, Args: args}, shared, err
}

// InWorkingTree reports whether git would commit a file, unlike one in .git or one that it ignores.
func (a *App) InWorkingTree(ctx context.Context, path string) bool {
	listed, _ := git.Run(ctx, a.Dir, "ls-files", "--cached", "--others", "--exclude-standard", "--", ":(literal)"+path) // fails outside the tree
	return listed != ""
}

// CI fills in what a CI stage needs to know of the project.
func (a *App) CI(ctx context.Context, ci install.CI) install.CI {
	var err error
	if ci.Top, ci.Folder, err = a.folder(ctx); err != nil {
		a.Warn(a.Dir + " is in no git working tree, so it is taken for the repository's top")
		ci.Top, ci.Folder = a.Dir, "."
	}
	// The branch that is checked out is the last resort, as it is often a feature's.
	remote, _ := git.Run(ctx, ci.Top, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	usual, _ := git.Run(ctx, ci.Top, "for-each-ref", "--count=1", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master")
	current, _ := git.Run(ctx, ci.Top, "branch", "--show-current")
	ci.Branch = cmp.Or(ci.Branch, strings.TrimPrefix(remote, "refs/remotes/origin/"), usual, current, "main")
	ci.Variables = a.Variables()
	return ci
}

// Variables names those that a machine must be given to run the project.
func (a *App) Variables() []string {
	names := []string{project.WebhookVariable}
	// Loading the settings is the one way to know all that they read.
	_, _ = config.Load(a.Dir, func(name string) string {
		names = append(names, name)
		return ""
	})
	// Every machine has its own of these, and an empty base URL breaks the vendors' SDKs.
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains([]string{"HOME", "PATH", "PWD", "USER", "TMPDIR", "CI", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"}, name) ||
			strings.HasPrefix(name, "GITHUB_") || strings.HasPrefix(name, "RUNNER_")
	})
	slices.Sort(names)
	return slices.Compact(names)
}
