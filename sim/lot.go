package sim

import (
	"cmp"
	"math"
	"slices"

	"headroom/planner"
)

// obstacle is what a parked shape waits for more of.
type obstacle uint8

const (
	quotaRoom obstacle = iota
	salesRoom
	hostRoom
	anyFit // no shape is parked behind this; see [fitWatch]
	obstacleCount
)

// lot holds the shapes that are parked behind one obstacle, in a k-d tree by what they need. Room
// that comes free asks it for the first waiter that it could serve, so a shape that cannot start is
// not looked at again until something that it lacked is freed.
type lot struct {
	obstacle obstacle
	pool     *pool  // of a salesRoom or hostRoom lot
	quota    *quota // of a quotaRoom lot
	reach    uint8
	critical bool
	onSpare  bool // of a hostRoom lot, whose CPU and memory are then the reclaimed ones
	nodes    []lotNode
}

type lotNode struct {
	least room   // that a shape parked below needs
	draws draws  // the least of a shape parked below
	head  int32  // the first waiter parked below, or none
	top   int64  // the highest standing parked below
	shape *shape // at a leaf
	party
}

var vacant = lotNode{least: room{math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64}, draws: anyDraw, head: none, top: math.MinInt64, party: party{members: none}}

func (e *engine) needAt(s *shape, o obstacle) room {
	switch request, charge := e.asked(s); {
	case o == quotaRoom:
		return roomOf(request, 0)
	case o == salesRoom:
		return roomOf(charge, 0)
	case o == hostRoom && s.onSpare:
		return e.leastNeed(s).withSpare(s.spare)
	}
	return e.leastNeed(s)
}

// lotFor returns the lot in which the shape waits behind an obstacle, building it on first use.
func (e *engine) lotFor(s *shape, o obstacle) *lot {
	critical := s.tier == planner.OnlineCritical
	home, candidates := &s.pool.hostLots[2*s.reach], s.pool.shapes
	onSpare := o == hostRoom && s.onSpare
	switch {
	case onSpare:
		home = &s.pool.hostLots[2*s.reach+1]
	case o == anyFit:
		home = &s.pool.ranker.fits.unfit
	case o == quotaRoom:
		home, candidates = &s.quota.lot, s.quota.shapes
	case o == salesRoom && critical:
		home = &s.pool.salesLots[1][s.reach]
	case o == salesRoom:
		home = &s.pool.salesLots[0][s.reach]
	}
	if *home == nil {
		var members []*lotNode
		for _, other := range candidates {
			if o == quotaRoom || o == anyFit || other.reach == s.reach && (o == hostRoom && other.onSpare == onSpare || o == salesRoom && (other.tier == planner.OnlineCritical) == critical) {
				members = append(members, &lotNode{least: e.needAt(other, o), shape: other, party: e.partyAt(other, o)})
			}
		}
		*home = &lot{obstacle: o, pool: s.pool, quota: s.quota, reach: s.reach, critical: critical, onSpare: onSpare, nodes: slices.Repeat([]lotNode{vacant}, treeSize(len(members)))}
		(*home).split(1, members, 0)
	}
	return *home
}

// A lot's dimensions are those of a room, and then those of a party.
const lotDimensions = len(room{}) + 2

func (n *lotNode) along(dimension int) int64 {
	switch dimension - len(room{}) {
	case 0:
		return int64(n.members)
	case 1:
		return int64(n.perHost)
	}
	return n.least[dimension]
}

// split halves the members by the next dimension in which they differ.
func (l *lot) split(node int32, members []*lotNode, dimension int) {
	if len(members) == 1 {
		l.nodes[node].shape = members[0].shape
		members[0].shape.leaves[l.obstacle] = node
		return
	}
	for range lotDimensions {
		if slices.ContainsFunc(members, func(m *lotNode) bool { return m.along(dimension) != members[0].along(dimension) }) {
			break
		}
		dimension = (dimension + 1) % lotDimensions
	}
	slices.SortFunc(members, func(a, b *lotNode) int { return cmp.Compare(a.along(dimension), b.along(dimension)) })
	l.split(2*node, members[:len(members)/2], (dimension+1)%lotDimensions)
	l.split(2*node+1, members[len(members)/2:], (dimension+1)%lotDimensions)
}

// put parks a shape with waiters in the lot, or follows its first waiter.
func (e *engine) put(l *lot, s *shape) {
	leaf := &l.nodes[s.leaves[l.obstacle]]
	leaf.least, leaf.draws, leaf.head, leaf.top, leaf.party = e.needAt(s, l.obstacle), s.draws(), s.head, s.standing, e.partyAt(s, l.obstacle)
	l.rejoin(s)
}

func (l *lot) remove(s *shape) {
	leaf := &l.nodes[s.leaves[l.obstacle]]
	*leaf = vacant
	leaf.shape = s
	l.rejoin(s)
}

// rejoin brings the bounds above a shape up to date.
func (l *lot) rejoin(s *shape) {
	for node := s.leaves[l.obstacle] / 2; node > 0; node /= 2 {
		a, b, n := &l.nodes[2*node], &l.nodes[2*node+1], &l.nodes[node]
		draws, head, top := a.draws.least(b.draws), min(a.head, b.head), max(a.top, b.top)
		members, perHost := min(a.members, b.members), max(a.perHost, b.perHost)
		if !n.least.setLeast(&a.least, &b.least) && head == n.head && top == n.top && draws == n.draws && members == n.members && perHost == n.perHost {
			return
		}
		n.draws, n.head, n.top, n.party = draws, head, top, party{members: members, perHost: perHost}
	}
}

