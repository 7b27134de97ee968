package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
)

// Runway is when pools stop being safe.
type Runway struct {
	Common
	Calendar
	Grows string       `json:"grows" enum:"replicas,use,load"`
	Pools []PoolRunway `json:"pools"`
}

// PoolRunway is that of one pool. Its days are nil if it is still safe where the search ends.
type PoolRunway struct {
	Name           string   `json:"name"`
	Days           *float64 `json:"days"`
	Limit          *Limit   `json:"limit" doc:"What it runs out of, as in bound."`
	Date           *string  `json:"date" format:"date"`
	OrderInDays    *float64 `json:"order_in_days" doc:"Below 0 if the lead time has already begun."`
	OrderBy        *string  `json:"order_by" format:"date"`
	SafeToday      bool     `json:"safe_today"`
	Growth         float64  `json:"growth" doc:"The most work that is safe, as a multiple of today's."`
	Rate           Rate     `json:"rate"`
	MaxUtilization float64  `json:"max_utilization"`
	Bound          *Bound   `json:"bound"`
	Changes        []string `json:"changes" doc:"The what-if of its last safe day."`
	Losses         Losses   `json:"losses"`
	Tried          []Tried  `json:"tried"`
}

// Dated works out the days and dates.
func (p PoolRunway) Dated(c Calendar) PoolRunway {
	if days := p.Rate.DaysTo(p.Growth); p.Bound != nil {
		p.Days, p.Date, p.Limit = &days, new(c.Date(days)), &p.Bound.Limit
		p.OrderInDays, p.OrderBy = new(days-c.LeadTime), new(c.Date(days-c.LeadTime))
	}
	return p
}

func (p *PoolRunway) safeFor() float64 { return p.Rate.DaysTo(p.Growth) }

// soonest lists the pools with the first to run out first.
func (r *Runway) soonest() []PoolRunway {
	return slices.SortedStableFunc(slices.Values(r.Pools), func(a, b PoolRunway) int {
		return cmp.Or(trueFirst(a.Days != nil, b.Days != nil), cmp.Compare(a.safeFor(), b.safeFor()))
	})
}

// Conclude puts the answer into words.
func (r *Runway) Conclude() *Runway {
	if len(r.Pools) == 0 {
		r.Sentence = "Nothing can run out: no pool that was asked about has work that could grow."
		return r
	}
	p := r.soonest()[0]
	r.Answered, r.Status, r.Changes, r.WhatIf = true, Good, p.Changes, "pool "+p.Name+" on its last safe day"
	at := fmt.Sprintf("At %s a month", Percent(p.Rate.PerMonth))
	switch {
	case p.Days == nil:
		r.Sentence = fmt.Sprintf("%s, no pool runs out within %s, which is as far as the search goes.", at, daysWords(p.safeFor()))
	case !p.SafeToday:
		r.Status, r.Sentence = Bad, fmt.Sprintf("Pool %s has no runway, as it is not safe today: %s.", p.Name, p.Bound.Why)
	default:
		order := ""
		if r.LeadTime > 0 && *p.OrderInDays < 0 {
			r.Status, order = Bad, fmt.Sprintf("; an order today comes %s late", daysWords(1-*p.OrderInDays-1e-6))
		} else if r.LeadTime > 0 {
			order = "; order by " + dateWords(*p.OrderBy)
		}
		if r.Status == Good && *p.OrderInDays < DaysPerMonth {
			r.Status = Tight
		}
		r.Sentence = fmt.Sprintf("%s, pool %s is safe for %s, until %s, and is then short of %s%s.", at, p.Name, daysWords(*p.Days), dateWords(*p.Date), p.Limit.Words(), order)
		r.Note("After that, %s.", p.Bound.Why)
	}
	r.Note("Days count from %s. Growth compounds, in each pool's %s and traffic; quotas are taken to keep up.", dateWords(r.From), r.Grows)
	r.noteLosses("each pool", p.Losses)
	return r
}

