package sim

import (
	"math"

	"headroom/planner"
)

// preemptNode bounds, for the hosts below a node, what evicting the lowest bands can achieve.
type preemptNode struct {
	room      room     // with all of them gone
	free      room     // with none gone
	removable room     // what they hold together
	largest   room     // what any one of them holds
	sole      soleRoom // with one of the highest band gone
	lowest    int64    // the least standing in the highest of those bands
	series    uint64   // as in a [placeNode]
	found     harm
}

func joinPreempt(a, b, n *preemptNode) {
	n.room.setMost(&a.room, &b.room)
	n.free.setMost(&a.free, &b.free)
	n.removable.setMost(&a.removable, &b.removable)
	n.largest.setMost(&a.largest, &b.largest)
	n.sole.setMost(&a.sole, &b.sole)
	n.lowest, n.series = min(a.lowest, b.lowest), 0
}

func (e *engine) preemptLeaf(h *host, reach uint8, n *preemptNode) {
	*n = preemptNode{room: h.room(reach), free: h.free().atLeastZero(), sole: noSoleRoom, lowest: math.MaxInt64}
	anyBelow := false
	for i := range h.residents {
		if d := &e.demandList[h.residents[i].demand]; d.band < reach {
			held := e.need(d.shape)
			n.removable.add(&held, 1)
			n.largest.setMost(&n.largest, &held)
			if anyBelow = true; d.band == reach-1 {
				n.lowest = min(n.lowest, d.shape.standing)
				n.sole.add(h.pool.cpuClasses, n.free[planner.CPU]+held[planner.CPU], n.free[planner.Memory]+held[planner.Memory], math.MinInt64)
			}
		}
	}
	if !anyBelow || h.state != planner.Active {
		*n = preemptNode{room: noRoom, sole: noSoleRoom, lowest: math.MaxInt64}
	}
}

// preemptIndex returns the pool's up-to-date bounds for evicting from the lowest bands.
func (e *engine) preemptIndex(p *pool, reach uint8) []preemptNode {
	if p.preempting[reach] == nil {
		index := newHostIndex[preemptNode](p)
		p.preempting[reach] = &index
	}
	index := p.preempting[reach]
	if len(index.stale) < hostsForParallel { // which needs no closure
		for _, stale := range index.stale {
			e.preemptLeaf(&e.hosts[stale], reach, &index.nodes[e.leafOf[stale]])
		}
	} else {
		e.eachHost(index.stale, func(e *engine, h *host, _ *worker) { e.preemptLeaf(h, reach, &index.nodes[h.leaf]) }, forPlacing)
	}
	index.refresh(e, joinPreempt)
	return index.nodes
}

// harm ranks hosts for a preemption. Lower is better, field by field.
type harm struct {
	standing int64 // of the highest victim
	victims  int64
	host     int32
}

func (h harm) below(other harm) bool {
	if h.standing != other.standing {
		return h.standing < other.standing
	}
	return h.victims < other.victims || h.victims == other.victims && h.host < other.host
}

var noHarm = harm{standing: math.MaxInt64}

// preemption is a search for the host on which a waiter does the least harm.
type preemption struct {
	*engine
	shape    *shape
	need     room
	deficit  room // what the pool lacks, which one host's victims must cover
	admitted *nodeSet
	nodes    []preemptNode
	reach    uint8 // of those nodes
	class    int   // in their sole rooms, or none
	series   uint64
	best     *host
	bestHarm harm
}

func (e *engine) newPreemption(s *shape) preemption {
	x := preemption{engine: e, shape: s, need: e.need(s), bestHarm: noHarm}
	for k, left := range s.pool.salesRoom(s.tier == planner.OnlineCritical) {
		if s.charge[k] > 0 {
			x.deficit[k] = max(0, s.charge[k]-left)
		}
	}
	if s.filter != nil {
		x.admitted = e.admitted(s)
	}
	x.class = x.soleClass()
	return x
}

// preempt makes room for a replica of the shape, and returns the host, or nil if it cannot.
func (e *engine) preempt(s *shape, id int32) *host {
	h := e.leastHarmed(s)
	if h != nil {
		e.displace(s, e.replicas[id].workload, h, e.trial.chosen, e.waitReason(s))
	}
	return h
}

// displace evicts the victims of a waiter that the given reason had stopped.
func (e *engine) displace(s *shape, workload int32, h *host, victims []victim, refusal planner.WaitReason) {
	lacked := e.shortfall(s, h)
	for _, v := range victims {
		e.evict(v.replica, planner.Preempted, workload)
		last := &e.evictions[len(e.evictions)-1]
		last.lacked, last.refusal = lacked, refusal
	}
}

// leastHarmed returns the host on which to preempt, or nil. It leaves the victims in the trial.
func (e *engine) leastHarmed(s *shape) *host {
	p, x := s.pool, e.newPreemption(s)
	if s.onlyOpened {
		for _, index := range p.openedHosts {
			if free := e.hosts[index].room(s.reach); free.holds(&x.need) {
				x.try(&e.hosts[index])
			}
		}
	}
	// A series needs each host's harm to depend on that host alone.
	if x.deficit == (room{}) && s.skew == nil && !s.freesOtherHosts() {
		x.series = e.lastPreemptions.join(query{shape: s, need: x.need, admitted: x.admitted})
	}
	// Each round admits one more band. A host found in an earlier one beats all that come later.
	for reach := uint8(1); reach <= s.reach && !s.onlyOpened && x.bestHarm.standing >= p.bandFloors[reach-1]; reach++ {
		if p.inBand[reach-1] > 0 {
			x.nodes, x.reach = e.preemptIndex(p, reach), reach
			x.visit(1, x.bound(1))
		}
	}
	return x.best
}

