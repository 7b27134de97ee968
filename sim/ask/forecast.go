package ask

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var (
	earlierOption        = Option{Name: "earlier", Title: "Earlier revision", Help: "The plan that made the forecast: a path on the command line, and a revision number on a server.", Example: "1"}
	forecastGrowthOption = Option{Name: "growth", Title: "Growth that was forecast", Help: "If blank, it is fitted to the earlier plan's curves.", Example: "5%/month"}
	elapsedOption        = Option{Name: "elapsed", Title: "Time between them", Help: "From the earlier plan's start to this one's, if their dates do not say.", Example: "13w"}
	toleranceOption      = Option{Name: "tolerance", Title: "Counts as right within", Help: "How far actual use may lie from the forecast.", Default: "10%"}
)

var forecastQuestion = &Question{
	Name: "forecast", Title: "Was the last plan right?", Help: "Draws an earlier plan's forecast over this one's use.",
	Options: []Option{earlierOption, forecastGrowthOption, elapsedOption, toleranceOption, poolOption},
	blank:   func() report.Answer { return &report.Forecast{} },
	read: func(f *form) search {
		h := hindsight{earlier: f.otherPlan(earlierOption), tolerance: f.number(toleranceOption, 1), elapsed: f.span(elapsedOption)}
		pools := f.pools()
		if h.earlier == nil {
			return nil
		}
		for _, pool := range pools {
			h.names = append(h.names, f.plan.Pools[pool].Name)
		}
		var before []int
		for i, pool := range h.earlier.Pools {
			if slices.Contains(h.names, pool.Name) {
				before = append(before, i)
			}
		}
		h.rates = f.rates(forecastGrowthOption, h.earlier, before)
		then, now := h.earlier.Settings.Start, f.plan.Settings.Start
		if f.text(elapsedOption) == "" && (then.IsZero() || now.IsZero()) {
			f.refuse(elapsedOption, "", "is needed, like 13w, unless both plans have the setting start")
			return nil
		} else if f.text(elapsedOption) == "" {
			h.elapsed = now.Sub(then)
		}
		if h.then, h.now = latest(h.earlier), latest(f.plan); h.elapsed+h.now.from <= h.then.from {
			f.refuse(earlierOption, f.text(earlierOption), "is no earlier than the plan that is asked about; if their dates mislead, give elapsed")
		} else if h.elapsed > longestRunwayMonths*31*planner.Day {
			f.refuse(earlierOption, f.text(earlierOption), "is more than 10 years earlier")
		}
		return h.search
	},
}

// hindsight sets an earlier plan against the one that is asked about.
type hindsight struct {
	earlier   *planner.Plan
	names     []string // of the pools
	rates     rates    // by the earlier plan's pools
	elapsed   time.Duration
	then, now window
	tolerance float64
}

type window struct{ from, to time.Duration }

// latest is the part of a replay that says how a plan stands: the last week of its history, or else all of it.
func latest(plan *planner.Plan) window {
	if end := min(plan.Settings.Horizon, slices.Max(append(historiesOf(plan), 0))); end > planner.Week {
		return window{end - planner.Week, end}
	}
	return window{0, plan.Settings.Horizon}
}

func (w window) peak(u trial.Used) float64 {
	return slices.Max(u.Peaks[min(len(u.Peaks)-1, int(w.from.Seconds()/u.Step)):])
}

// points is the peak of each week, counted back from the last, in days from the window that the forecast starts at.
func (w window) points(u trial.Used, shift time.Duration) [][2]float64 {
	drawn, every := [][2]float64{{(shift + w.from).Hours() / 24, w.peak(u)}}, max(1, int(planner.Week.Seconds()/u.Step))
	for end := min(len(u.Peaks), int(w.from.Seconds()/u.Step)); end >= every; end -= every {
		drawn = append(drawn, [2]float64{(shift.Seconds() + float64(end-every)*u.Step) / planner.Day.Seconds(), slices.Max(u.Peaks[end-every : end])})
	}
	slices.Reverse(drawn)
	return drawn
}

func (h hindsight) search(ctx context.Context, q *inquiry) (report.Answer, error) {
	q.expect(2)
	var then []trial.Used
	err := eachOn(ctx, q, h.earlier.Book, trial.Uses, []float64{h.then.to.Seconds()}, func(_ int, uses []trial.Used) { then = uses })
	if err != nil {
		return nil, err
	}
	now, err := all(ctx, q, trial.Uses, h.now.to.Seconds())
	if err != nil {
		return nil, err
	}
	days := (h.elapsed + h.now.from - h.then.from).Hours() / 24
	answer := &report.Forecast{Days: days, Tolerance: h.tolerance, Pools: []report.PoolForecast{}, Lacking: h.rates.lacking}
	for _, name := range h.names {
		pool := slices.IndexFunc(h.earlier.Pools, func(p planner.Pool) bool { return p.Name == name })
		if pool < 0 {
			answer.Lacking = append(answer.Lacking, "pool "+name+" is not in the earlier plan")
		}
		for _, is := range now[0] {
			i := slices.IndexFunc(then, func(was trial.Used) bool { return was.Pool == name && was.Kind == is.Kind })
			if is.Pool == name && i >= 0 && !h.rates.unfitted(pool) && h.then.peak(then[i]) > 0 {
				answer.Add(report.PoolForecast{
					Name: name, Kind: is.Kind, Rate: h.rateOf(pool, is.Kind), Then: h.then.peak(then[i]), Actual: h.now.peak(is), Capacity: is.Capacity,
					Before: h.then.points(then[i], -h.then.from), After: h.now.points(is, h.elapsed-h.then.from),
				})
			}
		}
	}
	if worst := answer.Conclude(); worst != nil && worst.Actual > 0 {
		pool := slices.Index(poolOption.Suggest(q.plan), worst.Name)
		answer.Changes = growth{plan: q.plan, pools: []int{pool}, in: inUse}.by(decimal.NewFromFloat(math.Min(100, worst.Forecast/worst.Actual)).Round(3))
	}
	return answer, nil
}

// rateOf is the rate that was given or, for a fit, that kind's own: memory need not grow as CPU does.
func (h hindsight) rateOf(pool int, kind report.Limit) report.Rate {
	if rate := h.rates.of[pool]; rate.Fit != nil {
		for _, own := range h.rates.byKind[pool] {
			if own.Fit.Kind == kind {
				return own
			}
		}
	}
	return h.rates.of[pool]
}
