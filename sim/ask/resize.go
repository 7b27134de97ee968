package ask

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"headroom/planner"
	"headroom/sim/report"
)

// resize is smaller requests for one workload.
type resize struct {
	row    int
	weight float64 // the largest share of any kind of its pool that it gives back
	report.Resize
	changes []string
}

// Requests are rounded up to these, and pinned CPU to whole cores.
var requestSteps = planner.Amounts{10, 16, 1, 10}

// A request that would shrink by less than this is not worth a change.
const leastCut = 0.1

// sizing finds the requests that measured use does not justify.
type sizing struct {
	plan    *planner.Plan
	margin  float64
	slowest []float64 // by pool: the speed of its slowest host
	left    report.LeftAlone
}

// resizes lists them, the largest first.
func resizes(plan *planner.Plan, pools []int, margin float64) (all []resize, left report.LeftAlone) {
	s := sizing{plan: plan, margin: margin, slowest: slices.Repeat([]float64{math.Inf(1)}, len(plan.Pools))}
	for i := range plan.HostRows {
		if h := &plan.HostRows[i]; h.Count > 0 {
			s.slowest[h.Pool] = min(s.slowest[h.Pool], h.Speed)
		}
	}
	for row := range plan.Workloads {
		if w := &plan.Workloads[row]; slices.Contains(pools, int(w.Pool)) && w.Replicas > 0 && plan.Pools[w.Pool].Hosts > 0 {
			if r := s.resize(row); r.changes != nil {
				all = append(all, r)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b resize) int { return cmp.Compare(b.weight, a.weight) })
	return all, s.left
}

func (s *sizing) resize(row int) resize {
	w := &s.plan.Workloads[row]
	pool := &s.plan.Pools[w.Pool]
	r := resize{row: row, Resize: report.Resize{Name: w.Name, Pool: pool.Name, Replicas: s.plan.ReplicasPerRun(w)}}
	set := func(column, value string) {
		r.changes = append(r.changes, planner.SetCell(planner.Workloads, column, value, w.Name).String())
	}
	unmeasured, fixed := false, false
	for _, k := range planner.Kinds {
		switch {
		case w.Request[k] == 0 || !pool.Models(k):
			continue
		case setsItsWork(w, k):
			fixed = true
			continue
		case !s.plan.UseIsMeasured(row, k):
			unmeasured = true
			continue
		}
		peak, step := s.peak(w, k), requestSteps[k]
		if k == planner.CPU && w.PinnedCPU {
			step = 1000
		}
		request := max(step, withMargin(peak, s.margin, step))
		if float64(request) > (1-leastCut)*float64(w.Request[k]) {
			continue
		}
		*r.Of(k) = &report.Size{Request: w.Request[k], PeakUse: math.Round(1e3*peak) / 1e3, Proposed: request}
		r.weight = max(r.weight, float64(r.Replicas)*float64(w.Request[k]-request)/float64(max(1, pool.Inventory[k])))
		if set(k.Column(), k.Cell(request)); w.Usage[k].IsShare && w.Use(k) > 0 {
			set(k.Stem()+"_usage", usageCell(k, w.Use(k), request))
		}
		if k == planner.Memory && w.MemoryLimit == w.Request[k] { // it must not be killed any sooner
			set("memory_limit", k.Cell(w.MemoryLimit)+"Mi")
		}
	}
	if unmeasured {
		s.left.Unmeasured++
	}
	if fixed {
		s.left.Fixed++
	}
	return r
}

// setsItsWork reports whether a request is more than a reservation. A program's cores set its latency and
// its load, a VM's size sets its tasks' pace, and whole GPUs and profiles are owned outright.
func setsItsWork(w *planner.Workload, k planner.Kind) bool {
	return w.HasTasks && k != planner.Network || w.Answers() && k != planner.Memory || k == planner.GPU && (w.WholeGPUs() > 0 || w.GPUProfile != nil)
}

// peak is the most that one replica wants.
func (s *sizing) peak(w *planner.Workload, k planner.Kind) float64 {
	peak := w.Use(k)
	if curve := w.CurveOf(k); curve != planner.None {
		peak *= s.plan.Curves[curve].Max
	}
	if k == planner.CPU && !w.IsTask() {
		peak /= s.slowest[w.Pool]
	}
	return peak
}

// usageCell keeps a use as it was: as an amount or, where a cell could not hold that, as a share of the new request.
func usageCell(k planner.Kind, use float64, request int64) string {
	short := func(x float64) string { return strconv.FormatFloat(math.Round(1e9*x)/1e9, 'f', -1, 64) }
	switch whole := planner.Nearest(use); {
	case whole > 0 && math.Abs(use-float64(whole)) < 1e-9:
		return k.Cell(whole)
	case k != planner.GPU && use > 1:
		return short(use)
	}
	return short(100*use/float64(request)) + "%"
}
