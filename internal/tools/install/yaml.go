package install

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// addEntry gives a YAML text a value under nested keys, unless it has one there.
// It only inserts lines, so that comments and layout stay, and fails if the
// result would not mean the old text and that value.
func addEntry(text string, keys []string, value string) (_ string, ok bool) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return "", false
	}
	eol := "\n"
	if strings.Contains(text, "\r\n") {
		eol = "\r\n"
	}
	lines := strings.Split(strings.TrimSuffix(text, eol), eol)

	// The lines go after the deepest key that is there, or else at the end.
	at, indent, missing := len(lines), 0, keys
	var node *yaml.Node
	if len(document.Content) > 0 {
		node = document.Content[0]
	}
	for len(missing) > 0 {
		key, inner := member(node, missing[0])
		if key == nil {
			break
		}
		node, missing = inner, missing[1:]
		at = key.Line
		indent = key.Column + 1
		if len(inner.Content) > 0 {
			indent = inner.Content[0].Column - 1
		}
	}
	if len(missing) == 0 {
		return text, true
	}
	added := strings.Split(nested(missing, value, indent), "\n")
	edited := strings.Join(slices.Insert(lines, min(at, len(lines)), added...), eol) + eol
	return edited, onlyAdds(text, edited, keys, value)
}

func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// nested writes a value under keys, a line each.
func nested(keys []string, value string, indent int) string {
	lines := make([]string, len(keys))
	for i, key := range keys {
		lines[i] = strings.Repeat(" ", indent+2*i) + key + ":"
	}
	return strings.Join(lines, "\n") + " " + value
}

// onlyAdds reports whether after means what before does, with the value under the keys.
func onlyAdds(before, after string, keys []string, value string) bool {
	want := map[string]any{}
	var got map[string]any
	var added any
	for text, into := range map[string]any{before: &want, after: &got, value: &added} {
		if yaml.Unmarshal([]byte(text), into) != nil {
			return false
		}
	}
	parent := want
	for _, key := range keys[:len(keys)-1] {
		if parent[key] == nil {
			parent[key] = map[string]any{}
		}
		inner, isMapping := parent[key].(map[string]any)
		if !isMapping {
			return false
		}
		parent = inner
	}
	parent[keys[len(keys)-1]] = added
	return reflect.DeepEqual(got, want)
}
