package sim

import (
	"slices"

	"headroom/planner"
)

// domains is a pool's racks, zones or hosts, numbered from 0.
type domains struct {
	ofLeaf []int32
	// A domain has the bit of its number modulo 64. A node has the bits of the hosts below it.
	below   []uint64
	withBit [64]int32
	counts  []int32 // by domain, of the workload being placed; otherwise all 0
}

// presence is how many of a workload's replicas run in one domain.
type presence struct{ domain, replicas int32 }

func bitOf(domain int32) uint64 { return 1 << (domain % 64) }

// bitsOf sets the bits that some domain has, given how many have each.
func bitsOf(domains *[64]int32) (bits uint64) {
	for bit, count := range domains {
		if count > 0 {
			bits |= 1 << bit
		}
	}
	return bits
}

func (e *engine) domainsOf(p *pool, by planner.Spread) *domains {
	if p.domains[by] != nil {
		return p.domains[by]
	}
	d := &domains{ofLeaf: make([]int32, len(p.layout.nodes)), below: make([]uint64, len(p.layout.nodes))}
	numbers := map[string]int32{}
	for _, index := range p.hosts {
		h := &e.hosts[index]
		name := by.Domain(h.row, int(index)-h.row.First)
		number, known := numbers[name]
		if !known {
			number = int32(len(numbers))
			numbers[name] = number
			d.withBit[number%64]++
		}
		d.ofLeaf[h.leaf], d.below[h.leaf] = number, bitOf(number)
	}
	for _, node := range p.layout.branches {
		d.below[node] = d.below[2*node] | d.below[2*node+1]
	}
	d.counts, p.domains[by] = make([]int32, len(numbers)), d
	return d
}

// countInDomain counts a replica into, or with times at -1 out of, its host's rack or zone.
func (e *engine) countInDomain(w *workload, h *host, times int32) {
	domain := e.domainsOf(h.pool, w.Spread).ofLeaf[h.leaf]
	i := slices.IndexFunc(w.presences, func(p presence) bool { return p.domain == domain })
	if i < 0 {
		i, w.track().presences = len(w.presences), append(w.presences, presence{domain: domain})
	}
	if w.presences[i].replicas += times; w.presences[i].replicas == 0 {
		swapRemove(&w.presences, int32(i))
	}
}

// narrowing limits a placement to the domains that hold so many replicas of its workload.
type narrowing struct {
	*domains
	replicas int32
	bits     uint64
	byHost   bool
}

func (n *narrowing) admits(node int32, isLeaf bool) bool {
	return n.below[node]&n.bits != 0 && (!isLeaf || n.counts[n.ofLeaf[node]] == n.replicas)
}

// runSpread runs the policy on the emptiest domains, then on the next emptiest, until a host fits.
func (x *placement) runSpread() {
	w := &x.workloads[x.workload]
	if len(w.presences) == 0 {
		x.run()
		return
	}
	d := x.domainsOf(x.pool, w.Spread)
	x.within = narrowing{domains: d, byHost: w.Spread == planner.ByHost}
	empty := d.withBit
	for _, p := range w.presences {
		d.counts[p.domain] = p.replicas
		empty[p.domain%64]--
	}
	x.within.bits = bitsOf(&empty)
	for ; x.best == nil && x.within.replicas != none; x.within.widen(w.presences) {
		if x.within.bits != 0 {
			x.run()
		}
	}
	for _, p := range w.presences {
		d.counts[p.domain] = 0
	}
}

// widen moves on to the domains with the next higher count, or to none.
func (n *narrowing) widen(presences []presence) {
	tried := n.replicas
	n.replicas, n.bits = none, 0
	for _, p := range presences {
		if tried < p.replicas && p.replicas < n.replicas {
			n.replicas, n.bits = p.replicas, 0
		}
		if p.replicas == n.replicas {
			n.bits |= bitOf(p.domain)
		}
	}
}
