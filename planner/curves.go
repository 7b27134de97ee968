package planner

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Curve is a value over time. Each value holds until the next, and the first also holds before
// its time. Points at or past the period have been dropped.
type Curve struct {
	Name     string
	Times    []time.Duration // rising from 0; curves of one wide table share the slice
	Values   []float64
	Period   time.Duration // with Repeats false, the whole days that reach its last point
	Repeats  bool
	Min, Max float64
}

type curvePoint struct {
	curve  string
	time   time.Duration
	value  float64
	repeat time.Duration
}

var (
	curveTime   = cellType[time.Duration]{form: FormMoment, parse: func(cell string, s *scope) (time.Duration, error) { return parseMoment(cell, s.start) }}
	curveValue  = number(0, 1e6)
	curveRepeat = positive(span).or("no", Never)
)

var curveFields = []field[curvePoint]{
	declare(Column{Name: "curve", Required: true, Aliases: []string{"name", "series"}, Help: "The curve that this point belongs to."}, text, func(p *curvePoint) *string { return &p.curve }),
	declare(Column{Name: "time", Required: true, Aliases: []string{"timestamp", "date", "datetime"}, Help: "From the start of the plan."}, curveTime, func(p *curvePoint) *time.Duration { return &p.time }),
	declare(Column{Name: "value", Required: true, Help: "It holds until the next point. The first also holds before its time."}, curveValue, func(p *curvePoint) *float64 { return &p.value }),
	declare(Column{Name: "repeat", Blank: "the whole days that reach its last point", Help: "The curve's period, on any of its rows. Points at or past it are unused."},
		curveRepeat, func(p *curvePoint) *time.Duration { return &p.repeat }),
}

// Curves holds load, memory and replica counts over time.
var Curves = &Schema{
	Name: "curves", Help: "Load, memory or replicas over time. The wide form, a time column and one column a curve, is read too.",
	Key: []string{"curve"}, Grouped: true, Columns: columnsOf(curveFields), Starter: []string{"curve", "time", "value", "repeat"},
}

// curveMemo keeps a table's parsed curves. They are most of a large plan, and no lever touches them.
type curveMemo struct {
	sync.Mutex
	start    time.Time
	curves   []Curve
	warnings Problems
}

func readCurves(t *Table, s *scope) []Curve {
	t.curves.Lock()
	defer t.curves.Unlock()
	curves := t.curves.curves
	if curves != nil && t.curves.start.String() == s.start.String() {
		for _, warning := range t.curves.warnings {
			s.warnings.Add(warning)
		}
	} else {
		earlier := len(s.warnings)
		if t.IsWide() {
			curves = readWideCurves(t, s)
		} else {
			curves = readLongCurves(t, s)
		}
		if s.soundTable(t) {
			t.curves.start, t.curves.curves, t.curves.warnings = s.start, curves, slices.Clone(s.warnings[earlier:])
		}
	}
	s.curves = make(map[string]int, len(curves))
	s.curvesInLowerCase = make(map[string][]int, len(curves))
	for i := range curves {
		s.curves[curves[i].Name] = i
		lower := strings.ToLower(curves[i].Name)
		s.curvesInLowerCase[lower] = append(s.curvesInLowerCase[lower], i)
	}
	return curves
}

// draft is a curve's points in the order of its rows.
type draft struct {
	Curve
	rows []int32
}

