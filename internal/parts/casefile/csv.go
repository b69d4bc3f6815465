package casefile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"ocena"
	"ocena/internal/base/strict"
)

// columnKey reads "Must include" as must_include.
func columnKey(title string) string { return strings.Join(strings.Fields(strings.ToLower(title)), "_") }

func columnKeys(titles []string) []string {
	keys := make([]string, len(titles))
	for i, title := range titles {
		keys[i] = columnKey(title)
	}
	return keys
}

func isHeader(row []string) bool {
	keys := columnKeys(row)
	isInput := func(key string) bool { return key == "input" || key == "turns" || key == "user" }
	return slices.Contains(keys, "id") && slices.ContainsFunc(keys, isInput)
}

type header struct {
	keys      []string
	delimiter rune
}

func (l *loader) csv(data []byte) error {
	reader, err := strict.CSV(bytes.NewReader(data), isHeader)
	if errors.Is(err, strict.ErrNoHeader) {
		return errors.New("no row is a header; one must hold id and input, between commas, semicolons or tabs")
	}
	if err != nil {
		return err
	}
	var h header
	for !l.problems.Full() {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if failure, ok := errors.AsType[*csv.ParseError](err); ok {
			l.report(failure.StartLine, failure.Err.Error()+`; put the whole cell in quotes, and write each " in it as ""`)
			if h.keys == nil {
				break
			}
			continue
		}
		line, _ := reader.FieldPos(0)
		if h.keys != nil {
			l.row(h, row, line)
			continue
		}
		h = header{columnKeys(row), reader.Comma}
		if !l.validHeader(h, line) {
			break
		}
	}
	return nil
}

func (l *loader) validHeader(h header, line int) bool {
	before := len(l.problems)
	known := strict.Keys[ocena.Case]()
	for i, key := range h.keys {
		switch {
		case key == "" || l.problems.Full():
		case !slices.Contains(known, key):
			l.report(line, strict.Unknown(key, known))
		case slices.Contains(h.keys[:i], key):
			l.report(line, "the column "+strict.Quote(key)+" is written twice")
		}
	}
	return len(l.problems) == before
}

func (l *loader) row(h header, row []string, line int) {
	var cells []strict.Node
	repeatsHeader := true
	for i, text := range row {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		if i >= len(h.keys) || h.keys[i] == "" {
			const format = "column %d has no header, but holds %s; put quotes around a cell that holds %q"
			l.report(line, fmt.Sprintf(format, i+1, strict.Quote(text), h.delimiter))
			return
		}
		repeatsHeader = repeatsHeader && columnKey(text) == h.keys[i]
		cell := strict.Node{Kind: strict.Cell, Key: h.keys[i], Text: text, Line: line}
		if cell.Key == "expected" { // a cell cannot say that 007 or [sic] is meant as text
			cell.Kind = strict.String
		}
		// Its type does not say that it is a list, as it may also be true.
		if cell.Key == "must_cite" && text[0] != '[' && strings.Contains(text, "\n") {
			cell = cell.Split()
		}
		cells = append(cells, cell)
	}
	if !repeatsHeader {
		l.addSized(strict.Node{Kind: strict.Object, Line: line}.With(cells))
	}
}
