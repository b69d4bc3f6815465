package strict

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// ErrNoHeader is the error of a CSV file in which no row names the columns.
var ErrNoHeader = errors.New("no row is a header")

// MaxRowsBeforeHeader bounds the search, which tries each line in several ways.
const MaxRowsBeforeHeader = 1000

const delimiters = ",;\t|"

// CSV reads a table however a spreadsheet saved it: with commas, semicolons,
// tabs or bars, with any line ending, and below a title or empty rows. The
// reader's first row is the header: the first that isHeader accepts, or if that
// is nil, the first that is not empty. Its line numbers are those of the file.
func CSV(r io.Reader, isHeader func(row []string) bool) (*csv.Reader, error) {
	lines, err := withNewlines(r)
	if err != nil {
		return nil, err
	}
	for skipped, tried := 0, 0; tried < MaxRowsBeforeHeader; skipped++ {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if line == "" {
			break
		}
		if strings.Trim(line, delimiters+" \r\n") == "" {
			continue
		}
		tried++
		row := line
		if strings.Count(line, `"`)%2 == 1 { // a title goes on in the next line
			more, _ := lines.Peek(lines.Size())
			row += string(more)
		}
		if delimiter, found := headerDelimiter(row, isHeader); found {
			// The reader passes over empty lines, but counts them.
			head := strings.NewReader(strings.Repeat("\n", skipped) + line)
			return newCSVReader(io.MultiReader(head, lines), delimiter), nil
		}
	}
	return nil, ErrNoHeader
}

// withNewlines mends a file from an old Mac, whose lines end with CR alone, and
// which would otherwise be one long header.
func withNewlines(r io.Reader) (*bufio.Reader, error) {
	rest := bufio.NewReader(r)
	first, err := rest.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	whole := bufio.NewReader(io.MultiReader(bytes.NewReader(first), rest))
	if !bytes.Contains(bytes.TrimRight(first, "\r\n"), []byte("\r")) {
		return whole, nil
	}
	data, err := io.ReadAll(whole)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	return bufio.NewReader(strings.NewReader(text)), err
}

// headerDelimiter is the first delimiter that cuts the line into a header.
func headerDelimiter(line string, isHeader func([]string) bool) (delimiter rune, found bool) {
	for _, delimiter := range delimiters {
		reader := newCSVReader(strings.NewReader(line), delimiter)
		reader.LazyQuotes = true
		row, _ := reader.Read() // with the wrong delimiter it need not parse
		if len(row) > 1 && (isHeader == nil || isHeader(row)) {
			return delimiter, true
		}
	}
	row, _ := newCSVReader(strings.NewReader(line), ',').Read()
	return ',', isHeader == nil || isHeader(row) // a table of one column
}

func newCSVReader(r io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}
