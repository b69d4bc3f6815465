package pii

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"ocena"
	"ocena/internal/base/plain"
)

// identifier is how a program names a tool, a model or an environment.
var identifier = plain.Regexp(`^[\w.:/-]+$`)

// Name is Text for what a program has named. It stays if it is an identifier, as
// mark_read must for a customer called Mark. A span's name can be any text.
func (s *Scope) Name(name string) string { return visitor{text: s.Text}.name(name) }

func (v visitor) name(name string) string {
	if identifier().MatchString(name) {
		return name
	}
	return v.text(name)
}

// value rewrites all text, found by its type, so that a new field cannot be forgotten.
// A field with the tag redact:"-" is passed over, and one with redact:"name" is a Name.
// It edits copies of lists, maps and what pointers lead to, since the originals may be shared.
func (v visitor) value(value reflect.Value) {
	if value.IsZero() {
		return
	}
	switch known := value.Addr().Interface().(type) {
	case *json.RawMessage:
		*known = v.json(*known)
		return
	case *ocena.Attachment:
		v.attachment(known)
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(v.text(value.String()))
	case reflect.Struct:
		v.fields(value)
	case reflect.Pointer:
		value.Set(v.edited(value.Elem()).Addr())
	case reflect.Slice:
		list := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		reflect.Copy(list, value)
		for i := range list.Len() {
			v.value(list.Index(i))
		}
		value.Set(list)
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
		entries := reflect.MakeMap(value.Type())
		for _, key := range keys {
			entries.SetMapIndex(key, v.edited(value.MapIndex(key)))
		}
		value.Set(entries)
	case reflect.Interface:
		value.Set(v.edited(value.Elem()))
	}
}

func (v visitor) fields(value reflect.Value) {
	for i := range value.NumField() {
		field := value.Field(i)
		if field.IsZero() || !field.CanSet() {
			continue
		}
		switch value.Type().Field(i).Tag.Get("redact") {
		case "-":
		case "name":
			field.SetString(v.name(field.String()))
		default:
			v.value(field)
		}
	}
}

func (v visitor) edited(original reflect.Value) reflect.Value {
	copied := reflect.New(original.Type()).Elem()
	copied.Set(original)
	v.value(copied)
	return copied
}
