// Package csvio reads a plan's tables from CSV as people save it, and writes them back out.
package csvio

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"headroom/planner"
)

// File is a file's name and content.
type File struct {
	Name string
	Data []byte
}

// Sheet is a CSV file's cells from its header down, trimmed and with the empty rows left out.
type Sheet struct {
	Columns   []*planner.Cells // named as in the file
	Origin    planner.Origin
	Separator rune
}

// ReadSheet decodes a file and finds its separator and header: those that give the most cells for
// which isColumn holds. Without any such cell there is no sheet.
func ReadSheet(file File, isColumn func(header string) bool) (*Sheet, planner.Problems) {
	text, err := decode(file.Data)
	if err != nil {
		return nil, planner.Problems{{File: file.Name, Message: `is not UTF-8 text; save it as "CSV UTF-8"`}}
	}
	header := findHeader(text, isColumn)
	if header.known == 0 {
		return nil, nil
	}
	return parse(file.Name, text, header)
}

func decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	return text, err
}

// headerPlace is where a table starts in its file.
type headerPlace struct {
	offset, line int
	separator    rune
	known, words int
}

// A title and some notes may stand above the header, but not pages of them.
const linesSearched = 30

func findHeader(text []byte, isColumn func(string) bool) headerPlace {
	var best headerPlace
	offset, number, searched := 0, 0, 0
	for line := range bytes.Lines(text) {
		for _, separator := range ",;\t|" {
			if separator != ',' && !bytes.ContainsRune(line, separator) {
				continue
			}
			place := headerPlace{offset: offset, line: number, separator: separator}
			r := newReader(line, separator)
			r.LazyQuotes = true
			cells, _ := r.Read()
			for _, cell := range cells[:min(len(cells), 200)] {
				if cell = strings.TrimSpace(cell); cell != "" && (cell[0] < '0' || cell[0] > '9') {
					if place.words++; isColumn(cell) {
						place.known++
					}
				}
			}
			if cmp.Or(place.known-best.known, place.words-best.words) > 0 {
				best = place
			}
		}
		offset, number = offset+len(line), number+1
		if len(bytes.Trim(line, ",;|\t\r\n ")) > 0 {
			searched++
		}
		if best.known >= 3 || searched == linesSearched {
			break
		}
	}
	return best
}

func newReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // with tabs it would swallow empty cells
	return r
}

// Short rows are padded to the header's width, which must not blow a small file up.
const maxPadding = 50_000_000

func parse(name string, text []byte, at headerPlace) (*Sheet, planner.Problems) {
	sheet := &Sheet{Origin: planner.Origin{File: name, Lines: []int32{}}, Separator: at.separator}
	var problems planner.Problems
	var header []string
	var columns []planner.CellsBuilder
	r := newReader(text[at.offset:], at.separator)
	for padding := 0; ; {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if fault := (*csv.ParseError)(nil); errors.As(err, &fault) {
			problems.Add(planner.Problem{File: name, Line: at.line + fault.StartLine,
				Message: `has a stray or unclosed quote mark; put the whole cell in quotes and double each " inside it`})
			if header == nil {
				return nil, problems
			}
			continue
		}
		filled := 0
		for i, cell := range record {
			if record[i] = unguard(strings.TrimSpace(cell)); record[i] != "" {
				filled = i + 1
			}
		}
		line, _ := r.FieldPos(0)
		switch {
		case header == nil:
			header, columns = slices.Clone(record), make([]planner.CellsBuilder, len(record))
		case filled > len(header):
			problems.Add(planner.Problem{File: name, Line: at.line + line, Value: record[filled-1],
				Message: fmt.Sprintf("is in cell %d, but the header has %d; put a cell that holds a %q in quotes", filled, len(header), at.separator)})
		case filled > 0:
			for i := range columns {
				if i < len(record) {
					columns[i].Add(record[i])
				} else {
					columns[i].Add("")
					padding++
				}
			}
			sheet.Origin.Lines = append(sheet.Origin.Lines, int32(at.line+line))
		}
		if padding > maxPadding {
			return nil, planner.Problems{{File: name, Message: "has rows far shorter than its header, beyond the limit of 50 million missing cells"}}
		}
	}
	for i := range columns {
		if cells := columns[i].Cells(cmp.Or(header[i], fmt.Sprintf("column %d", i+1))); header[i] != "" || !isBlank(cells) {
			sheet.Columns = append(sheet.Columns, cells)
		}
	}
	return sheet, problems
}

func isBlank(cells *planner.Cells) bool {
	return firstRow(cells, func(cell string) bool { return cell != "" }) < 0
}

func firstRow(cells *planner.Cells, match func(cell string) bool) int {
	for row := range cells.Len() {
		if match(cells.At(row)) {
			return row
		}
	}
	return -1
}

// ReadExact reads back what [Write] wrote, with no guessing, so that stored tables open as they
// were saved whatever import learns later.
func ReadExact(schema *planner.Schema, text []byte) (*planner.Table, error) {
	sheet, problems := parse(schema.Name+".csv", text, headerPlace{separator: ','})
	if len(problems) > 0 {
		return nil, problems
	}
	return &planner.Table{Schema: schema, Columns: sheet.Columns}, nil
}
