package sim

import (
	"cmp"
	"slices"

	"headroom/planner"
)

// reasonTimes is seconds for each reason for which a replica can wait in the queue.
type reasonTimes [planner.WaitReasonCount - firstQueueReason]float64

const firstQueueReason = planner.OverOwnMemoryLimit

// reasonClock adds up how long a shape has had each wait reason. A waiter's time by reason is the
// clock when it leaves the queue less the clock when it joined, so a change of reason costs the same
// for one waiter as for thousands.
type reasonClock struct {
	elapsed reasonTimes
	since   float64
	current uint8 // index into elapsed
	pending bool  // it is to be looked at when the instant ends
}

func (c *reasonClock) advance(now float64) {
	c.elapsed[c.current] += now - c.since
	c.since = now
}

func (c *reasonClock) addTo(l *ledger, now, factor float64) {
	if c.advance(now); l.byReason == nil && c.elapsed == (reasonTimes{}) {
		return
	}
	times := l.reasons()
	for i, elapsed := range &c.elapsed {
		times[i] += elapsed * factor
	}
}

// waitReason is why the waiters of a shape wait, once the instant's starts are done.
func (e *engine) waitReason(s *shape) planner.WaitReason {
	if reason := e.refusal(s); reason != planner.NotWaiting {
		return reason
	}
	return e.whyNoHost(s)
}

// reconsider notes that a shape's wait reason may have changed.
func (e *engine) reconsider(s *shape) {
	if !s.reasons.pending {
		s.reasons.pending, e.reconsidered = true, append(e.reconsidered, s)
	}
}

func (e *engine) updateReasons() {
	for _, r := range e.rankers {
		e.reviewFits(r.pool)
	}
	again := e.reconsidered[:0]
	for _, s := range e.reconsidered {
		if s.reasons.pending = false; s.head != none && !e.cancelled() {
			s.reasons.advance(e.now)
			reason := e.clockedReason(s)
			if s.reasons.current = uint8(reason - firstQueueReason); s.pool.mayDecline() && s.gang == nil {
				e.watchFit(s, reason)
			}
			if e.isPartial(s) || s.gang != nil && s.pool.mayDecline() { // no one host bears its reason out
				s.reasons.pending, again = true, append(again, s)
			}
		}
	}
	e.reconsidered = again
}

// gate is a quota's or a pool's room, with its shapes in order of what they ask for. When the room
// moves, only the shapes between the old room and the new can have another wait reason.
type gate struct {
	room  planner.Amounts
	asks  [planner.KindCount][]ask
	built bool
}

type ask struct {
	amount int64
	shape  *shape
}

func (e *engine) moveGate(g *gate, room planner.Amounts, shapes []*shape, asked func(*shape) *planner.Amounts) {
	if !g.built {
		g.build(shapes, asked)
		for _, s := range shapes { // there is no old room to compare with
			e.reconsider(s)
		}
	}
	for k, asks := range g.asks {
		low, high := min(g.room[k], room[k]), max(g.room[k], room[k])
		if low == high || len(asks) == 0 || low >= asks[len(asks)-1].amount {
			continue
		}
		first, _ := slices.BinarySearchFunc(asks, low+1, func(a ask, amount int64) int { return cmp.Compare(a.amount, amount) })
		for _, a := range asks[first:] {
			if a.amount > high {
				break
			}
			if a.shape.head != none {
				e.reconsider(a.shape)
			}
		}
	}
	g.room = room
}

func (g *gate) build(shapes []*shape, asked func(*shape) *planner.Amounts) {
	g.built = true
	for _, s := range shapes {
		for k, amount := range asked(s) {
			if amount > 0 {
				g.asks[k] = append(g.asks[k], ask{amount, s})
			}
		}
	}
	for _, asks := range g.asks {
		slices.SortFunc(asks, func(a, b ask) int { return cmp.Compare(a.amount, b.amount) })
	}
}

func requested(s *shape) *planner.Amounts {
	if s.gang != nil {
		return &s.gang.whole.request
	}
	return &s.request
}

// chargedWithSLA leaves out the shapes whose last three reasons are reported together, as [NoRoom].
func chargedWithSLA(s *shape) *planner.Amounts {
	if !s.hasSLA && !s.pool.mayDecline() || s.pool.line != nil { // a line follows its own front
		return &planner.Amounts{}
	}
	if s.gang != nil {
		return &s.gang.whole.charge
	}
	return &s.charge
}

// waitCauses splits a workload's time waiting by reason.
func (e *engine) waitCauses(w *workload, l *ledger) []Cause {
	if l.restartWait+l.queueWait == 0 {
		return nil
	}
	var causes []Cause
	add := func(reason planner.WaitReason, words string, seconds float64) {
		// Differences of large clocks leave crumbs under the reasons that a workload never had.
		if seconds > instant+1e-13*e.horizon*float64(int(w.perRun)*w.Runs+int(l.evictions)) {
			causes = append(causes, Cause{Reason: words, Wait: reason, Seconds: seconds})
		}
	}
	add(planner.Restarting, planner.Restarting.String(), l.restartWait)
	w.shape.reasons.addTo(l, e.now, float64(l.queued))
	var noRoom float64
	for i, seconds := range l.reasons() {
		if reason := firstQueueReason + planner.WaitReason(i); reason >= planner.PoolSoldOut && reason <= planner.NoHostFits && !w.HasSLA() {
			noRoom += seconds
		} else {
			add(reason, reason.String(), seconds)
		}
	}
	add(planner.NoHostFits, NoRoom, noRoom)
	return causes
}
