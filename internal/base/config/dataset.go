package config

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"ocena"
	"ocena/internal/base/strict"
)

// Dataset is a table whose rows are cases.
type Dataset struct {
	Name    string                     `json:"-"`
	File    string                     `json:"file" jsonschema:"A CSV, TSV, XLSX, JSON or JSONL file, from the project folder."`
	Sheet   string                     `json:"sheet,omitempty" jsonschema:"A workbook's sheet, or the key of a JSON file's list."`
	Columns map[string]json.RawMessage `json:"columns,omitempty" jsonschema:"For a case's key, its column or columns. The rest become metadata."`
	Scores  map[string]ocena.Scorer    `json:"scores,omitempty" jsonschema:"Scores for its rows, and for no other case."`

	// Mappings are the Columns, in the order of a case's keys.
	Mappings []Mapping `json:"-"`
}

// SetName gives the data set its key in the settings.
func (d *Dataset) SetName(name string) { d.Name = name }

// Mapping fills one key of a case.
type Mapping struct {
	Key     string
	Form    Form
	Columns []string
	// Names are the keys of an object, one for each column.
	Names []string
}

// Form is how columns make a value.
type Form int

// A key takes one column's value, the items of several, or an object of them.
const (
	OneColumn Form = iota
	ListOfColumns
	ObjectOfColumns
)

var objectKeys = []string{"context", "expected", "metadata", "state", "user"}

func (l *loader) validateDataset(d *Dataset, validators []ChecksValidator) {
	path := strict.Path{"datasets", d.Name}
	l.validateShared(&ocena.Checks{Scores: d.Scores}, path, validators)
	if strings.TrimSpace(d.Name) == "" || strings.ContainsFunc(d.Name, unicode.IsControl) {
		l.report(path, "a data set's name is its cases' tag, so it must be one line of text")
	}
	if strings.TrimSpace(d.File) == "" {
		l.report(path.To("file"), "is empty")
	}
	if d.Columns == nil {
		return
	}
	path = path.To("columns")
	keys := strict.Keys[ocena.Case]()
	columns, _ := l.s.tree.Find(path...)
	problems := len(l.problems)
	for _, node := range columns.Items() {
		key := strings.ToLower(node.Key)
		mapping, fault := readMapping(key, node)
		switch {
		case !slices.Contains(keys, key):
			const order = " (a case's key comes first, then its column, as in input: Question)"
			fault = strict.Unknown(node.Key, keys) + order
		case d.Maps(key):
			fault = "is written twice"
		}
		if fault != "" {
			l.report(path.To(node.Key), fault)
		}
		d.Mappings = append(d.Mappings, mapping)
	}
	if problems == len(l.problems) && !d.Maps("input") && !d.Maps("turns") && !d.Maps("user") {
		l.report(path, "name the column that is sent to the agent, as in input: Question")
	}
	slices.SortFunc(d.Mappings, func(a, b Mapping) int { return slices.Index(keys, a.Key) - slices.Index(keys, b.Key) })
}

// Maps reports whether a case's key has a column.
func (d *Dataset) Maps(key string) bool {
	return slices.ContainsFunc(d.Mappings, func(m Mapping) bool { return m.Key == key })
}

func readMapping(key string, node strict.Node) (m Mapping, fault string) {
	m.Key = key
	items := node.Items()
	switch {
	case node.Kind != strict.List && node.Kind != strict.Object:
		items = []strict.Node{node}
	case slices.Contains(objectKeys, key):
		m.Form = ObjectOfColumns
	case !takesList(key):
		return m, "takes one column; to give the agent more, list them under context"
	case node.Kind == strict.Object:
		return m, "takes a column, or a list of columns"
	default:
		m.Form = ListOfColumns
	}
	if len(items) == 0 && key != "metadata" {
		return m, "names no column"
	}
	for _, item := range items {
		if item.Kind == strict.Null || strings.TrimSpace(item.Text) == "" {
			return m, "expected a column's title"
		}
		name := item.Text
		if node.Kind == strict.Object {
			name = item.Key
		}
		if slices.Contains(m.Names, name) {
			return m, "names " + strict.Quote(name) + " twice"
		}
		m.Columns = append(m.Columns, item.Text)
		m.Names = append(m.Names, name)
	}
	return m, ""
}

// takesList asks the decoder, so that a new key needs no entry here.
func takesList(key string) bool {
	members := []strict.Node{{Kind: strict.String, Key: "id"}, {Kind: strict.List, Key: key}}
	return strict.Node{Kind: strict.Object}.With(members).Decode(new(ocena.Case)) == nil
}
