package project

import (
	"errors"
	"fmt"

	"ocena"
	"ocena/internal/parts/casefile"
)

// ErrNoCases means that the project has no case file.
var ErrNoCases = errors.New("there are no cases")

// Cases loads the project's cases, or those of the given files, with the
// settings' defaults. The error holds the problems of the settings as well.
func (p *Project) Cases(files []string, options ...casefile.Option) ([]ocena.Case, error) {
	cases, _, err := p.PlacedCases(files, options...)
	return cases, err
}

// PlacedCases is Cases, and also says where each is written.
func (p *Project) PlacedCases(files []string, options ...casefile.Option) ([]ocena.Case, map[string]casefile.Place, error) {
	var defaults *ocena.Checks
	settings, settingsErr := p.Settings()
	if settingsErr == nil {
		defaults = settings.Defaults
	} else {
		// Unreadable settings may well have defaults.
		options = append(options, casefile.AllowNoChecks)
	}
	paths, err := p.casePaths(files)
	if err != nil {
		return nil, nil, errors.Join(settingsErr, err)
	}
	cases, places, err := casefile.Load(paths, defaults, options...)
	if err == nil {
		err = casefile.LoadAttachments(p.Dir, cases, places)
	}
	return cases, places, errors.Join(settingsErr, err)
}

func (p *Project) casePaths(files []string) (paths []string, err error) {
	for _, file := range files {
		paths = append(paths, p.Abs(file))
	}
	if paths != nil {
		return paths, nil
	}
	paths, err = casefile.Find(p.Dir)
	if err == nil && len(paths) == 0 {
		return nil, fmt.Errorf("%w in %s; type `ocena init` to start a project, or name a file with --cases", ErrNoCases, p.Path(""))
	}
	return paths, err
}

// CasesIfAny is Cases for a project that may have none yet.
func (p *Project) CasesIfAny() ([]ocena.Case, error) {
	cases, err := p.Cases(nil)
	if errors.Is(err, ErrNoCases) {
		_, err = p.Settings()
	}
	return cases, err
}
