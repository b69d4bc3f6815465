package proc

import (
	"runtime"
	"slices"
	"strings"

	"ocena/internal/base/plain"
)

// shellWord is a quoted or a bare word of a line for the shell, with any > before it.
var shellWord = plain.Regexp(`(>\s*)?("[^"]*"|'[^']*'|[^\s"'<>|&;()]+)`)

// Rewrite is argv with each word that may be a path replaced by what edit gives.
// That includes the value in --flag=VALUE, and in a line for the shell every word but one that output is sent to.
func Rewrite(argv []string, edit func(word string, program bool) string) []string {
	if len(argv) == 1 && strings.ContainsAny(argv[0], " \t\n") {
		if whole := edit(argv[0], true); whole != argv[0] {
			return []string{whole}
		}
		return []string{rewriteLine(argv[0], edit)}
	}
	argv = slices.Clone(argv)
	for i, word := range argv {
		if i == 2 && strings.HasSuffix(argv[0], "sh") && argv[1] == "-c" {
			argv[i] = rewriteLine(word, edit)
			continue
		}
		flag, value := cutFlag(word)
		argv[i] = flag + edit(value, i == 0)
	}
	return argv
}

func rewriteLine(line string, edit func(word string, program bool) string) string {
	words := 0
	return shellWord().ReplaceAllStringFunc(line, func(written string) string {
		words++
		flag, value := cutFlag(strings.Trim(written, `"'`))
		if written[0] == '>' || value == "" {
			return written
		}
		edited := edit(value, words == 1)
		switch {
		case edited == value:
			return written
		case runtime.GOOS == "windows":
			return flag + `"` + edited + `"`
		}
		return flag + plain.ShellQuote(edited)
	})
}

func cutFlag(word string) (flag, value string) {
	if name, value, found := strings.Cut(word, "="); found && strings.HasPrefix(name, "-") {
		return name + "=", value
	}
	return "", word
}
