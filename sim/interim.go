package sim

import "headroom/planner"

// Interim is what has happened in a replay so far. Nothing in it is a forecast.
type Interim struct {
	Plan *planner.Plan
	At   float64 // how far the replay has come

	Evictions, Moves, TasksFinished int
	LostWork                        float64
	Waiting, Slow                   int // replicas with an SLA, at that moment

	MostSold   Fullest // of sellable
	MostWanted Fullest // of capacity
}

// Fullest is the highest share that any kind of any pool has reached. It is zero if none has.
type Fullest struct {
	Pool      int
	Kind      planner.Kind
	Share, At float64
}

func (f *Fullest) offer(pool int, k planner.Kind, p peak) {
	if p.value > f.Share {
		*f = Fullest{pool, k, p.value, p.at}
	}
}

// withInterims adds the offer of an interim to each report of progress.
func (e *engine) withInterims(progress func(share float64), offer func(take func() Interim)) func(share float64) {
	if offer == nil {
		return progress
	}
	take := e.interim
	return func(share float64) {
		if offer(take); progress != nil {
			progress(share)
		}
	}
}

func (e *engine) interim() Interim {
	so := Interim{
		Plan: e.plan, At: e.now, Evictions: len(e.evictions), Moves: len(e.moved), TasksFinished: e.tasksFinished, LostWork: e.lostWork,
		Waiting: e.crowd.waiting, Slow: e.crowd.slow,
	}
	for i := range e.pools {
		h := &e.pools[i].history
		for _, k := range planner.Kinds {
			s := h.kinds[k] // a copy, so that looking changes nothing
			if e.now > h.since {
				s.notePeaks(&h.held, int(k), h.since)
			}
			so.MostSold.offer(i, k, s.peakSold)
			so.MostWanted.offer(i, k, s.peakWanted)
		}
	}
	return so
}
