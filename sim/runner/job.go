package runner

import (
	"cmp"
	"context"
	"fmt"

	"headroom/planner"
	"headroom/sim"
)

// Job is one replay, with detail for charts.
type Job struct {
	Book    planner.Book
	Changes []planner.Change
	Watch   *sim.Watch
	Probe   *sim.Probe
	Survey  *sim.Survey
	Census  *sim.Census
	JobLog  string
	// Trail, if set, is that of the finished replay. The first four looks are then taken along it.
	Trail *sim.Trail
	// Incidental makes those looks a by-product: a result without them will do, if it is kept or on its way.
	Incidental bool
	// Allowance, if set, pays for the replay unless its result is already kept or on its way.
	Allowance *Allowance
	// Finish keeps the replay going even if everyone who asked for it leaves.
	Finish bool

	brief bool
}

type key struct {
	book                             planner.Digest
	jobLog                           string
	brief                            bool
	changes                          string
	watch                            sim.Watch
	probe                            sim.Probe
	survey                           sim.Survey
	census                           sim.Census
	watches, probes, surveys, counts bool
}

// looksClosely reports whether the job is wanted only for its look at one thing.
func (j Job) looksClosely() bool {
	return !j.Incidental && (j.Watch != nil || j.Probe != nil || j.Survey != nil || j.Census != nil || j.JobLog != "")
}

// plan is the job's book with its changes made, and checked.
func (j Job) plan(check func(planner.Book) (*planner.Plan, error)) (*planner.Plan, error) {
	if j.Trail != nil {
		return j.Trail.Plan, nil
	}
	book, err := j.Book.Apply(j.Changes)
	if err != nil {
		return nil, err
	}
	return check(book)
}

// play does no more than the job needs. The result of a close look may have nothing but that.
func (j Job) play(ctx context.Context, plan *planner.Plan, options sim.Options) (*sim.Result, error) {
	switch {
	case j.Trail != nil && j.JobLog == "":
		return j.Trail.Look(ctx, options)
	case j.looksClosely() && (j.Survey != nil || j.Census != nil):
		return sim.ReplayToMoment(ctx, plan, options)
	}
	return sim.Replay(ctx, plan, options)
}

func (j Job) options() sim.Options {
	o := sim.Options{Detail: !j.brief, JobLog: j.JobLog, Watch: j.Watch, Probe: j.Probe, Survey: j.Survey, Census: j.Census, SkipRequests: j.looksClosely()}
	if !j.brief && !j.looksClosely() { // these cost little, and spare the closer pages a second replay
		o.Census, o.LogsFewJobs, o.Trail = cmp.Or(o.Census, &sim.Census{}), true, true
	}
	return o
}

func (j Job) key() key {
	if j.Incidental {
		return Job{Book: j.Book, Changes: j.Changes}.key()
	}
	k := key{book: j.Book.Digest(), jobLog: j.JobLog, brief: j.brief, watches: j.Watch != nil, probes: j.Probe != nil}
	if len(j.Changes) > 0 {
		k.changes = fmt.Sprintf("%q", j.Changes)
	}
	if k.watches {
		k.watch = *j.Watch
	}
	if k.probes {
		k.probe = *j.Probe
	}
	if k.surveys = j.Survey != nil; k.surveys {
		k.survey = *j.Survey
	}
	if k.counts = j.Census != nil; k.counts {
		k.census = *j.Census
	}
	return k
}
