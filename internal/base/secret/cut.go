package secret

import (
	"slices"
	"strings"

	"ocena"
)

// HideMessage is Hide for a message that may quote text cut short. A secret
// that the cut went through is no longer found whole, so this also hides the
// start of one that ends in an ellipsis. Reveal cannot undo that.
func (s *Set) HideMessage(text string) string {
	if text = s.Hide(text); s == nil || (!strings.Contains(text, "…") && !strings.Contains(text, "...")) {
		return text
	}
	for _, form := range s.forms {
		text = hideStart(text, form, s.hide.Replace(form))
	}
	return text
}

func hideStart(text, form, mark string) string {
	// A shorter start gives little away, and may be as common as "https://".
	start := form[:min(12, max(4, len(form)/3))]
	var out strings.Builder
	for {
		at := strings.Index(text, start)
		if at < 0 {
			return out.String() + text
		}
		n := len(start)
		for n < len(form) && at+n < len(text) && text[at+n] == form[n] {
			n++
		}
		// The secret's own next byte may be a dot.
		for n > len(start) && form[n-1] == '.' && !ellipsis(text[at+n:]) {
			n--
		}
		if ellipsis(text[at+n:]) {
			out.WriteString(text[:at] + mark)
		} else {
			out.WriteString(text[:at+n])
		}
		text = text[at+n:]
	}
}

func ellipsis(rest string) bool {
	return strings.HasPrefix(rest, "…") || strings.HasPrefix(rest, "...")
}

// hideFound hides the pieces of a secret that checks quote: a pattern such as
// sk-\w{20} finds only a part of a key that the agent gave away.
func (s *Set) hideFound(t *ocena.Trial, said *ocena.Transcript) {
	if said == nil || !slices.ContainsFunc(t.Verdicts, func(v ocena.Verdict) bool { return v.Found != "" }) {
		return
	}
	for _, form := range s.forms {
		holds := func(text string) bool { return strings.Contains(text, form) }
		if !slices.ContainsFunc(said.Turns, func(e ocena.Exchange) bool { return holds(e.Output) || slices.ContainsFunc(e.Interim, holds) }) {
			continue
		}
		mark := s.hide.Replace(form)
		t.Reason = hidePieces(t.Reason, form, mark)
		for i := range t.Verdicts {
			if v := &t.Verdicts[i]; v.Found != "" {
				v.Reason, v.Found = hidePieces(v.Reason, form, mark), hidePieces(v.Found, form, mark)
			}
		}
	}
}

func hidePieces(text, form, mark string) string {
	const shortest = 8
	var out strings.Builder
	for len(text) > 0 {
		n := 0
		for n < len(text) && strings.Contains(form, text[:max(n+1, min(shortest, len(text)))]) {
			n++
		}
		if n >= shortest {
			out.WriteString(mark)
		} else {
			n = 1
			out.WriteByte(text[0])
		}
		text = text[n:]
	}
	return out.String()
}
