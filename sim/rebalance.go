package sim

import (
	"cmp"
	"math"
	"slices"

	"headroom/planner"
)

// rebalancing is the pools that rebalance, and what they have moved.
type rebalancing struct {
	balancers []*balancer
	strains   []strain          // by host
	left      map[int32][]int32 // by running replica: the hosts that it has been moved off
	moved     []Move
}

// balancer makes one pool's checks. It skips those that nothing has changed for.
type balancer struct {
	pool      *pool
	every     float64
	checked   float64 // the number of the last check that was due
	unsettled bool
}

// strain is what a host's replicas want of its CPU and memory.
type strain struct {
	wanted, limit planner.Spare
	capacity      [planner.SpareKinds]float64 // this and the speed are the host's, kept where a search finds them in the cache
	speed         float64
	stale         bool
	wasOver       bool // at the end of the last check
}

func (s *strain) isOver() bool {
	return s.wanted[planner.CPU] > s.limit[planner.CPU] || s.wanted[planner.Memory] > s.limit[planner.Memory]
}

func (s *strain) load(k planner.Kind) float64 { return float64(s.wanted[k]) / s.capacity[k] }

// Move is one replica taken to another host without stopping.
type Move struct {
	Time     float64 `json:"time_s"`
	Workload string  `json:"workload"`
	Replica  int     `json:"replica"`
	From     string  `json:"from"`
	To       string  `json:"to"`
	Reason   string  `json:"reason"`    // the kind in which the first host was overloaded
	FromLoad float64 `json:"from_load"` // wanted ÷ capacity in that kind, before the move
	ToLoad   float64 `json:"to_load"`   // the same of the second host, after it
}

func (e *engine) compileBalancers() {
	e.moved = []Move{}
	for i := range e.pools {
		p := &e.pools[i]
		if !p.Rebalance.On {
			continue
		}
		if e.strains == nil {
			e.strains, e.left = make([]strain, len(e.hosts)), map[int32][]int32{}
		}
		p.balancer = &balancer{pool: p, every: p.Rebalance.After.Seconds(), checked: -1}
		e.balancers = append(e.balancers, p.balancer)
		for _, index := range p.hosts {
			h, s := &e.hosts[index], &e.strains[index]
			for k := range s.limit {
				s.limit[k], s.capacity[k], s.speed = p.Rebalance.Above.Floor(h.row.Capacity[k]), h.capacity[k], h.speed
			}
		}
	}
}

// nextCheck is when some pool next has a check worth making.
func (e *engine) nextCheck() float64 {
	next := never
	for _, b := range e.balancers {
		if b.unsettled {
			next = min(next, (b.checked+1)*b.every)
		}
	}
	return next
}

// rebalance makes the checks of this instant, and reports whether anything moved.
func (e *engine) rebalance() bool {
	if len(e.balancers) == 0 {
		return false
	}
	e.divideLoads()
	e.noteStrains()
	before := len(e.moved)
	for _, b := range e.balancers {
		if number := math.Floor((e.now + instant) / b.every); number > b.checked {
			if b.checked = number; b.unsettled && e.now < number*b.every+instant {
				e.check(b)
			}
		}
	}
	return len(e.moved) > before
}

// noteStrains must come before changedHosts is cleared.
func (e *engine) noteStrains() {
	for i := 0; e.strains != nil && i < len(e.changedHosts.list); i++ {
		if h := &e.hosts[e.changedHosts.list[i]]; h.pool.balancer != nil {
			e.strains[h.index].stale, h.pool.balancer.unsettled = true, true
		}
	}
}

func (e *engine) check(b *balancer) {
	var overloaded []*host
	for _, index := range b.pool.hosts {
		h, s := &e.hosts[index], &e.strains[index]
		if s.stale {
			s.wanted, s.stale = planner.Spare{}, false
			for _, r := range h.residents {
				s.wanted.Add(new(e.strainOf(r.workload, h)), 1)
			}
		}
		if h.state == planner.Active && s.wasOver && s.isOver() {
			overloaded = append(overloaded, h)
		}
	}
	if overloaded != nil {
		x, measuredAt := relief{engine: e}, len(e.moved)
		x.measureSlack(b.pool)
		for _, h := range overloaded {
			for moved := true; moved; {
				moved = e.strains[h.index].isOver() && !e.cancelled() && x.moveOneOff(h)
			}
			if len(e.moved) > measuredAt { // a move can only add slack to the host that it leaves
				x.measureSlack(b.pool)
				measuredAt = len(e.moved)
			}
		}
	}
	b.unsettled = false
	for _, index := range b.pool.hosts {
		s := &e.strains[index]
		over := e.hosts[index].state == planner.Active && s.isOver()
		b.unsettled, s.wasOver = b.unsettled || over && !s.wasOver, over
	}
}

