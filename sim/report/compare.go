package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/sim"
)

// Side is one of the plans in a comparison.
type Side struct {
	*Report
	Label string
}

// Comparison sets plans side by side. The first is the one that the others are measured against.
type Comparison []Side

// Letter marks a side in tables and legends.
func Letter(side int) string { return string(rune('A' + side)) }

// Sentence sums the comparison up: which plans are ok, and what the cheapest of those costs.
func (c Comparison) Sentence() string {
	var ok []string
	best := -1
	for i, side := range c {
		if side.Summary.OK {
			if ok = append(ok, Letter(i)); best < 0 || cmp.Or(cmp.Compare(side.Summary.Cost, c[best].Summary.Cost), cmp.Compare(side.Summary.Price, c[best].Summary.Price)) < 0 {
				best = i
			}
		}
	}
	sentence := fmt.Sprintf("%s %s nothing at risk.", list(ok), verb(len(ok), "puts", "put"))
	if best < 0 {
		sentence = "Every one of these plans puts something at risk."
	} else if len(ok) < len(c) {
		sentence = "Only " + sentence
	}
	if slices.ContainsFunc(c, func(s Side) bool { return s.Summary.Horizon != c[0].Summary.Horizon }) {
		return sentence + " Their horizons differ, so their totals cover different spans."
	}
	if best <= 0 || c[0].Summary.Cost == 0 {
		return sentence
	}
	against := func(extra float64) string {
		switch {
		case extra > 0.005:
			return Money(extra) + " more than A"
		case extra < -0.005:
			return Money(-extra) + " less than A"
		}
		return "the same as A"
	}
	sentence += fmt.Sprintf(" %s costs %s to run for %s", Letter(best), against(c[best].Summary.Cost-c[0].Summary.Cost), Span(c[0].Summary.Horizon))
	if extra := c[best].Summary.Price - c[0].Summary.Price; extra != 0 {
		sentence += ", and " + against(extra) + " to buy"
	}
	return sentence + "."
}

// bySide adds a column for each side.
func bySide[R any](c Comparison, fields []field[R], numeric bool, cell func(row R, side int) Cell) []field[R] {
	for side := range c {
		fields = append(fields, field[R]{Column{Key: strings.ToLower(Letter(side)), Title: Letter(side), Numeric: numeric}, func(row R) Cell { return cell(row, side) }})
	}
	return fields
}

// FigureTable sets the figures side by side, each with its distance from the first plan's.
func (c Comparison) FigureTable() *Table {
	type row []*Figure // by side; nil where a plan lacks it
	var rows []row
	keyed := map[string]row{}
	for side := range c {
		for _, f := range c[side].Figures() {
			if keyed[f.Key] == nil {
				keyed[f.Key] = make(row, len(c))
				rows = append(rows, keyed[f.Key])
			}
			keyed[f.Key][side] = &f
		}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return cmp.Or(r...).Key != "workloads_at_risk" && !slices.ContainsFunc(r, func(f *Figure) bool { return f != nil && f.Value != 0 })
	})
	return tabulate(Table{Name: "figures", Title: "Figures"}, rows, bySide(c,
		[]field[row]{words("figure", "Figure", func(r row) Cell { return Cell{Text: cmp.Or(r...).Title, Raw: cmp.Or(r...).Key} })}, true,
		func(r row, side int) Cell {
			return ifSet(r[side], func(f Figure) Cell { return f.against(cmp.Or(r[0], &f).Value) })
		})...)
}

// harm is one number for how badly a workload fares: its worst violation or, without an SLA, its wait.
func (w Workload) harm() Figure {
	if w.Spec.HasSLA() {
		return Figure{Value: *cmp.Or(w.WorstViolation, new(0.0)), write: Percent}
	}
	return Figure{Value: w.Wait, write: Span}
}

// weight puts harms on one scale: the share of its error budget that a workload spends or, without
// an SLA, its time waiting as a share of its work.
func (w Workload) weight(horizon float64) float64 {
	if w.Spec.HasSLA() {
		return w.BudgetSpent()
	}
	return w.Wait / (float64(max(1, w.Spec.Replicas*w.Spec.Runs)) * max(1, min(horizon, w.Spec.Duration.Seconds())))
}

// A workload whose weight moves by less than this has neither gained nor lost.
const leastMove = 0.01

