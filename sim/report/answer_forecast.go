package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Forecast is how an earlier plan's forecast turned out.
type Forecast struct {
	Common
	Right     bool           `json:"right" doc:"For every pool and kind."`
	Days      float64        `json:"days" doc:"That the forecast looked ahead."`
	Tolerance float64        `json:"tolerance"`
	Pools     []PoolForecast `json:"pools" doc:"One for each pool and kind, the furthest out first."`
	Lacking   []string       `json:"lacking,omitempty" doc:"Why other pools have none."`
}

// PoolForecast is that of one kind in one pool. Its amounts are the most that is wanted at once.
type PoolForecast struct {
	Name     string       `json:"name"`
	Kind     Limit        `json:"kind"`
	Then     float64      `json:"then"`
	Forecast float64      `json:"forecast"`
	Range    [2]float64   `json:"range" doc:"What counts as right: the tolerance, or a fit's interval where that is wider."`
	Actual   float64      `json:"actual"`
	Error    float64      `json:"error" doc:"Actual ÷ forecast − 1."`
	Right    bool         `json:"right"`
	Rate     Rate         `json:"rate" doc:"That was forecast."`
	Grew     float64      `json:"actual_per_month"`
	Capacity float64      `json:"capacity" doc:"Now."`
	Before   [][2]float64 `json:"earlier_use" doc:"The day and the peak of each week. The forecast starts on day 0."`
	After    [][2]float64 `json:"later_use"`
}

// rangeOn is what counts as right so many days on.
func (p *PoolForecast) rangeOn(days, tolerance float64) [2]float64 {
	slow, fast := p.Rate.Ends()
	middle := p.Rate.After(days)
	return [2]float64{p.Then * min(slow.After(days), middle*(1-tolerance)), p.Then * max(fast.After(days), middle*(1+tolerance))}
}

// Add judges one more.
func (f *Forecast) Add(p PoolForecast) {
	p.Forecast, p.Range = max(1e-9, p.Then*p.Rate.After(f.Days)), p.rangeOn(f.Days, f.Tolerance)
	p.Error, p.Grew = math.Round(1e6*(p.Actual/p.Forecast-1))/1e6, min(1e6, math.Pow(p.Actual/p.Then, DaysPerMonth/f.Days)-1)
	p.Right = p.Range[0]*(1-1e-9) <= p.Actual && p.Actual <= p.Range[1]*(1+1e-9)
	f.Pools = append(f.Pools, p)
}

func (p *PoolForecast) errorWords() string {
	switch off := Percent(math.Round(1000*math.Abs(p.Error)) / 1000); {
	case off == "0%":
		return "as forecast"
	case p.Error > 0:
		return off + " more than forecast"
	default:
		return off + " less than forecast"
	}
}

// Conclude puts the answer into words, and returns what it leads with, if anything could be compared.
func (f *Forecast) Conclude() *PoolForecast {
	if len(f.Pools) == 0 {
		f.Sentence = "There is nothing to compare: no pool that was asked about is in both plans, with work in the earlier one."
		return nil
	}
	slices.SortStableFunc(f.Pools, func(a, b PoolForecast) int {
		return cmp.Or(trueFirst(!a.Right, !b.Right), trueFirst(!a.Right && a.Error > 0, !b.Right && b.Error > 0), cmp.Compare(math.Abs(b.Error), math.Abs(a.Error)))
	})
	p := &f.Pools[0]
	k, after := p.Kind.kind(), daysWords(math.Round(f.Days))
	wants := fmt.Sprintf("pool %s wants %s at its peak, %s", p.Name, amountOf(k, p.Actual), p.errorWords())
	f.Answered, f.Right, f.WhatIf = true, p.Right, fmt.Sprintf("pool %s with its use scaled to the forecast of %v", p.Name, k)
	switch {
	case p.Right:
		f.Status, f.Sentence = Good, fmt.Sprintf("The forecast was right after %s; at the furthest, %s.", after, wants)
	case p.Error > 0:
		f.Status, f.Sentence = Bad, fmt.Sprintf("The forecast was too low: after %s, %s.", after, wants)
	default:
		f.Status, f.Sentence = Tight, fmt.Sprintf("The forecast was too high: after %s, %s.", after, wants)
	}
	if f.Note("That is growth of %s a month, where %s was forecast.", rateWords(p.Grew), rateWords(p.Rate.PerMonth)); p.Rate.Fit != nil {
		f.Explain("The forecast is fitted to the earlier plan's curves, kind by kind. It counts as right within %s, or within the fit's 95%% interval.", Percent(f.Tolerance))
	} else {
		f.Explain("It counts as right within %s.", Percent(f.Tolerance))
	}
	f.Explain("Each plan stands at its peak: that of its last week, if its curves are longer than one.")
	if len(f.Lacking) > 0 {
		f.Note("Not compared: %s.", someOf(f.Lacking))
	}
	return p
}

