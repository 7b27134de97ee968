package ask_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/sim/report"
)

// These tests know nothing of margins, drills or searches. They try every candidate, as a planner
// could with planner run, on plans whose services are steady and never slow.

func drawFleet(t *rapid.T) *planner.Plan {
	pick := func(cells string) string { return rapid.SampledFrom(strings.Fields(cells)).Draw(t, "cell") }
	hosts, workloads := "hosts: name,count,cpu_millicore,memory_mib,zone,price", "workloads: name,replicas,cpu_millicore,memory_mib,cpu_usage,max_per_host,sla_target"
	for i := range rapid.IntRange(1, 3).Draw(t, "models") {
		hosts += fmt.Sprintf("; m%d,%s,%s,%s,%c,%s", i, pick("0 1 2"), pick("8000 12000 16000 32000"), pick("16384 32768 65536"), "abc"[i], pick("1000 1300 1700 2100 3500"))
	}
	for i := range rapid.IntRange(1, 3).Draw(t, "workloads") {
		workloads += fmt.Sprintf("; w%d,%s,%s,%s,%s,%s,100%%", i, pick("2 3 5 9"), pick("1000 3000 5000 7000"), pick("1024 6144 12288"), pick("20% 50% 60%"), pick("99 99 99 2"))
	}
	return planOf(t, hosts, workloads, "settings: name,value; horizon,1h", pool(
		"tolerate="+pick("none host host zone")+" max_utilization="+pick("80% 40%")+" cpu_ratio="+pick("1 1.5")+" policy="+pick("auto first-fit most-allocated")))
}

func allPlaced(t failer, plan *planner.Plan) bool {
	for _, w := range replay(t, plan).Workloads {
		if w.Waiting > 0 {
			return false
		}
	}
	return true
}

func isSafe(t failer, plan *planner.Plan) bool {
	result, p := replay(t, plan), plan.Pools[0]
	if cpu := result.Pools[0].CPU; !result.Summary.OK || *cpu.MeanWanted > p.MaxUtilization.Float()*float64(*cpu.Capacity)+1e-6 {
		return false
	}
	for host := range plan.Hosts {
		lost := map[planner.Spread]string{planner.ByHost: plan.HostName(host), planner.ByZone: "zone=" + plan.HostRow(host).Zone}[p.Tolerate]
		if lost != "" && !allPlaced(t, whatIf(t, plan, "+events/x", "events/x/time=1s", "events/x/hosts="+lost)) {
			return false
		}
	}
	return true
}

// cheapestUpTo tries every purchase up to a price.
func cheapestUpTo(t failer, plan *planner.Plan, most float64) float64 {
	cheapest := math.Inf(1)
	var buy func(row int, price float64, changes []string)
	buy = func(row int, price float64, changes []string) {
		if row == len(plan.HostRows) {
			if isSafe(t, whatIf(t, plan, changes...)) {
				cheapest = price
			}
			return
		}
		for n, h := 0, plan.HostRows[row]; price <= most && price < cheapest; n, price = n+1, price+h.Price {
			buy(row+1, price, append(changes, fmt.Sprintf("hosts/%s/count+=%d", h.Name, n)))
		}
	}
	buy(0, 0, nil)
	return cheapest
}

func TestBuyMatchesTheOptimumOnSmallPlans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := drawFleet(t)
		answer := answerTo[*report.Buy](t, plan, "buy")
		if answer.Price == nil {
			if cheapest := cheapestUpTo(t, plan, 12000); !math.IsInf(cheapest, 1) {
				t.Fatalf("%s But %v would do.", answer.Sentence, cheapest)
			}
		} else if cheapest := cheapestUpTo(t, plan, *answer.Price); cheapest != *answer.Price || !isSafe(t, whatIf(t, plan, answer.Changes...)) {
			t.Fatalf("%s The optimum is %v.", answer.Sentence, cheapest)
		}
	})
}

// roomy gives a fleet enough hosts to start from.
func roomy(t *rapid.T) *planner.Plan { return whatIf(t, drawFleet(t), "hosts/*/count+=4") }

func TestFitAgreesWithAddingOneAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := roomy(t)
		if !allPlaced(t, plan) {
			return
		}
		answer := answerTo[*report.Fit](t, plan, "fit", "like=w0")
		with := func(n int) *planner.Plan { return whatIf(t, plan, fmt.Sprint("workloads/w0/replicas+=", n)) }
		atLeast := 0
		for allPlaced(t, with(atLeast+1)) {
			atLeast++
		}
		if answer.Fits < atLeast || !allPlaced(t, with(answer.Fits)) || allPlaced(t, with(answer.Fits+1)) {
			t.Fatalf("%s One at a time, %d fit.", answer.Sentence, atLeast)
		}
		if n := answer.FitsSafely; n > 0 && !isSafe(t, with(n)) || n < answer.Fits && isSafe(t, with(n+1)) {
			t.Fatalf("%s That is not where safety ends.", answer.Sentence)
		}
	})
}

func TestRunwayEndsWhereSafetyDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := roomy(t)
		p := answerTo[*report.Runway](t, plan, "runway", "growth=10%/month").Pools[0]
		last := whatIf(t, plan, p.Changes...)
		unsafe := p.Tried[slices.IndexFunc(p.Tried, func(t report.Tried) bool { return !t.Safe })]
		oneMore := p.Rate.DaysTo(p.Growth + 1/float64(plan.Replicas))
		if p.SafeToday != isSafe(t, plan) || p.SafeToday && (!isSafe(t, last) || !near(unsafe.At, oneMore) || isSafe(t, whatIf(t, plan, unsafe.Changes...))) {
			t.Fatalf("it is said to be safe today (%v) and up to %d replicas: %+v", p.SafeToday, last.Replicas, p.Bound)
		}
	})
}

func TestFailuresAgreeWithReplayingEachOutage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := roomy(t)
		if !allPlaced(t, plan) {
			return
		}
		for _, d := range answerTo[*report.Failures](t, plan, "failures", "by=zone").Domains {
			waiting := 0
			for _, w := range replay(t, whatIf(t, plan, "+events/x", "events/x/time=1s", "events/x/hosts=zone="+d.Name)).Workloads {
				waiting += w.Waiting
			}
			if d.WithoutPlace != waiting || d.Survives != (waiting == 0) {
				t.Fatalf("zone %s leaves %d waiting, but the answer is %+v", d.Name, waiting, d)
			}
		}
	})
}
