package ask

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var kindOption = Option{Name: "kind", Title: "Kind", Help: "What to oversell.", Default: "cpu", Choices: []string{"cpu", "memory", "network", "gpu"}}

var oversellQuestion = &Question{
	Name: "oversell", Title: "How far can we oversell?", Help: "Fills each pool with more of its present work, for as long as it stays safe.",
	Options: []Option{poolOption, kindOption},
	blank:   func() report.Answer { return &report.Oversell{} },
	read: func(f *form) search {
		pools, kind := f.pools(), planner.Kind(f.choice(kindOption))
		return func(ctx context.Context, q *inquiry) (report.Answer, error) {
			pools = slices.DeleteFunc(pools, func(pool int) bool { return !q.sells(pool, kind, false) })
			q.expect(2 * climbTrials * len(pools))
			found, err := perPool(ctx, q, pools, func(ctx context.Context, pool int) (report.PoolOversell, error) { return q.oversell(ctx, pool, kind) },
				func(done []report.PoolOversell) report.Answer {
					return &report.Oversell{Kind: report.LimitOf(kind), Pools: done}
				})
			return report.NewOversell(kind, found), err
		}
	},
}

// sells reports whether a pool has some of a kind, and work that asks for it and could grow.
func (q *inquiry) sells(pool int, k planner.Kind, butGPUs bool) bool {
	return q.plan.Pools[pool].Inventory[k] > 0 && slices.ContainsFunc(q.plan.Workloads, func(w planner.Workload) bool {
		return int(w.Pool) == pool && !w.PerHost && w.Replicas > 0 && w.Start < q.plan.Settings.Horizon && q.plan.Pools[pool].Charge(&w)[k] > 0 &&
			(!butGPUs || w.Request[planner.GPU] == 0)
	})
}

// reservesGPUHosts reports whether taints keep all of a pool's GPUs apart. More GPU work would then only find
// the end of the GPUs, which says nothing of how far the other hosts can be oversold.
func (q *inquiry) reservesGPUHosts(pool int) bool {
	reserved := q.plan.ReservedRows()
	for i, h := range q.plan.HostRows {
		if h.Pool == pool && h.GPUs > 0 && h.Count > 0 && (reserved == nil || !reserved[i]) {
			return false
		}
	}
	return q.plan.Pools[pool].Inventory[planner.GPU] > 0
}

// No pool is searched past this ratio.
const highestRatio = 20

// overselling is the search in one pool. It climbs in replicas, and sets the ratio to what they need.
type overselling struct {
	*inquiry
	pool     int
	kind     planner.Kind
	growth   growth
	asked    sim.Fullness // by today's work, with no ratio in its way
	settings map[int]float64
}

func (q *inquiry) oversell(ctx context.Context, pool int, k planner.Kind) (report.PoolOversell, error) {
	p := &q.plan.Pools[pool]
	o := overselling{inquiry: q, pool: pool, kind: k, growth: growth{plan: q.plan, pools: []int{pool}, in: inReplicas}, settings: map[int]float64{}}
	o.growth.butGPUs = k != planner.GPU && q.reservesGPUHosts(pool) && q.sells(pool, k, true)
	var unlimited []string
	for _, k := range planner.Kinds {
		unlimited = append(unlimited, setRatio(p, k, 1000))
	}
	measured, err := all(ctx, q, trial.Safety, trial.Check{Pools: []int{pool}, Measure: true}, trial.Check{Changes: unlimited, Pools: []int{pool}, Measure: true})
	if err != nil {
		return report.PoolOversell{}, err
	}
	today, free := measured[0].Pools[0], measured[1].Pools[0]
	o.asked = free.Fullest[k]
	answer := report.PoolOversell{
		Name: p.Name, Capacity: p.Inventory[k], RatioToday: today.Fullest[k].Ratio(), SettingToday: p.Ratio[k].Float(), MaxUtilization: p.MaxUtilization.Float(),
		Untainted: today.Fullest[k].OfOpenHosts, GPUWorkHeld: o.growth.butGPUs,
	}
	c := climb{
		least: 1, most: o.growth.highest(highestRatio / max(o.asked.Ratio(), 1e-6)), guess: o.growth.today(), size: q.size(pool),
		try: func(step int) (trial.PoolCheck, error) { return o.try(ctx, step) },
	}
	safe, unsafe, err := c.summit()
	if err != nil {
		return answer, err
	}
	answer.Bound = c.bound(unsafe)
	answer.Tried = c.triedAs(o.changes, func(_ int, found *trial.PoolCheck) float64 { return found.Fullest[k].Ratio() })
	if safe == noStep {
		return answer, nil
	}
	found := c.tried[safe]
	answer.Ratio, answer.Setting, answer.Changes = new(found.Fullest[k].Ratio()), new(o.settings[safe]), o.changes(safe)
	answer.Untainted = answer.Untainted || found.Fullest[k].OfOpenHosts
	answer.Growth, answer.Losses = new(float64(safe)/float64(o.growth.today())), lossesOf(p, found)
	if safe > o.growth.today() && *answer.Ratio > 1 {
		answer.Frees, err = q.retire(ctx, retiring{pool: pool, base: []string{setRatio(p, k, o.settings[safe])}, spare: 1 - 1 / *answer.Growth})
	}
	return answer, err
}

