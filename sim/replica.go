package sim

import (
	"math"

	"headroom/planner"
)

type replicaState uint8

const (
	notDue replicaState = iota
	restarting
	queued
	running
	finished
	stateCount
)

// replica is one copy of a workload, in one run.
type replica struct {
	run, workload int32
	host          int32
	seat          int32        // among its host's residents
	curveSeats    [roles]int32 // among the followers of each of its curves
	state         replicaState
	wasDue        bool
	homeless      bool    // its host went down, and it may restart past the ratios
	evicted       bool    // when it last stopped running
	slots         uint8   // of its MIG instance
	since         float64 // when it started or, once evicted, when it may queue again
	workLeft      float64 // seconds; of a running task, right only while its rate is 0
	devices       uint64
}

// number is the replica's number as results give it, from 1 and on through the runs.
func (e *engine) number(id int32) int {
	r := &e.runs[e.replicas[id].run]
	return int(r.number*e.workloads[r.workload].perRun + id - r.first + 1)
}

// become moves a replica to a state, and keeps its host, the queue and the ledger in step.
func (e *engine) become(id int32, state replicaState) {
	r := &e.replicas[id]
	s := e.workloads[r.workload].shape
	if s.inVM {
		e.becomeInVM(id, state)
		return
	}
	switch r.state {
	case running:
		r.evicted = state == restarting
		if e.left != nil {
			delete(e.left, id)
		}
		if e.leaveHost(id); e.demandOf(r.workload).answers {
			e.noteStop(id, state == restarting)
		}
	case queued:
		e.dequeue(id, s)
	}
	if e.enter(r.workload, r.state, state); e.workloads[r.workload].dividesLoad {
		e.replicasChanged(r.workload)
	}
	if e.logged != nil {
		e.logMove(r.run, r.state, state)
	}
	if r.state = state; state == queued {
		e.enqueue(id, s)
	}
	if e.trail != nil && state != running {
		e.trail.add(e.now, step{replica: id, state: state})
	}
}

// start runs a replica on a host, without any check.
func (e *engine) start(id int32, h *host) {
	e.become(id, running)
	e.settleOn(id, h)
	e.noteArrival(id)
}

// settleOn puts a running replica on a host.
func (e *engine) settleOn(id int32, h *host) {
	r := &e.replicas[id]
	r.homeless, h.unmeasured = false, h.unmeasured|e.workloads[r.workload].Unmeasured
	if e.workloads[r.workload].shape.traits.Shuns()&h.present() != 0 {
		e.recordConflicts(r.workload, h)
	}
	e.takeSeat(id, h)
	e.settleIn(id, h)
}

// settleIn counts in a replica that has its seat.
func (e *engine) settleIn(id int32, h *host) {
	r := &e.replicas[id]
	s := e.workloads[r.workload].shape
	if r.workLeft == 0 { // it finishes even where it gets no CPU
		h.stays[r.seat].finishAt = e.now
	}
	e.follow(id)
	if e.charge(r, h, 1); e.demandOf(r.workload).varies {
		e.boot(id, h)
	}
	if s.skew != nil {
		e.skewChanged(s)
	}
}

// takeSeat makes a replica a resident of a host, and gives it its devices there.
func (e *engine) takeSeat(id int32, h *host) {
	r := &e.replicas[id]
	r.since, r.devices, r.slots = e.now, 0, 0
	if s := e.workloads[r.workload].shape; !s.remote || e.machineOf(id).gpuHost == nil {
		r.devices = e.devicesFor(s, h)
		r.slots = slotsFor(s, h, r.devices)
	}
	e.sit(id, h)
}

// sit makes a replica a resident of a host, with the devices that it has.
func (e *engine) sit(id int32, h *host) {
	r := &e.replicas[id]
	r.host, r.seat = h.index, int32(len(h.residents))
	h.residents, h.stays = append(h.residents, resident{workload: r.workload, demand: e.workloads[r.workload].demand, replica: id}), append(h.stays, stay{finishAt: never, devices: r.devices})
}

func (e *engine) leaveSeat(r *replica, h *host) {
	swapRemove(&h.stays, r.seat)
	e.replicas[swapRemove(&h.residents, r.seat).replica].seat = r.seat
}

func (e *engine) leaveHost(id int32) {
	r := &e.replicas[id]
	h := &e.hosts[r.host]
	if h.residents[r.seat].culprit != 0 {
		e.setCulprit(h, int(r.seat), 0).file()
		e.countSlow(r.workload, -1)
	}
	e.leaveSeat(r, h)
	e.unfollow(id)
	if e.charge(r, h, -1); e.demandOf(r.workload).varies {
		e.halt(id)
	}
	e.freeHost(h)
	s := e.workloads[r.workload].shape
	if s.quota != nil {
		e.freeQuota(s.quota)
	}
	if s.skew != nil {
		e.skewChanged(s)
	}
}

