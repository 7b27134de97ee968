package sim

import (
	"iter"
	"unsafe"

	"headroom/planner"
)

// Trail is where each replica went in one replay. A closer look follows it, and so need not search
// for any host or share those that it does not look at.
type Trail struct {
	Plan *planner.Plan

	steps     []step
	instants  []trailInstant // those with steps
	holds     []hold         // of the steps that have one, in order
	evictions []eviction
	grid      Grid // of a watch
}

// step is a replica's change of state or, if it was running already, of host.
type step struct {
	replica, host int32
	state         replicaState
	slots         uint8
	hasHold       bool
}

// hold is the rest of a step onto a host. Most need none: they take no device, and start there and then.
type hold struct {
	devices uint64
	started float64
}

type trailInstant struct {
	time  float64
	first int // step
}

// startTrail keeps none where there are machines, whose insides a trail does not hold.
func (e *engine) startTrail() {
	if !e.anyMachines {
		e.trail = &Trail{Plan: e.plan, steps: make([]step, 0, 3*len(e.replicas)), grid: e.watchGrid()}
	}
}

func (e *engine) closeTrail() *Trail {
	if e.trail != nil {
		e.trail.evictions = e.evictions
	}
	return e.trail
}

// noteArrival adds the step of a replica that has just come to its host.
func (e *engine) noteArrival(id int32) {
	if t, r := e.trail, &e.replicas[id]; t != nil {
		s := step{replica: id, host: r.host, state: running, slots: r.slots, hasHold: r.devices != 0 || r.since != e.now}
		if t.add(e.now, s); s.hasHold {
			t.holds = append(t.holds, hold{r.devices, r.since})
		}
	}
}

func (t *Trail) add(now float64, s step) {
	if last := len(t.instants) - 1; last < 0 || t.instants[last].time != now {
		t.instants = append(t.instants, trailInstant{now, len(t.steps)})
	}
	t.steps = append(t.steps, s)
}

// Bytes is the memory that the trail holds. A nil one holds none.
func (t *Trail) Bytes() int {
	if t == nil {
		return 0
	}
	return bytesIn(t.steps) + bytesIn(t.instants) + bytesIn(t.holds) + bytesIn(t.evictions)
}

func bytesIn[T any](list []T) int { return cap(list) * int(unsafe.Sizeof(list[0])) }

// footprint is a step with its time and its hold.
type footprint struct {
	step
	hold
	time float64
}

// until yields the steps of the instants before a time.
func (t *Trail) until(time float64) iter.Seq[footprint] {
	return func(yield func(footprint) bool) {
		holds := t.holds
		for i, at := range t.instants {
			end := len(t.steps)
			if i+1 < len(t.instants) {
				end = t.instants[i+1].first
			}
			if at.time >= time {
				return
			}
			for _, s := range t.steps[at.first:end] {
				f := footprint{s, hold{started: at.time}, at.time}
				if s.hasHold {
					f.hold, holds = holds[0], holds[1:]
				}
				if !yield(f) {
					return
				}
			}
		}
	}
}
