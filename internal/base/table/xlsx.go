package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"ocena/internal/base/plain"
	"ocena/internal/base/strict"
)

// maxUnpackedBytes bounds a workbook's parts, and apart from them its cells' text, which may repeat one string.
const maxUnpackedBytes = 256 << 20

// A part takes many times its size in memory, so a small file must not unpack to a large one.
const (
	maxUnpackedRatio  = 100
	unpackedAllowance = 4 << 20
)

func (t *Table) openWorkbook(sheet string, isHeader func([]string) bool) (err error) {
	defer catchDamage(&err)
	book, err := readWorkbook(t.Path)
	if err != nil {
		return err
	}
	names, err := candidateSheets(book, sheet)
	if err != nil {
		return err
	}
	var matching []string
	for _, name := range names {
		line, titles, err := findHeader(book, name, isHeader)
		if err != nil {
			return err
		}
		if line == 0 {
			continue
		}
		if matching == nil {
			t.Sheet = name
			t.setHeader(line, titles)
		}
		matching = append(matching, name)
	}
	t.rows = func(each func(Row) error) error {
		t.rows = nil // which lets go of the workbook once it is read
		return t.sheetRows(book, each)
	}
	switch {
	case matching == nil:
		return ErrNoHeader
	case len(matching) > 1:
		return &SheetsError{matching}
	}
	return nil
}

// SheetsError means that several of a workbook's sheets have the header.
type SheetsError struct{ Sheets []string }

func (e *SheetsError) Error() string {
	return "several sheets have these columns, so set sheet to one of " + quoted(e.Sheets)
}

func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = strict.Quote(name)
	}
	return plain.List(list)
}

// catchDamage is for the library, which trusts the indexes that it finds in a file.
func catchDamage(err *error) {
	if failure := recover(); failure != nil {
		*err = damaged(failure)
	}
}

func damaged(cause any) error {
	return fmt.Errorf("the workbook is damaged (%v); open it in a spreadsheet program and save it again", cause)
}

func readWorkbook(path string) (*excelize.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxFileBytes:
		return nil, errors.New("the file is over the limit of " + strict.Size(maxFileBytes))
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, errors.New("the file is a Git LFS pointer; fetch the workbook with `git lfs pull`")
	case !bytes.HasPrefix(data, []byte("PK")):
		return nil, errors.New("this is no .xlsx workbook, or it has a password; save it as .xlsx without one")
	}
	limit := min(maxUnpackedBytes, unpackedAllowance+maxUnpackedRatio*int64(len(data)))
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		// With both limits alike nothing goes to temporary files, so the workbook needs no closing.
		UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit,
		// The default date format is the viewer's own, so the file does not say how it looks.
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil && strings.Contains(err.Error(), "unzip size exceeds") {
		const format = "unpacked, the workbook is over the limit of %s, or of %d times its size; save it as CSV"
		return nil, fmt.Errorf(format, strict.Size(maxUnpackedBytes), maxUnpackedRatio)
	}
	if err != nil {
		return nil, damaged(err)
	}
	keepAllDigits(book)
	return book, nil
}

// keepAllDigits takes the General format off the styles, as it would show 123456789012 as 1.23456789E+11.
func keepAllDigits(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	general := map[int]bool{0: true}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			general[format.NumFmtID] = strings.EqualFold(format.FormatCode, "General")
		}
	}
	const noFormat = -1
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil || general[*style.NumFmtID] {
			book.Styles.CellXfs.Xf[i].NumFmtID = new(noFormat)
		}
	}
}

// candidateSheets is the sheet that is named, or else all that are not hidden.
func candidateSheets(book *excelize.File, wanted string) ([]string, error) {
	names := book.GetSheetList()
	if len(names) == 0 {
		return nil, damaged("it has no sheet")
	}
	if wanted == "" {
		return slices.DeleteFunc(names, func(name string) bool {
			visible, _ := book.GetSheetVisible(name) // a bad name is reported when the sheet is read
			return !visible
		}), nil
	}
	at := slices.Index(names, wanted)
	if at < 0 {
		at = slices.IndexFunc(names, func(name string) bool { return Fold(name) == Fold(wanted) })
	}
	if at < 0 {
		return nil, fmt.Errorf("no sheet is named %s; the sheets are %s", strict.Quote(wanted), quoted(names))
	}
	return names[at : at+1], nil
}

// findHeader gives the line 0 for a sheet that has none.
func findHeader(book *excelize.File, sheet string, isHeader func([]string) bool) (int, []string, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return 0, nil, damaged(err)
	}
	for line := 1; line <= strict.MaxRowsBeforeHeader && rows.Next(); line++ {
		texts, err := rows.Columns()
		if err != nil {
			return 0, nil, damaged(err)
		}
		if len(texts) > 0 && isHeader(texts) {
			return line, texts, nil
		}
	}
	return 0, nil, nil
}

func (t *Table) sheetRows(book *excelize.File, each func(Row) error) error {
	reader, err := newSheetReader(book, t)
	if err != nil {
		return err
	}
	t.RowsHint = reader.survey.filledRows
	for line := 1; ; line++ {
		texts, flaws, err := reader.read(line)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if line <= t.Line {
			continue
		}
		row := t.gridRow(line, texts, flaws)
		if row.Cells == nil {
			continue
		}
		if err := each(row); err != nil {
			return err
		}
	}
}

// sheetReader joins the library's texts with what the survey found.
type sheetReader struct {
	table  *Table
	rows   *excelize.Rows
	survey *survey
	// open are the merged ranges that reach the current row.
	open  []merged
	bytes int
}

func newSheetReader(book *excelize.File, t *Table) (r *sheetReader, err error) {
	defer catchDamage(&err)
	r = &sheetReader{table: t}
	if r.survey, err = surveySheet(book, t.Sheet); err != nil {
		return nil, err
	}
	if r.rows, err = book.Rows(t.Sheet); err != nil {
		return nil, damaged(err)
	}
	return r, nil
}

// read gives the next row, which is on that line, and its cells' flaws by column.
func (r *sheetReader) read(line int) (texts []string, flaws map[int]string, err error) {
	defer catchDamage(&err)
	if !r.rows.Next() {
		if err := r.rows.Error(); err != nil {
			return nil, nil, damaged(err)
		}
		return nil, nil, io.EOF
	}
	if texts, err = r.rows.Columns(); err != nil {
		return nil, nil, damaged(err)
	}
	r.open = slices.DeleteFunc(r.open, func(m merged) bool { return m.bottom < line })
	r.open = append(r.open, r.survey.merges[line]...)
	filled := slices.ContainsFunc(texts, func(text string) bool { return strings.TrimSpace(text) != "" })
	flaws = r.survey.flaws[line]
	// A row with nothing of its own is blank, whatever reaches into it from above.
	for i := 0; filled && i < len(r.open); i++ {
		texts, flaws = r.open[i].fill(r.table, line, texts, flaws)
	}
	for _, text := range texts {
		r.bytes += len(text)
	}
	if r.bytes > maxUnpackedBytes {
		return nil, nil, errors.New("the sheet's cells are over the limit of " + strict.Size(maxUnpackedBytes))
	}
	return texts, flaws, nil
}
