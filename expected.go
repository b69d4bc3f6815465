package ocena

import (
	"encoding/json"
	"slices"
)

// ExpectedText is `expected` as a judge or a person reads it: a text as it is, and any other value as JSON.
func (c *Checks) ExpectedText() string {
	if n := len(c.Expected); n >= 2 && c.Expected[0] == '"' && !slices.Contains(c.Expected, '\\') {
		return string(c.Expected[1 : n-1])
	}
	var text string
	if len(c.Expected) > 0 && json.Unmarshal(c.Expected, &text) != nil {
		return string(c.Expected)
	}
	return text
}

// Text is the JSON of a text, as Expected takes it. That of an empty text is nil.
func Text(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	data, _ := json.Marshal(text) // a string always encodes
	return data
}

// spellExpected makes text of each `expected` that is a bare number or truth
// value. That is how stored hashes have it.
func (c *Case) spellExpected() {
	spell := func(checks *Checks) {
		if len(checks.Expected) > 0 && !slices.Contains([]byte(`"[{`), checks.Expected[0]) {
			checks.Expected = Text(checks.ExpectedText())
		}
	}
	spell(&c.Checks)
	c.Turns = slices.Clone(c.Turns)
	for i := range c.Turns {
		spell(&c.Turns[i].Checks)
	}
}