func lossesOf(p *planner.Pool, found trial.PoolCheck) report.Losses {
	return report.Losses{Tolerate: p.Tolerate.Loss(), Rehearsed: found.Domains, Replayed: found.Losses}
}

func setRatio(p *planner.Pool, k planner.Kind, ratio float64) string {
	return planner.SetCell(planner.Pools, k.RatioColumn(), strconv.FormatFloat(ratio, 'f', -1, 64), p.Name).String()
}

func (o *overselling) changes(step int) []string {
	changes := o.growth.toStep(step)
	if step < o.growth.today() {
		changes = append(changes, o.fewerNeeded(changes)...)
	}
	return append(changes, setRatio(&o.plan.Pools[o.pool], o.kind, o.settings[step]))
}

// fewerNeeded lowers min_available in step with the replicas, or less work would be at risk for being less.
func (o *overselling) fewerNeeded(shrink []string) (changes []string) {
	if !slices.ContainsFunc(o.plan.Workloads, func(w planner.Workload) bool { return w.MinAvailable > 0 && o.growth.grows(&w) }) {
		return nil
	}
	shrunk, err := whatIf(o.plan, shrink)
	for i := 0; err == nil && i < len(shrunk.Workloads); i++ { // the trial reports a plan that is not valid
		if was, now := &o.plan.Workloads[i], &shrunk.Workloads[i]; was.MinAvailable > 0 && now.Replicas < was.Replicas {
			changes = append(changes, planner.SetCell(planner.Workloads, "min_available", strconv.Itoa(was.MinAvailable*now.Replicas/was.Replicas), was.Name).String())
		}
	}
	return changes
}

// try takes the lowest ratio first, since a packing policy fills hosts to whatever is allowed, and raises it
// while that is what binds. If the higher one breaks something else, a small plan also tries between the two.
func (o *overselling) try(ctx context.Context, step int) (found trial.PoolCheck, err error) {
	at := func(ratio float64) (lacksRoom bool) {
		o.settings[step] = ratio
		found, err = o.checkOne(ctx, o.pool, o.changes(step))
		return err == nil && found.Bound != nil && found.Bound.LacksRoom && found.Bound.Limit == report.LimitOf(o.kind)
	}
	ratios := o.ratiosFor(float64(step) / float64(o.growth.today()))
	enough := slices.IndexFunc(ratios, func(ratio float64) bool { return !at(ratio) })
	if err != nil || enough <= 0 || found.Bound == nil || found.Bound.Rule == report.MaxUtilization {
		return found, err
	}
	low, high, atHigh := ratios[enough-1], ratios[enough], found
	for tries := 0; tries < 3 && high-low > 0.015 && o.size(o.pool) <= exactUpTo; tries++ {
		if middle := math.Round(50*(low+high)) / 100; at(middle) {
			low = middle
		} else if high, atHigh = middle, found; err != nil || found.Bound == nil {
			return found, err
		}
	}
	o.settings[step] = high
	atHigh.Bound.Why = fmt.Sprintf("a ratio of %s leaves too little room, and at %s %s", report.Number(low), report.Number(high), atHigh.Bound.Why)
	return atHigh, nil
}

// ratiosFor lists ratios that would sell so many times today's work after the pool's largest loss:
// with nothing to spare, then with room for the guarantee and for requests that pack badly, then with plenty.
func (o *overselling) ratiosFor(times float64) (ratios []float64) {
	p := &o.plan.Pools[o.pool]
	loss := o.plan.LargestLoss
	if o.asked.OfOpenHosts {
		loss = o.plan.LargestOpenLoss
	}
	left := float64(o.asked.Capacity-loss(o.pool)[o.kind]) - times*float64(o.asked.Owned)
	var largest int64
	for i := range o.plan.Workloads {
		if w := &o.plan.Workloads[i]; int(w.Pool) == o.pool {
			largest = max(largest, w.Request[o.kind])
		}
	}
	if left <= 0 || o.asked.Shared == 0 { // no ratio would help
		return []float64{p.Ratio[o.kind].Float()}
	}
	exact := times * float64(o.asked.Shared) / left
	roomy := exact + (float64(p.Guaranteed[o.kind])+float64(largest)*float64(p.Hosts))/left
	for _, ratio := range []float64{exact, (3*exact + roomy) / 4, roomy, 2 * roomy} {
		ratios = append(ratios, min(1000, max(1, math.Ceil(100*ratio-1e-9)/100)))
	}
	return slices.Compact(ratios)
}
