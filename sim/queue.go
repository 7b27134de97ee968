package sim

import (
	"slices"

	"headroom/planner"
)

// queue holds the waiters. A shape with waiters is either awake, and will be tried in this instant,
// or has failed and is parked until an opening suits it. Starts never make room, so only releases
// make openings.
type queue struct {
	waiting   bitset  // slots
	replicaIn []int32 // by slot

	awake    []*shape
	turns    turns
	cursor   int32 // the waiter last tried in this pass
	inPass   bool
	started  bool   // something has, in this pass
	releases uint64 // counts them, so that a shape is not tried twice on the same state

	lines       []*pool      // the fifo pools that have waiters in line
	failedGangs []failedGang // in this pass

	freedHosts  markSet
	freedPools  []*pool
	freedQuotas []*quota
	openings    []opening // all of this instant
	peers       []*shape  // scratch for lookups
	openedPools []*pool   // those with openedHosts
}

func newQueue(slots, hosts int) queue {
	return queue{waiting: newBitset(slots), replicaIn: make([]int32, slots), freedHosts: newMarkSet(hosts), cursor: -1, releases: 1}
}

func (e *engine) slotOf(id int32) int32 {
	r := &e.runs[e.replicas[id].run]
	return r.slot + id - r.first
}

func (e *engine) waiterFrom(s *shape, slot int32) int32 {
	if slot = e.waiting.next(slot); slot < s.slotEnd {
		return e.replicaIn[slot]
	}
	return none
}

// nextWaiter is the shape's first waiter that this pass has not gone by.
func (e *engine) nextWaiter(s *shape) int32 {
	if s.head > e.cursor {
		return s.head
	}
	if s.gang != nil { // its runs start in order
		return none
	}
	passed, _ := slices.BinarySearch(e.replicaIn[s.slot:s.slotEnd], e.cursor+1)
	return e.waiterFrom(s, s.slot+int32(passed))
}

func (e *engine) enqueue(id int32, s *shape) {
	if e.waiting.add(e.slotOf(id)); s.gang != nil {
		e.gangChanged(s)
	} else if s.perHost {
		e.countOwnWaiter(id, 1)
	}
	if s.head == none {
		e.wake(s)
		e.watchMemoryCurve(s)
		e.reconsider(s)
	}
	if id < s.head {
		e.setHead(s, id)
	}
}

func (e *engine) dequeue(id int32, s *shape) {
	slot := e.slotOf(id)
	if e.waiting.remove(slot); s.gang != nil {
		e.gangChanged(s)
	} else if s.perHost {
		e.countOwnWaiter(id, -1)
	}
	if id != s.head {
		return
	}
	if e.setHead(s, e.waiterFrom(s, slot)); s.head == none {
		e.unpark(s)
		e.unwatchMemoryCurve(s)
	}
}

func (e *engine) setHead(s *shape, id int32) {
	if s.head = id; s.lot != nil && id != none {
		e.put(s.lot, s)
	} else if s.inLine && id != none {
		s.pool.line.heads.set(s.place, float64(id))
	}
}

// wake has the shape tried in full in the next pass.
func (e *engine) wake(s *shape) {
	if s.perHost {
		e.wakeOwn(s)
		return
	}
	e.unpark(s)
	if s.onlyOpened = false; !s.awake {
		s.awake, e.awake = true, append(e.awake, s)
	}
}

// recall has a parked shape tried in full: in this pass if it has a waiter still to come, or else in the next.
func (e *engine) recall(s *shape) {
	if next := e.nextWaiter(s); e.inPass && next != none {
		e.unpark(s)
		s.awake, s.onlyOpened = true, false
		e.turns.push(turn{replica: next, shape: s})
	} else {
		e.wake(s)
	}
}

// freeHost notes that a host, and so its pool, may now take something that it could not.
func (e *engine) freeHost(h *host) {
	e.reviewOwn(h)
	e.freeRoom(h.pool, h.index)
}

