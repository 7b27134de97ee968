package sim

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"headroom/planner"
)

// The hosts that a policy likes best are often those with no room for the replica in hand, so one
// best load for each node would prune little. A pool's index keeps one for each of a few floors of
// need, over only the hosts that hold that floor.
const floorCount = 6

// standouts is the best load of the hosts below a node, by floor. Loads are kept as integers that
// sort best first.
type standouts [floorCount]int64

const noStandout = math.MaxInt64

var noStandouts = standouts(slices.Repeat([]int64{noStandout}, floorCount))

// chooseFloors takes the least that any of the pool's shapes needs, and then its commonest needs.
func (e *engine) chooseFloors(p *pool) {
	replicas := map[room]int{}
	var smallest room
	for i, s := range p.shapes {
		need := e.leastNeed(s)
		if replicas[need] += s.replicas; i == 0 {
			smallest = need
		}
		smallest.setLeast(&smallest, &need)
		_, most := e.memoryRange(s)
		p.ampleMemory = max(p.ampleMemory, most)
	}
	if len(p.borrowers) > 0 { // a host may give one of them only its GPU, or all but that
		smallest = room{}
	}
	delete(replicas, smallest)
	needs := slices.SortedFunc(maps.Keys(replicas), func(a, b room) int {
		return cmp.Or(cmp.Compare(replicas[b], replicas[a]), slices.Compare(a[:], b[:]))
	})
	p.floors = append([]room{smallest}, needs[:min(len(needs), floorCount-1)]...)
	for _, s := range p.shapes {
		need := e.leastNeed(s)
		for i := range p.floors {
			if need.holds(&p.floors[i]) && p.floors[i].holds(&p.floors[s.floor]) {
				s.floor = uint8(i)
			}
		}
	}
}

// standoutsOf is for one host, with so much room.
func standoutsOf(h *host, free *room) standouts {
	rank := ordered(float64(h.scoredCPU)*h.perUnit[0] + float64(h.scoredMem)*h.perUnit[1])
	if h.pool.Policy == planner.MostAllocated {
		rank = -rank
	}
	own := noStandouts
	for i := range h.pool.floors {
		if free.holds(&h.pool.floors[i]) {
			own[i] = rank
		}
	}
	return own
}

// load is sold ÷ sellable, summed over CPU and memory.
func (s *standouts) load(floor uint8) float64 {
	return math.Float64frombits(uint64(max(s[floor], -s[floor])))
}

// crossesFloor reports whether a move in a host's unused memory changes which floors it holds.
func (p *pool) crossesFloor(before, now int64) bool {
	crossed := 0
	for i := range p.floors {
		floor := p.floors[i][inUse]
		crossed |= oneIf(before >= floor) ^ oneIf(now >= floor)
	}
	return crossed != 0
}
