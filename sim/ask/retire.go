package ask

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// retiring asks which of a pool's hosts could go.
type retiring struct {
	pool  int
	base  []string     // a what-if in which the pool is safe
	keep  map[int]bool // rows that must stay as they are
	spare float64      // a guess at the share of the pool that is not needed
}

// Models of host past this many are tried as one.
const mostModelsRetired = 6

// retire takes out as many hosts as leaves the pool safe, model by model, the dearest to keep first.
// That is a safe set, but not always the best one.
func (q *inquiry) retire(ctx context.Context, r retiring) (report.Retirement, error) {
	gone, spare := map[int]int{}, r.spare*float64(q.plan.Pools[r.pool].Hosts)
	for _, rows := range q.modelsToRetire(r) {
		queue := takeTurns(rows, func(row int) int { return q.plan.HostRows[row].Count })
		without := func(hosts int) map[int]int {
			more := maps.Clone(gone)
			for _, row := range queue[:hosts] {
				more[row]++
			}
			return more
		}
		c := climb{least: 1, most: len(queue), guess: int(spare), size: q.size(r.pool), try: func(hosts int) (trial.PoolCheck, error) {
			return q.checkOne(ctx, r.pool, q.retirement(r.base, without(hosts)).Changes)
		}}
		hosts, unsafe, err := c.summit()
		if err != nil {
			return report.Retirement{}, err
		}
		if gone, spare = without(max(0, hosts)), spare-float64(hosts); unsafe != noStep {
			spare = 0
		}
	}
	return q.retirement(r.base, gone), nil
}

// modelsToRetire groups the pool's rows that are alike but for their place and a little memory. It leaves out those that retire anyway.
func (q *inquiry) modelsToRetire(r retiring) (models [][]int) {
	type model struct {
		cpu, memory, gpus int64
		gpuModel          string
		cost              float64
		onOrder           bool
	}
	places, pool := map[model]int{}, &q.plan.Pools[r.pool]
	for i, h := range q.plan.HostRows {
		if h.Pool != r.pool || h.Count == 0 || h.State != planner.Active || h.Until < q.plan.Settings.Horizon || r.keep[i] {
			continue
		}
		key := model{h.Capacity[planner.CPU], (h.Capacity[planner.Memory] + 2048) / 4096, h.Capacity[planner.GPU], h.GPUModel, h.CostPerHour, h.From > 0}
		if _, known := places[key]; !known {
			places[key], models = len(models), append(models, nil)
		}
		models[places[key]] = append(models[places[key]], i)
	}
	size := func(h *planner.HostRow) (share float64) {
		for k, amount := range h.Capacity {
			share += float64(amount) / float64(max(1, pool.Inventory[k]))
		}
		return share
	}
	slices.SortStableFunc(models, func(a, b []int) int {
		x, y := &q.plan.HostRows[a[0]], &q.plan.HostRows[b[0]]
		return cmp.Or(cmp.Compare(y.CostPerHour/size(y), x.CostPerHour/size(x)), cmp.Compare(size(x), size(y)))
	})
	if last := mostModelsRetired - 1; len(models) > mostModelsRetired {
		models = append(models[:last], slices.Concat(models[last:]...))
	}
	return models
}

// takeTurns lists each row as often as its count, so that any first part of the list keeps the rows in
// proportion, and with them racks and zones.
func takeTurns(rows []int, count func(row int) int) (queue []int) {
	type turn struct {
		row int
		at  float64
	}
	var turns []turn
	for _, row := range rows {
		for n := range count(row) {
			turns = append(turns, turn{row, (float64(n) + 0.5) / float64(count(row))})
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.at, b.at) })
	for _, t := range turns {
		queue = append(queue, t.row)
	}
	return queue
}

func (q *inquiry) retirement(base []string, gone map[int]int) report.Retirement {
	r := report.Retirement{Rows: []report.HostCount{}, Changes: append([]string{}, base...)}
	for _, row := range slices.Sorted(maps.Keys(gone)) {
		h := &q.plan.HostRows[row]
		r.Add(report.CountOf(h, gone[row]))
		r.Changes = append(r.Changes, planner.SetCell(planner.Hosts, "count", strconv.Itoa(h.Count-gone[row]), h.Name).String())
	}
	return r
}
