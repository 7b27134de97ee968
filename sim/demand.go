package sim

import "headroom/planner"

// demand is what sharing a host needs to know of a workload. Amounts are at load 1. Workloads that
// are alike in it share one, and what every sweep reads comes first, in one line of the cache.
type demand struct {
	cpu, cpuCap, bandwidth  float64
	slowFrom                float64 // the pressure at which it is slow if nothing else is short
	memory                  float64
	curves                  [roles]int32 // slots
	tier                    planner.Tier
	band                    uint8
	pinned, task, sensitive bool
	mayPassLimit            bool // of memory
	varies                  bool // from replica to replica, so each has a [machine] with a demand of its own
	answers                 bool

	memoryLimit int64
	slowAt      float64                      // the speed below which it is slow; 0 without an SLA
	drawsAs     [planner.SourceCount]float64 // 1 for each source that it is part of
	*sensitivity
	unharmedUpTo float64 // pressure
	cpuWeight    float64
	urgency      int64

	network, networkWeight       float64
	gpu, gpuWeight, gpuBandwidth float64 // on each of its devices
	shape                        *shape
	intricate                    bool // [engine.pressRoomy] cannot tell how it fares
}

type sensitivity struct{ responses []response }

func (e *engine) demandOf(workload int32) *demand { return &e.demandList[e.workloads[workload].demand] }

func (e *engine) compileDemands() {
	sensitivities := make([]sensitivity, 1+len(e.plan.Sensitivities)) // the first is none
	for i := range e.plan.Sensitivities {
		sensitivities[1+i].responses = responsesOf(&e.plan.Sensitivities[i])
	}
	var demands catalogue[demand]
	for i := range e.workloads {
		w := &e.workloads[i]
		if d := newDemand(w, &sensitivities[1+w.Sensitivity]); w.dividesLoad { // it will get slots of its own
			w.demand = demands.add(&d)
		} else {
			w.demand = demands.number(&d)
		}
	}
	e.demandList, e.harmlessUpTo = demands.items, never
	var last demand // finding a threshold takes a search, and like ones tend to come together
	var hasThreshold bool
	for i := range e.demandList {
		d := &e.demandList[i]
		if d.sensitivity != last.sensitivity || d.slowAt != last.slowAt {
			last.sensitivity, last.slowAt = d.sensitivity, d.slowAt
			last.slowFrom, hasThreshold = d.threshold(d.slowAt)
		}
		d.slowFrom, d.intricate = last.slowFrom, !hasThreshold || d.pinned || d.answers || d.varies || d.gpuWeight > 0
		e.harmlessUpTo = min(e.harmlessUpTo, d.unharmedUpTo)
	}
}

// response is one curve of a sensitivity.
type response struct {
	planner.Response
	source planner.Source
}

func responsesOf(s *planner.Sensitivity) []response {
	var responses []response
	for source, curve := range s.Curves {
		if curve != nil {
			responses = append(responses, response{curve, planner.Source(source)})
		}
	}
	return responses
}

func (w *workload) curveSlots() [roles]int32 {
	return [roles]int32{curveSlot(w.Curve), curveSlot(w.MemoryCurve), curveSlot(w.NetworkCurve), curveSlot(w.GPUCurve)}
}

func newDemand(w *workload, s *sensitivity) demand {
	d := demand{
		cpu: w.Use(planner.CPU), cpuCap: float64(w.Request[planner.CPU]), cpuWeight: float64(max(1, w.Request[planner.CPU])),
		bandwidth: w.Bandwidth, memory: w.Use(planner.Memory), memoryLimit: w.MemoryLimit,
		curves: w.curveSlots(), urgency: w.Tenure(), shape: w.shape, sensitivity: s, sensitive: len(s.responses) > 0, unharmedUpTo: unharmedUpTo(s.responses),
		tier: w.Tier, band: w.shape.band, pinned: w.PinnedCPU, task: w.IsTask(), answers: w.Answers(),
		networkWeight: float64(max(1, w.Request[planner.Network])),
		gpu:           w.Use(planner.GPU) / float64(max(1, w.WholeGPUs())), gpuWeight: float64(min(w.Request[planner.GPU], planner.WholeGPU)), gpuBandwidth: w.GPUBandwidth,
	}
	d.drawsAs[planner.FromAll], d.drawsAs[w.Tier.Source()] = 1, 1
	d.varies, d.mayPassLimit = w.HasTasks || w.GPURemote, w.MemoryLimit != planner.Unlimited
	if w.Burstable && !w.PinnedCPU {
		d.cpuCap = float64(w.CPULimit)
	}
	if w.shape.pool.Models(planner.Network) {
		d.network = w.Use(planner.Network)
	}
	if w.HasSLA() {
		d.slowAt = 1 / (w.MaxSlowdown * (1 + 1e-9))
	}
	return d
}

// unharmedUpTo is a pressure up to which every one of the responses leaves full speed.
func unharmedUpTo(responses []response) float64 {
	limit := never
	for _, r := range responses {
		flat := -1.0
		for i := 0; i < len(r.Response) && r.Response[i].Speed == 1; i++ {
			flat = r.Response[i].Pressure
		}
		limit = min(limit, flat)
	}
	return limit
}

// demandOn is the CPU and memory that a replica keeps from others, to the nearest millicore and MiB.
// Pinned cores count whether used or not.
func (e *engine) demandOn(d *demand, perSpeed float64) planner.Spare {
	cpu := d.cpuCap
	if !d.pinned {
		cpu = min(cpu, d.cpuWant(e.levels[d.curves[forLoad]], perSpeed))
	}
	return planner.Spare{planner.Nearest(cpu), e.memoryOf(d)}
}

// cpuWant is what a replica wants at a load. A service does the same work on a faster core in less time.
func (d *demand) cpuWant(load, perSpeed float64) float64 {
	if perSpeed != 1 && !d.task {
		return d.cpu * load * perSpeed
	}
	return d.cpu * load
}
