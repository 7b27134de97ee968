package planner

import (
	"cmp"
	"fmt"
	"time"
)

// merger merges tables, and knows a point by its value rather than its spelling: 1h is 3600.
type merger struct {
	byPoint bool
	start   time.Time
	moments map[string]string
}

func newMerger(b, incoming Book, byPoint bool) *merger {
	m := &merger{byPoint: byPoint, start: b.settings(&scope{}).Start, moments: map[string]string{}}
	if m.start.IsZero() {
		m.start = incoming.earliestDate()
	}
	return m
}

// moment gives equal times one spelling. A cell that is no time has none.
func (m *merger) moment(cell string) string {
	spelling, known := m.moments[cell]
	if !known {
		if offset, err := parseMoment(cell, m.start); err == nil && cell != "" {
			spelling = offset.String()
		}
		m.moments[cell] = spelling
	}
	return spelling
}

// pointID is a row's identity, narrowed to one point where rows make up a curve.
func (m *merger) pointID(t *Table, row int) string {
	switch t.Schema {
	case Curves:
		return t.identity(row) + m.moment(t.Cell(row, "time"))
	case Sensitivities:
		pressure, _ := parseFloat(t.Cell(row, "membw_gbps"))
		from := t.Schema.Column("from")
		return fmt.Sprint(t.identity(row), from.Tidy(cmp.Or(t.Cell(row, from.Name), from.Default), ""), pressure)
	}
	return t.identity(row)
}

func (m *merger) curves(t, incoming *Table) *Table {
	keepsPeriods := m.byPoint || incoming.Column("repeat") == nil
	incoming = incoming.long()
	if m.byPoint && t.IsWide() {
		if wide, fits := m.intoWide(t, incoming); fits {
			return wide
		}
	}
	t = t.long()
	merged := m.rows(t, incoming)
	if keepsPeriods {
		return withPeriods(merged, t, incoming)
	}
	return merged
}

// periods maps each long curve that states a period to the cell that does.
func (t *Table) periods() map[string]string {
	periods, names, repeats := map[string]string{}, t.Column("curve"), t.Column("repeat")
	for row := range t.Len() {
		if cell := repeats.At(row); cell != "" {
			periods[names.At(row)] = cell
		}
	}
	return periods
}

// withPeriods leaves each curve its old period, unless a new one came. Any row may state it, so it
// must not go with that row, nor stay behind to contradict the new one.
func withPeriods(merged, old, incoming *Table) *Table {
	was, given, is := old.periods(), incoming.periods(), merged.periods()
	names, repeats, set := merged.Column("curve"), merged.Column("repeat"), map[int]string{}
	for row := range merged.Len() {
		name := names.At(row)
		if cell := repeats.At(row); cell != "" && cell == was[name] && given[name] != "" {
			set[row] = given[name]
		} else if is[name] == "" && was[name] != "" {
			set[row], is[name] = was[name], was[name]
		}
	}
	if len(set) == 0 {
		return merged
	}
	return merged.WithCells("repeat", set)
}

// wideCell is one cell of a wide table.
type wideCell struct{ column, time, text string }

// wideCells lists where long rows go in a wide table. It cannot hold a period for only some curves
// or a note on only one, and a faulty point is best reported in the row that it came in.
func (m *merger) wideCells(wide, long *Table) (cells []wideCell, fits bool) {
	period, extras, isNote := wide.widePeriod(), long.extras(), long.noteRows()
	for _, cell := range long.periods() {
		if cell != period {
			return nil, false
		}
	}
	for row := range long.Len() {
		name, at, value := long.Cell(row, "curve"), long.Cell(row, "time"), long.Cell(row, "value")
		if isNote(row) {
			for _, c := range extras {
				if c.At(row) != "" {
					cells = append(cells, wideCell{c.Name, at, c.At(row)})
				}
			}
		} else if _, err := curveValue.parse(value, nil); err != nil || name == "" || anyFilled(extras, row) {
			return nil, false
		} else {
			cells = append(cells, wideCell{name, at, value})
		}
	}
	return cells, true
}

// intoWide writes long rows into a wide table, if it can hold them.
func (m *merger) intoWide(t, incoming *Table) (merged *Table, fits bool) {
	cells, fits := m.wideCells(t, incoming)
	if !fits {
		return nil, false
	}
	rowsAt := map[string][]int{}
	for row, times := 0, t.Column("time"); row < t.Len(); row++ {
		at := m.moment(times.At(row))
		rowsAt[at] = append(rowsAt[at], row)
	}
	var newTimes [][]string
	var columns []string
	set := map[string]map[int]string{}
	for _, c := range cells {
		at := m.moment(c.time)
		if at == "" || set[c.column] == nil && !canHeadWideColumn(c.column) {
			return nil, false
		}
		if rowsAt[at] == nil {
			rowsAt[at], newTimes = []int{t.Len() + len(newTimes)}, append(newTimes, []string{c.time})
		}
		if set[c.column] == nil {
			set[c.column], columns = map[int]string{}, append(columns, c.column)
		}
		for _, row := range rowsAt[at] {
			if earlier, twice := set[c.column][row]; twice && earlier != c.text {
				return nil, false
			}
			set[c.column][row] = c.text
		}
	}
	t = t.WithRows(NewTable(Curves, []string{"time"}, newTimes...))
	for _, column := range columns {
		t = t.WithCells(column, set[column])
	}
	return t, true
}

// canHeadWideColumn reports whether import would take the name for a curve's, and not for time or repeat.
func canHeadWideColumn(name string) bool {
	column := Curves.Heading(name).Column
	return column == nil || column.Name == "value"
}
