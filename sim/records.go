package sim

import (
	"math"

	"headroom/planner"
)

// records is what a replay writes down as it goes. A state is folded into a history when it ends,
// and only if it lasted some time.
type records struct {
	evictions     []eviction
	conflicts     []conflict
	conflictsSeen map[conflict]bool
	lostWork      float64
	tasksFinished int
	makespan      float64
	reconsidered  []*shape
	hostNames     []string

	crowd, heldCrowd crowd
	crowdSince       float64
	detail           *Detail
	watch            *HostWatch
	probe            *WorkloadMoment
	survey           *GPUSurvey
	census           *ClusterCensus
	trail            *Trail
}

type eviction struct {
	time              float64
	replica, host, by int32
	reason            planner.EvictionReason
	state             planner.HostState
	lacked            planner.Amounts    // what the preemptor was short of on the host
	refusal           planner.WaitReason // and what had stopped it
	use, hostUse      int64
}

type conflict struct{ a, b, host int32 }

// crowd counts replicas across the plan.
type crowd struct {
	waiting, slow, backlog int
	gpus                   int64 // thousandths that those in the queue ask for
}

func (e *engine) startRecords(options Options) {
	e.conflictsSeen, e.hostNames = map[conflict]bool{}, make([]string, len(e.hosts))
	for i := range e.hosts {
		e.hosts[i].history.peakMemory = -1
	}
	for i := range e.pools {
		for k := range e.pools[i].history.kinds {
			e.pools[i].history.kinds[k] = supplyHistory{minHeadroom: math.MaxInt64, runsOutAt: never}
		}
	}
	if options.Detail {
		e.detail = newDetail(e.plan)
	}
	if options.Margins {
		e.startMargins()
	}
	if options.Tenancy {
		e.tenancy = Tenancy{}
	}
	e.startJobLog(options.JobLog, options.LogsFewJobs)
	e.startMeter(options.Probe)
	if options.Probe != nil {
		e.probe = &WorkloadMoment{Probe: *options.Probe}
	}
	if options.Survey != nil {
		e.survey = &GPUSurvey{Survey: *options.Survey}
	}
	if options.Census != nil {
		e.census = &ClusterCensus{Census: *options.Census}
	}
	if options.Watch != nil {
		e.startWatch(*options.Watch, e.watchGrid())
	}
	if options.Trail {
		e.startTrail()
	}
}

func (e *engine) hostName(index int32) string {
	if row := e.hosts[index].row; e.hostNames[index] == "" {
		e.hostNames[index] = row.HostName(int(index) - row.First)
	}
	return e.hostNames[index]
}

func (e *engine) recordConflicts(newcomer int32, h *host) {
	traits := e.workloads[newcomer].shape.traits
	for _, r := range h.residents {
		if traits.Shuns()&e.workloads[r.workload].shape.traits == 0 {
			continue
		}
		if c := (conflict{min(newcomer, r.workload), max(newcomer, r.workload), h.index}); !e.conflictsSeen[c] {
			e.conflictsSeen[c], e.conflicts = true, append(e.conflicts, c)
		}
	}
}

// record ends the instant.
func (e *engine) record() {
	for _, index := range e.changedPools.list {
		p := &e.pools[index]
		e.foldPool(p)
		e.moveGate(&p.gates[0], p.sales.Headroom(), p.shapes, chargedWithSLA)
		e.moveGate(&p.gates[1], p.Unguaranteed(&p.sales), p.shapes, chargedWithSLA)
	}
	for _, index := range e.changedQuota.list {
		q := &e.quotas[index]
		e.foldQuota(q)
		e.moveGate(&q.gate, q.Room(&q.used), q.shapes, requested)
	}
	e.changedPools.clear()
	e.changedQuota.clear()
	e.updateReasons()
	e.noteFronts()
	if e.crowd != e.heldCrowd {
		e.foldCrowd()
	}
}

func (e *engine) foldCrowd() {
	if d := e.detail; d != nil && e.now > e.crowdSince {
		first, end := d.Grid.buckets(e.crowdSince, e.now)
		raise(d.Waiting[first:end], float64(e.heldCrowd.waiting))
		raise(d.Slow[first:end], float64(e.heldCrowd.slow))
		raise(d.Violating[first:end], float64(e.heldCrowd.waiting+e.heldCrowd.slow))
		raise(d.Backlog[first:end], float64(e.heldCrowd.backlog))
		if waiting := e.heldCrowd.waiting + e.heldCrowd.backlog; waiting > d.MostWaiting {
			d.MostWaiting, d.MostWaitingAt = waiting, e.crowdSince
		}
		if gpus := float64(e.heldCrowd.gpus); gpus > 0 {
			if raise(d.GPUsWaitedFor[first:end], gpus); gpus > d.MostGPUsWaitedFor {
				d.MostGPUsWaitedFor, d.MostGPUsWaitedForAt = gpus, e.crowdSince
			}
		}
	}
	e.heldCrowd, e.crowdSince = e.crowd, e.now
}

type poolHistory struct {
	held  level
	since float64
	kinds [planner.KindCount]supplyHistory

	reclaimed [planner.SpareKinds]Reclaimed
}

