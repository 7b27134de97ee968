package sim

import (
	"cmp"
	"math/bits"
	"slices"

	"headroom/planner"
)

// Watch asks for one host in full. A replay is deterministic, so this is replayed on demand instead
// of being kept for every host.
type Watch struct {
	Host int
	At   float64 // the moment at which to list its residents
}

// HostWatch is one host over time, and at one moment.
type HostWatch struct {
	Watch
	HostMoment
	Grid   Grid
	Levels Levels

	held  level
	since float64
}

// HostMoment is a host at one moment.
type HostMoment struct {
	State     planner.HostState
	Sold      planner.Amounts
	Wanted    [planner.KindCount]float64 // for memory, its use
	Residents []Resident                 // in eviction order
}

// Resident is a replica on a host at one moment.
type Resident struct {
	planner.Victim
	Host                  int
	CPUWanted, CPUGranted float64
	HostWanted            [planner.KindCount]float64 // by all its host's residents
	Pressure              float64                    // GB/s that the others draw
	Devices               []int
	GPUHost               int // that has them; another host if it borrows them
	Speed                 float64
	Slowdown              Slowdown // NotSlow unless it is slow beyond its SLA
	Neighbour             string
}

// Probe asks for one workload at one moment.
type Probe struct {
	Workload int
	At       float64
}

// WorkloadMoment is a workload at one moment, with the numbers behind its waiting and slowness.
type WorkloadMoment struct {
	Probe
	Running, Restarting, Queued int
	Slow                        []Resident // slowest first

	Reason      planner.WaitReason // of those queued
	Together    int64              // how many of them must start at once
	Ahead       int                // in a fifo pool, the workload that is first in line
	AheadReason planner.WaitReason // and why it waits
	MemoryInUse int64              // what one replica has, or would have
	QuotaUsed   planner.Amounts
	Sales       planner.Sales
	NoFit       *NoFit
}

func (e *engine) watchGrid() Grid {
	if e.detail != nil {
		return e.detail.Grid
	}
	return roundGrid(e.plan.Settings.Horizon, 750)
}

func (e *engine) startWatch(watch Watch, grid Grid) {
	e.watch = &HostWatch{Watch: watch, Grid: grid, Levels: newLevels(grid, e.hosts[watch.Host].row.Capacity, e.hosts[watch.Host].reclaimer != nil)}
}

func (e *engine) foldWatch() {
	if w := e.watch; e.now > w.since {
		w.Levels.fold(w.Grid, w.since, e.now, &w.held)
		w.since = e.now
	}
}

func (e *engine) observe(h *host) {
	e.foldWatch()
	if e.watch.held = (level{}); h.state.Up() {
		e.watch.held = level{h.row.Capacity, h.sellable, h.sold, h.flow, h.spareSales()}
	}
}

// look takes the moments that were asked for, if they fall before the next change.
func (e *engine) look(next float64) {
	holds := func(at float64) bool { return e.now < at+instant && (next >= at+instant || next > e.horizon-instant) }
	if w := e.watch; w != nil && holds(w.At) {
		w.HostMoment = e.inspect(w.Host)
	}
	if p := e.probe; p != nil && holds(p.At) {
		*p = e.inspectWorkload(p.Probe)
	}
	if s := e.survey; s != nil && holds(s.At) {
		e.surveyGPUs()
	}
	if c := e.census; c != nil && holds(c.At) {
		e.takeCensus()
	}
}

func (e *engine) inspect(index int) HostMoment {
	h, w := e.hosts[index], &e.workers[0] // a copy, so that looking changes nothing
	e.divide(&h, w)
	moment := HostMoment{State: h.state, Sold: h.sold, Wanted: h.flow.wanted}
	for i := range w.seats {
		s, r := &w.seats[i], &h.residents[i]
		v := e.victim(r)
		listed := Resident{
			Victim: v.Victim, Host: index, CPUWanted: s.wanted, CPUGranted: s.cpu, HostWanted: h.flow.wanted, Pressure: w.pressure.felt(s, planner.FromAll),
			Speed: s.speed, Slowdown: r.culprit.slowdown(),
		}
		if neighbour := r.culprit.neighbour(); neighbour != noNeighbour {
			listed.Neighbour = e.workloads[neighbour].Name
		}
		listed.GPUHost = index
		if s.varies {
			m := e.machineOf(r.replica)
			v.devices, listed.GPUHost = m.devices, int(m.gpuHost.index)
		}
		for devices := v.devices; devices != 0; devices &= devices - 1 {
			listed.Devices = append(listed.Devices, bits.TrailingZeros64(devices))
		}
		moment.Residents = append(moment.Residents, listed)
	}
	slices.SortFunc(moment.Residents, func(a, b Resident) int { return planner.EvictionOrder(&a.Victim, &b.Victim) })
	return moment
}

// inspectWait is a workload's moment without its slow replicas. noFits spares explaining a shape twice.
func (e *engine) inspectWait(probe Probe, noFits map[*shape]*NoFit) WorkloadMoment {
	w, l := &e.workloads[probe.Workload], &e.ledgers[probe.Workload]
	s := w.shape
	m := WorkloadMoment{Probe: probe, Running: int(l.running), Restarting: int(l.restarting), Queued: int(l.queued), MemoryInUse: e.memoryNow(s), Sales: s.pool.sales}
	if s.quota != nil {
		m.QuotaUsed = s.quota.used
	}
	if l.queued > 0 {
		if m.Together = 1; s.gang != nil {
			m.Together = e.gangOf(s).members
		}
		if line := s.pool.line; line != nil {
			m.Ahead, m.AheadReason = int(line.front.workload), line.front.reason
		}
		if m.Reason = e.reasonOf(int32(probe.Workload)); m.Reason == planner.NoHostFits || m.Reason == planner.Declined {
			if noFits[s] == nil {
				noFits[s] = e.explainNoFit(s)
			}
			m.NoFit = noFits[s]
		}
	}
	return m
}

func (e *engine) inspectWorkload(probe Probe) WorkloadMoment {
	m, w := e.inspectWait(probe, map[*shape]*NoFit{}), &e.workloads[probe.Workload]
	for _, index := range w.shape.pool.hosts {
		if slices.ContainsFunc(e.hosts[index].residents, func(r resident) bool { return int(r.workload) == probe.Workload && r.culprit != 0 }) {
			m.Slow = append(m.Slow, slices.DeleteFunc(e.inspect(int(index)).Residents, func(r Resident) bool { return r.Workload != w.Workload || r.Slowdown == NotSlow })...)
		}
	}
	slices.SortStableFunc(m.Slow, func(a, b Resident) int { return cmp.Compare(a.Speed, b.Speed) })
	return m
}