// Exhibits draws the pools' runways, and the way of the first to run out.
func (r *Runway) Exhibits() []Exhibit {
	pools := r.soonest()
	bars := &Stacks{Name: "runway-days", Title: "Days for which each pool is safe", Unit: "days", Parts: []Part{{"days_to_order", "Until the order is due", MainInk}, {"lead_time_days", "Lead time", SecondInk}}}
	if r.LeadTime == 0 {
		bars.Parts = []Part{{"days", "Safe", MainInk}}
	}
	for _, p := range pools {
		if p.Days != nil {
			amounts := []float64{max(0, *p.OrderInDays), min(*p.Days, r.LeadTime)}
			bars.Rows = append(bars.Rows, Stack{Label: p.Name, Detail: daysWords(*p.Days) + " · " + p.Limit.Words(), Link: p.link(), Amounts: amounts[:len(bars.Parts)]})
		}
	}
	exhibits := []Exhibit{bars}
	if i := slices.IndexFunc(pools, func(p PoolRunway) bool { return len(p.Tried) > 1 }); i >= 0 {
		exhibits = append(exhibits, pools[i].plot(r.LeadTime))
	}
	type row = PoolRunway
	fields := []field[row]{
		words("pool", "Pool", func(p row) Cell { return textCell(p.Name) }),
		figure("days", "Safe for", func(p row) Cell {
			if p.Days == nil {
				return Cell{Text: "over " + daysWords(p.safeFor()), Link: p.link()}
			}
			return Cell{Text: daysWords(*p.Days), Raw: raw(*p.Days), Link: p.link(), Status: statusIf(*p.OrderInDays <= 0, Bad)}
		}),
		words("date", "Until", func(p row) Cell { return ifSet(p.Date, dateCell) }),
		words("order_by", "Order by", func(p row) Cell { return ifSet(p.OrderBy, dateCell) }),
		figure("growth", "Room to grow", func(p row) Cell { return shareCell(p.Growth - 1) }).minor(),
		words("limit", "Short of", func(p row) Cell { return ifSet(p.Limit, Limit.cell) }),
	}
	return append(exhibits, tabulate(Table{Name: "runway", Title: "Pools"}, pools, append(fields, boundFields("What breaks first", func(p row) *Bound { return p.Bound })...)...))
}

func (p *PoolRunway) link() Link {
	return Link{To: ToPool, Name: p.Name, Changes: append([]string{}, p.Changes...)}
}

func (p *PoolRunway) plot(leadTime float64) *Plot {
	plot := &Plot{
		Name: "runway-growth", Title: fmt.Sprintf("Pool %s as it grows", p.Name), Note: "At the peak: each kind sold as a share of what is sellable, and online CPU as a share of its max_utilization.",
		X: Axis{Key: "days", Title: "Days from now", Unit: Unit{Size: 1}}, Y: Axis{Key: "share", Title: "Of its limit", Unit: Percentage, Marks: []Mark{{"limit", 1}}},
	}
	if p.Days != nil {
		if plot.X.Marks = []Mark{{"safe until", *p.Days}}; leadTime > 0 && *p.OrderInDays > 0 {
			plot.X.Marks = append(plot.X.Marks, Mark{"order by", *p.OrderInDays})
		}
	}
	line := func(title string, ink Ink, y func(*Tried) float64) {
		trace := Trace{Title: title, Ink: ink, Joined: true}
		for _, t := range p.Tried {
			trace.Points = append(trace.Points, Point{X: t.At, Y: y(&t)})
		}
		if slices.ContainsFunc(trace.Points, func(p Point) bool { return p.Y > 0 }) {
			plot.Traces = append(plot.Traces, trace)
		}
	}
	for i, k := range planner.Kinds {
		line(Capital(k.String())+" sold", []Ink{MainInk, SecondInk, QuietInk, ThirdInk}[i], func(t *Tried) float64 { return *t.Sold.Of(k) })
	}
	line("Online CPU wanted", PaleInk, func(t *Tried) float64 { return t.Utilization / p.MaxUtilization })
	return plot
}
