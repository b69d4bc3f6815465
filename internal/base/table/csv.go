package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"ocena/internal/base/strict"
)

func (t *Table) openCSV(isHeader func([]string) bool) error {
	data, err := strict.ReadFile(t.Path, maxFileBytes)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return ErrEmpty
	}
	reader, err := strict.CSV(bytes.NewReader(data), isHeader)
	if err != nil {
		return err
	}
	titles, err := reader.Read()
	if failure, ok := errors.AsType[*csv.ParseError](err); ok {
		return strict.Problems{t.Problem(failure.StartLine, 0, quotingFlaw(failure))}
	}
	if err != nil {
		return err
	}
	line, _ := reader.FieldPos(0)
	t.setHeader(line, titles)
	// One title shows no delimiter.
	if len(titles) == 1 && extension(t.Path) == ".tsv" {
		reader.Comma = '\t'
		reader.TrimLeadingSpace = false
	}
	reader.ReuseRecord = true
	t.RowsHint = countRows(data)
	t.rows = func(each func(Row) error) error { return t.csvRows(reader, each) }
	return nil
}

// countRows counts the lines that hold something and end outside quotes.
func countRows(data []byte) (rows int) {
	quotes := 0
	for line := range bytes.Lines(data) {
		quotes += bytes.Count(line, []byte(`"`))
		if quotes%2 == 0 && len(bytes.Trim(line, ",;|\t\r\n ")) > 0 {
			rows++
		}
	}
	return rows
}

// ErrEmpty is the error of a text file that holds nothing.
var ErrEmpty = errors.New("the file is empty")

func quotingFlaw(failure *csv.ParseError) string {
	return failure.Err.Error() + `; put the whole cell in quotes, and write each " in it as ""`
}

func (t *Table) csvRows(reader *csv.Reader, each func(Row) error) error {
	for {
		texts, err := reader.Read()
		var row Row
		failure, malformed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case malformed:
			row = Row{Line: failure.StartLine, Flaw: quotingFlaw(failure)}
		case err != nil:
			return err
		default:
			line, _ := reader.FieldPos(0)
			row = t.gridRow(line, texts, nil)
			row.Flaw = t.overflow(row, reader.Comma)
		}
		if row.Cells == nil && row.Flaw == "" {
			continue
		}
		if err := each(row); err != nil {
			return err
		}
	}
}

// overflow finds a value past the header's end, where a delimiter without quotes pushes it.
func (t *Table) overflow(row Row, delimiter rune) string {
	for _, cell := range row.Cells {
		if cell.Column > len(t.Columns) {
			const format = "column %d has no header, but holds %s; put quotes around a cell that holds %q"
			return fmt.Sprintf(format, cell.Column, strict.Quote(cell.Text), delimiter)
		}
	}
	return ""
}
