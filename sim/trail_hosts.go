package sim

import (
	"context"
	"slices"

	"headroom/planner"
)

// watch plays one host alone.
func (t *Trail) watch(ctx context.Context, watch Watch, progress func(share float64)) *HostWatch {
	e := compile(ctx, t.Plan, Options{})
	e.startWatch(watch, t.grid)
	h, w, followed := &e.hosts[watch.Host], &e.workers[0], make([]bool, len(e.hosts))
	followed[h.index] = true
	e.retrace(t, followed, progress, func() {
		if e.changedHosts.has(h.index) || e.memoryHosts.has(h.index) {
			e.measureMemory(h, w)
			e.useChanged(h)
			e.measureSpares()
			e.share(h, w)
			w.fileSpells()
		}
	})
	e.now = e.horizon
	e.foldWatch()
	return e.watch
}

// exposure plays only the hosts that a workload ran on. It is nil unless that has a sensitivity.
func (t *Trail) exposure(ctx context.Context, probe *Probe, progress func(share float64)) *Exposure {
	if t.Plan.Workloads[probe.Workload].Sensitivity == planner.None {
		return nil
	}
	e := compile(ctx, t.Plan, Options{})
	e.startMeter(probe)
	own, followed := e.replicasOf(func(index int32) bool { return index == e.meter.workload }), make([]bool, len(e.hosts))
	for _, s := range t.steps {
		if own[s.replica] && s.state == running {
			followed[s.host] = true
		}
	}
	e.retrace(t, followed, progress, func() {
		for _, index := range e.changedHosts.list {
			e.expose(index)
		}
	})
	return e.exposure()
}

// replicasOf marks, by replica, those of some workloads.
func (e *engine) replicasOf(among func(workload int32) bool) []bool {
	marked := make([]bool, len(e.replicas))
	for _, r := range e.runs {
		if among(r.workload) {
			for n := range e.workloads[r.workload].perRun {
				marked[r.first+n] = true
			}
		}
	}
	return marked
}

// retrace plays to the horizon with only the replicas that bear on some hosts, and calls read at
// the end of each instant.
func (e *engine) retrace(t *Trail, followed []bool, progress func(share float64), read func()) {
	steps := e.stepsOn(t, followed)
	for instants := 0; !e.cancelled(); instants++ {
		for ; len(steps) > 0 && e.reached(steps[0].time); steps = steps[1:] {
			e.repeat(&steps[0])
		}
		e.changeHosts()
		e.changeCurves()
		e.divideLoads()
		read()
		e.changedHosts.clear()
		e.memoryHosts.clear()
		next := min(e.hostRows.next(), e.eventStarts.next(), e.eventEnds.next(), e.nextPoints.earliest(), e.trafficTimes.next())
		if len(steps) > 0 {
			next = min(next, steps[0].time)
		}
		if e.look(next); next > e.horizon-instant {
			return
		}
		if e.now = next; progress != nil && instants%16 == 0 {
			progress(e.now / e.horizon)
		}
	}
}

// stepsOn picks the steps onto and off some hosts, and all those of services that divide their load,
// since each of their replicas moves the load on the rest. A replica that is left out counts as not due.
func (e *engine) stepsOn(t *Trail, followed []bool) (steps []footprint) {
	divides := e.replicasOf(func(index int32) bool { return e.workloads[index].dividesLoad })
	present := slices.Clone(divides)
	for f := range t.until(e.horizon) {
		arrives := f.state == running && followed[f.host]
		if !arrives && !present[f.replica] {
			continue
		}
		if !divides[f.replica] {
			if present[f.replica] = arrives; !arrives {
				f.state = notDue
			}
		}
		steps = append(steps, f)
	}
	return steps
}

func (e *engine) repeat(f *footprint) {
	r := &e.replicas[f.replica]
	if f.state != running {
		e.become(f.replica, f.state)
		return
	}
	if r.state == running {
		e.leaveHost(f.replica)
	} else {
		e.become(f.replica, running)
	}
	r.since, r.devices, r.slots = f.started, f.devices, f.slots
	e.sit(f.replica, &e.hosts[f.host])
	e.settleIn(f.replica, &e.hosts[f.host])
}
