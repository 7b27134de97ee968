package sim

import (
	"cmp"
	"math"
	"slices"

	"headroom/planner"
	"headroom/planner/bulk"
)

// layout is a binary tree over a pool's hosts. Hosts of like size are neighbours, so that the
// bounds kept at a node stay tight even when no two hosts are quite the same.
type layout struct {
	nodes    []layoutNode
	branches []int32 // the nodes that are not leaves, children before parents
	// One over the largest host's sellable, which puts CPU and GPU on one scale for packing.
	perCPU, perGPU float64
}

// layoutNode is what never changes about the hosts below a node.
type layoutNode struct {
	firstHost, lastHost       int32      // equal at a leaf
	leastPerUnit, mostPerUnit [2]float64 // 1 ÷ sellable, of CPU and of memory
	anyWithoutGPU             bool
}

func (n *layoutNode) isLeaf() bool { return n.firstHost == n.lastHost }

func (e *engine) buildIndex(p *pool) {
	if len(p.hosts) == 0 {
		return
	}
	order := slices.Clone(p.hosts)
	if p.Policy != planner.FirstFit && p.Policy != planner.RoundRobin { // those go by the hosts' own order
		slices.SortStableFunc(order, func(a, b int32) int {
			x, y := &e.hosts[a].sellable, &e.hosts[b].sellable
			return cmp.Or(cmp.Compare(x[planner.GPU], y[planner.GPU]), cmp.Compare(x[planner.CPU], y[planner.CPU]), cmp.Compare(sizeClass(x[planner.Memory]), sizeClass(y[planner.Memory])))
		})
	}
	p.layout.nodes = make([]layoutNode, treeSize(len(order)))
	e.layOut(&p.layout, 1, order)
	slices.SortFunc(p.layout.branches, func(a, b int32) int { return int(b - a) }) // the order in which they lie
	var mostGPU int64 = 1
	for _, index := range order {
		mostGPU = max(mostGPU, e.hosts[index].sellable[planner.GPU])
	}
	p.layout.perCPU, p.layout.perGPU = p.layout.nodes[1].leastPerUnit[0], 1/float64(mostGPU)
	p.placing = newHostIndex[placeNode](p)
	if p.ranker != nil {
		p.ranker.fitTo(&p.layout)
	}
	e.chooseFloors(p)
}

// sizeClass rounds to about one part in 32, so that hosts of one model stay in their own order, which breaks ties.
func sizeClass(amount int64) int { return int(math.Round(22 * math.Log2(float64(1+amount)))) }

func (e *engine) layOut(l *layout, node int32, hosts []int32) {
	if len(hosts) == 1 {
		h := &e.hosts[hosts[0]]
		e.leafOf[h.index] = node
		h.leaf, l.nodes[node] = node, layoutNode{h.index, h.index, h.perUnit, h.perUnit, len(h.devices) == 0}
		return
	}
	e.layOut(l, 2*node, hosts[:len(hosts)/2])
	e.layOut(l, 2*node+1, hosts[len(hosts)/2:])
	a, b := &l.nodes[2*node], &l.nodes[2*node+1]
	l.nodes[node] = layoutNode{
		min(a.firstHost, b.firstHost), max(a.lastHost, b.lastHost),
		[2]float64{min(a.leastPerUnit[0], b.leastPerUnit[0]), min(a.leastPerUnit[1], b.leastPerUnit[1])},
		[2]float64{max(a.mostPerUnit[0], b.mostPerUnit[0]), max(a.mostPerUnit[1], b.mostPerUnit[1])},
		a.anyWithoutGPU || b.anyWithoutGPU,
	}
	l.branches = append(l.branches, node)
}

// need is the room that a replica of the shape takes at present.
func (e *engine) need(s *shape) room { return roomOf(&s.charge, e.memoryNow(s)) }

// leastNeed is the least room that a replica of the shape ever takes.
func (e *engine) leastNeed(s *shape) room {
	memoryUse, _ := e.memoryRange(s)
	return roomOf(&s.charge, memoryUse)
}

// hostIndex keeps bounds of type N at each node of a pool's layout. It is brought up to date only
// when it is searched, so hosts that change while nothing is placed cost nothing here.
type hostIndex[N any] struct {
	nodes   []N
	stale   []int32 // hosts
	isStale []bool  // by node; of a branch, only during a refresh
}

func newHostIndex[N any](p *pool) hostIndex[N] {
	x := hostIndex[N]{nodes: bulk.Make[N](len(p.layout.nodes)), stale: slices.Clone(p.hosts), isStale: slices.Repeat([]bool{true}, len(p.layout.nodes))}
	for _, node := range p.layout.branches {
		x.isStale[node] = false
	}
	return x
}

func (x *hostIndex[N]) mark(host, leaf int32) {
	if !x.isStale[leaf] {
		x.isStale[leaf], x.stale = true, append(x.stale, host)
	}
}

// refresh joins the bounds above the stale hosts, whose leaves the caller has set.
func (x *hostIndex[N]) refresh(e *engine, join func(a, b, into *N)) {
	if len(x.stale) == 1 {
		node := e.leafOf[x.stale[0]]
		for x.isStale[node] = false; node > 1; node /= 2 {
			join(&x.nodes[node&^1], &x.nodes[node|1], &x.nodes[node/2])
		}
	} else if len(x.stale) > 1 {
		for _, index := range x.stale {
			node := e.leafOf[index]
			for x.isStale[node] = false; node > 1 && !x.isStale[node/2]; node /= 2 {
				x.isStale[node/2] = true
			}
		}
		x.rejoin(1, join)
	}
	x.stale = x.stale[:0]
}

func (x *hostIndex[N]) rejoin(node int32, join func(a, b, into *N)) {
	for child := 2 * node; child < 2*node+2; child++ {
		if x.isStale[child] {
			x.rejoin(child, join)
		}
	}
	join(&x.nodes[2*node], &x.nodes[2*node+1], &x.nodes[node])
	x.isStale[node] = false
}

// reindex notes that a host's room has changed.
func (h *host) reindex() {
	p := h.pool
	p.changes++
	p.placing.mark(h.index, h.leaf)
	if p.packer != nil {
		p.packer.index.mark(h.index, h.leaf)
	}
	if p.ranker != nil {
		p.ranker.hostChanged(h)
	}
	p.reindexVictims(h.index, h.leaf)
}

// reindexUnused is reindex for a host whose unused memory alone has moved, and crossed no floor.
func (p *pool) reindexUnused(host, leaf int32, unused int64) {
	if nodes := p.placing.nodes; nodes[leaf].room[inUse] != noRoom[inUse] {
		for node := leaf; node > 0 && nodes[node].room[inUse] != unused; node /= 2 {
			nodes[node].room[inUse] = unused
			unused = max(unused, nodes[node^1].room[inUse])
		}
	}
	p.reindexVictims(host, leaf)
}

func (p *pool) reindexVictims(host, leaf int32) {
	for _, index := range p.preempting[1 : len(p.bandFloors)+1] {
		if index != nil {
			index.mark(host, leaf)
		}
	}
}
