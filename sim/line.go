package sim

import "headroom/planner"

// line is the waiters of a fifo pool that lack only room, or that stand behind one that does. Only
// the first can start, so they need no lot: it gets a turn in every pass, and calls the next.
type line struct {
	heads   timers // by place: the first waiter of each shape in line
	blocked bool   // in this pass, a waiter has failed for room
	listed  bool   // among the engine's lines
	front   front
}

// front is the workload that holds up a line, as it has since the last instant.
type front struct {
	workload int32
	waiters  int32 // 0 if the line is empty
	reason   planner.WaitReason
	since    float64
}

func (p *pool) formLine() {
	if p.Queue != planner.FIFO {
		return
	}
	p.line = &line{heads: newTimers(len(p.shapes))}
	for place, s := range p.shapes {
		s.place = int32(place)
	}
}

func (e *engine) joinLine(s *shape) {
	l := s.pool.line
	s.inLine, l.blocked = true, true
	l.heads.set(s.place, float64(s.head))
	if !l.listed {
		l.listed, e.lines = true, append(e.lines, s.pool)
	}
}

func (s *shape) leaveLine() {
	s.inLine = false
	s.pool.line.heads.set(s.place, never)
}

// firstInLine is nil if the line is empty.
func (p *pool) firstInLine() *shape {
	if p.line.heads.earliest() == never {
		return nil
	}
	return p.shapes[p.line.heads.first()]
}

// callNext gives a turn to the first in a pool's line, unless this pass has found the way blocked.
func (e *engine) callNext(p *pool) {
	if s := p.firstInLine(); s != nil && !p.line.blocked {
		s.leaveLine()
		s.awake, s.onlyOpened = true, false
		e.turns.push(turn{replica: s.head, shape: s})
	}
}

// openLines begins a pass.
func (e *engine) openLines() {
	for _, p := range e.lines {
		p.line.blocked = false
		e.callNext(p)
	}
}

// noteFronts ends an instant. A shape's clock counts all its waiters in a line as behind another,
// so those of the workload in front have their time moved to the reason that stops them.
func (e *engine) noteFronts() {
	lines := e.lines[:0]
	for _, p := range e.lines {
		f := &p.line.front
		if seconds := float64(f.waiters) * (e.now - f.since); seconds > 0 {
			byReason := e.ledgers[f.workload].reasons()
			byReason[f.reason-firstQueueReason] += seconds
			byReason[planner.BehindEarlier-firstQueueReason] -= seconds
		}
		s := p.firstInLine()
		if s == nil {
			*p.line = line{heads: p.line.heads}
			continue
		}
		workload := e.replicas[s.head].workload
		*f, lines = front{workload, e.ledgers[workload].queued, e.waitReason(s), e.now}, append(lines, p)
	}
	e.lines = lines
}

// clockedReason is the reason under which a shape's clock runs.
func (e *engine) clockedReason(s *shape) planner.WaitReason {
	if s.pool.line != nil && !s.perHost && e.ownRefusal(s) == planner.NotWaiting {
		return planner.BehindEarlier
	}
	return e.waitReason(s)
}

// reasonOf is why a workload's queued replicas wait, between two instants.
func (e *engine) reasonOf(workload int32) planner.WaitReason {
	s := e.workloads[workload].shape
	if l := s.pool.line; l != nil && l.front.waiters > 0 && l.front.workload == workload {
		return l.front.reason
	}
	return e.clockedReason(s)
}
