package sim

import (
	"math/bits"

	"headroom/planner"
	"headroom/planner/bulk"
	"headroom/planner/gpu"
)

// host is one machine and what is on it. A large fleet does not fit in the cache, so the fields are
// grouped by the sweep that reads them.
type host struct {
	// Placing reads these.
	sellable             planner.Amounts
	perUnit              [2]float64 // 1 ÷ sellable, of CPU and of memory
	scoredCPU, scoredMem int64      // sold, as the allocation score counts it
	maxReplicas          int
	tally

	// Measuring memory reads these too.
	bands         []room // what its residents hold, by range of standings
	memoryCeiling int64

	// All sweeps read these.
	residents    []resident
	pool         *pool
	reclaimer    *reclaimer // nil unless its pool reclaims
	index        int32
	leaf         int32 // its node in the pool's index
	ownQueued    int32
	state        planner.HostState
	divided      bool // its GPUs are, by profile
	linedUp      bool // its lineup holds
	overOwnLimit bool // some resident is

	// Sharing reads these.
	flow                              flow
	stays                             []stay                     // in step with residents
	lodgers                           *lodgers                   // nil until it has to do with a machine
	capacity                          [planner.KindCount]float64 // this and the next are its row's
	speed                             float64
	gpuUsers, networkUsers, answerers int32
	intricate                         int32   // residents with such a demand
	firstTask                         int32   // the seat of one, when it was last shared
	wasScarce                         bool    // when it was last divided
	calm                              bool    // since it was last shared nobody has come or gone, and all ran at full speed with no GPU or pinned core
	largestCap                        float64 // of the CPU of those that answer calls
	unharmedUpTo                      float64 // the pressure that slows none of its residents, while it is calm
	gpuWatts                          float64 // above idle, as its GPUs' models have it
	blames                            blames
	history                           hostHistory

	row        *planner.HostRow
	lineup     lineup
	unmeasured planner.Uses // of all that has run on it
	events     []int32      // those now in force
	migTables  []*migTable  // by device; nil unless it shares by MIG
	own        []int32      // its per_host replicas, in whatever state
}

// resident is a running replica. It is kept small, since every sweep over the hosts reads it.
type resident struct {
	workload int32
	demand   int32
	replica  int32
	culprit  culprit // why it is slow; 0 if it is not
}

// stay is the rest of a resident, which only tasks, GPU users and the slow need.
type stay struct {
	rate      float64 // a task's seconds of work each second
	finishAt  float64
	slowSince float64
	devices   uint64 // as its replica has them
}

// tally is the part of a host that decides whether a replica fits. Preemption tries removals on a copy.
type tally struct {
	sold      planner.Amounts
	spareSold planner.Spare
	traits    [planner.TraitCount]int32 // residents with each
	replicas  int32
	devices   []device
	company   company // kept only in a pool with a ranker
	memoryUse int64
}

type device struct {
	sold, memory int64
	cut
}

// room is an amount of each kind, then of memory in use.
type room [planner.KindCount + 1]int64

const inUse = planner.KindCount

func roomOf(amounts *planner.Amounts, memoryUse int64) room {
	return room{amounts[0], amounts[1], amounts[2], amounts[3], memoryUse}
}

func (r *room) holds(need *room) bool {
	return need[0] <= r[0] && need[1] <= r[1] && need[2] <= r[2] && need[3] <= r[3] && need[4] <= r[4]
}

// atLeastZero lifts negative headroom to 0, since a kind that is not asked for is not checked.
func (r room) atLeastZero() room {
	r.setMost(&r, &room{})
	return r
}

// setMost and setLeast work in place, as the processor is slow to read back a copied result.
func (r *room) setMost(a, b *room) {
	r[0], r[1], r[2], r[3], r[4] = max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]), max(a[4], b[4])
}

// setLeast reports whether it changed anything.
func (r *room) setLeast(a, b *room) (changed bool) {
	var differs int64
	for i := range r {
		value := min(a[i], b[i])
		r[i], differs = value, differs|(value^r[i])
	}
	return differs != 0
}

func (r *room) add(other *room, times int64) {
	for i := range r {
		r[i] += other[i] * times
	}
}

// noRoom holds nothing, not even a replica that asks for nothing.
var noRoom = room{-1, -1, -1, -1, -1}

