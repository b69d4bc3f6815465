package project

import (
	"context"

	"ocena/internal/base/config"
	"ocena/internal/base/git"
)

// LoadEnvFile reads the project's .env into this process's environment. It comes before any other use of p.
func (p *Project) LoadEnvFile() (err error) {
	p.EnvFile, err = config.ReadEnvFile(p.Dir)
	if err != nil {
		return err
	}
	for _, warning := range p.EnvFile.Warnings {
		p.Warn(warning)
	}
	return p.EnvFile.Export()
}

// LeaveEnvFileToCommits stops passing on a file that git tracks, so that today's values do not mask another commit's.
func (p *Project) LeaveEnvFileToCommits(ctx context.Context) {
	if p.EnvFile.Path == "" {
		return
	}
	tracked, _ := git.Run(ctx, p.Dir, "ls-files", "--", p.EnvFile.Path) // it fails for a file outside the repository
	if tracked != "" {
		p.EnvFile.Unexport()
	}
}
