package sim

import (
	"math"
	"slices"
	"time"

	"headroom/planner"
)

// Detail is what charts are drawn from. Each bucket keeps its extreme, so no peak is averaged away.
type Detail struct {
	Grid     Grid // of lines
	HeatGrid Grid // of heat maps

	Pools  []Levels
	Quotas [][planner.KindCount][]float64 // the most in use

	Waiting, Slow []float64 // the most replicas with an SLA in that state
	Violating     []float64 // and in either
	Backlog       []float64 // the most replicas without one waiting

	MostWaiting   int // replicas at once, with an SLA or without
	MostWaitingAt float64

	GPUsWaitedFor                          []float64 // the most that replicas in the queue ask for, in thousandths
	MostGPUsWaitedFor, MostGPUsWaitedForAt float64

	Hosts []HostDetail
	// BudgetSpent holds, for each workload with any violation, the replica-seconds of it in each
	// heat bucket, as a share of what one SLA window allows.
	BudgetSpent map[int][]float32

	horizon float64
	losses  lossWatch
}

// Levels is a pool's or a host's amounts over time, by kind. A kind that it lacks has nil series.
type Levels [planner.KindCount]struct {
	Capacity, Sellable, Headroom []float64 // the least
	Sold, Wanted, Granted        []float64 // the most
	Reclaimable, SpareSold       []float64 // the least and the most; nil unless the kind is reclaimed
}

// HostDetail is one host over the replay.
type HostDetail struct {
	Name       string
	MeanCPU    float64 // granted ÷ capacity
	PeakCPU    float64 // wanted ÷ capacity
	PeakCPUAt  float64
	PeakMemory float64 // in use ÷ capacity
	Evictions  int
	Slow       float64 // replica-seconds
	// Heat is the most wanted ÷ capacity in each heat bucket, in thousandths; HeatDown if never up in it.
	Heat [planner.KindCount][]int16
}

// HeatDown marks a bucket throughout which a host was down.
const HeatDown = -1

// Grid cuts the horizon into buckets.
type Grid struct {
	Step float64 // seconds
	Len  int
}

var roundSteps = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 3 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 20 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 4 * time.Hour, 6 * time.Hour, 12 * time.Hour, planner.Day, 2 * planner.Day, planner.Week, 4 * planner.Week,
}

// roundGrid has the finest round step that gives at most the given number of buckets.
func roundGrid(horizon time.Duration, most int) Grid {
	for _, step := range roundSteps {
		if g := gridOf(horizon, step); g.Len <= most {
			return g
		}
	}
	return gridOf(horizon, horizon/time.Duration(most)+1)
}

func gridOf(horizon, step time.Duration) Grid {
	return Grid{Step: step.Seconds(), Len: int((horizon + step - 1) / step)}
}

// buckets returns the range of buckets that the span from one time to a later one touches.
func (g Grid) buckets(from, to float64) (first, end int) {
	first = min(int((from+instant/2)/g.Step), g.Len-1)
	return first, max(first+1, min(int(math.Ceil((to-instant/2)/g.Step)), g.Len))
}

func raise[T int16 | float64](buckets []T, value T) {
	for i, old := range buckets {
		if value > old {
			buckets[i] = value
		}
	}
}

func lower(buckets []float64, value float64) {
	for i, old := range buckets {
		if value < old {
			buckets[i] = value
		}
	}
}

// newDetail sizes the grids so that a plan of very many pools, quotas or hosts gets coarser charts
// rather than gigabytes of them.
func newDetail(p *planner.Plan) *Detail {
	const lineBudget, heatBudget = 1_000_000, 5_000_000 // series × buckets
	horizon, mostLines := p.Settings.Horizon, max(8, min(10_000, lineBudget/max(1, len(p.Pools)+len(p.Quotas)/4)))
	d := &Detail{Grid: roundGrid(horizon, min(mostLines, 750)), BudgetSpent: map[int][]float32{}}
	if step := p.Settings.Step; step > 0 {
		if d.Grid = gridOf(horizon, step); d.Grid.Len > mostLines {
			d.Grid = roundGrid(horizon, mostLines)
		}
	}
	d.horizon, d.losses = horizon.Seconds(), lossWatch{p.NewLossTally(), make([][]lossStep, len(p.Pools))}
	d.HeatGrid = roundGrid(horizon, max(8, min(96, heatBudget/max(1, p.Hosts, len(p.Workloads)))))
	series := func() []float64 { return make([]float64, d.Grid.Len) }
	d.Waiting, d.Slow, d.Violating, d.Backlog, d.GPUsWaitedFor = series(), series(), series(), series(), series()
	for i := range p.Pools {
		d.Pools = append(d.Pools, newLevels(d.Grid, p.Pools[i].Inventory, p.Pools[i].Reclaim.On))
	}
	for range p.Quotas {
		d.Quotas = append(d.Quotas, [planner.KindCount][]float64{series(), series(), series(), series()})
	}
	d.Hosts = make([]HostDetail, p.Hosts)
	for _, row := range p.HostRows {
		for h := row.First; h < row.First+row.Count; h++ {
			for k, capacity := range row.Capacity {
				if capacity > 0 {
					d.Hosts[h].Heat[k] = slices.Repeat([]int16{HeatDown}, d.HeatGrid.Len)
				}
			}
		}
	}
	return d
}

func newLevels(g Grid, owned planner.Amounts, reclaims bool) Levels {
	var levels Levels
	least := func() []float64 { return slices.Repeat([]float64{math.Inf(1)}, g.Len) }
	for k := range levels {
		if l := &levels[k]; owned[k] > 0 {
			l.Capacity, l.Sellable, l.Headroom = least(), least(), least()
			l.Sold, l.Wanted, l.Granted = make([]float64, g.Len), make([]float64, g.Len), make([]float64, g.Len)
			if reclaims && k < planner.SpareKinds {
				l.Reclaimable, l.SpareSold = least(), make([]float64, g.Len)
			}
		}
	}
	return levels
}

// level is a pool or a host between two changes.
type level struct {
	capacity, sellable, sold planner.Amounts
	flow
	spare spareSales
}

// flow is what replicas want and get. For memory, both are its use.
type flow struct{ wanted, granted [planner.KindCount]float64 }

func (f *flow) add(other *flow, times float64) {
	for k := range f.wanted {
		f.wanted[k] += other.wanted[k] * times
		f.granted[k] += other.granted[k] * times
	}
}

// replace moves one part of a sum to its present value.
func (f *flow) replace(part, present *flow) {
	for k := range f.wanted {
		wanted, granted := present.wanted[k], present.granted[k]
		f.wanted[k], f.granted[k] = f.wanted[k]-part.wanted[k]+wanted, f.granted[k]-part.granted[k]+granted
		part.wanted[k], part.granted[k] = wanted, granted
	}
}

func (levels *Levels) fold(g Grid, from, to float64, held *level) {
	first, end := g.buckets(from, to)
	for k := range levels {
		if l := &levels[k]; l.Sold != nil {
			lower(l.Capacity[first:end], float64(held.capacity[k]))
			lower(l.Sellable[first:end], float64(held.sellable[k]))
			lower(l.Headroom[first:end], float64(held.sellable[k]-held.sold[k]))
			raise(l.Sold[first:end], float64(held.sold[k]))
			raise(l.Wanted[first:end], held.wanted[k])
			raise(l.Granted[first:end], held.granted[k])
			if l.SpareSold != nil {
				lower(l.Reclaimable[first:end], float64(held.spare.reclaimable[k]))
				raise(l.SpareSold[first:end], float64(held.spare.sold[k]))
			}
		}
	}
}
