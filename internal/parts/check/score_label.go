package check

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// LabelKey is the same for two labels that differ only in letter case, or in how an accent is encoded.
func LabelKey(label string) string {
	if !strings.ContainsFunc(label, func(r rune) bool { return r >= 0x80 }) {
		return strings.ToLower(label)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(label)))
}
