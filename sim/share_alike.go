package sim

import "headroom/planner"

// alike is all that the division of a host depends on, if its residents are tasks with one demand.
type alike struct {
	demand, residents    int32
	load, cpu, hostSpeed float64
}

// division is what came of dividing such a host.
type division struct {
	alike
	flow   flow
	speed  float64
	scarce bool
}

const divisionsKept = 1024

// shareAlike is the short way for the crowded hosts of a batch farm, which come to the same few
// divisions over and over. If it reports false, the host is still to be divided.
func (e *engine) shareAlike(h *host, w *worker) bool {
	if !h.wasScarce || len(h.residents) == 0 || h.intricate > 0 || h.networkUsers > 0 || h.lodgers != nil || h.reclaimer != nil {
		return false
	}
	first := h.residents[0].demand
	for _, r := range h.residents {
		if r.demand != first || r.culprit != 0 {
			return false
		}
	}
	d := &e.demandList[first]
	if !d.task {
		return false
	}
	if w.divisions == nil {
		w.divisions = make([]division, divisionsKept)
	}
	key := alike{first, int32(len(h.residents)), e.levels[d.curves[forLoad]], h.capacity[planner.CPU], h.speed}
	kept := &w.divisions[(uint(key.residents)+uint(key.cpu)*7+uint(first)*211)%divisionsKept]
	if kept.alike != key {
		e.divide(h, w)
		*kept = division{key, h.flow, w.seats[0].speed, w.scarce}
	}
	if !kept.scarce || kept.speed < d.slowAt {
		return false
	}
	h.flow, h.gpuWatts, h.calm, h.firstTask = kept.flow, 0, false, 0
	h.flow.set(planner.Memory, float64(h.memoryUse))
	nextFinish := never
	for seat := range h.stays {
		nextFinish = lesser(nextFinish, e.pace(h, int32(seat), kept.speed))
	}
	e.outcomes[h.index].nextFinish = nextFinish
	return true
}
