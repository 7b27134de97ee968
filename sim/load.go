package sim

import "headroom/planner"

// loads is the work offered to services whose replicas divide it among them: those that answer
// calls, and those that are load balanced. Each has a curve slot of its own, which holds the load on
// one of its running replicas.
type loads struct {
	trafficTimes agenda    // the starts and ends of traffic rows
	qps          []float64 // by traffic row
	calls        []float64 // a second, by workload
	staleGraphs  markSet
	staleLoads   markSet // workloads
}

// divides reports whether a service that divides its load spreads one of its curves over the replicas that run.
func (w *workload) divides(role int, curve int32) bool {
	return role == forLoad || role != forMemory && curve != constant && !w.Answers()
}

// compileLoads gives each such service its slot, after the plan's curves.
func (e *engine) compileLoads() {
	plan := e.plan
	e.loads = loads{
		qps: make([]float64, len(plan.Traffic)), calls: make([]float64, len(e.workloads)*min(1, len(plan.CallGraphs))),
		staleGraphs: newMarkSet(len(plan.CallGraphs)), staleLoads: newMarkSet(len(e.workloads)),
	}
	for i := range e.workloads {
		if w := &e.workloads[i]; w.dividesLoad {
			for role, slot := range w.curveSlots() {
				if w.divides(role, slot) {
					e.uses[slot].balanced = append(e.uses[slot].balanced, int32(i))
					e.demandList[w.demand].curves[role] = int32(len(e.levels))
					e.levels, e.uses = append(e.levels, 0), append(e.uses, curveUse{})
				}
			}
			e.staleLoads.add(int32(i))
		}
	}
	for i, row := range plan.Traffic {
		use := &e.uses[curveSlot(row.Curve)]
		use.traffic = append(use.traffic, int32(i))
		e.trafficTimes.schedule(seconds(row.Start), i)
		e.trafficTimes.schedule(seconds(row.End), i)
	}
	e.trafficTimes.sort()
}

// loadCurveChanged follows a curve to the services and the traffic that it scales.
func (e *engine) loadCurveChanged(use *curveUse) {
	for _, workload := range use.balanced {
		e.staleLoads.add(workload)
	}
	for _, row := range use.traffic {
		e.setTraffic(row)
	}
}

func (e *engine) setTraffic(index int32) {
	row := &e.plan.Traffic[index]
	if e.qps[index] = 0; e.reached(seconds(row.Start)) && !e.reached(seconds(row.End)) {
		e.qps[index] = row.QPS * e.levels[curveSlot(row.Curve)]
	}
	e.script.SetRate(index, e.now, e.qps[index])
	e.staleGraphs.add(e.workloads[row.Service].CallGraph)
}

// replicasChanged notes that a replica of a service that divides its load has changed state.
func (e *engine) replicasChanged(workload int32) {
	e.staleLoads.add(workload)
	if graph := e.workloads[workload].CallGraph; graph != planner.None && e.ledgers[workload].running <= 1 {
		e.staleGraphs.add(graph) // it may have come up or gone down, and its calls with it
	}
}

// divideLoads brings the slots up to date with the traffic and with who is running.
func (e *engine) divideLoads() {
	for e.reached(e.trafficTimes.next()) {
		e.setTraffic(e.trafficTimes.take())
	}
	for _, index := range e.staleGraphs.list {
		g := &e.plan.CallGraphs[index]
		e.plan.CountCalls(g, e.calls, func(row int32) float64 { return e.qps[row] }, func(service int32) bool { return e.ledgers[service].running > 0 })
		for _, service := range g.Services {
			e.staleLoads.add(service)
		}
	}
	e.staleGraphs.clear()
	for _, index := range e.staleLoads.list {
		for role, curve := range e.workloads[index].curveSlots() {
			if e.workloads[index].divides(role, curve) {
				e.setLoad(role, e.demandOf(index).curves[role], e.loadOn(index, curve))
			}
		}
		if e.workloads[index].Answers() {
			e.restaged.add(index)
		}
	}
	e.staleLoads.clear()
}

func (e *engine) setLoad(role int, slot int32, load float64) {
	if load == e.levels[slot] {
		return
	}
	e.levels[slot] = load
	for _, f := range e.uses[slot].followers[role] {
		if e.changedHosts.add(f.host); e.reclaims && role == forLoad {
			h := &e.hosts[f.host]
			e.useChanged(h)
			h.loadChanged()
		}
	}
}

// loadOn is the load on each running replica. With none running, it is what each would have if all
// that are due ran.
func (e *engine) loadOn(index, curve int32) float64 {
	w, l := &e.workloads[index], &e.ledgers[index]
	due := l.running + l.restarting + l.queued
	sharing := l.running
	if sharing == 0 {
		sharing = max(1, due)
	}
	if w.Answers() {
		return w.LoadOf(e.calls[index], int(sharing))
	}
	return e.levels[curve] * (float64(max(1, due)) / float64(sharing))
}
