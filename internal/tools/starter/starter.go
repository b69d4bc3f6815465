// Package starter writes the files of a new project.
package starter

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"ocena/internal/base/config"
	"ocena/internal/base/disk"
	"ocena/internal/engine/project"
	"ocena/internal/parts/casefile"
)

var (
	//go:embed files/ocena.yaml
	settingsTemplate string
	//go:embed files/cases.jsonl
	firstCases []byte
	//go:embed files/passrate.sql
	passRateQuery []byte
)

// Options say how a new project reaches its agent.
type Options struct {
	// Adapter is a key of the settings: url, python, node or command.
	Adapter, Target string
	// Observe has ocena record the agent's model calls.
	Observe bool
}

// Observable reports whether ocena would start the agent's process, which observing it needs.
func (o Options) Observable() bool { return o.Adapter != "" && o.Adapter != "url" }

// Result says what Init did. Paths are from the project folder.
type Result struct {
	Created []string `json:"created"`
	Kept    []string `json:"kept"`
	// Watched are the globs of the prompts that new settings watch.
	Watched []string `json:"watched"`
}

// Init starts a project in the folder where ocena was started. It overwrites nothing.
func Init(ctx context.Context, env project.Env, opts Options) (*Result, error) {
	// A second init would keep the settings, mistake and all.
	problem := config.TargetProblem(opts.Adapter, opts.Target)
	if problem != "" && !strings.Contains(opts.Target, "${") {
		return nil, fmt.Errorf("--%s: %s", opts.Adapter, problem)
	}
	if opts.Observe && !opts.Observable() {
		return nil, errors.New("--observe needs an agent that ocena starts, so give --python, --node or --command; " +
			"for a server, run init without it, and then set `start` and `observe: true` under the agent")
	}
	p := project.At(env.WorkDir, env)
	prompts := likelyPrompts(ctx, p)
	settings, err := renderSettings(opts, prompts)
	if err != nil {
		return nil, err
	}
	ignored := []string{"results.db*", project.DraftsFile, project.DraftsFile + ".*", project.LabelsFile + ".lock"}
	for _, pattern := range ignored {
		if err := p.Ignore(pattern); err != nil {
			return nil, err
		}
	}
	theirCases, _ := casefile.Find(p.Dir)
	if theirs, err := p.Settings(); err == nil {
		for _, d := range theirs.Datasets {
			theirCases = append(theirCases, p.Abs(d.File))
		}
	}
	theirSettings, _ := filepath.Glob(p.Path("ocena.yml"))

	result := &Result{Created: []string{}, Kept: []string{}, Watched: []string{}}
	for _, f := range []file{
		{"ocena.yaml", settings, theirSettings},
		{"cases.jsonl", firstCases, theirCases},
		{"passrate.sql", passRateQuery, nil},
		{"schemas/settings.schema.json", config.Schema(), nil},
		{"schemas/case.schema.json", casefile.Schema(), nil},
	} {
		if err := result.create(p, f); err != nil {
			return nil, err
		}
	}
	if slices.Contains(result.Created, p.Rel(p.Path("ocena.yaml"))) {
		result.Watched = append(result.Watched, prompts...)
	}
	return result, nil
}

type file struct {
	name    string
	content []byte
	// instead are the project's own files that make this one needless.
	instead []string
}

func (r *Result) create(p *project.Project, f file) error {
	if len(f.instead) > 0 {
		r.Kept = append(r.Kept, p.Rel(f.instead[0]))
		return nil
	}
	path := p.Path(f.name)
	err := disk.Create(path, f.content)
	if errors.Is(err, fs.ErrExist) {
		r.Kept = append(r.Kept, p.Rel(path))
		return nil
	}
	if err == nil {
		r.Created = append(r.Created, p.Rel(path))
	}
	return err
}

// DefaultSettings is the text that Init writes for a project when it is given no agent.
func DefaultSettings(ctx context.Context, p *project.Project) ([]byte, error) {
	return renderSettings(Options{}, likelyPrompts(ctx, p))
}

func renderSettings(opts Options, prompts []string) ([]byte, error) {
	if opts.Adapter == "" {
		opts = Options{Adapter: "url", Target: "${AGENT_URL}"}
	}
	target, _ := json.Marshal(opts.Target) // a JSON string is a YAML one too
	var watched []byte
	if prompts != nil {
		watched, _ = json.Marshal(prompts)
	}
	var settings bytes.Buffer
	err := template.Must(template.New("").Parse(settingsTemplate)).Execute(&settings, map[string]any{
		"Observe": opts.Observe, "Observable": opts.Observable(),
		"Adapter": opts.Adapter, "Target": string(target), "Prompts": string(watched),
		"Cheap": config.DefaultCheapModel, "Strict": config.DefaultStrictModel,
	})
	return settings.Bytes(), err
}
