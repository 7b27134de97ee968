package sim

import (
	"math"

	"headroom/planner"
)

// ledger adds up one workload's replica-seconds. It is settled only when one of its counts changes.
type ledger struct {
	since                                       float64
	restarting, queued, running, slow, finished int32
	evictions, missedDeadlines, runsOver        int32

	due, restartWait, queueWait, slowTime float64
	firstDue, firstStart, lastFinish      float64
	mostAtOnce                            peak         // replicas waiting or slow
	byReason                              *reasonTimes // nil until some time has passed in the queue of its shape
	*promise                                           // nil unless it has an SLA or a min_available, or is load balanced
}

// promise is the part of a ledger that batch work seldom needs.
type promise struct {
	covered        float64 // waiting while other replicas carried the load
	window         float64 // the number of the SLA window that holds since
	inWindow, most windowTimes
	worstWindow    float64
	availability   *availability // nil without a min_available
	heat           []float32     // replica-seconds waiting or slow, by heat bucket
}

func (e *engine) openLedgers(blank []ledger) {
	e.ledgers = blank
	for i := range e.ledgers {
		l, w := &e.ledgers[i], &e.workloads[i]
		if l.firstDue, l.firstStart = never, never; w.HasSLA() || w.LoadBalanced || w.MinAvailable > 0 {
			l.promise = &promise{availability: availabilityOf(w)}
		}
	}
}

func (l *ledger) reasons() *reasonTimes {
	if l.byReason == nil {
		l.byReason = &reasonTimes{}
	}
	return l.byReason
}

// windowTimes is replica-seconds within one SLA window.
type windowTimes struct{ violated, due float64 }

func (l *ledger) count(state replicaState, change int32) {
	switch state {
	case restarting:
		l.restarting += change
	case queued:
		l.queued += change
	case running:
		l.running += change
	case finished:
		l.finished += change
	}
}

func isWaiting(state replicaState) int {
	if state == restarting || state == queued {
		return 1
	}
	return 0
}

// enter records a replica's move from one state to another.
func (e *engine) enter(workload int32, from, to replicaState) {
	l, w := e.settle(workload), &e.workloads[workload]
	l.count(from, -1)
	l.count(to, 1)
	if from == notDue && l.firstDue == never {
		l.firstDue = e.now
	}
	if to == running && l.firstStart == never {
		l.firstStart = e.now
	}
	if to == queued {
		w.shape.reasons.addTo(l, e.now, -1)
		e.crowd.gpus += w.shape.request[planner.GPU]
	} else if from == queued {
		w.shape.reasons.addTo(l, e.now, 1)
		e.crowd.gpus -= w.shape.request[planner.GPU]
	}
	if change := isWaiting(to) - isWaiting(from); w.hasSLA {
		e.crowd.waiting += change
	} else {
		e.crowd.backlog += change
	}
}

func (e *engine) countSlow(workload, change int32) {
	e.settle(workload).slow += change
	e.crowd.slow += int(change)
}

// settle brings a workload's ledger up to the present.
func (e *engine) settle(workload int32) *ledger {
	l := &e.ledgers[workload]
	from := l.since
	if from == e.now {
		return l
	}
	l.since = e.now
	elapsed, due := e.now-from, float64(l.restarting+l.queued+l.running)
	if l.due += due * elapsed; l.promise != nil && l.availability != nil {
		l.availability.judge(l, from, e.now)
	}
	l.restartWait += float64(l.restarting) * elapsed
	l.queueWait += float64(l.queued) * elapsed
	l.slowTime += float64(l.slow) * elapsed
	violating := float64(l.restarting + l.queued + l.slow)
	if waiting := float64(l.restarting + l.queued); waiting > 0 && l.running > 0 && l.promise != nil && e.workloads[workload].LoadBalanced {
		violating, l.covered = violating-waiting, l.covered+waiting*elapsed
	}
	if violating > l.mostAtOnce.value {
		l.mostAtOnce = peak{violating, from}
	}
	if due > 0 && l.promise != nil && e.demandOf(workload).slowAt > 0 {
		l.judge(from, e.now, e.plan.Settings.SLAWindow.Seconds(), windowTimes{violating, due})
		if violating > 0 && e.detail != nil {
			l.foldHeat(e.detail.HeatGrid, from, e.now, violating)
		}
	}
	return l
}

// judge adds a span, in which the given numbers of replicas were violating and due, to its windows.
func (l *ledger) judge(from, to, length float64, replicas windowTimes) {
	add := func(window, seconds float64) {
		if window != l.window {
			l.window, l.inWindow = window, windowTimes{}
		}
		l.inWindow.violated += replicas.violated * seconds
		l.inWindow.due += replicas.due * seconds
		if l.most.due = max(l.most.due, l.inWindow.due); l.inWindow.violated > l.most.violated*(1+1e-12) {
			l.most.violated, l.worstWindow = l.inWindow.violated, window
		}
	}
	first, last := math.Floor(from/length), math.Floor(to/length)
	if first == last {
		add(first, to-from)
		return
	}
	add(first, (first+1)*length-from)
	if last > first+1 { // the whole windows between are all alike
		add(first+1, length)
	}
	add(last, to-last*length)
}

func (l *ledger) foldHeat(g Grid, from, to, violating float64) {
	if l.heat == nil {
		l.heat = make([]float32, g.Len)
	}
	first, end := g.buckets(from, to)
	for i := first; i < end; i++ {
		l.heat[i] += float32(violating * max(0, min(to, float64(i+1)*g.Step)-max(from, float64(i)*g.Step)))
	}
}

// violated is the replica-seconds that count against an SLA.
func (l *ledger) violated() float64 { return max(0, l.restartWait+l.queueWait-l.covered) + l.slowTime }
