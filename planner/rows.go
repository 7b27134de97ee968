package planner

import (
	"errors"
	"fmt"
)

// field ties a column to its place in a typed row.
type field[R any] struct {
	*Column
	read func(row *R, cell string, s *scope) error
}

// cellType is one way to read a cell into a V.
type cellType[V any] struct {
	form      Form
	dimension *dimension
	choices   []string
	words     []string
	parse     func(cell string, s *scope) (V, error)
}

// declare makes a field from a column, the type of its cells, and where in a row they go.
func declare[R, V any](column Column, typ cellType[V], at func(*R) *V) field[R] {
	column.Form, column.dimension, column.Choices, column.Words = typ.form, typ.dimension, typ.choices, typ.words
	return field[R]{&column, func(row *R, cell string, s *scope) error {
		value, err := typ.parse(cell, s)
		if err == nil {
			*at(row) = value
		}
		return err
	}}
}

// perKind declares one field for each kind.
func perKind[R any](declareKind func(Kind) field[R]) []field[R] {
	var fields []field[R]
	for _, k := range Kinds {
		fields = append(fields, declareKind(k))
	}
	return fields
}

func columnsOf[R any](fields []field[R]) []*Column {
	columns := make([]*Column, len(fields))
	for i, f := range fields {
		columns[i] = f.Column
	}
	return columns
}

// withDefaults returns the row that blank cells give.
func withDefaults[R any](row R, fields []field[R]) R {
	for _, f := range fields {
		if f.Default == "" {
			continue
		}
		if err := f.read(&row, f.Default, &scope{}); err != nil {
			panic(fmt.Sprintf("the default of %s %v", f.Name, err))
		}
	}
	return row
}

// eachRow parses a table's rows in turn, starting each from blank. A bad cell is reported and
// leaves its default. The row that visit gets is reused.
func eachRow[R any](t *Table, fields []field[R], blank R, s *scope, visit func(row int, parsed *R)) {
	eachRowFrom(t, fields, withDefaults(blank, fields), s, visit)
}

// eachRowFrom is [eachRow] for a blank that has its defaults.
func eachRowFrom[R any](t *Table, fields []field[R], blank R, s *scope, visit func(row int, parsed *R)) {
	type present struct {
		field[R]
		cells *Cells
	}
	var columns []present
	for _, f := range fields {
		if cells := t.Column(f.Name); cells != nil && cells.Unclear {
			s.refuse(t, WholeTable, f.Name, "has no clear unit; name it in the header")
		} else if cells != nil {
			columns = append(columns, present{f, cells})
		} else if f.Required && t.Len() > 0 {
			s.refuse(t, WholeTable, f.Name, "is missing; every row needs it")
		}
	}
	parsed, isNote := new(R), t.noteRows()
	for row := range t.Len() {
		if isNote(row) {
			continue
		}
		*parsed = blank
		for _, c := range columns {
			if cell := c.cells.At(row); cell != "" {
				if err := c.read(parsed, cell, s); err != nil && !errors.Is(err, errUncheckable) {
					s.refuse(t, row, c.Name, "%v", err)
				}
			} else if c.Required {
				s.refuse(t, row, c.Name, "is blank; every row needs it")
			}
		}
		visit(row, parsed)
	}
}

// readRows parses a whole table into typed rows.
func readRows[R any](t *Table, fields []field[R], blank R, s *scope) []R {
	rows := make([]R, t.Len())
	eachRow(t, fields, blank, s, func(row int, parsed *R) { rows[row] = *parsed })
	return rows
}
