package sim

import (
	"cmp"
	"slices"

	"headroom/planner"
	"headroom/sim/requests"
)

// conclude plays the horizon, at which only finishes and ends happen, and writes the result.
func (e *engine) conclude(workloads []WorkloadResult) *Result {
	r := &Result{Plan: e.plan, Detail: e.detail, Looks: Looks{Watch: e.watch, Probe: e.probe, Survey: e.survey}, Workloads: workloads}
	r.Services = []requests.Service{}
	e.explainWaiters(r.Workloads)

	e.now = e.horizon
	e.noteFronts()
	for i := range e.hosts {
		e.accrue(&e.hosts[i])
	}
	if e.foldCrowd(); e.watch != nil {
		e.foldWatch()
	}
	e.finishTasks()
	e.endServices()
	e.closeCensus(r)
	r.Trail = e.closeTrail()
	r.JobLog, r.Exposure, r.Margins, r.Tenancy = e.closeJobLog(), e.exposure(), e.concludeMargins(), e.tenancy

	r.Summary = Summary{
		OK: true, Horizon: e.horizon, Hosts: len(e.hosts), Replicas: len(e.replicas), Evictions: len(e.evictions),
		TasksFinished: e.tasksFinished, Makespan: optional(e.makespan, e.tasksFinished > 0), LostWork: e.lostWork,
		Utilization: e.utilization(), TasksPerHour: e.tasksPerHour(),
	}
	r.Summary.Fragmentation, r.Summary.FragmentationMoments = e.fragments.result()
	r.Moves, r.Summary.Moves = e.moved, len(e.moved)
	e.judgeWorkloads(r)
	e.concludePools(r)
	e.concludeQuotas(r)
	e.concludeHosts(r)
	e.listSteps(r)
	e.listEvictions(r)
	e.listConflicts(r)
	return r
}

func optional[T any](value T, applies bool) *T {
	if !applies {
		return nil
	}
	return &value
}

func (e *engine) concludePools(r *Result) {
	r.Pools = make([]PoolResult, len(e.pools))
	for i := range e.pools {
		p := &e.pools[i]
		e.foldPool(p)
		var total flow
		for _, index := range p.hosts {
			total.add(&e.hosts[index].history.total, 1)
		}
		r.Pools[i].Name, r.Pools[i].Failovers, r.Pools[i].FirstFailover = p.Name, p.failovers, optional(p.firstFailover, p.failovers > 0)
		for _, k := range planner.Kinds {
			if !p.Models(k) {
				continue
			}
			h := p.history.kinds[k]
			owned := h.inService
			*r.Pools[i].Of(k) = Supply{
				Capacity: new(p.capacity[k]), Sellable: new(p.sales.Sellable[k]), Sold: new(p.sales.Sold[k]), Headroom: new(p.sales.Headroom()[k]),
				MinHeadroom: &h.minHeadroom, MinHeadroomAt: &h.minHeadroomAt,
				MeanWanted: new(total.wanted[k] / e.horizon), MeanGranted: new(total.granted[k] / e.horizon),
				PeakSold: optional(h.peakSold.value, owned), PeakSoldAt: optional(h.peakSold.at, owned),
				PeakWanted: optional(h.peakWanted.value, owned), PeakWantedAt: optional(h.peakWanted.at, owned),
				RunsOutAt: optional(h.runsOutAt, h.runsOutAt != never), Oversold: h.oversold,
			}
			if p.Reclaim.On && k < planner.SpareKinds {
				r.Pools[i].Of(k).Reclaimed = new(p.history.reclaimed[k])
			}
			r.Summary.OK = r.Summary.OK && !h.oversold
		}
	}
}

