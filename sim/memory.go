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
		m := &e.measures[index]
		p := &e.pools[m.pool]
		p.changes++
		if e.changedHosts.addLightly(index); m.fell {
			e.freeRoom(p, index)
		}
		if m.wasShort && !m.reindexes {
			p.reindexUnused(index, e.leafOf[index], m.unused)
		}
		if m.reindexes || m.needsLook {
			e.relieve(&e.hosts[index], m)
		}
	}
	e.memoryHosts.clear()
	e.breakGangs()
}

// measure is what was found of a host's memory. It is kept apart from the host, which is still in
// the cache of the core that measured it and is best left there.
type measure struct {
	unused    int64
	pool      int32
	fell      bool
	wasShort  bool // of ample memory, now or the time before
	reindexes bool // more than its unused memory is out of date in the indexes
	needsLook bool // it is over a limit, reclaims, or has per_host waiters
}

// relieve evicts from a measured host what it cannot keep.
func (e *engine) relieve(h *host, m *measure) {
	if m.reindexes {
		h.reindex()
	}
	e.reviewOwn(h)
	e.useChanged(h)
	if h.overOwnLimit {
		for _, v := range e.inEvictionOrder(h) {
			if v.MemoryInUse > v.shape.memoryLimit {
				e.evict(v.replica, planner.OwnMemoryLimit, none)
			}
		}
	}
	for e.takeMemoryBack(h); h.memoryUse > h.memoryCeiling && !e.cancelled(); {
		e.evict(e.firstToEvict(h, &e.workers[0]), planner.MemoryPressure, none)
	}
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
		total := &h.bands[b][inUse]
		now, before, *total = now+byBand[b], before+*total, byBand[b]
		fell = fell || now < before
	}
	if len(h.bands) > 0 {
		h.bands[0][inUse] = byBand[0]
	}
	now, before = now+byBand[0], h.memoryUse
	h.memoryUse, h.overOwnLimit, h.linedUp = now, over, false
	p, m, unusedBefore := h.pool, &e.measures[h.index], max(0, h.memoryCeiling-before)
	m.unused, m.pool, m.fell = max(0, h.memoryCeiling-now), p.index, fell || now < before
	m.wasShort = min(m.unused, unusedBefore) < p.ampleMemory
	if m.reindexes = m.wasShort && p.crossesFloor(unusedBefore, m.unused); p.ranker != nil {
		m.reindexes = m.wasShort || p.ranker.live
	}
	m.needsLook = over || now > h.memoryCeiling || h.reclaimer != nil || h.ownQueued > 0
}

func (e *engine) memoryOf(d *demand) int64 {
	return planner.MemoryInUse(d.memory, e.levels[d.curves[forMemory]])
}
