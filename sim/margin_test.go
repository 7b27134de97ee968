package sim_test

import (
	"context"
	"math"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/sim"
)

// forEverySortOfPlan checks a property under the options, cluster rules, divided GPUs and policies.
func forEverySortOfPlan(t *testing.T, property func(*rapid.T, *planner.Plan)) {
	t.Helper()
	ordinary, gpus, policies := crowded, withDividedGPUs[0], interfering
	ordinary.weight, gpus.weight, policies.weight = 100, 100, 60
	for name, sort := range map[string]struct {
		family
		dress func(*rapid.T, draft) draft
	}{
		"options": {ordinary, func(t *rapid.T, d draft) draft { return d.withOptions(t, someOptions(t)...) }},
		"cluster": {ordinary, func(t *rapid.T, d draft) draft { return d.asCluster(t, someClusterOptions(t)...) }},
		"GPUs":    {gpus, func(t *rapid.T, d draft) draft { divideGPUs(t, d); return d }},
		"policies": {policies, func(t *rapid.T, d draft) draft {
			return d.under(rapid.SampledFrom(rankingPolicies[1:]).Draw(t, "policy"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			forPlans(t, sort.family, func(t *rapid.T, d draft) {
				d = sort.dress(t, d)
				t.Log(d)
				property(t, d.plan(t))
			})
		})
	}
}

func TestUtilizationIsTheMostThatOnlineResidentsWant(t *testing.T) {
	forEverySortOfPlan(t, func(t *rapid.T, plan *planner.Plan) {
		result := replay(t, plan, sim.Options{Margins: true})
		if plain := asJSON(t, replay(t, plan, sim.Options{})); plain != asJSON(t, result) {
			t.Fatalf("weighing margins changed the result")
		}
		pool := rapid.IntRange(0, len(plan.Pools)-1).Draw(t, "pool")
		reserved := plan.ReservedRows()
		shareOf := func(at float64, onlyOpen bool) float64 {
			var wanted, capacity float64
			for host := range plan.Hosts {
				row := plan.HostRow(host)
				if index := slices.IndexFunc(plan.HostRows, func(h planner.HostRow) bool { return h.Name == row.Name }); onlyOpen && reserved != nil && reserved[index] {
					continue
				}
				if row.Pool == pool {
					watch := replay(t, plan, sim.Options{Watch: &sim.Watch{Host: host, At: at}}).Watch
					for _, r := range watch.Residents {
						if r.Workload.Tier != planner.Offline {
							wanted += r.CPUWanted
						}
					}
					if watch.State == planner.Active {
						capacity += float64(row.Capacity[planner.CPU])
					}
				}
			}
			if capacity == 0 {
				return 0
			}
			return wanted / capacity
		}
		shareAt := func(at float64) float64 { return max(shareOf(at, false), shareOf(at, true)) }
		m, other := result.Margins[pool], float64(rapid.IntRange(0, 39).Draw(t, "moment")*10)+0.25
		if !near(shareAt(m.UtilizationAt), m.Utilization) || other < result.Summary.Horizon && shareAt(other) > m.Utilization+1e-6 {
			t.Fatalf("it is said to be %v at %v, but is %v then and %v at %v", m.Utilization, m.UtilizationAt, shareAt(m.UtilizationAt), shareAt(other), other)
		}
	})
}

func TestAPoolFaresTheSameOnItsIsland(t *testing.T) {
	forEverySortOfPlan(t, func(t *rapid.T, plan *planner.Plan) {
		pool := rapid.IntRange(0, len(plan.Pools)-1).Draw(t, "pool")
		whole, alone := replay(t, plan, sim.Options{}), replay(t, plan.Island(pool), sim.Options{})
		for i := range plan.Workloads {
			if diff := gocmp.Diff(whole.Workloads[i], alone.Workloads[i], sameOutcome); int(plan.Workloads[i].Pool) == pool && diff != "" {
				t.Fatalf("%s: %s", plan.Workloads[i].Name, diff)
			}
		}
	})
}

func TestARehearsedLossLeavesNoTraceOnTheNext(t *testing.T) {
	forEverySortOfPlan(t, func(t *rapid.T, plan *planner.Plan) {
		pool, at := rapid.IntRange(0, len(plan.Pools)-1).Draw(t, "pool"), float64(rapid.IntRange(0, 30).Draw(t, "moment")*10)+0.25
		domains := plan.Domains(rapid.SampledFrom([]planner.Spread{planner.ByHost, planner.ByZone}).Draw(t, "by"))
		drill := func(domains ...planner.Domain) []sim.Drilled {
			drilled, _, err := sim.Drill(context.Background(), plan, pool, domains, at, sim.Options{})
			if err != nil {
				t.Fatalf("%v", err)
			}
			return drilled
		}
		for _, together := range drill(slices.Concat(domains, domains)...) {
			if alone := drill(domains[together.Domain%len(domains)])[0]; alone.Homeless != together.Homeless || alone.Slowed != together.Slowed {
				t.Fatalf("alone it gives %+v, and among others %+v", alone, together)
			}
		}
	})
}

func TestTenancyAddsUpToTheTimeThatEachWorkloadRan(t *testing.T) {
	forEverySortOfPlan(t, func(t *rapid.T, plan *planner.Plan) {
		result, ran := replay(t, plan, sim.Options{Tenancy: true}), make([]float64, len(plan.Workloads))
		for tenant, seconds := range result.Tenancy {
			ran[tenant.Workload] += seconds
		}
		for i, w := range result.Workloads {
			if !plan.Workloads[i].InVM() && math.Abs(ran[i]-w.Ran) > 1e-3 {
				t.Fatalf("%s ran for %v s, but %v s on its hosts", w.Name, w.Ran, ran[i])
			}
		}
	})
}