func readLongCurves(t *Table, s *scope) []Curve {
	var drafts []*draft
	var d *draft
	named, names := map[string]*draft{}, t.Column("curve")
	eachRow(t, curveFields, curvePoint{}, s, func(row int, p *curvePoint) {
		if d == nil || d.Name != p.curve {
			if d = named[p.curve]; d == nil {
				d = &draft{Curve: Curve{Name: p.curve}}
				named[p.curve], drafts = d, append(drafts, d)
			}
		}
		d.setPeriod(t, row, p.repeat, s)
		if len(d.rows) == cap(d.rows) { // growing by a little at a time would copy each point five times
			more := max(len(d.rows), rowsAlike(names, row))
			d.Times, d.Values, d.rows = slices.Grow(d.Times, more), slices.Grow(d.Values, more), slices.Grow(d.rows, more)
		}
		d.Times, d.Values, d.rows = append(d.Times, p.time), append(d.Values, p.value), append(d.rows, int32(row))
	})
	s.warnOfLookalikes("curve", t)
	curves := make([]Curve, len(drafts))
	for i, d := range drafts {
		curves[i] = d.finish(t, s)
	}
	return curves
}

// rowsAlike counts how many rows in a run, from this one, hold its cell.
func rowsAlike(c *Cells, row int) int {
	if c == nil {
		return 1
	}
	span := 1
	for row+span < c.Len() && c.At(row+span) == c.At(row) {
		span++
	}
	return span
}

func (d *draft) setPeriod(t *Table, row int, period time.Duration, s *scope) {
	if period != 0 && d.Period != 0 && period != d.Period {
		s.refuse(t, row, "repeat", "differs from an earlier row of this curve; a curve has one period")
	}
	d.Period = cmp.Or(d.Period, period)
}

// finish sorts the points and cuts them to the span from 0 to the period.
func (d *draft) finish(t *Table, s *scope) Curve {
	if !slices.IsSorted(d.Times) {
		order := make([]int, len(d.Times))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(d.Times[a], d.Times[b]) })
		d.Times, d.Values, d.rows = permuted(d.Times, order), permuted(d.Values, order), permuted(d.rows, order)
	}
	sound := func(i int) bool {
		return d.Name != "" && s.sound(t, int(d.rows[i]), "time") && s.sound(t, int(d.rows[i]), "value") && s.sound(t, int(d.rows[i]), d.Name)
	}
	for i := 1; i < len(d.Times); i++ {
		if d.Times[i] == d.Times[i-1] && d.Values[i] != d.Values[i-1] && sound(i) && sound(i-1) {
			s.refuse(t, int(d.rows[i]), "time", "is also the time of row %d, where curve %q has another value; keep one", t.line(int(d.rows[i-1])), d.Name)
		}
	}
	c := d.Curve
	if c.Repeats = c.Period != Never; c.Period == 0 || !c.Repeats {
		c.Period = max(Day, (c.Times[len(c.Times)-1]+Day-1)/Day*Day)
	}
	afterStart, _ := slices.BinarySearch(c.Times, 1)
	first, end := max(0, afterStart-1), len(c.Times)
	if c.Repeats {
		end, _ = slices.BinarySearch(c.Times, c.Period)
	}
	c.Times, c.Values = c.Times[first:max(end, first+1)], c.Values[first:max(end, first+1)]
	if len(c.Values) == 1 && slices.Min(d.Values) != slices.Max(d.Values) {
		s.warn(t, int(d.rows[first]), "time", "is the only point of curve %q that is used; the others lie before the plan's start or past the curve's period", d.Name)
	}
	if c.Times[0] != 0 {
		c.Times = slices.Concat([]time.Duration{0}, c.Times[1:])
	}
	c.Min, c.Max = slices.Min(c.Values), slices.Max(c.Values)
	return c
}

func permuted[T any](items []T, order []int) []T {
	out := make([]T, len(order))
	for i, from := range order {
		out[i] = items[from]
	}
	return out
}

// pointsWithin counts the curve's points over a horizon, with its repeats.
func (c *Curve) pointsWithin(horizon time.Duration) float64 {
	if !c.Repeats || c.Min == c.Max {
		return float64(len(c.Times))
	}
	inLastPeriod, _ := slices.BinarySearch(c.Times, horizon%c.Period)
	return float64(horizon/c.Period)*float64(len(c.Times)) + float64(inLastPeriod)
}
