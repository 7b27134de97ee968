package sim

// links passes on to the engine what a policy that looks across hosts has to tell.
type links struct{ *engine }

func (e links) HostChanged(index int32, eased bool) {
	h := &e.hosts[index]
	h.pool.ranker.touch(h.leaf)
	if h.pool.changes++; eased {
		e.freeHost(h)
	}
}

func (e links) ServiceChanged(workload int32, eased bool) {
	s := e.workloads[workload].shape
	if s.ranking != nil {
		s.ranking.since = s.pool.ranker.clock
	}
	// The first in a line gets a turn in every pass anyway.
	if s.pool.changes++; eased && s.head != none && !s.inLine {
		if e.releases++; s.lot != nil {
			e.recall(s)
		} else {
			e.wake(s)
		}
	}
}

func (e *engine) residentsChanged(h *host) {
	if r := h.pool.ranker; r.linked != nil {
		r.linked.Follow(r.show(h, &h.tally), e.now, links{e})
	}
}

// nextVerdict is when a policy may next change its mind with time alone.
func (e *engine) nextVerdict() float64 {
	next := never
	for _, r := range e.rankers {
		if r.linked != nil {
			next = min(next, r.linked.Next())
		}
	}
	return next
}

func (e *engine) changeVerdicts() {
	for _, r := range e.rankers {
		for r.linked != nil && e.reached(r.linked.Next()) {
			r.linked.Pass(links{e})
		}
	}
}
