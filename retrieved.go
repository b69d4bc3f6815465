package ocena

import (
	"encoding/json"
	"errors"
	"strings"
)

// Document is one thing that the agent retrieved. In JSON a bare id stands for itself.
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
	if !valid {
		return errDocument
	}
	*d = Document{ID: id, Text: object.Text}
	return nil
}

// DocumentID reads an id from JSON, without outer space. The number 7 and the text "7" are the same id.
func DocumentID(data json.RawMessage) (id string, valid bool) {
	var number json.Number
	if json.Unmarshal(data, &id) != nil && json.Unmarshal(data, &number) == nil {
		id = strings.TrimSuffix(number.String(), ".0") // as a data frame writes a whole number
	}
	id = strings.TrimSpace(id)
	return id, id != ""
}
