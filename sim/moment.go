package sim

import (
	"context"

	"headroom/planner"
)

// ReplayToMoment replays only as far as the options' Survey or Census, of which there must be one.
// Its result has that and the plan, and nothing else.
func ReplayToMoment(ctx context.Context, plan *planner.Plan, options Options) (*Result, error) {
	e := compile(ctx, plan, Options{Survey: options.Survey, Census: options.Census})
	var at float64
	if e.survey != nil {
		at = e.survey.At
	} else {
		at = e.census.At
	}
	progress := func(float64) {
		if options.Progress != nil {
			options.Progress(min(1, e.now/max(at, instant)))
		}
	}
	if err := e.play(e.withInterims(progress, options.Interim), func(next float64) bool { return next >= at+instant }); err != nil {
		return nil, err
	}
	if at > e.horizon-instant {
		e.conclude(make([]WorkloadResult, len(e.workloads))) // a census there follows what finishes there
	}
	return &Result{Plan: plan, Looks: Looks{Survey: e.survey, Census: e.census}}, nil
}
