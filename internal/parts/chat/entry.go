package chat

import (
	"encoding/json"
	"strings"

	"ocena/internal/base/plain"
)

// Entry is one part of a model's history or answer, as people read it.
type Entry struct {
	// Kind is the role that spoke, "tool call" or "tool result".
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// History lists the parts of the request's messages.
func (r ModelRequest) History() (entries []Entry) {
	for _, m := range r.Messages {
		entries = append(entries, entriesOf(m.Role, m.Parts)...)
	}
	return entries
}

// Entries lists the answer's parts as the history of a later request would.
func (a ModelAnswer) Entries() []Entry { return entriesOf(Assistant, a.Parts) }

func entriesOf(role Role, parts []Part) (entries []Entry) {
	for _, part := range parts {
		entry := Entry{Kind: string(role), Text: part.Text}
		switch part.Kind {
		case Call:
			entry = Entry{"tool call", strings.TrimSpace(part.Name + " " + plain.Sorted(part.Arguments, ""))}
		case Result:
			entry.Kind = "tool result"
			if json.Unmarshal(part.Result, &entry.Text) != nil {
				entry.Text = string(part.Result)
			}
		case Media:
			entry.Text = "(" + part.Text + ")"
		case Text:
		}
		if entry.Text != "" || part.Kind == Result {
			entries = append(entries, entry)
		}
	}
	return entries
}
