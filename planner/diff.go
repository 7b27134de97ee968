package planner

import (
	"fmt"
	"slices"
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
			differences = append(differences, diffCurves(a, b)...)
		default:
			differences = append(differences, diffRows(withoutSameRows(a, b))...)
		}
	}
	return differences
}

// withoutSameRows spares a long table the matching of its rows, if all still have their names and places.
func withoutSameRows(a, b *Table) (*Table, *Table) {
	if a.Schema != Hosts && a.Schema != Workloads || !slices.Equal(a.Header(), b.Header()) || !a.Column("name").equal(b.Column("name")) {
		return a, b
	}
	differs := make([]bool, a.Len())
	for i, was := range a.Columns {
		if is := b.Columns[i]; !was.equal(is) {
			for row := range differs {
				differs[row] = differs[row] || was.At(row) != is.At(row)
			}
		}
	}
	same := func(row int) bool { return !differs[row] }
	return a.Without(same), b.Without(same)
}

func diffRows(a, b *Table) []Difference {
	var differences []Difference
	unmatched, ids := map[string]int{}, a.rowIDs()
	for row, id := range ids {
		unmatched[id] = row
	}
	header, oldLabels, labels := unionHeader(a, b), a.diffLabels(), b.diffLabels()
	lastMatched, reordered := -1, false
	for row, id := range b.rowIDs() {
		old, existed := unmatched[id]
		if !existed {
			differences = append(differences, Difference{b.Schema, labels[row], RowAdded, "", "", b.summary(row)})
			continue
		}
		delete(unmatched, id)
		lastMatched, reordered = old, reordered || old < lastMatched
		for _, column := range header {
			if was, is := a.Says(old, column), b.Says(row, column); was != is {
				differences = append(differences, Difference{b.Schema, labels[row], RowChanged, column, was, is})
			}
		}
	}
	for row, id := range ids {
		if _, gone := unmatched[id]; gone {
			differences = append(differences, Difference{a.Schema, oldLabels[row], RowRemoved, "", a.summary(row), ""})
		}
	}
	if reordered { // order breaks ties, so it can change a result
		differences = append(differences, Difference{b.Schema, "all rows", RowChanged, "", "one order", "another order"})
	}
	return differences
}

// diffLabels gives each row a label of its own. A row's number would not do: the same number is
// another row in the other book.
func (t *Table) diffLabels() []string {
	labels, seen := make([]string, t.Len()), map[string]int{}
	for row := range labels {
		label := t.Key(row)
		if label == "" {
			label = t.describeUnnamed(row)
		}
		if seen[label]++; seen[label] > 1 {
			label = fmt.Sprintf("%s (%d)", label, seen[label])
		}
		labels[row] = label
	}
	return labels
}

func (t *Table) describeUnnamed(row int) string {
	if t.Schema == Curves {
		return "notes at " + t.Cell(row, "time")
	}
	var words []string
	for _, part := range []struct{ lead, column string }{{"", "hosts"}, {"", "state"}, {"at ", "time"}, {"until ", "until"}} {
		if cell := t.Cell(row, part.column); cell != "" {
			words = append(words, part.lead+cell)
		}
	}
	return strings.Join(words, " ")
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
