package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim/report"
)

// Grid is one table of the latest revision, for editing.
type Grid struct {
	PlanHeader
	Book     planner.Book
	Schema   *planner.Schema
	Revision int    // that the form's rows are numbered by
	Saved    *Saved // the revision, if it has just been saved
	Warnings planner.Problems

	// A refused save keeps what was typed.
	Typed    planner.Edit
	Pasted   string
	Filled   Fill
	Units    map[string]string
	Problems planner.Problems
	Conflict *Conflict
}

// Fill is one value for a column, in all the rows that the filter finds.
type Fill struct{ Column, Value string }

// Found lists the rows that the filter finds, on every page.
func (g Grid) Found() (rows []int) {
	t, wanted := g.Book.Table(g.Schema), strings.ToLower(strings.TrimSpace(g.Address.Params.Get("find")))
	for row := range t.Len() {
		if wanted == "" || slices.ContainsFunc(t.Columns, func(c *planner.Cells) bool { return strings.Contains(strings.ToLower(c.At(row)), wanted) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// fillable lists the columns that many rows can share: those of the table, then the others that it can hold.
func (s sheet) fillable() (names []string) {
	names = slices.Clone(s.columns)
	for _, c := range s.Schema.Columns {
		if !s.IsWide() && !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Equal(s.Schema.Key, []string{name}) })
}

// Conflict is a save that someone else's got in before.
type Conflict struct {
	Latest  Saved
	Clashes []planner.Clash
}

// Mergeable reports whether the edit can be made on top of the other person's.
func (c *Conflict) Mergeable() bool {
	return !slices.ContainsFunc(c.Clashes, func(clash planner.Clash) bool { return clash.RowGone })
}

// CellField names the input of a cell of the table; NewCellField, of a row to add. The column
// counts among the form's "column" fields.
func CellField(row, column int) string { return fmt.Sprintf("cell.%d.%d", row, column) }

// NewCellField is CellField for a row to add.
func NewCellField(column int) string { return fmt.Sprintf("new.%d", column) }

const (
	gridRows    = 40
	gridColumns = 48 // only a wide table of curves has more
)

// sheet is the part of a table that the grid shows.
type sheet struct {
	*planner.Table
	columns          []string
	rows             []int
	page, columnPage paging
	typed            map[planner.CellEdit]string // by row and column
	faults           map[planner.CellEdit]string
}

func (g Grid) sheet() sheet {
	s := sheet{Table: g.Book.Table(g.Schema), typed: map[planner.CellEdit]string{}, faults: map[planner.CellEdit]string{}}
	a := g.Address
	s.columns = s.Header()
	for _, name := range a.Params["show"] {
		if g.Schema.Column(name) != nil && !slices.Contains(s.columns, name) {
			s.columns = append(s.columns, name)
		}
	}
	if s.columnPage = a.page("columns", len(s.columns), gridColumns); s.columnPage.first > 0 {
		s.columns = append(s.columns[:1:1], s.columns[s.columnPage.first:s.columnPage.end]...)
	} else {
		s.columns = s.columns[:s.columnPage.end]
	}

	s.rows = g.Found()
	if column := a.Params.Get("sort"); s.Column(column) != nil {
		s.SortRows(s.rows, column, a.Params.Has("down"))
	}
	s.page = a.page("page", len(s.rows), gridRows)
	s.rows = s.rows[s.page.first:s.page.end]

	for _, c := range g.Typed.Cells {
		s.typed[planner.CellEdit{Row: c.Row, Column: c.Column}] = c.Value
	}
	for _, p := range g.Problems {
		if p.Schema == g.Schema && p.Line > 0 && p.File == g.Schema.Name+".csv" {
			s.faults[planner.CellEdit{Row: p.Line - 2, Column: p.Column}] = p.What()
		}
	}
	return s
}

// input is one cell of the grid.
type input struct {
	name, label, value, saved, placeholder, fault, list string
	reads                                               string // a bare amount, in a readable unit
	numeric                                             bool
}

func (s sheet) input(field string, row int, name, value, saved string, column *planner.Column, blank string) input {
	in := input{
		name: field, label: fmt.Sprintf("%s, row %d", name, row+2), value: value, saved: saved, placeholder: blank,
		fault: s.faults[planner.CellEdit{Row: row, Column: name}], numeric: column.Numeric(),
	}
	if column != nil && (column.Form == planner.FormAmount || column.Form == planner.FormUsage) {
		if s.Schema == planner.Quotas && s.Len() > 0 {
			in.placeholder = column.Blank
		}
		in.reads = report.InUnits(name, value)
	}
	if column != nil && len(column.Choices)+len(column.Words) > 0 {
		in.list = "choices-" + column.Name
	}
	return in
}

func (s sheet) cell(row, i int) input {
	name := s.columns[i]
	saved := s.Says(row, name)
	value, isTyped := s.typed[planner.CellEdit{Row: row, Column: name}]
	if !isTyped {
		value = saved
	}
	column, blank := s.ColumnAt(row, name), ""
	if column != nil {
		blank = column.DefaultIn(s.Table, row)
	}
	return s.input(CellField(row, i), row, name, value, saved, column, blank)
}

// newCell is a cell of the nth row to add; the one past those typed is blank.
func (s sheet) newCell(added *planner.Table, n, i int) input {
	name, value, blank := s.columns[i], "", ""
	if added != nil && n < added.Len() {
		value = added.Cell(n, name)
	}
	column := s.Schema.Column(name)
	if column != nil {
		blank = column.Default
	}
	return s.input(NewCellField(i), s.Len()+n, name, value, "", column, blank)
}

// width is the size of a column's inputs, in characters.
func (s sheet) width(name string) int {
	width := len(name)
	for _, row := range s.rows {
		width = max(width, len(s.Cell(row, name))+len(report.InUnits(name, s.Cell(row, name))))
	}
	return min(28, max(7, width))
}

func (g Grid) sortedBy(column string) Address {
	a := g.Address.With("page", "")
	if a.Params.Get("sort") == column && !a.Params.Has("down") {
		return a.With("down", "yes")
	}
	return a.With("sort", column).With("down", "")
}

func (g Grid) sortOrder(column string) string {
	switch params := g.Address.Params; {
	case params.Get("sort") != column:
		return "none"
	case params.Has("down"):
		return "descending"
	}
	return "ascending"
}

func (g Grid) showing(column string) Address {
	a := g.Address.With("show", column)
	a.Params["show"] = append(slices.Clone(g.Address.Params["show"]), column)
	return a
}

// documented lists the columns to explain below the grid: for settings, the settings themselves.
func (g Grid) documented() []*planner.Column {
	if g.Schema == planner.SettingsTable {
		return planner.SettingColumns
	}
	return g.Schema.Columns
}

func defaultWords(c *planner.Column) string {
	if c.Required {
		return "required"
	}
	return cmp.Or(c.Default, c.Blank)
}

func columnHelp(schema *planner.Schema, name string) string {
	if c := schema.Column(name); c != nil {
		return c.Help
	}
	return ""
}
