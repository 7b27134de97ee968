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
	Grows   string       `json:"grows" enum:"replicas,use,load"`
	Pools   []PoolRunway `json:"pools"`
	Lacking []string     `json:"lacking,omitempty" doc:"Why growth could not be fitted for the other pools."`
}

// PoolRunway is that of one pool. Its days are nil if it is still safe where the search ends.
type PoolRunway struct {
	Name           string   `json:"name"`
	Days           *float64 `json:"days"`
	Limit          *Limit   `json:"limit" doc:"What it runs out of, as in bound."`
	Date           *string  `json:"date" format:"date"`
	OrderInDays    *float64 `json:"order_in_days" doc:"Below 0 if the lead time has already begun."`
	OrderBy        *string  `json:"order_by" format:"date"`
	Earliest       *Day     `json:"earliest,omitempty" doc:"With fitted growth, at the top of its range."`
	Latest         *Day     `json:"latest,omitempty" doc:"At the bottom, unless that is no growth."`
	SafeToday      bool     `json:"safe_today"`
	Growth         float64  `json:"growth" doc:"The most work that is safe, as a multiple of today's."`
	Rate           Rate     `json:"rate"`
	MaxUtilization float64  `json:"max_utilization"`
	Bound          *Bound   `json:"bound"`
	Changes        []string `json:"changes" doc:"The what-if of its last safe day."`
	Losses         Losses   `json:"losses"`
	Tried          []Tried  `json:"tried"`
}

// Day is a day to come.
type Day struct {
	Days float64 `json:"days"`
	Date string  `json:"date" format:"date"`
}

// Dates further off than this are not given.
const farthestDays = 100 * 12 * DaysPerMonth

// dayOf is when the pool runs out at one end of a fit's range; nil for never.
func (p *PoolRunway) dayOf(rate Rate, c Calendar) *Day {
	if rate.Fit == nil || !p.SafeToday || !rate.Grows() || rate.DaysTo(p.Growth) > farthestDays {
		return nil
	}
	return &Day{rate.DaysTo(p.Growth), c.Date(rate.DaysTo(p.Growth))}
}

// rangeWords is the span of dates that a fit's range gives. It is blank without one.
func (p *PoolRunway) rangeWords() string {
	switch {
	case p.Earliest == nil:
		return ""
	case p.Latest == nil:
		return dateWords(p.Earliest.Date) + " to never"
	}
	return dateWords(p.Earliest.Date) + " to " + dateWords(p.Latest.Date)
}

// Dated works out the days and dates.
func (p PoolRunway) Dated(c Calendar) PoolRunway {
	if days := p.Rate.DaysTo(p.Growth); p.Bound != nil {
		p.Days, p.Date, p.Limit = &days, new(c.Date(days)), &p.Bound.Limit
		p.OrderInDays, p.OrderBy = new(days-c.LeadTime), new(c.Date(days-c.LeadTime))
		slow, fast := p.Rate.Ends()
		p.Earliest, p.Latest = p.dayOf(fast, c), p.dayOf(slow, c)
	}
	return p
}

func (p *PoolRunway) safeFor() float64 { return p.Rate.DaysTo(p.Growth) }

