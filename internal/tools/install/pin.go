package install

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ocena/internal/base/plain"
)

// Pin is the ocena among a project's dependencies.
type Pin struct {
	// File names it, and Folder holds that file. Both are from the repository's top.
	File, Folder string
	// Runtime is python or node.
	Runtime string
	// Install are the commands, in Folder, that install the dependencies, and Bin is where ocena then is.
	Install []string
	Bin     string
	// Launcher goes before `ocena` where Bin is not on the PATH.
	Launcher string
	// NeedsGo marks a git URL, from which pip compiles.
	NeedsGo bool
}

var (
	// pythonPin finds a requirement, in quotes or at a line's start, a key of Poetry's, or a wheel's path.
	pythonPin = plain.Regexp(`(?mi)^(?:[^#\n]*["'])?\s*ocena\s*(?:$|[=<>~!@;"'\[\\#])|^[^#\n]*\bocena-[^/\s]+\.whl`)
	gitPin    = plain.Regexp(`(?mi)^[^#\n]*\bocena\s*(?:@\s*git\+|=\s*\{\s*git\b)`)
	nodePin   = plain.Regexp(`"ocena(?:-linux-[a-z0-9]+)?"\s*:\s*"(?:[^"\s]*[0-9/:*][^"\s]*|latest)"`)
	ownName   = plain.Regexp(`(?m)^name\s*=.*$`)
)

// FindPin looks in the project's folder and then in those above it. It is nil if none names ocena.
func FindPin(top, folder string) *Pin {
	for ; ; folder = path.Dir(folder) {
		if pin := pinIn(top, folder); pin != nil || folder == "." {
			return pin
		}
	}
}

func pinIn(top, folder string) *Pin {
	dir := os.DirFS(filepath.Join(top, folder))
	for _, name := range manifests(dir) {
		pattern := pythonPin
		if name == "package.json" {
			pattern = nodePin
		}
		data, _ := fs.ReadFile(dir, name) // one that is not there pins nothing
		data = ownName().ReplaceAll(data, nil)
		if !pattern().Match(data) {
			continue
		}
		pin := installer(top, folder, name)
		pin.File = path.Join(folder, name)
		pin.NeedsGo = gitPin().Match(data)
		return pin
	}
	return nil
}

func manifests(dir fs.FS) []string {
	// The patterns are well formed.
	beside, _ := fs.Glob(dir, "*requirements*.txt")
	below, _ := fs.Glob(dir, "requirements/*.txt")
	return slices.Concat([]string{"pyproject.toml"}, beside, below, []string{"package.json"})
}

// installer goes by the lock file that is beside a manifest.
func installer(top, folder, manifest string) *Pin {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(top, folder, name))
		return err == nil
	}
	node := func(command string) *Pin {
		return &Pin{Folder: folder, Runtime: "node", Install: []string{command},
			Bin: "node_modules/.bin", Launcher: "npx --no-install "}
	}
	python := func(launcher string, commands ...string) *Pin {
		return &Pin{Folder: folder, Runtime: "python", Install: commands, Bin: ".venv/bin", Launcher: launcher}
	}
	const uv, sync = "python3 -m pip install --quiet uv", "python3 -m uv sync --all-extras --all-groups"
	switch {
	case manifest == "package.json" && has("pnpm-lock.yaml"):
		return node("corepack pnpm install --frozen-lockfile")
	case manifest == "package.json" && has("yarn.lock"):
		return node("corepack yarn install --frozen-lockfile")
	case manifest == "package.json" && has("package-lock.json"):
		return node("npm ci")
	case manifest == "package.json":
		return node("npm install --no-package-lock")
	case manifest == "pyproject.toml" && has("poetry.lock"):
		return python("poetry run ", "python3 -m pip install --quiet poetry",
			"POETRY_VIRTUALENVS_IN_PROJECT=true python3 -m poetry install --all-extras --all-groups")
	case manifest == "pyproject.toml" && has("uv.lock"):
		return python("uv run ", uv, sync+" --locked")
	case manifest == "pyproject.toml":
		return python("", uv, sync)
	}
	// The agent's own requirements are often apart from the tools'.
	files := "-r " + plain.ShellQuote(manifest)
	if manifest != "requirements.txt" && has("requirements.txt") {
		files = "-r requirements.txt " + files
	}
	return python("", "python3 -m venv .venv", ".venv/bin/pip install --quiet "+files)
}
