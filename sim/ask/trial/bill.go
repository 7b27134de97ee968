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
	Basis    string          // what pools are weighed by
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
	result, err := b.replay(finelyCharted(plan), sim.Options{Detail: true, SkipRequests: true})
	if err != nil {
		return Bill{}, err
	}
	owners, ofWorkload := Owners(plan)
	bill, held := Bill{Owners: make([]Charged, len(owners)), Cost: result.Summary.Cost}, make([]map[int]*[planner.KindCount]float64, len(plan.Pools))
	for i, owner := range ofWorkload {
		if owner == planner.None {
			continue
		}
		w, fared := &plan.Workloads[i], &result.Workloads[i]
		bill.Owners[owner].Wait += fared.Wait
		for _, cause := range fared.Causes {
			if cause.Wait.ByQuota() {
				bill.Owners[owner].QuotaWait += cause.Seconds
			}
		}
		if held[w.Pool] == nil {
			held[w.Pool] = map[int]*[planner.KindCount]float64{}
		}
		held[w.Pool][owner] = cmp.Or(held[w.Pool][owner], new([planner.KindCount]float64))
		for k, charge := range plan.Pools[w.Pool].Charge(w) {
			held[w.Pool][owner][k] += float64(max(charge, w.Request[k])) * fared.Ran / result.Summary.Horizon // work on spare capacity is charged nothing
		}
	}
	var weights []float64
	weights, bill.Basis = poolWeights(result)
	for pool := range plan.Pools {
		var sellable [planner.KindCount]float64
		for k := range sellable {
			sellable[k] = meanOver(result, result.Detail.Pools[pool][k].Sellable)
			bill.Sellable[k] += planner.Nearest(sellable[k])
		}
		bill.share(weights[pool], held[pool], sellable)
	}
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

// poolWeights is each pool's share of the cost or, in a plan that gives none, of the price or the hosts.
func poolWeights(result *sim.Result) (weights []float64, basis string) {
	for _, basis = range []string{"cost", "price", "hosts"} {
		weights = make([]float64, len(result.Pools))
		for i := range result.Plan.HostRows {
			if row := &result.Plan.HostRows[i]; basis == "cost" {
				weights[row.Pool] = result.Pools[row.Pool].Cost
			} else if basis == "price" {
				weights[row.Pool] += float64(row.Count) * row.Price
			} else {
				weights[row.Pool] += float64(row.Count)
			}
		}
		var total float64
		for _, weight := range weights {
			total += weight
		}
		for i := 0; total > 0 && i < len(weights); i++ {
			weights[i] /= total
		}
		if total > 0 {
			break
		}
	}
	return weights, basis
}

// share divides a pool. It is as full as its fullest kind, and owners split that by the largest share of any kind that each holds.
func (b *Bill) share(weight float64, held map[int]*[planner.KindCount]float64, sellable [planner.KindCount]float64) {
	var full [planner.KindCount]float64
	owners, largest, sum := slices.Sorted(maps.Keys(held)), map[int]float64{}, 0.0
	for _, owner := range owners {
		for k, amount := range held[owner] {
			if sellable[k] > 0 {
				full[k], largest[owner] = full[k]+amount/sellable[k], max(largest[owner], amount/sellable[k])
			}
		}
		sum += largest[owner]
	}
	for i := 0; sum > 0 && i < len(owners); i++ {
		b.Owners[owners[i]].Share += weight * min(1, slices.Max(full[:])) * largest[owners[i]] / sum
	}
}
