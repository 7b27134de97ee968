package sim

import (
	"slices"

	"headroom/planner"
)

// seat is one resident while its host is being shared.
type seat struct {
	*demand
	networkWanted float64
	load          float64
	wanted, cpu   float64 // CPU wanted, and granted
	draw          float64 // memory bandwidth
	networkShare  float64 // granted ÷ wanted
	gpuShare      float64
	gpuFactor     float64
	ownGPULimits  uint8 // set only with those two; see [gpuGrant]
}

// shareHosts works out the speed of every replica on the hosts that changed.
func (e *engine) shareHosts() {
	if e.anyMachines {
		e.weighMachines()
	}
	if e.eachHost(e.changedHosts.list, (*engine).share); e.anyMachines {
		e.paceMachines()
	}
	for _, index := range e.changedHosts.list {
		h := &e.hosts[index]
		e.finishes.set(index, h.nextFinish)
		h.pool.flow.add(&h.reported, -1)
		h.pool.flow.add(&h.flow, 1)
		h.reported = h.flow
		e.changedPools.add(h.pool.index)
		if e.margins != nil {
			e.margins.reshared(h)
		}
		if e.meter != nil {
			e.expose(h)
		}
	}
	e.noteLoads()
	e.changedHosts.clear()
	e.endScene()
	for i := range e.workers {
		for _, delta := range e.workers[i].slowed {
			e.countSlow(delta.workload, delta.change)
		}
		e.workers[i].slowed = e.workers[i].slowed[:0]
	}
}

func (e *engine) share(h *host, w *worker) {
	e.accrue(h)
	if !h.calm || !e.staysCalm(h) {
		e.divide(h, w)
		if e.setSpeeds(h, w); h.answerers > 0 {
			e.noteShares(h, w)
		}
		if h.lodgers != nil {
			e.noteGrants(h, w)
		}
	}
	e.notePeaks(h)
	if e.watch != nil && e.watch.Host == int(h.index) {
		e.observe(h)
	}
}

// staysCalm is the short way for a host whose residents all ran at full speed, and have only had
// their load change. If they plainly still do, it updates the flow, and nothing else needs to be.
func (e *engine) staysCalm(h *host) bool {
	perSpeed := 1 / h.speed
	var wanted, network, drawn float64
	for i := range h.residents {
		d := &e.demands[h.residents[i].workload]
		load := e.levels[d.curves[forLoad]]
		want := d.cpuWant(load, perSpeed)
		wanted, network, drawn = wanted+want, network+d.network*e.loadFor(forNetwork, d, load), drawn+d.bandwidth*load
		if want > d.cpuCap {
			return false
		}
	}
	if h.reclaimer != nil && wanted > float64(h.reclaimer.SuppressAbove) {
		return false
	}
	if wanted+h.largestCap > h.capacity[planner.CPU] || network > h.capacity[planner.Network] || drawn > h.unharmedUpTo {
		return false
	}
	for k, amount := range [...]float64{planner.CPU: wanted, planner.Memory: float64(h.memoryUse), planner.Network: network} {
		h.flow.wanted[k], h.flow.granted[k] = amount, amount
	}
	return true
}

// divide works out the host's flow and fills in the worker's seats. It changes nothing else.
func (e *engine) divide(h *host, w *worker) {
	h.flow, h.gpuWatts, w.networkLevel = flow{}, 0, never
	h.flow.wanted[planner.Memory], h.flow.granted[planner.Memory] = float64(h.memoryUse), float64(h.memoryUse)
	w.seats = slices.Grow(w.seats[:0], len(h.residents))[:len(h.residents)]
	if e.shareCPU(h, w); h.lodgers != nil {
		e.addLoans(h, w)
	}
	if h.flow.wanted[planner.Network] > h.capacity[planner.Network] {
		shareNetwork(h, w)
	}
	if h.gpuUsers > 0 {
		e.shareGPUs(h, w)
	}
}

// pressure is the memory bandwidth drawn on a host, by source.
type pressure [planner.SourceCount]float64

// shareCPU fills in the seats and the bandwidth that they then draw. It also sums the network that
// they want, which is nearly always all granted.
func (e *engine) shareCPU(h *host, w *worker) {
	capacity, perSpeed := h.capacity[planner.CPU], 1/h.speed
	var wanted, asked, withheld, network float64
	for i := range w.seats {
		d := &e.demands[h.residents[i].workload]
		if d.varies {
			d = &e.machineOf(h.residents[i].replica).demand
		}
		load := e.levels[d.curves[forLoad]]
		want := d.cpuWant(load, perSpeed)
		if i+1 == w.greedy {
			want = capacity
		}
		ask := min(want, d.cpuCap)
		s := &w.seats[i] // field by field: a literal would be built on the stack and copied
		s.demand, s.load, s.wanted, s.cpu = d, load, want, ask
		s.networkShare, s.gpuShare, s.gpuFactor = 1, 1, 1
		s.networkWanted = d.network * e.loadFor(forNetwork, d, load)
		if wanted, network = wanted+want, network+s.networkWanted; d.pinned {
			withheld += d.cpuCap
		} else {
			asked += ask
		}
	}
	if h.reclaimer != nil {
		asked = w.suppress(h.reclaimer, withheld)
	}
	if withheld > capacity { // only a snapshot can pin more cores than there are
		w.divideCPU(capacity, func(s *seat) bool { return s.pinned })
	}
	if rest := capacity - withheld; asked > rest && h.pool.Isolation == planner.ByTiers {
		for tier := range planner.TierCount {
			rest -= w.divideCPU(rest, func(s *seat) bool { return !s.pinned && s.tier == planner.OnlineCritical-tier })
		}
	} else if asked > rest {
		w.divideCPU(rest, func(s *seat) bool { return !s.pinned })
	}

	var granted, drawn, drawnOffline float64
	for i := range w.seats {
		s := &w.seats[i]
		granted += s.cpu
		s.draw = s.bandwidth * s.load * ratio(s.cpu, s.wanted)
		drawn, drawnOffline = drawn+s.draw, drawnOffline+s.draw*s.drawsAs[planner.FromOffline]
	}
	h.flow.wanted[planner.CPU], h.flow.granted[planner.CPU] = wanted, granted
	h.flow.wanted[planner.Network], h.flow.granted[planner.Network] = network, network
	w.pressure[planner.FromAll], w.pressure[planner.FromOnline], w.pressure[planner.FromOffline] = drawn, drawn-drawnOffline, drawnOffline
}

