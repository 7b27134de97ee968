package report

import (
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Queued is how the work of a plan waits, to tell whether more work has made it wait longer.
type Queued struct {
	Seconds map[int]float64 // by workload, for those that were ever in the queue; restart delays are left out
	AtRisk  map[int]bool    // the batch work that is
}

// Queued sums up the waiting in the replay.
func (r *Report) Queued() Queued {
	q := Queued{map[int]float64{}, map[int]bool{}}
	for i := range r.Workloads {
		for _, c := range r.Workloads[i].Causes {
			if c.Slowdown == sim.NotSlow && c.Wait != planner.Restarting {
				q.Seconds[i] += c.Seconds
			}
		}
		if r.Workloads[i].AtRisk && !r.Plan.Workloads[i].NeedsPlace() {
			q.AtRisk[i] = true
		}
	}
	return q
}

// Unplaced says why some added workloads do not fit, or is nil if they do. They fit if neither they nor
// anything that needs a place waits longer than before, and no batch work that they delay is put at risk.
func (r *Report) Unplaced(added []int, before Queued) *Bound {
	now := r.Queued()
	for _, i := range slices.Concat(added, upTo(len(r.Workloads))) {
		w, isAdded := r.workload(i), slices.Contains(added, i)
		if longer := now.Seconds[i] > before.Seconds[i]*(1+1e-9)+1e-6; longer && (isAdded || w.Spec.NeedsPlace()) {
			waits := slices.DeleteFunc(slices.Clone(w.Causes), func(c sim.Cause) bool { return c.Slowdown != sim.NotSlow || c.Wait == planner.Restarting })
			lack, why := r.waitingFor(w.Spec, waits[0].Wait, w.NoFit), waits[0].Reason
			if w.NoFit != nil {
				why += ": " + NoFitWords(w.Spec, w.NoFit)
			} else if waits[0].Wait == planner.QuotaExceeded {
				why += r.ceilingsInTheWay(w.Spec)
			}
			return lack.bound(Placed, "%s has to wait (%s)", w.Name, why)
		}
		if culprit := w; now.AtRisk[i] && !before.AtRisk[i] {
			if culprit = r.heldUpBy(w); now.Seconds[culprit.Index] > before.Seconds[culprit.Index] {
				return r.shortageOf(culprit).bound(Placed, "%s%s", r.Standing(w), r.becauseOf(w, culprit))
			}
		}
	}
	return nil
}
