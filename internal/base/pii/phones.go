package pii

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

// numberingPlans come from libphonenumber, by way of TestNumberingPlansAreTheLibrarys.
// Linking the library would cost every command 4 ms at its start.
//
//go:embed numbering_plans.txt
var numberingPlans string

// phonePatterns match the digits of a phone number, by region.
var phonePatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	patterns := map[string]*regexp.Regexp{}
	for line := range strings.Lines(numberingPlans) {
		if region, pattern, _ := strings.Cut(strings.TrimSpace(line), " "); region != "#" {
			patterns[fold(region)] = regexp.MustCompile(pattern)
		}
	}
	return patterns
})

// isLocalPhone reports whether the digits at text[at] are a phone number in a
// country where the language around them is spoken.
func isLocalPhone(digits, text string, at int) bool {
	for _, l := range loadLexicon().spokenNear(text, at) {
		for _, region := range l.lists["regions"] {
			if phonePatterns()[region].MatchString(digits) {
				return true
			}
		}
	}
	return false
}
