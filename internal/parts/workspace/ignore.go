package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoreRules are the lines of a folder's .gitignore files, the outer files' first.
type ignoreRules []ignoreRule

type ignoreRule struct {
	// under is the folder of the rule's file, with a final slash, and glob starts there.
	under, glob          string
	negated, foldersOnly bool
}

// neverKept are the names of what tools leave behind unasked. Running a fixture's tests must change no case.
var neverKept = []string{".git", "__pycache__", ".pytest_cache", ".DS_Store"}

func isNeverKept(name string) bool { return slices.Contains(neverKept, path.Base(name)) }

// Braces mean nothing to git.
var bracesAsText = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// parseIgnore reads the .gitignore of the folder under.
func parseIgnore(under, text string) (rules ignoreRules) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		rule := ignoreRule{under: under}
		glob, rule.negated = strings.CutPrefix(glob, "!")
		glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		if strings.HasSuffix(glob, "/**") { // all that is inside, and not the folder itself
			glob += "/*"
		}
		rule.glob = bracesAsText.Replace(strings.TrimPrefix(glob, "/"))
		if doublestar.ValidatePattern(rule.glob) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// ignores looks at one path, whatever becomes of the folders above it. The last rule that matches decides.
func (rules ignoreRules) ignores(name string, folder bool) bool {
	if isNeverKept(name) {
		return true
	}
	for _, rule := range slices.Backward(rules) {
		inside, found := strings.CutPrefix(name, rule.under)
		if found && (folder || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, inside) {
			return !rule.negated
		}
	}
	return false
}

// hides reports whether a path, or a folder above it, is ignored.
func (rules ignoreRules) hides(name string, folder bool) bool {
	return name != "." && (rules.ignores(name, folder) || rules.hides(path.Dir(name), true))
}
