// Package project finds a project's folder, opens its settings, cases and
// database, and finds the stored run that a name means.
package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ocena/internal/base/config"
	"ocena/internal/base/disk"
	"ocena/internal/base/git"
	"ocena/internal/base/secret"
	_ "ocena/internal/parts/agent" // registers the adapters
	"ocena/internal/parts/check"
	"ocena/internal/parts/store"
)

// Folder holds a project's cases, settings and results.
const Folder = "evals"

// Files in Folder that ocena itself writes.
const (
	DraftsFile   = "drafts.jsonl"
	LabelFiles   = LabelsFile + ".files" // a folder of their attachments
	LabelsFile   = "labels.jsonl"
	BaselineFile = "baseline.jsonl"
)

// WebhookVariable names the webhook where the settings do not, or cannot be read.
const WebhookVariable = "OCENA_WEBHOOK"

// Env is what the outside world gives a Project.
type Env struct {
	// WorkDir is where ocena was started, and where the search for the project begins.
	WorkDir string
	// DB is a path or a postgres:// URL; empty means the project's own file.
	DB     string
	Getenv func(string) string
	// EnvFile is set by LoadEnvFile.
	EnvFile config.EnvFile
	Now     func() time.Time
	// OpenStore is wired in by the binary, so that no other package links a driver.
	OpenStore func(ctx context.Context, target string) (*store.Store, error)
	// Warn is told what a person should know, though nothing has failed.
	Warn func(text string)
}

// Project is safe for concurrent use.
type Project struct {
	Env
	// Dir is the folder that holds evals/, or else WorkDir.
	Dir string
	// Settings are read on first use.
	Settings func() (*config.Settings, error)
	// Secrets are the values that must not be stored or shown.
	Secrets func() *secret.Set

	mu    sync.Mutex
	store *store.Store
	// exports are the exported files that were named as runs, by path.
	exports map[string]*store.Run
	closers []func() error
}

// Find looks for the project from env.WorkDir upward. It reads nothing yet.
func Find(env Env) *Project {
	for dir := env.WorkDir; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, Folder)); err == nil && info.IsDir() {
			return At(dir, env)
		}
		if dir == filepath.Dir(dir) {
			return At(env.WorkDir, env)
		}
	}
}

// At is the project in dir, whether or not that has evals/ yet.
func At(dir string, env Env) *Project {
	if env.Warn == nil {
		env.Warn = func(string) {}
	}
	p := &Project{Env: env, Dir: dir}
	p.Settings = sync.OnceValues(p.loadSettings)
	p.Secrets = sync.OnceValue(p.secrets)
	return p
}

func (p *Project) loadSettings() (*config.Settings, error) {
	settings, err := p.EnvFile.Load(p.Dir, p.Getenv, check.Validate)
	if err != nil {
		return nil, err
	}
	for _, warning := range settings.Warnings() {
		p.Warn(warning)
	}
	return settings, nil
}

// Path is the path of a file in evals/.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, Folder, name) }

// Abs resolves a path that is relative to the project folder.
func (p *Project) Abs(path string) string { return disk.From(p.Dir, path) }

// Rel turns a path as typed into one from the project folder where it can, so
// that a stored run means the same file from any folder and in any clone.
func (p *Project) Rel(path string) string {
	if path == "" {
		return ""
	}
	path = disk.From(p.WorkDir, path)
	if rel, err := filepath.Rel(p.Dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// Ignore creates evals/ if need be, and makes git ignore a pattern in it.
// Whatever creates an ignored file calls it first.
func (p *Project) Ignore(pattern string) error {
	if err := os.MkdirAll(p.Path(""), 0o777); err != nil {
		return err
	}
	return git.Ignore(p.Path(""), pattern)
}

// Journal holds the notes on changes that a killed command may leave half done.
func (p *Project) Journal() disk.Journal { return disk.Journal(p.Path(".pending")) }

// GitState leaves out the files that ocena itself writes, as they change
// nothing about the agent.
func (p *Project) GitState(ctx context.Context) (git.State, error) {
	own := []string{p.database(), p.Path(".gitignore"), p.Path(LabelsFile), p.Path(DraftsFile), p.Path(BaselineFile)}
	return git.Read(ctx, p.Dir, func(path string) bool {
		for _, prefix := range own {
			if strings.HasPrefix(path, prefix) {
				return true
			}
		}
		// An exported baseline would otherwise keep every later run from being one.
		return strings.HasPrefix(filepath.Ext(path), ".json") && store.IsExport(path)
	})
}
