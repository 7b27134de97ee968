package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// More than this could not be taken in. The table has every run.
const (
	mostSweepMaps   = 12
	mostSweepValues = 24 // along one side of a map
	mostSweepPoints = 1000
	mostSweepLabels = 40
)

// Exhibits draws the heat maps and the frontier, and lists the runs.
func (s *Sweep) Exhibits() (exhibits []Exhibit) {
	if len(s.Runs) == 0 {
		return nil
	}
	best, _ := s.best()
	exhibits = s.heatMaps(best)
	if plot := s.frontier(best); plot != nil {
		exhibits = append(exhibits, plot)
	}
	return append(exhibits, s.table())
}

func (r *SweepRun) link() Link {
	if !r.Valid {
		return Link{}
	}
	return Link{To: ToOverview, Changes: r.Changes}
}

func valuesKey(values []string) string { return strings.Join(values, "\x00") }

// around is at most so many items in a row, with one of them among them.
func around(items []string, item string, most int) []string {
	first := max(0, min(slices.Index(items, item)-most/2, len(items)-most))
	return items[first:min(len(items), first+most)]
}

// heatMaps sets the first lever against the second, once for each combination of the others.
func (s *Sweep) heatMaps(best *SweepRun) (drawn []Exhibit) {
	sides := min(2, len(s.Levers))
	runs, firsts, panels := map[string]*SweepRun{}, map[string]*SweepRun{}, []string{}
	for _, run := range pointers(s.Runs, nil) {
		runs[valuesKey(run.Values)] = run
		if panel := valuesKey(run.Values[sides:]); firsts[panel] == nil {
			firsts[panel], panels = run, append(panels, panel)
		}
	}
	square, shown := s.squares(), around(panels, valuesKey(best.Values[sides:]), mostSweepMaps)
	for i, panel := range shown {
		m, rest := &Matrix{Name: fmt.Sprint("sweep-map-", i+1), Title: "Each run"}, firsts[panel].Values[sides:]
		if len(rest) > 0 {
			m.Title = "With " + s.words(firsts[panel], upTo(len(s.Levers))[sides:])
		}
		down, across := s.Levers[0], s.Levers[sides-1]
		columns := around(across.Values, best.Values[sides-1], mostSweepValues)
		for _, value := range columns {
			m.Columns = append(m.Columns, across.value(value))
		}
		addRow := func(label string, leading ...string) {
			row := MatrixRow{Label: label}
			for _, value := range columns {
				row.Squares = append(row.Squares, square(runs[valuesKey(slices.Concat(leading, []string{value}, rest))]))
			}
			m.Rows = append(m.Rows, row)
		}
		if m.Corner = across.name() + " →"; sides == 1 {
			addRow("Outcome")
		} else {
			m.Corner = down.name() + " ↓ " + m.Corner
			for _, value := range around(down.Values, best.Values[0], mostSweepValues) {
				addRow(down.value(value), value)
			}
		}
		if i == 0 {
			m.Note = "A click opens that run as a what-if. Too busy is ok but past max_utilization; no spare is ok but would not survive a loss."
			if len(shown)*len(m.Rows)*len(columns) < len(s.Runs) {
				m.Note += " Only the runs around the answer are drawn; the table has them all."
			}
		}
		drawn = append(drawn, m)
	}
	return drawn
}

// squares returns the way to draw a run, which is nil until it has been replayed.
func (s *Sweep) squares() func(*SweepRun) Square {
	risk, worst := s.risk(), 0.0
	cost, priced := s.cost()
	for _, run := range s.valid() {
		worst = max(worst, risk.of(run))
	}
	return func(run *SweepRun) Square {
		if run == nil {
			return Square{Cell: Cell{Text: "…"}}
		}
		square := Square{Cell: run.grade()}
		switch square.Link = run.link(); {
		case !run.Valid:
		case square.Status == Bad && worst > 0:
			square.Heat, square.Detail = math.Sqrt(risk.of(run)/worst), risk.words(risk.of(run))
			if square.Detail == square.Text {
				square.Detail = ""
			}
		case priced:
			square.Detail = cost.words(cost.of(run))
		default:
			square.Detail = Percent(run.Utilization) + " of CPU"
		}
		return square
	}
}

