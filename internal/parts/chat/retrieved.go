package chat

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"ocena"
)

// readRetrieved notes a value that it cannot read, which is an error only for what needs it.
// The note names keys and no values, since a value that is cut short could not be redacted.
func (a *Answer) readRetrieved(list gjson.Result) {
	a.Retrieved = nil
	if !list.IsArray() {
		a.UnreadRetrieved = "it is not a list"
		return
	}
	documents := []ocena.Document{}
	for item := range items(list) {
		found, err := document(item)
		if err != nil || found == (ocena.Document{}) {
			a.UnreadRetrieved = fmt.Sprintf("its item %d is neither%s", len(documents)+1, keysOf(item))
			return
		}
		documents = append(documents, found)
	}
	a.Retrieved = documents
	a.UnreadRetrieved = ""
}

func document(item gjson.Result) (found ocena.Document, err error) {
	if item.Type == gjson.String {
		return ocena.Document{ID: strings.TrimSpace(item.Str)}, nil
	}
	err = found.UnmarshalJSON(raw(item))
	return found, err
}

func keysOf(item gjson.Result) string {
	var keys []string
	for _, m := range members(item) {
		keys = append(keys, m.key)
	}
	if keys == nil {
		return ""
	}
	return " (its keys are " + Headline(strings.Join(keys, ", ")) + ")"
}
