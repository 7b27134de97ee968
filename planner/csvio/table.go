package csvio

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"headroom/planner"
)

// Units gives the unit of columns whose headers name none, by header in lower case: memory → GiB.
type Units map[string]string

// Reading is a table read from a file, with what was wrong with it. The table is nil only if the
// file could not be read at all.
type Reading struct {
	Table    *planner.Table
	Problems planner.Problems
	Warnings planner.Problems

	// What the sheet does not show and needs to: its layout has to say.
	AsksDecimal, AsksDates bool
}

func knows(schema *planner.Schema) func(string) bool {
	return func(header string) bool { return schema.Heading(header).Column != nil }
}

// ReadTable reads one table, and rewrites its headers and cells as export would.
func ReadTable(schema *planner.Schema, file File, units Units) Reading {
	sheet, problems := ReadSheet(file, knows(schema))
	return ReadLaidOut(schema, file, sheet, problems, units.layout())
}

// ReadLaidOut is [ReadTable] for what [FindSheet] made of the file.
func ReadLaidOut(schema *planner.Schema, file File, sheet *Sheet, problems planner.Problems, layout Layout) Reading {
	if sheet == nil && len(problems) == 0 {
		if len(bytes.Trim(file.Data, "\ufeff\r\n\t ,;")) == 0 && schema != planner.Hosts {
			return Reading{
				Table:    planner.NewTable(schema, schema.Starter),
				Warnings: planner.Problems{{Schema: schema, File: file.Name, Message: "is empty, so it is read as a table without rows"}},
			}
		}
		problems.Add(planner.Problem{File: file.Name, Message: "has no header row; it should name columns such as " + strings.Join(schema.Starter, ", ")})
	}
	return readingOf(schema, sheet, problems, layout)
}

func readingOf(schema *planner.Schema, sheet *Sheet, problems planner.Problems, layout Layout) Reading {
	r := Reading{Problems: problems}
	if sheet != nil {
		r.convert(schema, sheet, layout)
	}
	for i := range r.Problems {
		r.Problems[i].Schema = schema
	}
	return r
}

func (r *Reading) convert(schema *planner.Schema, sheet *Sheet, layout Layout) {
	t := &planner.Table{Schema: schema, Origin: sheet.Origin}
	for _, cells := range sheet.Columns {
		if mapping := layout.Columns[Key(cells.Name)]; mapping.To != Skip {
			t.Columns = append(t.Columns, new(*mapping.withValues(cells))) // a copy, as it is about to be renamed
		}
	}
	headings := r.nameColumns(t, layout)
	t = r.withoutUnitsRow(withoutFence(r.withoutRepeatedHeader(t)), headings)
	numeric := slices.DeleteFunc(slices.Clone(t.Columns), func(c *planner.Cells) bool { return !declaration(t, c).Numeric() })
	if schema == planner.SettingsTable && t.Column("value") != nil {
		numeric = append(numeric, t.Column("value"))
	}
	style, order := sheet.styleOf(numeric), sync.OnceValue(func() planner.DayOrder { return cmp.Or(dayOrderOf(t), dayOrders[layout.Dates]) })
	style = cmp.Or(style, numberStyles[layout.Decimal])
	tidied := slices.Clone(t.Columns)
	for i, cells := range t.Columns {
		unit, column := r.unitOf(t, cells, headings[i], style), declaration(t, cells)
		r.refuseErrorValues(t, cells)
		isTidy := column == nil || column.Form == planner.FormText ||
			column.Numeric() && unit == "" && style == pointMark && strings.TrimLeft(cells.Joined(), "0123456789.") == ""
		if isTidy && schema != planner.SettingsTable {
			continue
		}
		tidied[i] = cells.Map(func(row int, cell string) string {
			if schema == planner.SettingsTable {
				column = t.ColumnAt(row, cells.Name)
			}
			if column == nil || cell == "" {
				return cell
			}
			if column.Form == planner.FormMoment && planner.SlashOrder(cell) != planner.NoOrder {
				cell = planner.WithYearFirst(cell, order())
				r.AsksDates = r.AsksDates || planner.SlashOrder(cell) == planner.EitherFirst
			}
			if column.Numeric() {
				var err error
				if cell, err = sheet.styleFor(cell, style).plain(cell); err != nil {
					r.Problems.Add(t.Problem(row, cells.Name, err.Error()))
					r.AsksDecimal = true
				}
			}
			if unit == planner.Share {
				return column.Tidy(asPercentage(cell), "")
			}
			return column.Tidy(cell, unit)
		})
	}
	t, ofTotal := WithoutTotal(&planner.Table{Schema: schema, Columns: tidied, Origin: t.Origin})
	r.Table, r.Warnings = t, slices.Concat(r.Warnings, ofTotal, serialDates(t))
}

