package sim

import (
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

// HostWatch is one host over time, and its residents at one moment.
type HostWatch struct {
	Watch
	Grid      Grid
	Levels    Levels
	State     planner.HostState
	Residents []Resident // in eviction order

	held  level
	since float64
}

// Resident is a replica on a host at one moment.
type Resident struct {
	planner.Victim
	CPUWanted, CPUGranted float64
	Devices               []int
	Speed                 float64
	Slowdown              Slowdown // NotSlow unless it is slow beyond its SLA
	Neighbour             string
}

func (e *engine) startWatch(watch Watch) {
	grid := roundGrid(e.plan.Settings.Horizon, 750)
	if e.detail != nil {
		grid = e.detail.Grid
	}
	e.watch = &HostWatch{Watch: watch, Grid: grid, Levels: newLevels(grid, e.hosts[watch.Host].row.Capacity), State: planner.Decommissioned}
}

func (e *engine) foldWatch() {
	if w := e.watch; e.now > w.since {
		w.Levels.fold(w.Grid, w.since, e.now, &w.held)
		w.since = e.now
	}
}

func (e *engine) observe(h *host, seats []seat, p *pressure) {
	e.foldWatch()
	w := e.watch
	if w.held = (level{}); h.state.Up() {
		w.held = level{h.row.Capacity, h.sellable, h.sold, h.flow}
	}
	if e.now > w.At+instant {
		return
	}
	w.State, w.Residents = h.state, w.Residents[:0]
	for i := range seats {
		s, r := &seats[i], &h.residents[i]
		v := e.victim(r)
		listed := Resident{Victim: v.Victim, CPUWanted: s.wanted, CPUGranted: s.cpu, Speed: s.speed(s.bandwidthFactor(p)), Slowdown: r.culprit.slowdown()}
		if neighbour := r.culprit.neighbour(); neighbour != noNeighbour {
			listed.Neighbour = e.workloads[neighbour].Name
		}
		for devices := v.devices; devices != 0; devices &= devices - 1 {
			listed.Devices = append(listed.Devices, bits.TrailingZeros64(devices))
		}
		w.Residents = append(w.Residents, listed)
	}
	slices.SortFunc(w.Residents, func(a, b Resident) int { return planner.EvictionOrder(&a.Victim, &b.Victim) })
}
