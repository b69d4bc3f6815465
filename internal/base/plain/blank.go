package plain

import (
	"strings"
	"unicode"
)

// Invisible reports whether a character is drawn as nothing, and takes no room.
func Invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

const blankBraille = '\u2800'

// Blank reports whether text shows a reader nothing.
func Blank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsSpace(r) && !unicode.IsControl(r) && !Invisible(r) && r != blankBraille
	})
}
