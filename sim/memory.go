package sim

import (
	"math"
	"slices"

	"headroom/planner"
)

// evictForMemory measures the hosts whose memory use may have changed, and evicts from those over a limit.
func (e *engine) evictForMemory() {
	hosts := e.memoryHosts.list
	if len(hosts) == 0 {
		return
	}
	slices.Sort(hosts)
	e.eachHost(hosts, (*engine).measureMemory, forMeasuring)
	for _, index := range hosts {
		h := &e.hosts[index]
		if h.memoryFell {
			e.freeHost(h)
		}
		e.reviewOwn(h)
		h.reindex()
		e.useChanged(h)
		e.changedHosts.addLightly(index)
		if h.overOwnLimit {
			for _, v := range e.inEvictionOrder(h) {
				if v.MemoryInUse > v.shape.memoryLimit {
					e.evict(v.replica, planner.OwnMemoryLimit, none)
				}
			}
		}
		for e.takeMemoryBack(h); h.memoryUse > h.memoryCeiling && !e.cancelled(); {
			e.evict(e.firstToEvict(h), planner.MemoryPressure, none)
		}
	}
	e.memoryHosts.clear()
	e.breakGangs()
}

func (e *engine) measureMemory(h *host, _ *worker) {
	var byBand [maxBands]int64
	over, demands := false, e.demandList
	for _, r := range h.residents {
		d := &demands[r.demand]
		use := e.memoryOf(d)
		byBand[d.band%maxBands] += use
		if use > d.memoryLimit {
			over = true
		}
	}
	// A waiter cares about the use that it cannot preempt, which can fall while the total rises.
	var now, before int64
	h.overOwnLimit, h.memoryFell = over, false
	for b := len(h.bands) - 1; b > 0; b-- {
		total := &h.bands[b].total[inUse]
		now, before, *total = now+byBand[b], before+*total, byBand[b]
		h.memoryFell = h.memoryFell || now < before
	}
	if len(h.bands) > 0 {
		h.bands[0].total[inUse] = byBand[0]
	}
	now += byBand[0]
	h.memoryUse, h.memoryFell = now, h.memoryFell || now < h.memoryUse || h.pool.sharedBands
}

// firstToEvict returns the replica that is first in eviction order on a host that has any.
func (e *engine) firstToEvict(h *host) int32 {
	// The demands narrow it down to the least urgent and largest, without a look at any replica.
	urgency, use := int64(math.MaxInt64), int64(0)
	for i := range h.residents {
		if d := &e.demandList[h.residents[i].demand]; d.urgency < urgency || d.urgency == urgency && e.memoryOf(d) > use {
			urgency, use = d.urgency, e.memoryOf(d)
		}
	}
	var first victim
	for i := range h.residents {
		if d := &e.demandList[h.residents[i].demand]; d.urgency == urgency && e.memoryOf(d) == use {
			if v := e.victim(&h.residents[i]); first.Workload == nil || evictionOrder(v, first) < 0 {
				first = v
			}
		}
	}
	return first.replica
}

func (e *engine) memoryOf(d *demand) int64 {
	return planner.MemoryInUse(d.memory, e.levels[d.curves[forMemory]])
}
