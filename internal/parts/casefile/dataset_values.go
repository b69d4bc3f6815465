package casefile

import (
	"slices"
	"strings"

	"ocena/internal/base/config"
	"ocena/internal/base/strict"
	"ocena/internal/base/table"
)

// rowValues makes a case's keys of one row.
type rowValues struct {
	*columns
	row  table.Row
	fail func(line, column int, message string)
}

// read gives the tags apart, as a case file's would be parted at commas.
func (v *rowValues) read() (members []strict.Node, tags []string) {
	members = make([]strict.Node, 0, len(v.mappings)+2)
	speaks := false
	for _, m := range v.mappings {
		if m.Key == "tags" {
			tags = v.tags(m)
			continue
		}
		value, found := v.value(m)
		value.Key = m.Key
		if found {
			members = append(members, value)
			speaks = speaks || isInput(m.Key)
		} else if m.Key == "id" {
			v.empty(m, "the row has no id")
		}
	}
	if !speaks {
		first := slices.IndexFunc(v.mappings, func(m config.Mapping) bool { return isInput(m.Key) })
		v.empty(v.mappings[first], "the row has nothing to send")
	}
	if rest := v.rest(); rest != nil {
		members = append(members, strict.Node{Kind: strict.Object, Key: "metadata", Line: v.row.Line}.With(rest))
	}
	return members, tags
}

func (v *rowValues) empty(m config.Mapping, consequence string) {
	number := v.byName[m.Columns[0]].number
	subject := "it"
	if number == 0 {
		subject = strict.Quote(m.Columns[0])
	}
	v.fail(v.row.Line, number, subject+" is empty, so "+consequence+"; fill it in, or delete the row")
}

// cell is not found where it is empty. One with a flaw is reported.
func (v *rowValues) cell(name string) (table.Cell, bool) {
	c := v.byName[name]
	at := slices.IndexFunc(v.row.Cells, func(cell table.Cell) bool {
		return cell.Column == c.number && cell.Key == c.title
	})
	if at < 0 {
		return table.Cell{}, false
	}
	cell := v.row.Cells[at]
	if cell.Flaw != "" {
		v.fail(v.row.Line, cell.Column, cell.Flaw)
	}
	node, found := cell.Find(c.inside...)
	if found {
		delete(v.unseen, name)
	}
	cell.Node = node
	return cell, found && !table.Blank(node)
}

func (v *rowValues) value(m config.Mapping) (strict.Node, bool) {
	if m.Form == config.OneColumn {
		cell, found := v.cell(m.Columns[0])
		if found && (m.Key == "context" || m.Key == "metadata") {
			return asData(cell.Node), true
		}
		return forKey(m.Key, cell.Node), found
	}
	var items []strict.Node
	for i, name := range m.Columns {
		cell, found := v.cell(name)
		switch {
		case !found:
		case m.Form == config.ObjectOfColumns:
			member := asData(cell.Node)
			member.Key = m.Names[i]
			items = append(items, member)
		default:
			for _, text := range v.texts(cell) {
				items = append(items, strict.Node{Kind: strict.String, Text: text, Line: cell.Line})
			}
		}
	}
	kind := strict.List
	if m.Form == config.ObjectOfColumns {
		kind = strict.Object
	}
	return strict.Node{Kind: kind, Line: v.row.Line}.With(items), items != nil
}

// texts are the items of a cell: its lines, or its JSON list.
func (v *rowValues) texts(cell table.Cell) (texts []string) {
	if cell.Kind == strict.Cell && !strings.ContainsAny(cell.Text, "[\n") {
		return []string{cell.Text}
	}
	for _, problem := range cell.Decode(&texts) {
		v.fail(v.row.Line, cell.Column, problem.Message)
	}
	return texts
}

// tags keeps a category such as "Fees, charges" whole. A column that is called tags is parted, as in a case file.
func (v *rowValues) tags(m config.Mapping) (tags []string) {
	for _, name := range m.Columns {
		cell, found := v.cell(name)
		if !found {
			continue
		}
		texts := v.texts(cell)
		if strings.EqualFold(name, "tags") {
			texts = splitTags(texts)
		}
		for _, text := range texts {
			if !blank(text) {
				tags = append(tags, spaced(text))
			}
		}
	}
	return tags
}

// rest are the columns that no key takes, by title, so that moving a column changes nothing.
func (v *rowValues) rest() (members []strict.Node) {
	if v.mapped == nil {
		return nil
	}
	for _, cell := range v.row.Cells {
		if v.mapped[cell.Key] && (cell.Column == 0 || v.isMapped(cell.Column)) {
			continue
		}
		if cell.Flaw != "" {
			v.fail(v.row.Line, cell.Column, cell.Flaw+" (or list the columns to keep under metadata)")
		}
		members = append(members, asData(cell.Node))
	}
	slices.SortFunc(members, func(a, b strict.Node) int { return strings.Compare(a.Key, b.Key) })
	return members
}

// isMapped tells a column titled A from an untitled first one.
func (v *rowValues) isMapped(number int) bool {
	for _, c := range v.byName {
		if c.number == number {
			return true
		}
	}
	return false
}

// asData reads a sheet's cell as the number, truth value, list or object that it spells, and else as text.
func asData(cell strict.Node) strict.Node {
	if cell.Kind != strict.Cell {
		return cell
	}
	cell.Kind = strict.String
	switch {
	case strings.EqualFold(cell.Text, "true") || strings.EqualFold(cell.Text, "false"):
		cell.Kind = strict.Bool
	case strings.IndexAny(cell.Text, "[{-0123456789") == 0:
		parsed, problems := strict.ParseJSON([]byte(cell.Text), cell.Line)
		if problems == nil {
			parsed.Key = cell.Key
			return parsed
		}
	}
	return cell
}
