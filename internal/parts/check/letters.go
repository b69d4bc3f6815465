package check

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Unicode's case folding is the same for every language, and so misses these two.

const dotlessI = "ı"

// turkishEdits read I as the capital of ı, as Turkish and Azerbaijani do.
func turkishEdits(text string) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		for i := range len(text) {
			const dotAbove = "\u0307"
			if text[i] == 'I' && !strings.HasPrefix(text[i+1:], dotAbove) && !yield(edit{i, i + 1, dotlessI}) {
				return
			}
		}
	}
}

func isGreek(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Greek, r) }

// greekEdits take the marks off Greek letters.
func greekEdits(text string) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		for start, r := range text {
			if !isGreek(r) {
				continue
			}
			end := start + characterLength(text[start:])
			letter, _ := utf8.DecodeRuneInString(norm.NFD.String(text[start:end]))
			if string(letter) != text[start:end] && !yield(edit{start, end, string(letter)}) {
				return
			}
		}
	}
}
