package planner

import (
	"fmt"
	"strings"
)

// RowChange is what became of a row between two books.
type RowChange string

// The ways in which a row can differ.
const (
	RowAdded   RowChange = "added"
	RowRemoved RowChange = "removed"
	RowChanged RowChange = "changed"
)

// Difference is one cell that differs between two books, or one whole row or curve.
type Difference struct {
	Schema        *Schema
	Row           string
	Change        RowChange
	Column        string // blank for a whole row or curve
	Before, After string
}

// Diff lists how one book differs from another, table by table.
func Diff(before, after Book) []Difference {
	var differences []Difference
	for _, schema := range Schemas {
		a, b := before.Table(schema), after.Table(schema)
		switch {
		case a.Digest() == b.Digest():
		case schema.Grouped:
			differences = append(differences, diffGroups(a.long(), b.long())...)
		default:
			differences = append(differences, diffRows(a, b)...)
		}
	}
	return differences
}

func diffRows(a, b *Table) []Difference {
	var differences []Difference
	unmatched, ids := map[string]int{}, a.rowIDs()
	for row, id := range ids {
		unmatched[id] = row
	}
	header := unionHeader(a, b)
	lastMatched, reordered := -1, false
	for row, id := range b.rowIDs() {
		old, existed := unmatched[id]
		if !existed {
			differences = append(differences, Difference{b.Schema, b.RowLabel(row), RowAdded, "", "", b.summary(row)})
			continue
		}
		delete(unmatched, id)
		lastMatched, reordered = old, reordered || old < lastMatched
		for _, column := range header {
			if was, is := a.Says(old, column), b.Says(row, column); was != is {
				differences = append(differences, Difference{b.Schema, b.RowLabel(row), RowChanged, column, was, is})
			}
		}
	}
	for row, id := range ids {
		if _, gone := unmatched[id]; gone {
			differences = append(differences, Difference{a.Schema, a.RowLabel(row), RowRemoved, "", a.summary(row), ""})
		}
	}
	if reordered { // order breaks ties, so it can change a result
		differences = append(differences, Difference{b.Schema, "all rows", RowChanged, "", "one order", "another order"})
	}
	return differences
}

// Says is a cell or, where the table lacks the column, the cell that would mean the same.
func (t *Table) Says(row int, column string) string {
	if cells := t.Column(column); cells != nil {
		return cells.At(row)
	}
	return t.Schema.Column(column).whenAbsent()
}

// summary lists a row's filled cells.
func (t *Table) summary(row int) string {
	var cells []string
	for _, c := range t.Columns {
		if cell := c.At(row); cell != "" {
			cells = append(cells, c.Name+"="+cell)
		}
	}
	return strings.Join(cells, " ")
}

// diffGroups compares curves whole: a list of every point that moved would help nobody.
func diffGroups(a, b *Table) []Difference {
	points := func(t *Table) (names []string, byName map[string][]string) {
		byName = map[string][]string{}
		for row := range t.Len() {
			name := t.Key(row)
			if byName[name] == nil {
				names = append(names, name)
			}
			byName[name] = append(byName[name], t.summary(row))
		}
		return names, byName
	}
	oldNames, was := points(a)
	names, is := points(b)
	var differences []Difference
	count := func(points []string) string { return fmt.Sprintf("%d points", len(points)) }
	for _, name := range names {
		old, moved := map[string]bool{}, 0
		for _, point := range was[name] {
			old[point] = true
		}
		for _, point := range is[name] {
			if !old[point] {
				moved++
			}
		}
		if was[name] == nil {
			differences = append(differences, Difference{b.Schema, name, RowAdded, "", "", count(is[name])})
		} else if moved > 0 || len(was[name]) != len(is[name]) {
			differences = append(differences, Difference{b.Schema, name, RowChanged, "", count(was[name]), fmt.Sprintf("%s, %d of them new", count(is[name]), moved)})
		}
	}
	for _, name := range oldNames {
		if is[name] == nil {
			differences = append(differences, Difference{a.Schema, name, RowRemoved, "", count(was[name]), ""})
		}
	}
	return differences
}
