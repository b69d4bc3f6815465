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

func newReader(data []byte, delimiter rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return reader
}

// columnKey reads "Must include" as must_include.
func columnKey(title string) string { return strings.Join(strings.Fields(strings.ToLower(title)), "_") }

// header is the first row that holds id and input. It settles the delimiter.
type header struct {
	keys      []string
	delimiter rune
	line, end int
}

var inputKeys = []string{"input", "turns", "user"}

func findHeader(data []byte) (header, bool) {
	var h header
	for text := range bytes.Lines(data) {
		h.line, h.end = h.line+1, h.end+len(text)
		// Trying each delimiter on every row of a large file that has no header would be slow.
		if lower := strings.ToLower(string(text)); !strings.Contains(lower, "id") || !slices.ContainsFunc(inputKeys, func(key string) bool { return strings.Contains(lower, key) }) {
			continue
		}
		for _, h.delimiter = range ",;\t|" {
			h.keys, _ = newReader(text, h.delimiter).Read() // with the wrong delimiter it need not parse
			for i, title := range h.keys {
				h.keys[i] = columnKey(title)
			}
			if slices.Contains(h.keys, "id") && slices.ContainsFunc(h.keys, func(key string) bool { return slices.Contains(inputKeys, key) }) {
				return h, true
			}
		}
	}
	return h, false
}

func (l *loader) csv(data []byte) error {
	// Old Macs end lines with CR alone, and the whole file would pass for a header.
	if first, _, _ := bytes.Cut(data, []byte("\n")); bytes.Contains(bytes.TrimRight(first, "\r"), []byte("\r")) {
		data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	}
	h, found := findHeader(data)
	if !found {
		return errors.New("no row is a header; one must hold id and input, between commas, semicolons or tabs")
	}
	before, known := len(l.problems), strict.Keys[ocena.Case]()
	for i, key := range h.keys {
		if key != "" && !slices.Contains(known, key) {
			l.report(h.line, strict.Unknown(key, known))
		} else if key != "" && slices.Contains(h.keys[:i], key) {
			l.report(h.line, "the column "+strict.Quote(key)+" is written twice")
		}
		if l.problems.Full() {
			break
		}
	}
	if len(l.problems) > before {
		return nil
	}
	for reader := newReader(data[h.end:], h.delimiter); !l.problems.Full(); {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if failure, ok := errors.AsType[*csv.ParseError](err); ok {
			l.report(h.line+failure.StartLine, failure.Err.Error()+`; put the whole cell in quotes, and write each " in it as ""`)
			continue
		}
		line, _ := reader.FieldPos(0)
		l.row(h, row, h.line+line)
	}
	return nil
}

func (l *loader) row(h header, row []string, line int) {
	var cells []strict.Node
	repeatsHeader := true
	for i, text := range row {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if i >= len(h.keys) || h.keys[i] == "" {
			l.report(line, fmt.Sprintf("column %d has no header, but holds %s; put quotes around a cell that holds %q", i+1, strict.Quote(text), h.delimiter))
			return
		}
		repeatsHeader = repeatsHeader && columnKey(text) == h.keys[i]
		cell := strict.Node{Kind: strict.Cell, Key: h.keys[i], Text: text, Line: line}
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
