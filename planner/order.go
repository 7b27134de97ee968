package planner

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// SortRows orders rows by one column: by value where it holds numbers or times, otherwise as text.
// Blank cells count as their default.
func (t *Table) SortRows(rows []int, name string, descending bool) {
	type key struct {
		value float64
		text  string
	}
	cells, keys := t.Column(name), make([]key, t.Len())
	for _, row := range rows {
		cell, column := cells.At(row), t.ColumnAt(row, name)
		if keys[row] = (key{math.Inf(1), strings.ToLower(cell)}); column.Numeric() {
			keys[row].value = magnitude(cmp.Or(cell, column.DefaultIn(t, row)), column)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int {
		if descending {
			a, b = b, a
		}
		return cmp.Or(cmp.Compare(keys[a].value, keys[b].value), strings.Compare(keys[a].text, keys[b].text))
	})
}

// magnitude is a cell as a number to sort by. Words such as "unlimited" come last.
func magnitude(cell string, column *Column) float64 {
	if column.Form == FormSpan || column.Form == FormMoment {
		if offset, err := parseMoment(cell, time.Unix(0, 0).UTC()); err == nil && cell != "" {
			return offset.Seconds()
		}
	} else if value, ok := parseFloat(cell); ok {
		return value
	}
	return math.Inf(1)
}
