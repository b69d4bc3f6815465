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
	// isTight means that no space stands just inside either mark, as one does in "~5 to ~7".
	isTight bool
	// runsOn means that without its closing mark it hides the rest of the text.
	runsOn bool
}

var enclosures = []enclosure{
	{open: "```", close: "```", isCode: true},
	{open: "~~~", close: "~~~", isCode: true},
	{open: "`", close: "`", isCode: true, isInline: true},
	{open: "~~", close: "~~", isInline: true},
	{open: "~", close: "~", isInline: true, isTight: true},
	{open: "![", close: "]"},
	{open: "<!--", close: "-->", runsOn: true},
	element("del"), element("s"), element("strike"),
	element("script"), element("style"), element("think"), element("thinking"),
}

func element(tag string) enclosure {
	return enclosure{open: "<" + tag, close: "</" + tag + ">", runsOn: true}
}

// opens reports whether text begins with the enclosure. An element's name ends at a space or a bracket.
func (e enclosure) opens(text string) bool {
	rest, found := strings.CutPrefix(text, e.open)
	isElement := strings.HasPrefix(e.close, "</")
	return found && (!isElement || strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, " "))
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// withdrawnEdits take out what is struck out, hidden or an image's text: words that
// are written, and that the user may not see or is told to disregard.
func withdrawnEdits(text string) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		if strings.Contains(text, "<") {
			text = lowerASCII(text)
		}
		// One that is never closed is dropped, so that the text is searched for its end only once.
		left := enclosures
		for at := 0; ; {
			skipped := strings.IndexAny(text[at:], "`~<!")
			if skipped < 0 {
				return
			}
			start := at + skipped
			i := slices.IndexFunc(left, func(e enclosure) bool { return e.opens(text[start:]) })
			if i < 0 {
				at = start + 1
				continue
			}
			e := left[i]
			at = start + len(e.open)
			inside, _, closed := strings.Cut(text[at:], e.close)
			if !closed && e.runsOn {
				yield(edit{start, len(text), ""})
				return
			}
			if !closed {
				left = slices.Concat(left[:i], left[i+1:])
			}
			isLoose := e.isTight && strings.TrimSpace(inside) != inside
			if !closed || isLoose || e.isInline && strings.Contains(inside, "\n\n") {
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
		return !e.isCode && (strings.Contains(phrase, e.open) || e.close != "]" && strings.Contains(phrase, e.close))
	})
}
