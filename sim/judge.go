package sim

import (
	"cmp"
	"slices"

	"headroom/planner"
	"headroom/planner/bulk"
)

// eachReplica visits a workload's replicas by number, until visit returns false.
func (e *engine) eachReplica(w *workload, visit func(*replica) bool) {
	for _, r := range e.runs[w.firstRun : w.firstRun+int32(w.Runs)] {
		for id := r.first; id < r.first+w.perRun; id++ {
			if !visit(&e.replicas[id]) {
				return
			}
		}
	}
}

// explainWaiters says why each workload's lowest-numbered waiter waits. It must run before the
// finishes at the horizon free the room that the waiter lacked.
func (e *engine) explainWaiters(results []WorkloadResult) {
	noFits := map[*shape]*NoFit{}
	for i := range e.workloads {
		w, l := &e.workloads[i], &e.ledgers[i]
		if l.restarting+l.queued == 0 || seconds(w.End) < e.horizon+instant {
			continue
		}
		reason := e.reasonOf(int32(i))
		e.eachReplica(w, func(r *replica) bool {
			if r.state == restarting {
				reason = planner.Restarting
			}
			return isWaiting(r.state) == 0
		})
		results[i].WaitReason = new(reason.String())
		if reason == planner.NoHostFits || reason == planner.Declined {
			if noFits[w.shape] == nil {
				noFits[w.shape] = e.explainNoFit(w.shape)
			}
			results[i].NoFit = noFits[w.shape]
		}
	}
}

func (e *engine) judgeWorkloads(r *Result) {
	doubts := e.newDoubts()
	for i := range e.runs {
		if run := &e.runs[i]; e.workloads[run.workload].hasDeadline && e.reached(e.deadline(run)) {
			e.ledgers[run.workload].missedDeadlines += run.unfinished
		}
	}
	blames := e.blamesByWorkload()
	moments := bulk.Make[[2]float64](len(e.workloads)) // one allocation in place of two a row
	var violated, due float64
	for i := range e.workloads {
		w, l, out := &e.workloads[i], e.settle(int32(i)), &r.Workloads[i]
		e.describe(w, l, &moments[i], out)
		out.Causes = append(e.waitCauses(w, l), e.slowCauses(blames.of(int32(i)))...)
		slices.SortStableFunc(out.Causes, func(a, b Cause) int { return cmp.Compare(b.Seconds, a.Seconds) })
		if w.HasSLA() && l.due > 0 {
			violated, due = violated+l.violated(), due+l.due
			e.judgeSLA(i, l, out)
		}
		if l.promise != nil {
			out.Shortage = l.availability.shortage()
		}
		if out.Shortage != nil && !out.MissesSLA {
			out.WorstAt = out.Shortage.FewestAt
		}
		out.AtRisk = out.MissesSLA || out.Shortage != nil || out.MissedDeadlines > 0 || out.Stuck && !w.HasSLA()
		if out.AtRisk {
			r.Summary.WorkloadsAtRisk++
			r.Summary.OK = false
			if out.UnmeasuredUse = doubts.about(int32(i), blames.of(int32(i)), out); out.UnmeasuredUse != nil {
				r.Summary.AtRiskOnUnmeasured++
			}
		}
		if !w.Measured {
			r.Summary.Unmeasured++
		}
	}
	r.Summary.SLAViolation = optional(violated/due, due > 0)
}

func (e *engine) describe(w *workload, l *ledger, moments *[2]float64, out *WorkloadResult) {
	out.Name, out.Running, out.Waiting, out.Finished = w.Name, int(l.running), int(l.restarting+l.queued), int(l.finished)
	if moments[0] = l.firstStart; l.firstStart != never {
		out.FirstStart = &moments[0]
	}
	if moments[1] = l.lastFinish; int(l.runsOver) == w.Runs {
		out.Finish = &moments[1]
	}
	out.Wait, out.Slow, out.Stuck = l.restartWait+l.queueWait, l.slowTime, l.queued > 0
	out.WorstAt, out.Ran = l.mostAtOnce.at, max(0, l.due-out.Wait)
	out.Evictions, out.MissedDeadlines = int(l.evictions), int(l.missedDeadlines)
	out.Hosts = make([]string, 0, l.running)
	if l.running > 0 {
		e.eachReplica(w, func(r *replica) bool {
			if r.state == running {
				out.Hosts = append(out.Hosts, e.hostName(r.host))
			}
			return len(out.Hosts) < out.Running
		})
	}
	if w.GPURemote {
		out.GPUHosts = e.gpuHostsOf(w)
	}
}

func (e *engine) judgeSLA(index int, l *ledger, out *WorkloadResult) {
	budget, worst := 1-e.workloads[index].SLATarget, l.most.violated/l.most.due
	out.SLAViolation, out.WorstViolation = new(min(1, l.violated()/l.due)), new(min(1, worst))
	out.WorstWindowAt = optional(l.worstWindow*e.plan.Settings.SLAWindow.Seconds(), worst > 0)
	out.MissesSLA = worst > budget*(1+1e-9)+1e-15 // exactly on budget is within it, however it rounds
	if l.heat != nil {
		for i := range l.heat {
			l.heat[i] /= float32(max(budget, MinBudget) * l.most.due)
		}
		e.detail.BudgetSpent[index] = l.heat
	}
}

// MinBudget stands in for the error budget of a 100% target when a share of it is shown.
const MinBudget = 1e-9