// strainOf is what a replica of a workload would want of a host.
func (e *engine) strainOf(workload int32, h *host) planner.Spare {
	return e.demandOn(e.demandOf(workload), 1/h.speed)
}

// relief is the moves of one check.
type relief struct {
	*engine
	slack   planner.Spare // the most that any active host has below its limits
	fastest *host
	movers  []mover
}

type mover struct {
	resident
	amount int64
}

func (x *relief) measureSlack(p *pool) {
	x.slack, x.fastest = planner.Spare{}, nil
	for _, index := range p.hosts {
		if h, s := &x.hosts[index], &x.strains[index]; h.state == planner.Active && !s.isOver() {
			for k := range x.slack {
				x.slack[k] = max(x.slack[k], s.limit[k]-s.wanted[k])
			}
			if x.fastest == nil || h.speed > x.fastest.speed {
				x.fastest = h
			}
		}
	}
}

// moveOneOff moves the replica that wants most of what a host is short of, of those that have somewhere to go.
func (x *relief) moveOneOff(from *host) bool {
	if x.fastest == nil {
		return false
	}
	kind, source := planner.CPU, &x.strains[from.index]
	if source.wanted[kind] <= source.limit[kind] {
		kind = planner.Memory
	}
	x.movers = x.movers[:0]
	for _, r := range from.residents {
		amount, least := x.strainOf(r.workload, from)[kind], x.strainOf(r.workload, x.fastest)
		if amount > 0 && x.workloads[r.workload].canMove() && least[planner.CPU] <= x.slack[planner.CPU] && least[planner.Memory] <= x.slack[planner.Memory] {
			x.movers = append(x.movers, mover{r, amount})
		}
	}
	slices.SortFunc(x.movers, func(a, b mover) int {
		return cmp.Or(cmp.Compare(b.amount, a.amount), cmp.Compare(a.workload, b.workload), cmp.Compare(a.replica, b.replica))
	})
	for _, m := range x.movers {
		to := x.destination(m.resident, from)
		if to == nil {
			continue
		}
		target, fromLoad := &x.strains[to.index], source.load(kind)
		source.wanted.Add(new(x.strainOf(m.workload, from)), -1)
		target.wanted.Add(new(x.strainOf(m.workload, to)), 1)
		x.moved = append(x.moved, Move{x.now, x.workloadOf(m.replica), x.number(m.replica), x.hostName(from.index), x.hostName(to.index),
			kind.String(), fromLoad, target.load(kind)})
		x.migrate(m.replica, from, to)
		return true
	}
	return false
}

func (w *workload) canMove() bool {
	return !w.PerHost && !w.HasTasks && w.Request[planner.GPU] == 0
}

// destination returns the host that would be least loaded with the replica, of those that fit it and stay within their limits.
func (x *relief) destination(r resident, from *host) (best *host) {
	s, lowest, left := x.workloads[r.workload].shape, never, x.left[r.replica]
	if s.skew != nil {
		s.skew.count(from, -1)
		defer s.skew.count(from, 1)
	}
	var speed float64
	var wants planner.Spare // on a host of that speed
	for _, index := range s.pool.hosts {
		h, after := &x.hosts[index], x.strains[index]
		if after.speed != speed {
			speed, wants = after.speed, x.strainOf(r.workload, h)
		}
		if after.wanted.Add(&wants, 1); after.isOver() {
			continue
		}
		if load := max(after.load(planner.CPU), after.load(planner.Memory)); load < lowest && !slices.Contains(left, index) && x.welcomes(s, h) {
			best, lowest = h, load
		}
	}
	return best
}

// welcomes reports whether a host fits a replica with no conflict, no soft taint, and no memory taken back from offline work.
func (e *engine) welcomes(s *shape, h *host) bool {
	return (s.filter == nil || e.admitted(s).has(h.leaf)) && e.fitsButForPolicy(s, h) && s.traits.Shuns()&h.present() == 0 && !s.deters(h) &&
		(h.reclaimer == nil || h.memoryUse+e.memoryNow(s) <= h.reclaimer.EvictAbove)
}

// migrate takes a running replica to another host, with its work so far.
func (e *engine) migrate(id int32, from, to *host) {
	r := &e.replicas[id]
	if e.demandOf(r.workload).task {
		r.workLeft = e.workLeft(id, &from.stays[r.seat])
	}
	started, left := r.since, append(e.left[id], from.index)
	e.leaveHost(id)
	e.settleOn(id, to)
	r.since, e.left[id] = started, left
	e.noteArrival(id)
}
