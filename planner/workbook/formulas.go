package workbook

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/efp"
	"github.com/xuri/excelize/v2"
)

// NoValue stands for a formula that was saved without its value, and could not be worked out.
const NoValue = "#NOVALUE!"

// The library sets no bound on a formula's time or memory, so these do, for a whole workbook.
const (
	mostFormulas   = 20_000
	mostSheetCells = 2_000_000 // up to the last row and column of any sheet
	mostCellsRead  = 20_000_000
	mostBlankCells = 100_000 // in one range that is larger than the sheets
)

// bounded are functions that take time in step with their ranges, and never make text longer.
var bounded = strings.Fields(`SUM SUMIF SUMIFS SUMPRODUCT PRODUCT MIN MAX AVERAGE MEDIAN COUNT COUNTA COUNTIF COUNTIFS
	ABS INT MOD POWER SQRT ROUND ROUNDUP ROUNDDOWN CEILING FLOOR IF IFS IFERROR AND OR NOT TRUE FALSE ISBLANK ISNUMBER
	VLOOKUP HLOOKUP INDEX MATCH DATE TIME LEFT RIGHT MID LEN TRIM LOWER UPPER VALUE`)

func (r *sheetReader) calculate() (value string) {
	defer func() {
		if recover() != nil { // the library indexes what a damaged formula lacks
			value = NoValue
		}
	}()
	at := place{r.cell.row, r.cell.column}
	if !r.formulas().isBounded(at) {
		return NoValue
	}
	value, err := r.file.CalcCellValue(r.sheet.Name, at.name(), excelize.Options{RawCellValue: true})
	if err != nil {
		return NoValue
	}
	r.Calculated++
	return value
}

// HasFormulas errs on the side of yes, as a cell's text may look like one.
func (b *Book) HasFormulas(sheet Sheet) bool {
	return slices.ContainsFunc([]string{"<f>", "<f ", ":f>", ":f "}, func(tag string) bool { return bytes.Contains(b.part(sheet.part), []byte(tag)) })
}

// place is a cell of every sheet at once, which errs on the side of refusing.
type place struct{ row, column int }

func (p place) name() string {
	name, _ := excelize.CoordinatesToCellName(p.column, p.row) // the library refuses the blank of a bad place
	return name
}

// formulas tells which of a workbook's are safe to work out.
type formulas struct {
	file      *excelize.File
	sheetsAt  map[place][]string  // that have a formula there; nil if the workbook is past the limits
	named     map[string][]string // what each defined name refers to
	verdicts  map[place]bool
	last      place
	count     int
	cellsRead int
}

func (b *Book) findFormulas() *formulas {
	f := &formulas{file: b.file, sheetsAt: map[place][]string{}, named: map[string][]string{}, verdicts: map[place]bool{}}
	for _, name := range b.file.GetDefinedName() {
		f.named[name.Name] = append(f.named[name.Name], name.RefersTo)
	}
	for _, sheet := range b.Sheets {
		if !f.add(sheet.Name, b.part(sheet.part)) {
			return &formulas{}
		}
	}
	return f
}

// add takes in a sheet, and reports whether the workbook is still within the limits.
func (f *formulas) add(name string, sheet []byte) bool {
	var walk sheetReader
	for decoder := xml.NewDecoder(bytes.NewReader(sheet)); ; {
		token, err := decoder.RawToken()
		if element, opens := token.(xml.StartElement); opens {
			err = walk.open(element)
			at := place{walk.cell.row, walk.cell.column}
			if f.last = (place{max(f.last.row, at.row), max(f.last.column, at.column)}); element.Name.Local == "f" {
				f.sheetsAt[at], f.count = append(f.sheetsAt[at], name), f.count+1
			}
		}
		if err != nil || f.count > mostFormulas || f.last.row > mostSheetCells/max(1, f.last.column) {
			return errors.Is(err, io.EOF)
		}
	}
}

// isBounded follows a formula's references too, as the library works those out again.
func (f *formulas) isBounded(at place) bool {
	if verdict, known := f.verdicts[at]; known || f.sheetsAt[at] == nil {
		return verdict || f.sheetsAt != nil && !known
	}
	f.verdicts[at] = true // for a range that holds the formula's own place
	for _, sheet := range f.sheetsAt[at] {
		text, err := f.file.GetCellFormula(sheet, at.name())
		if parser := efp.ExcelParser(); err != nil || slices.ContainsFunc(parser.Parse(text), f.isUnbounded) {
			clear(f.verdicts) // some may rest on this one's being bounded
			f.verdicts[at] = false
			return false
		}
	}
	return true
}

func (f *formulas) isUnbounded(token efp.Token) bool {
	switch {
	case token.TType == efp.TokenTypeFunction && token.TSubType == efp.TokenSubTypeStart:
		return !slices.Contains(bounded, strings.TrimPrefix(strings.ToUpper(token.TValue), "_XLFN."))
	case token.TSubType != efp.TokenSubTypeRange:
		return token.TSubType == efp.TokenSubTypeConcatenation
	}
	return f.readsUnbounded(token.TValue) || slices.ContainsFunc(f.named[token.TValue], f.readsUnbounded)
}

func (f *formulas) readsUnbounded(reference string) bool {
	from, to := f.corners(reference)
	cells := (to.row - from.row + 1) * (to.column - from.column + 1)
	if cells > max(f.last.row*f.last.column, mostBlankCells) {
		return true
	}
	if f.cellsRead += cells; f.cellsRead > mostCellsRead {
		return true
	}
	for row := from.row; row <= to.row; row++ {
		for column := from.column; column <= to.column; column++ {
			if !f.isBounded(place{row, column}) {
				return true
			}
		}
	}
	return false
}

// corners bounds the cells that the library goes through for a reference. It stops whole rows and
// columns where the sheet does, but not at the rows or columns that they name.
func (f *formulas) corners(reference string) (from, to place) {
	from = place{excelize.TotalRows, excelize.MaxColumns}
	for end := range strings.SplitSeq(strings.ReplaceAll(reference, "$", ""), ":") {
		first, last := f.span(end[strings.LastIndexByte(end, '!')+1:])
		from, to = place{min(from.row, first.row), min(from.column, first.column)}, place{max(to.row, last.row), max(to.column, last.column)}
	}
	return from, to
}

// span is the cells of one end of a reference: a cell, a column or a row. Anything else is taken for all of a sheet.
func (f *formulas) span(end string) (first, last place) {
	if column, row, err := excelize.CellNameToCoordinates(end); err == nil {
		return place{row, column}, place{row, column}
	}
	if column, err := excelize.ColumnNameToNumber(end); err == nil {
		return place{1, column}, place{f.last.row, column}
	}
	if row, err := strconv.Atoi(end); err == nil && 0 < row && row <= excelize.TotalRows {
		return place{row, 1}, place{row, f.last.column}
	}
	return place{1, 1}, f.last
}
