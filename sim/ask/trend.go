package ask

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"headroom/planner"
	"headroom/sim/report"
	"headroom/sim/requests"
)

// Fewer weeks than this say too little about a trend.
const leastWeeks = 4

// rates is how fast each of some pools grows.
type rates struct {
	of      map[int]report.Rate
	byKind  map[int][]report.Rate // if they are fitted
	lacking []string              // why the other pools have none
	history time.Duration         // where the curves that they were fitted to end; 0 for a rate that was given
}

// rates reads a growth option. Blank, or the word fitted, asks for a fit to the plan's curves.
func (f *form) rates(o Option, plan *planner.Plan, pools []int) rates {
	r, text := rates{of: map[int]report.Rate{}, byKind: map[int][]report.Rate{}}, f.text(o)
	if text != "" && !strings.EqualFold(text, "fitted") {
		given := report.Rate{PerMonth: value(f, o, parseRate)}
		for _, pool := range pools {
			r.of[pool] = given
		}
		return r
	}
	histories := historiesOf(plan)
	for _, pool := range pools {
		r.history = max(r.history, histories[pool])
	}
	for _, pool := range pools {
		fits, err := fitGrowth(plan, pool, histories[pool], r.history)
		if err != nil {
			r.lacking = append(r.lacking, fmt.Sprintf("pool %s %v", plan.Pools[pool].Name, err))
		} else {
			r.of[pool], r.byKind[pool] = fits[0], fits
		}
	}
	if len(r.of) == 0 && len(pools) > 0 {
		f.refuse(o, text, "is needed, like 5%%/month, since it cannot be fitted: %s", r.lacking[0])
	}
	return r
}

// unfitted reports whether a pool has no rate.
func (r rates) unfitted(pool int) bool {
	_, has := r.of[pool]
	return !has
}

// from is the date to count from. After a history it is its end, since a replay already holds its peak.
func (r rates) from(f *form, c report.Calendar) string {
	if start := f.plan.Settings.Start; !start.IsZero() && f.text(fromOption) == "" {
		return start.Add(r.history).Format(time.DateOnly)
	}
	return c.From
}

// historiesOf is, by pool, how far the longest of its services' curves reaches.
func historiesOf(plan *planner.Plan) []time.Duration {
	histories := make([]time.Duration, len(plan.Pools))
	reach := func(w *planner.Workload, curves ...int32) {
		for _, curve := range curves {
			if curve != planner.None && !w.IsTask() && w.Replicas > 0 {
				histories[w.Pool] = max(histories[w.Pool], plan.Curves[curve].History())
			}
		}
	}
	for i := range plan.Workloads {
		w := &plan.Workloads[i]
		reach(w, w.Curve, w.MemoryCurve, w.NetworkCurve, w.GPUCurve, w.ReplicasCurve)
	}
	for _, g := range plan.CallGraphs {
		for _, row := range g.Traffic {
			for _, service := range g.Services {
				reach(&plan.Workloads[service], plan.Traffic[row].Curve)
			}
		}
	}
	return histories
}

// fitGrowth fits each kind's use, and lists first the one that would be used up first.
func fitGrowth(plan *planner.Plan, pool int, history, longest time.Duration) (fits []report.Rate, err error) {
	switch horizon := plan.Settings.Horizon; {
	case history == 0:
		return nil, fmt.Errorf("has no service with a curve, and a fit takes %d weeks of them", leastWeeks)
	case history < leastWeeks*planner.Week:
		return nil, fmt.Errorf("has %s of curves, and a fit takes %d weeks", report.Span(history.Seconds()), leastWeeks)
	case history > horizon:
		return nil, fmt.Errorf("has %s of curves, but the horizon ends the replay after %s; extend it", report.Span(history.Seconds()), report.Span(horizon.Seconds()))
	case history < longest-planner.Week:
		return nil, fmt.Errorf("has curves that end %s before another pool's; ask about it alone", report.Span((longest - history).Seconds()))
	}
	soonest := math.Inf(-1)
	for k, weekly := range weeklyUse(plan, pool, history) {
		owned := float64(plan.Pools[pool].Inventory[k])
		if weekly = weekly[lastZero(weekly)+1:]; owned == 0 || len(weekly) < leastWeeks {
			continue
		}
		rate := fitTrend(planner.Kind(k), weekly)
		// Where nothing grows, the fullest kind speaks for the pool.
		urgency := -1 / (1 + weekly[len(weekly)-1]/owned)
		if rate.Grows() {
			urgency = math.Log1p(rate.PerMonth) / max(0.01, math.Log(owned/weekly[len(weekly)-1]))
		}
		if fits = append(fits, rate); urgency > soonest {
			fits[0], fits[len(fits)-1], soonest = rate, fits[0], urgency
		}
	}
	if fits == nil {
		return nil, errors.New("used nothing in some of its last weeks")
	}
	return fits, nil
}

