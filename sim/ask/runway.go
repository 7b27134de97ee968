package ask

import (
	"context"
	"math"
	"slices"

	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var runwayGrowthOption = Option{Name: "growth", Title: "Growth", Help: "How fast the work grows. It compounds. If blank, it is fitted to four weeks or more of curves.", Example: "5%/month"}

var runwayQuestion = &Question{
	Name: "runway", Title: "When do we run out?", Help: "Grows each pool's work until it is no longer safe, and counts back the lead time.",
	Options: []Option{runwayGrowthOption, leadTimeOption, growOption, poolOption, fromOption},
	blank:   func() report.Answer { return &report.Runway{} },
	read: func(f *form) search {
		in := grown(f.choice(growOption))
		pools := slices.DeleteFunc(f.pools(), func(pool int) bool { return growth{plan: f.plan, pools: []int{pool}, in: in}.today() == 0 })
		rates := f.rates(runwayGrowthOption, f.plan, pools)
		pools, calendar := slices.DeleteFunc(pools, rates.unfitted), f.calendar()
		calendar.From = rates.from(f, calendar)
		return func(ctx context.Context, q *inquiry) (report.Answer, error) {
			q.expect(climbTrials * len(pools))
			answer := report.Runway{Calendar: calendar, Grows: growOption.Choices[in], Lacking: rates.lacking}
			with := func(pools []report.PoolRunway) *report.Runway {
				whole := answer
				whole.Pools = pools
				return &whole
			}
			found, err := perPool(ctx, q, pools, func(ctx context.Context, pool int) (report.PoolRunway, error) {
				return q.runway(ctx, growth{plan: q.plan, pools: []int{pool}, in: in}, rates.of[pool], calendar)
			}, func(done []report.PoolRunway) report.Answer { return with(done) })
			return with(found).Conclude(), err
		}
	},
}

// A runway is not followed for longer than this.
const longestRunwayMonths = 120

func (q *inquiry) runway(ctx context.Context, g growth, rate report.Rate, calendar report.Calendar) (report.PoolRunway, error) {
	pool, today := g.pools[0], g.today()
	c := climb{
		least: today, most: g.highest(math.Pow(1+rate.PerMonth, longestRunwayMonths)), guess: today, size: q.size(pool), firstOnly: true,
		try: func(step int) (trial.PoolCheck, error) { return q.checkOne(ctx, pool, g.toStep(step)) },
	}
	if !rate.Grows() {
		c.most = today
	}
	safe, unsafe, err := c.summit()
	if err != nil {
		return report.PoolRunway{}, err
	}
	times := func(step int) float64 { return float64(step) / float64(today) }
	p := &q.plan.Pools[pool]
	answer := report.PoolRunway{
		Name: p.Name, Rate: rate, Bound: c.bound(unsafe), Growth: times(max(safe, today)), SafeToday: safe != noStep, MaxUtilization: p.MaxUtilization.Float(),
		Changes: append([]string{}, g.toStep(max(safe, today))...), Losses: lossesOf(p, c.tried[safe]),
		Tried: c.triedAs(g.toStep, func(step int, _ *trial.PoolCheck) float64 { return rate.DaysTo(times(step)) }),
	}
	return answer.Dated(calendar), nil
}
