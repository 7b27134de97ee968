package sim_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/sim"
)

var carefulPolicies = []string{"bubble-up", "paragon", "cooper", "dias"}

// colocated has hosts of 8 cores, and the curve "falls", which loses 1% of speed for each GB/s.
func colocated(policy string, hosts int, workloads ...row) draft {
	for _, w := range workloads {
		if w["cpu_millicore"] == "" {
			w["cpu_millicore"] = "1000"
		}
	}
	return draft{
		"hosts":       {{"name": "h", "count": strconv.Itoa(hosts), "cpu_millicore": "8000", "memory_mib": "8192"}},
		"pools":       {{"name": "default", "policy": policy}},
		"sensitivity": {{"name": "falls", "membw_gbps": "0", "speed": "1"}, {"name": "falls", "membw_gbps": "90", "speed": "0.1"}},
		"settings":    {{"name": "horizon", "value": "1000"}},
		"workloads":   workloads,
	}
}

func outcomesOf(t *testing.T, d draft) map[string]sim.WorkloadResult {
	t.Helper()
	outcomes := map[string]sim.WorkloadResult{}
	for _, w := range replay(t, d.plan(t), sim.Options{}).Workloads {
		outcomes[w.Name] = w
	}
	return outcomes
}

func mustRunOn(t *testing.T, d draft, workload, want string) {
	t.Helper()
	if got := strings.Join(outcomesOf(t, d)[workload].Hosts, " "); got != want {
		t.Errorf("under %s, %s runs on %q, not %q", d["pools"][0]["policy"], workload, got, want)
	}
}

func TestRandomIsEvenAndFollowsTheSeed(t *testing.T) {
	// With one host in twenty matching, about half of the choices fall back on listing the hosts.
	for _, others := range []string{"0", "76"} {
		hostsUnder := func(seed string) []string {
			d := colocated("random", 4, row{"name": "w", "replicas": "4000", "cpu_millicore": "1", "selector": "zone=a"}).withSetting("seed", seed)
			d["hosts"][0]["zone"] = "a"
			d["hosts"] = append(d["hosts"], row{"name": "other", "count": others, "cpu_millicore": "8000", "memory_mib": "8192"})
			return outcomesOf(t, d)["w"].Hosts
		}
		first, counts := hostsUnder("1"), map[string]float64{}
		for _, host := range first {
			counts[host]++
		}
		if len(counts) != 4 || slices.Max(slices.Collect(maps.Values(counts))) > 1110 { // four standard deviations
			t.Errorf("the hosts get %v", counts)
		}
		if !slices.Equal(first, hostsUnder("1")) || slices.Equal(first, hostsUnder("2")) {
			t.Error("the choices do not follow the seed")
		}
	}
}

func TestLeastLoadedGoesByUseAndNotBySales(t *testing.T) {
	mustRunOn(t, colocated("least-loaded", 2,
		row{"name": "busy", "host": "h-1", "cpu_millicore": "2000"},
		row{"name": "idle", "host": "h-2", "cpu_millicore": "6000", "cpu_usage": "10%"},
		row{"name": "new"}), "new", "h-2")
}

func TestBubbleUpTakesTheLoosestFitAndParagonTheTightest(t *testing.T) {
	for policy, want := range map[string]string{"bubble-up": "h-1", "paragon": "h-2"} {
		mustRunOn(t, colocated(policy, 3,
			row{"name": "bears-50", "host": "h-1", "sensitivity": "falls", "max_slowdown": "2"},
			row{"name": "bears-20", "host": "h-2|h-3", "replicas": "2", "sensitivity": "falls"},
			row{"name": "noise", "host": "h-2|h-3|h-3|h-3", "replicas": "4", "tier": "offline", "membw_gbps": "5"},
			row{"name": "new", "tier": "offline", "membw_gbps": "15"}), "new", want)
	}
}

func TestThreeThirdsOfAPressureTieWithTheWhole(t *testing.T) {
	for _, policy := range []string{"cooper", "paragon"} {
		for thirdsOn, wholeOn := range map[string]string{"h-1": "h-2", "h-2": "h-1"} {
			mustRunOn(t, colocated(policy, 2,
				row{"name": "thirds", "replicas": "3", "cpu_usage": "300%", "membw_gbps": "2", "host": thirdsOn + "|" + thirdsOn + "|" + thirdsOn},
				row{"name": "whole", "membw_gbps": "2", "host": wholeOn},
				row{"name": "newcomer", "start": "10"},
			), "newcomer", "h-1")
		}
	}
}

