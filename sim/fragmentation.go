package sim

import (
	"math"

	"headroom/planner"
)

// Fragmentation follows every change in a plan of up to this many replicas. In a larger one that
// would cost as much as the replay, so it is read at fragmentationMoments moments. Tests move the limit.
var replicasForExactFragmentation = 2000

const fragmentationMoments = 128

// fragmentation measures the share of headroom that a replica drawn from its pool's mix cannot use.
type fragmentation struct {
	poolAskers []askers    // by pool
	mixes      [][]mixTree // at the first of the hosts that are alike: one for each filter that admits it
	resold     markSet     // hosts whose scraps are out of date
	scraps     []scraps    // by host
	latest     []scraps    // likewise, before they are in the total
	total      scraps

	exact           bool
	momentsRead     int
	nextMoment      float64
	shares, weights [planner.KindCount]float64 // summed over time, or over the moments
}

// scraps is headroom, and how much of it the mean replica that asks for that kind cannot use.
type scraps struct {
	headroom planner.Amounts
	unusable [planner.KindCount]float64
}

func (s *scraps) add(other *scraps, times int64) {
	s.headroom.Add(&other.headroom, times)
	for k, amount := range other.unusable {
		s.unusable[k] += amount * float64(times)
	}
}

func (e *engine) compileFragmentation() {
	e.fragments = fragmentation{
		poolAskers: make([]askers, len(e.pools)), mixes: make([][]mixTree, len(e.hosts)), resold: newMarkSet(len(e.hosts)),
		scraps: make([]scraps, len(e.hosts)), latest: make([]scraps, len(e.hosts)), exact: len(e.replicas) <= replicasForExactFragmentation, nextMoment: e.fragmentationMoment(0),
	}
	for i := range e.pools {
		e.compileMixes(&e.pools[i])
	}
}

func (e *engine) compileMixes(p *pool) {
	f := &e.fragments
	leaves := map[*hostFilter][]mixNode{}
	var examples []*shape // one for each filter
	for _, s := range p.shapes {
		if s.perHost { // it can use no headroom but its own host's
			continue
		}
		if leaves[s.filter] == nil {
			examples = append(examples, s)
		}
		leaves[s.filter] = append(leaves[s.filter], mixLeaf(s.charge, float64(s.slotEnd-s.slot)))
	}
	for _, s := range examples {
		if e.cancelled() {
			return
		}
		tree, hosts := newMixTree(leaves[s.filter]), p.hosts
		if f.poolAskers[p.index].add(&tree[1].askers); s.filter != nil {
			hosts = e.hostsToFilter(s)
		}
		for _, index := range hosts {
			if h := &e.hosts[index]; index == e.firstAlike(h) && h.pool == p && (s.filter == nil || s.filter.misfit(h) == 0) {
				f.mixes[index] = append(f.mixes[index], tree)
			}
		}
	}
}

// fragmentationMoment is a moment in the nth equal part of the horizon. Steps of the golden ratio
// move it about within its part, so that it keeps time with no daily or hourly pattern.
func (e *engine) fragmentationMoment(n int) float64 {
	_, within := math.Modf(0.5 + float64(n)*math.Phi)
	return (float64(n) + within) * e.horizon / fragmentationMoments
}

// weighFragments counts the present state, which holds until the given time.
func (e *engine) weighFragments(until float64) {
	f := &e.fragments
	weight := min(until, e.horizon) - e.now
	if !f.exact {
		for weight = 0; f.nextMoment < min(until, e.horizon); weight++ {
			f.momentsRead++
			f.nextMoment = e.fragmentationMoment(f.momentsRead)
		}
	}
	if weight == 0 {
		return
	}
	e.eachHost(f.resold.list, func(e *engine, h *host, _ *worker) { e.fragments.latest[h.index] = e.scrapsOn(h) }, forPlacing)
	for _, index := range f.resold.list {
		f.total.add(&f.scraps[index], -1)
		f.scraps[index] = f.latest[index]
		f.total.add(&f.scraps[index], 1)
	}
	f.resold.clear()
	for k, headroom := range f.total.headroom {
		if headroom > 0 {
			f.shares[k] += weight * f.total.unusable[k] / float64(headroom)
			f.weights[k] += weight
		}
	}
}

func (e *engine) scrapsOn(h *host) (s scraps) {
	if h.state != planner.Active || e.cancelled() {
		return s
	}
	all, free := &e.fragments.poolAskers[h.pool.index], h.room(0)
	room := planner.Amounts(free[:planner.KindCount])
	fitting := e.fittingIn(h, &room)
	count := func(k planner.Kind, headroom int64, fitting float64) {
		if all[k] > 0 {
			s.headroom[k] += headroom
			s.unusable[k] += float64(headroom) * (1 - fitting/all[k])
		}
	}
	for k := range planner.GPU {
		count(k, room[k], fitting[k])
	}
	// What is left of a device that is in use serves only the shares that fit on it.
	for _, d := range h.devices {
		if left := h.pool.deviceSellable - d.sold; d.sold == 0 {
			count(planner.GPU, left, fitting[planner.GPU])
		} else if left > 0 {
			onDevice := room
			onDevice[planner.GPU] = min(left, room[planner.GPU])
			count(planner.GPU, left, e.fittingIn(h, &onDevice)[planner.GPU])
		}
	}
	return s
}

func (e *engine) fittingIn(h *host, room *planner.Amounts) (fitting askers) {
	for _, tree := range e.fragments.mixes[e.firstAlike(h)] {
		tree.countFitting(1, room, &fitting)
	}
	return fitting
}

func (f *fragmentation) result() (shares ByKind[*float64], moments int) {
	for _, k := range planner.Kinds {
		// The running sums leave crumbs, which must not show as a share.
		*shares.Of(k) = optional(max(0, math.Round(1e9*f.shares[k]/f.weights[k])/1e9), f.weights[k] > 0)
	}
	return shares, f.momentsRead
}
