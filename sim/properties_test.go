package sim_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/sim"
)

// forMixedPlans checks a property on fewer plans than the reference gets, both small and crowded.
func forMixedPlans(t *testing.T, property func(t *rapid.T, d draft)) {
	t.Helper()
	for _, f := range []family{small, crowded} {
		f.weight /= 3
		t.Run("on "+f.name+" plans", func(t *testing.T) { forPlans(t, f, property) })
	}
}

func (d draft) withoutSnapshot() draft {
	for _, r := range d["workloads"] {
		delete(r, "host")
	}
	return d
}

func watchAnyHost(t *rapid.T, plan *planner.Plan) *sim.Watch {
	if plan.Hosts == 0 {
		return nil
	}
	return &sim.Watch{Host: rapid.IntRange(0, plan.Hosts-1).Draw(t, "host"), At: rapid.Float64Range(0, 399).Draw(t, "moment")}
}

func TestNoHostIsEverSoldOrUsedPastItsLimits(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		plan := d.withoutSnapshot().withSetting("step", "50").plan(t)
		for host := range plan.Hosts {
			watch, row := replay(t, plan, sim.Options{Detail: true, Watch: &sim.Watch{Host: host}}).Watch, plan.HostRow(host)
			for k, levels := range watch.Levels {
				if levels.Sold == nil {
					continue
				}
				if least := slices.Min(levels.Headroom); least < 0 {
					t.Fatalf("the %v headroom of %s fell to %v", planner.Kind(k), plan.HostName(host), least)
				}
				if granted := slices.Max(levels.Granted); granted > float64(row.Capacity[k])+1e-6 {
					t.Fatalf("%s granted %v of %v, but has %d", plan.HostName(host), granted, planner.Kind(k), row.Capacity[k])
				}
			}
		}
	})
}

func TestNoPoolOrQuotaIsEverSoldPastItsLimit(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		result := replay(t, d.withoutSnapshot().plan(t), sim.Options{})
		for _, k := range planner.Kinds {
			for _, p := range result.Pools {
				if least := p.Of(k).MinHeadroom; least != nil && *least < 0 {
					t.Fatalf("the %v headroom of pool %s fell to %d", k, p.Name, *least)
				}
			}
			for _, q := range result.Quotas {
				if use := q.Of(k); use.Ceiling != nil && use.Peak > *use.Ceiling {
					t.Fatalf("the quota of %s reached %d of %v, past its ceiling of %d", q.Product, use.Peak, k, *use.Ceiling)
				}
			}
		}
	})
}

func TestNoReplicaIsLost(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		plan := d.plan(t)
		result, evictions := replay(t, plan, sim.Options{}), 0
		for i, got := range result.Workloads {
			w := &plan.Workloads[i]
			counted, all := got.Running+got.Waiting+got.Finished, w.Runs*plan.ReplicasPerRun(w)
			allFellDue := w.After == nil && w.ReplicasCurve == planner.None && w.Start < plan.Settings.Horizon
			if counted > all || allFellDue && counted < all {
				t.Fatalf("%s has %d replicas, but %d are running, waiting or finished", w.Name, all, counted)
			}
			if len(got.Hosts) != got.Running {
				t.Fatalf("%s has %d replicas running on %v", w.Name, got.Running, got.Hosts)
			}
			evictions += got.Evictions
		}
		if evictions != len(result.Evictions) {
			t.Fatalf("the workloads count %d evictions, but %d are listed", evictions, len(result.Evictions))
		}
	})
}

func TestNeitherTheStepNorAnyOptionChangesAResult(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		plain := asJSON(t, replay(t, d.plan(t), sim.Options{}))
		plan := d.withSetting("step", rapid.SampledFrom([]string{"7", "1", "100", "1h"}).Draw(t, "step")).plan(t)
		options := sim.Options{Detail: rapid.Bool().Draw(t, "detail"), Watch: watchAnyHost(t, plan)}
		options.Probe = &sim.Probe{Workload: rapid.IntRange(0, len(plan.Workloads)-1).Draw(t, "workload"), At: float64(50 * rapid.IntRange(0, 7).Draw(t, "probe"))}
		if observed := asJSON(t, replay(t, plan, options)); observed != plain {
			t.Fatalf("the result was\n%s\nand became\n%s", plain, observed)
		}
	})
}

func TestTheNumberOfCoresChangesNoResult(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sim.InParallelFrom(t, 64)
	fleet := large
	fleet.weight, fleet.hostCounts, fleet.replicas = 40, "300 520", "400 900 20"
	forPlans(t, fleet, func(t *rapid.T, d draft) {
		plan := d.plan(t)
		options := sim.Options{Detail: true, Watch: watchAnyHost(t, plan)}
		runtime.GOMAXPROCS(1)
		alone := replay(t, plan, options)
		for _, cores := range []int{2, 7} {
			runtime.GOMAXPROCS(cores)
			result := replay(t, plan, options)
			if asJSON(t, result) != asJSON(t, alone) {
				t.Fatalf("the result on %d cores differs from that on one", cores)
			}
			if asJSON(t, result.Detail) != asJSON(t, alone.Detail) {
				t.Fatalf("the detail on %d cores differs from that on one", cores)
			}
		}
	})
}

