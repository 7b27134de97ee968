package csvio

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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
}

func knows(schema *planner.Schema) func(string) bool {
	return func(header string) bool { return schema.Heading(header).Column != nil }
}

// ReadTable reads one table, and rewrites its headers and cells as export would.
func ReadTable(schema *planner.Schema, file File, units Units) Reading {
	sheet, problems := ReadSheet(file, knows(schema))
	r := Reading{Problems: problems}
	switch {
	case sheet != nil:
		r.convert(schema, sheet, units)
	case len(problems) > 0:
	case len(bytes.Trim(file.Data, "\ufeff\r\n\t ,;")) == 0 && schema != planner.Hosts:
		r.Table = planner.NewTable(schema, schema.Starter)
	default:
		r.Problems.Add(planner.Problem{File: file.Name, Message: "has no header row; it should name columns such as " + strings.Join(schema.Starter, ", ")})
	}
	for i := range r.Problems {
		r.Problems[i].Schema = schema
	}
	return r
}

// ReadPasted reads rows copied from a spreadsheet. Without a header they follow the given one.
func ReadPasted(schema *planner.Schema, pasted string, header []string, units Units) Reading {
	file := File{Name: "pasted rows", Data: []byte(pasted)}
	if findHeader(file.Data, knows(schema)).known >= 2 {
		return ReadTable(schema, file, units)
	}
	separator := ","
	if strings.Contains(pasted, "\t") {
		separator = "\t"
	}
	quoted := make([]string, len(header))
	for i, name := range header {
		quoted[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	sheet, problems := parse(file.Name, []byte(strings.Join(quoted, separator)+"\n"+pasted), headerPlace{line: -1, separator: rune(separator[0])})
	r := Reading{Problems: problems}
	if sheet != nil {
		r.convert(schema, sheet, units)
	}
	return r
}

// GuessSchema finds the table whose header a file has, or returns nil if it is not clear.
func GuessSchema(file File) *planner.Schema {
	text, _ := decode(file.Data)
	var best *planner.Schema
	most := 1
	for _, schema := range planner.Schemas {
		if known := findHeader(text, knows(schema)).known; known > most {
			best, most = schema, known
		} else if known == most {
			best = nil
		}
	}
	return best
}

func (r *Reading) convert(schema *planner.Schema, sheet *Sheet, units Units) {
	t := &planner.Table{Schema: schema, Columns: sheet.Columns, Origin: sheet.Origin}
	headings := r.nameColumns(t)
	style := styleOf(t, sheet.Separator)
	tidied := slices.Clone(t.Columns)
	for i, cells := range t.Columns {
		unit := r.unitOf(t, cells, headings[i], units)
		column, order := declaration(t, cells), planner.NoOrder
		if column == nil {
			continue
		}
		if column.Form == planner.FormMoment {
			order = dayOrderOf(cells)
		}
		tidied[i] = cells.Map(func(row int, cell string) string {
			if schema == planner.SettingsTable {
				column = t.ColumnAt(row, cells.Name)
			}
			if column == nil || cell == "" {
				return cell
			}
			if column.Form == planner.FormMoment {
				cell = planner.WithYearFirst(cell, order)
			}
			if column.Numeric() {
				var err error
				if cell, err = style.plain(cell); err != nil {
					r.Problems.Add(t.Problem(row, cells.Name, err.Error()))
				}
			}
			return column.Tidy(cell, unit)
		})
	}
	r.Table = r.withoutTotal(&planner.Table{Schema: schema, Columns: tidied, Origin: t.Origin})
}

// declaration is what governs a whole column; a setting's value has its own besides.
func declaration(t *planner.Table, cells *planner.Cells) *planner.Column {
	if t.IsWide() {
		return t.ColumnAt(0, cells.Name)
	}
	return t.Schema.Column(cells.Name)
}

// nameColumns gives each declared column its canonical name, and returns what each header meant.
func (r *Reading) nameColumns(t *planner.Table) []planner.Heading {
	headings := make([]planner.Heading, len(t.Columns))
	own := map[*planner.Column]bool{}
	for i, cells := range t.Columns {
		if headings[i] = t.Schema.Heading(cells.Name); !headings[i].Alias {
			own[headings[i].Column] = true
		}
	}
	wide := t.Schema == planner.Curves && !slices.ContainsFunc(headings, func(h planner.Heading) bool { return h.Column == planner.Curves.Column("curve") })
	taken := map[string]string{}
	for i, cells := range t.Columns {
		h, written := &headings[i], cells.Name
		if h.Alias && own[h.Column] || wide && h.Column == planner.Curves.Column("value") {
			*h = planner.Heading{}
		}
		if h.Err != nil {
			r.Problems.Add(t.Problem(planner.WholeTable, written, h.Err.Error()))
		}
		if h.Column != nil {
			cells.Name, cells.Written = h.Column.Name, written
		} else if meant := t.Schema.LikelyMeant(written); meant != "" && !wide && !own[t.Schema.Column(meant)] {
			r.Warnings.Add(t.Problem(planner.WholeTable, written, fmt.Sprintf("is kept, but not used; did you mean %s?", meant)))
		}
		if first, twice := taken[cells.Name]; twice {
			r.Problems.Add(planner.Problem{File: t.Origin.File, Column: written, Message: fmt.Sprintf("says the same as the column %q; keep one", first)})
		}
		taken[cells.Name] = written
	}
	return headings
}

// unitOf returns the unit of a column's bare numbers, asking for it where the header does not say.
func (r *Reading) unitOf(t *planner.Table, cells *planner.Cells, h planner.Heading, units Units) string {
	if !h.Ambiguous() {
		return h.Unit
	}
	if suffix, ok := h.Column.UnitSuffix(units[strings.ToLower(cells.Written)]); ok {
		return suffix
	}
	isBare := func(cell string) bool {
		return strings.Trim(cell, "0123456789.,'eE+ ") == "" && strings.Trim(cell, "0.") != ""
	}
	if row := firstRow(cells, isBare); row >= 0 {
		p := t.Problem(row, cells.Name, fmt.Sprintf("could be in %s; name the unit in the header, like %q, or in each cell",
			strings.Join(h.Units, " or "), cells.Written+" ("+h.Units[0]+")"))
		p.Units = h.Units
		r.Problems.Add(p)
	}
	return ""
}

// dayOrderOf looks for dates that show whether a column puts the day or the month first.
func dayOrderOf(cells *planner.Cells) planner.DayOrder {
	shows := func(order planner.DayOrder) bool {
		return firstRow(cells, func(cell string) bool { return planner.SlashOrder(cell) == order }) >= 0
	}
	switch day, month := shows(planner.DayFirst), shows(planner.MonthFirst); {
	case day && !month:
		return planner.DayFirst
	case month && !day:
		return planner.MonthFirst
	}
	return planner.NoOrder
}

// withoutTotal drops a last row that is called Total and adds up the others: it is no host or workload.
func (r *Reading) withoutTotal(t *planner.Table) *planner.Table {
	last := t.Len() - 1
	if last < 1 || !slices.ContainsFunc(t.Row(last), func(cell string) bool {
		return slices.Contains([]string{"total", "totals", "sum", "grand total"}, strings.ToLower(strings.TrimSuffix(cell, ":")))
	}) {
		return t
	}
	addsUp := func(cells *planner.Cells) bool {
		var sum, value float64
		for row := range t.Len() {
			sum += value
			value, _ = strconv.ParseFloat(cells.At(row), 64)
		}
		return value > 0 && math.Abs(sum-value) <= 1e-6*value
	}
	if !slices.ContainsFunc(t.Columns, addsUp) {
		return t
	}
	r.Warnings.Add(t.Problem(last, "", "adds up the rows above it, so it is left out"))
	rest := t.Without(func(row int) bool { return row == last })
	rest.Origin = planner.Origin{File: t.Origin.File, Lines: t.Origin.Lines[:last]}
	return rest
}
