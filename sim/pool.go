package sim

import (
	"slices"

	"headroom/planner"
)

// pool is a pool's present sales, and the indexes over its hosts and its waiting shapes.
type pool struct {
	*planner.Pool
	index          int32
	hosts          []int32
	shapes         []*shape
	borrowers      []*shape        // those that may use a GPU on another host
	capacity       planner.Amounts // of its active hosts
	sales          planner.Sales
	flow           flow
	spareSales     spareSales                    // of its active hosts
	changes        uint64                        // counts those to its hosts' room
	line           *line                         // nil unless its queue is fifo
	domains        [planner.SpreadCount]*domains // built when first needed
	terrains       []*terrain
	balancer       *balancer // nil unless it rebalances
	failovers      int
	firstFailover  float64
	deviceSellable int64
	lastChoice     int32 // for round-robin

	ranker *ranker // nil under a policy that the index itself serves
	mix    *mix    // nil until it is needed, as is the packer
	packer *packer

	layout      layout
	placing     hostIndex[placeNode]
	preempting  [maxBands + 1]*hostIndex[preemptNode] // by reach, built when first needed
	floors      []room                                // the first is the least that any of its shapes needs
	inBand      [maxBands]int32                       // running replicas
	bandFloors  []int64                               // the lowest standing in each band
	cpuClasses  []cpuClass
	sharedBands bool                     // some band holds several standings
	hostLots    [2 * (maxBands + 1)]*lot // by reach, then by whether they run on spare
	salesLots   [2][maxBands + 1]*lot    // below critical and critical, by reach
	ampleMemory int64                    // unused on a host, past which more makes no difference to any one replica
	largestGang int32
	parked      int
	opened      bool
	openedHosts []int32 // in this instant, those that may take a parked shape

	gates   [2]gate // headroom, and what the guarantee leaves
	history poolHistory
}

// quota is a quota's present use.
type quota struct {
	*planner.Quota
	index   int32
	shapes  []*shape
	used    planner.Amounts
	lot     *lot
	refused []*shape // per_host ones, since it last had room freed
	opened  bool
	gate    gate
	history quotaHistory
}

func (e *engine) compilePools() {
	e.pools = make([]pool, len(e.plan.Pools))
	for i := range e.pools {
		p := &e.plan.Pools[i]
		e.pools[i] = pool{Pool: p, index: int32(i), deviceSellable: p.DeviceSellable(), lastChoice: -1}
	}
}

// Standings are grouped in at most this many bands, for each of which a host keeps what could be
// preempted. With more standings than bands the bounds are looser, and the results the same.
const maxBands = 32

var bandsInUse = maxBands // tests lower it

func (p *pool) assignBands() {
	standings := make([]int64, 0, len(p.shapes))
	for _, s := range p.shapes {
		if !s.perHost {
			standings = append(standings, s.standing)
		}
	}
	slices.Sort(standings)
	if standings = slices.Compact(standings); len(standings) < 2 {
		return
	}
	p.assignCPUClasses()
	bands := min(len(standings), bandsInUse)
	p.sharedBands = len(standings) > bands
	bandOf := func(rank int) uint8 { return uint8(rank * bands / len(standings)) }
	for rank, standing := range standings {
		if int(bandOf(rank)) == len(p.bandFloors) {
			p.bandFloors = append(p.bandFloors, standing)
		}
	}
	for _, s := range p.shapes {
		if s.perHost { // the top band is within the reach of the fewest
			s.band = uint8(bands - 1)
			continue
		}
		rank, _ := slices.BinarySearch(standings, s.standing)
		if s.band = bandOf(rank); rank > 0 && s.preempts {
			s.reach = bandOf(rank-1) + 1
		}
	}
}

// salesRoom is what the pool will still sell to a tier.
func (p *pool) salesRoom(critical bool) planner.Amounts {
	room := p.sales.Headroom()
	if !critical {
		for k, left := range p.Unguaranteed(&p.sales) {
			room[k] = min(room[k], left)
		}
	}
	return room
}
