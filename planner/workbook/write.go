package workbook

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"
)

// Table is what goes on one sheet.
type Table struct {
	Name    string
	Header  []string
	Len     int
	Cell    func(row, column int) string
	Numeric func(row, column int) bool // whether a cell that spells a number is one
}

// ErrTooWide says that a table cannot be a sheet.
var ErrTooWide = errors.New("more than the 16,384 columns that a sheet holds; export it as CSV")

// A sheet holds this many rows under its header. Tests lower it.
var mostRows = excelize.TotalRows - 1

// A cell holds 32,767 UTF-16 units, and an escaped byte takes seven.
const longestCell = excelize.TotalCellChars / 7

// Write writes each table as a sheet, in which text is stored as text and so is never a formula.
// What a sheet or a cell cannot hold goes on in another, which [Book.ReadJoined] joins to it again.
func Write(w io.Writer, tables []Table) error {
	file := excelize.NewFile()
	if len(tables) > 0 {
		if err := file.SetSheetName(file.GetSheetName(0), tables[0].Name); err != nil {
			return err
		}
	}
	return write(w, file, tables)
}

const blankSheet = `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData/></worksheet>`

// Rewrite writes the workbook with these tables in place of the sheets of their names, or else after
// the others. The book cannot be read afterwards.
func (b *Book) Rewrite(w io.Writer, tables []Table) error {
	for _, parts := range b.Joined() {
		if !slices.ContainsFunc(tables, func(t Table) bool { return t.Name == parts[0].Name }) {
			continue
		}
		// The sheet is blanked rather than deleted, so that what refers to it still does.
		folder, name := path.Split(parts[0].part)
		b.file.Pkg.Store(parts[0].part, []byte(blankSheet))
		b.file.Pkg.Delete(folder + "_rels/" + name + ".rels")
		// The list of formulas must not name any that are gone. Clearing one drops a list that is empty.
		b.file.CalcChain.C = nil
		err := b.file.SetCellFormula(parts[0].Name, "A1", "")
		for _, part := range parts[1:] {
			err = errors.Join(err, b.file.DeleteSheet(part.Name))
		}
		if err != nil {
			return err
		}
	}
	// Formulas in the other sheets may rest on what has changed.
	if err := b.file.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}); err != nil {
		return err
	}
	return write(w, b.file, tables)
}

func write(w io.Writer, file *excelize.File, tables []Table) error {
	defer func() { _ = file.Close() }() // it only removes temporary files
	out := writer{file: file}
	var err error
	if out.headerStyle, err = file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, NumFmt: textFormat}); err != nil {
		return err
	}
	if out.textStyle, err = file.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	for _, t := range tables {
		columns := columnsOf(t)
		if len(columns) > excelize.MaxColumns {
			return fmt.Errorf("%s has %w", t.Name, ErrTooWide)
		}
		for part := 0; part == 0 || part*mostRows < t.Len; part++ {
			if err := out.sheet(partName(t.Name, part), t, columns, part*mostRows); err != nil {
				return fmt.Errorf("writing the sheet %s: %w", t.Name, err)
			}
		}
	}
	return file.SetZipWriter(func(w io.Writer) excelize.ZipWriter { return zip.NewWriter(w) }).Write(w)
}

// The number format under which a cell stays text even when it is edited.
const textFormat = 49

type writer struct {
	file                   *excelize.File
	headerStyle, textStyle int
}

// column is a table's column, or a later part of its long cells.
type column struct{ index, part, width int }

func columnsOf(t Table) []column {
	var columns []column
	for i, name := range t.Header {
		longest := len(name)
		for row := range t.Len {
			longest = max(longest, len(t.Cell(row, i)))
		}
		for part := 0; part == 0 || part*longestCell < longest; part++ {
			columns = append(columns, column{i, part, min(max(longest+3, 10), 44)})
		}
	}
	return columns
}

// piece is one part of a long cell, cut between characters.
func piece(cell string, part int) string {
	cut := func(at int) int {
		for at < len(cell) && !utf8.RuneStart(cell[at]) {
			at++
		}
		return min(at, len(cell))
	}
	return cell[cut(part*longestCell):cut((part+1)*longestCell)]
}

// The library goes through every width for each cell, so columns beyond these share one.
const mostFitted = 64

func (w *writer) sheet(name string, t Table, columns []column, firstRow int) error {
	if _, err := w.file.NewSheet(name); err != nil { // unless it is there
		return err
	}
	fitted := columns[:min(len(columns), mostFitted)]
	if rest := columns[len(fitted):]; len(rest) > 0 {
		widest := slices.MaxFunc(rest, func(a, b column) int { return a.width - b.width })
		if err := w.file.SetSheetProps(name, &excelize.SheetPropsOptions{DefaultColWidth: new(float64(widest.width))}); err != nil {
			return err
		}
	}
	stream, err := w.file.NewStreamWriter(name)
	if err != nil {
		return err
	}
	cells := make([]any, len(columns))
	for i, c := range columns {
		cells[i] = excelize.Cell{StyleID: w.headerStyle, Value: textValue(partName(t.Header[c.index], c.part))}
	}
	for i, c := range slices.Backward(fitted) { // each width goes before those set earlier
		if err := stream.SetColWidth(i+1, i+1, float64(c.width)); err != nil {
			return err
		}
	}
	if err := stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	err = stream.SetRow("A1", cells)
	for row := firstRow; err == nil && row < min(t.Len, firstRow+mostRows); row++ {
		for i, c := range columns {
			cells[i] = w.value(piece(t.Cell(row, c.index), c.part), t.Numeric(row, c.index))
		}
		err = stream.SetRow("A"+strconv.Itoa(row-firstRow+2), cells)
	}
	if err != nil {
		return err
	}
	return stream.Flush()
}

// value stores a number as one only if it reads back letter for letter.
func (w *writer) value(cell string, numeric bool) any {
	if cell == "" {
		return nil
	}
	if numeric && strings.Trim(cell, "-.0123456789") == "" {
		if n, err := strconv.ParseFloat(cell, 64); err == nil && decimal(n) == cell {
			return n
		}
	}
	return excelize.Cell{StyleID: w.textStyle, Value: textValue(cell)}
}

// unfit matches what XML cannot hold, and the start of text that would be taken for its escape.
var unfit = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[0-9A-Fa-f]{4}`)

// textValue escapes what is unfit. The library would escape an escape again, so such text goes in runs that hold none whole.
func textValue(text string) any {
	if !unfit.MatchString(text) {
		return text
	}
	var runs []excelize.RichTextRun
	for run := range strings.SplitAfterSeq(unfit.ReplaceAllStringFunc(text, escape), "_") {
		runs = append(runs, excelize.RichTextRun{Text: run})
	}
	return runs
}

func escape(found string) string {
	char, size := utf8.DecodeRuneInString(found)
	return fmt.Sprintf("_x%04X_%s", char, found[size:])
}
