package sim

import (
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim/policy"
)

// ranker stands between a pool and a policy of package policy. It shows the policy the hosts, and
// tracks which have changed since it scored them.
type ranker struct {
	policy.Policy
	pool    *pool
	gate    policy.Gate // this and the next three are the policy again, or nil
	limited policy.Limited
	bounded policy.Bounded
	linked  policy.Linked
	live    bool

	view policy.Host // scratch

	clock     uint32   // counts searches
	changedAt []uint32 // by node: the clock when a host below last changed
	ceilings  ranking
	rankings  map[policy.Replica]*ranking
	held      []*ranking // those that have nodes, longest held first

	seenChanges int     // how many of the engine's changedHosts it has taken note of
	arrivedOn   []int32 // hosts that were scored with arrivals at arrivedAt
	arrivedAt   float64

	fits fitWatch
}

// compileRankers gives its ranker to each pool that needs one. It returns what their policies know of the workloads.
func (e *engine) compileRankers() *policy.Set {
	set := policy.NewSet(e.plan)
	for i := range e.pools {
		p := &e.pools[i]
		chosen := set.Of(p.Pool)
		if chosen == nil {
			continue
		}
		r := &ranker{Policy: chosen, pool: p, clock: 1, rankings: map[policy.Replica]*ranking{}}
		r.gate, _ = chosen.(policy.Gate)
		r.limited, _ = chosen.(policy.Limited)
		r.bounded, _ = chosen.(policy.Bounded)
		r.linked, _ = chosen.(policy.Linked)
		if live, ok := chosen.(policy.Live); ok {
			r.live = live.Live()
		}
		p.ranker, e.rankers = r, append(e.rankers, r)
	}
	return set
}

// fitTo sizes the ranker for its pool's layout.
func (r *ranker) fitTo(l *layout) {
	r.changedAt = slices.Repeat([]uint32{r.clock}, len(l.nodes))
	if r.bounded != nil {
		r.ceilings.nodes = make([]rankNode, len(l.nodes))
	}
	if r.gate != nil {
		r.fits.witnessed, r.fits.changed = make([][]*shape, len(l.nodes)), newMarkSet(len(l.nodes))
	}
}

// weight puts the waiters of one tier and priority in order, before their start does.
func (w *workload) weight() float64 {
	if p := w.shape.pool; policy.LightestFirst(p.Policy) && p.Queue != planner.FIFO {
		return w.shape.profile.Draw
	}
	return 0
}

// company is a host's residents as a policy sees them.
type company struct {
	profiles []policy.Resident
	pressure policy.Pressure
}

func (c *company) count(profile *policy.Replica, times int) {
	c.pressure = c.pressure.With(profile, times)
	i := slices.IndexFunc(c.profiles, func(r policy.Resident) bool { return r.Replica == profile })
	if i < 0 {
		i, c.profiles = len(c.profiles), append(c.profiles, policy.Resident{Replica: profile})
	}
	if c.profiles[i].Count += times; c.profiles[i].Count == 0 {
		swapRemove(&c.profiles, int32(i))
	}
}

// show describes a host with the given tally. The next call overwrites the description.
func (r *ranker) show(h *host, t *tally) *policy.Host {
	r.view = policy.Host{Index: h.index, Row: h.row, Sellable: h.sellable, Sold: t.sold, Residents: t.company.profiles, Pressure: t.company.pressure}
	return &r.view
}

// showNow is show for scoring, with what a live policy may read.
func (e *engine) showNow(h *host) *policy.Host {
	r := h.pool.ranker
	view := r.show(h, &h.tally)
	if !r.live {
		return view
	}
	view.MemoryInUse = h.memoryUse
	for _, resident := range h.residents {
		d := &e.demandList[resident.demand]
		view.CPUWanted += min(d.cpuCap, d.cpuWant(e.levels[d.curves[forLoad]], 1/h.speed))
		if e.replicas[resident.replica].since > e.now-instant {
			view.Arrivals++
		}
	}
	if view.Arrivals > 0 {
		r.arrivedOn = append(r.arrivedOn, h.index)
	}
	return view
}

// declines reports whether the pool's policy keeps a replica of the shape off a host that it fits.
func (s *shape) declines(h *host, t *tally) bool {
	r := s.pool.ranker
	return r != nil && r.gate != nil && len(t.company.profiles) > 0 && !r.gate.Admits(r.show(h, t), s.profile)
}

// hostChanged follows a change in a host's room or residents.
func (r *ranker) hostChanged(h *host) {
	r.touch(h.leaf)
	if r.gate != nil {
		r.fits.changed.add(h.leaf)
	}
}

// touch puts a host's scores out of date.
func (r *ranker) touch(leaf int32) {
	for node := leaf; node > 0 && r.changedAt[node] != r.clock; node /= 2 {
		r.changedAt[node] = r.clock
	}
}

// loadChanged follows a load that moves between two passes, on a host that catchUp may have gone by.
func (h *host) loadChanged() {
	if r := h.pool.ranker; r != nil && r.live {
		r.touch(h.leaf)
	}
}

// catchUp touches the hosts on which what a live policy reads has changed.
func (e *engine) catchUp(r *ranker, from int) {
	for _, index := range e.changedHosts.list[from:] {
		if h := &e.hosts[index]; h.pool.ranker == r {
			r.touch(h.leaf)
		}
	}
	if r.seenChanges = len(e.changedHosts.list); r.arrivedAt != e.now {
		for _, index := range r.arrivedOn {
			r.touch(e.leafOf[index])
		}
		r.arrivedOn, r.arrivedAt = r.arrivedOn[:0], e.now
	}
}

// noteLoads must come before changedHosts is cleared.
func (e *engine) noteLoads() {
	for _, r := range e.rankers {
		if r.live {
			e.catchUp(r, 0)
			r.seenChanges = 0
		}
	}
}

// draws is GB/s of memory bandwidth in the offline tier, and in the online ones.
type draws struct{ offline, online float64 }

var anyDraw = draws{never, never}

// draws leaves out of reach the side that the shape does not draw on.
func (s *shape) draws() draws {
	if s.profile == nil {
		return draws{}
	}
	if s.tier == planner.Offline {
		return draws{s.profile.Draw, never}
	}
	return draws{never, s.profile.Draw}
}

func (d draws) least(other draws) draws {
	return draws{lesser(d.offline, other.offline), lesser(d.online, other.online)}
}

func (d draws) exceed(most draws) bool { return d.offline > most.offline && d.online > most.online }

// bears bounds the draw of a parked shape that an opening could let in.
func (o opening) bears() draws {
	r := o.lot.pool.ranker
	if o.host == nil || o.lot.reach > 0 || r == nil || r.limited == nil || len(o.host.residents) == 0 {
		return anyDraw
	}
	const margin = 1e-6 // so that rounding cannot hide a shape that Admits would let in
	view := r.show(o.host, &o.host.tally)
	return draws{min(r.limited.MostDraw(view, planner.Offline)+margin, math.MaxFloat64), min(r.limited.MostDraw(view, planner.Online)+margin, math.MaxFloat64)}
}