func (e *engine) concludeQuotas(r *Result) {
	r.Quotas = make([]QuotaResult, len(e.quotas))
	for i := range e.quotas {
		q := &e.quotas[i]
		e.foldQuota(q)
		r.Quotas[i] = QuotaResult{Product: q.Product, Env: q.Env}
		for _, k := range planner.Kinds {
			use := QuotaUse{Ceiling: optional(q.Ceiling[k], q.Capped(k)), Peak: q.history.peak[k], PeakAt: q.history.peakAt[k], Used: q.used[k]}
			*r.Quotas[i].Of(k) = use
			r.Summary.OK = r.Summary.OK && !use.Passed()
		}
	}
}

// Passed reports whether more was in use than the ceiling allows, as replicas that name their host can do.
func (u *QuotaUse) Passed() bool { return u.Ceiling != nil && u.Peak > *u.Ceiling }

func (e *engine) concludeHosts(r *Result) {
	const joulesPerKWh = 3.6e6
	r.Candidates = []Candidate{}
	for i := range e.hosts {
		h := &e.hosts[i]
		row, past := h.row, &h.history
		busy := past.total.granted[planner.CPU] / float64(row.Capacity[planner.CPU]) // seconds at full load
		power := row.Power()
		ofGPUs := (power.GPUIdle*past.up + power.GPUScale*past.gpuJoules) / joulesPerKWh
		r.Summary.GPUEnergy += ofGPUs
		r.Summary.Energy += (power.Idle*past.up+power.CPU*busy)/joulesPerKWh + ofGPUs
		if past.owned > 0 {
			r.Summary.Cost += row.CostPerHour * past.owned / secondsPerHour
			r.Summary.Price += row.Price
			r.Pools[row.Pool].Cost += row.CostPerHour * past.owned / secondsPerHour
		}
		memory := float64(row.Capacity[planner.Memory])
		if past.peakMemory >= 0 {
			margin := h.ceilingFor(e.workloads[e.replicas[past.candidate].workload].shape) - past.peakMemory
			r.Candidates = append(r.Candidates, Candidate{
				Host: e.hostName(h.index), Workload: e.workloadOf(past.candidate), Replica: e.number(past.candidate),
				Time: past.peakMemoryAt, Margin: margin, MarginShare: float64(margin) / memory,
			})
		}
		if e.detail != nil {
			e.closeHeat(h)
			d := &e.detail.Hosts[i]
			d.Name, d.MeanCPU, d.PeakCPU, d.PeakCPUAt = e.hostName(h.index), busy/e.horizon, past.peakCPU.value, past.peakCPU.at
			d.PeakMemory, d.Slow = float64(max(0, past.peakMemory))/memory, past.slow
		}
	}
	slices.SortStableFunc(r.Candidates, func(a, b Candidate) int { return cmp.Compare(a.MarginShare, b.MarginShare) })
}

func (e *engine) workloadOf(replica int32) string {
	return e.workloads[e.replicas[replica].workload].Name
}

func (e *engine) listEvictions(r *Result) {
	r.Evictions = make([]Eviction, len(e.evictions))
	for i, v := range e.evictions {
		r.Evictions[i] = Eviction{Time: v.time, Workload: e.workloadOf(v.replica), Replica: e.number(v.replica), Host: e.hostName(v.host), Reason: v.reason.String(),
			MemoryInUse: v.use, HostMemoryInUse: v.hostUse, Cause: v.reason, HostState: v.state, Lacked: v.lacked, Refusal: v.refusal}
		if v.by != none {
			r.Evictions[i].By = e.workloads[v.by].Name
		}
		if e.detail != nil {
			e.detail.Hosts[v.host].Evictions++
		}
	}
}

func (e *engine) listConflicts(r *Result) {
	r.Conflicts = make([]Conflict, len(e.conflicts))
	for i, c := range e.conflicts {
		a, b := &e.workloads[c.a], &e.workloads[c.b]
		r.Conflicts[i] = Conflict{A: min(a.Name, b.Name), B: max(a.Name, b.Name), Host: e.hostName(c.host), Reason: planner.Conflict(a.Traits(), b.Traits())}
	}
}
