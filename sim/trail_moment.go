package sim

import (
	"context"
	"slices"

	"headroom/planner"
)

// Look takes the options' Watch, Probe, Survey and Census, as a whole replay would. Its result has
// those, the probe's exposure and the plan, and nothing else.
func (t *Trail) Look(ctx context.Context, options Options) (*Result, error) {
	r, horizon := &Result{Plan: t.Plan}, t.Plan.Settings.Horizon.Seconds()
	// The horizon's own steps are only what finishes there, which nothing but a census counts.
	before := func(at float64) float64 { return min(at+instant, horizon) }
	if options.Watch != nil {
		r.Watch = t.watch(ctx, *options.Watch, options.Progress)
	}
	if p := options.Probe; p != nil {
		moment := meanwhile(func() *WorkloadMoment {
			e := t.standAt(ctx, p.At, before(p.At))
			e.shareHosts()
			return new(e.inspectWorkload(*p))
		})
		r.Exposure = t.exposure(ctx, p, options.Progress)
		r.Probe = moment()
	}
	if s := options.Survey; s != nil {
		e := t.standAt(ctx, s.At, before(s.At))
		e.survey = &GPUSurvey{Survey: *s}
		e.surveyGPUs()
		r.Survey = e.survey
	}
	if c := options.Census; c != nil {
		e := t.standAt(ctx, c.At, c.At+instant)
		e.census = &ClusterCensus{Census: *c}
		e.takeCensus()
		r.Census = e.census
	}
	return r, ctx.Err()
}

// standAt returns an engine as it stood at a moment, after the steps before a time. It can be
// looked at, but has no history and cannot play on.
func (t *Trail) standAt(ctx context.Context, at, before float64) *engine {
	e := compile(ctx, t.Plan, Options{})
	seated, latest := e.skipAlong(t, before)
	e.now = max(0, min(at, e.horizon-2*instant)) // nothing that is scheduled for the horizon happens
	if latest < e.horizon {
		e.now = max(e.now, latest)
	}
	e.changeHosts()
	e.changeCurves()
	for id := range e.replicas {
		if r := &e.replicas[id]; r.wasDue && r.state != running {
			state := r.state
			r.state = notDue
			e.become(int32(id), state)
		}
	}
	for index, ids := range seated {
		for _, id := range ids {
			r := &e.replicas[id]
			r.state = notDue
			e.become(id, running)
			e.sit(id, &e.hosts[index])
			e.settleIn(id, &e.hosts[index])
		}
	}
	e.measureSpares()
	e.fillLines()
	happened, _ := slices.BinarySearchFunc(t.evictions, before, func(v eviction, time float64) int { return oneIf(v.time >= time)*2 - 1 })
	e.evictions = t.evictions[:happened]
	return e
}

// skipAlong sets each replica's own fields to what the steps before a time leave them, and touches
// nothing else. It returns each host's residents in the order of their seats, and the time of the last step.
func (e *engine) skipAlong(t *Trail, before float64) (seated [][]int32, latest float64) {
	seated = make([][]int32, len(e.hosts))
	for f := range t.until(before) {
		r := &e.replicas[f.replica]
		if r.state == running {
			e.replicas[swapRemove(&seated[r.host], r.seat)].seat = r.seat
			r.evicted = f.state == restarting || r.evicted && f.state == running
		}
		if f.state == running {
			r.host, r.seat, r.since, r.devices, r.slots = f.host, int32(len(seated[f.host])), f.started, f.devices, f.slots
			seated[f.host] = append(seated[f.host], f.replica)
		}
		r.state, r.wasDue, latest = f.state, true, f.time
	}
	return seated, latest
}

// fillLines puts in line the waiters of fifo pools that lack only room, as their turns would have.
func (e *engine) fillLines() {
	for i := range e.shapes {
		if s := &e.shapes[i]; s.pool.line != nil && s.head != none && !s.perHost && e.ownRefusal(s) == planner.NotWaiting {
			e.joinLine(s)
		}
	}
	e.noteFronts()
}
