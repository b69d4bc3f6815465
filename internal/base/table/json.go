package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/plain"
	"ocena/internal/base/strict"
)

func (t *Table) openJSON(key string) error {
	data, err := strict.ReadFile(t.Path, maxFileBytes)
	if err != nil {
		return err
	}
	document, problems := strict.ParseJSON(data, 1)
	if problems != nil {
		return problems.In(t.Path)
	}
	list, err := listOfRows(document, key)
	if err != nil {
		return err
	}
	t.rows = func(each func(Row) error) error {
		for item := range list.Each {
			if err := each(jsonRow(item)); err != nil {
				return err
			}
		}
		return nil
	}
	return t.readKeys()
}

// listOfRows is the document, or a list of objects in it, as in {"version": 2, "data": [...]}.
func listOfRows(document strict.Node, key string) (strict.Node, error) {
	if document.Kind == strict.List && key == "" {
		return document, nil
	}
	var keys []string
	var found []strict.Node
	for member := range document.Each {
		if document.Kind != strict.Object || !holdsObjects(member) {
			continue
		}
		keys = append(keys, strict.Quote(member.Key))
		if key == "" || member.Key == key {
			found = append(found, member)
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case keys != nil:
		return document, fmt.Errorf("set sheet to the key of the list that holds the rows: %s", plain.List(keys))
	case key != "":
		return document, fmt.Errorf("the file has no list under the key %s; leave sheet out", strict.Quote(key))
	}
	return document, errors.New(`expected a list with an object for each row, such as [{"question": "..."}]`)
}

func holdsObjects(list strict.Node) bool {
	for item := range list.Each {
		return list.Kind == strict.List && item.Kind == strict.Object
	}
	return false
}

func (t *Table) openLines() error {
	t.rows = func(each func(Row) error) error {
		first := true
		return strict.Lines(t.Path, ocena.MaxCaseBytes, func(line int, data []byte) error {
			if first && (data[0] == '[' || bytes.Equal(data, []byte("{"))) {
				const message = "JSONL has one object on each line; for a list or indented JSON, name the file .json"
				return strict.Problems{t.Problem(line, 0, message)}
			}
			first = false
			node, problems := strict.ParseJSON(data, line)
			if problems != nil {
				return each(Row{Line: line, Flaw: problems[0].Message})
			}
			return each(jsonRow(node))
		})
	}
	return t.readKeys()
}

// maxKeys bounds the search for columns, where every row of a JSON file has keys of its own.
const maxKeys = 16_384

// readKeys lists a JSON table's columns. They take a pass of their own, as any row may bring a new one.
func (t *Table) readKeys() error {
	seen := map[string]bool{}
	return t.Rows(func(row Row) error {
		if row.Flaw != "" {
			return strict.Problems{t.Problem(row.Line, 0, row.Flaw)}
		}
		t.RowsHint++
		for _, cell := range row.Cells {
			if !seen[cell.Key] {
				seen[cell.Key] = true
				t.Columns = append(t.Columns, cell.Key)
			}
		}
		if len(t.Columns) > maxKeys {
			message := fmt.Sprintf("the rows are over the limit of %d columns", maxKeys)
			return strict.Problems{t.Problem(row.Line, 0, message)}
		}
		return nil
	})
}

func jsonRow(node strict.Node) Row {
	row := Row{Line: node.Line}
	if node.Kind != strict.Object {
		row.Flaw = "a row must be an object, not " + strict.Quote(string(node.JSON()))
		return row
	}
	for member := range node.Each {
		row.Cells = append(row.Cells, Cell{Node: member})
	}
	row.Cells = slices.DeleteFunc(row.Cells, func(cell Cell) bool { return Blank(cell.Node) })
	return row
}

// Blank reports whether a JSON value stands for an empty cell.
func Blank(n strict.Node) bool {
	return n.Kind == strict.Null || n.Kind == strict.String && strings.TrimSpace(n.Text) == ""
}
