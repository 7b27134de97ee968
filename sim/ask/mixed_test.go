package ask_test

import (
	"strings"
	"testing"

	"headroom/sim/report"
)

// These are pools as Kubernetes has them: ordinary hosts and tainted GPU hosts together, over several zones.

func TestOversellOfCPUIsNotEndedByGPUWorkOnHostsOfItsOwn(t *testing.T) {
	// The one GPU host is full. 80% of the other 40 cores is what 128 replicas of web want.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,gpus,taints; h,4,10000,102400,0,; gpu,1,60000,102400,2,gpu", pool("tolerate=none"),
		"workloads: name,replicas,cpu_millicore,cpu_usage,gpus,tolerations; web,20,1000,25%,0,; train,2,1000,25%,1,gpu")
	answer := answerTo[*report.Oversell](t, plan, "oversell")
	if after := whatIf(t, plan, answer.Changes...); !near(*answer.Ratio, 3.2) || after.Workloads[1].Replicas != 2 {
		t.Errorf("got %s", report.AnswerText(answer))
	}
}

func TestBuyReplaysOnlyPurchasesThatGiveEachServiceItsOwnHosts(t *testing.T) {
	// train needs 24 A100s and has 8, and web 40 cores and has 10. No number of T4 hosts helps either.
	plan := planOf(t, pool("tolerate=none"),
		"hosts: name,count,cpu_millicore,memory_mib,gpus,gpu_model,taints,zone,price; a,1,10000,1024,0,,,a,100; b,0,10000,1024,0,,,b,100; big,1,90000,1024,8,A100,gpu,a,5000; cheap,1,90000,1024,8,T4,gpu,a,300",
		"workloads: name,replicas,cpu_millicore,cpu_usage,gpus,gpu_models,tolerations; web,40,1000,10%,0,,; train,6,1000,10%,4,A100,gpu")
	answer := answerTo[*report.Buy](t, plan, "buy")
	if p := answer.Pools[0]; *answer.Price != 10300 || !p.Cheapest || p.Models != 3 || answer.Replays > 40 {
		t.Errorf("%s That took %d replays of %d models.", answer.Sentence, answer.Replays, p.Models)
	}
}

func TestBuySaysWhenPackingWouldSaveHosts(t *testing.T) {
	// Dealt out, the 4 small replicas spoil 4 hosts, and the large one needs a fifth. Packed, they fill one.
	for policy, want := range map[string]struct {
		price float64
		note  string
	}{"least-allocated": {400, "under the policy auto in place of least-allocated, it would need only 1 host, for 100."}, "most-allocated": {100, ""}} {
		plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,gpus,price; h,1,10000,1024,4,100", pool("tolerate=none policy="+policy),
			"workloads: name,replicas,cpu_millicore,gpus; small,4,1000,1; large,1,1000,4")
		answer := answerTo[*report.Buy](t, plan, "buy")
		if notes := strings.Join(answer.Notes, " "); *answer.Price != want.price || !strings.Contains(notes, want.note) || (want.note == "") != (answer.Packing == nil) {
			t.Errorf("under %s: %s %s", policy, answer.Sentence, notes)
		}
	}
}

func TestBuySaysWhenPackingWouldSaveHostsWithoutGPUs(t *testing.T) {
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,price; h,1,10000,4096,100", pool("tolerate=none policy=least-allocated"),
		"workloads: name,replicas,cpu_millicore,memory_mib; small,4,1000,1024; large,1,1000,4096")
	mentions(t, report.AnswerText(answerTo[*report.Buy](t, plan, "buy")), "Buy 4 hosts", "under the policy most-allocated in place of least-allocated, it would need only 1 host")
}

func TestGrowthNeverTakesAReplicaFromALargeWorkload(t *testing.T) {
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,price; h,1,40000,1024,1", pool("tolerate=none max_utilization=100%"),
		"workloads: name,replicas,cpu_millicore; web,200,100; a,2,40000; b,2,39000; c,1,38000")
	before := plan
	for _, order := range answerTo[*report.Buy](t, plan, "buy", "growth=5%/month", "months=18").Schedule {
		after := whatIf(t, plan, order.Changes...)
		for i, w := range after.Workloads {
			if w.Replicas < before.Workloads[i].Replicas {
				t.Errorf("in month %d, %s falls from %d replicas to %d", order.Month, w.Name, before.Workloads[i].Replicas, w.Replicas)
			}
		}
		before = after
	}
	// 5 replicas × 1.05^18 is 12.
	if w := before.Workloads; w[1].Replicas != 5 || w[2].Replicas != 5 || w[3].Replicas != 2 {
		t.Errorf("they end with %d, %d and %d replicas", w[1].Replicas, w[2].Replicas, w[3].Replicas)
	}
}
