package sim

import (
	"math"

	"headroom/planner"
)

// placeNode bounds the hosts below a node that could take anything at all.
type placeNode struct {
	room       room
	standouts  standouts
	leastSlack float64                   // unsold CPU and GPU, of a host with GPU to spare
	spareLeft  [planner.SpareKinds]int32 // the most reclaimed CPU and memory unsold
	profiles   profileSet
	common     planner.Traits // those present on every host
	series     uint64         // the searches that found the next; 0 once a host below changes
	found      merit          // a tighter bound than the rest gives
}

func (*engine) setPlaceLeaf(h *host, _ *worker) {
	l, n := &h.pool.layout, &h.pool.placing.nodes[h.leaf]
	n.series = 0
	if h.roomInto(&n.room, 0); !n.room.holds(&h.pool.floors[0]) || int(h.replicas) >= h.maxReplicas && len(h.pool.borrowers) == 0 {
		*n = placeNode{room: noRoom, standouts: noStandouts, leastSlack: never, common: math.MaxUint8}
		return
	}
	if h.reclaimer != nil {
		left := h.spareLeft(&h.tally)
		n.spareLeft = [...]int32{int32(left[planner.CPU]), int32(left[planner.Memory])}
	}
	if h.divided {
		n.profiles = h.openProfiles()
	}
	n.standouts, n.leastSlack, n.common = standoutsOf(h, &n.room), never, h.present()
	if n.room[planner.GPU] > 0 {
		n.leastSlack = float64(n.room[planner.CPU])*l.perCPU + float64(h.sellable[planner.GPU]-h.sold[planner.GPU])*l.perGPU
	}
}

func joinPlace(a, b, n *placeNode) {
	n.room.setMost(&a.room, &b.room)
	n.profiles, n.series = a.profiles|b.profiles, 0
	n.common, n.spareLeft[0], n.spareLeft[1] = a.common&b.common, max(a.spareLeft[0], b.spareLeft[0]), max(a.spareLeft[1], b.spareLeft[1])
	n.leastSlack = lesser(a.leastSlack, b.leastSlack)
	for i := range n.standouts {
		n.standouts[i] = min(a.standouts[i], b.standouts[i])
	}
}

// scored is a charge as the allocation score counts it: asking for nothing still takes something.
func (s *shape) scored() (cpu, memory int64) {
	cpu, memory = s.charge[planner.CPU]+s.spare[planner.CPU], s.charge[planner.Memory]+s.spare[planner.Memory]
	if cpu == 0 {
		cpu = 100
	}
	if memory == 0 {
		memory = 200
	}
	return cpu, memory
}

// merit ranks hosts for one replica. Lower is better: by rank, then score, then turn.
type merit struct {
	score      float64
	rank, turn int32
}

var noMerit = merit{rank: none}

// beats takes scores within rounding of each other as equal, so that an exact tie goes to the earlier host.
func (m merit) beats(other merit) bool {
	if m.rank != other.rank {
		return m.rank < other.rank
	}
	if gap := m.score - other.score; math.Abs(gap) > 2e-15*(1+math.Abs(m.score)) {
		return gap < 0
	}
	return m.turn < other.turn
}

// inTheWay ranks GPU hosts after every other for work that needs no GPU, and among them first
// those on which it strands least. It leaves the low bits of a rank to the count of replicas.
func (x *placement) inTheWay(node int32) int32 {
	if x.costs.packer == nil {
		x.costs = x.costsOf(x.shape)
	}
	return int32(1+min(max(0, x.costs.least(node)), 250)) << 23
}

// placement is a search for the best host, by branch and bound over the pool's index.
type placement struct {
	*engine
	pool     *pool
	shape    *shape
	workload int32
	need     room
	cpu, mem float64
	shuns    planner.Traits
	admitted *nodeSet
	within   narrowing // by rack or zone
	spread   []int32
	costs    costSearch // of the packing policy, once it is consulted

	policy                     planner.Policy
	packs, spreads, avoidsGPUs bool

	series    uint64 // 0 if it can use nothing that earlier searches found
	best      *host
	bestMerit merit
}

