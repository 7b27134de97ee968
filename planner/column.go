package planner

import (
	"regexp"
	"strings"
	"time"
)

// Form is how a column's cells are written. It decides how they are tidied, scaled and shown.
type Form int

// The forms of cell.
const (
	FormText    Form = iota
	FormChoice       // one of a few words
	FormCount        // hosts or replicas: scaling carries the remainder from row to row
	FormInteger      // any other whole number
	FormAmount       // of a kind, with its units
	FormUsage        // a share of the request, or an amount
	FormDecimal      // a number or a percentage
	FormSpan         // a length of time
	FormMoment       // an offset from the plan's start, or a date
)

// Column is the one declaration of a column. Import, export, validation, the grid, what-if changes
// and the column reference all follow from it.
type Column struct {
	Name     string
	Form     Form
	Choices  []string       // of a FormChoice
	Pattern  *regexp.Regexp // of the cells that a FormChoice takes beside its choices
	Words    []string       // accepted in place of a number, such as "unlimited"
	Required bool
	Default  string // the cell that a blank stands for
	Blank    string // what a blank means, where no one cell says it
	Aliases  []string
	Help     string

	dimension *dimension
	stems     []string                       // headers that take a unit after them
	defaultIn func(t *Table, row int) string // a default that depends on the row
	absent    string                         // the cell that a missing column stands for
	schedules bool                           // its times extend the default horizon
}

// Numeric reports whether the column holds numbers.
func (c *Column) Numeric() bool { return c != nil && c.Form != FormText && c.Form != FormChoice }

// Unit is the unit of a bare number in this column, if it has one.
func (c *Column) Unit() string {
	switch {
	case c.Form == FormSpan || c.Form == FormMoment:
		return "seconds"
	case c.dimension != nil:
		return c.dimension.base
	}
	return ""
}

func (c *Column) whenAbsent() string {
	if c == nil {
		return ""
	}
	return c.absent
}

// DefaultIn is the cell that a blank stands for in one row.
func (c *Column) DefaultIn(t *Table, row int) string {
	if c.defaultIn != nil {
		return c.defaultIn(t, row)
	}
	return c.Default
}

// Tidy rewrites a cell as export writes it: amounts in the column's own unit, and choices in their
// own spelling. A bare number is in the unit given, if any. A bad cell is left for validation.
func (c *Column) Tidy(cell, unit string) string {
	if cell == "" {
		return cell
	}
	written := cell
	if unit != "" && IsNumber(cell) {
		cell += unit
	}
	switch c.Form {
	case FormMoment:
		// Unix time stays a date, in whatever unit its header names.
		if cell != written {
			if span, err := ParseSpan(cell); err == nil && span >= firstUnixTime*time.Second {
				return secondsCell(span)
			}
		}
	case FormChoice:
		if i := choose(c.Choices, cell); i >= 0 {
			return c.Choices[i]
		}
	case FormAmount, FormUsage:
		if IsNumber(cell) || strings.HasSuffix(cell, "%") {
			return cell
		}
		if amount, err := c.dimension.parse(cell, maxFleetAmount); err == nil {
			return c.dimension.format(amount)
		}
		return written
	}
	return cell
}

// Schema declares a table.
type Schema struct {
	Name    string
	Help    string
	Key     []string // the columns that name a row
	Grouped bool     // several rows share a key: the points of one curve
	Starter []string // the columns that an empty table shows
	Columns []*Column
}

// Schemas lists every table, in the order that people read them.
var Schemas = []*Schema{Hosts, Pools, Quotas, Workloads, TrafficTable, Curves, Sensitivities, Events, GPUModelsTable, ReportedTable, SettingsTable}

// SchemaNamed finds a table by its name, in any letter case, singular or plural.
func SchemaNamed(name string) *Schema {
	name = strings.ToLower(name)
	for _, s := range Schemas {
		if s.Name == name || s.Name == name+"s" || s == Sensitivities && name == "sensitivities" {
			return s
		}
	}
	return nil
}

// SchemaNames lists the tables for a message.
func SchemaNames() string {
	var names []string
	for _, s := range Schemas {
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}

// Column finds a declared column by its canonical name, or returns nil.
func (s *Schema) Column(name string) *Column {
	for _, c := range s.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// ColumnAt is the declaration that governs a cell, or nil in an extra column. A setting's value
// follows that setting, and each curve of a wide table holds values.
func (t *Table) ColumnAt(row int, name string) *Column {
	switch {
	case t.Schema == SettingsTable && name == "value":
		return SettingNamed(t.Cell(row, "name"))
	case t.IsWide() && t.Schema.Column(name) == nil:
		return Curves.Column("value")
	}
	return t.Schema.Column(name)
}

func (s *Schema) columnNames(yield func(string) bool) {
	for _, c := range s.Columns {
		if !yield(c.Name) {
			return
		}
	}
}
