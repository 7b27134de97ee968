// Package csvio reads a plan's tables from CSV as people save it, and writes them back out.
package csvio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"headroom/planner"
)

// File is a file's name and content.
type File struct {
	Name string
	Data []byte
	// Open gives the content in place of Data, to a format that streams. See [File.Stream].
	Open func() (io.ReadCloser, error)
	// Sheet names the workbook's sheet that this is. See [Workbook.Sheet].
	Sheet string
}

// Sheet is a CSV file's cells from its header down, trimmed and with the empty rows left out.
type Sheet struct {
	Columns   []*planner.Cells // named as in the file
	Origin    planner.Origin
	Separator rune

	stored bool // in a workbook, whose numbers have decimal points whatever its text has
}

// ReadSheet decodes a file and finds its separator and header: those that give the most cells for
// which isColumn holds. Without any such cell there is no sheet.
func ReadSheet(file File, isColumn func(header string) bool) (*Sheet, planner.Problems) {
	text, problems := file.checkedText(nil)
	if problems != nil {
		return nil, problems
	}
	header := findHeader(text, file.separators(), isColumn)
	if header.known == 0 {
		return nil, nil
	}
	return file.parse(text, header)
}

func (f File) separators() string {
	if f.Sheet != "" {
		return ","
	}
	return ",;\t|"
}

func (f File) parse(text []byte, at headerPlace) (*Sheet, planner.Problems) {
	sheet, problems := parse(f.Name, text, at)
	if sheet == nil || f.Sheet == "" {
		return sheet, problems
	}
	sheet.stored = true
	for i, cells := range sheet.Columns {
		if cells.Name = strings.ReplaceAll(cells.Name, sheetBreak, "\n"); strings.Contains(cells.Joined(), sheetBreak) {
			sheet.Columns[i] = cells.Map(func(_ int, cell string) string { return strings.TrimSpace(strings.ReplaceAll(cell, sheetBreak, "\n")) })
		}
	}
	return sheet, problems
}

// decode returns the data itself if that is plain UTF-8 already.
func decode(data []byte) (text []byte, err error) {
	if text = data; !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\ufeff")) {
		text, _, err = transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	}
	if bytes.IndexByte(text, '\n') < 0 { // Excel's "CSV (Macintosh)" ends its lines with CR alone
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, err
}

func notText(file File) planner.Problems {
	return planner.Problems{{File: file.Name, Message: `is not UTF-8 text; save it as "CSV UTF-8"`}}
}

// Short rows are padded to the header's width, which must not blow a small file up.
const maxPadding = 50_000_000

// The first rows show how much room the columns will need.
const rowsSampled = 2000

// parse reads the rows below a header. A faulty row is kept as far as it goes, so that what refers
// to its name is not at fault too.
func parse(name string, text []byte, at headerPlace) (*Sheet, planner.Problems) {
	sheet := &Sheet{Origin: planner.Origin{File: name, Lines: []int32{}}, Separator: at.separator}
	var problems planner.Problems
	var header []string
	var columns []planner.CellsBuilder
	text = text[at.offset:]
	r := recordsIn(text, at.separator)
	for padding := 0; ; {
		record, line, err := r.next()
		if line += at.line; errors.Is(err, io.EOF) {
			break
		}
		filled := trimCells(record)
		if err != nil {
			problems.Add(planner.Problem{File: name, Line: line,
				Message: `has a stray or unclosed quote mark; put the whole cell in quotes and double each " inside it`})
		} else if header != nil && filled > len(header) {
			problems.Add(planner.Problem{File: name, Line: line, Value: record[filled-1],
				Message: fmt.Sprintf("is in cell %d, but the header has %d; put a cell that holds a %q in quotes", filled, len(header), at.separator)})
		}
		switch {
		case header == nil && err != nil:
			return nil, problems
		case header == nil:
			header, columns = slices.Clone(record), make([]planner.CellsBuilder, len(record))
		case filled > 0:
			if padding += max(0, len(header)-len(record)); padding > maxPadding {
				return nil, planner.Problems{{File: name, Message: "has rows far shorter than its header, beyond the limit of 50 million missing cells"}}
			}
			addRow(columns, record)
			if sheet.Origin.Lines = append(sheet.Origin.Lines, int32(line)); len(sheet.Origin.Lines) == rowsSampled && padding == 0 {
				rest := 1.25 * float64(int64(len(text))-r.InputOffset()) / float64(r.InputOffset())
				sheet.Origin.Lines = slices.Grow(sheet.Origin.Lines, int(rest*rowsSampled))
				for i := range columns {
					columns[i].Reserve(rest)
				}
			}
		}
	}
	for i := range columns {
		if cells := columns[i].Cells(cmp.Or(header[i], fmt.Sprintf("column %d", i+1))); header[i] != "" || cells.Joined() != "" {
			sheet.Columns = append(sheet.Columns, cells)
		}
	}
	return sheet, problems
}

// trimCells trims each cell, and returns how many there are up to the last that is filled.
func trimCells(record []string) (filled int) {
	for i, cell := range record {
		if record[i] = unguard(strings.TrimSpace(cell)); record[i] != "" {
			filled = i + 1
		}
	}
	return filled
}

func addRow(columns []planner.CellsBuilder, record []string) {
	for i := range columns {
		if i < len(record) {
			columns[i].Add(record[i])
		} else {
			columns[i].Add("")
		}
	}
}

func firstRow(cells *planner.Cells, match func(cell string) bool) int {
	for row := range cells.Len() {
		if match(cells.At(row)) {
			return row
		}
	}
	return -1
}