// charge counts a replica in, or with times at -1 out of, its host, pool and quota.
func (e *engine) charge(r *replica, h *host, times int64) {
	w := &e.workloads[r.workload]
	s, use := w.shape, e.memoryNow(w.shape)
	h.count(s, use, r.devices, r.slots, times)
	cpu, memory := s.scored()
	h.scoredCPU, h.scoredMem = h.scoredCPU+cpu*times, h.scoredMem+memory*times
	if r.devices != 0 {
		h.gpuUsers += int32(times)
	}
	d := &e.demandList[w.demand]
	if d.network > 0 {
		h.networkUsers += int32(times)
	}
	h.intricate += int32(oneIf(d.intricate)) * int32(times)
	if d.answers {
		h.answerers, h.largestCap = h.answerers+int32(times), 0
	}
	if len(h.bands) > 0 {
		h.bands[s.band].add(new(roomOf(&s.charge, use)), times)
		s.pool.inBand[s.band] += int32(times)
	}
	if w.countOn(h, int32(times)); w.spreads {
		e.countInDomain(w, h, int32(times))
	}
	if s.skew != nil {
		s.skew.count(h, int32(times))
	}
	if h.state == planner.Active {
		s.pool.sales.Record(&s.charge, s.tier, times)
	}
	if s.quota != nil {
		s.quota.used.Add(&s.request, times)
		e.changedQuota.add(s.quota.index)
	}
	if s.profile != nil {
		e.residentsChanged(h)
	}
	if m := e.meter; m != nil && m.workload == r.workload {
		m.replicas[h.index] += int32(times)
	}
	if e.margins != nil {
		e.margins.resold.add(h.index)
	}
	if e.tenancy != nil {
		e.tenancy.count(e, r, h, times)
	}
	h.calm, h.linedUp = false, false
	h.reindex()
	e.useChanged(h)
	e.fragments.resold.add(h.index)
	e.changedHosts.add(h.index)
}

// evict stops a running replica, which then waits out the restart delay. by is the workload that
// preempted it, or none.
func (e *engine) evict(id int32, reason planner.EvictionReason, by int32) {
	r := &e.replicas[id]
	if w := &e.workloads[r.workload]; w.IsTask() {
		work, kept := seconds(w.Duration), 0.0
		done := work - e.workLeft(id, &e.hosts[r.host].stays[r.seat])
		if w.Checkpoint != planner.Never {
			kept = math.Floor((done+instant)/w.Checkpoint.Seconds()) * w.Checkpoint.Seconds()
		}
		r.workLeft = max(0, work-kept)
		e.lostWork += max(0, done-kept)
	}
	h := &e.hosts[r.host]
	e.evictions = append(e.evictions, eviction{
		time: e.now, replica: id, host: r.host, by: by, reason: reason, state: e.stateOf(h), use: e.memoryOf(e.demandOf(r.workload)), hostUse: h.memoryUse,
	})
	e.ledgers[r.workload].evictions++
	e.become(id, restarting)
	if e.delay(id); reason == planner.HostDown {
		e.noteHomeless(id)
	}
	if run := &e.runs[r.run]; e.workloads[r.workload].Gang && !run.broken {
		run.broken, e.brokenGangs = true, append(e.brokenGangs, r.run)
	}
}

// delay keeps a replica out of the queue for the restart delay.
func (e *engine) delay(id int32) {
	r := &e.replicas[id]
	r.since = e.now + e.plan.Settings.RestartDelay.Seconds()
	e.restarts.entries = append(e.restarts.entries, entry{r.since, id})
}

func (e *engine) workLeft(id int32, s *stay) float64 {
	if s.rate == 0 {
		return e.replicas[id].workLeft
	}
	return (s.finishAt - e.now) * s.rate
}

// finishTasks finishes every task whose work is done.
func (e *engine) finishTasks() {
	e.endSteps()
	for e.reached(e.finishes.earliest()) {
		index := e.finishes.first()
		h := e.fetchHost(index)
		e.finishes.set(index, never) // sharing the host again sets it
		for i := len(h.residents) - 1; i >= 0; i-- {
			if e.reached(h.stays[i].finishAt) {
				r := h.residents[i]
				e.fetchReplica(r.replica, r.workload)
				e.finishTask(r.replica)
			}
		}
	}
}

func (e *engine) finishTask(id int32) {
	e.become(id, finished)
	index := e.replicas[id].run
	r := &e.runs[index]
	if e.workloads[r.workload].hasDeadline && !(e.now < e.deadline(r)+instant) {
		e.ledgers[r.workload].missedDeadlines++
	}
	e.tasksFinished, e.makespan = e.tasksFinished+1, e.now
	if r.unfinished--; r.unfinished == 0 {
		e.finishRun(index)
	}
}

func (e *engine) deadline(r *run) float64 {
	return r.chainStart + seconds(e.workloads[r.workload].Deadline)
}
