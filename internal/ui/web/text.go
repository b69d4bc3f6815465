package web

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"ocena/internal/base/secret"
	"ocena/internal/base/strict"
)

const (
	// surroundings is how many bytes stay on each side of a marked phrase.
	surroundings = 200
	mostMarks    = 100
)

// span is a stretch of text. One with Gap stands for text that was left out.
type span struct {
	Text, Gap string
	Marked    bool
}

// cutter shortens texts to a limit in bytes, and notes whether it had to.
type cutter struct {
	limit   int
	secrets *secret.Set
	cut     bool
}

// text keeps a long text's start and end, and each phrase with its surroundings,
// so that what failed a check is in view wherever it stands.
func (c *cutter) text(text string, phrases ...string) []span {
	// Secrets go first, as half of one would not be recognised later.
	text = c.secrets.Hide(text)
	var spans []span
	between := func(from, to int) {
		head, tail := surroundings, surroundings
		if from == 0 {
			head = c.limit * 3 / 4
		}
		if to == len(text) {
			tail = c.limit / 4
		}
		if len(text) > c.limit && to-from > head+tail {
			gapFrom, gapTo := runeStart(text, from+head), runeStart(text, to-tail)
			spans = append(spans, span{Text: text[from:gapFrom]}, span{Gap: strict.Size(gapTo - gapFrom)})
			from, c.cut = gapTo, true
		}
		if from < to {
			spans = append(spans, span{Text: text[from:to]})
		}
	}
	at := 0
	for _, found := range occurrences(text, phrases, min(mostMarks, 1+c.limit/(2*surroundings))) {
		if from := max(at, found[0]); from < found[1] {
			between(at, from)
			at = runeStart(text, min(found[1], from+c.limit))
			spans = append(spans, span{Text: text[from:at], Marked: true})
		}
	}
	between(at, len(text))
	return spans
}

// occurrences lists where each phrase starts and ends, at most so often each.
func occurrences(text string, phrases []string, most int) [][2]int {
	var all [][2]int
	for _, phrase := range phrases {
		for at, n := 0, 0; n < most && phrase != ""; n++ {
			i := strings.Index(text[at:], phrase)
			if i < 0 {
				break
			}
			all = append(all, [2]int{at + i, at + i + len(phrase)})
			at += i + len(phrase)
		}
	}
	slices.SortFunc(all, func(a, b [2]int) int { return a[0] - b[0] })
	return all
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// json shows a string as its text, and a value that fits as indented JSON.
func (c *cutter) json(value json.RawMessage) []span {
	var text string
	if json.Unmarshal(value, &text) == nil && text != "" {
		value = []byte(text) // tools often return JSON inside a string
	}
	var indented bytes.Buffer
	if len(value) <= c.limit && json.Indent(&indented, value, "", "  ") == nil && indented.Len() <= c.limit {
		value = indented.Bytes()
	}
	return c.text(string(value))
}

// line is the start of a text, for a heading or a cell.
func (c *cutter) line(text string, limit int) string {
	text = c.secrets.Hide(text)
	if len(text) > limit {
		return text[:runeStart(text, limit)] + "…"
	}
	return text
}