// WorkloadTable lists the workloads that gain or lose against the first plan, those whose risk changes first.
func (c Comparison) WorkloadTable() *Table {
	type row struct {
		name  string
		sides []*Workload
		flips int
		moved float64
	}
	var rows []*row
	seen := map[string]bool{}
	for _, side := range c {
		for i := range side.Workloads {
			r := &row{name: side.Workloads[i].Name, sides: make([]*Workload, len(c))}
			if seen[r.name] {
				continue
			}
			seen[r.name] = true
			for s := range c {
				if w, ok := c[s].Workload(r.name); ok {
					r.sides[s] = &w
				}
			}
			for _, w := range r.sides[1:] {
				if first := r.sides[0]; (first != nil && first.AtRisk) != (w != nil && w.AtRisk) {
					r.flips++
				} else if first != nil && w != nil && !first.harm().Same(w.harm().Value) {
					r.moved = max(r.moved, math.Abs(w.weight(c[0].Summary.Horizon)-first.weight(c[0].Summary.Horizon)))
				}
			}
			if r.flips > 0 || r.moved >= leastMove {
				rows = append(rows, r)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Or(b.flips-a.flips, cmp.Compare(b.moved, a.moved)) })
	return tabulate(Table{
		Name: "gains-and-losses", Title: "Who gains and who loses", Empty: "Every workload fares about the same.",
		Note: "Worst violation for a workload with an SLA; replica time waiting for one without. A mark means at risk.",
	}, rows, bySide(c, []field[*row]{words("workload", "Workload", func(r *row) Cell { return textCell(r.name) })}, true,
		func(r *row, side int) Cell {
			return ifSet(r.sides[side], func(w Workload) Cell {
				first := w
				if r.sides[0] != nil && r.sides[0].Spec.HasSLA() == w.Spec.HasSLA() {
					first = *r.sides[0]
				}
				return w.harm().against(first.harm().Value).with(statusIf(w.AtRisk, Bad))
			})
		})...)
}

// overlay draws one series of each plan on the grid of the longest.
func (c Comparison) overlay(t Timeline, lowest bool, values func(Side) []float64) *Timeline {
	longest := slices.MaxFunc(c, func(a, b Side) int { return cmp.Compare(a.Summary.Horizon, b.Summary.Horizon) })
	t.Clock, t.Grid = longest.Clock, longest.Detail.Grid
	for i, side := range c {
		if own := values(side); own != nil {
			t.Series = append(t.Series, Series{Key: strings.ToLower(Letter(i)), Title: Letter(i), Values: regrid(own, side.Detail.Grid, t.Grid, lowest)})
		}
	}
	return &t
}

// regrid moves a series to another grid, keeping its extremes. It ends where its own grid does.
func regrid(values []float64, from, to sim.Grid, lowest bool) []float64 {
	var moved []float64
	for i := range to.Len {
		first, end := int(float64(i)*to.Step/from.Step), min(from.Len, int(math.Ceil(float64(i+1)*to.Step/from.Step)))
		if first >= end {
			break
		}
		if moved = append(moved, slices.Max(values[first:end])); lowest {
			moved[i] = slices.Min(values[first:end])
		}
	}
	return moved
}

// Timelines overlays the headroom of the first plan's tightest supply, and the replicas in violation.
func (c Comparison) Timelines() []*Timeline {
	var timelines []*Timeline
	if s, ok := c[0].Tightest(); ok {
		timelines = append(timelines, c.overlay(Timeline{
			Name: "headroom-over-time", Title: fmt.Sprintf("%s headroom in pool %s", Capital(s.Kind.String()), s.PoolName),
			Unit: UnitFor(s.Kind, float64(*s.Sellable)/2), RawUnit: s.Kind.Field(),
		}, true, func(side Side) []float64 {
			if own, ok := side.Supply(s.PoolName, s.Kind); ok {
				return side.Detail.Pools[own.Pool][s.Kind].Headroom
			}
			return nil
		}))
	}
	return append(timelines, c.overlay(Timeline{Name: "violations-over-time", Title: "Replicas with an SLA waiting or slow", Unit: Unit{"replicas", 1}, RawUnit: "replicas"},
		false, func(side Side) []float64 { return side.Detail.Violating }))
}
