package planner

import (
	"cmp"
	"slices"
)

// IsWide reports whether this is a curves table with one column a curve.
func (t *Table) IsWide() bool { return t.Schema == Curves && t.Column("curve") == nil }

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

// long returns a curves table in the form with one point a row.
func (t *Table) long() *Table {
	if !t.IsWide() {
		return t
	}
	var curve, at, value, repeat CellsBuilder
	times, repeats := t.Column("time"), t.Column("repeat")
	period, origin := "", Origin{File: t.Origin.File}
	for row := range t.Len() {
		period = cmp.Or(period, repeats.At(row))
	}
	for _, c := range t.wideCurves() {
		unsaid := period
		for row := range t.Len() {
			if c.At(row) != "" {
				curve.Add(c.Name)
				at.Add(times.At(row))
				value.Add(c.At(row))
				repeat.Add(unsaid)
				unsaid = ""
				if t.Origin.Lines != nil {
					origin.Lines = append(origin.Lines, t.Origin.Lines[row])
				}
			}
		}
	}
	return &Table{Schema: Curves, Origin: origin, Columns: []*Cells{curve.Cells("curve"), at.Cells("time"), value.Cells("value"), repeat.Cells("repeat")}}
}

func readWideCurves(t *Table, s *scope) []Curve {
	var axis draft
	eachRow(t, []field[curvePoint]{curveFields[1], curveFields[3]}, curvePoint{}, s, func(row int, p *curvePoint) {
		axis.setPeriod(t, row, p.repeat, s)
		axis.Times, axis.rows = append(axis.Times, p.time), append(axis.rows, int32(row))
	})
	var curves []Curve
	columns := t.wideCurves()
	for _, c := range t.Columns {
		if c.Name != "time" && c.Name != "repeat" && c.text != "" && !slices.Contains(columns, c) {
			s.warn(t, WholeTable, c.Name, "holds no numbers, so it is no curve; if it holds the names of curves, call it curve")
		}
	}
	for _, c := range columns {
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
