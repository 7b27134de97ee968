package report

import (
	"fmt"
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Timeline is series over time, for a chart and for its CSV.
type Timeline struct {
	Name, Title, Note string
	Clock             Clock
	Grid              sim.Grid
	Unit              Unit   // in which to draw it
	RawUnit           string // of its values
	Stacked           bool   // counts in each bucket, rather than levels
	Series            []Series
	Bands             [][2]int // pairs of series, the lower first, to shade between
}

// Series is one line. Its key says what it is, and so how it is drawn.
type Series struct {
	Key, Title string
	Values     []float64 // it may end before the grid does, and NaN is a gap
	Hidden     bool      // until its key is clicked
}

// Table lists the timeline's points.
func (t *Timeline) Table() *Table {
	fields := []field[int]{figure("time_s", "Time", func(i int) Cell { return t.Clock.cell(float64(i) * t.Grid.Step) }), dateField(t.Clock, t.Grid)}
	for _, s := range t.Series {
		fields = append(fields, figure(s.Key+"_"+t.RawUnit, s.Title, func(i int) Cell {
			if i >= len(s.Values) || math.IsNaN(s.Values[i]) {
				return Cell{}
			}
			return Cell{Raw: raw(s.Values[i])}
		}))
	}
	return tabulate(Table{Name: t.Name, Title: t.Title}, upTo(t.Grid.Len), fields...)
}

func dateField(c Clock, g sim.Grid) field[int] {
	return words("when", "", func(i int) Cell { return textCell(c.stamp(float64(i) * g.Step)) })
}

// stamp is a moment for a CSV file: a date if the plan has any, otherwise as a plan would write it.
func (c Clock) stamp(seconds float64) string {
	if c.Start.IsZero() {
		return planner.SpanCell(c.date(seconds).Sub(c.Start))
	}
	return c.date(seconds).Format("2006-01-02T15:04:05Z07:00")
}

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func (r *Report) amountTimeline(name, title string, g sim.Grid, k planner.Kind, series []Series) *Timeline {
	var most float64
	for _, s := range series {
		most = max(most, slices.Max(s.Values))
	}
	return &Timeline{Name: name, Title: title, Clock: r.Clock, Grid: g, Unit: UnitFor(k, most/2), RawUnit: k.Field(), Series: series}
}

func (r *Report) levelTimeline(title string, g sim.Grid, levels *sim.Levels, k planner.Kind) *Timeline {
	l := &levels[k]
	series := []Series{{Key: "sellable", Title: "Sellable", Values: l.Sellable}, {Key: "capacity", Title: "Capacity", Values: l.Capacity}, {Key: "sold", Title: "Sold", Values: l.Sold}}
	if k == planner.Memory {
		series = append(series, Series{Key: "granted", Title: "In use", Values: tidy(l.Granted)})
	} else {
		series = append(series, Series{Key: "wanted", Title: "Wanted", Values: tidy(l.Wanted)}, Series{Key: "granted", Title: "Granted", Values: tidy(l.Granted)})
	}
	t := r.amountTimeline(k.Stem()+"-over-time", title, g, k, series)
	t.Note = fmt.Sprintf("Each point is the worst of its %s: the least supply and the most demand. Drag across it to zoom.", Span(g.Step))
	// Under a supply ten times its size, demand would be a flat line.
	if demand := max(slices.Max(l.Sold), slices.Max(l.Wanted)); demand > 0 && slices.Min(l.Capacity) > 10*demand {
		t.Series[0].Hidden, t.Series[1].Hidden, t.Unit = true, true, UnitFor(k, demand/2)
		t.Note += fmt.Sprintf(" The capacity, %s, is far above the top; click its key to draw it.", Amount(k, slices.Min(l.Capacity)))
	}
	return t
}

// tidy drops the crumbs that running sums leave where nothing is running.
func tidy(values []float64) []float64 {
	tidied := make([]float64, len(values))
	for i, v := range values {
		tidied[i] = math.Round(v*1e3) / 1e3
	}
	return tidied
}

// SupplyTimeline is one kind of one pool over time.
func (r *Report) SupplyTimeline(s Supply) *Timeline {
	return r.levelTimeline(fmt.Sprintf("%s in pool %s", Capital(s.Kind.String()), s.PoolName), r.Detail.Grid, &r.Detail.Pools[s.Pool], s.Kind)
}

// MarginTimeline is SupplyTimeline with the margins that the pool must keep to be safe.
func (r *Report) MarginTimeline(s Supply) *Timeline {
	t, pool := r.SupplyTimeline(s), &r.Plan.Pools[s.Pool]
	farAbove := t.Series[0].Hidden
	if loss := pool.Tolerate.Loss(); pool.Tolerate != planner.NoSpread {
		t.Series = append(t.Series, Series{Key: "sellable_after_loss", Title: "Sellable less a " + loss, Values: r.Detail.SellableAfterLoss(s.Pool, s.Kind), Hidden: farAbove})
		t.Note += fmt.Sprintf(" What is sold above the dotted line could not all restart if the largest %s were lost (N+1).", loss)
	}
	if most := pool.MaxUtilization.Float(); s.Kind == planner.CPU {
		limit := slices.Clone(r.Detail.Pools[s.Pool][s.Kind].Capacity)
		for i := range limit {
			limit[i] *= most
		}
		// It binds only the online tiers, so a wanted line that holds batch work may pass it and mean nothing.
		hasBatch := slices.ContainsFunc(r.Plan.Workloads, func(w planner.Workload) bool { return int(w.Pool) == s.Pool && w.Tier == planner.Offline })
		t.Series = append(t.Series, Series{Key: "max_utilization", Title: "Online limit, " + Percent(most), Values: tidy(limit), Hidden: farAbove || hasBatch})
	}
	return t
}

// HostTimeline is one kind of the watched host over time.
func (r *Report) HostTimeline(watch *sim.HostWatch, k planner.Kind) *Timeline {
	return r.levelTimeline(fmt.Sprintf("%s on %s", Capital(k.String()), r.Plan.HostName(watch.Host)), watch.Grid, &watch.Levels, k)
}

// QuotaTimeline is one kind of one quota over time.
func (r *Report) QuotaTimeline(index int, k planner.Kind) *Timeline {
	q, g := &r.Plan.Quotas[index], r.Detail.Grid
	series := []Series{{Key: "used", Title: "In use", Values: r.Detail.Quotas[index][k]}}
	if q.Capped(k) {
		series = slices.Insert(series, 0, Series{Key: "ceiling", Title: "Ceiling", Values: slices.Repeat([]float64{float64(q.Ceiling[k])}, g.Len)})
	}
	t := r.amountTimeline("quota-over-time", fmt.Sprintf("%s of quota %s", Capital(k.String()), q.Title()), g, k, series)
	t.Note = fmt.Sprintf("Each point is the most in use in its %s.", Span(g.Step))
	return t
}

// CrowdTimeline counts the replicas that are waiting or slow.
func (r *Report) CrowdTimeline() *Timeline {
	d := r.Detail
	return &Timeline{
		Name: "violations-over-time", Title: "Replicas waiting or slow", Note: fmt.Sprintf("Each point is the most at once in its %s.", Span(d.Grid.Step)),
		Clock: r.Clock, Grid: d.Grid, Unit: Unit{"replicas", 1}, RawUnit: "replicas",
		Series: slices.DeleteFunc([]Series{{Key: "backlog", Title: "Waiting, without an SLA", Values: d.Backlog}, {Key: "waiting", Title: "Waiting, with an SLA", Values: d.Waiting}, {Key: "slow", Title: "Slow", Values: d.Slow}},
			func(s Series) bool { return slices.Max(s.Values) == 0 }),
	}
}

// EvictionTimeline counts evictions by reason.
func (r *Report) EvictionTimeline() *Timeline {
	g := r.Detail.HeatGrid
	t := &Timeline{Name: "evictions-over-time", Title: "Evictions in each " + Span(g.Step), Clock: r.Clock, Grid: g, Unit: Unit{"evictions", 1}, RawUnit: "evictions", Stacked: true}
	for reason := range planner.EvictionReasonCount {
		counts, words := make([]float64, g.Len), reason.String()
		for _, v := range r.Evictions {
			if v.Reason == words {
				counts[min(int(v.Time/g.Step), g.Len-1)]++
			}
		}
		if slices.Max(counts) > 0 {
			t.Series = append(t.Series, Series{Key: [...]string{"own_limit", "pressure", "host_down", "preempted", "reclaimed", "gang"}[reason], Title: Capital(words), Values: counts})
		}
	}
	return t
}

// TimelineTable lists every pool's amounts over time.
func (r *Report) TimelineTable() *Table {
	supplies, g := r.Supplies(), r.Detail.Grid
	t := &Table{Name: "timeline", Title: "Pools over time", Len: len(supplies) * g.Len}
	for _, key := range []string{"pool", "kind", "time_s", "capacity", "sellable", "sold", "headroom", "wanted", "granted"} {
		t.Columns = append(t.Columns, Column{Key: key})
	}
	t.Row = func(i int) []Cell {
		s, at := supplies[i/g.Len], i%g.Len
		l := &r.Detail.Pools[s.Pool][s.Kind]
		cells := []Cell{textCell(s.PoolName), kindCell(s.Kind)}
		for _, value := range tidy([]float64{float64(at) * g.Step, l.Capacity[at], l.Sellable[at], l.Sold[at], l.Headroom[at], l.Wanted[at], l.Granted[at]}) {
			cells = append(cells, Cell{Raw: raw(value)})
		}
		return cells
	}
	return t
}
