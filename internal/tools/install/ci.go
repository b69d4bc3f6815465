package install

import (
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ocena/internal/engine/project"
)

// CI is an evaluation stage.
type CI struct {
	// Top is the repository's top, and Folder the project's, from there.
	Top, Folder string
	// Source is a git URL of ocena's own repository, and Revision what to build.
	// The job's variable OCENA_SOURCE comes before it, so it may be empty.
	Source, Revision string
	// Branch is the default branch, which GitHub's trigger cannot look up.
	Branch string
	// Variables are the names of those that the settings read.
	Variables []string
	// Args go to `ocena run`.
	Args []string
}

// Name tells the jobs and artifacts of a repository's projects apart.
func (c CI) Name() string {
	if c.Folder == "." {
		return "ocena"
	}
	return UnitName(strings.ReplaceAll(c.Folder, "/", "-"))
}

// Ocena begins a command line.
func (c CI) Ocena() string { return `"$OCENA_WORK"/bin/` + shellWords(ocenaIn(c.Folder)) }

// Accepted is the accepted baseline's path, as a word for a shell.
func (c CI) Accepted() string {
	return shellWords([]string{path.Join(".", c.Folder, project.Folder, project.BaselineFile)})
}

// Origin is the Source and the Revision, as words for a shell.
func (c CI) Origin() [2]string {
	return [2]string{shellWords([]string{c.Source}), shellWords([]string{c.Revision})}
}

// GitHub is a workflow.
func (c CI) GitHub() (File, error) { return c.file(".github/workflows", "github.yml") }

// GitLab is a file of jobs, for .gitlab-ci.yml to include.
func (c CI) GitLab() (File, error) { return c.file(gitlabFolder, "gitlab.yml") }

const gitlabFolder = ".gitlab/ci"

// GitLabInclude is the least .gitlab-ci.yml that runs the jobs.
func (c CI) GitLabInclude() File {
	return File{Path: filepath.Join(c.Top, ".gitlab-ci.yml"),
		Text: "stages: [build, test, evaluate, deploy]\ninclude:\n  - local: " + gitlabFolder + "/" + c.Name() + ".yml\n"}
}

func (c CI) file(folder, template string) (File, error) {
	if address, err := url.Parse(c.Source); err == nil && address.User != nil {
		if _, password := address.User.Password(); password || strings.HasPrefix(address.Scheme, "http") {
			return File{}, errors.New("--source holds a credential, which would be committed; leave it out, and give the job the whole URL as the secret OCENA_SOURCE")
		}
	}
	if strings.HasPrefix(c.Revision, "-") {
		return File{}, errors.New("--revision must be a commit, a tag or a branch")
	}
	if err := onePlainLine(slices.Concat([]string{c.Folder, c.Source, c.Revision, c.Branch}, c.Args)...); err != nil {
		return File{}, err
	}
	return newFile(filepath.Join(c.Top, folder, c.Name()+".yml"), c.Folder, template, c)
}
