package pii

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"ocena"
)

// checks rewrites all text in checks, found by its type, so that a new check
// cannot be forgotten. Only a field with the tag redact:"-" is passed over.
func (v visitor) checks(c *ocena.Checks) { v.value(reflect.ValueOf(c).Elem()) }

// value edits copies of lists, maps and what pointers lead to, since the
// originals may be shared.
func (v visitor) value(value reflect.Value) {
	if value.IsZero() {
		return
	}
	if raw, isJSON := reflect.TypeAssert[json.RawMessage](value); isJSON {
		value.SetBytes(v.json(raw))
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(v.text(value.String()))
	case reflect.Struct:
		for i := range value.NumField() {
			field := value.Field(i)
			if !field.IsZero() && value.Type().Field(i).Tag.Get("redact") != "-" {
				v.value(field)
			}
		}
	case reflect.Pointer:
		value.Set(v.edited(value.Elem()).Addr())
	case reflect.Slice:
		list := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		for i := range value.Len() {
			list.Index(i).Set(v.edited(value.Index(i)))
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

func (v visitor) edited(original reflect.Value) reflect.Value {
	copied := reflect.New(original.Type()).Elem()
	copied.Set(original)
	v.value(copied)
	return copied
}
