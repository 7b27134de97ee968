package planner

import (
	"fmt"
	"maps"
	"slices"

	"headroom/planner/score"
)

// Isolation is how a host divides its CPU.
type Isolation uint8

// With ByTiers each tier is served in full before the next lower one.
const (
	ByShares Isolation = iota
	ByTiers
)

// Preemption says whom a waiter may evict.
type Preemption uint8

// PreemptByPriority also evicts within the waiter's own tier.
const (
	PreemptByTier Preemption = iota
	PreemptByPriority
	NoPreemption
)

// ConflictRule says what a replica does when every host that fits it has a conflict.
type ConflictRule uint8

// Under AvoidConflicts it is placed anyway; under EnforceConflicts it waits.
const (
	AvoidConflicts ConflictRule = iota
	EnforceConflicts
)

// Pool is a set of hosts that are sold together.
type Pool struct {
	Name       string
	Ratio      [KindCount]Ratio
	Guaranteed Amounts
	Policy     Policy
	Score      *score.Expression // if its policy is Scored
	Isolation  Isolation
	EvictAbove Ratio
	Preemption Preemption
	Conflicts  ConflictRule
	Queue      Queue
	Reclaim    Reclaim
	Rebalance  Rebalance
	Margin

	FailoverOversell bool

	GPUPlacement GPUPlacement
	VGPUOverhead float64
	HasProfiles  bool // some host divides its GPUs by MIG or into vGPUs

	Hosts     int
	Inventory Amounts // of all its hosts, in whatever state
}

// RatioColumn is the column of pools that holds this kind's oversell ratio.
func (k Kind) RatioColumn() string { return k.Stem() + "_ratio" }

// GuaranteeColumn is the column of pools that holds this kind's guarantee.
func (k Kind) GuaranteeColumn() string { return "guaranteed_" + k.Column() }

var poolFields = slices.Concat(
	[]field[Pool]{declare(Column{Name: "name", Required: true, Aliases: []string{"pool"}, Help: "Unique."}, text, func(p *Pool) *string { return &p.Name })},
	perKind(func(k Kind) field[Pool] {
		return declare(Column{Name: k.RatioColumn(), Default: "1", Aliases: []string{k.Stem() + "_oversell", k.Stem() + "_overcommit"},
			Help: fmt.Sprintf("How far %v is oversold: at least 1.", k)}, ratio(1, maxRatio), func(p *Pool) *Ratio { return &p.Ratio[k] })
	}),
	perKind(func(k Kind) field[Pool] {
		return declare(Column{Name: k.GuaranteeColumn(), Default: "0", stems: stemsOf(k, "guaranteed_", ""),
			Help: "Held for online-critical; at most the pool's inventory."}, amount(k, maxFleetAmount), func(p *Pool) *int64 { return &p.Guaranteed[k] })
	}),
	[]field[Pool]{
		policyField,
		declare(Column{Name: "cpu_isolation", Default: "shares", Help: "Under tiers, each tier gets its CPU in full before the next lower one."},
			choice[Isolation]([]string{"shares", "tiers"}), func(p *Pool) *Isolation { return &p.Isolation }),
		declare(Column{Name: "evict_above", Default: "100%", Help: "The share of a host's memory past which it evicts."},
			ratio(0.01, 1), func(p *Pool) *Ratio { return &p.EvictAbove }),
		declare(Column{Name: "preemption", Default: "tier", Help: "A waiter may evict lower tiers; under priority, also lower priorities of its own tier."},
			choice[Preemption]([]string{"tier", "priority", "no"}), func(p *Pool) *Preemption { return &p.Preemption }),
		declare(Column{Name: "conflicts", Default: "avoid", Help: "Under enforce, a replica waits rather than conflict."},
			choice[ConflictRule]([]string{"avoid", "enforce"}), func(p *Pool) *ConflictRule { return &p.Conflicts }),
		queueField,
	},
	poolSharingFields,
	reclaimFields,
	rebalanceFields,
	marginFields,
)

// Pools says how each pool sells its hosts.
var Pools = &Schema{
	Name: "pools", Help: "How each pool sells and shares its hosts. A pool that hosts name needs no row: it has the defaults.",
	Key: []string{"name"}, Columns: columnsOf(poolFields), Starter: []string{"name", "cpu_ratio", "memory_ratio", "gpu_ratio", "policy"},
}

// Models reports whether the kind limits anything in the pool. Only network can be left out.
func (p *Pool) Models(k Kind) bool { return k != Network || p.Inventory[Network] > 0 }

// readPools reads the pools table, adds the pools that only hosts name, and sums their inventory.
func readPools(t, hosts *Table, s *scope) []Pool {
	pools := readRows(t, poolFields, Pool{}, s)
	s.pools = s.indexNames(t)
	listed, named := len(pools), map[string]bool{}
	for i := range s.inventory.rows {
		h := &s.inventory.rows[i]
		if _, ok := s.pools[h.PoolName]; !ok {
			s.pools[h.PoolName] = len(pools)
			pools = append(pools, withDefaults(Pool{Name: h.PoolName}, poolFields))
		}
		h.Pool, named[h.PoolName] = s.pools[h.PoolName], true
		pools[h.Pool].Hosts += h.Count
		pools[h.Pool].HasProfiles = pools[h.Pool].HasProfiles || h.GPUs > 0 && h.Sharing != ByFraction
		pools[h.Pool].Inventory.Add(&h.Capacity, int64(h.Count))
	}
	for i, h := range s.inventory.rows {
		if h.Capacity[Network] == 0 && pools[h.Pool].Models(Network) && h.Count > 0 && s.sound(hosts, i, Network.Column()) {
			s.refuse(hosts, i, Network.Column(), "gives no network, but other hosts of pool %q do; give it for all of them or none", h.PoolName)
		}
	}
	for i, p := range pools[:listed] {
		if !named[p.Name] && p.Name != "" && hosts.Len() > 0 {
			s.warn(t, i, "name", "has no hosts%s", DidYouMean(p.Name, maps.Keys(named)))
		}
		for _, k := range Kinds {
			if p.Guaranteed[k] > p.Inventory[k] && s.soundTable(hosts) && s.sound(t, i, "name") {
				s.refuse(t, i, k.GuaranteeColumn(), "is more than the pool's hosts have; it can be at most %s", k.Cell(p.Inventory[k]))
			}
		}
	}
	return pools
}
