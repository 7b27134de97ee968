package sim

import (
	"slices"

	"headroom/planner"
)

// reclaimer is a host of a pool that reclaims. What it has sold of that is in its tally.
type reclaimer struct {
	planner.ReclaimLimits
	reclaimable planner.Spare
	reported    spareSales // the part of the pool's spareSales that is this host's
}

// spareSales is what offline work may be sold of reclaimed CPU and memory, and what it has been sold.
type spareSales struct{ reclaimable, sold planner.Spare }

func (l *spareSales) add(other *spareSales, times int64) {
	l.reclaimable.Add(&other.reclaimable, times)
	l.sold.Add(&other.sold, times)
}

func (e *engine) compileReclaimers() {
	for i := range e.plan.HostRows {
		row := &e.plan.HostRows[i]
		if p := &e.pools[row.Pool]; p.Reclaim.On {
			e.reclaims = true
			limits := p.ReclaimLimits(row)
			for index := row.First; index < row.First+row.Count; index++ {
				e.hosts[index].reclaimer = &reclaimer{ReclaimLimits: limits}
			}
		}
	}
	e.staleSpares = newMarkSet(len(e.hosts))
}

// useChanged notes that what runs on a host, or its load, has changed.
func (e *engine) useChanged(h *host) {
	if h.reclaimer != nil {
		e.staleSpares.add(h.index)
	}
}

// measureSpares works out what the hosts have spare now. Starts move the load of the services that
// divide theirs, so that comes first.
func (e *engine) measureSpares() {
	e.divideLoads()
	for _, index := range e.staleSpares.list {
		h := &e.hosts[index]
		l := h.reclaimer
		if l == nil {
			continue
		}
		if was, now := l.reclaimable, l.Reclaimable(e.onlineUse(h)); now != was {
			l.reclaimable = now
			if h.reindex(); now[planner.CPU] > was[planner.CPU] || now[planner.Memory] > was[planner.Memory] {
				e.freeHost(h)
			}
		}
		h.pool.spareSales.add(&l.reported, -1)
		if l.reported = (spareSales{}); h.state == planner.Active {
			l.reported = h.spareSales()
		}
		h.pool.spareSales.add(&l.reported, 1)
	}
	e.staleSpares.clear()
}

// measureBeforeOffline follows a turn. The online tiers are tried first, and nothing reads what
// they leave until they are done.
func (e *engine) measureBeforeOffline() {
	if len(e.turns) == 0 || e.turns[0].shape.tier == planner.Offline {
		e.measureSpares()
		e.openFreed()
	}
}

func (h *host) spareSales() spareSales {
	if h.reclaimer == nil {
		return spareSales{}
	}
	return spareSales{h.reclaimer.reclaimable, h.spareSold}
}

func (e *engine) onlineUse(h *host) (use planner.Spare) {
	perSpeed := 1 / h.speed
	for i := range h.residents {
		if d := &e.demandList[h.residents[i].demand]; d.tier != planner.Offline {
			use.Add(new(e.demandOn(d, perSpeed)), 1)
		}
	}
	return use
}

// spareLeft is what the host can still sell to offline work, given what a tally of it has sold.
func (h *host) spareLeft(t *tally) planner.Spare {
	left := h.reclaimer.reclaimable
	return planner.Spare{max(0, left[planner.CPU]-t.spareSold[planner.CPU]), max(0, left[planner.Memory]-t.spareSold[planner.Memory])}
}

// spareMisfit is the further conditions on which a host fails offline work.
func (e *engine) spareMisfit(s *shape, h *host, t *tally) misfit {
	left := h.spareLeft(t)
	return unless(s.spare[planner.CPU] <= left[planner.CPU], lacksReclaimedCPU) |
		unless(s.spare[planner.Memory] <= left[planner.Memory], lacksReclaimedMemory) |
		unless(t.memoryUse+e.memoryNow(s) <= h.reclaimer.EvictAbove, memoryFull)
}

// The conditions of a [NoFit] that only offline work in a reclaiming pool can fail.
const (
	reclaimedCPU    = "reclaimed CPU"
	reclaimedMemory = "reclaimed memory"
)

// LacksReclaimed reports whether some host failed for want of reclaimed CPU or memory.
func (n *NoFit) LacksReclaimed() bool {
	return n != nil && slices.ContainsFunc(n.Failed, func(f FailedOn) bool { return f.Condition == reclaimedCPU || f.Condition == reclaimedMemory })
}

// hasSpareFor reports whether some host below the node may have enough spare for the shape.
func (n *placeNode) hasSpareFor(s *shape) bool {
	return s.spare[planner.CPU] <= int64(n.spareLeft[planner.CPU]) && s.spare[planner.Memory] <= int64(n.spareLeft[planner.Memory])
}

// withSpare puts spare amounts in the place of a room's CPU and memory, as the lots of offline work count them.
func (r room) withSpare(spare planner.Spare) room {
	copy(r[:], spare[:])
	return r
}

// spareRoom is room for a lot of shapes that run on spare.
func (h *host) spareRoom(reach uint8) room {
	if reach > 0 {
		return h.room(reach).withSpare(h.reclaimer.reclaimable)
	}
	return h.room(0).withSpare(h.spareLeft(&h.tally))
}

// ceilingFor is the memory use past which the host evicts a replica of the shape.
func (h *host) ceilingFor(s *shape) int64 {
	if s.onSpare {
		return min(h.memoryCeiling, h.reclaimer.EvictAbove)
	}
	return h.memoryCeiling
}

// takeMemoryBack evicts offline work from a reclaiming host whose memory is too full.
func (e *engine) takeMemoryBack(h *host) {
	if h.reclaimer == nil || h.memoryUse <= h.reclaimer.EvictAbove {
		return
	}
	if !slices.ContainsFunc(h.residents, func(r resident) bool { return e.demandList[r.demand].tier == planner.Offline }) {
		return
	}
	for _, v := range e.inEvictionOrder(h) {
		if v.shape.onSpare && h.memoryUse > h.reclaimer.EvictTo {
			e.evict(v.replica, planner.MemoryReclaimed, none)
		}
	}
}

// suppress cuts the asks of offline seats down to what online work leaves below the threshold, and
// returns what the seats that are not pinned then ask for together.
func (w *worker) suppress(l *reclaimer, withheld float64) (asked float64) {
	for i := range w.seats {
		if s := &w.seats[i]; s.tier != planner.Offline && !s.pinned {
			asked += s.cpu
		}
	}
	allowance := float64(l.SuppressAbove) - withheld - asked
	if allowance < 1e-6 { // what rounding leaves is not a share
		allowance = 0
	}
	return asked + w.divideCPU(allowance, func(s *seat) bool { return s.tier == planner.Offline })
}

// onlineCPU is what a seat keeps from offline work.
func (s *seat) onlineCPU() float64 {
	switch {
	case s.tier == planner.Offline:
		return 0
	case s.pinned:
		return s.cpuCap
	}
	return s.cpu
}

// Reclaimed is what a pool sold of one kind to offline work.
type Reclaimed struct {
	MeanReclaimable float64 `json:"mean_reclaimable"`
	MeanSold        float64 `json:"mean_sold"`
	PeakSold        int64   `json:"peak_sold"`
}

func (r *Reclaimed) fold(held *spareSales, k int, shareOfHorizon float64) {
	r.MeanReclaimable += float64(held.reclaimable[k]) * shareOfHorizon
	r.MeanSold += float64(held.sold[k]) * shareOfHorizon
	r.PeakSold = max(r.PeakSold, held.sold[k])
}