// lastZero is -1 if there is none.
func lastZero(values []float64) int {
	for i, v := range slices.Backward(values) {
		if v == 0 {
			return i
		}
	}
	return -1
}

// weeklyUse is the mean use of a pool's services in each whole week up to a time. A whole week holds
// each daily and weekly cycle once, so neither can pass for a trend.
func weeklyUse(plan *planner.Plan, pool int, end time.Duration) (use [planner.KindCount][]float64) {
	calls := make([]float64, len(plan.Workloads))
	for from := end % planner.Week; from < end; from += planner.Week {
		means := map[[2]int32]float64{}
		mean := func(a, b int32) float64 {
			if _, known := means[[2]int32{a, b}]; !known {
				means[[2]int32{a, b}] = plan.MeanOf(a, b, from, from+planner.Week)
			}
			return means[[2]int32{a, b}]
		}
		for i := range plan.CallGraphs {
			plan.CountCalls(&plan.CallGraphs[i], calls, func(row int32) float64 {
				if t := &plan.Traffic[row]; t.Start < end && t.End >= end {
					return t.QPS * mean(planner.None, t.Curve)
				}
				return 0
			}, nil)
		}
		var sum [planner.KindCount]float64
		for i := range plan.Workloads {
			w := &plan.Workloads[i]
			if int(w.Pool) != pool || w.IsTask() || w.Start >= end || w.End < end {
				continue
			}
			for _, k := range planner.Kinds {
				if w.Answers() && k != planner.Memory && w.CurveOf(k) == planner.None {
					sum[k] += w.Use(k) * w.LoadOf(calls[i], 1)
				} else if w.Use(k) > 0 {
					sum[k] += w.Use(k) * float64(w.Replicas) * mean(w.ReplicasCurve, w.CurveOf(k))
				}
			}
		}
		for k := range use {
			use[k] = append(use[k], sum[k])
		}
	}
	return use
}

// fitTrend fits a line to the logarithms of some weeks, by least squares.
func fitTrend(k planner.Kind, weekly []float64) report.Rate {
	n, logs := float64(len(weekly)), make([]float64, len(weekly))
	middle, spread, level, slope := (n-1)/2, n*(n*n-1)/12, 0.0, 0.0
	for i, use := range weekly {
		logs[i] = math.Log(use)
		level, slope = level+logs[i]/n, slope+(float64(i)-middle)*logs[i]/spread
	}
	var squares, lagged, last float64
	for i, y := range logs {
		residual := y - level - slope*(float64(i)-middle)
		squares, lagged, last = squares+residual*residual, lagged+residual*last, residual
	}
	// Weeks that stray to the same side in turn tell less than as many independent ones.
	alike := max(0, min(0.9, lagged/max(squares, 1e-18)))
	reach := requests.Student(n-2) * math.Sqrt(squares/(n-2)/spread*(1+alike)/(1-alike))
	perMonth := func(perWeek float64) float64 {
		return min(10, math.Round(1e6*math.Expm1(perWeek*report.DaysPerMonth/7))/1e6)
	}
	return report.Rate{PerMonth: perMonth(slope), Fit: &report.GrowthFit{
		Kind: report.LimitOf(k), Low: perMonth(slope - reach), High: perMonth(slope + reach), Weekly: weekly, Level: math.Exp(level + slope*(middle+0.5)),
	}}
}
