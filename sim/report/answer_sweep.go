package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
)

// Sweep is how every combination of some levers' values fares.
type Sweep struct {
	Common
	Levers []Lever    `json:"levers"`
	Pool   string     `json:"pool,omitempty" doc:"The one whose safety counts, if not all."`
	Runs   []SweepRun `json:"runs" doc:"The last lever moves fastest."`
}

// Lever is a change and the values that it takes.
type Lever struct {
	Change string   `json:"change" doc:"Up to its value, such as hosts/a100/count+=."`
	Values []string `json:"values"`
}

// SweepRun is one combination.
type SweepRun struct {
	Values  []string `json:"values" doc:"By lever."`
	Changes []string `json:"changes"`
	Outcome
}

// parts takes the change apart. No part but the operation ends in + or *, and only the rows may hold an =.
func (l Lever) parts() (table, rows, column, sign string) {
	table, rest, _ := strings.Cut(l.Change, "/")
	rows, rest, _ = strings.Cut(rest, "/")
	column = strings.TrimRight(rest, "+*=")
	sign = map[planner.Op]string{planner.Increase: "+", planner.Scale: "×"}[planner.Op(rest[len(column):])]
	rows, _ = url.PathUnescape(rows) // they were parsed as a change
	column, _ = url.PathUnescape(column)
	return table, rows, column, sign
}

// name is the lever in a heading, such as games cpu_ratio.
func (l Lever) name() string {
	switch table, rows, column, _ := l.parts(); {
	case table == planner.SettingsTable.Name:
		return rows
	case rows == "*":
		return table + "' " + column
	default:
		return rows + " " + column
	}
}

// value is one of its values with its sign, such as +8 or ×1.2.
func (l Lever) value(value string) string {
	if _, _, _, sign := l.parts(); !strings.HasPrefix(value, "-") {
		return sign + cmp.Or(value, "blank")
	}
	return value
}

func (l Lever) at(value string) string { return l.name() + " " + l.value(value) }

// height reads a value as a number, if it is one, a share or a time.
func height(value string) (float64, bool) {
	if number, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64); err == nil && math.Abs(number) <= math.MaxFloat64 {
		if strings.HasSuffix(value, "%") {
			number /= 100
		}
		return number, true
	}
	span, err := planner.ParseSpan(value)
	return span.Seconds(), err == nil
}

// ordered reports whether the lever has higher and lower values.
func (l Lever) ordered() bool {
	return len(l.Values) > 1 && !slices.ContainsFunc(l.Values, func(v string) bool { _, ok := height(v); return !ok })
}

// addsWork reports whether a higher value means more to run.
func (l Lever) addsWork() bool {
	table, _, column, _ := l.parts()
	return table != planner.Hosts.Name && table != planner.SettingsTable.Name && l.ordered() &&
		(column == "replicas" || column == "qps" || column == "value" || strings.HasSuffix(column, "_usage"))
}

// leversWhere picks levers, going by those of their values that made a valid plan.
func (s *Sweep) leversWhere(keep func(Lever) bool) []int {
	return slices.DeleteFunc(upTo(len(s.Levers)), func(i int) bool {
		valid := map[string]bool{}
		for _, run := range s.valid() {
			valid[run.Values[i]] = true
		}
		return !keep(Lever{s.Levers[i].Change, slices.Collect(maps.Keys(valid))})
	})
}

// words names a run by its values of some levers.
func (s *Sweep) words(run *SweepRun, levers []int) string {
	var settings []string
	for _, i := range levers {
		settings = append(settings, s.Levers[i].at(run.Values[i]))
	}
	return list(settings)
}

func (s *Sweep) name(run *SweepRun) string { return s.words(run, upTo(len(s.Levers))) }

func (s *Sweep) valid() []*SweepRun {
	return pointers(s.Runs, func(r *SweepRun) bool { return r.Valid })
}

// measure is a figure of a run, as an axis and in words.
type measure struct {
	Axis
	of    func(*SweepRun) float64
	words func(float64) string
}

// firstThatVaries picks the measure that tells some runs apart, or else the first.
func firstThatVaries(runs []*SweepRun, measures ...measure) (_ measure, varies bool) {
	for _, m := range measures {
		if slices.ContainsFunc(runs, func(r *SweepRun) bool { return m.of(r) != m.of(runs[0]) }) {
			return m, true
		}
	}
	return measures[0], false
}

