package planner

import (
	"fmt"
	"slices"
)

// Edit is one save of the grid. Rows count in the table as the editor saw it.
type Edit struct {
	Schema  *Schema
	Cells   []CellEdit
	Deleted []int
	Added   *Table // rows to append; may be nil
}

// CellEdit gives one cell a new value.
type CellEdit struct {
	Row           int
	Column, Value string
}

// Empty reports whether the edit changes nothing.
func (e Edit) Empty() bool {
	return len(e.Cells) == 0 && len(e.Deleted) == 0 && (e.Added == nil || e.Added.Len() == 0)
}

// Edit returns the book with the edit made. The result still has to pass [Book.Plan].
func (b Book) Edit(e Edit) Book {
	t := b.Table(e.Schema)
	before := t.Len()
	byColumn, order, renames := map[string]map[int]string{}, []string{}, false
	for _, c := range e.Cells {
		if byColumn[c.Column] == nil {
			byColumn[c.Column], order = map[int]string{}, append(order, c.Column)
		}
		byColumn[c.Column][c.Row] = c.Value
		renames = renames || e.Schema == Hosts && c.Column != "count"
	}
	for _, column := range order {
		t = t.WithCells(column, byColumn[column])
	}
	if e.Added != nil {
		t = t.WithRows(e.Added)
	}
	// Problems are to name the rows as the editor numbers them, deleted ones included.
	var lines []int32
	t = t.Without(func(row int) bool {
		gone := row < before && slices.Contains(e.Deleted, row) || !slices.ContainsFunc(t.Columns, func(c *Cells) bool { return c.At(row) != "" })
		if !gone {
			lines = append(lines, int32(row+2))
		}
		return gone
	})
	after := keepUnquotedRunning(b, b.With(t))
	if after.Table(e.Schema) == t {
		after = after.With(&Table{Schema: t.Schema, Columns: t.Columns, Origin: Origin{Lines: lines}})
	}
	if renames && len(e.Deleted) == 0 {
		return after // a host that was renamed or relabelled has not gone, so its mentions must not be dropped
	}
	return forgetGoneHosts(b, after)
}

// Clash is a place where two people's edits disagree.
type Clash struct {
	Row, Column  string
	Theirs, Mine string
	RowGone      bool
}

// Rebase moves an edit from the table that its author saw onto a newer one. It lists the cells that
// both changed, where the rebased edit has the last word, and the rows that are no longer there.
func (e Edit) Rebase(seen, newer *Table) (Edit, []Clash) {
	was, is := seen.rowIDs(), map[string]int{}
	for row, id := range newer.rowIDs() {
		is[id] = row
	}
	rebased := Edit{Schema: e.Schema, Added: e.Added}
	var clashes []Clash
	for _, c := range e.Cells {
		row, exists := is[was[c.Row]]
		if !exists {
			clashes = append(clashes, Clash{Row: seen.rowLabel(c.Row), Column: c.Column, Mine: c.Value, RowGone: true})
			continue
		}
		if theirs := newer.Cell(row, c.Column); theirs != seen.Cell(c.Row, c.Column) && theirs != c.Value {
			clashes = append(clashes, Clash{Row: seen.rowLabel(c.Row), Column: c.Column, Theirs: theirs, Mine: c.Value})
		}
		rebased.Cells = append(rebased.Cells, CellEdit{row, c.Column, c.Value})
	}
	for _, deleted := range e.Deleted {
		row, exists := is[was[deleted]]
		if !exists {
			continue
		}
		for _, c := range newer.Columns {
			if c.At(row) != seen.Cell(deleted, c.Name) {
				clashes = append(clashes, Clash{Row: seen.rowLabel(deleted), Column: c.Name, Theirs: c.At(row), Mine: "(row deleted)"})
			}
		}
		rebased.Deleted = append(rebased.Deleted, row)
	}
	return rebased, clashes
}

// rowIDs names each row in a way that survives other rows coming and going.
func (t *Table) rowIDs() []string {
	ids, seen := make([]string, t.Len()), map[string]int{}
	for row := range ids {
		id := t.identity(row)
		if t.Schema.Grouped {
			id += t.Cell(row, "time") + "\x00" + t.Cell(row, "membw_gbps") + "\x00" + t.Cell(row, "from")
		}
		seen[id]++
		ids[row] = fmt.Sprint(id, seen[id])
	}
	return ids
}

func (t *Table) rowLabel(row int) string {
	if key := t.Key(row); key != "" && !t.Schema.Grouped {
		return key
	}
	return fmt.Sprintf("row %d", row+2)
}