// mayFit asks the pool's index alone. Most tries in a deep queue fail here, before they have waited
// for the replica and its workload to come from memory.
func (e *engine) mayFit(s *shape) bool {
	if s.onlyOpened || len(s.pool.hosts) == 0 {
		return s.onlyOpened
	}
	e.refreshPlacing(s.pool)
	need := e.need(s)
	return anyHolds(s.pool.placing.nodes, &need, 1, 6)
}

// anyHolds reports whether some node, so many levels below this one, has the room.
func anyHolds(nodes []placeNode, need *room, node, depth int) bool {
	return nodes[node].room.holds(need) && (depth == 0 || 4*node >= len(nodes) || anyHolds(nodes, need, 2*node, depth-1) || anyHolds(nodes, need, 2*node+1, depth-1))
}

// chooseHost returns the host that the pool's policy picks for a replica, or nil if none fits.
func (e *engine) chooseHost(s *shape, workload int32) *host {
	p := s.pool
	if len(p.hosts) == 0 {
		return nil
	}
	cpu, mem := s.scored()
	search := &e.search // kept in the engine, as policies would move a local one to the heap
	*search = placement{
		engine: e, pool: p, shape: s, workload: workload, need: e.need(s), cpu: float64(cpu), mem: float64(mem),
		shuns: s.traits.Shuns(), policy: p.Policy, bestMerit: noMerit,
	}
	if search.packs = s.packs(); p.Policy == planner.Auto && !search.packs {
		search.spreads, search.avoidsGPUs = s.tier != planner.Offline, p.Inventory[planner.GPU] > 0
	}
	if w := &e.workloads[workload]; search.spreads || s.maxPerHost > 0 || w.spreads && w.Spread == planner.ByHost || s.skewed && w.MaxSkew[planner.ByHost] > 0 {
		search.spread = e.spreadOf(workload)
	}
	if s.filter != nil {
		search.admitted = e.admitted(s)
	}
	if search.packs && s.gpuProfile == nil {
		search.costs = e.costsOf(s)
	}
	if search.runUndeterred(); search.best == nil && search.shuns != 0 && p.Conflicts == planner.AvoidConflicts {
		search.shuns = 0
		search.runUndeterred()
	}
	return search.best
}

func (x *placement) run() {
	switch p := x.pool; {
	case p.ranker != nil:
		x.rank()
	case p.Policy == planner.Random:
		x.draw()
	case x.shape.onlyOpened:
		for _, index := range p.openedHosts {
			h := &x.hosts[index]
			x.setPlaceLeaf(h, nil)
			x.visit(h.leaf, x.bound(h.leaf))
		}
	default:
		x.refreshPlacing(p)
		x.joinSeries()
		x.visit(1, x.tightBound(1))
	}
}

// series is a run of searches that rank the hosts alike, as those for one workload's replicas do.
// The emptiest hosts are often those that fit least, so a first search has to look at hundreds of
// nodes. The next need look again only where a host has changed.
type series struct {
	query
	number uint64
}

type query struct {
	shape    *shape
	workload int32 // if it matters where its replicas are
	need     room
	shuns    planner.Traits
	admitted *nodeSet
}

func (x *placement) joinSeries() {
	if x.policy == planner.RoundRobin || x.within.domains != nil || x.shape.skew != nil { // one start moves the merit of other hosts
		x.series = 0
		return
	}
	q := query{x.shape, none, x.need, x.shuns, x.admitted}
	if x.spreads || x.spread != nil {
		q.workload = x.workload
	}
	x.series = x.lastPlacements.join(q)
}

// join returns the number of the series that a search belongs to, which it may begin.
func (s *series) join(q query) uint64 {
	if s.query != q {
		s.query, s.number = q, s.number+1
	}
	return s.number
}

func (x *placement) tightBound(node int32) merit {
	if n := &x.pool.placing.nodes[node]; n.series == x.series && x.series != 0 {
		return n.found
	}
	return x.bound(node)
}

func (e *engine) refreshPlacing(p *pool) {
	e.eachHost(p.placing.stale, (*engine).setPlaceLeaf, forPlacing)
	p.placing.refresh(e, joinPlace)
}

