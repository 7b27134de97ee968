package planner

import "strings"

// Declared returns the book without its extra columns, such as owners and notes. They change no result.
func (b Book) Declared() Book {
	var tables []*Table
	for _, t := range b.tables {
		declared := &Table{Schema: t.Schema}
		for _, c := range t.Columns {
			if t.IsWide() && c.hasNumber() || t.Schema.Column(c.Name) != nil {
				declared.Columns = append(declared.Columns, c)
			}
		}
		if len(declared.Columns) < len(t.Columns) {
			tables = append(tables, declared)
		}
	}
	return b.With(tables...)
}

// SomeRows stands in a change's Rows for a choice of rows that is not to be told.
const SomeRows = "="

// Public returns the change as it may be described to someone who must not see the book's extra
// columns. One that only writes to such a column has no public form.
func (c Change) Public(b Book) (Change, bool) {
	isExtra := func(column string) bool {
		return c.Schema.Column(column) == nil && (b.Table(c.Schema).Column(column) != nil || c.Schema.Heading(column).Column == nil)
	}
	if column, _, byColumn := strings.Cut(c.Rows, "="); byColumn && isExtra(unescape(column)) {
		c.Rows = SomeRows
	}
	return c, c.Op == AddRow || c.Op == RemoveRow || !isExtra(c.Column)
}
