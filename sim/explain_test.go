package sim_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"headroom/planner"
	"headroom/sim"
)

func mustEqual[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 1e-9), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func replayFor100s(t *testing.T, d draft, options sim.Options) *sim.Result {
	t.Helper()
	return replay(t, d.withSetting("horizon", "100").plan(t), options)
}

func TestNoFitCountsTheHostsThatFailEachConditionAndNamesTheNearest(t *testing.T) {
	result := replayFor100s(t, draft{
		"hosts": {
			{"name": "tiny", "count": "2", "cpu_millicore": "1000", "memory_mib": "1024", "zone": "a"},
			{"name": "elsewhere", "cpu_millicore": "8000", "memory_mib": "8192", "zone": "b"},
			{"name": "close", "cpu_millicore": "3500", "memory_mib": "8192", "zone": "a"},
			{"name": "down", "cpu_millicore": "8000", "memory_mib": "8192", "zone": "a", "state": "lost"},
		},
		"workloads": {{"name": "db", "cpu_millicore": "4000", "memory_mib": "2048", "memory_usage": "25%", "selector": "zone=a"}},
	}, sim.Options{})
	mustEqual(t, &sim.NoFit{
		Hosts:   4,
		Failed:  []sim.FailedOn{{Condition: "CPU", Hosts: 3}, {Condition: "memory", Hosts: 2}, {Condition: "selector", Hosts: 1}},
		Nearest: &sim.NearestMiss{Host: "close", Failed: []string{"CPU"}, Short: sim.ByKind[int64]{CPU: 500}},
	}, result.Workloads[0].NoFit)
}

func TestNoFitDoesNotBlameTheCPUOfAHostWithoutGPUs(t *testing.T) {
	result := replayFor100s(t, draft{
		"hosts": {
			{"name": "plain", "count": "3", "cpu_millicore": "2000", "memory_mib": "1024"},
			{"name": "carded", "cpu_millicore": "3000", "memory_mib": "1024", "gpus": "1"},
		},
		"workloads": {{"name": "train", "cpu_millicore": "4000", "gpus": "1"}},
	}, sim.Options{})
	mustEqual(t, []sim.FailedOn{{Condition: "CPU", Hosts: 1}, {Condition: "GPU", Hosts: 3}}, result.Workloads[0].NoFit.Failed)
}

func TestNoFitNamesTheOneConditionThatStandsInTheWay(t *testing.T) {
	for _, c := range []struct {
		condition        string
		resident, waiter row
		short            sim.ByKind[int64]
	}{
		{"CPU", row{}, row{"cpu_millicore": "5000"}, sim.ByKind[int64]{CPU: 1000}},
		{"network", row{}, row{"network_mbps": "1200"}, sim.ByKind[int64]{Network: 200}},
		{"memory in use", row{"memory_usage": "3000"}, row{"memory_usage": "2000"}, sim.ByKind[int64]{Memory: 904}},
		{"GPU", row{"replicas": "2", "gpus": "0.6"}, row{"gpus": "0.5"}, sim.ByKind[int64]{GPU: 100}},
		{"GPU", row{"gpus": "0.1"}, row{"gpus": "2"}, sim.ByKind[int64]{GPU: 1000}},
		{"GPU memory", row{"replicas": "2", "gpus": "0.1", "gpu_memory_mib": "9000"}, row{"gpus": "0.1", "gpu_memory_mib": "9000"}, sim.ByKind[int64]{}},
		{"GPU model", row{}, row{"gpus": "1", "gpu_models": "A100"}, sim.ByKind[int64]{}},
		{"max_per_host", row{}, row{"replicas": "2", "max_per_host": "1"}, sim.ByKind[int64]{}},
		{"conflict", row{"tier": "online-critical", "cpu_millicore": "100"}, row{"burstable": "yes"}, sim.ByKind[int64]{}},
	} {
		t.Run(c.condition, func(t *testing.T) {
			c.resident["name"], c.waiter["name"] = "resident", "waiter"
			c.resident["selector"], c.waiter["selector"] = "zone=a", "zone=a"
			result := replayFor100s(t, draft{
				"hosts": {
					{"name": "node", "zone": "a", "cpu_millicore": "4000", "memory_mib": "4096", "network_mbps": "1000", "gpus": "2", "gpu_model": "T4", "gpu_memory_mib": "16000"},
					// This keeps the pool from selling out.
					{"name": "spare", "cpu_millicore": "4000", "memory_mib": "1024", "network_mbps": "1000", "gpus": "1"},
				},
				"pools":     {{"name": "default", "conflicts": "enforce"}},
				"workloads": {c.resident, c.waiter},
			}, sim.Options{})
			if result.Workloads[1].NoFit == nil {
				t.Fatalf("nothing says why no host fits: %s", asJSON(t, result.Workloads[1]))
			}
			mustEqual(t, &sim.NearestMiss{Host: "node", Failed: []string{c.condition}, Short: c.short}, result.Workloads[1].NoFit.Nearest)
		})
	}
}

