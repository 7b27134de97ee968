package report

import (
	"cmp"
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// JobRun is one run of a job whose replay was logged.
type JobRun struct {
	*Report
	Name       string
	Number     int // from 1
	Of         int
	Start, End float64 // it ends at the horizon if it does not finish
	Finished   bool
	Margin     float64 // seconds to spare at the nearest deadline; below 0 if it is late, infinite if none is decided
	Late       bool

	tasks []jobTask // each after those that it follows
}

type jobTask struct {
	Workload
	*sim.TaskRun
	own      bool    // it is of this job and this run, and not merely something that those follow
	earliest float64 // when it may start, if nothing is before it
	critical bool
}

// Times closer than this are the same instant of a replay.
const instant = 1e-6

// JobRuns lists the runs of a job that the replay logged.
func (r *Report) JobRuns(name string) []*JobRun {
	var logged []Workload
	count, shown := 0, map[int32]bool{}
	for i := range r.Plan.Workloads {
		if w := &r.Plan.Workloads[i]; w.Job == name {
			shown[int32(i)] = true
			for _, leader := range w.After {
				shown[leader] = true
			}
		}
	}
	for _, index := range r.Plan.ChainOrder {
		if w := r.workload(int(index)); shown[index] && r.JobLog.Runs[w.Index] != nil {
			if logged = append(logged, w); w.Spec.Job == name {
				count = max(count, w.Spec.Runs)
			}
		}
	}
	runs := make([]*JobRun, count)
	for n := range runs {
		runs[n] = &JobRun{Report: r, Name: name, Number: n + 1, Of: count, Start: math.Inf(1), Finished: true, Margin: math.Inf(1)}
		for _, w := range logged {
			runs[n].add(w)
		}
	}
	return runs
}

func (j *JobRun) add(w Workload) {
	run := j.Number - 1
	if w.Spec.Every == planner.Never {
		run = 0
	} else if run >= w.Spec.Runs {
		return
	}
	t := jobTask{Workload: w, TaskRun: &j.JobLog.Runs[w.Index][run], own: w.Spec.Job == j.Name && run == j.Number-1, earliest: w.Spec.RunStart(run).Seconds()}
	if j.tasks = append(j.tasks, t); !t.own {
		return
	}
	j.Start, j.End = min(j.Start, t.Start), max(j.End, j.endOf(t))
	j.Finished, j.Late = j.Finished && t.finish() != nil, j.Late || j.isLate(t)
	if t.finish() != nil || j.isLate(t) {
		j.Margin = min(j.Margin, t.Deadline-j.endOf(t))
	}
}

func (t jobTask) finish() *float64 { return t.Finish }

// due is when all that it follows had finished and its start had come, if that ever was.
func (t jobTask) due() *float64 {
	if len(t.Phases) > 0 {
		return &t.Phases[0].From
	}
	return t.finish()
}

func (j *JobRun) endOf(t jobTask) float64 { return *cmp.Or(t.finish(), &j.Summary.Horizon) }

func (j *JobRun) isLate(t jobTask) bool {
	if t.finish() == nil {
		return t.Spec.Replicas > 0 && t.Deadline < j.Summary.Horizon+instant
	}
	return t.Spec.Replicas > 0 && *t.finish() >= t.Deadline+instant
}

func (j *JobRun) length() float64 { return max(0, j.End-j.Start) }

// WorstRun is the run to look at first: the latest past a deadline, or else the longest.
func WorstRun(runs []*JobRun) *JobRun {
	return slices.MinFunc(runs, func(a, b *JobRun) int {
		if a.Late || b.Late {
			return cmp.Or(trueFirst(a.Late, b.Late), cmp.Compare(a.Margin, b.Margin))
		}
		return cmp.Compare(math.Round(b.length()/instant), math.Round(a.length()/instant))
	})
}

// places maps a workload to its place among the run's tasks.
func (j *JobRun) places() map[int32]int {
	places := make(map[int32]int, len(j.tasks))
	for i, t := range j.tasks {
		places[int32(t.Index)] = i
	}
	return places
}

// criticalPath goes back from the task that ends last, each time to the one that held it up. It marks
// those tasks, and returns their places, first to last.
func (j *JobRun) criticalPath() []int {
	// Of tasks that end together, one that follows the others is the last.
	last := func(among []int) int {
		return slices.MaxFunc(among, func(a, b int) int {
			return cmp.Or(trueFirst(j.tasks[b].finish() == nil, j.tasks[a].finish() == nil), cmp.Compare(j.endOf(j.tasks[a]), j.endOf(j.tasks[b])), a-b)
		})
	}
	var path []int
	places, candidates := j.places(), slices.DeleteFunc(upTo(len(j.tasks)), func(i int) bool { return !j.tasks[i].own })
	for len(candidates) > 0 {
		place := last(candidates)
		t := &j.tasks[place]
		path, t.critical, candidates = append(path, place), true, nil
		for _, leader := range t.Spec.After {
			if i, logged := places[leader]; logged && t.own && j.endOf(j.tasks[i]) > t.earliest-instant {
				candidates = append(candidates, i)
			}
		}
	}
	slices.Reverse(path)
	return path
}