// Exhibits draws those that are furthest out, and lists all.
func (f *Forecast) Exhibits() (exhibits []Exhibit) {
	const mostDrawn = 4
	for i := range min(len(f.Pools), mostDrawn) {
		exhibits = append(exhibits, f.plot(i))
	}
	type row = *PoolForecast
	amount := func(key, title string, of func(row) float64) field[row] {
		return figure(key, title, func(p row) Cell { return amountCell(p.Kind.kind(), of(p)) })
	}
	rate := func(perMonth float64) Cell { return Cell{Text: rateWords(perMonth), Raw: raw(perMonth)} }
	return append(exhibits, tabulate(Table{Name: "forecast", Title: "Forecast against actual", Note: "The most that each pool wants at once."}, pointers(f.Pools, nil),
		words("pool", "Pool", func(p row) Cell { return textCell(p.Name) }),
		words("kind", "Kind", func(p row) Cell { return kindCell(p.Kind.kind()) }),
		amount("then", "Then", func(p row) float64 { return p.Then }).minor(),
		amount("forecast", "Forecast", func(p row) float64 { return p.Forecast }),
		amount("actual", "Actual", func(p row) float64 { return p.Actual }),
		words("error", "Outcome", func(p row) Cell {
			return Cell{Text: p.errorWords(), Raw: raw(p.Error), Status: max(Good, statusIf(!p.Right, Tight), statusIf(!p.Right && p.Error > 0, Bad))}
		}),
		words("right", "", func(p row) Cell { return flagCell(p.Right) }),
		figure("forecast_per_month", "Forecast a month", func(p row) Cell { return rate(p.Rate.PerMonth) }).minor(),
		figure("actual_per_month", "Actual a month", func(p row) Cell { return rate(p.Grew) }).minor(),
	))
}

func (f *Forecast) plot(i int) *Plot {
	p := &f.Pools[i]
	k := p.Kind.kind()
	lines := []Trace{{Title: "Forecast", Ink: SecondInk, Joined: true}, {Title: "Lowest that is right", Ink: QuietInk, Joined: true}, {Title: "Highest that is right", Ink: QuietInk, Joined: true}}
	const steps = 24
	for step := range steps + 1 {
		days := f.Days * float64(step) / steps
		ends := p.rangeOn(days, f.Tolerance)
		for line, y := range []float64{p.Then * p.Rate.After(days), ends[0], ends[1]} {
			lines[line].Points = append(lines[line].Points, Point{X: days, Y: y})
		}
	}
	use := func(title string, ink Ink, peaks [][2]float64) Trace {
		t := Trace{Title: title, Ink: ink, Joined: len(peaks) > 60}
		for _, peak := range peaks {
			t.Points = append(t.Points, Point{X: peak[0], Y: peak[1]})
		}
		return t
	}
	return &Plot{
		Name: fmt.Sprint("forecast-", i+1), Title: fmt.Sprintf("%s in pool %s", Capital(k.String()), p.Name), Note: "The peak of each week, in both plans.",
		X: Axis{Key: "days", Title: "Days from the forecast", Unit: Unit{Size: 1}}, Y: Axis{Key: k.Field(), Title: "Wanted", Unit: UnitFor(k, p.Actual), Fitted: true},
		Traces: append(lines, use("Earlier plan", PaleInk, p.Before), use("Actual", MainInk, p.After)),
	}
}
