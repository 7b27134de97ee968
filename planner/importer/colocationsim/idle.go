package colocationsim

import (
	"math"
	"slices"

	"headroom/planner"
)

// phase is evenly spaced requests of one traffic row.
type phase struct {
	row              int
	from, until, qps float64
}

// idleRun is what a plan's services do when no call ever shares a core. Its slices are by workload.
type idleRun struct {
	plan       *planner.Plan
	latency    []float64
	peakCalls  []float64 // a second
	mostAtOnce []int     // calls in a local step

	edges [][]int64 // twice the microsecond at which a local step begins, plus one; or twice that at which one ends
}

// With more calls than this, mostAtOnce is a bound instead of a count.
const mostCallsTraced = 2_000_000

func newIdleRun(plan *planner.Plan, phases []phase) *idleRun {
	count := len(plan.Workloads)
	run := &idleRun{plan: plan, latency: make([]float64, count), peakCalls: make([]float64, count), mostAtOnce: make([]int, count), edges: make([][]int64, count)}
	peaks, requests := make([]float64, len(plan.Traffic)), make([]float64, len(plan.Traffic))
	for _, p := range phases {
		peaks[p.row], requests[p.row] = max(peaks[p.row], p.qps), requests[p.row]+math.Ceil(p.qps*(p.until-p.from))
	}
	calls, visits, steps := make([]float64, count), make([]float64, count), 0.0
	for _, g := range plan.CallGraphs {
		plan.CountCalls(&g, run.peakCalls, func(row int32) float64 { return peaks[row] }, nil)
		plan.CountCalls(&g, calls, func(row int32) float64 { return requests[row] }, nil)
		plan.CountCalls(&g, visits, func(int32) float64 { return 1 }, nil)
		for _, service := range slices.Backward(g.Services) {
			for _, step := range plan.Workloads[service].Program {
				run.latency[service] += run.length(&step)
				steps += calls[service]
			}
		}
	}
	if steps <= mostCallsTraced {
		run.trace(phases)
		return run
	}
	// Each row keeps at most its rate × a step's length, rounded up, in each visit to that step.
	for i := range plan.Workloads {
		program := plan.Workloads[i].Program
		run.mostAtOnce[i] = int(min(mostCores, run.peakCalls[i]*program.MeanWork()+visits[i]*float64(len(program))))
	}
	return run
}

func (run *idleRun) length(step *planner.Step) float64 {
	longest := step.Work.Mean
	for _, callee := range step.Callees {
		longest = max(longest, run.latency[callee])
	}
	return longest
}

func (run *idleRun) trace(phases []phase) {
	for _, p := range phases {
		for n := range int(math.Ceil(p.qps * (p.until - p.from))) {
			run.call(run.plan.Traffic[p.row].Service, p.from+float64(n)/p.qps)
		}
	}
	for service, edges := range run.edges {
		slices.Sort(edges)
		atOnce := 0
		for _, edge := range edges {
			atOnce += int(2*(edge&1) - 1)
			run.mostAtOnce[service] = max(run.mostAtOnce[service], atOnce)
		}
	}
}

func (run *idleRun) call(service int32, at float64) {
	for _, step := range run.plan.Workloads[service].Program {
		for _, callee := range step.Callees {
			run.call(callee, at)
		}
		end := at + run.length(&step)
		if step.Kind == planner.Local {
			run.edges[service] = append(run.edges[service], 2*int64(math.Round(at*1e6))+1, 2*int64(math.Round(end*1e6)))
		}
		at = end
	}
}