func TestChartsKeepTheExtremesOfTheResult(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		plan := d.withSetting("step", rapid.SampledFrom([]string{"7", "", "100", "1h"}).Draw(t, "step")).plan(t)
		result := replay(t, plan, sim.Options{Detail: true})
		detail := result.Detail
		bucket := func(at float64) int { return int((at + 1e-7) / detail.Grid.Step) }
		for _, k := range planner.Kinds {
			for i, p := range result.Pools {
				if line, supply := detail.Pools[i][k].Headroom, p.Of(k); line != nil {
					if least := float64(*supply.MinHeadroom); slices.Index(line, least) != bucket(*supply.MinHeadroomAt) || slices.Min(line) != least {
						t.Fatalf("pool %s has its least %v headroom of %v at %v s, but its chart is %v", p.Name, k, least, *supply.MinHeadroomAt, line)
					}
				}
			}
			for i, q := range result.Quotas {
				line, use := detail.Quotas[i][k], q.Of(k)
				if peak := float64(use.Peak); slices.Index(line, peak) != bucket(use.PeakAt) || slices.Max(line) != peak {
					t.Fatalf("the quota of %s peaks at %v of %v at %v s, but its chart is %v", q.Product, peak, k, use.PeakAt, line)
				}
			}
		}
	})
}

func TestHostsAndWorkloadsCountTheSameSlownessAndEvictions(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		result := replay(t, d.plan(t), sim.Options{Detail: true})
		var slow, slowOnHosts float64
		var evictionsOnHosts int
		for _, w := range result.Workloads {
			slow += w.Slow
		}
		for _, h := range result.Detail.Hosts {
			slowOnHosts, evictionsOnHosts = slowOnHosts+h.Slow, evictionsOnHosts+h.Evictions
		}
		if !near(slowOnHosts, slow) || evictionsOnHosts != result.Summary.Evictions {
			t.Fatalf("the hosts count %v s slow and %d evictions, the workloads %v s and %d", slowOnHosts, evictionsOnHosts, slow, result.Summary.Evictions)
		}
		if charted := slices.Max(result.Detail.Slow) > 0; charted != (slow > 0) {
			t.Fatalf("the workloads were slow for %v s, but the chart is %v", slow, result.Detail.Slow)
		}
	})
}

func TestTheBudgetSpentInOneWindowIsTheViolationOverItsAllowance(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		d["settings"] = slices.DeleteFunc(d["settings"], func(r row) bool { return r["name"] == "sla_window" })
		plan := d.plan(t)
		result := replay(t, plan, sim.Options{Detail: true})
		for i, w := range result.Workloads {
			var spent, want float64
			for _, share := range result.Detail.BudgetSpent[i] {
				spent += float64(share)
			}
			if w.SLAViolation != nil {
				want = *w.SLAViolation / max(sim.MinBudget, 1-plan.Workloads[i].SLATarget)
			}
			if !(math.Abs(spent-want) <= 1e-4*want) {
				t.Fatalf("%s spent %v of its budget, want %v", w.Name, spent, want)
			}
		}
	})
}

// A response that leaves full speed changes no speed, but keeps its hosts from the engine's short way of sharing.
func TestTheShortWayOfSharingNamesTheSameCulprits(t *testing.T) {
	pressed := family{name: "pressed", weight: 300, hostRows: 2, hostCounts: "1 2 3", workloads: [2]int{4, 14}, replicas: "1 2 3", features: []string{"start"}, focus: func(g *generator, r row) {
		r["cpu_millicore"], r["memory_mib"], r["curve"] = g.pick("100 250"), "128", g.pick("c1 c2 c3")
		r["membw_gbps"], r["sensitivity"] = g.pick("10 4 4 25 0"), g.pick("s1 s2")
	}}
	slowed := 0
	forPlans(t, pressed, func(t *rapid.T, d draft) {
		d["sensitivity"] = nil
		for _, name := range []string{"s1", "s2"} {
			d["sensitivity"] = append(d["sensitivity"], row{"name": name, "membw_gbps": "5", "speed": rapid.SampledFrom([]string{"1", "1.1", "0.8"}).Draw(t, "first")},
				row{"name": name, "membw_gbps": "30", "speed": rapid.SampledFrom([]string{"0.5", "0.8", "0"}).Draw(t, "last")})
		}
		short := replay(t, d.plan(t), sim.Options{})
		for _, name := range []string{"s1", "s2"} {
			d["sensitivity"] = append(d["sensitivity"], row{"name": name, "from": "offline", "membw_gbps": "0", "speed": "1"})
		}
		if got, want := asJSON(t, short), asJSON(t, replay(t, d.plan(t), sim.Options{})); got != want {
			t.Fatalf("the short way gives\n%s\nand the long way\n%s", got, want)
		}
		if slices.ContainsFunc(short.Workloads, func(w sim.WorkloadResult) bool { return w.Slow > 0 }) {
			slowed++
		}
	})
	if slowed == 0 {
		t.Error("nothing was slow in any plan")
	}
}