// declaration is what governs a whole column; a setting's value has its own besides.
func declaration(t *planner.Table, cells *planner.Cells) *planner.Column {
	if t.IsWide() {
		return t.ColumnAt(0, cells.Name)
	}
	return t.Schema.Column(cells.Name)
}

// nameColumns gives each declared column its canonical name, and returns what each header meant.
func (r *Reading) nameColumns(t *planner.Table, layout Layout) []planner.Heading {
	headings := make([]planner.Heading, len(t.Columns))
	own := map[*planner.Column]bool{}
	for i, cells := range t.Columns {
		if headings[i] = layout.Columns[Key(cells.Name)].Heading(t.Schema, cells.Name); !headings[i].Alias {
			own[headings[i].Column] = true
		}
	}
	wide := t.Schema == planner.Curves && !slices.ContainsFunc(headings, func(h planner.Heading) bool { return h.Column == planner.Curves.Column("curve") })
	has := func(name string) bool {
		return slices.ContainsFunc(headings, func(h planner.Heading) bool { return h.Column != nil && h.Column.Name == name })
	}
	taken := map[string]string{}
	for i, cells := range t.Columns {
		h, written := &headings[i], cells.Name
		if h.Alias && own[h.Column] || wide && h.Column == planner.Curves.Column("value") {
			*h = planner.Heading{}
		}
		if h.Err != nil {
			r.Problems.Add(t.Problem(planner.WholeTable, written, h.Err.Error()))
			cells.Unclear = true
		}
		if h.Column != nil {
			cells.Name, cells.Written = h.Column.Name, written
		} else if layout.Columns[Key(written)].To == Keep {
			cells.Name = ownName(t.Schema, written, wide)
		} else if meant := t.Schema.LikelyMeant(written); meant != "" && !wide && !has(meant) {
			r.Warnings.Add(t.Problem(planner.WholeTable, written, fmt.Sprintf("is kept, but not used; did you mean %s?", meant)))
		}
		if first, twice := taken[cells.Name]; twice {
			r.Problems.Add(planner.Problem{File: t.Origin.File, Column: written, Message: fmt.Sprintf("says the same as the column %q; keep one", first)})
		}
		taken[cells.Name] = written
	}
	return headings
}

// ownName is the header under which a column stays the planner's own, even when the plan is read again.
func ownName(schema *planner.Schema, header string, wide bool) string {
	if column := schema.Heading(header).Column; column == nil || wide && column.Name == "value" {
		return header
	}
	return "own " + header
}

// unitOf returns the unit of a column's bare numbers, asking for it where the header does not say.
func (r *Reading) unitOf(t *planner.Table, cells *planner.Cells, h planner.Heading, style numberStyle) string {
	if !h.Ambiguous() {
		return h.Unit
	}
	isBare := func(cell string) bool {
		plain, err := style.plain(cell)
		isUnixTime := h.Column.Form == planner.FormMoment && len(strings.Split(plain, ".")[0]) >= 10
		return err != nil || planner.IsNumber(plain) && strings.Trim(plain, "0.") != "" && !isUnixTime
	}
	if row := firstRow(cells, isBare); row >= 0 {
		last := len(h.Units) - 1
		p := t.Problem(row, cells.Name, fmt.Sprintf("could be in %s or %s; say which, or name the unit in the header, like %q, or in each cell",
			strings.Join(h.Units[:last], ", "), h.Units[last], cells.Written+" ("+h.Units[0]+")"))
		p.Units, cells.Unclear = h.Units, true
		r.Problems.Add(p)
	}
	return ""
}
