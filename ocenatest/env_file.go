package ocenatest

import (
	"sync"

	"ocena/internal/engine/project"
)

// environment is held while a project's .env is in this process's environment, which parallel tests share.
var environment sync.Mutex

// loadEnvFile sets the project's variables until unload is called, so that later tests do not see them.
func loadEnvFile(p *project.Project) (unload func(), err error) {
	environment.Lock()
	err = p.LoadEnvFile()
	if p.EnvFile.Path == "" {
		environment.Unlock()
		return func() {}, err
	}
	return func() {
		p.EnvFile.Unexport()
		environment.Unlock()
	}, err
}
