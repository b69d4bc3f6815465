package redact

import "strings"

// HideMessage is Hide for a message that may quote text cut short. A secret
// that the cut went through is no longer found whole, so this also hides the
// start of one that ends in an ellipsis. Reveal cannot undo that.
func (s *Secrets) HideMessage(text string) string {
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
