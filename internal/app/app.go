// Package app holds the operations that have not yet moved to their own packages.
package app

import (
	"ocena/internal/base/config"
	"ocena/internal/engine/models"
	"ocena/internal/engine/project"
)

// App is one project.
type App struct {
	*project.Project
}

// New finds the project.
func New(env project.Env) *App { return &App{Project: project.Find(env)} }

// Afresh is the same project with nothing read yet.
func (a *App) Afresh() *App { return &App{Project: a.Reopen()} }

// Ladder lists the judges that grade.
func (a *App) Ladder(name string) ([]config.Model, error) {
	settings, err := a.Settings()
	if err != nil {
		return nil, err
	}
	return models.Ladder(settings, name)
}