func (e *engine) freeRoom(p *pool, host int32) {
	e.releases++
	// During a pass, a shape that is out of its lot may be looking only at opened hosts.
	if p.parked > 0 || e.inPass {
		e.freedHosts.add(host)
		if !p.opened {
			p.opened, e.freedPools = true, append(e.freedPools, p)
		}
	}
}

func (e *engine) freeQuota(q *quota) {
	for _, s := range q.refused {
		e.wakeOwn(s)
	}
	q.refused = q.refused[:0]
	if !q.opened && q.lot.occupied() {
		q.opened, e.freedQuotas = true, append(e.freedQuotas, q)
	}
}

// startAll starts all that can start in this instant.
func (e *engine) startAll() {
	for again := true; again; again = e.failOver() {
		e.startWaiters()
	}
}

// startWaiters makes passes over the waiters until one starts nothing. Only a release can let a
// second pass start what the first could not, but for fifo lines and restless gangs.
func (e *engine) startWaiters() {
	for again := true; again && !e.cancelled(); {
		e.cursor, e.started = -1, false
		for own := true; own && !e.cancelled(); own = e.startNextOwn() {
			if e.queueRestarted(); e.reclaims {
				e.measureSpares()
			}
		}
		for _, o := range e.openings {
			e.offer(o)
		}
		e.openFreed()
		for _, s := range e.awake {
			if s.awake = s.head != none; s.awake {
				e.turns.push(turn{replica: s.head, shape: s})
			}
		}
		e.awake = e.awake[:0]
		e.openLines()
		before := e.releases
		e.pass()
		again = e.releases != before || e.started && len(e.lines)+len(e.awake) > 0
	}
	for _, p := range e.openedPools {
		p.openedHosts = p.openedHosts[:0]
	}
	e.openings, e.openedPools = e.openings[:0], e.openedPools[:0]
}

func (e *engine) pass() {
	e.inPass = true
	for len(e.turns) > 0 {
		if e.cancelled() {
			e.turns = nil
			break
		}
		t := e.turns.pop()
		if t.lot == nil || e.claim(t) {
			e.take(t.shape, t.replica)
			e.openFreed()
		}
		if t.lot != nil {
			e.offer(t.opening)
		}
		if e.reclaims {
			e.measureBeforeOffline()
		}
	}
	e.inPass = false
	e.parkGangs()
}

// claim wakes the shape that an opening found, unless earlier waiters have used the opening up.
func (e *engine) claim(t turn) bool {
	s := t.shape
	if s.lot != t.lot || t.replica <= e.cursor {
		return false
	}
	if free := e.roomIn(t.opening); !free.holds(&t.lot.nodes[s.leaves[t.lot.obstacle]].least) || !e.suits(t.opening, s, &free) {
		return false
	}
	e.unpark(s)
	s.awake, s.onlyOpened = true, t.host != nil && s.skew == nil
	return true
}

// take gives a waiter its turn, and lines up its shape's next.
func (e *engine) take(s *shape, id int32) {
	e.cursor = id
	started, line := false, s.pool.line
	switch {
	case s.head == none: // its gang was evicted since it got its turn
	case line != nil && line.blocked:
		e.joinLine(s)
	case s.gang != nil:
		started = e.tryGang(s)
	default:
		started = e.tryStart(s, id)
	}
	if started {
		e.started = true
		e.breakGangs()
	}
	if line != nil {
		e.callNext(s.pool)
	}
	if s.gang != nil && s.gang.restless {
		s.gang.restless, e.awake = false, append(e.awake, s)
	} else if !started || s.head == none {
		s.awake = false
	} else if next := e.nextWaiter(s); next != none {
		e.turns.push(turn{replica: next, shape: s})
	} else {
		e.awake = append(e.awake, s) // this pass went by its other waiters before there was room
	}
}

