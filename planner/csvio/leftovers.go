package csvio

import (
	"cmp"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/workbook"
)

var errorValues = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}

// refuseErrorValues refuses what a failed formula left in a declared column, where it would pass for a name.
func (r *Reading) refuseErrorValues(t *planner.Table, cells *planner.Cells) {
	if declaration(t, cells) == nil || !strings.Contains(cells.Joined(), "#") {
		return
	}
	for row := range cells.Len() {
		if cell := cells.At(row); cell == workbook.NoValue {
			p := t.Problem(row, cells.Name, "is a formula that was saved without its value, and is beyond the limits of those worked out here; open the workbook in a spreadsheet and save it again")
			p.Value = ""
			r.Problems.Add(p)
		} else if slices.Contains(errorValues, cell) {
			r.Problems.Add(t.Problem(row, cells.Name, "is a spreadsheet's error; mend the formula, or clear the cell"))
		}
	}
}

// withoutRepeatedHeader drops the rows that say the header again, as files that were joined have.
func (r *Reading) withoutRepeatedHeader(t *planner.Table) *planner.Table {
	if len(t.Columns) < 2 {
		return t
	}
	isHeader := func(row int) bool {
		return !slices.ContainsFunc(t.Columns, func(c *planner.Cells) bool {
			return strings.TrimPrefix(c.At(row), "\ufeff") != cmp.Or(c.Written, c.Name)
		})
	}
	for row := range t.Len() {
		if isHeader(row) {
			r.Warnings.Add(t.Problem(row, "", "repeats the header, so it is left out, as is any other such row"))
			return t.Without(isHeader)
		}
	}
	return t
}

// withoutFence drops the line that ends a block of Markdown, which comes along with a table copied from one.
func withoutFence(t *planner.Table) *planner.Table {
	last := t.Len() - 1
	if last < 0 || strings.Join(t.Row(last), "") != "```" {
		return t
	}
	return t.Without(func(row int) bool { return row == last })
}

// withoutUnitsRow takes a row of units under the header as part of it. A unit that the header or the
// user gave holds, and a row that says otherwise is left to be refused.
func (r *Reading) withoutUnitsRow(t *planner.Table, headings []planner.Heading) *planner.Table {
	if t.Len() < 2 {
		return t
	}
	withUnits, filled := slices.Clone(headings), 0
	for i, cells := range t.Columns {
		h, cell := &withUnits[i], strings.Trim(cells.At(0), "()[]")
		column := declaration(t, cells)
		if cell == "" || column == nil {
			continue
		}
		if filled++; strings.Trim(cell, "-–#$€£¥") == "" {
			continue
		}
		suffix, isUnit := column.UnitSuffix(cell)
		isOpen := h.Ambiguous() || h.Unit == "" && column.Stem() == column.Name
		if !isUnit || !isOpen && !strings.EqualFold(suffix, cmp.Or(h.Unit, column.Unit())) {
			return t
		}
		if h.Units = nil; column.Name != "percentile" { // which is out of 100 with or without its sign
			h.Unit = suffix
		}
	}
	if filled == 0 {
		return t
	}
	copy(headings, withUnits)
	r.Warnings.Add(t.Problem(0, "", "is read as the units of the columns"))
	return t.Without(func(row int) bool { return row == 0 })
}
