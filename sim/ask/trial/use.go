package trial

import (
	"math"
	"slices"
	"time"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// Used is what one pool wants of one kind.
type Used struct {
	Pool     string
	Kind     report.Limit
	Capacity float64
	Step     float64   // seconds
	Peaks    []float64 // the most in each step
}

// Uses is the trial that follows every pool's use up to a time in seconds, by the day or by longer steps.
var Uses = define("uses", func(b *bench, until float64) (uses []Used, err error) {
	plan, err := b.whatIf(nil)
	if err != nil {
		return nil, err
	}
	result, err := b.replay(finelyCharted(plan), sim.Options{Detail: true, SkipRequests: true})
	if err != nil {
		return nil, err
	}
	const day = 86400
	g := result.Detail.Grid
	every, end := max(1, int(math.Round(day/g.Step))), min(g.Len, int(math.Ceil(until/g.Step)))
	for _, s := range report.New(result).Supplies() {
		levels := &result.Detail.Pools[s.Pool][s.Kind]
		u := Used{Pool: s.PoolName, Kind: report.LimitOf(s.Kind), Capacity: slices.Max(levels.Capacity), Step: float64(every) * g.Step}
		for step := range slices.Chunk(levels.Wanted[:end], every) {
			u.Peaks = append(u.Peaks, math.Round(1e3*slices.Max(step))/1e3)
		}
		uses = append(uses, u)
	}
	return uses, nil
})

// finelyCharted is the plan with as many chart buckets as the engine will keep. Its result is the same.
func finelyCharted(plan *planner.Plan) *planner.Plan {
	fine := *plan
	fine.Settings.Step = time.Millisecond
	return &fine
}
