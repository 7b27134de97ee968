package sim

import (
	"cmp"
	"slices"

	"headroom/planner"
	"headroom/planner/bulk"
)

// entry is something that happens to an index at a time.
type entry struct {
	time  float64
	index int32
}

// agenda is entries in time order, consumed from the front.
type agenda struct{ entries []entry }

func (a *agenda) next() float64 {
	if len(a.entries) == 0 {
		return never
	}
	return a.entries[0].time
}

func (a *agenda) take() int32 {
	index := a.entries[0].index
	a.entries = a.entries[1:]
	return index
}

func (a *agenda) schedule(time float64, index int) {
	if time != never {
		a.entries = append(a.entries, entry{time, int32(index)})
	}
}

func (a *agenda) sort() {
	slices.SortFunc(a.entries, func(x, y entry) int {
		if x.time != y.time {
			return cmp.Compare(ordered(x.time), ordered(y.time))
		}
		return int(x.index - y.index)
	})
}

// calendar is what is to happen at known times.
type calendar struct {
	starts, ends agenda // runs
	restarts     agenda // replicas; the delay is fixed, so they are added in time order
	hostRows     agenda // deliveries and retirements
	eventStarts  agenda
	eventEnds    agenda

	fallenDue    []int32 // runs, in this instant
	homing       []int32 // replicas that fell due in this instant and name their host
	finishing    []int32 // runs
	restateHosts markSet
}

func (c *calendar) nextOnCalendar() float64 {
	return min(c.starts.next(), c.ends.next(), c.restarts.next(), c.hostRows.next(), c.eventStarts.next(), c.eventEnds.next())
}

func (e *engine) compileCalendar() {
	e.starts.entries = bulk.Make[entry](len(e.runs))[:0]
	for i := range e.runs {
		w := &e.workloads[e.runs[i].workload]
		e.starts.schedule(w.RunStart(int(e.runs[i].number)).Seconds(), i)
		e.ends.schedule(seconds(w.End), i)
	}
	for i, row := range e.plan.HostRows {
		e.hostRows.schedule(seconds(row.From), i)
		e.hostRows.schedule(seconds(row.Until), i)
	}
	for i, event := range e.plan.Events {
		e.eventStarts.schedule(seconds(event.Time), i)
		e.eventEnds.schedule(seconds(event.Until), i)
	}
	for _, a := range []*agenda{&e.starts, &e.ends, &e.hostRows, &e.eventStarts, &e.eventEnds} {
		a.sort()
	}
	e.restateHosts = newMarkSet(len(e.hosts))
}

// endServices finishes every replica of each service at its end, whether or not it ran.
func (e *engine) endServices() {
	for e.reached(e.ends.next()) {
		index := e.ends.take()
		r := &e.runs[index]
		for id := r.first; id < r.first+r.unfinished; id++ {
			e.become(id, finished)
		}
		r.unfinished = 0
		e.finishRun(index)
	}
}

// finishRun lets the runs that are after this one go ahead. One without replicas finishes in turn.
func (e *engine) finishRun(index int32) {
	e.finishing = append(e.finishing, index)
	for len(e.finishing) > 0 {
		index := swapRemove(&e.finishing, int32(len(e.finishing)-1))
		r := &e.runs[index]
		if r.over {
			continue
		}
		r.over = true
		e.logFinish(index)
		e.ledgers[r.workload].runsOver++
		e.ledgers[r.workload].lastFinish = e.now
		leader := &e.workloads[r.workload]
		if !leader.isFollowed {
			continue
		}
		for _, f := range e.followers.of(r.workload) {
			follower := &e.workloads[f]
			first, end := follower.firstRun, follower.firstRun+int32(follower.Runs)
			if leader.Every != planner.Never { // run for run
				first, end = first+r.number, min(end, first+r.number+1)
			}
			for next := first; next < end; next++ {
				if e.release(next) {
					e.finishing = append(e.finishing, next)
				}
			}
		}
	}
}

// release notes that a run awaits one thing fewer. It reports whether that finishes it, as falling
// due does for a run without replicas.
func (e *engine) release(index int32) bool {
	r := &e.runs[index]
	if r.awaits--; r.awaits > 0 || r.over {
		return false
	}
	if e.workloads[r.workload].perRun == 0 {
		return true
	}
	e.fallenDue = append(e.fallenDue, index)
	return false
}

// admitDue queues the replicas that fall due, and starts those that name their host.
func (e *engine) admitDue() {
	for e.reached(e.starts.next()) {
		if index := e.starts.take(); e.release(index) {
			e.finishRun(index)
		}
	}
	for _, index := range e.fallenDue {
		e.scale(index)
	}
	e.fallenDue = e.fallenDue[:0]
	if len(e.homing) == 0 {
		return
	}
	slices.SortFunc(e.homing, func(a, b int32) int {
		return cmp.Or(cmp.Compare(e.replicas[a].workload, e.replicas[b].workload), cmp.Compare(a, b))
	})
	for _, id := range e.homing {
		if e.cancelled() {
			break
		}
		h, s := e.fetchHost(e.homeOf(id).index), e.workloads[e.replicas[id].workload].shape
		if e.start(id, h); h.memoryUse > h.memoryCeiling || h.reclaimer != nil || e.memoryNow(s) > s.memoryLimit {
			e.memoryHosts.add(h.index)
		}
	}
	e.homing = e.homing[:0]
	e.evictForMemory()
}

// homeOf returns the host that a replica runs on today, or nil.
func (e *engine) homeOf(id int32) *host {
	if w := &e.workloads[e.replicas[id].workload]; w.hasHomes {
		if index := e.plan.HostOf(w.Workload, e.number(id)-1); index != planner.None {
			return &e.hosts[index]
		}
	}
	return nil
}

// scale makes due the replicas of a run that its replicas curve includes, and stops the rest.
func (e *engine) scale(index int32) {
	r := &e.runs[index]
	if r.over || r.awaits > 0 {
		return
	}
	w := &e.workloads[r.workload]
	wanted := w.perRun
	if w.scales {
		wanted = int32(w.ReplicasDue(e.levels[curveSlot(w.ReplicasCurve)]))
	}
	if l := &e.ledgers[r.workload]; l.promise != nil && l.availability != nil {
		e.settle(r.workload).availability.fellDue = true
	}
	if w.shape.perHost {
		e.scalePerHost(r)
		return
	}
	goesHome := !w.shape.isGang || e.gangGoesHome(r, wanted)
	for ; r.included > wanted; r.included-- {
		e.become(r.first+r.included-1, notDue)
	}
	for ; r.included < wanted; r.included++ {
		e.fallDue(r.first+r.included, goesHome)
	}
}

func (e *engine) fallDue(id int32, goesHome bool) {
	replica := &e.replicas[id]
	switch home := e.homeOf(id); {
	case goesHome && !replica.wasDue && home != nil && home.state.Up():
		e.homing = append(e.homing, id)
	case e.reached(replica.since):
		e.become(id, queued)
	default:
		e.become(id, restarting)
	}
	replica.wasDue = true
}

// queueRestarted queues the evicted replicas whose delay has passed.
func (e *engine) queueRestarted() {
	for e.reached(e.restarts.next()) {
		if id := e.restarts.take(); e.replicas[id].state == restarting && e.reached(e.replicas[id].since) {
			e.become(id, queued)
		}
	}
}