func TestASlowCauseNamesTheNeighbourThatTookMost(t *testing.T) {
	for _, c := range []struct {
		slowdown          sim.Slowdown
		neighbour         string
		victim, mild, hog row
	}{
		{sim.Throttled, "", row{"cpu_millicore": "1000", "cpu_usage": "200%"}, row{}, row{"cpu_millicore": "2000"}},
		{sim.CPUContention, "hog", row{"cpu_millicore": "3000"}, row{"cpu_millicore": "1000"}, row{"cpu_millicore": "2500"}},
		{sim.CPUContention, "hog", row{"cpu_millicore": "3000"}, row{"cpu_millicore": "1000"}, row{"cpu_millicore": "2000", "cpu_usage": "0%", "pinned_cpu": "yes"}},
		{sim.NetworkContention, "hog", row{"network_mbps": "800"}, row{"network_mbps": "100"}, row{"network_mbps": "700"}},
		{sim.GPUContention, "hog", row{"gpus": "0.8"}, row{"gpus": "0.1"}, row{"gpus": "0.7"}},
		{sim.MemoryBandwidth, "hog", row{"sensitivity": "cache", "membw_gbps": "50"}, row{"membw_gbps": "5"}, row{"membw_gbps": "20"}},
		{sim.MemoryBandwidth, "hog", row{"sensitivity": "batch"}, row{"membw_gbps": "50"}, row{"membw_gbps": "20", "tier": "offline"}},
		{sim.GPUBandwidth, "hog", row{"gpus": "0.3", "gpu_membw": "1"}, row{"gpus": "0.5", "gpu_membw": "0.1"}, row{"gpus": "0.1", "gpu_membw": "0.9"}},
	} {
		t.Run(c.slowdown.String(), func(t *testing.T) {
			c.victim["name"], c.mild["name"], c.hog["name"] = "victim", "mild", "hog"
			result := replayFor100s(t, draft{
				"hosts":     {{"name": "node", "cpu_millicore": "4000", "memory_mib": "4096", "network_mbps": "1000", "gpus": "1"}},
				"pools":     {{"name": "default", "cpu_ratio": "4", "network_ratio": "4", "gpu_ratio": "4"}},
				"workloads": {c.victim, c.mild, c.hog},
				"sensitivity": {
					{"name": "cache", "membw_gbps": "0", "speed": "1"}, {"name": "cache", "membw_gbps": "20", "speed": "0.5"},
					{"name": "batch", "membw_gbps": "0", "speed": "1", "from": "offline"}, {"name": "batch", "membw_gbps": "20", "speed": "0.5", "from": "offline"},
				},
			}, sim.Options{})
			want := []sim.Cause{{Reason: c.slowdown.String(), Slowdown: c.slowdown, Neighbour: c.neighbour, Host: "node", Seconds: 100}}
			mustEqual(t, want, result.Workloads[0].Causes)
		})
	}
}

func TestNeighboursBeyondTheSixWorstAreSummed(t *testing.T) {
	d := draft{
		"hosts":     {{"name": "node", "count": "8", "cpu_millicore": "4000", "memory_mib": "4096"}},
		"workloads": {{"name": "victim", "replicas": "8", "cpu_millicore": "4000"}},
	}
	var want []sim.Cause
	for n := 1; n <= 8; n++ {
		hog, host := fmt.Sprint("hog", n), fmt.Sprint("node-", n)
		d["workloads"] = append(d["workloads"], row{"name": hog, "host": host, "cpu_millicore": "4000", "start": fmt.Sprint(10 * n)})
		want = append(want, sim.Cause{Reason: "CPU contention", Slowdown: sim.CPUContention, Neighbour: hog, Host: host, Seconds: float64(100 - 10*n)})
	}
	rest := sim.Cause{Reason: "CPU contention", Slowdown: sim.CPUContention, Seconds: 30 + 20}
	mustEqual(t, slices.Insert(want[:6], 5, rest), replayFor100s(t, d, sim.Options{}).Workloads[0].Causes)
}

func TestAShortWaitKeepsItsCauseAmongAYearOfRunsAndEvictions(t *testing.T) {
	result := replay(t, draft{
		"hosts":     {{"name": "node", "cpu_millicore": "4000", "memory_mib": "4096"}},
		"workloads": {{"name": "sync", "duration": "100", "every": "10m", "memory_mib": "1000", "memory_limit": "yes", "memory_curve": "spike"}},
		"curves":    {{"curve": "spike", "time": "0", "value": "1", "repeat": "10m"}, {"curve": "spike", "time": "50", "value": "2"}, {"curve": "spike", "time": "51", "value": "1"}},
		"events":    {{"hosts": "node", "time": "0", "until": "30"}},
	}.withSetting("horizon", "365d").plan(t), sim.Options{})
	mustEqual(t, []sim.Cause{
		{Reason: "restarting", Wait: planner.Restarting, Seconds: 365 * 24 * 6 * 60},
		{Reason: "pool sold out", Wait: planner.PoolSoldOut, Seconds: 30},
	}, result.Workloads[0].Causes)
}

