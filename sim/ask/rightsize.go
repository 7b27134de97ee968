package ask

import (
	"context"
	"slices"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var (
	sizeMarginOption = Option{Name: "margin", Title: "Margin", Help: "How far above its peak use to set a request.", Default: "20%"}
	mostOption       = Option{Name: "most", Title: "At most", Help: "How many workloads to resize, the largest savings first.", Default: "500"}
)

var rightsizeQuestion = &Question{
	Name: "rightsize", Title: "Who asks for too much?", Help: "Cuts requests to measured use, and finds the hosts that this frees.",
	Options: []Option{sizeMarginOption, mostOption, poolOption},
	blank:   func() report.Answer { return &report.Rightsize{} },
	read: func(f *form) search {
		margin, most, pools := f.number(sizeMarginOption, 5), f.integer(mostOption, 1, 5000), f.pools()
		return func(ctx context.Context, q *inquiry) (report.Answer, error) {
			return q.rightsize(ctx, pools, margin, most)
		}
	},
}

func changesOf(cuts []resize) (changes []string) {
	for _, cut := range cuts {
		changes = append(changes, cut.changes...)
	}
	return changes
}

func (q *inquiry) rightsize(ctx context.Context, pools []int, margin float64, most int) (report.Answer, error) {
	cuts, left := resizes(q.plan, pools, margin)
	for _, cut := range cuts[min(len(cuts), most):] {
		left.AddSmaller(&cut.Resize)
	}
	cuts = cuts[:min(len(cuts), most)]
	answer := report.Rightsize{Margin: margin, Left: left, Workloads: []report.Resize{}, Pools: []report.PoolFreed{}}
	if len(cuts) == 0 {
		return answer.Conclude(), nil
	}
	q.expect(2 + 2*climbTrials*len(pools))
	before, err := q.harmOf(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	wanted := len(cuts)
	if cuts, answer.Obstacle, err = q.harmless(ctx, cuts, before); err != nil {
		return nil, err
	}
	for _, cut := range cuts {
		answer.Workloads = append(answer.Workloads, cut.Resize)
	}
	answer.Left.Harmful, answer.Changes = wanted-len(cuts), changesOf(cuts)
	q.show(func() report.Answer { return &report.Rightsize{Margin: margin, Workloads: answer.Workloads} })
	pools = slices.DeleteFunc(slices.Clone(pools), func(pool int) bool {
		return !slices.ContainsFunc(cuts, func(cut resize) bool { return cut.Pool == q.plan.Pools[pool].Name })
	})
	answer.Pools, err = perPool(ctx, q, pools, func(ctx context.Context, pool int) (report.PoolFreed, error) { return q.freedBy(ctx, cuts, pool) },
		func(done []report.PoolFreed) report.Answer {
			return &report.Rightsize{Margin: margin, Workloads: answer.Workloads, Pools: done}
		})
	if err != nil {
		return nil, err
	}
	// Pools that share a quota, a chain or a call can undo each other, so the whole is replayed.
	whole := slices.Clone(answer.Changes)
	for _, p := range answer.Pools {
		whole = append(whole, p.Without.Changes...)
	}
	if len(whole) > len(answer.Changes) {
		after, err := q.harmOf(ctx, whole, before.AtRisk)
		if err != nil {
			return nil, err
		}
		if answer.Clash = after.Why; after.Why == "" {
			answer.Changes = whole
		}
	}
	return answer.Conclude(), nil
}

// Cuts that are to blame are dropped this many times, before they are dropped by halves.
const blamingRounds = 4

// harmless drops cuts until a replay puts nothing newly at risk. It also says what went wrong with them all.
func (q *inquiry) harmless(ctx context.Context, cuts []resize, before trial.Harmed) (_ []resize, obstacle string, err error) {
	for round := 0; len(cuts) > 0; round++ {
		after, err := q.harmOf(ctx, changesOf(cuts), before.AtRisk)
		if after.Why == "" && before.OK && !after.OK {
			after.Why = "a pool or a quota is past its limit"
		}
		if err != nil || after.Why == "" {
			return cuts, obstacle, err
		}
		if obstacle == "" {
			obstacle = after.Why
		}
		cuts = q.withoutSuspects(cuts, after.AtRisk.Without(before.AtRisk), after.Blamed, round < blamingRounds)
	}
	return nil, obstacle, nil
}

// withoutSuspects drops the cuts of the victims, or else of those that slow them, or else the smaller half in their pools.
func (q *inquiry) withoutSuspects(cuts []resize, victims []int, blamed trial.Set, mayBlame bool) []resize {
	pools := map[int32]bool{}
	for _, i := range victims {
		pools[q.plan.Workloads[i].Pool] = true
	}
	suspects := keeping(cuts, func(cut resize) bool { _, hurt := slices.BinarySearch(victims, cut.row); return hurt })
	if len(suspects) == 0 {
		suspects = keeping(cuts, func(cut resize) bool { return blamed.Has(cut.row) })
	}
	if len(suspects) == 0 || !mayBlame {
		if suspects = keeping(cuts, func(cut resize) bool { return pools[q.plan.Workloads[cut.row].Pool] }); len(suspects) == 0 {
			suspects = cuts
		}
		suspects = suspects[len(suspects)/2:]
	}
	return keeping(cuts, func(cut resize) bool {
		return !slices.ContainsFunc(suspects, func(s resize) bool { return s.row == cut.row })
	})
}

func keeping(cuts []resize, keep func(resize) bool) []resize {
	return slices.DeleteFunc(slices.Clone(cuts), func(cut resize) bool { return !keep(cut) })
}

// freedBy finds the hosts that a pool is safe without, with the cuts and as it is.
func (q *inquiry) freedBy(ctx context.Context, cuts []resize, pool int) (report.PoolFreed, error) {
	changes := changesOf(cuts)
	checks, err := q.check(ctx, pool, nil, changes)
	if err != nil {
		return report.PoolFreed{}, err
	}
	p := &q.plan.Pools[pool]
	freed := report.PoolFreed{Name: p.Name, Bound: checks[1].Bound, Without: q.retirement(nil, nil)}
	if freed.Bound != nil {
		freed.Bound.Changes = slices.Clone(freed.Bound.Changes[len(changes):])
		return freed, nil
	}
	spare := func(found trial.PoolCheck) float64 {
		return max(0, 1-max(slices.Max(found.Sold[:]), found.Wanted[planner.Memory], found.Utilization/p.MaxUtilization.Float()))
	}
	if freed.Without, err = q.retire(ctx, retiring{pool: pool, base: changes, spare: spare(checks[1])}); err != nil {
		return freed, err
	}
	if freed.Without.Changes = slices.Clone(freed.Without.Changes[len(changes):]); checks[0].Bound == nil && freed.Without.Hosts > 0 {
		anyway, err := q.retire(ctx, retiring{pool: pool, spare: spare(checks[0])})
		if freed.Anyway = anyway.Hosts; anyway.Hosts >= freed.Without.Hosts { // then the cuts free none
			freed.Anyway, freed.Without = 0, q.retirement(nil, nil)
		}
		return freed, err
	}
	return freed, nil
}
