package planner

import "slices"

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
	edited := b.With(e.onto(b.Table(e.Schema)))
	if e.Schema == Hosts {
		// A host that was renamed or relabelled has not gone, so its mentions must not be dropped.
		e.Cells = slices.DeleteFunc(slices.Clone(e.Cells), func(c CellEdit) bool { return c.Column != "count" })
		edited = forgetGoneHosts(b, b.With(e.onto(b.Table(Hosts)))).With(edited.Table(Hosts))
	}
	return keepUnquotedRunning(b, keepPools(b, edited))
}

// onto makes the edit in a table. Problems will name its rows as the editor numbers them, deleted
// ones included.
func (e Edit) onto(t *Table) *Table {
	firstAdded := t.Len() + 2
	byColumn, order, deleted := map[string]map[int]string{}, []string{}, map[int]bool{}
	for _, c := range e.Cells {
		if byColumn[c.Column] == nil {
			byColumn[c.Column], order = map[int]string{}, append(order, c.Column)
		}
		byColumn[c.Column][c.Row] = c.Value
	}
	for _, column := range order {
		t = t.WithCells(column, byColumn[column])
	}
	for _, row := range e.Deleted {
		deleted[row] = true
	}
	t = t.numbered(2).Without(func(row int) bool { return deleted[row] || t.isBlank(row) })
	if e.Added == nil {
		return t
	}
	added := e.Added.numbered(firstAdded).Without(e.Added.isBlank)
	if firstAdded == 2 && added.Len() > 0 {
		return added // the columns of a table without rows were only suggestions
	}
	if added.Len() > 0 && added.IsWide() != t.IsWide() {
		t, added = t.long(), added.long()
	}
	return t.WithRows(added)
}

func (t *Table) isBlank(row int) bool { return !anyFilled(t.Columns, row) }