func TestCooperLeavesNoPairThatWouldRatherBeTogether(t *testing.T) {
	// The rows are in the opposite order to the draws, so that taking turns by row would be unstable.
	var workloads []row
	for i, draw := range []string{"9", "3", "6"} {
		workloads = append(workloads, row{"name": "old" + draw, "host": fmt.Sprint("h-", i+1), "membw_gbps": draw, "sensitivity": "falls", "tier": "offline"})
	}
	for _, draw := range []string{"8", "2", "1"} {
		workloads = append(workloads, row{"name": "new" + draw, "start": "10", "membw_gbps": draw, "sensitivity": "falls", "tier": "offline"})
	}
	outcomes := outcomesOf(t, colocated("cooper", 3, workloads...))
	for newcomer, partner := range map[string]string{"new1": "old3", "new2": "old6", "new8": "old9"} {
		if !slices.Equal(outcomes[newcomer].Hosts, outcomes[partner].Hosts) {
			t.Errorf("%s is on %v, away from %s", newcomer, outcomes[newcomer].Hosts, partner)
		}
	}
}

func TestADeclinedReplicaWaitsUntilANeighbourLeaves(t *testing.T) {
	for _, policy := range carefulPolicies {
		second := outcomesOf(t, colocated(policy, 1,
			row{"name": "web", "sensitivity": "falls"},
			row{"name": "first", "tier": "offline", "membw_gbps": "20", "duration": "100"}, // exactly what web tolerates
			row{"name": "second", "tier": "offline", "membw_gbps": "20", "duration": "100"}))["second"]
		if len(second.Causes) != 1 || second.Causes[0].Reason != declined || second.Causes[0].Seconds != 100 || second.Finish == nil {
			t.Errorf("under %s it waits for %+v", policy, second.Causes)
		}
	}
}

func TestAnEmptyHostIsNeverDeclined(t *testing.T) {
	for _, policy := range carefulPolicies {
		d := colocated(policy, 2, row{"name": "frail", "replicas": "2", "sensitivity": "frail", "membw_gbps": "5000", "program": "local(1s)"})
		d["sensitivity"] = []row{{"name": "frail", "membw_gbps": "0", "speed": "0.5"}, {"name": "frail", "membw_gbps": "10", "speed": "0.1"}}
		d["traffic"] = []row{{"service": "frail", "qps": "0.1", "latency_target": "1ms"}}
		mustRunOn(t, d, "frail", "h-1 h-2")
	}
}

func TestADeclinedServicePreemptsTheNoise(t *testing.T) {
	for _, policy := range carefulPolicies {
		outcomes := outcomesOf(t, colocated(policy, 1, row{"name": "noise", "tier": "offline", "membw_gbps": "30"}, row{"name": "web", "start": "10", "sensitivity": "falls"}))
		if web, noise := outcomes["web"], outcomes["noise"]; web.Wait+web.Slow > 0 || noise.Evictions != 1 || *noise.WaitReason != declined {
			t.Errorf("under %s, web is %+v and noise is %+v", policy, web, noise)
		}
	}
}

// chain is two services on a host each, whose 11 s may become 12 s.
func chain(policy string, tasks ...row) draft {
	d := colocated(policy, 2, append([]row{
		{"name": "front", "host": "h-1", "program": "local(10s) remote(back)"},
		{"name": "back", "host": "h-2", "program": "local(1s)"},
	}, tasks...)...)
	for i, w := range d["workloads"] {
		if w["tier"] = "offline"; i < 2 {
			w["tier"], w["sensitivity"], w["max_slowdown"], w["cpu_millicore"] = "online", "falls", "10", "6000"
		}
	}
	d["hosts"] = []row{{"name": "h-1", "zone": "front", "cpu_millicore": "8000", "memory_mib": "8192"}, {"name": "h-2", "zone": "back", "cpu_millicore": "8000", "memory_mib": "8192"}}
	d["traffic"] = []row{{"service": "front", "qps": "0.01", "arrivals": "even", "start": "95", "latency_target": "12s"}}
	return d
}

func TestOnlyDIASSpendsAPathsSlackOnOneService(t *testing.T) {
	for policy, want := range map[string]string{"dias": "h-2", "bubble-up": ""} {
		mustRunOn(t, chain(policy, row{"name": "loud", "membw_gbps": "45"}), "loud", want)
	}
	mustRunOn(t, chain("bubble-up", row{"name": "soft", "membw_gbps": "8"}), "soft", "h-1")
}

