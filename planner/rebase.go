package planner

import "fmt"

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
		if c.Row < 0 || c.Row >= len(was) {
			continue
		}
		row, exists := is[was[c.Row]]
		if !exists {
			clashes = append(clashes, Clash{Row: seen.RowLabel(c.Row), Column: c.Column, Mine: c.Value, RowGone: true})
			continue
		}
		if theirs := newer.Says(row, c.Column); theirs != seen.Says(c.Row, c.Column) && theirs != c.Value {
			clashes = append(clashes, Clash{Row: seen.RowLabel(c.Row), Column: c.Column, Theirs: theirs, Mine: c.Value})
		}
		rebased.Cells = append(rebased.Cells, CellEdit{row, c.Column, c.Value})
	}
	for _, deleted := range e.Deleted {
		if deleted < 0 || deleted >= len(was) {
			continue
		}
		row, exists := is[was[deleted]]
		if !exists {
			continue
		}
		for _, c := range newer.Columns {
			if c.At(row) != seen.Says(deleted, c.Name) {
				clashes = append(clashes, Clash{Row: seen.RowLabel(deleted), Column: c.Name, Theirs: c.At(row), Mine: "(row deleted)"})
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

// RowLabel names a row for people: by its key if that is its own, or else by its number.
func (t *Table) RowLabel(row int) string {
	if key := t.Key(row); key != "" && !t.Schema.Grouped {
		return key
	}
	return fmt.Sprintf("row %d", row+2)
}