func TestAHostCostsFromDeliveryToRetirementEvenWhileItIsDown(t *testing.T) {
	host := func(name, cost, price, column, cell string) row {
		return row{"name": name, "cpu_millicore": "1000", "memory_mib": "1024", "cost_per_hour": cost, "price": price, column: cell}
	}
	summary := replay(t, draft{
		"hosts": {
			host("pair", "1", "1", "count", "2"),
			host("late", "10", "10", "from", "6h"),
			host("retiring", "100", "100", "until", "3h"),
			host("broken", "1000", "1000", "state", "lost"),
			host("gone", "7", "7777", "state", "decommissioned"),
			host("unbought", "7", "7777", "count", "0"),
			host("undelivered", "7", "7777", "from", "10h"),
		},
		"events": {{"hosts": "pair", "time": "1h", "until": "5h"}},
	}.withSetting("horizon", "10h").plan(t), sim.Options{}).Summary
	mustEqual(t, 2*10*1+4*10+3*100+10*1000, summary.Cost)
	mustEqual(t, 2*1+10+100+1000, summary.Price)
}

func TestAPoolReportsWhenItPeakedAndRanOut(t *testing.T) {
	result := replayFor100s(t, draft{
		"hosts": {{"name": "node", "cpu_millicore": "4000", "memory_mib": "4096"}},
		"pools": {{"name": "default", "cpu_ratio": "2"}},
		"workloads": {
			{"name": "steady", "cpu_millicore": "3000"},
			{"name": "busy", "cpu_millicore": "2000", "start": "20", "end": "40"},
			{"name": "idle", "cpu_millicore": "3000", "cpu_usage": "0%", "start": "60", "end": "80"},
		},
	}, sim.Options{})
	mustEqual(t, sim.Supply{
		Capacity: new(int64(4000)), Sellable: new(int64(8000)), Sold: new(int64(3000)), Headroom: new(int64(5000)),
		MinHeadroom: new(int64(2000)), MinHeadroomAt: new(60.0), MeanWanted: new(3400.0), MeanGranted: new(3200.0),
		PeakSold: new(0.75), PeakSoldAt: new(60.0), PeakWanted: new(1.25), PeakWantedAt: new(20.0), RunsOutAt: new(20.0),
	}, result.Pools[0].CPU)
}

func TestAWatchListsTheResidentsOfItsMomentInEvictionOrder(t *testing.T) {
	watch := replayFor100s(t, draft{
		"hosts": {{"name": "node", "cpu_millicore": "4000", "memory_mib": "4096", "gpus": "2"}},
		"pools": {{"name": "default", "cpu_ratio": "2"}},
		"workloads": {
			{"name": "api", "cpu_millicore": "4000", "gpus": "1"},
			{"name": "gone", "end": "50"},
			{"name": "batch", "tier": "offline", "cpu_millicore": "4000", "gpus": "1", "start": "50"},
			{"name": "later", "start": "51"},
		},
	}, sim.Options{Watch: &sim.Watch{At: 50}}).Watch
	var listed []string
	for _, r := range watch.Residents {
		listed = append(listed, fmt.Sprintf("%s gets %v of %v on GPU %v; %q by %q", r.Workload.Name, r.CPUGranted, r.CPUWanted, r.Devices, r.Slowdown, r.Neighbour))
	}
	mustEqual(t, planner.Active, watch.State)
	mustEqual(t, []string{`batch gets 2000 of 4000 on GPU [1]; "" by ""`, `api gets 2000 of 4000 on GPU [0]; "CPU contention" by "batch"`}, listed)
}

// manyInstants has a task that starts and finishes a thousand times.
func manyInstants(t *testing.T) *planner.Plan {
	t.Helper()
	return draft{
		"hosts":     {{"name": "node", "cpu_millicore": "4000", "memory_mib": "4096"}},
		"workloads": {{"name": "tick", "duration": "1", "every": "2"}},
	}.withSetting("horizon", "2000").plan(t)
}

func TestProgressRisesFromZeroTowardsOne(t *testing.T) {
	var shares []float64
	replay(t, manyInstants(t), sim.Options{Progress: func(share float64) { shares = append(shares, share) }})
	if len(shares) < 2 || !slices.IsSorted(shares) || shares[0] < 0 || slices.Max(shares) < 0.5 || slices.Max(shares) > 1 {
		t.Errorf("progress went %v", shares)
	}
}

func TestACancelledReplayStopsEarlyAndGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reached float64
	result, err := sim.Replay(ctx, manyInstants(t), sim.Options{Progress: func(share float64) {
		if reached = share; share > 0.1 {
			cancel()
		}
	}})
	if result != nil || !errors.Is(err, context.Canceled) || reached > 0.5 {
		t.Errorf("got the result %v and the error %v, after %v of the replay", result, err, reached)
	}
}

func TestAReplayCancelledAmidThousandsOfStartsGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := sim.Replay(ctx, draft{
		"hosts":     {{"name": "node", "count": "100", "cpu_millicore": "4000", "memory_mib": "4096"}},
		"workloads": {{"name": "swarm", "replicas": "3000", "cpu_millicore": "100"}},
	}.plan(t), sim.Options{})
	if result != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got the result %v and the error %v", result, err)
	}
}
