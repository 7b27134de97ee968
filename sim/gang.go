package sim

import "headroom/planner"

// gang is what the shape of a gang workload adds. The queued replicas of its first waiting run are
// its members: they pass the checks as one, and start in one turn.
type gang struct {
	members  int64 // 0 when they are to be counted again
	together asking
	whole    asking // of a whole run, which is what gates know it by
	perRun   int64
	failedIn situation
	restless bool // it has just failed in a way that no lot can watch, so it gets a turn in every pass
}

// asking is what some replicas ask of their quota and of their pool.
type asking struct{ request, charge planner.Amounts }

func (s *shape) times(replicas int64) (a asking) {
	a.request.Add(&s.request, replicas)
	a.charge.Add(&s.charge, replicas)
	return a
}

// situation is all that the placing of a gang depends on.
type situation struct {
	poolChanges     uint64
	members, memory int64
}

func newGang(s *shape, perRun int32) *gang {
	return &gang{whole: s.times(int64(perRun)), perRun: int64(perRun)}
}

// gangOf returns the gang of a shape with waiters, with its members counted.
func (e *engine) gangOf(s *shape) *gang {
	g := s.gang
	if g.members == 0 && s.head != none {
		for id, end := s.head, e.endOfRun(s.head); id < end; id = e.waiterFrom(s, e.slotOf(id)+1) {
			g.members++
		}
		g.together = s.times(g.members)
	}
	return g
}

func (e *engine) endOfRun(id int32) int32 {
	r := &e.replicas[id]
	return e.runs[r.run].first + e.workloads[r.workload].perRun
}

// asked is what the shape's next start asks of its quota and of its pool.
func (e *engine) asked(s *shape) (request, charge *planner.Amounts) {
	if s.gang == nil {
		return &s.request, &s.charge
	}
	if s.head == none { // lots lay out their trees by this
		return &s.gang.whole.request, &s.gang.whole.charge
	}
	g := e.gangOf(s)
	return &g.together.request, &g.together.charge
}

// gangChanged follows a replica into or out of the queue.
func (e *engine) gangChanged(s *shape) {
	s.gang.members = 0
	e.wake(s)
	e.reconsider(s)
}

// isPartial reports whether less than a whole run of a gang waits, which no gate can follow.
func (e *engine) isPartial(s *shape) bool {
	return s.gang != nil && e.gangOf(s).members != s.gang.perRun
}

// tryGang starts all of a gang's members, or parks it.
func (e *engine) tryGang(s *shape) bool {
	g, p := e.gangOf(s), s.pool
	e.cursor, s.onlyOpened, s.failedAt = e.endOfRun(s.head)-1, false, e.releases
	now, reason := situation{p.changes, g.members, e.memoryNow(s)}, e.refusal(s)
	switch {
	case reason == planner.QuotaExceeded:
		e.park(s, quotaRoom)
	case reason != planner.NotWaiting && reason < planner.PoolSoldOut:
	case reason != planner.NotWaiting && s.reach == 0:
		e.park(s, salesRoom)
	case now == g.failedIn && (p.ranker == nil || !p.ranker.live):
		e.keepTrying(s)
	case !e.hasRoomFor(s, g.members):
		e.park(s, hostRoom)
	case e.rehearse(s):
		e.perform(s)
		return true
	default: // the hosts have room, so it depends on who is preempted or declined on the way
		g.failedIn = now
		e.keepTrying(s)
	}
	return false
}

func (e *engine) keepTrying(s *shape) {
	if s.pool.line != nil {
		e.joinLine(s)
	} else {
		s.gang.restless = true
	}
}

// hasRoomFor reports whether the hosts could take so many replicas, with all that those may preempt gone.
func (e *engine) hasRoomFor(s *shape, replicas int64) bool {
	p := s.pool
	if len(p.hosts) == 0 {
		return false
	}
	if s.freesOtherHosts() {
		return true
	}
	e.refreshPlacing(p)
	x := e.newPreemption(s)
	if s.reach > 0 {
		x.nodes = e.preemptIndex(p, s.reach)
	}
	return x.seat(1, replicas) == 0
}

// seat returns how many of some replicas find no room below a node.
func (x *preemption) seat(node int32, replicas int64) int64 {
	s := x.shape
	n := &s.pool.placing.nodes[node]
	asItIs := n.room.holds(&x.need) && n.hasSpareFor(s) && (x.admitted == nil || x.admitted.has(node))
	if replicas == 0 || !asItIs && (s.reach == 0 || !x.mayHold(node)) {
		return replicas
	}
	if fixed := &s.pool.layout.nodes[node]; fixed.isLeaf() {
		return replicas - x.fill(s, &x.hosts[fixed.firstHost], replicas)
	}
	return x.seat(2*node+1, x.seat(2*node, replicas))
}

// fill puts up to so many replicas on a copy of an active host, with all that they may preempt
// gone, and returns how many fit. The copy is the engine's trial.
func (e *engine) fill(s *shape, h *host, most int64) (fitted int64) {
	e.clearFor(s, h)
	return e.fillTrial(s, h, most, 0)
}

// fillTrial is fill on the trial as it stands, overlooking some ways not to fit.
func (e *engine) fillTrial(s *shape, h *host, most int64, overlooked misfit) (fitted int64) {
	if s.maxPerHost > 0 {
		most = min(most, int64(s.maxPerHost-e.replicasOn(h, s.only)))
	}
	for t := &e.trial.tally; fitted < most && e.misfit(s, h, t)&^overlooked == 0; fitted++ {
		var devices uint64
		var slots uint8
		if s.request[planner.GPU] > 0 {
			devices, _ = pickDevices(s, h, t.devices)
		}
		if s.gpuProfile != nil {
			slots = slotsFor(s, &host{row: h.row, tally: *t}, devices)
		}
		t.count(s, e.memoryNow(s), devices, slots, 1)
	}
	return fitted
}

// gangGoesHome reports whether a gang that falls due starts where its host cells say: only the
// first time, and only if every member names a host that is up.
func (e *engine) gangGoesHome(r *run, members int32) bool {
	for id := r.first; id < r.first+members; id++ {
		if home := e.homeOf(id); e.replicas[id].wasDue || home == nil || !home.state.Up() {
			return false
		}
	}
	return true
}

// breakGangs stops the rest of each gang that has lost a member. All wait out the same delay, even
// those that were not running, so that they queue again together.
func (e *engine) breakGangs() {
	for _, index := range e.brokenGangs {
		r := &e.runs[index]
		for id := r.first; id < r.first+e.workloads[r.workload].perRun; id++ {
			switch e.replicas[id].state {
			case running:
				e.evict(id, planner.GangBroken, none)
			case queued:
				e.become(id, restarting)
				e.delay(id)
			case notDue:
				e.delay(id)
			}
		}
		r.broken = false
	}
	e.brokenGangs = e.brokenGangs[:0]
}
