package sim

import (
	"math/bits"
	"slices"

	"headroom/planner"
	"headroom/sim/pack"
)

// packer runs a pool's packing policy. A cost depends only on the class and on what the host has
// sold, so each class keeps the least cost below every node of the pool's index, and works out
// again only the nodes below which a host has changed.
type packer struct {
	pack.Scorer
	pool   *pool
	policy planner.Policy
	hosts  []pack.Host // by leaf
	index  hostIndex[packNode]
	clock  uint32     // counts changes
	asked  pack.Shape // scratch

	tablesLeft int        // that classes may still have to themselves
	spare      *costTable // shared by the other classes
}

type packNode struct {
	changedAt uint32
	alike     *pack.Host // if every host below is in this one's state
	room      [3]int64   // the most CPU, memory and GPU free on one host below
}

// costTable is the least cost of a class below each node.
type costTable struct {
	owner *class
	since uint32
	nodes []knownCost
}

type knownCost struct {
	at   uint32
	cost pack.Cost
}

// A pool's tables take at most this many entries, of 8 bytes each.
const costEntries = 4 << 20

// packerOf returns the pool's packer, and makes it when it is first needed.
func (e *engine) packerOf(p *pool) *packer {
	if p.packer == nil {
		described, kindOf := e.describeForPacking(p)
		k := &packer{pool: p, policy: p.Policy, hosts: make([]pack.Host, len(kindOf)), index: newHostIndex[packNode](p), tablesLeft: costEntries / len(kindOf)}
		if p.Policy == planner.Auto {
			k.policy = planner.LeastStranded
		}
		k.Scorer = pack.New(k.policy, described)
		for _, index := range p.hosts {
			h := &e.hosts[index]
			k.hosts[h.leaf] = pack.Host{Kind: kindOf[h.leaf], Devices: make([]pack.Device, len(h.devices))}
		}
		p.packer = k
	}
	return p.packer
}

// packs reports whether the pool's policy packs the shape's replicas.
func (s *shape) packs() bool {
	return s.pool.Policy.PacksGPUs() || s.pool.Policy == planner.Auto && s.request[planner.GPU] > 0
}

// refresh brings the packer up to date with the hosts.
func (k *packer) refresh(e *engine) {
	k.clock++
	for _, index := range k.index.stale {
		h := &e.hosts[index]
		seen, n := &k.hosts[h.leaf], &k.index.nodes[h.leaf]
		if k.look(e, h, seen) || n.alike == nil {
			seen.Changed()
			*n = packNode{k.clock, seen, [3]int64{seen.CPU, seen.Memory, seen.GPU()}}
		}
	}
	k.index.refresh(e, joinPack)
}

// look copies what is left of a host, and reports whether that has changed.
func (k *packer) look(e *engine, h *host, seen *pack.Host) (changed bool) {
	free, holds := h.free().atLeastZero(), pack.Classes{}
	for i := 0; k.policy == planner.GPUClustering && i < len(h.residents); i++ {
		holds = holds.With(&k.pool.mix.classOf[e.workloads[h.residents[i].workload].shape.index].Shape)
	}
	changed = seen.CPU != free[planner.CPU] || seen.Memory != free[planner.Memory] || seen.Holds != holds
	seen.CPU, seen.Memory, seen.Holds = free[planner.CPU], free[planner.Memory], holds
	for i, d := range h.devices {
		left := pack.Device{Free: max(0, k.pool.deviceSellable-d.sold), Memory: max(0, h.row.Devices[i].Memory-d.memory)}
		changed, seen.Devices[i] = changed || seen.Devices[i] != left, left
	}
	return changed
}

func joinPack(a, b, n *packNode) {
	*n = packNode{changedAt: max(a.changedAt, b.changedAt), room: [3]int64{max(a.room[0], b.room[0]), max(a.room[1], b.room[1]), max(a.room[2], b.room[2])}}
	if x, y := a.alike, b.alike; x != nil && y != nil && a.room == b.room && x.Kind == y.Kind && x.Holds == y.Holds && slices.Equal(x.Devices, y.Devices) {
		n.alike = x
	}
}

// costSearch is a class's costs during one search for a host.
type costSearch struct {
	*packer
	engine   *engine
	class    *class
	admitted *nodeSet
}

func (e *engine) costsOf(s *shape) costSearch {
	k := e.packerOf(s.pool)
	c := s.pool.mix.classOf[s.index]
	if c.costs == nil {
		if k.tablesLeft--; k.tablesLeft >= 0 || k.spare == nil {
			k.spare = &costTable{nodes: make([]knownCost, len(k.hosts))}
		}
		c.costs = k.spare
	}
	if k.refresh(e); c.costs.owner != c {
		c.costs.owner, c.costs.since = c, k.clock
	}
	search := costSearch{packer: k, engine: e, class: c}
	if s.filter != nil {
		search.admitted = e.admitted(s)
	}
	return search
}

// least is the lowest cost of any host below the node. A host that seems to have no room is not
// ruled out but comes last, as only the engine's own checks may refuse a replica.
func (x *costSearch) least(node int32) pack.Cost {
	n, known, c := &x.index.nodes[node], &x.class.costs.nodes[node], x.class
	if known.at >= max(n.changedAt, c.costs.since) {
		return known.cost
	}
	cost := pack.Worst
	switch fixed := &x.pool.layout.nodes[node]; {
	case n.room[0] < c.leastCPU || n.room[1] < c.leastMemory || n.room[2] < c.GPU() || x.admitted != nil && !x.admitted.has(node):
	case fixed.isLeaf():
		cost, _ = x.place(&x.engine.hosts[fixed.firstHost], c)
	case n.alike != nil && c.filter == nil:
		cost = x.least(2 * node)
	default:
		cost = min(x.least(2*node), x.least(2*node+1))
	}
	*known = knownCost{x.clock, cost}
	return cost
}

// place scores a host as the packer last saw it. It gives no devices if too few fit.
func (k *packer) place(h *host, c *class) (pack.Cost, uint64) {
	seen := &k.hosts[h.leaf]
	var fitting uint64
	for i, d := range seen.Devices {
		if d.Free >= c.Share && d.Memory >= c.GPUMemory {
			fitting |= 1 << i
		}
	}
	if fitting &= c.filter.usable(h); bits.OnesCount64(fitting) < c.Devices || seen.CPU < c.leastCPU || seen.Memory < c.leastMemory {
		return pack.Worst, 0
	}
	k.asked = c.Shape
	k.asked.CPU, k.asked.Memory = min(c.CPU, seen.CPU), min(c.Memory, seen.Memory)
	return k.Place(seen, &k.asked, fitting)
}

// packedDevice is the device that the pool's packing policy gives a share on a host, or 0 if it
// has no say.
func (e *engine) packedDevice(s *shape, h *host) uint64 {
	if !s.packs() || s.request[planner.GPU] == 0 || s.wholeGPUs > 0 || s.gpuProfile != nil {
		return 0
	}
	k := e.packerOf(s.pool)
	k.refresh(e)
	_, device := k.place(h, s.pool.mix.classOf[s.index])
	return device
}
