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
	e.eachHost(hosts, (*engine).measureMemory)
	for _, index := range hosts {
		h := &e.hosts[index]
		h.memoryUse = h.measuredUse
		h.reindex()
		e.changedHosts.add(index)
		e.freeHost(h) // even if its use rose: more of that use may now be preemptible
		if h.overOwnLimit {
			for _, v := range e.inEvictionOrder(h) {
				if v.MemoryInUse > v.shape.memoryLimit {
					e.evict(v.replica, planner.OwnMemoryLimit, none)
				}
			}
		}
		for h.memoryUse > h.memoryCeiling {
			e.evict(e.firstToEvict(h), planner.MemoryPressure, none)
		}
	}
	e.memoryHosts.clear()
}

func (e *engine) measureMemory(h *host, _ *worker) {
	var byBand [maxBands]int64
	over := false
	for i := range h.residents {
		d := &e.demands[h.residents[i].workload]
		use := planner.MemoryInUse(d.memory, e.levels[d.curves[forMemory]])
		byBand[d.band%maxBands] += use
		if use > d.memoryLimit {
			over = true
		}
	}
	h.measuredUse, h.overOwnLimit = 0, over
	for b, use := range byBand {
		if h.measuredUse += use; b < len(h.bands) {
			h.bands[b].total[inUse] = use
		}
	}
}

// firstToEvict returns the replica that is first in eviction order on a host that has any.
func (e *engine) firstToEvict(h *host) int32 {
	first := e.victim(&h.residents[0])
	for i := range h.residents[1:] {
		// A higher tier cannot come first, and the demand says so without a look at the replica.
		if r := &h.residents[i+1]; e.demands[r.workload].tier <= first.Workload.Tier {
			if v := e.victim(r); planner.EvictionOrder(&v.Victim, &first.Victim) < 0 {
				first = v
			}
		}
	}
	return first.replica
}