// tryStart starts a waiter if it passes the checks or can preempt. Otherwise it parks its shape.
func (e *engine) tryStart(s *shape, id int32) bool {
	reason := e.refusal(s)
	forRoom := reason == planner.NotWaiting || reason >= planner.PoolSoldOut
	preempts := forRoom && s.reach > 0 && len(s.pool.hosts) > 0
	var h *host
	if s.toBorrow = 0; reason == planner.NotWaiting {
		if e.mayFit(s) {
			e.fetchReplica(id, e.replicas[id].workload)
			h = e.chooseHost(s, e.replicas[id].workload)
		}
		if h != nil {
			s.pool.lastChoice = h.index
		} else if s.remote {
			h = e.borrow(s, id)
		}
	}
	if h == nil && preempts {
		h = e.preempt(s, id)
	}
	if h != nil {
		e.start(id, h)
		e.takeMemoryBack(h)
		return true
	}
	switch s.failedAt = e.releases; {
	case reason == planner.QuotaExceeded:
		e.park(s, quotaRoom)
	case !forRoom: // it has no quota, which is for good, or waits for its memory curve
	case reason == planner.NotWaiting || preempts && !e.anyHostClears(s, id):
		e.park(s, hostRoom)
	default:
		e.park(s, salesRoom)
	}
	return false
}

// offer lines up the first waiter that an opening suits, and reports whether there is one.
func (e *engine) offer(o opening) bool {
	t := e.firstFor(o)
	if t.replica != none {
		e.turns.push(t)
	}
	return t.replica != none
}

func (e *engine) open(o opening) {
	if o.lot.occupied() {
		e.openings = append(e.openings, o)
		e.offer(o)
	}
}

// With more hosts than this to offer at once, they would keep finding the same waiter. Their
// shapes are woken instead, and search the index. Tests lower it.
var hostsForWaking = 128

// manyHosts allows for gangs: one frees many hosts at once, and the next takes them all.
func (p *pool) manyHosts() int {
	return hostsForWaking + hostsForWaking*min(int(p.largestGang), 128)/32
}

// openFreed turns what was freed into openings.
func (e *engine) openFreed() {
	for _, q := range e.freedQuotas {
		q.opened = false
		e.open(opening{lot: q.lot})
	}
	for _, p := range e.freedPools {
		p.opened = false
		for i := range p.salesLots {
			for _, l := range p.salesLots[i][:len(p.bandFloors)+1] {
				e.open(opening{lot: l})
			}
		}
	}
	for _, index := range e.freedHosts.list {
		if e.cancelled() {
			break
		}
		e.wakeBorrowers(&e.hosts[index])
		e.openHost(&e.hosts[index])
	}
	e.freedQuotas, e.freedPools = e.freedQuotas[:0], e.freedPools[:0]
	e.freedHosts.clear()
}

func (e *engine) openHost(h *host) {
	p, wanted := h.pool, e.inPass
	for _, l := range p.hostLots[:2*(len(p.bandFloors)+1)] {
		switch o := (opening{l, h}); {
		case !l.occupied():
		case len(p.openedHosts) >= p.manyHosts() && !e.inPass:
			free := e.roomIn(o)
			e.wakeSuited(o, &free, 1)
		case e.offer(o) || e.inPass: // a waiter that this pass has gone by may want it in the next
			wanted, e.openings = true, append(e.openings, o)
		}
	}
	if wanted && !slices.Contains(p.openedHosts, h.index) {
		if len(p.openedHosts) == 0 {
			e.openedPools = append(e.openedPools, p)
		}
		p.openedHosts = append(p.openedHosts, h.index)
	}
}

// turn is a waiter in line: the next of an awake shape, or the first that an opening suits.
type turn struct {
	replica int32
	shape   *shape
	opening
}

// turns is a binary heap by replica. container/heap would allocate for every push.
type turns []turn

func (q *turns) push(t turn) {
	heap := append(*q, t)
	i := len(heap) - 1
	for ; i > 0 && heap[(i-1)/2].replica > t.replica; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *q = t, heap
}

func (q *turns) pop() turn {
	first := (*q)[0]
	last := swapRemove((*[]turn)(q), 0)
	for heap, i := *q, 0; i < len(heap); {
		child := 2*i + 1
		if child+1 < len(heap) && heap[child+1].replica < heap[child].replica {
			child++
		}
		if child >= len(heap) || heap[child].replica >= last.replica {
			heap[i] = last
			break
		}
		heap[i], i = heap[child], child
	}
	return first
}