// divideCPU cuts the asks of some seats down to their fair shares of a capacity, and returns their sum.
func (w *worker) divideCPU(capacity float64, among func(*seat) bool) (granted float64) {
	claims := w.claims[:0]
	for i := range w.seats {
		if s := &w.seats[i]; among(s) {
			claims = append(claims, claim{s.cpu, s.cpuWeight})
		}
	}
	level := fairLevel(claims, capacity)
	for i := range w.seats {
		if s := &w.seats[i]; among(s) {
			s.cpu = min(s.cpu, level*s.cpuWeight)
			granted += s.cpu
		}
	}
	w.claims = claims
	return granted
}

func shareNetwork(h *host, w *worker) {
	w.claims = w.claims[:0]
	h.flow.wanted[planner.Network], h.flow.granted[planner.Network] = 0, 0
	for i := range w.seats {
		w.claims = append(w.claims, claim{w.seats[i].networkWanted, w.seats[i].networkWeight})
	}
	for _, m := range h.lent() {
		w.claims = append(w.claims, claim{m.lenderNetwork(), m.demand.networkWeight})
	}
	level := fairLevel(w.claims, h.capacity[planner.Network])
	w.networkLevel = level
	for _, m := range h.lent() {
		h.flow.grant(planner.Network, m.lenderNetwork(), level*m.demand.networkWeight)
	}
	for i := range w.seats {
		s := &w.seats[i]
		s.networkShare = h.flow.grant(planner.Network, s.networkWanted, level*s.networkWeight)
	}
}

// grant adds a want and what a fair share allows of it to the flow, and returns granted ÷ wanted.
func (f *flow) grant(k planner.Kind, want, share float64) float64 {
	f.wanted[k] += want
	f.granted[k] += min(want, share)
	return ratio(share, want)
}

// felt is the pressure of one source on a seat: all that is drawn but its own.
func (p *pressure) felt(s *seat, source planner.Source) float64 {
	return p[source] - s.draw*s.drawsAs[source]
}

// bandwidthFactor is the speed that a seat's sensitivity leaves it.
func (s *seat) bandwidthFactor(p *pressure) float64 {
	factor := 1.0
	for i := range s.responses {
		r := &s.responses[i]
		factor *= r.At(p.felt(s, r.source))
	}
	return factor
}

func (s *seat) speed(bandwidthFactor float64) float64 {
	return min(ratio(s.cpu, s.wanted), min(s.networkShare, s.gpuShare)) * bandwidthFactor * s.gpuFactor
}

// setSpeeds moves each task's finish to suit its speed, and notes who became or ceased to be slow.
func (e *engine) setSpeeds(h *host, w *worker) {
	nextFinish, p := never, &w.pressure
	calm, unharmedUpTo := h.gpuUsers == 0 && h.lodgers == nil, never
	inquiry := inquiry{engine: e, host: h, seats: w.seats, pressure: p}
	for i := range w.seats {
		s, r := &w.seats[i], &h.residents[i]
		factor := s.bandwidthFactor(p)
		speed := s.speed(factor)
		calm, unharmedUpTo = calm && speed == 1 && !s.pinned, min(unharmedUpTo, s.unharmedUpTo)
		if s.task {
			stay := &h.stays[i]
			if rate := speed * h.speed; rate != stay.rate {
				e.setRate(r.replica, stay, rate)
			}
			nextFinish = min(nextFinish, stay.finishAt)
		}
		var cause culprit
		if speed < s.slowAt {
			cause = inquiry.culprit(i, factor)
		}
		if cause == r.culprit {
			continue
		}
		if r.culprit == 0 {
			w.slowed = append(w.slowed, slowDelta{r.workload, 1})
		} else if cause == 0 {
			w.slowed = append(w.slowed, slowDelta{r.workload, -1})
		}
		h.setCulprit(i, cause, e.now)
	}
	h.nextFinish, h.calm, h.unharmedUpTo = nextFinish, calm, unharmedUpTo
}

func (e *engine) setRate(id int32, s *stay, rate float64) {
	left := e.workLeft(id, s)
	if s.rate, s.finishAt = rate, e.now+left/rate; rate == 0 {
		e.replicas[id].workLeft, s.finishAt = left, never
	}
}
