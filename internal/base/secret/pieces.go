package secret

import "strings"

// Less of a value gives little away.
const shortestPiece = 8

// hideCut hides the values that a cut went through, which are no longer found whole.
func (s *Set) hideCut(text string) string {
	if !strings.Contains(text, "…") && !strings.Contains(text, "...") {
		return text
	}
	for _, f := range s.forms {
		text = f.hideStart(text)
	}
	return text
}

// hideStart hides each start of the value that an ellipsis follows.
func (f form) hideStart(text string) string {
	// A shorter start gives little away, and may be as common as "https://".
	start := f.text[:min(12, max(4, len(f.text)/3))]
	var out strings.Builder
	for {
		at := strings.Index(text, start)
		if at < 0 {
			return out.String() + text
		}
		n := len(start)
		for n < len(f.text) && at+n < len(text) && text[at+n] == f.text[n] {
			n++
		}
		// The secret's own next byte may be a dot.
		for n > len(start) && f.text[n-1] == '.' && !startsWithEllipsis(text[at+n:]) {
			n--
		}
		if startsWithEllipsis(text[at+n:]) {
			out.WriteString(text[:at] + f.mark)
		} else {
			out.WriteString(text[:at+n])
		}
		text = text[at+n:]
	}
}

func startsWithEllipsis(text string) bool {
	return strings.HasPrefix(text, "…") || strings.HasPrefix(text, "...")
}

// hidePieces hides every stretch of text that is a long enough part of the value.
func (f form) hidePieces(text string) string {
	var out strings.Builder
	for len(text) >= shortestPiece {
		if !strings.Contains(f.text, text[:shortestPiece]) {
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		n := shortestPiece
		for n < len(text) && strings.Contains(f.text, text[:n+1]) {
			n++
		}
		out.WriteString(f.mark)
		text = text[n:]
	}
	return out.String() + text
}
