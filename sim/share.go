package sim

import (
	"headroom/planner"
)

// seat is one resident while its host is being shared.
type seat struct {
	*demand
	load          float64
	wanted, cpu   float64 // CPU wanted, and granted
	draw          float64 // memory bandwidth
	factor        float64 // the speed that bandwidth pressure leaves it
	speed         float64
	networkWanted float64 // set only if some seat wants any
	networkShare  float64 // granted ÷ wanted
	gpuShare      float64
	gpuFactor     float64
	ownGPULimits  uint8 // set only with those two; see [gpuGrant]
}

// outcome is what the rest of the engine reads of a host's sharing. Like a [measure], it is kept apart from the host.
type outcome struct {
	flow       flow
	nextFinish float64
	pool       int32
}

// shareHosts works out the speed of every replica on the hosts that changed.
func (e *engine) shareHosts() {
	if e.anyMachines {
		e.weighMachines()
	}
	if e.eachHost(e.changedHosts.list, (*engine).share, forSharing); e.anyMachines {
		e.paceMachines()
	}
	for _, index := range e.changedHosts.list {
		o := &e.outcomes[index]
		e.finishes.set(index, o.nextFinish)
		e.pools[o.pool].flow.replace(&e.reported[index], &o.flow)
		e.changedPools.add(o.pool)
		if e.margins != nil {
			e.margins.reshared(&e.hosts[index])
		}
		if e.meter != nil {
			e.expose(index)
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
		e.workers[i].fileSpells()
	}
}

func (e *engine) share(h *host, w *worker) {
	e.accrue(h)
	if e.changedHosts.marks[h.index] == light && h.lodgers == nil {
		h.flow.set(planner.Memory, float64(h.memoryUse))
	} else if !e.shareRoomy(h, w) && !e.shareAlike(h, w) {
		e.divide(h, w)
		h.wasScarce = w.scarce
		if e.setSpeeds(h, w); h.answerers > 0 {
			e.noteShares(h, w)
		}
		if h.lodgers != nil {
			e.noteGrants(h, w)
		}
	}
	e.outcomes[h.index].flow = h.flow
	e.notePeaks(h, w)
	if e.watch != nil && e.watch.Host == int(h.index) {
		e.observe(h)
	}
}

// divide works out the host's flow and fills in the worker's seats. It changes nothing else.
func (e *engine) divide(h *host, w *worker) {
	h.flow, h.gpuWatts, w.networkLevel = flow{}, 0, never
	h.flow.set(planner.Memory, float64(h.memoryUse))
	e.shareCPU(h, w)
	if h.networkUsers > 0 || h.lodgers != nil {
		e.sumNetwork(h, w)
	}
	if h.lodgers != nil {
		e.addLoans(h, w)
	}
	if h.flow.wanted[planner.Network] > h.capacity[planner.Network] {
		shareNetwork(h, w)
		w.scarce = true
	}
	if h.gpuUsers > 0 {
		e.shareGPUs(h, w)
	}
	if w.press(); w.scarce || h.gpuUsers > 0 || h.lodgers != nil {
		for i := range w.seats {
			s := &w.seats[i]
			s.speed = lesser(ratio(s.cpu, s.wanted), lesser(s.networkShare, s.gpuShare)) * s.factor * s.gpuFactor
		}
	}
}

// pressure is the memory bandwidth drawn on a host, by source.
type pressure [planner.SourceCount]float64

// seat gives each of a host's residents a seat, and lists those that are tasks and those that are sensitive.
func (e *engine) seat(h *host, w *worker) {
	count := len(h.residents)
	w.grow(count)
	seats, tasks, sensitive, demands := w.seats[:count], w.tasks[:count], w.sensitive[:count], e.demandList
	var t, n int
	for i, r := range h.residents {
		d := &demands[r.demand]
		seats[i].demand, tasks[t], sensitive[n] = d, int32(i), int32(i)
		t, n = t+oneIf(d.task), n+oneIf(d.sensitive)
	}
	for i := 0; h.lodgers != nil && i < count; i++ {
		if seats[i].varies {
			seats[i].demand = &e.machineOf(h.residents[i].replica).demand
		}
	}
	w.seats, w.tasks, w.sensitive = seats, tasks[:t], sensitive[:n]
}

// shareCPU fills in the seats, and the bandwidth that they then draw.
func (e *engine) shareCPU(h *host, w *worker) {
	e.seat(h, w)
	seats, levels, capacity, perSpeed := w.seats, e.levels, h.capacity[planner.CPU], 1/h.speed
	var wanted, drawn, drawnOffline float64
	limited := w.greedy
	for i := range seats {
		s := &seats[i]
		d := s.demand
		load := levels[d.curves[forLoad]]
		want, draw := d.cpuWant(load, perSpeed), d.bandwidth*load
		s.load, s.wanted, s.cpu, s.draw = load, want, want, draw
		s.factor, s.speed, s.networkShare, s.gpuShare, s.gpuFactor = 1, 1, 1, 1, 1
		wanted, drawn, drawnOffline = wanted+want, drawn+draw, drawnOffline+draw*d.drawsAs[planner.FromOffline]
		limited |= oneIf(want > d.cpuCap) | oneIf(d.pinned)
	}
	granted := wanted
	if w.scarce = limited != 0 || wanted > capacity || h.reclaimer != nil; w.scarce {
		w.rationCPU(h)
		granted, drawn, drawnOffline = 0, 0, 0
		for i := range seats {
			s := &seats[i]
			s.draw *= ratio(s.cpu, s.wanted)
			granted, drawn, drawnOffline = granted+s.cpu, drawn+s.draw, drawnOffline+s.draw*s.drawsAs[planner.FromOffline]
		}
	}
	h.flow.wanted[planner.CPU], h.flow.granted[planner.CPU] = wanted, granted
	w.pressure[planner.FromAll], w.pressure[planner.FromOnline], w.pressure[planner.FromOffline] = drawn, drawn-drawnOffline, drawnOffline
}

// rationCPU cuts what the seats get down from what they want.
func (w *worker) rationCPU(h *host) {
	capacity := h.capacity[planner.CPU]
	if w.greedy > 0 {
		w.seats[w.greedy-1].wanted = capacity
	}
	var asked, withheld float64
	for i := range w.seats {
		s := &w.seats[i]
		if s.cpu = lesser(s.wanted, s.cpuCap); s.pinned {
			withheld += s.cpuCap
		} else {
			asked += s.cpu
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
}

// sumNetwork adds up the network that the seats want, which is nearly always all granted.
func (e *engine) sumNetwork(h *host, w *worker) {
	var network float64
	for i := range w.seats {
		s := &w.seats[i]
		s.networkWanted = s.network * e.loadFor(forNetwork, s.demand, s.load)
		network += s.networkWanted
	}
	h.flow.set(planner.Network, network)
}

// divideCPU cuts the asks of some seats down to their fair shares of a capacity, and returns their sum.
func (w *worker) divideCPU(capacity float64, among func(*seat) bool) (granted float64) {
	seats, claims, claimants := w.seats, w.claims[:0], w.claimants[:0]
	for i := range seats {
		if s := &seats[i]; among(s) {
			claims, claimants = append(claims, claim{s.cpu, s.cpuWeight}), append(claimants, int32(i))
		}
	}
	level := fairLevel(claims, capacity)
	for _, i := range claimants {
		s := &seats[i]
		s.cpu = lesser(s.cpu, level*s.cpuWeight)
		granted += s.cpu
	}
	w.claims, w.claimants = claims, claimants
	return granted
}

func shareNetwork(h *host, w *worker) {
	w.claims = w.claims[:0]
	h.flow.set(planner.Network, 0)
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

// set has all that is wanted of a kind granted.
func (f *flow) set(k planner.Kind, amount float64) { f.wanted[k], f.granted[k] = amount, amount }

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

// press works out the speed that each seat's sensitivity leaves it.
func (w *worker) press() {
	seats, p := w.seats, &w.pressure
	for _, i := range w.sensitive {
		s, factor := &seats[i], 1.0
		for j := range s.responses {
			r := &s.responses[j]
			factor *= r.At(p.felt(s, r.source))
		}
		s.factor, s.speed = factor, factor
	}
}

// setSpeeds moves each task's finish to suit its speed, and notes who became or ceased to be slow.
func (e *engine) setSpeeds(h *host, w *worker) {
	seats, nextFinish := w.seats, never
	for _, i := range w.tasks {
		nextFinish = lesser(nextFinish, e.pace(h, i, seats[i].speed))
	}
	e.outcomes[h.index].nextFinish, h.firstTask = nextFinish, 0
	suspects, count, unsettled := w.picked, 0, 0
	for i, r := range h.residents[:len(seats)] {
		s := &seats[i]
		suspects[count] = int32(i)
		count += oneIf(s.speed < s.slowAt) | oneIf(r.culprit != 0)
		unsettled |= oneIf(ordered(s.speed) != ordered(1)) | oneIf(s.pinned)
	}
	if h.calm = unsettled == 0 && h.gpuUsers == 0 && h.lodgers == nil; h.calm {
		h.unharmedUpTo = never
		for _, i := range w.sensitive {
			if upTo := seats[i].unharmedUpTo; upTo < h.unharmedUpTo {
				h.unharmedUpTo = upTo
			}
		}
	}
	if count > 0 {
		e.nameCulprits(h, w, suspects[:count])
	}
}

// nameCulprits looks at the seats that are slow, or were.
func (e *engine) nameCulprits(h *host, w *worker, suspects []int32) {
	inquiry := e.inquire(h, w)
	for _, i := range suspects {
		var cause culprit
		if s := &w.seats[i]; s.speed < s.slowAt {
			cause = inquiry.culprit(int(i))
		}
		e.accuse(h, w, i, cause)
	}
}

// pace moves the finish of the task in a seat to suit its speed, and returns it.
func (e *engine) pace(h *host, seat int32, speed float64) float64 {
	s := &h.stays[seat]
	if rate := speed * h.speed; rate != s.rate {
		id := h.residents[seat].replica
		left := e.workLeft(id, s)
		if s.rate, s.finishAt = rate, e.now+left/rate; rate == 0 {
			e.replicas[id].workLeft, s.finishAt = left, never
		}
	}
	return s.finishAt
}
