package trial

import (
	"cmp"
	"maps"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Bill is how the plan's owners fare as it stands, and what each costs.
type Bill struct {
	Owners   []Charged
	Cost     float64
	Basis    string          // what hosts are weighed by
	Sellable planner.Amounts // by all pools, on average
}

// Charged is one owner's part.
type Charged struct{ Share, Wait, QuotaWait float64 }

// Bills is the trial that works it out.
var Bills = define("bills", func(b *bench, _ struct{}) (Bill, error) {
	plan, err := b.whatIf(nil)
	if err != nil {
		return Bill{}, err
	}
	result, err := b.replay(finelyCharted(plan), sim.Options{Detail: true, Tenancy: true, SkipRequests: true})
	if err != nil {
		return Bill{}, err
	}
	owners, ofWorkload := Owners(plan)
	bill := Bill{Owners: make([]Charged, len(owners)), Cost: result.Summary.Cost}
	for i, owner := range ofWorkload {
		if owner == planner.None {
			continue
		}
		bill.Owners[owner].Wait += result.Workloads[i].Wait
		for _, cause := range result.Workloads[i].Causes {
			if cause.Wait.ByQuota() {
				bill.Owners[owner].QuotaWait += cause.Seconds
			}
		}
	}
	for pool := range plan.Pools {
		for k := range bill.Sellable {
			bill.Sellable[k] += planner.Nearest(meanOver(result, result.Detail.Pools[pool][k].Sellable))
		}
	}
	bill.divide(result, ofWorkload)
	return bill, nil
})

// meanOver allows for a last bucket that the horizon cuts short.
func meanOver(result *sim.Result, buckets []float64) (mean float64) {
	step, horizon := result.Detail.Grid.Step, result.Summary.Horizon
	for i, value := range buckets {
		mean += value * min(step, horizon-float64(i)*step)
	}
	return mean / horizon
}

// hostType is the hosts that are billed together. A blend of cheap and dear ones would undercharge those who use the dear.
type hostType struct {
	pool        int
	gpus        int
	gpuModel    string
	cost, price float64
}

// account is one type of host. Amounts are means over the horizon.
type account struct {
	weights  [len(costBases)]float64
	sellable [planner.KindCount]float64
	held     map[int]*[planner.KindCount]float64 // by owner
}

// costBases is what hosts are weighed by: the first of these that the plan gives.
var costBases = [...]string{"cost", "price", "hosts"}

func openAccounts(plan *planner.Plan) (accounts []*account, ofRow map[*planner.HostRow]*account) {
	ofType, ofRow, horizon := map[hostType]*account{}, map[*planner.HostRow]*account{}, plan.Settings.Horizon
	for i := range plan.HostRows {
		row := &plan.HostRows[i]
		t := hostType{row.Pool, row.GPUs, row.GPUModel, row.CostPerHour, row.Price}
		if ofType[t] == nil {
			ofType[t] = &account{held: map[int]*[planner.KindCount]float64{}}
			accounts = append(accounts, ofType[t])
		}
		a, hosts := ofType[t], float64(row.Count)*float64(max(0, min(row.Until, horizon)-max(0, row.From)))/float64(horizon)
		for basis, each := range [...]float64{row.CostPerHour, row.Price, 1} {
			a.weights[basis] += hosts * each
		}
		for k, amount := range plan.Pools[row.Pool].Sellable(row.Capacity) {
			a.sellable[k] += hosts * float64(amount)
		}
		ofRow[row] = a
	}
	return accounts, ofRow
}

// divide gives each owner its share of the hosts that its replicas ran on.
func (b *Bill) divide(result *sim.Result, ofWorkload []int) {
	plan := result.Plan
	accounts, ofRow := openAccounts(plan)
	inOrder := func(a, b sim.Tenant) int { return cmp.Or(a.Workload-b.Workload, a.Row.First-b.Row.First) } // so that sums repeat
	for _, tenant := range slices.SortedFunc(maps.Keys(result.Tenancy), inOrder) {
		w, owner, held := &plan.Workloads[tenant.Workload], ofWorkload[tenant.Workload], ofRow[tenant.Row].held
		if owner == planner.None {
			continue
		}
		held[owner] = cmp.Or(held[owner], new([planner.KindCount]float64))
		for k, charge := range plan.Pools[w.Pool].Charge(w) {
			held[owner][k] += float64(max(charge, w.Request[k])) * result.Tenancy[tenant] / result.Summary.Horizon // work on spare capacity is charged nothing
		}
	}
	for basis, name := range costBases {
		var total float64
		for _, a := range accounts {
			total += a.weights[basis]
		}
		if b.Basis = name; total > 0 {
			for _, a := range accounts {
				b.share(a.weights[basis]/total, a)
			}
			return
		}
	}
}

// share divides one type of host. It is as full as its fullest kind, and owners split that by the largest share of any kind that each holds.
func (b *Bill) share(weight float64, a *account) {
	var full [planner.KindCount]float64
	owners, largest, sum := slices.Sorted(maps.Keys(a.held)), map[int]float64{}, 0.0
	for _, owner := range owners {
		for k, amount := range a.held[owner] {
			if a.sellable[k] > 0 {
				full[k], largest[owner] = full[k]+amount/a.sellable[k], max(largest[owner], amount/a.sellable[k])
			}
		}
		sum += largest[owner]
	}
	for i := 0; sum > 0 && i < len(owners); i++ {
		b.Owners[owners[i]].Share += weight * min(1, slices.Max(full[:])) * largest[owners[i]] / sum
	}
}
