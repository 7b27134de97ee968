package workbook

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Content is a sheet's cells as text: numbers with a decimal point, dates like 2027-03-05 20:00:00,
// lengths of time like 36:30:00 and percentages with their sign.
type Content struct {
	Rows       [][]string // from row 1; each ends at its last filled cell
	HiddenRows int        // among them, that hold something
	Calculated int        // formulas that were saved without a value
	Repeated   int        // cells filled from a merged cell above them
}

// storedCell is a cell as the file has it.
type storedCell struct {
	row, column       int // from 1
	kind              string
	style             int
	value             []byte
	hasValue, formula bool
}

// sheetReader walks a sheet's XML. The library's own iterator tells neither a cell's format nor
// whether a formula has a value, and takes a damaged sheet for a short one.
type sheetReader struct {
	*Book
	Content
	sheet             Sheet
	cell              storedCell
	inValue, phonetic bool
	hidden, complete  bool
	merges            []string
}

// Read reads one sheet.
func (b *Book) Read(sheet Sheet) (Content, error) {
	r := sheetReader{Book: b, sheet: sheet}
	for decoder := xml.NewDecoder(bytes.NewReader(b.part(sheet.part))); ; {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			err = r.open(token)
		case xml.EndElement:
			err = r.close(token.Name.Local)
		case xml.CharData:
			if r.inValue {
				r.cell.value = append(r.cell.value, token...)
			}
		}
		switch {
		case errors.Is(err, io.EOF) && r.complete:
			err = r.fillMerged()
			return r.Content, err
		case errors.Is(err, io.EOF):
			return Content{}, io.ErrUnexpectedEOF
		case err != nil:
			return Content{}, err
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *sheetReader) open(element xml.StartElement) (err error) {
	switch c := &r.cell; element.Name.Local {
	case "row":
		c.row, c.column = c.row+1, 0
		r.hidden, _ = strconv.ParseBool(attribute(element, "hidden"))
		if number := attribute(element, "r"); number != "" {
			c.row, err = strconv.Atoi(number)
		}
	case "c":
		*c = storedCell{row: c.row, column: c.column + 1, kind: attribute(element, "t"), value: c.value[:0]}
		if style := attribute(element, "s"); style != "" {
			c.style, _ = strconv.Atoi(style)
		}
		if name := attribute(element, "r"); name != "" {
			c.column, c.row, err = excelize.CellNameToCoordinates(name)
		}
	case "f":
		c.formula = true
	case "rPh": // how the text is pronounced
		r.phonetic = true
	case "v", "t":
		r.inValue, c.hasValue = !r.phonetic, true
	case "mergeCell":
		r.merges = append(r.merges, attribute(element, "ref"))
	}
	return err
}

func (r *sheetReader) close(element string) error {
	switch element {
	case "v", "t":
		r.inValue = false
	case "rPh":
		r.phonetic = false
	case "worksheet":
		r.complete = true
	case "c":
		text, err := r.text()
		if err != nil || text == "" {
			return err
		}
		if r.hidden {
			r.HiddenRows, r.hidden = r.HiddenRows+1, false
		}
		return r.set(r.cell.row, r.cell.column, text)
	}
	return nil
}

// The bytes that a cell takes before its text.
const cellBytes = 16

func (r *sheetReader) set(row, column int, text string) error {
	if row < 1 || row > excelize.TotalRows || column < 1 || column > excelize.MaxColumns {
		return fmt.Errorf("it has a cell in row %d and column %d, beyond the limits of a sheet", row, column)
	}
	moreRows := max(0, row-len(r.Rows))
	r.Rows = append(r.Rows, make([][]string, moreRows)...)
	moreCells := max(0, column-len(r.Rows[row-1]))
	if r.budget -= int64(len(text) + cellBytes*(moreRows+moreCells)); r.budget < 0 {
		return ErrTooLarge
	}
	if row > 1 && r.Rows[row-1] == nil { // it is likely as long as the one before
		r.Rows[row-1] = make([]string, 0, len(r.Rows[row-2]))
	}
	r.Rows[row-1] = append(r.Rows[row-1], make([]string, moreCells)...)
	r.Rows[row-1][column-1] = text
	return nil
}

func (r *sheetReader) text() (string, error) {
	value, kind := string(r.cell.value), r.cell.kind
	if r.cell.formula && r.lacksValue(value) {
		value, kind = r.calculate(), ""
	}
	switch {
	case value == "":
		return "", nil
	case kind == "s":
		return r.sharedText(value)
	case kind == "b" && value == "0":
		return "FALSE", nil
	case kind == "b" && value == "1":
		return "TRUE", nil
	case kind != "" && kind != "n":
		return unescape(value), nil
	}
	var shown display
	if style := r.cell.style; 0 <= style && style < len(r.displays) {
		shown = r.displays[style]
	}
	if n, err := strconv.ParseFloat(value, 64); err == nil && !(math.Abs(n) < 1e300) {
		return "#NUM!", nil // as a spreadsheet shows an overflow
	} else if err == nil {
		properties := r.file.WorkBook.WorkbookPr
		value = shown.text(n, properties != nil && properties.Date1904)
	}
	return value, nil
}

// lacksValue reports whether a formula was never worked out. Some programs that write workbooks put
// a 0 for each, and ask for a calculation on opening.
func (r *sheetReader) lacksValue(value string) bool {
	settings := r.file.WorkBook.CalcPr
	stale := settings != nil && settings.FullCalcOnLoad != nil && *settings.FullCalcOnLoad
	return !r.cell.hasValue || value == "" && r.cell.kind != "str" || value == "0" && stale
}

func (r *sheetReader) sharedText(index string) (string, error) {
	if r.file.SharedStrings == nil { // the library loads them with the first row that it reads
		rows, err := r.file.Rows(r.sheet.Name)
		if err != nil {
			return "", err
		}
		if _, err := rows.Columns(); err != nil {
			return "", err
		}
	}
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if shared := r.file.SharedStrings; err == nil && shared != nil && 0 <= i && i < len(shared.SI) {
		return shared.SI[i].String(), nil
	}
	return "", fmt.Errorf("the text of row %d is missing", r.cell.row)
}

// escaped matches how a workbook spells a character that XML cannot hold.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(code string) string {
		char, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(char))
	})
}

// fillMerged repeats a cell that is merged over several rows in each of them that holds something else.
func (r *sheetReader) fillMerged() error {
	for _, area := range r.merges {
		first, last, _ := strings.Cut(area, ":")
		column, top, err := excelize.CellNameToCoordinates(first)
		_, bottom, errLast := excelize.CellNameToCoordinates(last)
		if err != nil || errLast != nil || top > len(r.Rows) || column > len(r.Rows[top-1]) || r.Rows[top-1][column-1] == "" {
			continue
		}
		for row := top + 1; row <= min(bottom, len(r.Rows)); row++ {
			if r.budget -= cellBytes; r.budget < 0 { // even an empty row takes time
				return ErrTooLarge
			}
			if slices.ContainsFunc(r.Rows[row-1], func(cell string) bool { return cell != "" }) {
				if err := r.set(row, column, r.Rows[top-1][column-1]); err != nil {
					return err
				}
				r.Repeated++
			}
		}
	}
	return nil
}
