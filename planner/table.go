package planner

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
)

// Table is one table of a plan, as text. It is immutable: an edit returns a new table that shares
// the columns it did not touch.
type Table struct {
	Schema  *Schema
	Columns []*Cells
	Origin  Origin

	digestOnce sync.Once
	digest     Digest
	datesOnce  sync.Once
	dates      earliestDates
	curves     curveMemo
	wideOnce   sync.Once
	wide       bool
}

// Origin says where a table was read from, so that a problem can point there.
type Origin struct {
	File  string
	Lines []int32 // of each row, negative if it is not from that file; nil if the rows follow a header on line 1
}

// Digest identifies content.
type Digest [sha256.Size]byte

// NewTable makes a table from rows of cells under canonical headers.
func NewTable(schema *Schema, header []string, rows ...[]string) *Table {
	t := &Table{Schema: schema}
	for i, name := range header {
		t.Columns = append(t.Columns, makeCells(name, len(rows), func(row int) string { return rows[row][i] }))
	}
	return t
}

// Len is the number of rows.
func (t *Table) Len() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return t.Columns[0].Len()
}

// Header lists the column names.
func (t *Table) Header() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// Column finds a column by name, or returns nil.
func (t *Table) Column(name string) *Cells {
	for _, c := range t.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// extras lists the columns that the schema does not declare.
func (t *Table) extras() []*Cells {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Cells) bool { return t.Schema.Column(c.Name) != nil })
}

// Cell returns one cell; it is blank if the table lacks the column.
func (t *Table) Cell(row int, column string) string { return t.Column(column).At(row) }

// find returns the first row that holds the cell, or -1.
func (t *Table) find(column, cell string) int {
	cells := t.Column(column)
	for row := range t.Len() {
		if cells.At(row) == cell {
			return row
		}
	}
	return -1
}

// Row returns one row's cells, in the order of the header.
func (t *Table) Row(row int) []string {
	cells := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		cells[i] = c.At(row)
	}
	return cells
}

// Key is the row's name as changes address it: the key columns, joined by colons.
func (t *Table) Key(row int) string {
	key := ""
	for i, column := range t.Schema.Key {
		if i > 0 {
			key += ":"
		}
		key += t.Cell(row, column)
	}
	return key
}

// WithColumn returns the table with the named column added, if it lacks it. The new column says
// nothing that the table did not: in quotas, where a blank refuses, that takes "unlimited".
func (t *Table) WithColumn(name string) *Table {
	if t.Column(name) != nil {
		return t
	}
	fill := t.Schema.Column(name).whenAbsent()
	added := makeCells(name, t.Len(), func(int) string { return fill })
	return &Table{Schema: t.Schema, Columns: append(slices.Clone(t.Columns), added), Origin: t.Origin}
}

// WithCells returns the table with the given rows of one column set.
func (t *Table) WithCells(column string, cells map[int]string) *Table {
	t = t.WithColumn(column)
	columns := slices.Clone(t.Columns)
	i := slices.Index(columns, t.Column(column))
	columns[i] = columns[i].Map(func(row int, cell string) string {
		if set, ok := cells[row]; ok {
			return set
		}
		return cell
	})
	return &Table{Schema: t.Schema, Columns: columns, Origin: t.Origin}
}

// Without returns the table less the rows that drop picks.
func (t *Table) Without(drop func(row int) bool) *Table {
	var kept []rowRef
	for row := range t.Len() {
		if !drop(row) {
			kept = append(kept, rowRef{t, row})
		}
	}
	if len(kept) == t.Len() {
		return t
	}
	return t.gather(t.Header(), kept)
}

// WithRows returns the table followed by the rows of more, under the columns of both.
func (t *Table) WithRows(more *Table) *Table {
	if more.Len() == 0 {
		return t
	}
	return t.gather(unionHeader(t, more), append(t.rowRefs(), more.rowRefs()...))
}

type rowRef struct {
	table *Table
	row   int
}

func (t *Table) rowRefs() []rowRef {
	refs := make([]rowRef, t.Len())
	for row := range refs {
		refs[row] = rowRef{t, row}
	}
	return refs
}

func unionHeader(a, b *Table) []string {
	header := a.Header()
	for _, c := range b.Columns {
		if a.Column(c.Name) == nil {
			header = append(header, c.Name)
		}
	}
	return header
}

// gather builds a table from rows of t and of other tables. Its problems still point into t's file.
func (t *Table) gather(header []string, rows []rowRef) *Table {
	out := &Table{Schema: t.Schema, Origin: Origin{File: t.Origin.File}}
	for _, name := range header {
		var from *Table
		var cells *Cells
		absent := t.Schema.Column(name).whenAbsent()
		column := makeCells(name, len(rows), func(i int) string {
			if rows[i].table != from {
				from, cells = rows[i].table, rows[i].table.Column(name)
			}
			if cells == nil {
				return absent
			}
			return cells.At(rows[i].row)
		})
		if own := t.Column(name); own != nil {
			column.Written, column.Unclear = own.Written, own.Unclear
		}
		out.Columns = append(out.Columns, column)
	}
	if t.Origin.Lines != nil {
		out.Origin.Lines = make([]int32, len(rows))
		for i, ref := range rows {
			if origin := ref.table.Origin; origin.Lines != nil && (ref.table == t || origin.File == "" && t.Origin.File == "") {
				out.Origin.Lines[i] = origin.Lines[ref.row]
			} else {
				out.Origin.Lines[i] = -int32(i + 2)
			}
		}
	}
	return out
}

// numbered returns the table with its rows numbered from a line, in no file.
func (t *Table) numbered(first int) *Table {
	lines := make([]int32, t.Len())
	for row := range lines {
		lines[row] = int32(first + row)
	}
	return &Table{Schema: t.Schema, Columns: t.Columns, Origin: Origin{Lines: lines}}
}

// Digest hashes the table's name, header and cells.
func (t *Table) Digest() Digest {
	t.digestOnce.Do(func() {
		h := sha256.New()
		var buf []byte
		for _, c := range t.Columns {
			buf = buf[:0]
			for _, text := range []string{t.Schema.Name, c.Name, c.text} {
				buf = append(binary.AppendUvarint(buf, uint64(len(text))), text...)
			}
			buf = binary.AppendUvarint(buf, uint64(len(c.ends)))
			for _, end := range c.ends {
				buf = binary.LittleEndian.AppendUint32(buf, end)
			}
			h.Write(buf)
		}
		h.Sum(t.digest[:0])
	})
	return t.digest
}

// Size is roughly the bytes that the table holds in memory.
func (t *Table) Size() int {
	size := 0
	for _, c := range t.Columns {
		size += len(c.text) + 4*len(c.ends)
	}
	return size
}
