package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ocena/internal/base/git"
	"ocena/internal/base/plain"
	"ocena/internal/engine/project"
)

// Hook is a project's pre-push hook.
type Hook struct {
	// Top is the working tree's top, and Folder the project's path from there.
	Top, Folder string
	// Hooks is git's folder of hooks, and scope that of the setting which names it, if any.
	Hooks, scope string
	// Args go to `ocena pre-push`.
	Args []string
	// bin is the folder of the ocena that installs the hook.
	bin string
}

// NewHook finds where the project's repository keeps its hooks.
func NewHook(ctx context.Context, p *project.Project, args []string) (*Hook, error) {
	top, folder, err := git.Locate(ctx, p.Dir)
	if err != nil {
		return nil, err
	}
	hooks, err := git.Run(ctx, top, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return nil, err
	}
	bin, err := binFolder()
	if err != nil {
		return nil, err
	}
	h := &Hook{Top: top, Folder: folder, Hooks: hooks, Args: args, bin: bin}
	setting, _ := git.Run(ctx, top, "config", "--show-scope", "core.hooksPath") // fails if it is not set
	h.scope, _, _ = strings.Cut(setting, "\t")
	return h, nil
}

// binFolder is where this ocena is found by its name. For a package of npm's, that is the same on every system.
func binFolder() (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if project, _, found := strings.Cut(filepath.ToSlash(binary), "/node_modules/"); found {
		return filepath.Join(project, "node_modules", ".bin"), nil
	}
	return filepath.Dir(binary), nil
}

// pathStart begins the assignment for an ocena in the working tree, at whose top git runs a hook.
const pathStart = `PATH="$PWD"/`

// Path is the assignment by which the hook finds this ocena where no environment is active, or "".
// One in the working tree is the project's own, so it comes first. Any other is a last resort,
// and is named only in a hook that stays on this machine.
func (h *Hook) Path() string {
	rel, err := filepath.Rel(h.Top, h.bin)
	switch {
	case err == nil && filepath.IsLocal(rel):
		return pathStart + plain.ShellQuote(filepath.ToSlash(rel)) + `:"$PATH"`
	case h.scope == "" && h.huskyFolder() == "" && h.lefthookConfig() == "":
		return `PATH="$PATH":` + plain.ShellQuote(filepath.ToSlash(h.bin))
	}
	return ""
}

func (h *Hook) folder() string {
	if filepath.IsAbs(h.Hooks) {
		return h.Hooks
	}
	return filepath.Join(h.Top, h.Hooks)
}

// gitScript is the file that git itself runs.
func (h *Hook) gitScript() string { return filepath.Join(h.folder(), "pre-push") }

// Command is what the hook runs, before git's arguments.
func (h *Hook) Command() []string {
	return slices.Concat(ocenaIn(h.Folder), []string{"pre-push"}, h.Args, []string{"--"})
}

// The start and end of a line. It leaves git's list of refs on stdin, since
// what follows may need it too, as Git LFS does.
const (
	lineStart = `refs=$(mktemp) && cat >"$refs" && exec <"$refs" 3<"$refs" && rm "$refs" && `
	lineEnd   = ` "$@" <&3 || exit 1`
)

// line is the hook as a line for someone else's script.
func (h *Hook) line() string {
	return lineStart + strings.TrimSpace(h.Path()+" "+shellWords(h.Command())) + lineEnd
}

// ByHand is the error for a file that a person must add Text to.
type ByHand struct {
	Text string
	error
}

// Files are what installs the hook: in husky's or lefthook's own files where one
// of those writes git's hooks, since it would erase any other. The first file
// holds the command.
func (h *Hook) Files() ([]File, error) {
	if folder := h.huskyFolder(); folder != "" {
		return h.huskyFiles(folder)
	}
	if config := h.lefthookConfig(); config != "" {
		return h.lefthookFiles(config)
	}
	file, err := newFile(h.gitScript(), h.Folder, "pre-push.sh", h)
	return []File{file}, err
}

// Write writes the hook's Files.
func (h *Hook) Write(files []File) error {
	if files[0].Path != h.gitScript() {
		return Write(files...)
	}
	if filepath.IsAbs(h.Hooks) && (h.scope == "global" || h.scope == "system") {
		return fmt.Errorf("core.hooksPath names %s for all your repositories, and the hook would block their pushes; "+
			"give this one its own, as with `git config core.hooksPath .githooks`", h.Hooks)
	}
	err := Write(files...)
	if errors.Is(err, ErrNotOurs) {
		return ByHand{h.line(), fmt.Errorf("%w; add the line above to it, before any command that reads stdin", err)}
	}
	return err
}

// Activate has git call the hook, where that is up to husky or lefthook. Its error says what is left to do.
func (h *Hook) Activate(ctx context.Context) error {
	switch {
	case h.huskyFolder() != "":
		if h.scope == "" || !exists(h.gitScript()) {
			return errors.New("git does not call husky in this working tree yet; type `npm install`")
		}
	case h.lefthookConfig() != "":
		return h.activateLefthook(ctx)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
