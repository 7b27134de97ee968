package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// FanOf names what a fan follows.
type FanOf struct {
	Pool int
	Kind planner.Kind
	Real bool // capacity less what is wanted, rather than sellable less sold
}

// TightestFans picks the supplies that are nearest to being used up, and those nearest to being sold out.
func (r *Report) TightestFans() (fans []FanOf) {
	const ofEach = 2
	for _, real := range []bool{true, false} {
		peak := func(s Supply) float64 {
			if real {
				return *s.PeakWanted
			}
			return *s.PeakSold
		}
		supplies := slices.DeleteFunc(slices.Clone(r.Supplies()), func(s Supply) bool { return peak(s) == 0 })
		slices.SortStableFunc(supplies, func(a, b Supply) int { return cmp.Compare(peak(b), peak(a)) })
		for _, s := range supplies[:min(len(supplies), ofEach)] {
			fans = append(fans, FanOf{s.Pool, s.Kind, real})
		}
	}
	return fans
}

// Fan is how much of a supply is left over time, across runs.
type Fan struct {
	Pool    string       `json:"pool"`
	Kind    Limit        `json:"kind"`
	Real    bool         `json:"real" doc:"Capacity less what is wanted, rather than sellable less sold."`
	Planned []float64    `json:"as_planned"`
	Left    [5][]float64 `json:"percentiles" doc:"The 5th, 25th, 50th, 75th and 95th, over the first 1,000 runs."`
}

var fanPercentiles = [5]float64{5, 25, 50, 75, 95}

// NewFan takes the percentiles of some runs, bucket by bucket.
func NewFan(plan *planner.Plan, of FanOf, planned []float64, runs [][]float64) Fan {
	fan, across := Fan{Pool: plan.Pools[of.Pool].Name, Kind: LimitOf(of.Kind), Real: of.Real, Planned: planned}, make([]float64, len(runs))
	for bucket := 0; bucket < len(planned) && len(runs) > 0; bucket++ {
		for i, run := range runs {
			across[i] = run[bucket]
		}
		slices.Sort(across)
		for i, p := range fanPercentiles {
			fan.Left[i] = append(fan.Left[i], Percentile(across, p))
		}
	}
	return fan
}

// Percentile is the least of some sorted values that at least so many in 100 do not pass.
func Percentile(sorted []float64, percent float64) float64 {
	return sorted[max(0, int(math.Ceil(percent*float64(len(sorted))/100))-1)]
}

func (f *Fan) timeline(index int, clock Clock, g sim.Grid) *Timeline {
	k, what, rule := f.Kind.kind(), "Headroom of %v in pool %s", "Sellable less sold"
	if f.Real {
		what, rule = "Real %v to spare in pool %s", "Capacity less what is wanted"
	}
	t := &Timeline{
		Name: fmt.Sprint("risk-fan-", index+1), Title: fmt.Sprintf(what, k, f.Pool), Clock: clock, Grid: g, RawUnit: k.Field(), Unit: UnitFor(k, slices.Max(f.Planned)/2),
		Note:  fmt.Sprintf("%s, at the worst of each %s. Half the runs lie in the inner band, and nine in ten in the outer one.", rule, Span(g.Step)),
		Bands: [][2]int{{0, 4}, {1, 3}},
	}
	for i, p := range fanPercentiles {
		t.Series = append(t.Series, Series{Key: fmt.Sprint("runs_p", p), Title: fmt.Sprint("p", p), Values: f.Left[i]})
	}
	t.Series[2].Title, t.Series = "Median", append(t.Series, Series{Key: "planned", Title: "As planned", Values: f.Planned})
	return t
}
