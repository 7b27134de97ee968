package sim

import (
	"cmp"
	"context"
	"slices"

	"headroom/planner"
)

// Drilled is the rehearsed loss of one domain. It only ranks losses: [AfterLoss] has the last word.
type Drilled struct {
	Domain   int     // among those given
	Homeless int     // replicas that need a place and found none
	Slowed   int     // replicas that would be newly slow, of workloads whose SLA does not allow for so many
	Weight   float64 // what it takes of the pool's capacity and of its load, as shares, summed
}

// Absorbed reports whether the rehearsal found nobody hurt.
func (d Drilled) Absorbed() bool { return d.Homeless+d.Slowed == 0 }

// HardestFirst orders rehearsed losses.
func HardestFirst(a, b Drilled) int {
	return cmp.Or(b.Homeless-a.Homeless, b.Slowed-a.Slowed, cmp.Compare(b.Weight, a.Weight))
}

// Drill rehearses the loss of each domain that has a host of the pool up, which takes microseconds where
// replaying it would take a replay. The hardest come first. It rehearses when the replicas of a loss at
// the given time would restart, and also returns how the work stands then without any.
func Drill(ctx context.Context, plan *planner.Plan, pool int, domains []planner.Domain, at float64, options Options) ([]Drilled, Standing, error) {
	at += plan.Settings.RestartDelay.Seconds()
	e, without, err := standingWhen(ctx, plan, at, at, options)
	if err != nil {
		return nil, without, err
	}
	p := &e.pools[pool]
	for _, s := range p.shapes {
		s.onlyOpened = false
	}
	var drilled []Drilled
	for i, d := range domains {
		var hosts []*host
		for _, r := range d.Hosts {
			for index := r.First; index < r.First+r.Count; index++ {
				if h := &e.hosts[index]; h.pool == p && h.state.Up() {
					hosts = append(hosts, h)
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, without, err
		}
		if options.Progress != nil {
			options.Progress(at / e.horizon)
		}
		if hosts != nil {
			d := Drilled{Domain: i, Weight: p.shareOn(hosts)}
			d.Homeless, d.Slowed = e.rehearseLoss(p, hosts)
			drilled = append(drilled, d)
		}
	}
	slices.SortStableFunc(drilled, HardestFirst)
	return drilled, without, nil
}

func (p *pool) shareOn(hosts []*host) (share float64) {
	for _, h := range hosts {
		for k, capacity := range p.capacity {
			share += (h.capacity[k] + h.flow.wanted[k]) / float64(max(1, capacity))
		}
	}
	return share
}

// rehearseLoss empties some hosts, places their replicas elsewhere, and takes it all back.
func (e *engine) rehearseLoss(p *pool, hosts []*host) (homeless, slowed int) {
	e.moves = e.moves[:0]
	states, lastChoice := make([]planner.HostState, len(hosts)), p.lastChoice
	for i, h := range hosts {
		for len(h.residents) > 0 {
			e.depart(h.residents[len(h.residents)-1].replica, h)
		}
		states[i] = h.state
		p.feignState(h, planner.Lost)
	}
	p.sales.Sellable = p.Sellable(p.capacity)
	emptied := len(e.moves)
	for done := 0; done < len(e.moves); {
		var displaced []int32
		for ; done < len(e.moves); done++ {
			if m := &e.moves[done]; !m.arrives {
				displaced = append(displaced, m.resident.replica)
			}
		}
		slices.Sort(displaced)
		for _, id := range displaced {
			workload := e.replicas[id].workload
			if w := &e.workloads[workload]; w.PerHost {
				continue
			} else if h := e.rehearseRoom(w.shape, workload); h != nil {
				e.arrive(id, h)
				e.ledgers[workload].running-- // it was counted as running all along
			} else if w.NeedsPlace() {
				homeless++
			}
		}
	}
	slowed = e.slowedByMoves()
	for _, m := range slices.Backward(e.moves[emptied:]) {
		if m.arrives {
			e.ledgers[m.replica.workload].running++
		}
		e.takeBack(&m)
	}
	for i, h := range hosts {
		p.feignState(h, states[i])
	}
	p.sales.Sellable, p.lastChoice = p.Sellable(p.capacity), lastChoice
	for _, m := range slices.Backward(e.moves[:emptied]) {
		e.takeBack(&m)
	}
	return homeless, slowed
}

// slowedByMoves shares afresh the hosts that the rehearsal has changed.
func (e *engine) slowedByMoves() (slowed int) {
	more, shared, scratch := map[int32]int{}, map[*host]bool{}, &e.workers[0]
	for i := range e.moves {
		m := &e.moves[i]
		if m.resident.culprit != 0 {
			more[m.resident.workload]--
		}
		if shared[m.host] {
			continue
		}
		shared[m.host] = true
		h := *m.host // a copy, so that looking changes nothing
		e.divide(&h, scratch)
		for seat, r := range h.residents {
			s := &scratch.seats[seat]
			if isSlow := s.speed < s.slowAt; isSlow && r.culprit == 0 {
				more[r.workload]++
			} else if !isSlow && r.culprit != 0 {
				more[r.workload]--
			}
		}
	}
	for workload, n := range more {
		if w := &e.workloads[workload]; n > 0 && w.TooManySlow(int(e.ledgers[workload].slow)+n, int(e.ledgers[workload].running)) {
			slowed += n
		}
	}
	return slowed
}

// feignState changes the state of an empty host, as far as placing sees it.
func (p *pool) feignState(h *host, state planner.HostState) {
	if h.state == planner.Active {
		p.capacity.Add(&h.row.Capacity, -1)
	}
	if h.state = state; state == planner.Active {
		p.capacity.Add(&h.row.Capacity, 1)
	}
	h.reindex()
}
