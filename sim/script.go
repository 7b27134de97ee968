package sim

import (
	"slices"

	"headroom/planner"
	"headroom/sim/requests"
)

// scribe writes down what the services that answer calls are given, for their requests to be played on.
type scribe struct {
	script   *requests.Script
	restaged markSet // workloads whose calls or replicas changed in this instant
	reshared markSet // and those whose replicas did
}

func (e *engine) startScript() {
	if len(e.plan.CallGraphs) > 0 {
		e.scribe = scribe{requests.NewScript(e.plan), newMarkSet(len(e.workloads)), newMarkSet(len(e.workloads))}
	}
}

var slowdownOf = [...]Slowdown{
	requests.MemoryBandwidth: MemoryBandwidth, requests.GPUBandwidth: GPUBandwidth, requests.GPUTime: GPUContention, requests.Network: NetworkContention,
}

// noteShares records what each replica that answers calls has on a host that was just divided.
func (e *engine) noteShares(h *host, w *worker) {
	const millicores = 1000
	var taken float64
	for i := range w.seats {
		taken += w.seats[i].takes()
	}
	h.largestCap = 0
	q := e.inquire(h, w)
	for i := range w.seats {
		s, r := &w.seats[i], &h.residents[i]
		if !s.answers {
			continue
		}
		factor, cpu := s.factor, e.cpuIfAsked(h, w, i, taken-s.takes())
		share := requests.Share{
			Cores: cpu / millicores, Pace: min(s.networkShare, s.gpuShare) * factor * s.gpuFactor * h.speed, Speed: h.speed,
			Host: h.index, CPUTaker: planner.None, PaceTaker: planner.None,
		}
		if h.largestCap = max(h.largestCap, s.cpuCap); cpu < s.cpuCap {
			share.CPUTaker, h.calm = q.neighbour(i, CPUContention), false
		}
		if factors := [...]float64{factor, s.gpuFactor, s.gpuShare, s.networkShare}; share.Pace < share.Speed {
			share.Lacks = requests.Lack(slices.Index(factors[:], slices.Min(factors[:])))
			share.PaceTaker = q.neighbour(i, slowdownOf[share.Lacks])
		}
		if e.script.SetShare(r.workload, int32(e.number(r.replica)-1), e.now, share) {
			w.reshared = append(w.reshared, r.workload)
		}
	}
}

// takes is the most CPU that a seat keeps from the others.
func (s *seat) takes() float64 {
	if s.pinned {
		return s.cpuCap
	}
	return min(s.wanted, s.cpuCap)
}

// cpuIfAsked is the CPU that a seat would get if it asked for all that it may, given the most that the others take.
func (e *engine) cpuIfAsked(h *host, w *worker, of int, taken float64) float64 {
	s := &w.seats[of]
	if taken+s.cpuCap <= h.capacity[planner.CPU] && s.tier != planner.Offline {
		return s.cpuCap
	}
	if w.spare == nil {
		w.spare = &worker{}
	}
	flow := h.flow
	w.spare.greedy = of + 1
	e.shareCPU(h, w.spare)
	h.flow = flow
	return w.spare.seats[of].cpu
}

// noteStop records that a running replica of a service that answers calls stops.
func (e *engine) noteStop(id int32, evicted bool) {
	workload := e.replicas[id].workload
	e.script.Stop(workload, int32(e.number(id)-1), e.now, evicted)
	e.reshared.add(workload)
}

// endScene records the instant's effect on each service that it touched.
func (e *engine) endScene() {
	if e.script == nil {
		return
	}
	for i := range e.workers {
		for _, workload := range e.workers[i].reshared {
			e.reshared.add(workload)
		}
		e.workers[i].reshared = e.workers[i].reshared[:0]
	}
	for _, workload := range e.reshared.list {
		e.restaged.add(workload)
	}
	for _, workload := range e.restaged.list {
		e.script.EndInstant(workload, e.now, e.calls[workload], e.reshared.has(workload))
	}
	e.restaged.clear()
	e.reshared.clear()
}
