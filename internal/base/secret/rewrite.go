package secret

import (
	"encoding/json"
	"reflect"
)

// rewriter edits the strings and the raw JSON in a value. It finds them by
// reflection, so that no new field can be forgotten.
type rewriter struct{ text, json func(string) string }

func rewrite[T any](value T, r rewriter) T {
	r.edit(reflect.ValueOf(&value).Elem())
	return value
}

var (
	stringType = reflect.TypeFor[string]()
	jsonType   = reflect.TypeFor[json.RawMessage]()
)

// edit changes v in place, and reports whether it did. Whatever v refers to may
// be shared, so it is replaced by a copy rather than written.
func (r rewriter) edit(v reflect.Value) bool {
	switch {
	case v.Type() == stringType:
		before := v.String()
		v.SetString(r.text(before))
		return v.String() != before
	case v.Type() == jsonType:
		before := string(v.Bytes())
		after := r.json(before)
		if after != before {
			v.SetBytes([]byte(after))
		}
		return after != before
	}
	switch v.Kind() {
	case reflect.Struct:
		return r.editFields(v)
	case reflect.Pointer, reflect.Interface:
		return r.editTarget(v)
	case reflect.Slice:
		return r.editItems(v)
	case reflect.Map:
		return r.editEntries(v)
	}
	return false
}

// edited is a copy of v with the edits made.
func (r rewriter) edited(v reflect.Value) (copied reflect.Value, changed bool) {
	copied = reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied, r.edit(copied)
}

func (r rewriter) editFields(v reflect.Value) (changed bool) {
	for i := range v.NumField() {
		// An unexported struct may be embedded for its exported fields.
		if field := v.Field(i); field.CanSet() || field.Kind() == reflect.Struct {
			changed = r.edit(field) || changed
		}
	}
	return changed
}

func (r rewriter) editTarget(v reflect.Value) bool {
	if v.IsNil() {
		return false
	}
	target, changed := r.edited(v.Elem())
	if !changed {
		return false
	}
	if v.Kind() == reflect.Pointer {
		target = target.Addr()
	}
	v.Set(target)
	return true
}

func (r rewriter) editItems(v reflect.Value) (changed bool) {
	if v.Len() == 0 || v.Type().Elem().Kind() == reflect.Uint8 {
		return false
	}
	item := reflect.New(v.Type().Elem()).Elem()
	for i := range v.Len() {
		item.Set(v.Index(i))
		if !r.edit(item) {
			continue
		}
		if !changed {
			v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
			changed = true
		}
		v.Index(i).Set(item)
	}
	return changed
}

func (r rewriter) editEntries(v reflect.Value) (changed bool) {
	if v.Len() == 0 {
		return false
	}
	entries := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, item := range v.Seq2() {
		key, keyChanged := r.edited(key)
		item, itemChanged := r.edited(item)
		entries.SetMapIndex(key, item)
		changed = changed || keyChanged || itemChanged
	}
	if changed {
		v.Set(entries)
	}
	return changed
}
