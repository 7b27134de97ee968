package sim

import (
	"slices"

	"headroom/planner"
)

// changeHosts applies the deliveries, retirements and events of this instant.
func (e *engine) changeHosts() {
	for e.reached(e.hostRows.next()) {
		row := &e.plan.HostRows[e.hostRows.take()]
		e.restate([]planner.HostRange{{First: row.First, Count: row.Count}}, func(*host) {})
	}
	for e.reached(e.eventStarts.next()) {
		event := e.eventStarts.take()
		e.restate(e.plan.Events[event].Hosts, func(h *host) { h.events = append(h.events, event) })
	}
	for e.reached(e.eventEnds.next()) {
		event := e.eventEnds.take()
		e.restate(e.plan.Events[event].Hosts, func(h *host) { h.events = slices.DeleteFunc(h.events, func(in int32) bool { return in == event }) })
	}
	if len(e.restateHosts.list) == 0 {
		return
	}
	slices.Sort(e.restateHosts.list)
	for _, index := range e.restateHosts.list {
		e.setState(&e.hosts[index], e.stateOf(&e.hosts[index]))
	}
	for _, index := range e.changedPools.list {
		p := &e.pools[index]
		if p.sales.Sellable = p.Sellable(p.capacity); e.detail != nil {
			e.detail.losses.note(p, e.now)
		}
	}
	e.restateHosts.clear()
	e.reviewTerrains()
	e.breakGangs()
}

func (e *engine) restate(ranges []planner.HostRange, change func(*host)) {
	for _, r := range ranges {
		for index := r.First; index < r.First+r.Count; index++ {
			change(&e.hosts[index])
			e.restateHosts.add(int32(index))
		}
	}
}

func (e *engine) stateOf(h *host) planner.HostState {
	switch {
	case !e.reached(seconds(h.row.From)) || e.reached(seconds(h.row.Until)):
		return planner.Decommissioned
	case len(h.events) > 0:
		return e.plan.Events[slices.Max(h.events)].State
	}
	return h.row.State
}

func (e *engine) setState(h *host, state planner.HostState) {
	if state == h.state {
		return
	}
	wasUp := h.state.Up()
	if !state.Up() {
		e.followHost(h, false)
		for _, v := range e.inEvictionOrder(h) {
			e.evict(v.replica, planner.HostDown, none)
		}
		e.evictBorrowers(h, state)
	}
	e.accrue(h)
	if h.state == planner.Active || state == planner.Active {
		var times int64 = 1
		if state != planner.Active {
			times = -1
		}
		if h.pool.capacity.Add(&h.row.Capacity, times); e.detail != nil {
			e.detail.losses.tally.Add(h.row, int(times))
		}
		for _, r := range h.residents {
			s := e.workloads[r.workload].shape
			h.pool.sales.Record(&s.charge, s.tier, times)
		}
		e.recountLoans(h, times)
		e.freeHost(h) // an oversold host that stops counting frees its pool too
	}
	if h.state == planner.Decommissioned {
		e.countOwned(h, 1)
	} else if state == planner.Decommissioned {
		e.countOwned(h, -1)
	}
	if h.state = state; state.Up() && !wasUp {
		e.followHost(h, true)
	}
	h.reindex()
	e.useChanged(h)
	e.fragments.resold.add(h.index)
	e.changedHosts.add(h.index)
	e.changedPools.add(h.pool.index)
}
