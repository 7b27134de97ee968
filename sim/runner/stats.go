package runner

import (
	"context"
	"errors"

	"headroom/planner"
)

// Stats is what a runner is doing, and what it has saved.
type Stats struct {
	Running   int // replays that somebody waits for, on a core or not yet
	Hits      int // askers who were given a kept result
	KeptBytes int
}

// Stats returns the figures of this moment.
func (r *Runner) Stats() Stats {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Stats{Running: len(r.running), Hits: r.hits, KeptBytes: r.results.bytes}
}

// Outcome is how a replay ended.
type Outcome string

// The outcomes.
const (
	Done      Outcome = "done"
	Cancelled Outcome = "cancelled" // nobody waited for it any more
	Invalid   Outcome = "invalid"   // its plan has problems
	Refused   Outcome = "refused"   // by its allowance, or for the many others
	Failed    Outcome = "failed"
)

// Outcomes lists them all.
var Outcomes = []Outcome{Done, Cancelled, Invalid, Refused, Failed}

func outcomeOf(err error) Outcome {
	switch {
	case err == nil:
		return Done
	case errors.Is(err, context.Canceled), errors.Is(err, ErrClosed):
		return Cancelled
	case errors.As(err, new(planner.Problems)):
		return Invalid
	case errors.Is(err, ErrBusy), errors.Is(err, ErrOverBudget):
		return Refused
	}
	return Failed
}
