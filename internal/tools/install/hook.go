package install

import (
	"path/filepath"
	"slices"
)

// Hook is a pre-push hook.
type Hook struct {
	// Hooks is git's folder of hooks, and Folder the project's, from the repository's top.
	Hooks, Folder string
	// Args go to `ocena pre-push`.
	Args []string
}

// Command is what the hook runs, before git's arguments.
func (h Hook) Command() []string {
	return slices.Concat(ocenaIn(h.Folder), []string{"pre-push"}, h.Args, []string{"--"})
}

// File is the hook as a script of its own.
func (h Hook) File() (File, error) {
	return newFile(filepath.Join(h.Hooks, "pre-push"), h.Folder, "pre-push.sh", h)
}

// Line is the hook as a line for someone else's script. It leaves git's list of
// refs on stdin, since what follows may need it too, as Git LFS does.
func (h Hook) Line() string {
	return `refs=$(mktemp) && cat >"$refs" && exec <"$refs" 3<"$refs" && rm "$refs" && ` + shellWords(h.Command()) + ` "$@" <&3 || exit 1`
}
