package trial

import (
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// Run asks how a what-if fares, and whether it is safe.
type Run struct {
	Changes []string
	Pool    string // whose safety counts; blank for all
}

// Runs is the trial that replays one whole. One that makes no valid plan is not safe.
var Runs = define("run", func(b *bench, run Run) (report.Outcome, error) {
	outcome, err := b.outcome(run)
	if why := refusal(err); why != "" {
		outcome, err = report.Outcome{Bound: invalid(why)}, nil
	}
	if outcome.Bound != nil {
		outcome.Bound.Changes = slices.Concat([]string{}, run.Changes, outcome.Bound.Changes)
	}
	outcome.Safe = outcome.Bound == nil
	return outcome, err
})

func (b *bench) outcome(run Run) (report.Outcome, error) {
	plan, err := b.whatIf(run.Changes)
	if err != nil {
		return report.Outcome{}, err
	}
	result, err := b.replay(plan, sim.Options{Margins: true})
	if err != nil {
		return report.Outcome{}, err
	}
	var pools []int
	for i := range plan.Pools {
		if run.Pool == "" || run.Pool == plan.Pools[i].Name {
			pools = append(pools, i)
		}
	}
	outcome := report.New(result).Outcome(pools)
	for _, pool := range pools {
		if !slices.ContainsFunc(plan.Workloads, func(w planner.Workload) bool { return int(w.Pool) == pool }) {
			continue
		}
		if found := (PoolCheck{Margin: result.Margins[pool]}); outcome.Bound == nil && err == nil {
			err = b.tryLosses(plan, plan.Island(pool), pool, &found)
			outcome.BoundBy(plan.Pools[pool].Name, found.Bound)
		}
	}
	return outcome, err
}