func (x *preemption) mayHold(node int32) bool {
	return x.nodes[node].room.holds(&x.need) && (x.admitted == nil || x.admitted.has(node)) && (x.shape.skew == nil || x.shape.skew.mayAdmit(node, nil))
}

// bound is a harm that no host below the node stays under.
func (x *preemption) bound(node int32) harm {
	n := &x.nodes[node]
	if n.series == x.series && x.series != 0 {
		return n.found
	}
	if n.lowest >= x.shape.standing || !x.mayHold(node) || !n.removable.holds(&x.deficit) {
		return noHarm
	}
	// A host that needs no victim from the highest band has been seen in an earlier round.
	victims := x.leastVictims(&n.free, &n.largest)
	if x.class != none && n.sole[x.class] < soleMiB(x.need[planner.Memory]) {
		victims = max(victims, 2)
	}
	return harm{n.lowest, victims, x.shape.pool.layout.nodes[node].firstHost}
}

// short is how much of one part of a room the victims must free, on a host with so much free.
func (x *preemption) short(free *room, i int) int64 { return max(x.need[i]-free[i], x.deficit[i]) }

func (x *preemption) leastVictims(free, largest *room) int64 {
	victims := int64(1)
	for i, largest := range largest {
		if short := x.short(free, i); short > largest*victims && largest > 0 {
			victims = (short + largest - 1) / largest
		}
	}
	return victims
}

// leastHarm is a bound for one host, as tight as it need be to compare with the best so far. Most
// hosts that the index lets through fail on it, and so need not put their residents in order.
func (x *preemption) leastHarm(h *host) harm {
	var lower, equal, largest room // than the best host's highest victim
	standing := x.bestHarm.standing
	for i := range h.residents {
		s := x.demandList[h.residents[i].demand].shape
		if s.standing > standing || s.standing >= x.shape.preemptsBelow {
			continue
		}
		held, sum := x.engine.need(s), &lower
		if s.standing == standing {
			sum = &equal
		}
		sum.add(&held, 1)
		largest.setMost(&largest, &held)
	}
	free, lowerSuffice := h.free().atLeastZero(), true
	for i := range lower {
		short := x.short(&free, i)
		if short > lower[i]+equal[i] {
			return harm{standing, math.MaxInt64, h.index}
		}
		lowerSuffice = lowerSuffice && short <= lower[i]
	}
	if lowerSuffice {
		return harm{standing: math.MinInt64}
	}
	return harm{standing, x.leastVictims(&free, &largest), h.index}
}

// visit looks below a node, and returns its bound as tight as what it has seen allows.
func (x *preemption) visit(node int32, bound harm) harm {
	if !bound.below(x.bestHarm) {
		return bound
	}
	if fixed := &x.shape.pool.layout.nodes[node]; fixed.isLeaf() {
		h, hoped := &x.hosts[fixed.firstHost], bound.victims
		if bound = x.try(h); hoped == 1 && bound.victims != 1 && x.class != none {
			x.narrowSoleRoom(h, &x.nodes[node])
		}
	} else {
		first, second := 2*node, 2*node+1
		a, b := x.bound(first), x.bound(second)
		if b.below(a) {
			first, second, a, b = second, first, b, a
		}
		if bound, b = x.visit(first, a), x.visit(second, b); b.below(bound) {
			bound = b
		}
		x.nodes[node].sole.setMost(&x.nodes[first].sole, &x.nodes[second].sole)
	}
	x.nodes[node].series, x.nodes[node].found = x.series, bound
	return bound
}

// try returns a bound on the harm to a host, which is exact if that is the best so far.
func (x *preemption) try(h *host) harm {
	if least := x.leastHarm(h); !least.below(x.bestHarm) {
		return least
	}
	victims := x.fewestVictims(x.shape, h)
	if len(victims) == 0 {
		return noHarm
	}
	found := harm{victims[len(victims)-1].shape.standing, int64(len(victims)), h.index}
	if found.below(x.bestHarm) {
		x.best, x.bestHarm = h, found
		x.trial.chosen = append(x.trial.chosen[:0], victims...)
	}
	return found
}

// anyHostClears reports whether some host could take the shape, by preemption or as it is, if only
// the pool would sell.
func (e *engine) anyHostClears(s *shape, id int32) bool {
	if s.onlyOpened {
		return true // the host that woke it could; if it no longer can, that costs one more try
	}
	x := e.newPreemption(s)
	x.nodes = e.preemptIndex(s.pool, s.reach)
	return x.anyClears(1) || e.mayFit(s) && e.chooseHost(s, e.replicas[id].workload) != nil
}

func (x *preemption) anyClears(node int32) bool {
	if !x.mayHold(node) {
		return false
	}
	if fixed := &x.shape.pool.layout.nodes[node]; fixed.isLeaf() {
		return x.fitsOnceCleared(x.shape, &x.hosts[fixed.firstHost])
	}
	return x.anyClears(2*node) || x.anyClears(2*node+1)
}
