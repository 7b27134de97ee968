package sim_test

import (
	"fmt"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/sim"
)

var (
	reclaimColumns = []column{
		{"reclaim_cpu_up_to", "100% 75% 25%"}, {"reclaim_memory_up_to", "100% 75% 50%"}, {"reclaim_suppress_above", "100% 50% 25%"},
		{"reclaim_evict_above", "100% 75% 50%"}, {"reclaim_evict_margin", "0% 25% 80%"},
	}
	schedulingOptions = []string{"fifo", "reclaim", "gang", "spread", "min_available"}
)

// withOptions gives a drawn plan the named options, each on most of its pools or on half its workloads.
func (d draft) withOptions(t *rapid.T, options ...string) draft {
	g := &generator{draft: d, t: t, rarity: 3, uses: map[string]bool{}}
	uses := map[string]bool{}
	for _, option := range options {
		uses[option] = true
	}
	for _, p := range d["pools"] {
		if uses["fifo"] && !g.oneIn(4) {
			p["queue"] = "fifo"
		}
		if uses["reclaim"] && !g.oneIn(4) {
			p["reclaim"] = "yes"
			g.fill(p, reclaimColumns)
		}
		if g.oneIn(4) && d["traffic"] == nil { // the reference does not predict every latency
			p["policy"] = g.pick("random least-loaded bubble-up paragon cooper dias")
		}
	}
	for _, h := range d["hosts"] {
		if uses["spread"] && !g.oneIn(8) && h["zone"] == "" {
			h["zone"], h["rack"] = g.pick("a b c"), g.pick("r1 r2 r3 r4")
		}
	}
	for _, w := range d["workloads"] {
		if uses["gang"] && g.oneIn(2) && w["gpu_remote"] == "" && w["inside"] == "" {
			w["gang"] = "yes"
		}
		if uses["spread"] && g.oneIn(2) && w["inside"] == "" {
			w["spread"] = g.pick("rack zone")
		}
		if uses["min_available"] && g.oneIn(2) {
			w["min_available"] = strconv.Itoa(g.below(int(number(w["replicas"])) + 2))
		}
		if uses["reclaim"] && w["tier"] != "offline" && w["program"] == "" && g.oneIn(2) { // so that there is something to reclaim
			w["cpu_usage"], w["memory_usage"], w["curve"] = g.pick("25% 50% 35%"), g.pick("25% 50% 80%"), firstCurve(d)
		}
	}
	t.Log(d)
	return d
}

func firstCurve(d draft) string {
	if len(d["curves"]) == 0 {
		return ""
	}
	return d["curves"][0]["curve"]
}

func someOptions(t *rapid.T) (options []string) {
	for _, option := range schedulingOptions {
		if rapid.IntRange(0, 2).Draw(t, option) > 0 {
			options = append(options, option)
		}
	}
	return options
}

func TestTheEngineAgreesWithTheReferenceOnEachOption(t *testing.T) {
	for _, option := range schedulingOptions {
		for _, f := range []family{small, crowded} {
			f.weight /= 5
			t.Run(option+" on "+f.name+" plans", func(t *testing.T) {
				forPlans(t, f, func(t *rapid.T, d draft) { mustMatchReference(t, d.withOptions(t, option).plan(t)) })
			})
		}
	}
}

func TestTheEngineAgreesWithTheReferenceOnOptionsTogether(t *testing.T) {
	sim.InParallelFrom(t, 64)
	sim.ExactFragmentationUpTo(t, planner.MaxReplicas)
	for _, f := range families {
		f.weight /= 3
		t.Run("on "+f.name+" plans", func(t *testing.T) {
			forPlans(t, f, func(t *rapid.T, d draft) { mustMatchReference(t, d.withOptions(t, someOptions(t)...).plan(t)) })
		})
	}
}