// soonest lists the pools with the first to run out first.
func (r *Runway) soonest() []PoolRunway {
	return slices.SortedStableFunc(slices.Values(r.Pools), func(a, b PoolRunway) int {
		return cmp.Or(trueFirst(a.Days != nil, b.Days != nil), trueFirst(a.Rate.Grows(), b.Rate.Grows()), cmp.Compare(a.safeFor(), b.safeFor()))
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
	if p.Rate.Fit != nil {
		at = fmt.Sprintf("At a fitted %s a month", rateWords(p.Rate.PerMonth))
	}
	switch {
	case p.Days == nil && !p.Rate.Grows():
		r.Sentence = fmt.Sprintf("No pool runs out, as the curves show no growth: pool %s is safe, and changes by %s.", p.Name, p.Rate.fitWords())
	case p.Days == nil:
		r.Sentence = fmt.Sprintf("%s, no pool runs out within %s, which is as far as the search goes.", at, daysWords(p.safeFor()))
	case !p.SafeToday:
		r.Obstacle, r.WhatIf = p.Bound, "the plan as it is today"
		r.Status, r.Sentence = Bad, fmt.Sprintf("Pool %s has no runway, as it is not safe today: %s.", p.Name, p.Bound.Why)
		r.noteNoFit(p.Bound)
	default:
		order, until := "", dateWords(*p.Date)
		if p.Earliest != nil && (p.Latest == nil || p.Latest.Date != p.Earliest.Date) {
			until += " (" + p.rangeWords() + ")"
		}
		if r.LeadTime > 0 && *p.OrderInDays < 0 {
			r.Status, order = Bad, fmt.Sprintf("; even an order on %s comes %s late", dateWords(r.From), daysWords(1-*p.OrderInDays-1e-6))
		} else if r.LeadTime > 0 {
			order = "; order by " + dateWords(*p.OrderBy)
		}
		if r.Status == Good && *p.OrderInDays < DaysPerMonth {
			r.Status = Tight
		}
		r.Sentence = fmt.Sprintf("%s, pool %s is safe for %s, until %s, and is then short of %s%s.", at, p.Name, daysWords(*p.Days), until, p.Limit.Words(), order)
		r.Note("After that, %s.", p.Bound.Why)
		r.noteNoFit(p.Bound)
		if r.LeadTime > 0 && until != dateWords(*p.Date) && p.Earliest.Days > r.LeadTime {
			r.Note("To be ready for the earliest date, order by %s.", dateWords(r.Date(p.Earliest.Days-r.LeadTime)))
		}
	}
	var fits []string
	for _, p := range r.soonest() {
		fits = p.Rate.addFit(fits, p.Name)
	}
	r.noteFits(fits, r.Lacking, "Some pools are left out")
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
		exhibits = append(exhibits, pools[i].plot(r.Calendar))
	}
	fitted := len(pools) > 0 && pools[0].Rate.Fit != nil
	if fitted {
		exhibits = append(exhibits, pools[0].Rate.fitPlot(pools[0].Name))
	}
	type row = PoolRunway
	fields := []field[row]{
		words("pool", "Pool", func(p row) Cell { return textCell(p.Name) }),
		figure("days", "Safe for", func(p row) Cell {
			if p.Days == nil && !p.Rate.Grows() {
				return Cell{Text: "not growing"}
			} else if p.Days == nil {
				return Cell{Text: "over " + daysWords(p.safeFor()), Link: p.link()}
			}
			return Cell{Text: daysWords(*p.Days), Raw: raw(*p.Days), Link: p.link(), Status: statusIf(*p.OrderInDays <= 0, Bad)}
		}),
		words("date", "Until", func(p row) Cell { return ifSet(p.Date, dateCell) }),
		words("order_by", "Order by", func(p row) Cell { return ifSet(p.OrderBy, dateCell) }),
		figure("growth", "Room to grow", func(p row) Cell { return shareCell(p.Growth - 1) }).minor(),
		words("limit", "Short of", func(p row) Cell { return ifSet(p.Limit, Limit.cell) }),
	}
	if fitted {
		fields = slices.Insert(fields, 3,
			words("range", "Range", func(p row) Cell { return textCell(p.rangeWords()) }).minor(),
			figure("per_month", "A month", func(p row) Cell { return Cell{Text: rateWords(p.Rate.PerMonth), Raw: raw(p.Rate.PerMonth)} }).minor())
	}
	return append(exhibits, tabulate(Table{Name: "runway", Title: "Pools"}, pools, append(fields, boundFields("What breaks first", func(p row) *Bound { return p.Bound })...)...))
}

func (p *PoolRunway) link() Link {
	return Link{To: ToPool, Name: p.Name, Changes: append([]string{}, p.Changes...)}
}

func (p *PoolRunway) plot(c Calendar) *Plot {
	plot := &Plot{
		Name: "runway-growth", Title: fmt.Sprintf("Pool %s as it grows", p.Name), Note: "At the peak: each kind sold as a share of what is sellable, and online CPU as a share of its max_utilization.",
		X: Axis{Key: "days", Title: "Days from " + dateWords(c.From), Unit: Unit{Size: 1}}, Y: Axis{Key: "share", Title: "Of its limit", Unit: Percentage, Marks: []Mark{{"limit", 1}}},
	}
	if p.Days != nil {
		if plot.X.Marks = []Mark{{"safe until", *p.Days}}; c.LeadTime > 0 && *p.OrderInDays > 0 {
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
