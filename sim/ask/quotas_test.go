package ask_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"headroom/planner"
	"headroom/sim/report"
)

func TestQuotasSetNeedAgainstCeilingAndCost(t *testing.T) {
	// shop runs 10 replicas, and 20 for the last hour of the day; its ceiling holds 15.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,cost_per_hour; h,4,10000,10240,1", "curves: curve,time,value; day,0,1; day,23h,2",
		"quotas: product,env,cpu_millicore; shop,prod,15000; ads,prod,30000; gone,prod,1000",
		"workloads: name,product,env,replicas,replicas_curve,cpu_millicore,memory_mib; web,shop,prod,10,day,1000,0; bids,ads,prod,5,,1000,2048; stray,new,,1,,500,0")
	answer := answerTo[*report.Quotas](t, plan, "quotas")
	mentions(t, answer.Sentence, "2 ceilings are below demand, and 2 can come down")
	shop, ads := answer.Quotas[0], answer.Quotas[1]
	if got := fmt.Sprint(*shop.CPU.Ceiling, shop.CPU.Needed, shop.CPU.P95, shop.CPU.Honoured, *shop.CPU.Proposed, shop.QuotaWait, shop.FreeWait); got != "15000 20000 10000 20000 22000 18000 0" {
		t.Errorf("shop has %s", got)
	}
	// On average shop holds 10.21 of 40 cores, and ads 5 cores and a quarter of the memory. So the pool is 15.21 ÷ 40 full.
	cores := 10 + 5.0/24
	full, shops := (cores+5)/40, cores/40/(cores/40+0.25)
	if math.Abs(shop.CostShare-full*shops)+math.Abs(ads.Cost-96*full*(1-shops))+math.Abs(answer.IdleShare-(1-full)) > 1e-9 {
		t.Errorf("shop pays %v, ads %v, and %v is idle", shop.CostShare, ads.Cost, answer.IdleShare)
	}
	after := whatIf(t, plan, answer.Changes...)
	if got := fmt.Sprint(after.Quotas[1].Ceiling[0], after.Quotas[2].Ceiling[0], after.Quotas[3].Ceiling[0]); got != "6000 0 1000" || !replay(t, after).Summary.OK || answer.Rescued != 2 {
		t.Errorf("%q gives the ceilings %s, and rescues %d", answer.Changes, got, answer.Rescued)
	}
}

func TestQuotasAreProposedForAPlanWithoutAny(t *testing.T) {
	for _, workloads := range []string{
		"web,a/b,prod,4,1000,1024,0; train,ml,,1,0,1024,2; misc,,,1,100,0,0; idle,x,y,0,0,0,0",
		"web,a/b,prod,4,0,1024,0; train,ml,,1,0,1024,2; misc,,,1,0,0,0; idle,x,y,0,0,0,0",
	} {
		plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,gpus; h,2,10000,10240,2", "workloads: name,product,env,replicas,cpu_millicore,memory_mib,gpus; "+workloads)
		answer := answerTo[*report.Quotas](t, plan, "quotas", "margin=0")
		result := replay(t, whatIf(t, plan, answer.Changes...))
		if !answer.Answered || !result.Summary.OK || len(result.Quotas) != 4 || answer.CostBasis != "hosts" {
			t.Fatalf("%q gives %+v", answer.Changes, result.Quotas)
		}
		for _, q := range result.Quotas {
			if asksNothing := q.Product == "" && q.CPU.Peak == 0; asksNothing {
				if q.CPU.Ceiling != nil || q.Memory.Ceiling != nil || q.GPU.Ceiling != nil {
					t.Errorf("work that requests nothing gets %+v", q)
				}
			} else if *q.Memory.Ceiling != q.Memory.Peak || *q.GPU.Ceiling != q.GPU.Peak || q.Network.Ceiling != nil {
				t.Errorf("%s gets %+v", q.Product, q)
			}
		}
	}
}

func TestProductsPayForTheTypeOfHostThatTheyRunOn(t *testing.T) {
	// Of 100 an hour, the GPU hosts cost 80. ml holds 12 of their 16 GPUs for half the day, and shop half of the other hosts' cores.
	plan := planOf(t, "hosts: name,count,cpu_millicore,memory_mib,gpus,cost_per_hour,taints; cpu,20,10000,10240,0,1,; gpu,2,10000,10240,8,40,gpu", "settings: name,value; horizon,1d",
		"workloads: name,product,replicas,cpu_millicore,gpus,tolerations,end; web,shop,100,1000,0,,; train,ml,3,1000,4,gpu,12h")
	answer := answerTo[*report.Quotas](t, plan, "quotas")
	if shop, ml := answer.Quotas[0], answer.Quotas[1]; !near(shop.CostShare, 0.1) || !near(ml.CostShare, 0.3) || !near(ml.Cost, 720) || !near(answer.IdleShare, 0.6) {
		t.Errorf("shop pays %v, ml %v, and %v is idle", shop.CostShare, ml.CostShare, answer.IdleShare)
	}
}

func TestSystemWorkGetsNoNewCeiling(t *testing.T) {
	const workloads = "workloads: name,product,cpu_millicore,per_host,priority; proxy,kube-system,100,yes,; dns,naming,100,,2000000000; web,shop,2000,,; ci,ci,0,,"
	for _, quotas := range []string{"quotas: product,cpu_millicore", "quotas: product,cpu_millicore; kube-system,unlimited; naming,unlimited; shop,9000; ci,unlimited"} {
		plan := planOf(t, fourHosts, workloads, quotas)
		answer := answerTo[*report.Quotas](t, plan, "quotas")
		after := whatIf(t, plan, answer.Changes...)
		for _, q := range after.Quotas {
			if q.Capped(planner.CPU) != (q.Product == "shop") {
				t.Errorf("%q gives %s the ceilings %v", answer.Changes, q.Product, q.Ceiling)
			}
		}
		if len(after.Quotas) != 4 || !replay(t, after).Summary.OK {
			t.Errorf("%q refuses some work", answer.Changes)
		}
		mentions(t, report.AnswerText(answer), "no new ceiling: kube-system, naming and ci.")
	}
}

func TestQuotasSayWhatTheFleetCannotHonour(t *testing.T) {
	plan := planOf(t, "hosts: name,cpu_millicore,memory_mib; h,10000,1000", "quotas: product,env,cpu_millicore; shop,prod,5000",
		"workloads: name,product,env,replicas,cpu_millicore,start,end; early,shop,prod,14,1000,0,2h; late,shop,prod,6,1000,2h,")
	mentions(t, report.AnswerText(answerTo[*report.Quotas](t, plan, "quotas")), "shop:prod needs 14 cores, and gets 10 cores even without a ceiling")
}

func TestACeilingThatProtectsOthersIsNotRaised(t *testing.T) {
	plan := planOf(t, "hosts: name,cpu_millicore,memory_mib; h,10000,1000", "pools: name,preemption; default,no", "quotas: product,env,cpu_millicore; batch,,4000; shop,,20000",
		"workloads: name,product,tier,replicas,cpu_millicore,start,duration; jobs,batch,offline,10,1000,0,5h; web,shop,online,6,1000,1h,")
	answer := answerTo[*report.Quotas](t, plan, "quotas")
	if !answer.Quotas[0].CPU.HeldBack || !slices.Equal(answer.Changes, []string{"quotas/shop:/cpu_millicore=7000"}) {
		t.Errorf("got %s", report.AnswerText(answer))
	}
	mentions(t, report.AnswerText(answer), "1 ceiling is not raised, since with all of them raised, web misses")
}