// The engine tells racks apart by 64 bits, so more than that share some.
func TestTheEngineAgreesWithTheReferenceOnSpreadOverManyRacks(t *testing.T) {
	sim.ExactFragmentationUpTo(t, planner.MaxReplicas)
	racks := family{name: "racks", weight: 10, hostRows: 1, hostCounts: "1", workloads: [2]int{2, 4}, replicas: "60 150 200"}
	forPlans(t, racks, func(t *rapid.T, d draft) {
		for i := range 90 {
			d["hosts"] = append(d["hosts"], row{"name": fmt.Sprint("x", i), "pool": "p", "rack": fmt.Sprint(i % 70), "zone": "c",
				"cpu_millicore": strconv.Itoa(2000 + 1000*(i%3)), "memory_mib": "8192", "network_mbps": d["hosts"][0]["network_mbps"]})
		}
		for _, w := range d["workloads"] {
			w["spread"] = "rack"
		}
		mustMatchReference(t, d.plan(t))
	})
}

func TestLookingChangesNoResultUnderAnyOption(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) { mustLookWithoutChanging(t, d.withOptions(t, someOptions(t)...).plan(t)) })
}

func mustLookWithoutChanging(t *rapid.T, plan *planner.Plan) {
	options := sim.Options{Detail: true, Watch: watchAnyHost(t, plan)}
	options.Probe = &sim.Probe{Workload: rapid.IntRange(0, len(plan.Workloads)-1).Draw(t, "workload"), At: float64(50 * rapid.IntRange(0, 7).Draw(t, "probe"))}
	if plain, observed := asJSON(t, replay(t, plan, sim.Options{})), asJSON(t, replay(t, plan, options)); observed != plain {
		t.Fatalf("the result was\n%s\nand became\n%s", plain, observed)
	}
}

func TestTheEngineAgreesWithTheReferenceOnOptionsUnderEveryPolicy(t *testing.T) {
	f := interfering
	f.weight /= 5
	for _, policy := range rankingPolicies {
		t.Run(policy[:min(len(policy), 12)], func(t *testing.T) {
			forPlans(t, f, func(t *rapid.T, d draft) {
				mustMatchReference(t, d.withOptions(t, someOptions(t)...).under(policy).plan(t))
			})
		})
	}
}

// Starts move the load of services that divide theirs, and with it what can be reclaimed in the same instant.
func TestTheEngineAgreesWithTheReferenceOnOptionsWithTraffic(t *testing.T) {
	forMixedPlans(t, func(t *rapid.T, d draft) {
		addTraffic(t, d)
		mustMatchReference(t, d.withOptions(t, append(someOptions(t), "reclaim")...).plan(t))
	})
}

func TestTheEngineAgreesWithTheReferenceOnOptionsWithDividedGPUs(t *testing.T) {
	for _, f := range withDividedGPUs {
		f.weight /= 3
		t.Run("on "+f.name+" plans", func(t *testing.T) {
			forPlans(t, f, func(t *rapid.T, d draft) {
				divideGPUs(t, d)
				mustMatchReference(t, d.withOptions(t, someOptions(t)...).plan(t))
			})
		})
	}
}

func TestTheEngineAgreesWithTheReferenceOnQueuesOfGangs(t *testing.T) {
	queued := family{name: "queued", weight: 100, hostRows: 2, hostCounts: "2 4 7", workloads: [2]int{12, 30}, replicas: "2 3 5 8",
		features: []string{"start", "max_per_host", "priority for all"}, focus: func(g *generator, r row) {
			r["gang"], r["cpu_millicore"] = "yes", g.pick("1000 2000 3000")
		}}
	forPlans(t, queued, func(t *rapid.T, d draft) {
		for _, w := range d["workloads"] {
			w["duration"], w["end"], w["replicas_curve"] = rapid.SampledFrom([]string{"20", "30", "50", "70"}).Draw(t, "duration"), "", ""
		}
		mustMatchReference(t, d.plan(t))
	})
}
