package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"ocena"
)

// lefthookConfig is the path of lefthook's settings, or "" if lefthook does not write git's hooks.
func (h *Hook) lefthookConfig() string {
	if h.scope != "" && !h.callsLefthook() {
		return ""
	}
	for _, extension := range []string{".yml", ".yaml", ".json", ".jsonc", ".toml"} {
		for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
			if path := filepath.Join(h.Top, name+extension); exists(path) {
				return path
			}
		}
	}
	return ""
}

func (h *Hook) callsLefthook() bool {
	script, _ := os.ReadFile(h.gitScript()) // there may be none
	return strings.Contains(string(script), "call_lefthook")
}

// lefthookFiles are a script, and the settings with an entry for it. It is not
// one of lefthook's `commands`, which are skipped unless HEAD has files to push,
// whatever it is that is pushed.
func (h *Hook) lefthookFiles(config string) ([]File, error) {
	old, err := os.ReadFile(config)
	if err != nil {
		return nil, err
	}
	var settings struct {
		SourceDir string `yaml:"source_dir"`
	}
	_ = yaml.Unmarshal(old, &settings) // addEntry finds out if it is not YAML
	name := "ocena.sh"
	if h.Folder != "." {
		name = "ocena-" + ocena.Digest([]byte(h.Folder))[:6] + ".sh"
	}
	path := filepath.Join(h.Top, cmp.Or(settings.SourceDir, ".lefthook"), "pre-push", name)
	script, err := newFile(path, h.Folder, "pre-push.sh", h)
	if err != nil {
		return nil, err
	}
	keys := []string{"pre-push", "scripts", name}
	const entry = "{runner: sh, use_stdin: true}"
	text, ok := addEntry(string(old), keys, entry)
	if !ok {
		return []File{script}, ByHand{nested(keys, entry, 0), fmt.Errorf("%s is not YAML that the entry above can be "+
			"added to; add it yourself, and then type `lefthook install`", config)}
	}
	return []File{script, {Path: config, Text: text, edited: true}}, nil
}

// activateLefthook has lefthook write git's script, which it does only for the hooks that its settings had then.
func (h *Hook) activateLefthook(ctx context.Context) error {
	if h.callsLefthook() {
		return nil
	}
	const remedy = "git does not call lefthook before a push yet; type `lefthook install`"
	program, err := exec.LookPath(filepath.Join(h.Top, "node_modules", ".bin", "lefthook"))
	if err != nil {
		program, err = exec.LookPath("lefthook")
	}
	// lefthook would set aside a script that is there.
	if err != nil || exists(h.gitScript()) {
		return errors.New(remedy)
	}
	cmd := exec.CommandContext(ctx, program, "install", "pre-push")
	cmd.Dir = h.Top
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s, which failed with: %s", remedy, strings.TrimSpace(string(out)))
	}
	return nil
}
