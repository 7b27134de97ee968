package sim_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"headroom/sim"
)

// Each twist can make the victims that go differ from what their CPU and memory alone would say.
var preemptionTwists = map[string]struct{ workloads, pool row }{
	"none":         {},
	"network":      {workloads: row{"network_mbps": "0 0 0 450 900"}},
	"memory use":   {workloads: row{"memory_usage": "10 10 10 7000 12000"}},
	"memory curve": {workloads: row{"memory_usage": "2% 3%", "memory_curve": "rise fall"}},
	"GPUs":         {workloads: row{"gpus": "0 0.5 1"}},
	"max_per_host": {workloads: row{"max_per_host": "1", "replicas": "1 4"}},
	"conflicts":    {workloads: row{"tier": "offline offline online-critical", "burstable": "yes no no no no"}, pool: row{"conflicts": "enforce"}},
	"a guarantee":  {pool: row{"guaranteed_cpu_millicore": "12000"}},
}

// drawRow picks one of each column's cells, which are split by spaces.
func drawRow(random *rand.Rand, choices ...row) row {
	drawn := row{}
	for _, columns := range choices {
		for _, name := range slices.Sorted(maps.Keys(columns)) {
			cells := strings.Fields(columns[name])
			drawn[name] = cells[random.IntN(len(cells))]
		}
	}
	return drawn
}

func TestTheEngineAgreesWithTheReferenceWhenEachWavePreemptsTheLast(t *testing.T) {
	for name, twist := range preemptionTwists {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				random := rand.New(rand.NewPCG(seed, 0))
				d := draft{
					"hosts": {{"name": "h", "count": "5", "cpu_millicore": "16000", "memory_mib": "16384", "network_mbps": "1000", "gpus": "3"}},
					"pools": {drawRow(random, row{"name": "default", "preemption": "priority"}, twist.pool)},
				}
				for i := range 5 {
					d["curves"] = append(d["curves"], row{"curve": "rise", "time": fmt.Sprint(i * 17), "value": fmt.Sprint(1 + i%2*9)},
						row{"curve": "fall", "time": fmt.Sprint(i * 17), "value": fmt.Sprint(10 - i%2*9)})
				}
				for i := range 80 {
					d["workloads"] = append(d["workloads"], drawRow(random, row{
						"name": fmt.Sprint("w", i), "start": fmt.Sprint(i), "priority": fmt.Sprint(i / 24), "duration": "1000",
						"cpu_millicore": "500 1000 1100 1500 2000 2100 3000 4000 4100 6000 8000", "memory_mib": "256 512 1024 2048 2100 4096 6000",
					}, twist.workloads))
				}
				mustMatchReference(t, d.withSetting("horizon", "82").plan(t))
			}
		})
	}
}

func TestAHostThatWasTriedInVainStillGivesUpTheOneVictimThatWillDo(t *testing.T) {
	for name, c := range map[string]struct{ holder, waiter, lowest row }{
		"network":    {row{"network_mbps": "900"}, row{"network_mbps": "900"}, nil},
		"memory use": {row{"memory_usage": "9000"}, row{"memory_usage": "9000"}, nil},
		"GPU":        {row{"gpus": "1"}, row{"gpus": "1"}, nil},
		"conflict":   {row{"burstable": "yes"}, row{"tier": "online-critical"}, row{"priority": "0", "memory_usage": "20", "replicas": "2", "cpu_millicore": "1000"}},
	} {
		t.Run(name, func(t *testing.T) {
			workload := func(name, host, priority, start, cpu string, more row) row {
				r := row{"name": name, "host": host, "priority": priority, "start": start, "cpu_millicore": cpu, "memory_mib": "1000", "memory_usage": "10"}
				maps.Copy(r, more)
				return r
			}
			// On a, the first waiter would take two victims, and so it goes to b. The second takes one on either.
			d := draft{
				"hosts": {
					{"name": "a", "cpu_millicore": "7000", "memory_mib": "16384", "network_mbps": "1000", "gpus": "1"},
					{"name": "b", "cpu_millicore": "5000", "memory_mib": "32768", "network_mbps": "1000", "gpus": "1"},
					{"name": "unsold", "cpu_millicore": "9000", "memory_mib": "9000", "network_mbps": "1000", "gpus": "1", "taints": "kept"},
				},
				"pools": {{"name": "default", "preemption": "priority", "conflicts": "enforce"}},
				"workloads": {
					workload("lowest", "a", "-1", "0", "2000", c.lowest), workload("holder-a", "a", "0", "0", "2000", c.holder), workload("large-a", "a", "0", "0", "3000", row{"memory_usage": "5"}),
					workload("large-b", "b", "0", "0", "3000", row{"memory_usage": "9500"}), workload("holder-b", "b", "0", "0", "2000", c.holder),
					workload("first", "", "1", "10", "3000", nil), workload("second", "", "1", "20", "2000", c.waiter),
				},
			}
			var evicted []string
			for _, e := range replayFor100s(t, d.withSetting("restart_delay", "1000"), sim.Options{}).Evictions {
				evicted = append(evicted, e.Workload)
			}
			mustEqual(t, []string{"large-b", "holder-a"}, evicted)
		})
	}
}
