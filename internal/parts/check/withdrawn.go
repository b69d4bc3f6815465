package check

import (
	"iter"
	"slices"
	"strings"
)

// enclosure is a pair of marks around some text.
type enclosure struct {
	open, close string
	// isCode means that marks inside it are shown as they are.
	isCode bool
	// isInline means that it ends within its paragraph.
	isInline bool
}

var enclosures = []enclosure{
	{open: "```", close: "```", isCode: true},
	{open: "~~~", close: "~~~", isCode: true},
	{open: "`", close: "`", isCode: true, isInline: true},
	{open: "~~", close: "~~", isInline: true},
	{open: "<!--", close: "-->"},
	{open: "<del>", close: "</del>"},
	{open: "<s>", close: "</s>"},
	{open: "<strike>", close: "</strike>"},
}

// withdrawnEdits take out what is struck out or in an HTML comment: words that
// are written, and that the user may not see or is told to disregard.
func withdrawnEdits(text string) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		// One that is never closed is dropped, so that the text is searched for its end only once.
		left := enclosures
		for at := 0; ; {
			skipped := strings.IndexAny(text[at:], "`~<")
			if skipped < 0 {
				return
			}
			start := at + skipped
			i := slices.IndexFunc(left, func(e enclosure) bool { return strings.HasPrefix(text[start:], e.open) })
			if i < 0 {
				at = start + 1
				continue
			}
			e := left[i]
			at = start + len(e.open)
			inside, _, closed := strings.Cut(text[at:], e.close)
			if !closed {
				left = slices.Concat(left[:i], left[i+1:])
			}
			if !closed || e.isInline && strings.Contains(inside, "\n\n") {
				continue
			}
			at += len(inside) + len(e.close)
			if !e.isCode && !yield(edit{start, at, ""}) {
				return
			}
		}
	}
}

// asksForWithdrawn reports whether a phrase has such marks itself, and so checks the format.
func asksForWithdrawn(phrase string) bool {
	return slices.ContainsFunc(enclosures, func(e enclosure) bool {
		return !e.isCode && (strings.Contains(phrase, e.open) || strings.Contains(phrase, e.close))
	})
}
