package strict

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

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
	g := generator{options, map[string]*schema{}}
	root := g.loosened(reflect.TypeFor[T]())
	if options.Many {
		root = oneOrMany(root)
	}
	root.Schema = "https://json-schema.org/draft/2020-12/schema"
	root.Title = options.Title
	root.Defs = g.definitions
	data, _ := json.MarshalIndent(root, "", "  ") // it holds only text, lists and maps
	return append(data, '\n')
}

type schema = jsonschema.Schema

type generator struct {
	SchemaOptions
	definitions map[string]*schema
}

// object has the library describe a struct, given the forms in which Decode
// accepts each of its fields.
func (g generator) object(t reflect.Type) *schema {
	var fields []reflect.StructField
	accepted := map[reflect.Type]*schema{}
	for i, f := range shapeOf(t).fields {
		fieldType := f.Type
		if fieldType.Kind() == reflect.Pointer {
			fieldType = fieldType.Elem()
		}
		fields = append(fields, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: fieldType, Tag: f.Tag})
		accepted[fieldType] = g.loosened(fieldType)
	}
	object, err := jsonschema.ForType(reflect.StructOf(fields), &jsonschema.ForOptions{TypeSchemas: accepted})
	if err != nil {
		panic(fmt.Sprintf("strict: %s has no schema: %v", t, err))
	}
	for key, property := range object.Properties {
		if !slices.Contains(object.Required, key) {
			object.Properties[key] = orNull(property)
		}
	}
	object.Properties["$schema"] = &schema{Type: "string"}
	return g.define(t.Name(), object)
}

// loosened is a type's schema with the other spellings that Decode reads.
func (g generator) loosened(t reflect.Type) *schema {
	shape := shapeOf(t)
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return g.loosened(t.Elem())
	case t == rawType:
		return &schema{}
	case shape.text:
		return &schema{Type: "string"}
	case kind == reflect.Struct && shape.short && t.Field(0).Type.Kind() == reflect.Slice:
		return anyOf(g.loosened(t.Field(0).Type), g.object(t))
	case kind == reflect.Struct && shape.short:
		return anyOf(&schema{Type: "string"}, g.object(t))
	case kind == reflect.Struct:
		return g.object(t)
	case kind == reflect.Map || shape.named:
		return &schema{Type: "object", AdditionalProperties: g.loosened(t.Elem())}
	case kind == reflect.Slice:
		return oneOrMany(g.loosened(t.Elem()))
	case kind == reflect.String:
		return g.define("text", &schema{Types: []string{"string", "number", "boolean"}})
	case kind == reflect.Bool:
		return g.scalar("boolean", `^(true|True|TRUE|false|False|FALSE|yes|Yes|YES|no|No|NO)$`)
	case kind == reflect.Float64:
		return g.scalar("number", `^-?[0-9]*\.?[0-9]+$`)
	}
	return g.scalar("integer", `^-?[0-9]+$`)
}

// scalar accepts a JSON type, or text that spells it.
func (g generator) scalar(name, pattern string) *schema {
	if g.Variables {
		pattern += `|\$\{`
	}
	return g.define(name, &schema{Types: []string{name, "string"}, Pattern: pattern})
}

func (g generator) define(name string, definition *schema) *schema {
	g.definitions[name] = definition
	return &schema{Ref: "#/$defs/" + name}
}

func anyOf(choices ...*schema) *schema { return &schema{AnyOf: choices} }

func oneOrMany(item *schema) *schema { return anyOf(&schema{Type: "array", Items: item}, item) }

func orNull(property *schema) *schema {
	described := &schema{Description: property.Description}
	property.Description = ""
	switch {
	case property.AnyOf != nil:
		described.AnyOf = append(property.AnyOf, &schema{Type: "null"})
	case property.Type != "" || property.Ref != "":
		described.AnyOf = []*schema{property, {Type: "null"}}
	}
	return described
}