func (l *lot) occupied() bool { return l != nil && l.nodes[1].head != none }

func (e *engine) park(s *shape, o obstacle) {
	if s.pool.line != nil && o != quotaRoom {
		e.joinLine(s)
		return
	}
	if s.gang != nil && e.inPass {
		e.failedGangs = append(e.failedGangs, failedGang{s, o})
		return
	}
	s.lot = e.lotFor(s, o)
	e.put(s.lot, s)
	if o != quotaRoom {
		s.pool.parked++
	}
}

// failedGang is a gang that is parked only when the pass ends. It gets no other turn until then,
// and every opening would have to wade through thousands like it.
type failedGang struct {
	shape    *shape
	obstacle obstacle
}

// parkGangs ends a pass. A gang that has missed a release since it failed is tried again instead.
func (e *engine) parkGangs() {
	for _, f := range e.failedGangs {
		switch s := f.shape; {
		case s.awake || s.head == none:
		case s.failedAt != e.releases:
			e.wake(s)
		default:
			e.park(s, f.obstacle)
		}
	}
	e.failedGangs = e.failedGangs[:0]
}

func (e *engine) unpark(s *shape) {
	if s.inLine {
		s.leaveLine()
	}
	if s.lot == nil {
		return
	}
	if s.lot.obstacle != quotaRoom {
		s.pool.parked--
	}
	s.lot.remove(s)
	s.lot = nil
}

// opening is room that has come free in this instant, and the lot whose shapes may want it.
type opening struct {
	lot  *lot
	host *host // for a hostRoom lot
}

// roomIn bounds what the opening offers at present.
func (e *engine) roomIn(o opening) room {
	switch l := o.lot; l.obstacle {
	case quotaRoom:
		left := l.quota.Room(&l.quota.used)
		return roomOf(&left, 0).atLeastZero()
	case salesRoom:
		left := l.pool.salesRoom(l.critical)
		free := roomOf(&left, 0)
		if l.reach > 0 && len(l.pool.hosts) > 0 {
			free.add(&e.preemptIndex(l.pool, l.reach)[1].removable, 1)
		}
		return free.atLeastZero()
	}
	if o.lot.onSpare {
		return o.host.spareRoom(o.lot.reach)
	}
	return o.host.room(o.lot.reach)
}

// suits reports whether the opening is worth trying for a parked shape whose least need it holds.
func (e *engine) suits(o opening, s *shape, free *room) bool {
	if s.failedAt == e.releases {
		return false
	}
	return o.host == nil || e.memoryNow(s) <= free[inUse] && e.fitsOnceCleared(s, o.host)
}

// lookup is a search of a lot for the first waiter, after the queue's cursor, that an opening suits.
type lookup struct {
	*engine
	free  room
	bears draws
	found turn
	peers []*shape // of the host's residents that count in free, but that only some of the lot may preempt
}

// holds reports whether the room that a node's shapes can get is enough for the least of them.
func (x *lookup) holds(n *lotNode) bool {
	if len(x.peers) == 0 {
		return x.free.holds(&n.least)
	}
	free := x.free
	for _, peer := range x.peers {
		if peer.standing >= n.top {
			need := x.need(peer)
			free.add(&need, -1)
		}
	}
	free = free.atLeastZero()
	return free.holds(&n.least)
}

func (e *engine) firstFor(o opening) turn {
	x := lookup{engine: e, found: turn{replica: none, opening: o}}
	if o.lot.occupied() {
		x.free, x.bears = e.roomIn(o), o.bears()
		if o.host != nil && o.lot.pool.sharedBands && !o.lot.onSpare {
			e.peers = e.peers[:0]
			for _, r := range o.host.residents {
				if s := e.demandList[r.demand].shape; s.band+1 == o.lot.reach {
					e.peers = append(e.peers, s)
				}
			}
			x.peers = e.peers
		}
		x.visit(1)
	}
	return x.found
}

func (x *lookup) visit(node int32) {
	nodes := x.found.lot.nodes
	n := &nodes[node]
	if n.head >= x.found.replica || !x.holds(n) || n.draws.exceed(x.bears) || !x.maySeat(x.found.lot, n) {
		return
	}
	if n.shape != nil {
		if next := x.nextWaiter(n.shape); next < x.found.replica && x.suits(x.found.opening, n.shape, &x.free) {
			x.found.replica, x.found.shape = next, n.shape
		}
		return
	}
	first := 2 * node
	if nodes[first+1].head < nodes[first].head {
		first++
	}
	x.visit(first)
	x.visit(first ^ 1)
}

// wakeSuited wakes every shape below the node that the opening suits.
func (e *engine) wakeSuited(o opening, free *room, node int32) {
	switch n := &o.lot.nodes[node]; {
	case n.head == none || !free.holds(&n.least) || !e.maySeat(o.lot, n):
	case n.shape == nil:
		e.wakeSuited(o, free, 2*node)
		e.wakeSuited(o, free, 2*node+1)
	case e.suits(o, n.shape, free):
		e.wake(n.shape)
	}
}
