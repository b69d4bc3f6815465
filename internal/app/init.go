package app

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"ocena/internal/base/config"
	"ocena/internal/base/git"
	"ocena/internal/engine/project"
	"ocena/internal/parts/casefile"
)

//go:embed starter
var starter embed.FS

// InitOptions say how a new project reaches its agent.
type InitOptions struct {
	// Adapter is a key of the settings: url, python, node or command.
	Adapter, Target string
}

// Started says what Init did. Paths are from the project folder.
type Started struct {
	Created []string `json:"created"`
	Kept    []string `json:"kept"`
	// Watched are the globs of the prompts that new settings watch.
	Watched []string `json:"watched"`
}

// Init starts a project in the folder where ocena was started. It overwrites nothing.
func (a *App) Init(ctx context.Context, opts InitOptions) (*Started, error) {
	// A second init would keep the settings, mistake and all.
	if problem := config.TargetProblem(opts.Adapter, opts.Target); problem != "" && !strings.Contains(opts.Target, "${") {
		return nil, fmt.Errorf("--%s: %s", opts.Adapter, problem)
	}
	a.Dir = a.WorkDir
	prompts := a.likelyPrompts(ctx)
	settings, err := starterSettings(opts, prompts)
	if err != nil {
		return nil, err
	}
	for _, pattern := range []string{"results.db*", project.DraftsFile, project.DraftsFile + ".*", project.LabelsFile + ".lock"} {
		if err := a.Ignore(pattern); err != nil {
			return nil, err
		}
	}
	cases, _ := starter.ReadFile("starter/cases.jsonl")
	query, _ := starter.ReadFile("starter/passrate.sql")
	theirCases, _ := casefile.Find(a.Dir)
	theirSettings, _ := filepath.Glob(a.Path("ocena.yml"))

	started := &Started{Created: []string{}, Kept: []string{}, Watched: []string{}}
	for _, file := range []struct {
		name    string
		content []byte
		instead []string
	}{
		{"ocena.yaml", settings, theirSettings},
		{"cases.jsonl", cases, theirCases},
		{"passrate.sql", query, nil},
		{"schemas/settings.schema.json", config.Schema(), nil},
		{"schemas/case.schema.json", casefile.Schema(), nil},
	} {
		if len(file.instead) > 0 {
			started.Kept = append(started.Kept, a.Rel(file.instead[0]))
			continue
		}
		switch err := CreateFile(a.Path(file.name), file.content, 0o666); {
		case errors.Is(err, fs.ErrExist):
			started.Kept = append(started.Kept, a.Rel(a.Path(file.name)))
		case err != nil:
			return nil, err
		default:
			started.Created = append(started.Created, a.Rel(a.Path(file.name)))
		}
	}
	if slices.Contains(started.Created, a.Rel(a.Path("ocena.yaml"))) {
		started.Watched = append(started.Watched, prompts...)
	}
	return started, nil
}

// likelyPrompts gives globs for the text files that are named as prompts are, or
// whose folder is. Unwatched, an edit to one would go past the hook and diff.
func (a *App) likelyPrompts(ctx context.Context) []string {
	// Outside a repository there is no hook, and nothing tells a project's files from its packages'.
	files, _ := git.Run(ctx, a.Dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	plain := regexp.MustCompile(`(?i)^[\pL\pN][\pL\pN _./-]*\.(md|txt|prompt[y]?|j2|jinja2?|tmpl|hbs|mustache|st|ya?ml)$`)
	named := regexp.MustCompile(`(?i)^(?:.*?[/_. -])??(?:system)?(?:prompt[sy]?|instructions)(?:[_. -][^/]*)?(?:/|$)`)
	others := regexp.MustCompile(`^(evals|docs?|vendor)/|node_modules/|site-packages/|/\.`)
	var globs []string
	for file := range strings.SplitSeq(files, "\x00") {
		start := named.FindString(file)
		if start == "" || !plain.MatchString(file) || others.MatchString(file) {
			continue
		}
		if _, deleted := os.Stat(a.Abs(file)); deleted != nil {
			continue
		}
		if start != file {
			file = start + "**/*" + filepath.Ext(file)
		}
		globs = append(globs, file)
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

func starterSettings(opts InitOptions, prompts []string) ([]byte, error) {
	if opts.Adapter == "" {
		opts = InitOptions{"url", "${AGENT_URL}"}
	}
	target, _ := json.Marshal(opts.Target) // a JSON string is a YAML one too
	var watched []byte
	if prompts != nil {
		watched, _ = json.Marshal(prompts)
	}
	var settings bytes.Buffer
	err := template.Must(template.ParseFS(starter, "starter/ocena.yaml")).Execute(&settings, map[string]string{
		"Adapter": opts.Adapter, "Target": string(target), "Prompts": string(watched),
		"Cheap": config.DefaultCheapModel, "Strict": config.DefaultStrictModel})
	return settings.Bytes(), err
}

// CreateFile writes a new file, with its folder. One that exists gives fs.ErrExist.
func CreateFile(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a file would be kept by the next try
	}
	return err
}
