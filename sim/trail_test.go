package sim_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"headroom/planner"
	"headroom/sim"
)

var sameLooks = gocmp.Options{
	gocmp.Comparer(func(a, b float64) bool { return a == b || near(a, b) || math.IsNaN(a) && math.IsNaN(b) }),
	gocmp.Comparer(func(a, b *planner.Workload) bool { return a == b }),
	gocmp.Comparer(func(a, b planner.Device) bool { return a == b }),
	gocmp.Comparer(sameSpread),
	cmpopts.IgnoreUnexported(sim.HostWatch{}),
	cmpopts.EquateEmpty(),
}

func sameSpread(a, b sim.Spread) bool {
	for i, bin := range a.Bins {
		if !near(bin.Seconds, b.Bins[i].Seconds) || !near(bin.Sum, b.Bins[i].Sum) {
			return false
		}
	}
	return a.Width == b.Width && a.Most == b.Most
}

// mustLookAlongItsTrail looks at a host, a workload and a moment that the plan's own result picks.
func mustLookAlongItsTrail(t failer, plan *planner.Plan, first *sim.Result) {
	t.Helper()
	if first.Trail == nil || plan.Hosts == 0 || len(plan.Workloads) == 0 {
		return
	}
	pick := rand.New(rand.NewPCG(uint64(first.Trail.Bytes()), math.Float64bits(first.Summary.Energy))).IntN
	host, workload, horizon := pick(plan.Hosts), pick(len(plan.Workloads)), first.Summary.Horizon
	moments := []float64{horizon * float64(pick(9)) / 8, horizon * float64(pick(997)) / 997, first.Workloads[workload].WorstAt}
	if len(first.Evictions) > 0 {
		moments = append(moments, first.Evictions[pick(len(first.Evictions))].Time)
	}
	at := moments[pick(len(moments))]
	options := sim.Options{
		Watch: &sim.Watch{Host: host, At: at}, Probe: &sim.Probe{Workload: workload, At: at}, Survey: &sim.Survey{At: at}, Census: &sim.Census{At: at}, SkipRequests: true,
	}
	along, err := first.Trail.Look(context.Background(), options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	whole := replay(t, plan, options).Looks
	if reflect.DeepEqual(whole, along.Looks) {
		return
	}
	if diff := gocmp.Diff(whole, along.Looks, sameLooks); diff != "" {
		t.Fatalf("the looks at host %d and workload %d at %v differ (-whole replay +trail):\n%s", host, workload, at, diff)
	}
}

func TestALookAlongATrailCanBeCancelled(t *testing.T) {
	d := draft{"hosts": {{"name": "h", "cpu_millicore": "1000", "memory_mib": "1000"}}, "workloads": {{"name": "w", "cpu_millicore": "500"}}}
	trail := replay(t, d.plan(t), sim.Options{Trail: true}).Trail
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := trail.Look(ctx, sim.Options{Watch: &sim.Watch{}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
