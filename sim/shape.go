package sim

import (
	"math"

	"headroom/planner"
	"headroom/sim/policy"
)

// shape is a set of workloads whose replicas pass and fail the same checks. If its first waiter
// cannot start, none can, so a queue of thousands costs one try.
type shape struct {
	shapeKey
	index     int32
	pool      *pool
	quota     *quota // nil if it has none
	charge    planner.Amounts
	spare     planner.Spare // what it takes of reclaimed CPU and memory, in place of a charge
	onSpare   bool
	gang      *gang  // nil unless its workload is one
	skew      *skew  // nil without a max_skew
	overlooks misfit // the conditions that do not bind it
	wholeGPUs int
	offers    offers     // of its GPU profile
	anyOf     profileSet // a host that fits that profile has one of these
	hasSLA    bool
	band      uint8 // its own, among the pool's bands of standing
	reach     uint8 // how many bands hold replicas that it may preempt

	floor    uint8 // the highest of its pool's that it needs
	replicas int

	slot, slotEnd int32 // its replicas' places in the queue
	head          int32 // its first waiter, or none
	awake         bool  // it will be tried
	lot           *lot  // where it is parked, if it is
	leaves        [obstacleCount]int32
	onlyOpened    bool   // only hosts opened in this instant can take it
	failedAt      uint64 // the count of releases when it last failed
	inLine        bool   // of a fifo pool
	place         int32  // among its pool's shapes, in such a pool
	curveSeat     int32  // its place among the waiting shapes of its memory curve

	toBorrow misfit // with gpu_remote: the conditions that no host met when it last failed; 0 if it did not look

	noFailoverIn situation

	reasons reasonClock
	ranking *ranking // of its pool's ranker, once it has been tried
	witness *host    // one that fits it, while it is declined
}

// shapeKey is everything that the checks read.
type shapeKey struct {
	request         planner.Amounts
	gpuMemory       int64
	memoryUse       float64 // at curve value 1
	memoryLimit     int64
	standing        int64
	preemptsBelow   int64           // the standing of those that it may evict
	filter          *hostFilter     // nil if any host will do
	profile         *policy.Replica // nil if its pool has no ranker
	gpuProfile      *planner.GPUProfile
	poolIndex       int32
	quotaIndex      int32
	memoryCurve     int32
	only            int32 // the one workload, if it matters where its own replicas are
	maxPerHost      int32
	tier            planner.Tier
	traits          planner.Traits
	pinned, isGang  bool
	preempts        bool
	remote, inVM    bool
	perHost, skewed bool
}

func (e *engine) compileShapes(profiles *policy.Set) {
	filters := map[string]*hostFilter{}
	shapeOf, examples := make([]int32, len(e.workloads)), []int32{}
	var keys catalogue[shapeKey]
	aversions := newAversions(e.plan)
	for i := range e.workloads {
		w := e.workloads[i].Workload
		key := shapeKey{
			request: w.Request, gpuMemory: w.GPUMemory, memoryUse: w.Use(planner.Memory), memoryLimit: w.MemoryLimit,
			standing: e.pools[w.Pool].Standing(w), poolIndex: w.Pool, quotaIndex: w.Quota, memoryCurve: curveSlot(w.MemoryCurve),
			tier: w.Tier, traits: w.Traits(), pinned: w.PinnedCPU, filter: filterOf(e.plan, w, aversions.of(w), filters),
		}
		key.gpuProfile, key.remote, key.inVM, key.preempts = w.GPUProfile, w.GPURemote, w.InVM(), w.Preempts
		if key.preemptsBelow, key.perHost, key.skewed = key.standing, w.PerHost, w.HasSkew(); w.PerHost {
			key.standing = unassailable
		}
		if e.pools[w.Pool].ranker != nil {
			key.profile = profiles.Replica(int32(i))
		}
		if !w.Preempts {
			key.preemptsBelow = math.MinInt64
		}
		e.namesHosts = e.namesHosts || w.Selector.NamesHosts()
		if w.MaxPerHost > 0 || w.Gang || key.perHost || key.skewed {
			key.only, key.maxPerHost, key.isGang = int32(i), int32(w.MaxPerHost), w.Gang
		}
		if shapeOf[i] = keys.number(&key); len(keys.items) > len(examples) {
			examples = append(examples, int32(i))
		}
	}
	e.shapes = make([]shape, len(keys.items))
	for i, key := range keys.items {
		s, w := &e.shapes[i], e.workloads[examples[i]].Workload
		*s = shape{shapeKey: key, index: int32(i), pool: &e.pools[w.Pool], wholeGPUs: w.WholeGPUs(), head: none}
		if s.inVM { // it never comes to the pool's queue
			s.reasons.current = uint8(planner.VMNotRunning - firstQueueReason)
			continue
		}
		if s.gpuProfile != nil {
			s.offers = s.filter.offers
		}
		if s.perHost { // its hosts are settled, and no policy has a say
			s.overlooks = wrongLabels | untolerated | declined
		}
		if s.remote {
			s.pool.borrowers = append(s.pool.borrowers, s)
		}
		s.charge, s.spare, s.onSpare = s.pool.Charge(w), s.pool.SpareCharge(w), s.pool.RunsOnSpare(w)
		s.anyOf = s.profileBits()
		if s.isGang {
			s.gang = newGang(s, e.workloads[s.only].perRun)
			s.pool.largestGang = max(s.pool.largestGang, e.workloads[s.only].perRun)
		}
		s.pool.shapes = append(s.pool.shapes, s)
		if w.Quota != planner.None {
			s.quota = &e.quotas[w.Quota]
			s.quota.shapes = append(s.quota.shapes, s)
		}
	}
	for i := range e.workloads {
		w := &e.workloads[i]
		w.shape = &e.shapes[shapeOf[i]]
		w.shape.replicas += w.Runs * int(w.perRun)
		w.shape.hasSLA = w.shape.hasSLA || w.HasSLA()
	}
	for i := range e.pools {
		e.pools[i].assignBands()
		e.pools[i].formLine()
	}
}

// memoryNow is what one replica of the shape has in use at present.
func (e *engine) memoryNow(s *shape) int64 {
	return planner.MemoryInUse(s.memoryUse, e.levels[s.memoryCurve])
}

// memoryRange is the least and the most that one replica of the shape ever has in use.
func (e *engine) memoryRange(s *shape) (least, most int64) {
	low, high := 1.0, 1.0
	if s.memoryCurve != constant {
		curve := &e.plan.Curves[s.memoryCurve-1]
		low, high = curve.Min, curve.Max
	}
	return planner.MemoryInUse(s.memoryUse, low), planner.MemoryInUse(s.memoryUse, high)
}

// refusal is the first check before the choice of a host that the shape fails.
func (e *engine) refusal(s *shape) planner.WaitReason {
	if reason := e.ownRefusal(s); reason != planner.NotWaiting || s.perHost {
		return reason
	}
	_, charge := e.asked(s)
	return s.pool.Admits(&s.pool.sales, charge, s.tier)
}

// ownRefusal is the first check that the shape fails whatever room its pool has.
func (e *engine) ownRefusal(s *shape) planner.WaitReason {
	if s.inVM {
		return planner.VMNotRunning
	}
	if s.memoryLimit != planner.Unlimited && e.memoryNow(s) > s.memoryLimit {
		return planner.OverOwnMemoryLimit
	}
	if s.quota != nil {
		request, _ := e.asked(s)
		return s.quota.Admits(&s.quota.used, request)
	}
	if len(e.quotas) > 0 {
		return planner.NoQuota
	}
	return planner.NotWaiting
}
