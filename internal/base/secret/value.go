package secret

import (
	"encoding/json"
	"reflect"
	"strings"

	"ocena/internal/base/plain"
)

// HideIn is value with the secrets hidden in every string and all JSON that it
// holds, at any depth. The original is unchanged. Field names and named types,
// such as an outcome, are ocena's own words and stay.
func HideIn[T any](s *Set, value T) T {
	if s == nil {
		return value
	}
	return rewrite(value, rewriter{s.hideWhole, s.hideJSON})
}

// Reveal undoes HideIn, so that checks see what the agent really said: a hidden
// leak would otherwise pass. It reports whether all values were known.
func Reveal[T any](s *Set, value T) (revealed T, whole bool) {
	whole = true
	inText := func(text string) string {
		if s != nil && hasMark(text) {
			text = s.revealer.Replace(text)
		}
		whole = whole && !hasMark(text)
		return text
	}
	inJSON := func(data string) string {
		if !hasMark(data) {
			return data
		}
		return plain.EditScalars(data, func(token string) string { return plain.EditString(token, inText) })
	}
	revealed = rewrite(value, rewriter{inText, inJSON})
	return revealed, whole
}

func hasMark(text string) bool { return strings.Contains(text, markPrefix) }

func (s *Set) hideJSON(data string) string {
	hidden := s.hideWhole(data)
	if hidden == data || json.Valid([]byte(hidden)) {
		return hidden
	}
	// The value stood outside a string, so no mark fits in its place.
	quoted, _ := plain.JSON(hidden) // a string always encodes
	return string(quoted)
}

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
