package planner

import (
	"fmt"
	"slices"
	"strings"
)

// rowPattern picks rows whose columns all match their patterns.
type rowPattern struct {
	columns  []string
	patterns [][]string // the text between wildcards
}

func (c Change) pattern() (rowPattern, error) {
	columns, parts := c.Schema.Key, strings.Split(c.Rows, ":")
	if column, value, byColumn := strings.Cut(c.Rows, "="); byColumn {
		columns, parts = []string{unescape(column)}, []string{value}
	} else if c.Rows == "*" || len(columns) == 1 {
		columns, parts = columns[:1], []string{c.Rows}
	}
	if len(parts) != len(columns) {
		return rowPattern{}, fmt.Errorf("does not name a row of %s; its key is %s", c.Schema.Name, strings.Join(columns, ":"))
	}
	p := rowPattern{columns: columns}
	for _, part := range parts {
		pieces := strings.Split(part, "*")
		for i, piece := range pieces {
			pieces[i] = unescape(piece)
		}
		p.patterns = append(p.patterns, pieces)
	}
	return p, nil
}

func globMatches(pieces []string, text string) bool {
	if len(pieces) == 1 {
		return text == pieces[0]
	}
	rest, ok := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// heading resolves a column named in a change: declared, in any spelling, or one of the table's extras.
func (t *Table) heading(name string) (string, Heading, error) {
	if t.Column(name) != nil {
		return name, Heading{Column: t.Schema.Column(name)}, nil
	}
	h := t.Schema.Heading(name)
	if h.Column == nil {
		return "", h, fmt.Errorf("names no column of %s%s", t.Schema.Name, DidYouMean(name, t.Schema.columnNames))
	}
	return h.Column.Name, h, h.Err
}

// pick returns the rows that match, in order. A blank cell matches as its default.
func (w *whatIf) pick(t *Table, pattern rowPattern) ([]int, error) {
	rows := make([]int, t.Len())
	for i := range rows {
		rows[i] = i
	}
	rows = slices.DeleteFunc(rows, t.noteRows())
	for i, written := range pattern.columns {
		name, heading, err := t.heading(written)
		if err != nil {
			return nil, err
		}
		cells, matches := t.Column(name), heading.matcher(pattern.patterns[i])
		blank := func(int) string { return "" }
		if t.Schema == Workloads && name == "pool" {
			pool := w.defaultPoolName()
			blank = func(int) string { return pool }
		} else if heading.Column != nil {
			blank = func(row int) string { return heading.Column.DefaultIn(t, row) }
		}
		rows = slices.DeleteFunc(rows, func(row int) bool {
			if cell := cells.At(row); cell != "" {
				return !matches(cell)
			}
			return !matches(blank(row))
		})
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("matches no row of %s; to add one, put +%[1]s/KEY before it", t.Schema.Name)
	}
	return rows, nil
}

// matcher returns the test of a cell against a pattern. Numbers match by value, so 1h picks 3600.
func (h Heading) matcher(pieces []string) func(cell string) bool {
	if h.Column == nil || len(pieces) > 1 {
		return func(cell string) bool { return globMatches(pieces, cell) }
	}
	wanted := h.Column.Tidy(pieces[0], h.Unit)
	isShare := func(cell string) bool { return h.Column.Form == FormUsage && strings.HasSuffix(cell, "%") }
	value, err := quantity(wanted, h.Column, isShare(wanted))
	if !h.Column.Numeric() || wanted == "" || err != nil {
		return func(cell string) bool { return h.Column.Tidy(cell, "") == wanted }
	}
	known := map[string]bool{"": false}
	return func(cell string) bool {
		if _, ok := known[cell]; !ok {
			other, err := quantity(cell, h.Column, isShare(cell))
			known[cell] = err == nil && other.Equal(value) && isShare(cell) == isShare(wanted)
		}
		return known[cell]
	}
}
