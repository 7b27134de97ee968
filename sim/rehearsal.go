package sim

import (
	"slices"

	"headroom/planner"
)

// rehearsal is the moves that would start a gang. They are made on the hosts themselves, so that
// every policy sees them, but on no ledger or record, and then taken back.
type rehearsal struct {
	moves     []move
	displaced []victim // scratch
}

// move is a member coming to a host or a victim leaving it, with what is needed to take that back.
type move struct {
	host     *host
	arrives  bool
	resident resident
	stay     stay
	replica  replica
}

// rehearse places a gang's members one after another, and reports whether all found a host.
func (e *engine) rehearse(s *shape) bool {
	p, workload := s.pool, e.replicas[s.head].workload
	lastChoice, changes, releases := p.lastChoice, p.changes, e.releases
	e.moves = e.moves[:0]
	id, end := s.head, e.endOfRun(s.head)
	for ; id < end && !e.cancelled(); id = e.waiterFrom(s, e.slotOf(id)+1) {
		h := e.rehearseRoom(s, workload)
		if h == nil {
			break
		}
		e.arrive(id, h)
	}
	for _, m := range slices.Backward(e.moves) {
		e.takeBack(&m)
	}
	if p.changes, e.releases = changes, releases; id < end {
		p.lastChoice = lastChoice
	}
	return id >= end
}

// rehearseRoom finds a member a host as for any waiter, and takes its victims off it.
func (e *engine) rehearseRoom(s *shape, workload int32) *host {
	p := s.pool
	if p.Admits(&p.sales, &s.charge, s.tier) == planner.NotWaiting {
		if h := e.chooseHost(s, workload); h != nil {
			p.lastChoice = h.index
			return h
		}
	}
	if s.reach == 0 {
		return nil
	}
	h := e.leastHarmed(s)
	for i := 0; h != nil && i < len(e.trial.chosen); i++ {
		e.depart(e.trial.chosen[i].replica, h)
	}
	return h
}

func (e *engine) arrive(id int32, h *host) {
	r := &e.replicas[id]
	e.moves = append(e.moves, move{host: h, arrives: true, resident: resident{replica: id}, replica: *r})
	e.ledgers[r.workload].running++
	e.takeSeat(id, h)
	e.charge(r, h, 1)
}

func (e *engine) depart(id int32, h *host) {
	r := &e.replicas[id]
	e.moves = append(e.moves, move{host: h, resident: h.residents[r.seat], stay: h.stays[r.seat], replica: *r})
	e.leaveSeat(r, h)
	e.charge(r, h, -1)
	e.countBorrowedGPU(id, -1)
}

func (e *engine) countBorrowedGPU(id int32, times int64) {
	if e.workloads[e.replicas[id].workload].shape.remote && e.machineOf(id).borrows() {
		e.lend(e.machineOf(id), times)
	}
}

func (e *engine) takeBack(m *move) {
	h, r := m.host, &e.replicas[m.resident.replica]
	if m.arrives {
		e.ledgers[r.workload].running--
		e.leaveSeat(r, h)
		e.charge(r, h, -1)
		*r = m.replica
		return
	}
	// The resident that was moved into its seat goes back to the end.
	last, seat := len(h.residents), m.replica.seat
	h.residents, h.stays = append(h.residents, m.resident), append(h.stays, m.stay)
	h.residents[last], h.residents[seat] = h.residents[seat], h.residents[last]
	h.stays[last], h.stays[seat] = h.stays[seat], h.stays[last]
	e.replicas[h.residents[last].replica].seat = int32(last)
	*r = m.replica
	e.charge(r, h, 1)
	e.countBorrowedGPU(m.resident.replica, 1)
}

// perform makes the moves of a rehearsal that succeeded.
func (e *engine) perform(s *shape) {
	workload := e.replicas[s.head].workload
	refusal := e.waitReason(s)
	for _, m := range e.moves {
		if !m.arrives {
			e.displaced = append(e.displaced, e.victim(&m.resident))
			continue
		}
		if len(e.displaced) > 0 {
			e.displace(s, workload, m.host, e.displaced, refusal)
			e.displaced = e.displaced[:0]
		}
		e.start(m.resident.replica, m.host)
	}
	for _, m := range e.moves {
		if m.arrives {
			e.takeMemoryBack(m.host)
		}
	}
}
