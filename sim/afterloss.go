package sim

import (
	"math"
	"slices"

	"headroom/planner"
)

// lossWatch follows what each pool could sell after the largest loss that it must survive.
type lossWatch struct {
	tally *planner.LossTally
	steps [][]lossStep // by pool
}

type lossStep struct {
	at       float64
	sellable planner.Amounts
}

// note follows a change in a pool's hosts.
func (w *lossWatch) note(p *pool, now float64) {
	left := p.capacity
	left.Add(new(w.tally.Largest(int(p.index))), -1)
	w.steps[p.index] = append(w.steps[p.index], lossStep{now, p.Sellable(left)})
}

// SellableAfterLoss is the least in each bucket that a pool could sell of a kind, if of the hosts
// then active it lost the domain that has most of it.
func (d *Detail) SellableAfterLoss(pool int, k planner.Kind) []float64 {
	least, steps := slices.Repeat([]float64{math.Inf(1)}, d.Grid.Len), slices.Concat([]lossStep{{}}, d.losses.steps[pool], []lossStep{{at: d.horizon}})
	for i, s := range steps[:len(steps)-1] {
		if until := steps[i+1].at; until > s.at {
			first, end := d.Grid.buckets(s.at, until)
			lower(least[first:end], float64(s.sellable[k]))
		}
	}
	return least
}