type supplyHistory struct {
	minHeadroom          int64
	minHeadroomAt        float64
	peakSold, peakWanted peak
	inService            bool // the pool has had some of it active
	oversold             bool // its headroom was negative before any failover
	runsOutAt            float64
}

// peak is a highest value, and when it was first reached.
type peak struct{ value, at float64 }

// offer takes part ÷ whole. Running sums wobble in their last bits, which must not move the time.
func (p *peak) offer(part, whole, at float64) {
	if whole > 0 && part > p.value*whole*(1+1e-9)+1e-6 {
		p.value, p.at = part/whole, at
	}
}

func (s *supplyHistory) notePeaks(held *level, k int, since float64) {
	s.peakSold.offer(float64(held.sold[k]), float64(held.sellable[k]), since)
	s.peakWanted.offer(held.wanted[k], float64(held.capacity[k]), since)
}

func (e *engine) foldPool(p *pool) {
	h := &p.history
	if held := &h.held; e.now > h.since {
		for k := range h.kinds {
			s, headroom := &h.kinds[k], held.sellable[k]-held.sold[k]
			if headroom < s.minHeadroom {
				s.minHeadroom, s.minHeadroomAt = headroom, h.since
			}
			s.oversold = s.oversold || headroom < 0 && !p.oversellsOnPurpose(h.since)
			capacity := float64(held.capacity[k])
			s.inService = s.inService || capacity > 0
			s.notePeaks(held, k, h.since)
			if s.runsOutAt == never && capacity > 0 && (headroom <= 0 || held.wanted[k] > capacity*(1+1e-9)) {
				s.runsOutAt = h.since
			}
		}
		for k := 0; p.Reclaim.On && k < planner.SpareKinds; k++ {
			h.reclaimed[k].fold(&held.spare, k, (e.now-h.since)/e.horizon)
		}
		if e.detail != nil {
			e.detail.Pools[p.index].fold(e.detail.Grid, h.since, e.now, held)
		}
	}
	h.held, h.since = level{p.capacity, p.sales.Sellable, p.sales.Sold, p.flow, p.spareSales}, e.now
}

type quotaHistory struct {
	held, peak planner.Amounts
	since      float64
	peakAt     [planner.KindCount]float64
}

func (e *engine) foldQuota(q *quota) {
	h := &q.history
	for k, used := range h.held {
		if used == 0 || e.now == h.since {
			continue
		}
		if used > h.peak[k] {
			h.peak[k], h.peakAt[k] = used, h.since
		}
		if e.detail != nil {
			first, end := e.detail.Grid.buckets(h.since, e.now)
			raise(e.detail.Quotas[q.index][k][first:end], float64(used))
		}
	}
	h.held, h.since = q.used, e.now
}

type hostHistory struct {
	since        float64
	total        flow    // × seconds
	up, owned    float64 // seconds; a host is owned in every state but decommissioned
	gpuJoules    float64 // above idle
	peakCPU      peak
	peakMemory   int64
	peakMemoryAt float64
	heat         [planner.KindCount]float64 // the most wanted in its latest bucket
	heatUntil    float64                    // the time at which that ends
	heatEnd      int32                      // and the number of the next
	candidate    int32                      // the replica first in eviction order then
	slow         float64
}

// accrue folds a host's flow, which has held since it was last shared, into its history.
func (e *engine) accrue(h *host) {
	from := h.history.since
	if h.history.since = e.now; h.state != planner.Decommissioned {
		h.history.owned += e.now - from
	}
	if from == e.now || !h.state.Up() {
		return
	}
	h.history.total.add(&h.flow, e.now-from)
	h.history.up += e.now - from
	h.history.gpuJoules += h.gpuWatts * (e.now - from)
	if e.detail == nil {
		return
	}
	h.history.peakCPU.offer(h.flow.wanted[planner.CPU], h.capacity[planner.CPU], from)
	// Most spans lie within the bucket that the last one ended in, whose heat waits in the host.
	past, wanted := &h.history, &h.flow.wanted
	if e.now <= past.heatUntil {
		for k := range wanted {
			past.heat[k] = greater(past.heat[k], wanted[k])
		}
		return
	}
	e.closeHeat(h)
	first, end := e.detail.HeatGrid.buckets(from, e.now)
	e.raiseHeat(h, first, end, wanted)
	past.heat, past.heatEnd, past.heatUntil = *wanted, int32(end), float64(end)*e.detail.HeatGrid.Step
}

func (e *engine) closeHeat(h *host) {
	if end := int(h.history.heatEnd); end > 0 {
		e.raiseHeat(h, end-1, end, &h.history.heat)
	}
}

func (e *engine) raiseHeat(h *host, first, end int, wanted *[planner.KindCount]float64) {
	for k, heat := range &e.detail.Hosts[h.index].Heat {
		if heat != nil {
			raise(heat[first:end], int16(min(1000*wanted[k]/h.capacity[k]+0.5, math.MaxInt16)))
		}
	}
}

func (e *engine) notePeaks(h *host, w *worker) {
	if len(h.residents) > 0 && h.memoryUse > h.history.peakMemory {
		h.history.peakMemory, h.history.peakMemoryAt, h.history.candidate = h.memoryUse, e.now, e.firstToEvict(h, w)
	}
}
