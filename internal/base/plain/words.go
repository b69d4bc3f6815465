package plain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Count is a number with its noun: "1 case", "2 cases".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Percent shows a rate with one decimal, and never rounds up to 100% or down to 0%.
func Percent(rate float64) string {
	if rate > 0 && rate < 1 {
		rate = min(max(rate, 0.001), 0.999)
	}
	return fmt.Sprintf("%.1f%%", 100*rate)
}

// List names the first few items, and counts the rest.
func List(items []string) string { return ListOf(items, len(items)) }

// ListOf is List for a caller that has only the first of so many items.
func ListOf(first []string, count int) string {
	const shown = 5
	first = first[:min(len(first), shown)]
	if count > len(first) {
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), count-len(first))
	}
	return strings.Join(first, ", ")
}

// ShellQuote makes text one word for a shell, in a command that is shown to be pasted.
func ShellQuote(text string) string {
	safe := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:@+=,", r)
	}
	if text != "" && strings.TrimFunc(text, safe) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
