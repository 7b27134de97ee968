package planner

import (
	"slices"
	"strings"
)

// Cells is one column of text. The cells share a single string, so that millions of curve points
// cost the garbage collector nothing to scan.
type Cells struct {
	Name    string // a declared column's canonical name, or an extra column's header
	Written string // the header as its file spelt it, if that differs
	Unclear bool   // import could not tell its unit, so no check may rest on its numbers
	text    string
	ends    []uint32
}

// At returns the cell in a row. A nil column is blank throughout.
func (c *Cells) At(row int) string {
	if c == nil {
		return ""
	}
	if row == 0 {
		return c.text[:c.ends[0]]
	}
	return c.text[c.ends[row-1]:c.ends[row]]
}

// Len is the number of rows.
func (c *Cells) Len() int { return len(c.ends) }

// Joined is every cell run together, for a quick search of the whole column.
func (c *Cells) Joined() string { return c.text }

// Map returns the column with each cell rewritten, or c itself if none changed.
func (c *Cells) Map(rewrite func(row int, cell string) string) *Cells {
	var out *CellsBuilder
	for row := range c.ends {
		cell := rewrite(row, c.At(row))
		if out == nil && cell != c.At(row) {
			out = &CellsBuilder{}
			for earlier := range row {
				out.Add(c.At(earlier))
			}
		}
		if out != nil {
			out.Add(cell)
		}
	}
	if out == nil {
		return c
	}
	cells := out.Cells(c.Name)
	cells.Written, cells.Unclear = c.Written, c.Unclear
	return cells
}

func (c *Cells) equal(other *Cells) bool {
	return c == other || c != nil && other != nil && c.text == other.text && slices.Equal(c.ends, other.ends)
}

func anyFilled(columns []*Cells, row int) bool {
	return slices.ContainsFunc(columns, func(c *Cells) bool { return c.At(row) != "" })
}

// CellsBuilder collects a column, top to bottom.
type CellsBuilder struct {
	text strings.Builder
	ends []uint32
}

// Add appends a cell.
func (b *CellsBuilder) Add(cell string) {
	b.text.WriteString(cell)
	b.ends = append(b.ends, uint32(b.text.Len()))
}

// Reserve makes room for a multiple of what has been added so far.
func (b *CellsBuilder) Reserve(times float64) {
	b.text.Grow(int(float64(b.text.Len()) * times))
	b.ends = slices.Grow(b.ends, int(float64(len(b.ends))*times))
}

// Cells returns the finished column.
func (b *CellsBuilder) Cells(name string) *Cells {
	return &Cells{Name: name, text: b.text.String(), ends: b.ends}
}

func makeCells(name string, rows int, cell func(row int) string) *Cells {
	var b CellsBuilder
	for row := range rows {
		b.Add(cell(row))
	}
	return b.Cells(name)
}
