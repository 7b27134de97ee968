package planner

import (
	"cmp"
	"slices"
)

// IsWide reports whether this is a curves table with one column a curve.
func (t *Table) IsWide() bool {
	t.wideOnce.Do(func() { t.wide = t.Schema == Curves && t.Column("curve") == nil }) // it is asked for each of thousands of columns
	return t.wide
}

// wideCurves lists the columns of a wide table that are curves. One without any number holds notes.
func (t *Table) wideCurves() []*Cells {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Cells) bool { return c.Name == "time" || c.Name == "repeat" || !c.hasNumber() })
}

func (c *Cells) hasNumber() bool {
	for row := range c.Len() {
		if _, ok := parseFloat(c.At(row)); ok {
			return true
		}
	}
	return false
}

// wideNotes lists the columns of a wide table that hold text, but no number.
func (t *Table) wideNotes() []*Cells {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Cells) bool {
		return c.Name == "time" || c.Name == "repeat" || c.text == "" || c.hasNumber()
	})
}

// widePeriod is the repeat that every curve of a wide table has.
func (t *Table) widePeriod() string {
	period, repeats := "", t.Column("repeat")
	for row := range t.Len() {
		period = cmp.Or(period, repeats.At(row))
	}
	return period
}

// long returns a curves table in the form with one point a row. Notes follow in rows of their own,
// as they belong to a time and must outlive any one curve.
func (t *Table) long() *Table {
	if !t.IsWide() {
		return t
	}
	var curve, at, value, repeat CellsBuilder
	times, period, origin := t.Column("time"), t.widePeriod(), Origin{File: t.Origin.File}
	add := func(row int, name, cell, period string) {
		curve.Add(name)
		at.Add(times.At(row))
		value.Add(cell)
		repeat.Add(period)
		if t.Origin.Lines != nil {
			origin.Lines = append(origin.Lines, t.Origin.Lines[row])
		}
	}
	for _, c := range t.wideCurves() {
		unsaid := period
		for row := range t.Len() {
			if cell := c.At(row); cell != "" {
				add(row, c.Name, cell, unsaid)
				unsaid = ""
			}
		}
	}
	points, notes := len(curve.ends), t.wideNotes()
	var noted []int
	for row := range t.Len() {
		if anyFilled(notes, row) {
			add(row, "", "", "")
			noted = append(noted, row)
		}
	}
	columns := []*Cells{curve.Cells("curve"), at.Cells("time"), value.Cells("value"), repeat.Cells("repeat")}
	for _, c := range notes {
		name := c.Name
		if name == "value" { // in the long form that name is taken
			name = "notes on value"
		}
		columns = append(columns, makeCells(name, points+len(noted), func(row int) string {
			if row < points {
				return ""
			}
			return c.At(noted[row-points])
		}))
	}
	return &Table{Schema: Curves, Origin: origin, Columns: columns}
}

// noteRows returns the test for a row of long curves that is no point, but only notes on a time.
func (t *Table) noteRows() func(row int) bool {
	if t.Schema != Curves || t.IsWide() {
		return func(int) bool { return false }
	}
	ofPoint := []*Cells{t.Column("curve"), t.Column("value"), t.Column("repeat")}
	return func(row int) bool { return !anyFilled(ofPoint, row) }
}

func readWideCurves(t *Table, s *scope) []Curve {
	var axis draft
	eachRow(t, []field[curvePoint]{curveFields[1], curveFields[3]}, curvePoint{}, s, func(row int, p *curvePoint) {
		axis.setPeriod(t, row, p.repeat, s)
		axis.Times, axis.rows = append(axis.Times, p.time), append(axis.rows, int32(row))
	})
	var curves []Curve
	for _, c := range t.wideNotes() {
		s.warn(t, WholeTable, c.Name, "holds no numbers, so it is no curve; if it holds the names of curves, call it curve")
	}
	for _, c := range t.wideCurves() {
		d := axis
		d.Name, d.Values = c.Name, make([]float64, 0, t.Len())
		for row := range t.Len() {
			if cell := c.At(row); cell != "" {
				value, err := curveValue.parse(cell, s)
				if err != nil {
					s.refuse(t, row, c.Name, "%v", err)
				}
				d.Values = append(d.Values, value)
			}
		}
		if len(d.Values) < t.Len() { // a gap is no point: the value before it holds
			d.Times, d.rows = nil, nil
			for row := range t.Len() {
				if c.At(row) != "" {
					d.Times, d.rows = append(d.Times, axis.Times[row]), append(d.rows, int32(row))
				}
			}
		}
		curves = append(curves, d.finish(t, s))
	}
	return curves
}