// frontier sets risk against cost or, where all runs cost the same, against a lever. It is nil if there is neither.
func (s *Sweep) frontier(best *SweepRun) *Plot {
	runs, risk := s.valid(), s.risk()
	x, priced := s.cost()
	plot := &Plot{Name: "sweep-frontier", Title: "Cost against risk", Note: "Each point is a run, named by its values, and a click opens it."}
	if ordered := s.leversWhere(Lever.ordered); priced {
		work := s.leversWhere(Lever.addsWork)
		alike := slices.DeleteFunc(slices.Clone(runs), func(r *SweepRun) bool { return higherFirst(r, best, work) != 0 })
		line := Trace{Title: "Frontier", Ink: QuietInk, Joined: true}
		for _, run := range unbeaten(alike, x, risk) {
			line.Points = append(line.Points, Point{X: x.of(run), Y: risk.of(run)})
		}
		if plot.Note += " The line joins those that no other beats on both"; len(work) > 0 {
			plot.Note += ", with " + s.words(best, work)
		}
		plot.Note, plot.Traces = plot.Note+".", []Trace{line}
	} else if len(ordered) > 0 && len(runs) > 0 {
		lever := append(s.leversWhere(Lever.addsWork), ordered...)[0]
		x = measure{Axis: Axis{Key: "value", Title: s.Levers[lever].name(), Unit: Unit{Size: 1}, Fitted: true}, of: func(r *SweepRun) float64 { h, _ := height(r.Values[lever]); return h }}
		plot.Title, plot.Note = "Risk against "+x.Title, "Every run costs the same. "+plot.Note
	} else {
		return nil
	}
	points := []Trace{Good: {Title: "Safe", Ink: MainInk}, Tight: {Title: "Ok, but not safe", Ink: SecondInk}, Bad: {Title: "Not ok", Ink: BadInk}}
	every := (len(runs) + mostSweepPoints - 1) / mostSweepPoints
	for i, run := range runs {
		if trace := &points[run.grade().Status]; i%every == 0 || run == best {
			point := Point{X: x.of(run), Y: risk.of(run), Link: run.link()}
			if len(runs) <= mostSweepLabels || run == best {
				point.Label = s.label(run)
			}
			trace.Points = append(trace.Points, point)
		}
	}
	if every > 1 {
		plot.Note += fmt.Sprintf(" One run in %d is drawn.", every)
	}
	plot.X, plot.Y, plot.Traces = x.Axis, risk.Axis, append(plot.Traces, slices.DeleteFunc(points, func(t Trace) bool { return len(t.Points) == 0 })...)
	return plot
}

// label is a run's values alone, to stand beside its point.
func (s *Sweep) label(run *SweepRun) string {
	values := make([]string, len(s.Levers))
	for i, lever := range s.Levers {
		values[i] = lever.value(run.Values[i])
	}
	return "(" + strings.Join(values, ", ") + ")"
}

// unbeaten lists, cheapest first, the runs that are less risky than every cheaper one.
func unbeaten(runs []*SweepRun, cost, risk measure) (kept []*SweepRun) {
	slices.SortStableFunc(runs, func(a, b *SweepRun) int {
		return cmp.Or(cmp.Compare(cost.of(a), cost.of(b)), cmp.Compare(risk.of(a), risk.of(b)))
	})
	for _, run := range runs {
		if kept == nil || risk.of(run) < risk.of(kept[len(kept)-1]) {
			kept = append(kept, run)
		}
	}
	return kept
}

func (s *Sweep) table() *Table {
	type row = *SweepRun
	var fields []field[row]
	for i, lever := range s.Levers {
		fields = append(fields, words(lever.Change, lever.name(), func(r row) Cell { return Cell{Text: lever.value(r.Values[i]), Raw: r.Values[i]} }))
	}
	replayed := func(key, title string, cell func(row) Cell) field[row] {
		return figure(key, title, func(r row) Cell {
			if !r.Valid {
				return absent
			}
			return cell(r)
		})
	}
	return tabulate(Table{Name: "sweep", Title: "Runs"}, pointers(s.Runs, nil), append(fields,
		words("outcome", "Outcome", func(r row) Cell { cell := r.grade(); cell.Link = r.link(); return cell }),
		words("ok", "", func(r row) Cell { return flagCell(r.OK) }),
		words("safe", "", func(r row) Cell { return flagCell(r.Safe) }),
		replayed("cost_per_month", "Cost a month", func(r row) Cell { return moneyCell(r.CostPerHour * 24 * DaysPerMonth) }),
		replayed("price", "", func(r row) Cell { return moneyCell(r.Price) }),
		replayed("hosts", "Hosts", func(r row) Cell { return countCell(r.Hosts) }).minor(),
		replayed("at_risk", "", func(r row) Cell { return countCell(r.atRisk()) }),
		replayed("sla_violation", "SLA violation", func(r row) Cell { return ifSet(r.SLAViolation, shareCell) }),
		replayed("evictions", "Evictions", func(r row) Cell { return countCell(r.Evictions) }).minor(),
		replayed("utilization", "", func(r row) Cell { return shareCell(r.Utilization) }),
		words("why", "Why it is not safe", func(r row) Cell {
			if r.Safe {
				return absent
			} else if !r.Valid {
				return textCell(r.why())
			}
			return whatIfCell(r.why(), r.Bound.place(), r.Bound.Changes)
		}).minor(),
	)...)
}
