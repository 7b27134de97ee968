package sim

import (
	"slices"

	"headroom/planner"
)

// fitWatch tells apart, in a pool whose policy may decline, the waiters that some host fits from
// those that none does. A host that changes looks only at the shapes whose reason it could change.
type fitWatch struct {
	witnessed [][]*shape // by leaf: the declined shapes that are known to fit there
	unfit     *lot
	changed   markSet // leaves
}

func (p *pool) mayDecline() bool { return p.ranker != nil && p.ranker.gate != nil && len(p.hosts) > 0 }

func (e *engine) fitsButForPolicy(s *shape, h *host) bool {
	return h.state == planner.Active && e.misfit(s, h, &h.tally)&^declined == 0
}

func (e *engine) eachOpenTo(s *shape, visit func(*host) bool) {
	x := placement{engine: e, pool: s.pool, shape: s, need: e.need(s), policy: planner.FirstFit}
	if s.filter != nil {
		x.admitted = e.admitted(s)
	}
	e.refreshPlacing(s.pool)
	x.eachOpen(1, visit)
}

// gangFitsButForPolicy reports whether the hosts, as they are, have room for all of a gang's members.
func (e *engine) gangFitsButForPolicy(s *shape) bool {
	left := e.gangOf(s).members
	e.eachOpenTo(s, func(h *host) bool {
		e.trial.begin(h)
		left -= e.fillTrial(s, h, left, declined)
		return left > 0
	})
	return left == 0
}

// fittingHost returns a host that fits a waiting shape, whatever the policy says of it, or nil.
func (e *engine) fittingHost(s *shape) (found *host) {
	if s.witness != nil && e.fitsButForPolicy(s, s.witness) {
		return s.witness
	}
	e.eachOpenTo(s, func(h *host) bool {
		if e.fitsButForPolicy(s, h) {
			found = h
		}
		return found == nil
	})
	return found
}

// whyNoHost is the reason of a shape that passes every check but finds no host.
func (e *engine) whyNoHost(s *shape) planner.WaitReason {
	if s.pool.mayDecline() && !s.perHost && (s.gang == nil && e.fittingHost(s) != nil || s.gang != nil && e.gangFitsButForPolicy(s)) {
		return planner.Declined
	}
	return planner.NoHostFits
}

// watchFit has a shape reconsidered when the hosts no longer bear out its reason.
func (e *engine) watchFit(s *shape, reason planner.WaitReason) {
	watch := &s.pool.ranker.fits
	var witness *host
	if reason == planner.Declined {
		if witness = e.fittingHost(s); witness != s.witness {
			watch.witnessed[witness.leaf] = append(watch.witnessed[witness.leaf], s)
		}
	}
	if s.witness = witness; reason == planner.NoHostFits {
		e.put(e.lotFor(s, anyFit), s)
	} else if watch.unfit != nil {
		watch.unfit.remove(s)
	}
}

// reviewFits reconsiders the shapes that a changed host has begun or ceased to fit.
func (e *engine) reviewFits(p *pool) {
	watch := &p.ranker.fits
	for _, leaf := range watch.changed.list {
		h := &e.hosts[p.layout.nodes[leaf].firstHost]
		watch.witnessed[leaf] = slices.DeleteFunc(watch.witnessed[leaf], func(s *shape) bool {
			if s.witness == h && (s.head == none || !e.fitsButForPolicy(s, h)) {
				s.witness = nil
				e.reconsider(s)
			}
			return s.witness != h
		})
		if watch.unfit.occupied() {
			free := h.room(0)
			e.reviewUnfit(watch.unfit, 1, h, &free)
		}
	}
	watch.changed.clear()
}

func (e *engine) reviewUnfit(l *lot, node int32, h *host, free *room) {
	switch n := &l.nodes[node]; {
	case n.head == none || !free.holds(&n.least):
	case n.shape == nil:
		e.reviewUnfit(l, 2*node, h, free)
		e.reviewUnfit(l, 2*node+1, h, free)
	case n.shape.head == none || e.fitsButForPolicy(n.shape, h):
		e.reconsider(n.shape)
		l.remove(n.shape)
	}
}
