package planner

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSellableIsTheExactFloor(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		percent, capacity := rapid.Int64Range(100, 1000).Draw(r, "percent"), rapid.Int64Range(0, 2e14).Draw(r, "capacity")
		pool := plan(t, fmt.Sprintf("pools: name,cpu_ratio; default,%d.%02d", percent/100, percent%100)).Pools[0]
		same(r, pool.Sellable(Amounts{capacity, capacity}), Amounts{capacity * percent / 100, capacity})
	})
}

func TestWhatIsOwnedOutrightIsChargedAtTheRatio(t *testing.T) {
	p := plan(t, "pools: name,cpu_ratio,gpu_ratio,evict_above; default,1.15,1.5,90%",
		"workloads: name,cpu_millicore,network_mbps,gpus,pinned_cpu; shared,100,10,0.5,no; owner,100,0,2,yes; odd,101,0,0,yes")
	pool := &p.Pools[0]
	same(t, pool.Charge(&p.Workloads[0]), Amounts{100, 0, 0, 500})
	same(t, pool.Charge(&p.Workloads[1]), Amounts{115, 0, 0, 3000})
	same(t, pool.Charge(&p.Workloads[2]), Amounts{117})
	same(t, pool.MemoryCeiling(&p.HostRows[0]), 7372)
}

func TestAPoolAdmits(t *testing.T) {
	pool, sales := Pool{Guaranteed: Amounts{40}}, Sales{Sellable: Amounts{100, 100}}
	sales.Record(&Amounts{10, 60}, Online, 3)
	sales.Record(&Amounts{10, 60}, Online, -1)
	sales.Record(&Amounts{30}, OnlineCritical, 1)
	same(t, sales.Headroom(), Amounts{50, -20})
	for name, c := range map[string]struct {
		charge Amounts
		tier   Tier
		want   WaitReason
	}{
		"up to the guarantee, whatever critical work holds": {Amounts{40}, Offline, NotWaiting},
		"nothing of the guarantee below critical":           {Amounts{41}, Online, HeldForCritical},
		"all its headroom to critical work":                 {Amounts{50}, OnlineCritical, NotWaiting},
		"nothing past its headroom":                         {Amounts{51}, Online, PoolSoldOut},
		"nothing of a kind that is oversold":                {Amounts{1, 1}, OnlineCritical, PoolSoldOut},
	} {
		t.Run(name, func(t *testing.T) { same(t, pool.Admits(&sales, &c.charge, c.tier), c.want) })
	}
}

const shopQuota = "quotas: product,env,cpu_millicore,memory_mib,gpus; shop,prod,100,unlimited,; shop,prod,1,1,1"

func TestQuotaCeilings(t *testing.T) {
	p := plan(t, shopQuota, "workloads: name,product,env; a,shop,prod; b,shop,dev")
	same(t, p.Quotas, []Quota{{"shop", "prod", Amounts{100, Unlimited, Unlimited, Undeclared}}})
	same(t, []int32{p.Workloads[0].Quota, p.Workloads[1].Quota}, []int32{0, None})
	same(t, p.Quotas[0].Admits(&Amounts{}, &Amounts{101, 0, 0, 1}), KindNotDeclared)
}

func TestABatchOfQuotaRequestsIsCheckedInOrder(t *testing.T) {
	used := []Amounts{{20}}
	answers := plan(t, shopQuota).CheckQuotaRequests(used, []QuotaRequest{
		{"shop", "prod", CPU, 50}, {"shop", "prod", CPU, 31}, {"shop", "prod", CPU, 30}, {"shop", "prod", Memory, 1 << 40},
		{"shop", "prod", GPU, 1}, {"shop", "dev", CPU, 1}, {"shop", "dev", CPU, 0},
	})
	same(t, answers, []QuotaAnswer{
		{"", 30}, {"quota exceeded", 30}, {"", 0}, {"", Unlimited},
		{"kind not declared in quota", Undeclared}, {"no quota for product/environment", Undeclared}, {"amount must be positive", Undeclared},
	})
	same(t, used, []Amounts{{20}})
}

func TestQuotaRequestsNeedNoQuotasAndNoUse(t *testing.T) {
	request := []QuotaRequest{{"shop", "prod", CPU, 60}}
	same(t, plan(t).CheckQuotaRequests(nil, request), []QuotaAnswer{{"", Unlimited}})
	same(t, plan(t, shopQuota).CheckQuotaRequests(nil, request), []QuotaAnswer{{"", 40}})
}

func TestEvictionOrder(t *testing.T) {
	a, b := &Workload{Name: "a", Tier: Online}, &Workload{Name: "b", Tier: Online}
	want := []*Victim{
		{&Workload{Name: "z", Tier: Offline, Priority: 9}, 1, 1, 0},
		{&Workload{Name: "y", Tier: Online, Priority: -1}, 1, 1, 0},
		{b, 9, 200, 0}, {b, 8, 100, 5}, {a, 2, 100, 0}, {a, 10, 100, 0}, {b, 1, 100, 0},
		{&Workload{Name: "A", Tier: OnlineCritical, Priority: -9}, 1, 999, 9},
	}
	rapid.Check(t, func(t *rapid.T) {
		same(t, slices.SortedFunc(slices.Values(rapid.Permutation(want).Draw(t, "victims")), EvictionOrder), want)
	})
}

func TestWhoMayPreemptWhom(t *testing.T) {
	batch, low, high := &Workload{Tier: Offline, Priority: 1<<31 - 1}, &Workload{Tier: Online, Priority: -1 << 31}, &Workload{Tier: Online}
	for rule, want := range map[Preemption][]bool{PreemptByTier: {true, false}, PreemptByPriority: {true, true}, NoPreemption: {false, false}} {
		p := Pool{Preemption: rule}
		same(t, []bool{p.Standing(batch) < p.Standing(low), p.Standing(low) < p.Standing(high)}, want)
	}
}

func TestConflicts(t *testing.T) {
	const pinned, unbounded = "two pinned online-critical workloads", "burstable workload without memory limit beside online-critical"
	p := plan(t, "workloads: name,tier,pinned_cpu,burstable,memory_limit; db,online-critical,yes,no,; api,online-critical,no,no,; "+
		"game,online,yes,no,; etl,offline,no,yes,; capped,offline,no,yes,1Gi")
	want := map[string]string{"db db": pinned, "db etl": unbounded, "etl db": unbounded, "api etl": unbounded, "etl api": unbounded}
	for _, a := range p.Workloads {
		for _, b := range p.Workloads {
			if got := Conflict(a.Traits(), b.Traits()); got != want[a.Name+" "+b.Name] {
				t.Errorf("%s beside %s: %q", a.Name, b.Name, got)
			}
		}
	}
}
