package report

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/requests"
)

// shortage is the part of a bound that says what is lacking.
type shortage struct {
	limit Limit
	room  bool
}

func (s shortage) bound(rule Rule, format string, args ...any) *Bound {
	return &Bound{Rule: rule, Limit: s.limit, LacksRoom: s.room, Why: fmt.Sprintf(format, args...)}
}

var slowedBy = map[sim.Slowdown]Limit{
	sim.Throttled: OwnLimits, sim.CPUContention: LimitOf(planner.CPU), sim.Suppressed: LimitOf(planner.CPU), sim.NetworkContention: LimitOf(planner.Network),
	sim.GPUContention: LimitOf(planner.GPU), sim.GPUBandwidth: LimitOf(planner.GPU), sim.GPUProfile: OwnLimits, sim.MemoryBandwidth: Bandwidth,
}

func (r *Report) shortageOf(w Workload) shortage {
	if len(w.Causes) == 0 {
		return shortage{limit: OwnWork}
	}
	cause := mainCause(w)
	if cause.Slowdown != sim.NotSlow {
		return shortage{limit: slowedBy[cause.Slowdown]}
	}
	if i := slices.IndexFunc(r.Evictions, func(v sim.Eviction) bool { return v.Workload == w.Name && v.Cause != planner.HostDown }); cause.Wait == planner.Restarting {
		switch {
		case i < 0:
			return shortage{limit: Outage}
		case r.Evictions[i].Cause == planner.OwnMemoryLimit:
			return shortage{limit: OwnLimits}
		case r.Evictions[i].Cause == planner.MemoryPressure:
			return shortage{limit: LimitOf(planner.Memory)}
		}
	}
	return r.waitingFor(w.Spec, cause.Wait, w.NoFit)
}

// plainShortage says what a wait reason comes down to, where the pool's amounts are not needed to tell.
func plainShortage(reason planner.WaitReason, noFit *sim.NoFit) (_ shortage, plain bool) {
	switch {
	case reason.ByQuota():
		return shortage{limit: Quota}, true
	case reason == planner.OverOwnMemoryLimit:
		return shortage{limit: OwnLimits}, true
	case reason == planner.Declined:
		return shortage{limit: Bandwidth}, true
	case noFit == nil || noFit.Nearest == nil || len(noFit.Nearest.Failed) == 0:
		return shortage{}, false
	}
	if k, toSell, isKind := sim.KindBehind(noFit.Nearest.Failed[0]); isKind {
		return shortage{LimitOf(k), toSell}, true
	}
	return shortage{limit: Placement}, true
}

// waitingFor says what a workload waited for, going if need be by what its pool was shortest of.
func (r *Report) waitingFor(w *planner.Workload, reason planner.WaitReason, noFit *sim.NoFit) shortage {
	if lack, plain := plainShortage(reason, noFit); plain {
		return lack
	}
	pool, tightest, fullest := &r.Plan.Pools[w.Pool], shortage{limit: Placement}, -1.0
	for k, charge := range pool.Charge(w) {
		s, kind := r.Pools[w.Pool].Of(planner.Kind(k)), planner.Kind(k)
		if charge == 0 {
			continue
		}
		if s.PeakSold == nil { // the pool has none
			return shortage{LimitOf(kind), true}
		}
		sellable := float64(max(1, pool.Sellable(pool.Inventory)[k]))
		share := *s.PeakSold + float64(charge)/sellable
		if reason == planner.HeldForCritical {
			share += float64(pool.Guaranteed[k]) / sellable
		}
		if share > fullest {
			tightest, fullest = shortage{LimitOf(kind), true}, share
		}
		if inUse := *s.PeakWanted / pool.EvictAbove.Float(); kind == planner.Memory && reason != planner.PoolSoldOut && inUse > fullest {
			tightest, fullest = shortage{limit: LimitOf(kind)}, inUse
		}
	}
	return tightest
}

// shortageBehind finds the service in which an entry point's trouble lies, and what it lacks.
func (r *Report) shortageBehind(s Service) (Workload, shortage) {
	entry := r.workload(s.Workload)
	if s.Worst == nil {
		return entry, shortage{limit: OwnWork}
	}
	at, known := r.Workload(s.Worst.Service)
	if !known {
		at = entry
	}
	switch s.Worst.Cause {
	case requests.Interference:
		return at, shortage{limit: [...]Limit{Bandwidth, LimitOf(planner.GPU), LimitOf(planner.GPU), LimitOf(planner.Network)}[s.Worst.Lacks]}
	case requests.Contention:
		return at, shortage{limit: LimitOf(planner.CPU)}
	case requests.Queueing:
		return at, shortage{limit: OwnLimits}
	case requests.NoReplica, requests.Eviction:
		return at, r.shortageOf(at)
	}
	return at, shortage{limit: OwnWork}
}

// shortageAt says what a workload's waiters lack at one moment.
func shortageAt(plan *planner.Plan, m *sim.WorkloadMoment) shortage {
	w := &plan.Workloads[m.Workload]
	if m.Queued == 0 {
		return shortage{limit: LimitOf(planner.Memory)}
	}
	if lack, plain := plainShortage(m.Reason, m.NoFit); plain {
		return lack
	}
	pool := &plan.Pools[w.Pool]
	room, charge := m.Sales.Headroom(), pool.Charge(w)
	if m.Reason == planner.HeldForCritical {
		room = pool.Unguaranteed(&m.Sales)
	}
	for k := range charge {
		if asked := charge[k] * m.Together; asked > max(0, room[k]) {
			return shortage{LimitOf(planner.Kind(k)), true}
		}
	}
	return shortage{limit: Placement}
}
