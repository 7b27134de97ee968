package sim

import (
	"slices"

	"headroom/planner"
)

// failovers is the replicas that lost their host in a pool with failover_oversell.
type failovers struct {
	homeless []int32 // some may have started since
	unsorted bool
}

func (e *engine) noteHomeless(id int32) {
	if s := e.workloads[e.replicas[id].workload].shape; s.pool.FailoverOversell && !s.isGang && !s.onSpare {
		e.replicas[id].homeless, e.homeless, e.unsorted = true, append(e.homeless, id), true
	}
}

// failOver restarts, past the ratios, the homeless replicas that found no other place. It reports whether any started.
func (e *engine) failOver() (started bool) {
	if e.unsorted {
		slices.Sort(e.homeless)
		e.homeless, e.unsorted = slices.Compact(e.homeless), false
	}
	e.homeless = slices.DeleteFunc(e.homeless, func(id int32) bool { return !e.replicas[id].homeless || e.replicas[id].state == finished })
	for _, id := range e.homeless {
		if e.replicas[id].state != queued {
			continue
		}
		s := e.workloads[e.replicas[id].workload].shape
		now := situation{poolChanges: s.pool.changes, memory: e.memoryNow(s)}
		if now == s.noFailoverIn || e.ownRefusal(s) != planner.NotWaiting || s.touchesGuarantee() || e.cancelled() {
			continue
		}
		h := e.hostPastRatio(s)
		if h == nil {
			s.noFailoverIn = now
			continue
		}
		if s.pool.failovers++; s.pool.failovers == 1 {
			s.pool.firstFailover = e.now
		}
		e.start(id, h)
		e.takeMemoryBack(h)
		e.breakGangs()
		started = true
	}
	return started
}

func (s *shape) touchesGuarantee() bool {
	for k, left := range s.pool.Unguaranteed(&s.pool.sales) {
		if s.tier != planner.OnlineCritical && s.pool.Guaranteed[k] > 0 && s.charge[k] > max(0, left) {
			return true
		}
	}
	return false
}

// hostPastRatio returns the least allocated host that fits but for the ratios, or nil.
func (e *engine) hostPastRatio(s *shape) (best *host) {
	cpu, memory := s.scored()
	use, bestMerit := e.memoryNow(s), noMerit
	for _, index := range s.pool.hosts {
		h := &e.hosts[index]
		if h.state != planner.Active || h.memoryUse+use > h.memoryCeiling {
			continue
		}
		m := merit{turn: index, score: float64(h.scoredCPU+cpu)/float64(h.sellable[planner.CPU]) + float64(h.scoredMem+memory)/float64(h.sellable[planner.Memory])}
		if !m.beats(bestMerit) {
			continue
		}
		if s.traits.Shuns()&h.present() != 0 {
			m.rank += 2
		}
		if s.deters(h) {
			m.rank++
		}
		if m.beats(bestMerit) && e.misfit(s, h, &h.tally)&^(s.oversellable(h)|declined) == 0 {
			best, bestMerit = h, m
		}
	}
	return best
}

// oversellable is the conditions that a failover may overlook on a host. What is owned outright is not among them.
func (s *shape) oversellable(h *host) (conditions misfit) {
	for k := range planner.GPU {
		if s.request[k] <= h.row.Capacity[k] && (k != planner.CPU || !s.pinned) {
			conditions |= lacksCPU << k
		}
	}
	return conditions
}

// oversellsOnPurpose reports whether a failover has by then gone past the pool's ratios.
func (p *pool) oversellsOnPurpose(at float64) bool { return p.failovers > 0 && at >= p.firstFailover }
