package table

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxCells bounds the work on a sheet. It counts empty cells to the left of a value, and those in merged ranges.
const maxCells = 50_000_000

// survey is what the library's row reader does not tell: it gives a formula without a value as an empty cell,
// and ends a damaged sheet as if it were whole. Its other readers do tell, but hold all cells in memory.
type survey struct {
	// flaws are by line, then column, and merges by their first line.
	flaws  map[int]map[int]string
	merges map[int][]merged
	// filledRows are those with a value or a formula.
	filledRows int

	// recalculates means that the writer left formulas to whoever opens the file.
	recalculates bool
	cells        int
	line, column int
	counted      int // the current row's part of cells
	cell         surveyedCell
}

type surveyedCell struct {
	kind, value       string
	formula, hasValue bool
}

func surveySheet(book *excelize.File, sheet string) (*survey, error) {
	content, err := sheetPart(book, sheet)
	if err != nil {
		return nil, damaged(err)
	}
	s := &survey{flaws: map[int]map[int]string{}, merges: map[int][]merged{}}
	if calc := book.WorkBook.CalcPr; calc != nil && calc.FullCalcOnLoad != nil {
		s.recalculates = *calc.FullCalcOnLoad
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = book.CharsetReader
	inValue := false
	for s.cells <= maxCells {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return s, nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			inValue = token.Name.Local == "v"
			err = s.start(token)
		case xml.CharData:
			if inValue && s.cell.value == "" {
				s.cell.value = string(token)
			}
		case xml.EndElement:
			inValue = false
			s.end(token.Name.Local)
		}
		if err != nil {
			return nil, damaged(err)
		}
	}
	return nil, fmt.Errorf("the sheet is over the limit of %d cells", maxCells)
}

// sheetPart is a sheet's XML.
func sheetPart(book *excelize.File, sheet string) ([]byte, error) {
	part := func(name string) []byte {
		content, _ := book.Pkg.Load(name)
		data, _ := content.([]byte)
		return data
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	if err := xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &links); err != nil {
		return nil, fmt.Errorf("its list of sheets: %w", err)
	}
	for _, entry := range book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if entry.Name != sheet || entry.ID != link.ID {
				continue
			}
			name, absolute := strings.CutPrefix(link.Target, "/")
			if !absolute {
				name = path.Join("xl", name)
			}
			if content := part(name); content != nil {
				return content, nil
			}
		}
	}
	return nil, errors.New("the sheet is missing")
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *survey) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		previous := s.line
		s.line++
		s.column = 0
		s.counted = 0
		if number := attribute(element, "r"); number != "" {
			s.line, err = strconv.Atoi(number)
		}
		if s.line <= previous {
			return fmt.Errorf("the row after row %d is out of order", previous)
		}
	case "c":
		previous := s.column
		s.column++
		s.cell = surveyedCell{kind: attribute(element, "t")}
		if name := attribute(element, "r"); name != "" {
			s.column, _, err = excelize.CellNameToCoordinates(name)
		}
		if s.column <= previous {
			return fmt.Errorf("a cell of row %d is out of order", s.line)
		}
	case "f":
		s.cell.formula = true
	case "v", "is":
		s.cell.hasValue = true
	case "mergeCell":
		return s.addMerge(attribute(element, "ref"))
	}
	return err
}

func (s *survey) end(name string) {
	if name != "c" {
		return
	}
	if s.cell.formula || s.cell.hasValue {
		if s.counted == 0 {
			s.filledRows++
		}
		s.cells += s.column - s.counted
		s.counted = s.column
	}
	flaw := s.cell.flaw(s.recalculates)
	if flaw == "" {
		return
	}
	if s.flaws[s.line] == nil {
		s.flaws[s.line] = map[int]string{}
	}
	s.flaws[s.line][s.column] = flaw
}

func (c surveyedCell) flaw(recalculates bool) string {
	const noValue = "its formula has no stored value; have a spreadsheet program recalculate the file and save it"
	numeric := c.kind == "" || c.kind == "n"
	switch {
	case c.kind == "e":
		return errorFlaw(c.value)
	case c.formula && (!c.hasValue || numeric && c.value == ""):
		return noValue
	// XlsxWriter stores 0 for every formula.
	case c.formula && recalculates && numeric && c.value == "0":
		return noValue
	case !numeric:
		return ""
	}
	if number, _ := strconv.ParseFloat(c.value, 64); math.Abs(number) >= 1e15 {
		return "it is a number of over 15 digits, which a workbook rounds; format it as text, and enter it again"
	}
	return ""
}

func (s *survey) addMerge(ref string) error {
	first, last, isRange := strings.Cut(ref, ":")
	if !isRange {
		return nil
	}
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if firstErr != nil || lastErr != nil || right < left || bottom < top {
		return fmt.Errorf("%.20q is no range of cells", ref)
	}
	s.cells += max(0, min(bottom, s.line)-top+1) * right
	s.merges[top] = append(s.merges[top], merged{top: top, left: left, bottom: bottom, right: right})
	return nil
}
