package strict

import (
	"encoding/json"
	"maps"
	"reflect"
)

type schema = map[string]any

// SchemaOptions say what a schema cannot learn from the Go type.
type SchemaOptions struct {
	Title string
	// Many also accepts a list of the type.
	Many bool
	// Variables accepts text with ${NAME} for a number or a truth value.
	Variables bool
}

// Schema is a JSON Schema for what Decode reads into the struct T, with keys in
// lower case. Descriptions come from the fields' jsonschema tags.
func Schema[T any](options SchemaOptions) []byte {
	g := generator{options, schema{}}
	root := g.of(reflect.TypeFor[T]())
	if options.Many {
		root = oneOrMany(root)
	}
	document := schema{"$schema": "https://json-schema.org/draft/2020-12/schema", "title": options.Title, "$defs": g.definitions}
	maps.Copy(document, root)
	data, _ := json.MarshalIndent(document, "", "  ") // maps, lists and strings always encode
	return append(data, '\n')
}

type generator struct {
	SchemaOptions
	definitions schema
}

func anyOf(schemas ...schema) schema { return schema{"anyOf": schemas} }

func oneOrMany(item schema) schema { return anyOf(schema{"type": "array", "items": item}, item) }

func (g generator) of(t reflect.Type) schema {
	switch s, kind := shapeOf(t), t.Kind(); {
	case kind == reflect.Pointer:
		return g.of(t.Elem())
	case t == rawType:
		return schema{}
	case s.text:
		return schema{"type": "string"}
	case kind == reflect.Struct && s.short:
		return anyOf(schema{"type": "string"}, g.object(t))
	case kind == reflect.Struct:
		return g.object(t)
	case kind == reflect.Map || s.named:
		return schema{"type": "object", "additionalProperties": g.of(t.Elem())}
	case kind == reflect.Slice:
		return oneOrMany(g.of(t.Elem()))
	case kind == reflect.String:
		return g.define("text", schema{"type": []string{"string", "number", "boolean"}})
	case kind == reflect.Bool:
		return g.scalar("boolean", `^(true|True|TRUE|false|False|FALSE|yes|Yes|YES|no|No|NO)$`)
	case kind == reflect.Float64:
		return g.scalar("number", `^-?[0-9]*\.?[0-9]+$`)
	}
	return g.scalar("integer", `^-?[0-9]+$`)
}

// scalar accepts a JSON type, or text that spells it.
func (g generator) scalar(name, pattern string) schema {
	if g.Variables {
		pattern += `|\$\{`
	}
	return g.define(name, schema{"type": []string{name, "string"}, "pattern": pattern})
}

func (g generator) object(t reflect.Type) schema {
	properties, required := schema{"$schema": schema{"type": "string"}}, []string{}
	for _, f := range shapeOf(t).fields {
		property := g.of(f.Type)
		if f.required {
			required = append(required, f.key)
		} else if choices, several := property["anyOf"].([]schema); several {
			property = anyOf(append(choices, schema{"type": "null"})...)
		} else if len(property) > 0 {
			property = anyOf(property, schema{"type": "null"})
		}
		property["description"] = f.Tag.Get("jsonschema")
		properties[f.key] = property
	}
	return g.define(t.Name(), schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

func (g generator) define(name string, definition schema) schema {
	g.definitions[name] = definition
	return schema{"$ref": "#/$defs/" + name}
}
