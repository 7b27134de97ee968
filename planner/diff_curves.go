package planner

import (
	"fmt"
	"slices"
	"strings"
)

// diffCurves compares curves whole, as a list of every point that moved would help nobody, and
// then the notes beside them.
func diffCurves(a, b *Table) []Difference {
	if a.IsWide() && b.IsWide() && a.Column("time").equal(b.Column("time")) && a.widePeriod() == b.widePeriod() {
		a, b = a.withoutCurvesOf(b), b.withoutCurvesOf(a)
	}
	a, b = a.long(), b.long()
	header := unionHeader(a, b)
	was, is := groupPoints(a, header), groupPoints(b, header)
	count := func(rows []int32) string { return fmt.Sprintf("%d points", len(rows)) }
	var differences []Difference
	for _, name := range is.names {
		old, rows := was.rows[name], is.rows[name]
		if old == nil {
			differences = append(differences, Difference{b.Schema, name, RowAdded, "", "", count(rows)})
		} else if moved := is.countNew(name, was); moved > 0 || len(old) != len(rows) {
			differences = append(differences, Difference{b.Schema, name, RowChanged, "", count(old), fmt.Sprintf("%s, %d of them new", count(rows), moved)})
		}
	}
	for _, name := range was.names {
		if is.rows[name] == nil {
			differences = append(differences, Difference{a.Schema, name, RowRemoved, "", count(was.rows[name]), ""})
		}
	}
	return append(differences, diffRows(a.onlyNotes(), b.onlyNotes())...)
}

// withoutCurvesOf returns a wide table less the curves that another has too, cell for cell.
func (t *Table) withoutCurvesOf(other *Table) *Table {
	shared := map[*Cells]bool{}
	for _, c := range t.wideCurves() {
		shared[c] = c.equal(other.Column(c.Name))
	}
	return &Table{Schema: t.Schema, Columns: slices.DeleteFunc(slices.Clone(t.Columns), func(c *Cells) bool { return shared[c] })}
}

func (t *Table) onlyNotes() *Table {
	isNote, extras := t.noteRows(), t.extras()
	return t.Without(func(row int) bool { return !anyFilled(extras, row) || !isNote(row) })
}

// pointGroups is the rows of each curve in a long table.
type pointGroups struct {
	names   []string
	rows    map[string][]int32
	columns []*Cells // in an order that both sides share
}

func groupPoints(t *Table, header []string) pointGroups {
	g := pointGroups{rows: map[string][]int32{}}
	for _, name := range header {
		g.columns = append(g.columns, t.Column(name))
	}
	names, isNote := t.Column(t.Schema.Key[0]), t.noteRows()
	for row := 0; row < t.Len(); {
		name := names.At(row)
		rows := g.rows[name]
		for ; row < t.Len() && names.At(row) == name; row++ {
			if name != "" || !isNote(row) {
				rows = append(rows, int32(row))
			}
		}
		if g.rows[name] == nil && rows != nil {
			g.names = append(g.names, name)
		}
		g.rows[name] = rows
	}
	return g
}

// countNew counts the points of a curve that it did not have before. Most stay in step with the old
// ones, and those are passed over without building a key.
func (g pointGroups) countNew(name string, before pointGroups) int {
	old, rows := before.rows[name], g.rows[name]
	for len(old) > 0 && len(rows) > 0 && g.samePoint(rows[len(rows)-1], before, old[len(old)-1]) {
		old, rows = old[:len(old)-1], rows[:len(rows)-1]
	}
	known, unmatched := map[string]bool{}, []int32{}
	for i := range max(len(old), len(rows)) {
		if i < len(old) && i < len(rows) && g.samePoint(rows[i], before, old[i]) {
			continue
		}
		if i < len(old) {
			known[before.key(old[i])] = true
		}
		if i < len(rows) {
			unmatched = append(unmatched, rows[i])
		}
	}
	return len(slices.DeleteFunc(unmatched, func(row int32) bool { return known[g.key(row)] }))
}

func (g pointGroups) samePoint(row int32, other pointGroups, otherRow int32) bool {
	for i, c := range g.columns {
		if c.At(int(row)) != other.columns[i].At(int(otherRow)) {
			return false
		}
	}
	return true
}

func (g pointGroups) key(row int32) string {
	var key strings.Builder
	for _, c := range g.columns {
		key.WriteString(c.At(int(row)))
		key.WriteByte(0)
	}
	return key.String()
}
