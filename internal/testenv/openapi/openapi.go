// Package openapi checks requests and replies against a service's own definition of its API.
package openapi

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"ocena/internal/testenv"
)

// Definition is an OpenAPI 3.0 document. It is safe for concurrent use.
type Definition struct {
	Document map[string]any

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

// Langfuse reads Langfuse's definition from the public data. Without that, the test is skipped.
func Langfuse(t testing.TB) *Definition {
	text, err := os.ReadFile(testenv.Shared(t, "traces/langfuse-openapi.yml"))
	d := &Definition{compiler: jsonschema.NewCompiler()}
	if err = cmp.Or(err, yaml.Unmarshal(text, &d.Document)); err != nil {
		t.Fatal(err)
	}
	d.compiler.AssertFormat()
	if err := d.compiler.AddResource("spec.json", asJSONSchema(d.Document)); err != nil {
		t.Fatal(err)
	}
	return d
}

// asJSONSchema rewrites OpenAPI 3.0's nullable.
func asJSONSchema(value any) any {
	switch value := value.(type) {
	case []any:
		items := slices.Clone(value)
		for i := range items {
			items[i] = asJSONSchema(items[i])
		}
		return items
	case map[string]any:
		schema := map[string]any{}
		for key, member := range value {
			schema[key] = asJSONSchema(member)
		}
		if value["nullable"] == true {
			return map[string]any{"anyOf": []any{map[string]any{"type": "null"}, schema}}
		}
		return schema
	}
	return value
}

// Validate checks a value against the schema at a place within an operation, such as "parameters/0".
func (d *Definition) Validate(method, path, within string, value any) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	pointer := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(path)
	schema, err := d.compiler.Compile("spec.json#/paths/" + pointer + "/" + method + "/" + within + "/schema")
	if err != nil {
		return err
	}
	return schema.Validate(value)
}
