package web

import (
	"errors"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/views"
)

// waiter waits for the replays of one request.
type waiter struct {
	echo.Context
	runner   *runner.Runner
	asker    string
	patience time.Duration // for each, before the page shows its progress
}

// waiter for a download waits to the end.
func (s *Server) waiter(c echo.Context, asker string, toEnd bool) waiter {
	if toEnd {
		return waiter{c, s.runner, "", planner.Never}
	}
	return waiter{c, s.runner, asker, s.Patience}
}

// forMore is the waiter for the further replays of a page that has its result. A page that is being
// opened soon shows what it has. One that is being redrawn holds on, so as not to flicker under a drag.
func (w waiter) forMore() waiter {
	if w.patience != planner.Never && (!isFragment(w) || w.Request().Header.Get("Headroom-Opening") == "true") {
		w.patience /= 4 // which is enough for most looks along a trail
	}
	return w
}

func (w waiter) replay(job runner.Job) (*report.Report, error) {
	return w.runner.Poll(w.Request().Context(), job, w.asker, w.patience)
}

func pendingView(p runner.Pending) views.Pending {
	view := views.Pending{Progress: p.Progress}
	if p.Interim != nil {
		view.Interim = &report.Interim{Interim: p.Interim}
	}
	return view
}

// replayBench gathers what a tab is drawn from. Only the what-if's own replay gives a [runner.Pending]:
// any other that has not ended is left out, as awaited.
func (s *Server) replayBench(c echo.Context, b *bench, toEnd bool) (results views.Results, err error) {
	job, err := b.job()
	if err != nil {
		return results, err
	}
	// What a link pins costs its readers nothing, so they may not start it and walk away, over and over.
	if job.Finish = b.allowance != nil && len(b.changes) == 0; len(b.changes) > 0 {
		job.Allowance, b.against = b.allowance, &b.baseline
	}
	w, a := s.waiter(c, b.asker, toEnd), b.view.Address
	if results.Report, err = w.replay(s.foresee(job, a)); err != nil {
		return results, err
	}
	job.Allowance, job.Finish = b.allowance, false
	looks, err := aim(&job, &results, a)
	if err != nil {
		return results, err
	}
	if looks && foreseen(results.Result, job) {
		results.Moment = results.Report
	}
	results.Variants = views.Variants(a, results.Report)
	err = w.forMore().addBaseline(b, &results)
	ofBaseline := err != nil
	switch {
	case err != nil:
	case results.Variants != nil:
		err = w.forMore().addVariants(b, job, results.Variants)
	case looks:
		err = w.forMore().addCloseLook(b, job, &results)
	}
	if pending, ok := errors.AsType[runner.Pending](err); ok {
		results.Awaited, err = &views.Awaited{Pending: pendingView(pending), Baseline: ofBaseline}, nil
	}
	return results, err
}

func (w waiter) addBaseline(b *bench, results *views.Results) (err error) {
	if b.against == nil || b.alone {
		return nil
	}
	if results.Baseline, err = w.replay(runner.Job{Book: *b.against, Finish: b.allowance != nil}); problemsIn(err) == nil {
		return err
	}
	return nil // a what-if may be the very thing that mends a baseline whose score is not finite
}

// addCloseLook takes the look that a job is aimed at. The cluster is also counted in the baseline, at the same moment.
func (w waiter) addCloseLook(b *bench, job runner.Job, results *views.Results) (err error) {
	results.Moment, err = w.look(results.Report, job)
	if err == nil && job.Census != nil && results.Baseline != nil && job.Census.At <= results.Baseline.Summary.Horizon {
		results.BaselineMoment, err = w.look(results.Baseline, runner.Job{Book: *b.against, Census: job.Census, Allowance: b.allowance})
	}
	return err
}

// look adds a job's close look to a finished result, unless that has it already.
func (w waiter) look(finished *report.Report, job runner.Job) (*report.Report, error) {
	if foreseen(finished.Result, job) {
		return finished, nil
	}
	job.Trail = finished.Trail
	seen, err := w.replay(job)
	if err != nil {
		return nil, err
	}
	return finished.WithLooks(seen), nil
}
