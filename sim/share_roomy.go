package sim

import (
	"math"

	"headroom/planner"
)

// shareRoomy is the short way for a host with CPU and network for all. Most hosts are, most of the
// time, and there only memory bandwidth can slow a replica. It changes nothing if it reports false.
func (e *engine) shareRoomy(h *host, w *worker) bool {
	plain := h.intricate == 0 && h.lodgers == nil && h.reclaimer == nil
	if !h.calm && (!plain || h.wasScarce) {
		return false
	}
	w.grow(len(h.residents))
	residents, demands, levels, perSpeed := h.residents, e.demandList, e.levels, 1/h.speed
	draws := w.draws[:len(residents)]
	var wanted, drawn, network float64
	for i := range residents {
		d := &demands[residents[i].demand]
		load := levels[d.curves[forLoad]]
		want := d.cpuWant(load, perSpeed)
		if want > d.cpuCap {
			return false
		}
		draws[i] = d.bandwidth * load
		wanted, drawn = wanted+want, drawn+draws[i]
	}
	for i := 0; h.networkUsers > 0 && i < len(residents); i++ {
		d := &demands[residents[i].demand]
		network += d.network * e.loadFor(forNetwork, d, levels[d.curves[forLoad]])
	}
	if wanted+h.largestCap > h.capacity[planner.CPU] || network > h.capacity[planner.Network] || h.reclaimer != nil && wanted > float64(h.reclaimer.SuppressAbove) {
		return false
	}
	if !h.calm || drawn > h.unharmedUpTo {
		if !plain {
			return false
		}
		e.pressRoomy(h, w, drawn)
		h.calm, h.unharmedUpTo = drawn <= e.harmlessUpTo, e.harmlessUpTo
	}
	h.flow.set(planner.CPU, wanted)
	h.flow.set(planner.Memory, float64(h.memoryUse))
	h.flow.set(planner.Network, network)
	h.flow.set(planner.GPU, 0)
	h.gpuWatts = 0
	return true
}

// pressRoomy paces the tasks of a roomy host, and names the culprit of each resident that is slow.
func (e *engine) pressRoomy(h *host, w *worker, drawn float64) {
	residents, demands := h.residents, e.demandList
	draws, tasks, suspects := w.draws[:len(residents)], w.tasks[:len(residents)], w.picked
	largest := largestOf(residents, draws, noNeighbour)
	usual := culpritOf(MemoryBandwidth, largest)
	var t, n int
	for i := range residents {
		r := &residents[i]
		d := &demands[r.demand]
		slow := oneIf(drawn-draws[i] >= d.slowFrom)
		tasks[t], suspects[n] = int32(i), int32(i)
		t, n = t+oneIf(d.task), n+(oneIf(r.culprit != usual*culprit(slow))|slow&oneIf(r.workload == largest))
	}
	nextFinish := never
	for _, i := range tasks[:t] {
		speed := 1.0
		if d := &demands[residents[i].demand]; d.sensitive {
			speed = d.responses[0].At(drawn - draws[i])
		}
		nextFinish = lesser(nextFinish, e.pace(h, i, speed))
	}
	if e.outcomes[h.index].nextFinish, h.firstTask = nextFinish, int32(len(residents)); t > 0 {
		h.firstTask = tasks[0]
	}
	for _, i := range suspects[:n] {
		var cause culprit
		if r := &residents[i]; drawn-draws[i] >= demands[r.demand].slowFrom {
			if cause = usual; r.workload == largest {
				cause = culpritOf(MemoryBandwidth, largestOf(residents, draws, largest))
			}
		}
		e.accuse(h, w, i, cause)
	}
}

// threshold is the least pressure that takes a sensitivity's speed below slowAt. It reports false if
// no one pressure divides slow from not, as when speed rises again or depends on whose pressure it is.
func (s *sensitivity) threshold(slowAt float64) (float64, bool) {
	if len(s.responses) == 0 {
		return never, true
	}
	r := s.responses[0]
	if len(s.responses) > 1 || r.source != planner.FromAll {
		return never, false
	}
	for i, point := range r.Response {
		// Beside a point that is on the threshold, rounding decides.
		if i > 0 && point.Speed > r.Response[i-1].Speed || slowAt > 0 && math.Abs(point.Speed-slowAt) < 1e-12 {
			return never, false
		}
	}
	low, high := int64(0), ordered(never)
	for low < high {
		if middle := low + (high-low)/2; r.At(math.Float64frombits(uint64(middle))) < slowAt {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return math.Float64frombits(uint64(low)), true
}
