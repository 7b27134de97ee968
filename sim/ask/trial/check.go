package trial

import (
	"errors"
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// Check asks whether pools are safe in a what-if.
type Check struct {
	Changes []string
	Pools   []int
	// Fit, if set, first asks whether some added work is placed. With OnlyFit, it asks no more than that.
	Fit     *Fit
	OnlyFit bool
	// Measure wants only the margins, so nothing is judged.
	Measure bool
	// NoLatency leaves latency targets out, for a search that checks them at its end.
	NoLatency bool
}

// Fit names the workloads that a what-if adds to, and how the plan's work waited without them.
type Fit struct {
	Added  []int
	Before report.Queued
}

// Checked is what a check found.
type Checked struct {
	Pools  []PoolCheck // in the order asked
	Queued report.Queued
}

// PoolCheck is what it found of one pool.
type PoolCheck struct {
	Bound *report.Bound // nil if the pool is safe
	sim.Margin
	Sold, Wanted [planner.KindCount]float64 // the most, as shares of sellable and of capacity
	// Domains counts the losses that were rehearsed, and Losses those of them that were then replayed.
	Domains, Losses int
}

// Safety is the trial that checks a what-if. One that makes no valid plan is not safe.
var Safety = define("safety", func(b *bench, c Check) (Checked, error) {
	checked := Checked{Pools: make([]PoolCheck, len(c.Pools))}
	err := b.check(c, &checked)
	why := refusal(err)
	for i := range checked.Pools {
		p := &checked.Pools[i]
		if why != "" {
			p.Bound, err = invalid(why), nil
		}
		if p.Bound != nil {
			p.Bound.Changes = slices.Concat([]string{}, c.Changes, p.Bound.Changes)
		}
	}
	return checked, err
})

func invalid(why string) *report.Bound {
	return &report.Bound{Rule: report.IsOK, Limit: report.Validity, Why: "the plan is not valid: " + why}
}

func (b *bench) check(c Check, checked *Checked) error {
	plan, err := b.whatIf(c.Changes)
	if err != nil {
		return err
	}
	island, judged := plan.Island(c.Pools...), false
	// Requests cost as much as all the rest, so they are played only for a pool that is safe without them.
	var failure error
	result, err := b.replay(island, sim.Options{
		Margins: true, SkipRequests: c.OnlyFit || c.Measure || c.NoLatency || !servesRequests(plan, c.Pools),
		RequestsIf: func(result *sim.Result) bool {
			judged, failure = true, b.judge(c, plan, result, checked)
			return failure == nil && slices.ContainsFunc(checked.Pools, func(p PoolCheck) bool { return p.Bound == nil })
		},
	})
	if err = errors.Join(err, failure); err != nil {
		return err
	} else if !judged {
		return b.judge(c, plan, result, checked)
	}
	r := report.New(result)
	for i, pool := range c.Pools {
		if p := &checked.Pools[i]; p.Bound == nil {
			p.Bound = r.Unsafe(pool)
		}
	}
	return nil
}

func (b *bench) judge(c Check, plan *planner.Plan, result *sim.Result, checked *Checked) error {
	r := report.New(result)
	var unplaced *report.Bound
	if c.Fit != nil {
		unplaced = r.Unplaced(c.Fit.Added, c.Fit.Before)
	} else if c.OnlyFit {
		checked.Queued = r.Queued()
	}
	for i, pool := range c.Pools {
		p := &checked.Pools[i]
		p.Margin = result.Margins[pool]
		for _, k := range planner.Kinds {
			if s := result.Pools[pool].Of(k); s.PeakSold != nil {
				p.Sold[k], p.Wanted[k] = *s.PeakSold, *s.PeakWanted
			}
		}
		if p.Bound = unplaced; p.Bound != nil || c.OnlyFit || c.Measure {
			continue
		}
		if p.Bound = r.Unsafe(pool); p.Bound == nil {
			if err := b.tryLosses(plan, result.Plan, pool, p); err != nil {
				return err
			}
		}
	}
	return nil
}

func servesRequests(plan *planner.Plan, pools []int) bool {
	return slices.ContainsFunc(plan.Workloads, func(w planner.Workload) bool { return w.Answers() && slices.Contains(pools, int(w.Pool)) })
}

// Size is a measure of what one replay of a plan costs. It is no time, so that no answer depends on a machine.
func Size(plan *planner.Plan) int { return 20 + plan.Hosts + plan.Replicas }

// mostLosses bounds the replays of one pool's losses at one moment.
const mostLosses = 32

// tryLosses rehearses every loss that a pool must survive, and replays those that the rehearsal did not
// absorb and the hardest of the rest: on a small plan, all of them.
func (b *bench) tryLosses(plan, island *planner.Plan, pool int, found *PoolCheck) error {
	by := plan.Pools[pool].Tolerate
	if by == planner.NoSpread {
		return nil
	}
	domains, hardest := plan.Domains(by), max(1, 8000/Size(island))
	for _, at := range found.Peaks {
		drilled, without, err := sim.Drill(b.ctx, island, pool, domains, at, b.options(sim.Options{}))
		if err != nil {
			return err
		}
		found.Domains += len(drilled)
		losses := losses{bench: b, plan: island, without: map[float64]sim.Standing{without.At: without}}
		for i, d := range drilled[:min(len(drilled), mostLosses)] {
			if d.Absorbed() && i >= hardest {
				break
			}
			domain := domains[d.Domain]
			aftermath, err := losses.lose(domain, at)
			if found.Losses++; err != nil {
				return err
			}
			if aftermath = aftermath.In(plan.Pools[pool].Name); !aftermath.Absorbed() {
				found.Bound = aftermath.Bound(by, domain.Name)
				found.Bound.Changes = LossChanges(plan, by, domain, at)
				return nil
			}
		}
	}
	return nil
}
