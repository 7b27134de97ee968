package sim

import (
	"math"
	"slices"

	"headroom/planner"
)

// victim is a resident, ready to be put in eviction order.
type victim struct {
	planner.Victim
	replica int32
	shape   *shape
	devices uint64
	slots   uint8
	unsold  bool // its GPU is lent by a host that no longer counts in the pool's sales
}

func (e *engine) victim(r *resident) victim {
	w, replica := &e.workloads[r.workload], &e.replicas[r.replica]
	return victim{planner.Victim{Workload: w.Workload, Replica: e.number(r.replica), MemoryInUse: e.memoryNow(w.shape), Started: replica.since}, r.replica, w.shape, replica.devices,
		replica.slots, w.shape.remote && e.borrowsOutsideSales(r.replica)}
}

func evictionOrder(a, b victim) int { return planner.EvictionOrder(&a.Victim, &b.Victim) }

// victims appends the host's residents that stand below the given standing, unsorted.
func (e *engine) victims(into []victim, h *host, below int64) []victim {
	for i := range h.residents {
		if r := &h.residents[i]; e.demandList[r.demand].shape.standing < below {
			into = append(into, e.victim(r))
		}
	}
	return into
}

// inEvictionOrder returns all the host's residents, first to go first. The slice is reused.
func (e *engine) inEvictionOrder(h *host) []victim {
	e.trial.victims = e.victims(e.trial.victims[:0], h, math.MaxInt64)
	slices.SortFunc(e.trial.victims, evictionOrder)
	return e.trial.victims
}

// firstToEvict returns the replica that is first in eviction order on a host that has any.
func (e *engine) firstToEvict(h *host, w *worker) int32 {
	// The demands narrow it down to the least urgent and largest, without a look at any replica.
	w.grow(len(h.residents))
	urgency, use, finalists := int64(math.MaxInt64), int64(0), w.picked[:0]
	for i := range h.residents {
		d := &e.demandList[h.residents[i].demand]
		if d.urgency > urgency {
			continue
		}
		if own := e.memoryOf(d); d.urgency < urgency || own > use {
			urgency, use, finalists = d.urgency, own, append(finalists[:0], int32(i))
		} else if own == use {
			finalists = append(finalists, int32(i))
		}
	}
	first := &h.residents[finalists[0]]
	for _, i := range finalists[1:] {
		r := &h.residents[i]
		if started, rival := e.replicas[r.replica].since, e.replicas[first.replica].since; started > rival || started == rival && evictionOrder(e.victim(r), e.victim(first)) < 0 {
			first = r
		}
	}
	return first.replica
}

// trial is a host and its pool with some replicas tentatively removed.
type trial struct {
	tally
	sales   planner.Sales
	victims []victim
	chosen  []victim // of the best host so far
}

func (t *trial) begin(h *host) {
	devices := append(t.devices[:0], h.devices...)
	profiles := append(t.company.profiles[:0], h.company.profiles...)
	t.tally, t.sales = h.tally, h.pool.sales
	t.devices, t.company.profiles = devices, profiles
}

func (t *trial) count(v *victim, times int64) {
	t.tally.count(v.shape, v.MemoryInUse, v.devices, v.slots, times)
	t.sales.Record(&v.shape.charge, v.shape.tier, times)
	if v.unsold {
		t.sales.Record(v.shape.gpuCharge(), v.shape.tier, -times)
	}
}

// fitsOnceCleared reports whether the host would fit the shape with all that it may preempt gone.
func (e *engine) fitsOnceCleared(s *shape, h *host) bool {
	if s.reach == 0 {
		return e.misfit(s, h, &h.tally) == 0
	}
	e.clearFor(s, h)
	return e.misfit(s, h, &e.trial.tally) == 0
}

// clearFor makes the trial a copy of the host, without all that the shape may preempt.
func (e *engine) clearFor(s *shape, h *host) {
	t := &e.trial
	t.begin(h)
	for i := range h.residents {
		r := &h.residents[i]
		if lower := e.demandList[r.demand].shape; lower.standing < s.standing {
			var slots uint8
			if h.divided {
				slots = e.replicas[r.replica].slots
			}
			t.tally.count(lower, e.memoryNow(lower), h.stays[i].devices, slots, -1)
		}
	}
}

// fewestVictims removes replicas in eviction order until the shape passes the pool's checks and
// fits the host, then puts back those that can be spared. It returns nil if no removal is enough.
func (e *engine) fewestVictims(s *shape, h *host) []victim {
	t := &e.trial
	t.begin(h)
	passes := func() bool {
		return (s.perHost || s.pool.Admits(&t.sales, &s.charge, s.tier) == planner.NotWaiting) && e.misfit(s, h, &t.tally) == 0
	}
	lineup, removed := e.lineUp(h, s.preemptsBelow), 0
	for ; !passes(); removed++ {
		if removed == len(lineup) || lineup[removed].shape.standing >= s.preemptsBelow {
			return nil
		}
		t.count(&lineup[removed], -1)
	}
	t.victims = t.victims[:0]
	for i := removed - 1; i >= 0; i-- {
		if v := &lineup[i]; i == removed-1 { // the last one removed was needed
			t.victims = append(t.victims, *v)
		} else if t.count(v, 1); !passes() {
			t.count(v, -1)
			t.victims = append(t.victims, *v)
		}
	}
	slices.Reverse(t.victims)
	return t.victims
}

// lineup is a host's residents below some standing, in eviction order.
type lineup struct {
	victims []victim
	below   int64
}

// lineUp returns at least the host's residents below a standing, first to go first. One waiter after
// another tries the same hosts, so the order is kept until the host changes.
func (e *engine) lineUp(h *host, below int64) []victim {
	if l := &h.lineup; !h.linedUp || l.below < below {
		l.victims, l.below = e.victims(l.victims[:0], h, below), below
		slices.SortFunc(l.victims, evictionOrder)
		h.linedUp = len(h.pool.borrowers) == 0 // what a borrower frees depends on another host
	}
	return h.lineup.victims
}
