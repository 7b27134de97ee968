package sim

// JobLog is what became of each run of one job's tasks, and of whatever they are directly after.
type JobLog struct {
	Job  string
	All  bool              // it has every job
	Runs map[int][]TaskRun // by workload
}

// Has reports whether the log holds a job.
func (l *JobLog) Has(job string) bool { return job != "" && (l.All || l.Job == job) }

// With more runs than this, logging them all would cost more than a few megabytes.
const fewRuns = 50_000

// TaskRun is one run of one workload.
type TaskRun struct {
	Phases    []Phase  // from when it fell due
	Finish    *float64 // once all its replicas have
	Start     float64  // the latest start along its chain
	Deadline  float64  // a moment; infinite without one
	Wait      float64  // replica-seconds
	Evictions int

	waiting, running int32
	since            float64
}

// Phase is a stretch of time in which some of a run's replicas wait, some run, or both.
type Phase struct {
	From, To     float64
	Waits, Works bool
}

// jobLogger holds the runs being logged, by the index of the run.
type jobLogger struct {
	jobLog JobLog
	logged []*TaskRun
}

func (e *engine) startJobLog(job string, allIfFew bool) {
	all := allIfFew && len(e.runs) <= fewRuns
	if job == "" && !all {
		return
	}
	e.jobLogger = jobLogger{JobLog{job, all, map[int][]TaskRun{}}, make([]*TaskRun, len(e.runs))}
	follow := func(index int32) {
		if w := &e.workloads[index]; e.jobLog.Runs[int(index)] == nil {
			runs := make([]TaskRun, w.Runs)
			for i := range runs {
				run := w.firstRun + int32(i)
				runs[i].Start, runs[i].Deadline, e.logged[run] = e.runs[run].chainStart, e.deadline(&e.runs[run]), &runs[i]
			}
			e.jobLog.Runs[int(index)] = runs
		}
	}
	for i := range e.workloads {
		if w := &e.workloads[i]; e.jobLog.Has(w.Job) {
			follow(int32(i))
			for _, leader := range w.After {
				follow(leader)
			}
		}
	}
}

func (e *engine) logMove(run int32, from, to replicaState) {
	t := e.logged[run]
	if t == nil {
		return
	}
	t.settle(e.now)
	t.waiting += int32(isWaiting(to) - isWaiting(from))
	if to == running {
		t.running++
	}
	if from == running {
		if t.running--; to == restarting {
			t.Evictions++
		}
	}
}

func (e *engine) logFinish(run int32) {
	if e.logged != nil && e.logged[run] != nil {
		e.logged[run].Finish = new(e.now)
	}
}

func (t *TaskRun) settle(now float64) {
	p := Phase{t.since, now, t.waiting > 0, t.running > 0}
	if t.since = now; p.From == p.To || !p.Waits && !p.Works {
		return
	}
	t.Wait += float64(t.waiting) * (p.To - p.From)
	if n := len(t.Phases) - 1; n >= 0 && t.Phases[n] == (Phase{t.Phases[n].From, p.From, p.Waits, p.Works}) {
		t.Phases[n].To = p.To
	} else {
		t.Phases = append(t.Phases, p)
	}
}

func (e *engine) closeJobLog() JobLog {
	for _, t := range e.logged {
		if t != nil {
			t.settle(e.horizon)
		}
	}
	return e.jobLog
}
