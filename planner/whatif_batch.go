package planner

import (
	"slices"
	"strings"
)

// Below this many, changes are as quickly made one by one.
const leastBatch = 8

// setsOneWorkload reports whether a change sets a plain cell of a workload that it names in full.
func (c Change) setsOneWorkload() bool {
	if c.Op != Set || c.Schema != Workloads || c.Rows == "" || len(c.Value) > shortCell || strings.ContainsAny(c.Rows, "*=") {
		return false
	}
	column := Workloads.Column(c.Column)
	return column != nil && column.Name != "name" && !column.schedules
}

// batch is the leading changes that [whatIf.setAll] could make.
func batch(changes []Change) []Change {
	if end := slices.IndexFunc(changes, func(c Change) bool { return !c.setsOneWorkload() }); end >= 0 {
		return changes[:end]
	}
	return changes
}

// setAll makes a batch in one pass over the table, where one by one each change would take a pass of
// its own. It does nothing if the batch is short, or if some change names no row.
func (w *whatIf) setAll(changes []Change) bool {
	if len(changes) < leastBatch {
		return false
	}
	t, rows := w.Table(Workloads), map[string][]int{}
	for _, c := range changes {
		rows[unescape(c.Rows)] = nil
	}
	names := t.Column("name")
	for row := range t.Len() {
		if found, wanted := rows[names.At(row)]; wanted {
			rows[names.At(row)] = append(found, row)
		}
	}
	cells := map[string]map[int]string{}
	for _, c := range changes {
		if rows[unescape(c.Rows)] == nil {
			return false
		}
		if cells[c.Column] == nil {
			t, cells[c.Column] = t.WithColumn(c.Column), map[int]string{}
		}
		for _, row := range rows[unescape(c.Rows)] {
			cells[c.Column][row] = Workloads.Column(c.Column).Tidy(c.Value, "")
		}
	}
	for column, set := range cells {
		t = t.WithCells(column, set)
	}
	w.Book = w.With(t)
	return true
}
