package sim

import (
	"cmp"

	"headroom/planner"
)

// party bounds how many replicas of the shapes below a node of a lot must find room together.
// Without it, each host that came free would wake every gang that has a member to fit there.
type party struct {
	members int32 // the fewest
	perHost int32 // the most of them that one host may take

	seated bool
	asOf   uint64 // the pool's count of changes when that was found
}

func (e *engine) partyAt(s *shape, o obstacle) party {
	if s.gang == nil || o != hostRoom || s.onSpare || s.freesOtherHosts() {
		return party{members: 1, perHost: 1}
	}
	members := int32(s.gang.perRun)
	if s.head != none {
		members = int32(e.gangOf(s).members)
	}
	return party{members: members, perHost: cmp.Or(s.maxPerHost, none)}
}

// freesOtherHosts reports whether a victim of the shape may free a GPU or some latency on another
// host, which no count by host sees.
func (s *shape) freesOtherHosts() bool {
	p := s.pool
	return s.reach > 0 && (len(p.borrowers) > 0 || p.ranker != nil && p.ranker.linked != nil)
}

// maySeat reports whether the pool's hosts may have room for some party below a node of a lot.
func (e *engine) maySeat(l *lot, n *lotNode) bool { return n.members <= 1 || e.countSeats(l, n) }

func (e *engine) countSeats(l *lot, n *lotNode) bool {
	if p := l.pool; n.asOf != p.changes {
		e.refreshPlacing(p)
		x := seating{engine: e, lot: l, lotNode: n}
		if l.reach > 0 {
			x.cleared = e.preemptIndex(p, l.reach)
		}
		n.asOf, n.seated = p.changes, x.unseated(1, int64(n.members)) <= 0
	}
	return n.seated
}

type seating struct {
	*engine
	*lotNode
	lot     *lot
	cleared []preemptNode // nil if they preempt nobody
}

// unseated returns how many of some members find no room below a node of the pool's index.
func (x *seating) unseated(node int32, members int64) int64 {
	p := x.lot.pool
	if members <= 0 || !p.placing.nodes[node].room.holds(&x.least) && (x.cleared == nil || !x.cleared[node].room.holds(&x.least)) {
		return members
	}
	fixed := &p.layout.nodes[node]
	if !fixed.isLeaf() {
		return x.unseated(2*node+1, x.unseated(2*node, members))
	}
	h := &x.hosts[fixed.firstHost]
	free, seats := h.room(x.lot.reach), min(members, int64(x.perHost))
	free[planner.GPU] = max(free[planner.GPU], h.sellable[planner.GPU]-h.sold[planner.GPU]) // several members can use several devices
	for i, need := range &x.least {
		if need*seats > free[i] {
			seats = free[i] / need
		}
	}
	return members - seats
}
