package sim_test

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner/seeded"
	"headroom/sim"
)

// TestMain fixes the seed. For a longer search: go test ./sim -rapid.seed=0 -rapid.checks=2000
func TestMain(m *testing.M) { seeded.Main(m) }

// family is a kind of plan to draw. The strings list the cells to choose from.
type family struct {
	name       string
	weight     int // plans for each of rapid's checks, in percent
	hostRows   int
	hostCounts string
	workloads  [2]int
	replicas   string
	features   []string              // that most of its plans use
	focus      func(*generator, row) // steers workloads towards what chance would seldom reach
}

// The engine has paths of its own for many hosts freed at once, for workloads of 16
// replicas or more, for more priorities than bands, and for many changed hosts.
var (
	small   = family{name: "small", weight: 1500, hostRows: 3, hostCounts: "1 1 2 3 0", workloads: [2]int{1, 7}, replicas: "1 1 2 3 5 0"}
	crowded = family{name: "crowded", weight: 200, hostRows: 3, hostCounts: "1 2 4 6", workloads: [2]int{10, 30}, replicas: "1 1 2 3 6 18"}
	medium  = family{name: "medium", weight: 25, hostRows: 3, hostCounts: "30 40 26 65", workloads: [2]int{4, 16}, replicas: "16 40 1 3 70 120"}
	large   = family{name: "large", weight: 5, hostRows: 2, hostCounts: "140 200", workloads: [2]int{3, 7}, replicas: "150 300 20"}

	families = []family{
		small, crowded, medium, large,
		{name: "preempting", weight: 300, hostRows: 3, hostCounts: "1 2 3", workloads: [2]int{10, 24}, replicas: "1 1 2 3",
			features: []string{"priority for all", "quotas", "quota on cpu_millicore"}, focus: arriveOnFullHosts},
		{name: "preempting fleet", weight: 20, hostRows: 2, hostCounts: "26 30 40", workloads: [2]int{10, 24}, replicas: "1 3 16 30 50",
			features: []string{"priority for all", "events"}, focus: arriveOnFullHosts},
		{name: "memory-bound", weight: 600, hostRows: 2, hostCounts: "1 1 2", workloads: [2]int{4, 18}, replicas: "1 1 1 2",
			features: []string{"priority for all", "start", "guarantees"}, focus: swellAndShrink},
		{name: "oversold snapshot", weight: 400, hostRows: 2, hostCounts: "1 2 3", workloads: [2]int{3, 8}, replicas: "1 2 3",
			features: []string{"host", "events", "gpus", "gpu_membw", "pinned_cpu"}, focus: func(*generator, row) {}},
	}
)

// arriveOnFullHosts makes preemptions free room in the middle of a pass.
func arriveOnFullHosts(g *generator, r row) {
	r["memory_mib"] = "256"
	if g.oneIn(3) {
		r["tier"], r["cpu_millicore"], r["start"] = "offline", g.pick("2000 3000 1000"), ""
	} else {
		r["tier"], r["cpu_millicore"], r["start"] = g.pick("online online online online-critical"), g.pick("500 500 2000"), g.pick("100 100 100 200")
	}
}

// swellAndShrink makes memory in use, which moves without any start or stop, decide what fits.
func swellAndShrink(g *generator, r row) {
	r["cpu_millicore"], r["memory_mib"] = g.pick("100 500 1000"), ""
	r["memory_usage"], r["memory_curve"] = g.pick("1000 2000 500 3000"), g.pick("c1 c2 c3")
}

// forPlans checks a property on plans of one family. rapid has one count for all properties, so it is
// scaled here by what a plan costs.
func forPlans(t *testing.T, f family, property func(t *rapid.T, d draft)) {
	t.Helper()
	sim.WakeAllFrom(t, 12)
	sim.ShareBandsFrom(t, 8)
	checks := flag.Lookup("rapid.checks").Value
	setChecks := func(count int) {
		if err := checks.Set(strconv.Itoa(count)); err != nil {
			t.Fatal(err)
		}
	}
	usual, err := strconv.Atoi(checks.String())
	if err != nil {
		t.Fatal(err)
	}
	setChecks(max(1, usual*f.weight/100))
	defer setChecks(usual)
	plans := rapid.Custom(f.draw)
	rapid.Check(t, func(t *rapid.T) { property(t, plans.Draw(t, "plan")) })
}

// GoString keeps rapid's log of a failure readable.
func (d draft) GoString() string { return "\n" + d.String() }
