package check

import (
	"iter"

	"ocena/internal/base/plain"
)

// spacedMarks are the marks beside which languages differ on a space.
const spacedMarks = ",，、،%％"

// optionalSpace leaves a space between a comma and a digit, which keeps "1, 000" two numbers.
var optionalSpace = plain.Regexp(`[,，、،](\p{Zs}+)\pL|\pN(\p{Zs}+)[%％]`)

// spacingEdits take out the space after a comma, and before a percent sign.
func spacingEdits(text string) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		for _, m := range optionalSpace().FindAllStringSubmatchIndex(text, -1) {
			// The group that did not match is at -1.
			if !yield(edit{start: max(m[2], m[4]), end: max(m[3], m[5])}) {
				return
			}
		}
	}
}