// bound is a merit that no fitting host below the node beats.
func (x *placement) bound(node int32) merit {
	n := &x.pool.placing.nodes[node]
	if n.standouts[x.shape.floor] == noStandout || !n.room.holds(&x.need) || n.common&x.shuns != 0 || x.admitted != nil && !x.admitted.has(node) {
		return noMerit
	}
	fixed := &x.pool.layout.nodes[node]
	if x.shape.onSpare && !n.hasSpareFor(x.shape) || !n.mayTakeProfile(x.shape) || x.within.domains != nil && !x.within.admits(node, fixed.isLeaf()) {
		return noMerit
	}
	if x.shape.skew != nil && !x.shape.skew.mayAdmit(node, x.spread) {
		return noMerit
	}
	m := merit{turn: fixed.firstHost}
	if x.spread != nil {
		if x.shape.maxPerHost > 0 && x.spread[node] >= x.shape.maxPerHost || x.within.byHost && x.spread[node] > x.within.replicas {
			return noMerit
		}
		if x.spreads {
			m.rank = x.spread[node]
		}
	}
	if x.avoidsGPUs && !fixed.anyWithoutGPU {
		m.rank += x.inTheWay(node)
	}
	switch last := x.pool.lastChoice; {
	case x.policy == planner.FirstFit:
	case x.policy == planner.RoundRobin:
		if m.turn = max(fixed.firstHost, last+1); fixed.lastHost <= last {
			m.turn = fixed.firstHost + int32(len(x.hosts))
		}
	case x.packs && x.shape.gpuProfile != nil: // its legal places are no matter of shares
		m.score = n.leastSlack
	case x.packs:
		m.score = float64(x.costs.least(node))
	case x.policy == planner.MostAllocated:
		m.score = -(n.standouts.load(x.shape.floor) + x.cpu*fixed.mostPerUnit[0] + x.mem*fixed.mostPerUnit[1])
	default:
		m.score = n.standouts.load(x.shape.floor) + x.cpu*fixed.leastPerUnit[0] + x.mem*fixed.leastPerUnit[1]
	}
	return m
}

// visit looks below a node, and returns its bound as tight as what it has seen allows.
func (x *placement) visit(node int32, bound merit) merit {
	if bound.rank == none || !bound.beats(x.bestMerit) {
		return bound
	}
	if fixed := &x.pool.layout.nodes[node]; fixed.isLeaf() {
		bound = x.judge(&x.hosts[fixed.firstHost], bound)
	} else {
		first, second := 2*node, 2*node+1
		a, b := x.tightBound(first), x.tightBound(second)
		if b.beats(a) {
			first, second, a, b = second, first, b, a
		}
		if bound, b = x.visit(first, a), x.visit(second, b); b.beats(bound) {
			bound = b
		}
	}
	n := &x.pool.placing.nodes[node]
	n.series, n.found = x.series, bound
	return bound
}

func (x *placement) judge(h *host, m merit) merit {
	if x.spreads && x.spread == nil {
		m.rank = x.bound(h.leaf).rank + x.replicasOn(h, x.workload)
	}
	if !m.beats(x.bestMerit) {
		return m
	}
	if x.misfit(x.shape, h, &h.tally) != 0 {
		return noMerit
	}
	x.best, x.bestMerit = h, m
	return m
}

// spreadOf returns a large workload's replica counts by node, and nil for a small one. Without
// them, a workload that is on most hosts would have every host looked at for each replica.
func (e *engine) spreadOf(workload int32) []int32 {
	w := &e.workloads[workload]
	p := w.shape.pool
	if w.spread == nil && int(w.perRun) >= max(16, len(p.hosts)/8) {
		spread := make([]int32, len(p.layout.nodes))
		for _, index := range p.hosts {
			spread[e.hosts[index].leaf] = e.replicasOn(&e.hosts[index], workload)
		}
		for _, node := range p.layout.branches {
			spread[node] = min(spread[2*node], spread[2*node+1])
		}
		w.track().spread = spread
	}
	return w.spread
}

func (w *workload) countOn(h *host, times int32) {
	if w.spread == nil {
		return
	}
	w.spread[h.leaf] += times
	for node := h.leaf / 2; node > 0; node /= 2 {
		fewest := min(w.spread[2*node], w.spread[2*node+1])
		if fewest == w.spread[node] {
			return
		}
		w.spread[node] = fewest
	}
}