func (e *engine) compileHosts() {
	e.hosts, e.leafOf = bulk.Make[host](e.plan.Hosts), make([]int32, e.plan.Hosts)
	e.measures, e.outcomes, e.reported = make([]measure, e.plan.Hosts), make([]outcome, e.plan.Hosts), make([]flow, e.plan.Hosts)
	// Residents start out side by side, so that a sweep over the hosts reads memory in order.
	seats := min(48, 1+2*e.plan.Replicas/max(1, e.plan.Hosts))
	residents, stays := bulk.Make[resident](seats*e.plan.Hosts), bulk.Make[stay](seats*e.plan.Hosts)
	migTables := map[*gpu.Model]*migTable{}
	for i := range e.plan.HostRows {
		row := &e.plan.HostRows[i]
		p := &e.pools[row.Pool]
		model := host{pool: p, row: row, state: planner.Decommissioned, sellable: p.Sellable(row.Capacity), memoryCeiling: p.MemoryCeiling(row)}
		model.speed, model.migTables = row.Speed, migTablesOf(row, migTables)
		model.maxReplicas, model.divided = row.MaxReplicas, row.Sharing != planner.ByFraction
		model.perUnit = [2]float64{1 / float64(model.sellable[planner.CPU]), 1 / float64(model.sellable[planner.Memory])}
		for k, amount := range row.Capacity {
			model.capacity[k] = float64(amount)
		}
		for index := row.First; index < row.First+row.Count; index++ {
			h := &e.hosts[index]
			*h = model
			h.index, h.devices, h.bands = int32(index), make([]device, row.GPUs), make([]room, len(p.bandFloors))
			from, to := index*seats, (index+1)*seats
			h.residents, h.stays = residents[from:from:to], stays[from:from:to]
			e.outcomes[index] = outcome{nextFinish: never, pool: p.index}
			p.hosts = append(p.hosts, h.index)
		}
	}
	for i := range e.pools {
		e.buildIndex(&e.pools[i])
	}
}

// count adds a replica of the shape to the tally, or with times at -1 takes it out.
func (t *tally) count(s *shape, memoryUse int64, devices uint64, slots uint8, times int64) {
	if t.sold.Add(&s.charge, times); s.onSpare {
		t.spareSold.Add(&s.spare, times)
	}
	if s.remote && devices == 0 { // its lender counts its GPU
		t.sold[planner.GPU] -= s.charge[planner.GPU] * times
	}
	t.memoryUse, t.replicas = t.memoryUse+memoryUse*times, t.replicas+int32(times)
	if s.profile != nil {
		t.company.count(s.profile, int(times))
	}
	for trait := range t.traits {
		t.traits[trait] += int32(s.traits>>trait&1) * int32(times)
	}
	t.countDevices(s, devices, slots, times)
}

func (t *tally) countDevices(s *shape, devices uint64, slots uint8, times int64) {
	for ; devices != 0; devices &= devices - 1 {
		d := &t.devices[bits.TrailingZeros64(devices)]
		d.sold += s.chargePerDevice() * times
		d.memory += s.gpuMemory * times
		d.count(s, slots, int32(times))
	}
}

func (s *shape) chargePerDevice() int64 {
	if s.wholeGPUs > 0 {
		return s.pool.deviceSellable
	}
	return s.charge[planner.GPU]
}

// present is the set of traits that some resident has.
func (t *tally) present() planner.Traits {
	var traits planner.Traits
	for trait, residents := range t.traits {
		if residents > 0 {
			traits |= 1 << trait
		}
	}
	return traits
}

func (h *host) matches(selector planner.Selector) bool {
	return h.row.Matches(selector, int(h.index)-h.row.First)
}

// firstAlike is the first host that no filter tells from this one.
func (e *engine) firstAlike(h *host) int32 {
	if e.namesHosts {
		return h.index
	}
	return int32(h.row.First)
}

// free is the host's headroom, which may be negative.
func (h *host) free() room {
	return room{h.sellable[0] - h.sold[0], h.sellable[1] - h.sold[1], h.sellable[2] - h.sold[2], h.sellable[3] - h.sold[3], h.memoryCeiling - h.memoryUse}
}

// room bounds what the host can take once the replicas of the lowest bands are gone.
func (h *host) room(reach uint8) (free room) {
	h.roomInto(&free, reach)
	return free
}

// roomInto is room without a copy of the result, for the index's hot path.
func (h *host) roomInto(free *room, reach uint8) {
	if h.state != planner.Active {
		*free = noRoom
		return
	}
	cpu, memory, network, gpu := h.sellable[0]-h.sold[0], h.sellable[1]-h.sold[1], h.sellable[2]-h.sold[2], h.sellable[3]-h.sold[3]
	unused := h.memoryCeiling - h.memoryUse
	for i := range h.bands[:reach] {
		total := &h.bands[i]
		cpu, memory, network, gpu, unused = cpu+total[0], memory+total[1], network+total[2], gpu+total[3], unused+total[inUse]
	}
	if reach == 0 && len(h.devices) > 0 {
		gpu = min(gpu, h.gpuRoom())
	}
	free[0], free[1], free[2], free[3], free[inUse] = max(0, cpu), max(0, memory), max(0, network), max(0, gpu), max(0, unused)
}

// gpuRoom is the most GPU that one replica could take. Empty devices add up, but the headroom of used ones does not.
func (h *host) gpuRoom() int64 {
	var empty, largest int64
	for i := range h.devices {
		sold := h.devices[i].sold
		left := h.pool.deviceSellable - sold
		empty += left * int64(oneIf(sold == 0))
		if h.divided && h.migTables != nil && sold != 0 && left > largest {
			left = min(left, h.largestInstance(i))
		}
		largest = max(largest, left)
	}
	return max(empty, largest)
}

// replicasOn counts a workload's replicas on a host.
func (e *engine) replicasOn(h *host, workload int32) int32 {
	if spread := e.workloads[workload].spread; spread != nil {
		return spread[h.leaf]
	}
	var count int32
	if e.ledgers[workload].running > 0 {
		for i := range h.residents {
			if h.residents[i].workload == workload {
				count++
			}
		}
	}
	return count
}