// cost is what the runs are priced by. Sums of money are rounded, so that their last bits rank nothing.
func (s *Sweep) cost() (_ measure, varies bool) {
	axis := func(key, title string) Axis { return Axis{Key: key, Title: title, Unit: Unit{Size: 1}, Fitted: true} }
	cents := func(sum float64) float64 { return math.Round(100*sum) / 100 }
	return firstThatVaries(s.valid(),
		measure{axis("cost_per_month", "Cost a month"), func(r *SweepRun) float64 { return cents(r.CostPerHour * 24 * DaysPerMonth) }, func(x float64) string { return Money(x) + " a month" }},
		measure{axis("price", "Price of the hosts"), func(r *SweepRun) float64 { return cents(r.Price) }, func(x float64) string { return Money(x) + " to buy" }},
		measure{axis("hosts", "Hosts"), func(r *SweepRun) float64 { return float64(r.Hosts) }, func(x float64) string { return Count(int(x), "host") }})
}

// risk is what their risk is drawn by. Where nothing is harmed in any, it is how busy they are.
func (s *Sweep) risk() measure {
	m, _ := firstThatVaries(s.valid(),
		measure{Axis{Key: "sla_violation", Title: "SLA violation", Unit: Percentage}, (*SweepRun).violation, func(x float64) string { return Percent(x) + " violation" }},
		measure{Axis{Key: "at_risk", Title: "Workloads at risk", Unit: Unit{Size: 1}}, func(r *SweepRun) float64 { return float64(r.atRisk()) }, func(x float64) string { return Number(x) + " at risk" }},
		measure{Axis{Key: "utilization", Title: "CPU that online work wants", Unit: Percentage}, func(r *SweepRun) float64 { return math.Round(1e6*r.Utilization) / 1e6 }, func(x float64) string { return Percent(x) + " of CPU" }})
	return m
}

func higherFirst(a, b *SweepRun, levers []int) int {
	for _, i := range levers {
		x, _ := height(a.Values[i])
		if y, _ := height(b.Values[i]); x != y {
			return cmp.Compare(y, x)
		}
	}
	return 0
}

func lessRisky(a, b *SweepRun) int {
	return cmp.Or(trueFirst(a.Valid, b.Valid), trueFirst(a.OK, b.OK), a.atRisk()-b.atRisk(), cmp.Compare(a.violation(), b.violation()))
}

// best is the safe run with the most work, then the cheapest or, if all cost the same, the highest.
// With none safe it is the least risky.
func (s *Sweep) best() (_ *SweepRun, because string) {
	safe := pointers(s.Runs, func(r *SweepRun) bool { return r.Safe })
	if len(safe) == 0 {
		return slices.MinFunc(pointers(s.Runs, nil), func(a, b *SweepRun) int { return cmp.Or(lessRisky(a, b), cmp.Compare(a.Utilization, b.Utilization)) }), "the nearest"
	}
	cost, priced := s.cost()
	work, ordered := s.leversWhere(Lever.addsWork), s.leversWhere(Lever.ordered)
	switch because = "the least at risk"; {
	case priced && len(work) > 0:
		because, ordered = "the cheapest with the most work", nil
	case priced:
		because, ordered = "the cheapest", nil
	case len(ordered) > 0:
		because = "the highest"
	}
	return slices.MinFunc(safe, func(a, b *SweepRun) int {
		return cmp.Or(higherFirst(a, b, work), cmp.Compare(cost.of(a), cost.of(b)), higherFirst(a, b, ordered), lessRisky(a, b))
	}), because
}

// Conclude puts the answer into words.
func (s *Sweep) Conclude() *Sweep {
	best, because := s.best()
	safe, all := len(pointers(s.Runs, func(r *SweepRun) bool { return r.Safe })), len(s.Runs)
	switch cost, priced := s.cost(); {
	case !best.Valid:
		s.Status, s.Sentence = Bad, fmt.Sprintf("No run could be replayed: with %s, %s.", s.name(best), best.why())
		return s
	case safe == 0:
		s.Obstacle = best.Bound
		s.Status, s.Sentence = Bad, fmt.Sprintf("No run of %s is safe; %s is %s: %s.", planner.Grouped(int64(all)), because, s.name(best), best.why())
	default:
		s.Answered, s.Status, s.Changes, s.WhatIf = true, Good, best.Changes, s.name(best)
		s.Sentence = fmt.Sprintf("%s of %s %s safe; %s is %s", planner.Grouped(int64(safe)), Count(all, "run"), verb(safe, "is", "are"), because, s.name(best))
		if priced {
			s.Sentence += ", at " + cost.words(cost.of(best))
		}
		s.Sentence += "."
	}
	if invalid := all - len(s.valid()); invalid > 0 {
		s.Note("%s %s no valid plan; the table says why.", Count(invalid, "run"), verb(invalid, "makes", "make"))
	}
	pool := "every pool"
	if s.Pool != "" {
		pool = "pool " + s.Pool
	}
	s.Explain("Safe means that %s is ok, stays under its max_utilization and survives the loss that its tolerate names. Only the values given were tried.", pool)
	return s
}
