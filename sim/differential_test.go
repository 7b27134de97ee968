package sim_test

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/sim"
)

// outcome is what the engine and the reference must agree on.
type outcome struct {
	sim.Result
	Waited map[string]map[string]float64 // replica-seconds by workload and wait reason
}

func replayByEngine(t failer, plan *planner.Plan) outcome {
	t.Helper()
	out := outcome{Result: *replay(t, plan, sim.Options{SkipRequests: true, Trail: true}), Waited: map[string]map[string]float64{}}
	for _, w := range out.Workloads {
		out.Waited[w.Name] = map[string]float64{}
		var explained float64
		for _, cause := range w.Causes {
			if explained += cause.Seconds; cause.Slowdown == sim.NotSlow {
				out.Waited[w.Name][cause.Reason] += cause.Seconds
			}
		}
		if !near(explained, w.Wait+w.Slow) {
			t.Fatalf("the causes of %s come to %v s, but it waited %v s and was slow for %v s", w.Name, explained, w.Wait, w.Slow)
		}
	}
	return out
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6+1e-9*math.Abs(b) }

var sameOutcome = gocmp.Options{
	gocmp.Comparer(func(a, b float64) bool { return near(a, b) || near(b, a) }),
	cmpopts.EquateEmpty(),
	cmpopts.SortSlices(func(a, b sim.Conflict) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B))
	}),
	gocmp.FilterPath(isLeftOutOfJSON, gocmp.Ignore()),
	cmpopts.IgnoreFields(sim.Summary{}, "Cost", "Price", "Unmeasured", "AtRiskOnUnmeasured"),
	cmpopts.IgnoreFields(sim.Supply{}, "MinHeadroomAt", "PeakSold", "PeakSoldAt", "PeakWanted", "PeakWantedAt", "RunsOutAt"),
	cmpopts.IgnoreFields(sim.WorkloadResult{}, "WorstWindowAt", "Causes", "NoFit", "UnmeasuredUse"),
	cmpopts.IgnoreFields(sim.QuotaUse{}, "PeakAt"),
}

func isLeftOutOfJSON(path gocmp.Path) bool {
	field, isField := path.Last().(gocmp.StructField)
	return isField && path.Index(-2).Type().Field(field.Index()).Tag.Get("json") == "-"
}

func mustMatchReference(t failer, plan *planner.Plan) {
	t.Helper()
	byEngine := replayByEngine(t, plan)
	if diff := gocmp.Diff(replayByReference(plan), byEngine, sameOutcome); diff != "" {
		t.Fatalf("the replays differ (-reference +engine):\n%s", diff)
	}
	mustLookAlongItsTrail(t, plan, &byEngine.Result)
}

func TestTheEngineAgreesWithTheReference(t *testing.T) {
	sim.InParallelFrom(t, 64)
	sim.ExactFragmentationUpTo(t, planner.MaxReplicas)
	for _, f := range families {
		t.Run("on "+f.name+" plans", func(t *testing.T) {
			forPlans(t, f, func(t *rapid.T, d draft) { mustMatchReference(t, d.plan(t)) })
		})
	}
}

// Years into a replay a float has few digits to spare for telling instants apart.
func TestTheEngineAgreesWithTheReferenceOverYears(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) { mustMatchReference(t, d.stretched(100_003.7).plan(t)) })
}

func TestTheEngineAgreesWithTheReferenceWhenNoTwoSizesAreAlike(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		for _, r := range slices.Concat(d["hosts"], d["workloads"]) {
			for _, column := range []string{"cpu_millicore", "memory_mib", "duration"} {
				if value := int(number(r[column])); value > 0 {
					r[column] = strconv.Itoa(value + rapid.IntRange(0, value/2).Draw(t, column))
				}
			}
		}
		t.Log(d)
		mustMatchReference(t, d.plan(t))
	})
}

// stretched multiplies every time in the plan.
func (d draft) stretched(factor float64) draft {
	times := strings.Fields("from until time repeat start end duration every deadline checkpoint")
	for table, rows := range d {
		for _, r := range rows {
			for column, cell := range r {
				if seconds := number(cell); seconds > 0 && (table == "settings" || slices.Contains(times, column)) {
					r[column] = strconv.FormatFloat(seconds*factor, 'f', 3, 64)
				}
			}
		}
	}
	return d
}
