package strict

import (
	"reflect"
	"strings"
	"testing"
)

type pet struct {
	Name  string `json:"name"`
	extra map[string]any
}

func (*pet) ExtraFields() []reflect.StructField {
	return []reflect.StructField{{Type: reflect.TypeFor[int](), Tag: `json:"legs,omitempty" jsonschema:"How many."`}}
}

func (p *pet) SetExtra(key string, value any) { p.extra = map[string]any{key: value} }

func TestKeysFromATable(t *testing.T) {
	decode := func(text string) (p pet, problems Problems) {
		documents, _ := ParseYAML([]byte(text))
		problems = documents[0].Decode(&p)
		return p, problems
	}
	if p, problems := decode("{name: Rex, Legs: 4}"); problems != nil || p.extra["legs"] != 4 {
		t.Errorf("got %+v, %v", p, problems)
	}
	for text, want := range map[string]string{
		"{name: Rex, legs: many}": "legs: expected a whole number",
		"{name: Rex, leggs: 4}":   `did you mean "legs"?`,
	} {
		if _, problems := decode(text); !strings.Contains(problems.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, problems, want)
		}
	}
	if schema := string(Schema[pet](SchemaOptions{})); !strings.Contains(schema, "How many.") {
		t.Errorf("the schema lacks the key:\n%s", schema)
	}
}
