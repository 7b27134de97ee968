package web

import (
	"fmt"
	"net/http"
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/runner"
	"headroom/views"
)

// foresee has a what-if's replay also take the close look that the page is likely to want, going by
// the baseline. Where that proves right, a lever costs one replay and not two.
func (s *Server) foresee(job runner.Job, a views.Address) runner.Job {
	baseline := s.runner.Kept(runner.Job{Book: job.Book})
	if a.Tab == views.Job {
		job.JobLog, job.Incidental = a.Params.Get("name"), true
	} else if baseline != nil && (a.Tab == views.Workload || a.Tab == views.Cluster || views.SurveysGPUs(a, baseline)) {
		job.Incidental = aimAtMoment(&job, &views.Results{Report: baseline}, a) == nil
	}
	return job
}

// foreseen reports whether a result already has the close look that a job asks for.
func foreseen(r *sim.Result, job runner.Job) bool {
	switch {
	case job.Survey != nil:
		return r.Survey != nil && r.Survey.Survey == *job.Survey
	case job.Census != nil:
		return r.Census != nil && r.Census.Census == *job.Census
	case job.Probe != nil:
		return r.Probe != nil && r.Probe.Probe == *job.Probe
	}
	return r.JobLog.Has(job.JobLog)
}

// aim gives a job the close look that an address's page needs, and reports whether it needs one.
func aim(job *runner.Job, results *views.Results, a views.Address) (bool, error) {
	switch {
	case a.Tab == views.Host || a.Tab == views.Workload || a.Tab == views.Cluster || views.SurveysGPUs(a, results.Report):
		return true, aimAtMoment(job, results, a)
	case a.Tab == views.Job:
		return true, aimAtJob(job, results.Plan, a.Params.Get("name"))
	}
	return false, nil
}

func aimAtJob(job *runner.Job, plan *planner.Plan, name string) error {
	if job.JobLog = name; name == "" || !slices.ContainsFunc(plan.Workloads, func(w planner.Workload) bool { return w.Job == name }) {
		return refuse(http.StatusNotFound, fmt.Sprintf("This what-if has no job named %q.", name), "")
	}
	return nil
}

// aimAtMoment has a job look at the address's host or workload, or at the GPUs: at the time that it names, or else at its worst.
// The cluster is looked at from the start, where a snapshot stands.
func aimAtMoment(job *runner.Job, results *views.Results, a views.Address) error {
	r, name := results.Report, a.Params.Get("name")
	var at *float64
	if a.Tab == views.Cluster {
		job.Census = &sim.Census{}
		at = &job.Census.At
	} else if a.Tab == views.GPUs {
		job.Survey = &sim.Survey{At: r.TightestGPUMoment()}
		at = &job.Survey.At
	} else if host, ok := r.Plan.FindHost(name); ok && a.Tab == views.Host {
		job.Watch = &sim.Watch{Host: host, At: r.Detail.Hosts[host].PeakCPUAt}
		at = &job.Watch.At
	} else if w, ok := r.Workload(name); ok && a.Tab == views.Workload {
		job.Probe = &sim.Probe{Workload: w.Index, At: w.WorstAt}
		at = &job.Probe.At
	} else {
		return refuse(http.StatusNotFound, fmt.Sprintf("This what-if has no %s named %q.", a.Tab, name), "")
	}
	if typed := a.Params.Get("at"); typed != "" {
		if moment, err := r.Plan.ParseMoment(typed); err != nil {
			results.BadTime = fmt.Sprintf("%q %v.", typed, err)
		} else {
			*at = max(0, min(moment.Seconds(), r.Summary.Horizon))
		}
	}
	results.At = *at
	return nil
}
