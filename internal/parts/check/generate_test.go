package check

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the type ocena.Checks again")

const (
	generatedFile = "../../../checks_gen.go"
	generatedText = `// Code generated from internal/parts/check/table.go by "go generate ./schemas". DO NOT EDIT.

package ocena

import "encoding/json"

// Checks are the expectations of a case, of one turn, or of a whole suite.
type Checks struct {
%s
}

// HasFree reports whether any check that needs no judge is written, scores aside.
func (c *Checks) HasFree() bool {
	return %s
}
`
)

// An entry finds its field by position, so the type must be exactly the table.
func TestTheChecksTypeIsCurrent(t *testing.T) {
	var fields, free []string
	for i := range table {
		entry := &table[i]
		fields = append(fields, declaration(entry))
		if slices.Contains(freeChecks, entry) {
			free = append(free, isWritten(entry))
		}
	}
	want, err := format.Source(fmt.Appendf(nil, generatedText, strings.Join(fields, "\n"), strings.Join(free, " ||\n")))
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(generatedFile, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(generatedFile); !bytes.Equal(got, want) {
		t.Error("checks_gen.go is out of date; run: go generate ./schemas")
	}
}

func declaration(entry *entry) string {
	tags := fmt.Sprintf(`json:"%s,omitempty" jsonschema:%q`, entry.key, entry.doc)
	if entry.verbatim {
		tags += ` redact:"-"`
	}
	goType := strings.ReplaceAll(entry.rule.valueType().String(), "ocena.", "")
	return fmt.Sprintf("%s %s `%s`", entry.field, goType, tags)
}

func isWritten(entry *entry) string {
	field := "c." + entry.field
	switch entry.rule.valueType().Kind() {
	case reflect.Bool:
		return field
	case reflect.Pointer:
		return field + " != nil"
	case reflect.Slice, reflect.Map, reflect.String:
		return "len(" + field + ") > 0"
	}
	return field + " != 0"
}
