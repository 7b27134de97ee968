package planner

import (
	"slices"
	"strings"
	"time"
)

// orderChains returns the workloads in an order in which each follows all that it is after. It
// refuses cycles, and leaves their members and followers out.
func orderChains(t *Table, workloads []Workload, s *scope) []int32 {
	order := make([]int32, 0, len(workloads))
	pending, followers := map[int32]int{}, map[int32][]int32{}
	for i := range workloads {
		if len(workloads[i].After) == 0 {
			order = append(order, int32(i))
			continue
		}
		pending[int32(i)] = len(workloads[i].After)
		for _, leader := range workloads[i].After {
			followers[leader] = append(followers[leader], int32(i))
		}
	}
	for next := 0; next < len(order) && len(pending) > 0; next++ {
		for _, follower := range followers[order[next]] {
			if pending[follower]--; pending[follower] == 0 {
				delete(pending, follower)
				order = append(order, follower)
			}
		}
	}
	if len(pending) > 0 {
		refuseCycles(t, workloads, pending, s)
	}
	return order
}

// refuseCycles walks back from each workload that is stuck. Every such walk ends in a cycle.
func refuseCycles(t *Table, workloads []Workload, stuck map[int32]int, s *scope) {
	seen := map[int32]bool{}
	for i := range workloads {
		var path []int32
		at := int32(i)
		for stuck[at] > 0 && !seen[at] {
			seen[at], path = true, append(path, at)
			after := workloads[at].After
			at = after[slices.IndexFunc(after, func(leader int32) bool { return stuck[leader] > 0 })]
		}
		if first := slices.Index(path, at); first >= 0 {
			var names []string
			for _, member := range append(path[first:], at) {
				names = append(names, workloads[member].Name)
			}
			s.refuse(t, int(at), "after", "makes a cycle, so none of these can start: %s", strings.Join(names, " after "))
		}
	}
}

// countRuns hands each repeating task's period down its chain, and counts the runs that start
// before the horizon.
func countRuns(t *Table, p *Plan, s *scope) {
	for _, i := range p.ChainOrder {
		w := &p.Workloads[i]
		leaderRuns := MaxReplicas + 1
		for _, l := range w.After {
			leader := &p.Workloads[l]
			switch {
			case !leader.IsTask() && leader.End == Never && leader.Replicas > 0:
				s.warn(t, int(i), "after", "names %q, a service that never ends, so this never starts", leader.Name)
			case leader.Every == Never || !s.sound(t, int(i), "duration"):
			case !w.IsTask():
				s.refuse(t, int(i), "after", "names %q, which repeats; only a task can follow it, so add a duration", leader.Name)
			case w.Every != Never && w.Every != leader.Every:
				s.refuse(t, int(i), "after", "puts two periods in one chain, %s and %s; a chain has one", SpanCell(w.Every), SpanCell(leader.Every))
			default:
				w.own().Every, leaderRuns = leader.Every, min(leaderRuns, leader.Runs)
			}
		}
		if w.Every != Never {
			starts := (p.Settings.Horizon - w.Start + w.Every - 1) / w.Every
			w.Runs = max(1, min(leaderRuns, int(starts)))
		}
	}
}

// RunStart is when a run of the workload may first start, counting runs from 0.
func (w *Workload) RunStart(run int) time.Duration {
	if run == 0 {
		return w.Start
	}
	return w.Start + time.Duration(run)*w.Every
}
