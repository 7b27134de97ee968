package sim

import (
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
	e.lastPlacements.query, e.lastPreemptions.query = query{}, query{} // a host may fit otherwise, though its bounds stand
	for _, index := range hosts {
		h := &e.hosts[index]
		if h.memoryFell {
			e.freeHost(h)
		}
		e.reviewOwn(h)
		if h.pool.changes++; h.memoryMatters {
			h.reindex()
		}
		e.useChanged(h)
		e.changedHosts.addLightly(index)
		if h.overOwnLimit {
			for _, v := range e.inEvictionOrder(h) {
				if v.MemoryInUse > v.shape.memoryLimit {
					e.evict(v.replica, planner.OwnMemoryLimit, none)
				}
			}
		}
		for e.takeMemoryBack(h); h.overCeiling && h.memoryUse > h.memoryCeiling && !e.cancelled(); {
			e.evict(e.firstToEvict(h, &e.workers[0]), planner.MemoryPressure, none)
		}
	}
	e.memoryHosts.clear()
	e.breakGangs()
}

// measured is what was found when a host's memory was last measured.
type measured struct {
	overOwnLimit, overCeiling, memoryFell bool
	memoryMatters                         bool // it was or is short of ample, so the indexes must follow it
}

func (e *engine) measureMemory(h *host, _ *worker) {
	var byBand [maxBands]int64
	over, demands := false, e.demandList
	for _, r := range h.residents {
		d := &demands[r.demand]
		use := e.memoryOf(d)
		byBand[d.band%maxBands] += use
		if d.mayPassLimit && use > d.memoryLimit {
			over = true
		}
	}
	// A waiter cares about the use that it cannot preempt, which can fall while the total rises.
	var now, before int64
	fell := h.pool.sharedBands
	for b := len(h.bands) - 1; b > 0; b-- {
		total := &h.bands[b].total[inUse]
		now, before, *total = now+byBand[b], before+*total, byBand[b]
		fell = fell || now < before
	}
	if len(h.bands) > 0 {
		h.bands[0].total[inUse] = byBand[0]
	}
	now, before = now+byBand[0], h.memoryUse
	matters := h.memoryCeiling-max(now, before) < h.pool.ampleMemory
	h.memoryUse, h.linedUp, h.measured = now, false, measured{over, now > h.memoryCeiling, fell || now < before, matters}
}

func (e *engine) memoryOf(d *demand) int64 {
	return planner.MemoryInUse(d.memory, e.levels[d.curves[forMemory]])
}