func TestDIASGivesSlackToAnotherHostOnceSlowedRequestsHaveEnded(t *testing.T) {
	d := chain("dias", row{"name": "early", "selector": "zone=front", "membw_gbps": "8", "duration": "104"}, row{"name": "late", "selector": "zone=back", "membw_gbps": "45"})
	result := replay(t, d.plan(t), sim.Options{})
	if late := result.Workloads[3]; late.FirstStart == nil || *late.FirstStart != 104+12 || *result.Services[0].Violation != 0 {
		t.Errorf("late waits for %+v, and %v of requests are slow", late.Causes, *result.Services[0].Violation)
	}
}

func TestToleranceAllowsForTheTailOfVaryingWork(t *testing.T) {
	for program, want := range map[string]string{"local(1s)": "h", "local(1s, exp)": ""} {
		d := colocated("bubble-up", 1, row{"name": "api", "program": program, "sensitivity": "falls", "max_slowdown": "10"}, row{"name": "job", "tier": "offline", "membw_gbps": "50"})
		d["traffic"] = []row{{"service": "api", "qps": "0.01", "latency_target": "6s"}} // exponential work has a p99 of 4.6 s alone
		mustRunOn(t, d, "job", want)
	}
}

func TestEachVariableOfAScoreHasItsUnit(t *testing.T) {
	for variable, want := range map[string]float64{
		"capacity.cpu": 8, "capacity.memory": 8, "capacity.network": 10, "capacity.gpu": 2, "sold.cpu": 2, "free.cpu": 14, "free.memory": 7, "free.gpu": 1.5,
		"used.cpu": 0.5, "used.memory": 0.25, "pressure": 30, "replicas": 1, "host_speed": 2,
		"request.cpu": 3, "request.network": 0.1, "membw": 10, "own_speed": 0.7, "neighbour_speed": 0.9, "(online ? 1 : 0)": 0,
	} {
		d := colocated(fmt.Sprintf("score: abs(%s - %v) < 1e-6 ? 1 : 1 / 0", variable, want), 1,
			row{"name": "old", "host": "h", "cpu_millicore": "2000", "cpu_usage": "50%", "memory_mib": "1024", "memory_usage": "25%", "gpus": "0.5", "membw_gbps": "30", "sensitivity": "falls"},
			row{"name": "new", "tier": "offline", "cpu_millicore": "3000", "network_mbps": "100", "membw_gbps": "10", "sensitivity": "falls"})
		maps.Copy(d["hosts"][0], row{"speed": "2", "gpus": "2", "network_mbps": "10000"})
		d["pools"][0]["cpu_ratio"] = "2"
		mustRunOn(t, d, "new", "h")
	}
}

func TestAScoreThatIsNotFiniteEndsTheReplayOnlyOnAHostThatFits(t *testing.T) {
	full := row{"name": "full", "host": "h-1", "cpu_millicore": "8000"}
	mustRunOn(t, colocated("score: 1 / free.cpu", 2, full, row{"name": "new"}), "new", "h-2")
	for _, formula := range []string{"1 / pressure", "-1 / pressure", "pressure / pressure"} {
		_, err := sim.Replay(t.Context(), colocated("score: "+formula, 2, full, row{"name": "new", "start": "90"}).plan(t), sim.Options{})
		problems, _ := errors.AsType[planner.Problems](err)
		if want := `pools.csv, row 2, column policy: "score: ` + formula + `" gives new a score that is not a finite number on host h-2, 90 s into`; len(problems) != 1 || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}

func TestManyKindsOfReplicaShareFewRankings(t *testing.T) {
	// More kinds than a pool of this size keeps rankings for, and each comes back after it has lost its own.
	const hosts, kinds = 20_000, 40
	var workloads []row
	for i := range 2 * kinds {
		workloads = append(workloads, row{"name": fmt.Sprint("w", i), "cpu_millicore": strconv.Itoa(1 + i%kinds)})
	}
	outcomes := outcomesOf(t, colocated("score: free.cpu - request.cpu", hosts, workloads...))
	for i := range workloads {
		if got := outcomes[fmt.Sprint("w", i)].Hosts; !slices.Equal(got, []string{fmt.Sprint("h-", i+1)}) {
			t.Errorf("w%d is on %v", i, got)
		}
	}
}

func TestAGangIsDeclinedOnlyIfItHasRoom(t *testing.T) {
	for cpu, want := range map[string]string{"4000": declined, "5000": "no host fits"} {
		gang := row{"name": "gang", "gang": "yes", "replicas": "3", "cpu_millicore": cpu, "membw_gbps": "30", "sensitivity": "falls"}
		if got := outcomesOf(t, colocated("bubble-up", 2, gang))["gang"].WaitReason; got == nil || *got != want {
			t.Errorf("with %s millicores each it does not wait as %q", cpu, want)
		}
	}
}
