package ocena

import (
	"encoding/json"
	"errors"
	"strings"
)

// Document is one thing that the agent retrieved. In JSON a bare id stands for
// itself. A retrieval score needs its ID, and `grounded` its Text.
type Document struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
}

type documentObject Document

// MarshalJSON writes the short form where it says the same.
func (d Document) MarshalJSON() ([]byte, error) {
	if d.Text == "" {
		return json.Marshal(d.ID)
	}
	return json.Marshal(documentObject(d))
}

var errDocument = errors.New(`each item of "retrieved" must be an id, or {"id": ..., "text": "..."}`)

// UnmarshalJSON reads an id or an object. An id is a text or a number, and other keys are passed over.
func (d *Document) UnmarshalJSON(data []byte) error {
	var object struct {
		ID   json.RawMessage `json:"id"`
		Text string          `json:"text"`
	}
	if len(data) == 0 || data[0] != '{' {
		object.ID = data
	} else if json.Unmarshal(data, &object) != nil {
		return errDocument
	}
	id, valid := DocumentID(object.ID)
	if !valid && object.ID != nil {
		return errDocument
	}
	*d = Document{ID: id, Text: object.Text}
	return nil
}

// RetrievedProblem words UnreadRetrieved for a verdict. It is empty if there is none.
func (r *Reply) RetrievedProblem() string {
	if r.UnreadRetrieved == "" {
		return ""
	}
	return `the reply's "retrieved" must list ids or {"id": ..., "text": "..."}, but ` + r.UnreadRetrieved +
		"; change the reply, or map it with `response` in the agent's settings"
}

// DocumentID reads an id from JSON, without outer space.
// The number 7 and the text "7" are the same id, and null is an empty one.
func DocumentID(data json.RawMessage) (id string, valid bool) {
	if json.Unmarshal(data, &id) == nil {
		return strings.TrimSpace(id), true
	}
	var number json.Number
	err := json.Unmarshal(data, &number)
	return strings.TrimSuffix(number.String(), ".0"), err == nil // a data frame may write 7 as 7.0
}
