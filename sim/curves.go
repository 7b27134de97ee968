package sim

import (
	"slices"
	"time"

	"headroom/planner"
)

// constant is the slot of the curve that is always 1. The plan's curves follow it.
const constant = 0

func curveSlot(curve int32) int32 { return curve + 1 }

// curves holds each curve's present value, and who is affected when it changes.
type curves struct {
	levels        []float64 // by slot
	uses          []curveUse
	following     [roles]int // replicas that follow any curve
	axes          []axis
	nextPoints    timers // by axis
	changedCurves markSet
	heeded        []bool // by slot; see [engine.noteHeeded]
	changedHeeded []int32
}

type curveUse struct {
	followers [roles][]follower // by the role that it has for them
	waiting   []*shape          // shapes with waiters that have it as their memory curve
	scales    []int32           // runs that have it as their replicas curve
	balanced  []int32           // load-balanced workloads that have it as their load
	traffic   []int32           // rows that it scales
	paces     []int32           // VMs with kernels that have it as their util
	before    float64           // its level before this instant
}

// follower is a running replica.
type follower struct{ replica, host int32 }

const (
	forLoad = iota
	forMemory
	forNetwork // in this role and the next, the constant slot stands for the load
	forGPU
	roles
)

// loadFor is what scales a replica's network or GPU: a curve of its own, or else its load.
func (e *engine) loadFor(role int, d *demand, load float64) float64 {
	if slot := d.curves[role]; slot != constant {
		return e.levels[slot]
	}
	return load
}

func (e *engine) compileCurves() {
	slots := len(e.plan.Curves) + 1
	e.curves = curves{levels: make([]float64, slots), uses: make([]curveUse, slots), changedCurves: newMarkSet(slots)}
	used := make([]bool, slots)
	for i := range e.workloads {
		w := &e.workloads[i]
		used[curveSlot(w.Curve)], used[curveSlot(w.MemoryCurve)], used[curveSlot(w.ReplicasCurve)] = true, true, true
		used[curveSlot(w.NetworkCurve)], used[curveSlot(w.GPUCurve)] = true, true
		if w.ReplicasCurve != planner.None {
			use := &e.uses[curveSlot(w.ReplicasCurve)]
			use.scales = append(use.scales, w.firstRun)
		}
	}
	for _, row := range e.plan.Traffic {
		used[curveSlot(row.Curve)] = true
	}
	e.followUtilCurves(used)
	e.levels[constant] = 1
	alike := map[time.Duration][]int{} // axes, by a hash of their times
	for i := range e.plan.Curves {
		c, slot := &e.plan.Curves[i], curveSlot(int32(i))
		if e.levels[slot] = c.Values[0]; !used[slot] || c.Min == c.Max {
			continue
		}
		own := axis{times: c.Times, first: strand{slot, c.Values}}
		if c.Repeats {
			own.period = c.Period
		}
		hash := own.period
		for _, t := range c.Times {
			hash = hash*31 + t
		}
		if at := slices.IndexFunc(alike[hash], func(a int) bool { return e.axes[a].period == own.period && slices.Equal(e.axes[a].times, c.Times) }); at >= 0 {
			a := &e.axes[alike[hash][at]]
			a.others = append(a.others, own.first)
		} else {
			alike[hash], e.axes = append(alike[hash], len(e.axes)), append(e.axes, own)
		}
	}
	e.nextPoints = newTimers(len(e.axes))
	for i := range e.axes {
		e.nextPoints.set(int32(i), e.axes[i].advance())
	}
}

// noteHeeded marks the curves that do more than scale the use of running replicas. It must follow all that fills in their uses.
func (e *engine) noteHeeded() {
	e.heeded = make([]bool, len(e.uses))
	for slot := range e.uses {
		use := &e.uses[slot]
		e.heeded[slot] = len(use.scales)+len(use.balanced)+len(use.traffic)+len(use.paces) > 0
	}
	for i := range e.shapes {
		e.heeded[e.shapes[i].memoryCurve] = true
	}
}

// changeCurves moves the curves to their values at this instant.
func (e *engine) changeCurves() {
	for e.reached(e.nextPoints.earliest()) {
		index := e.nextPoints.first()
		a := &e.axes[index]
		point := a.point
		next := a.advance()
		for e.reached(next) { // a look along a trail leaps over most points
			point = a.point
			next = a.advance()
		}
		e.nextPoints.set(index, next)
		e.setLevel(a.first.slot, a.first.values[point])
		for i, value := range a.othersAt(point) {
			e.setLevel(a.others[i].slot, value)
		}
	}
	if len(e.changedCurves.list) == 0 {
		return
	}
	e.markFollowers(e.changedCurves.list, forLoad, &e.changedHosts)
	e.markFollowers(e.changedCurves.list, forNetwork, &e.changedHosts)
	e.markFollowers(e.changedCurves.list, forGPU, &e.changedHosts)
	if e.markFollowers(e.changedHeeded, forMemory, &e.memoryHosts); e.reclaims {
		e.markFollowers(e.changedCurves.list, forLoad, &e.staleSpares)
	}
	for _, slot := range e.changedHeeded {
		use := &e.uses[slot]
		e.loadCurveChanged(use)
		e.utilCurveChanged(use)
		for _, s := range use.waiting {
			e.memoryChanged(s, e.levels[slot] < use.before)
		}
	}
	for _, slot := range e.changedHeeded {
		for _, run := range e.uses[slot].scales {
			e.scale(run)
		}
	}
	e.changedCurves.clear()
	e.changedHeeded = e.changedHeeded[:0]
}

func (e *engine) setLevel(slot int32, value float64) {
	if value == e.levels[slot] {
		return
	}
	if e.heeded[slot] && !e.changedCurves.has(slot) {
		e.uses[slot].before, e.changedHeeded = e.levels[slot], append(e.changedHeeded, slot)
	}
	e.levels[slot] = value
	e.changedCurves.add(slot)
}

// memoryChanged follows a change in what a waiting shape would use.
func (e *engine) memoryChanged(s *shape, fell bool) {
	if s.memoryLimit != planner.Unlimited || s.pool.mayDecline() {
		e.reconsider(s)
	}
	if fell && (s.lot == nil || s.lot.obstacle == hostRoom || s.lot.obstacle == salesRoom && s.reach > 0) {
		e.wake(s)
	}
}

// markFollowers marks the hosts of the replicas that follow some curves. When that is most
// hosts, it is quicker to take them all.
func (e *engine) markFollowers(slots []int32, role int, hosts *markSet) {
	if e.following[role] == 0 {
		return
	}
	followers := 0
	for _, slot := range slots {
		if followers += len(e.uses[slot].followers[role]); followers > 3*len(e.hosts) {
			hosts.addAll()
			return
		}
	}
	for _, slot := range slots {
		for _, f := range e.uses[slot].followers[role] {
			hosts.add(f.host)
		}
	}
}

func (e *engine) follow(id int32) {
	r := &e.replicas[id]
	for role, slot := range &e.demandOf(r.workload).curves {
		if slot != constant {
			followers := &e.uses[slot].followers[role]
			r.curveSeats[role], *followers = int32(len(*followers)), append(*followers, follower{id, r.host})
			e.following[role]++
		}
	}
}

func (e *engine) unfollow(id int32) {
	r := &e.replicas[id]
	for role, slot := range &e.demandOf(r.workload).curves {
		if seat := r.curveSeats[role]; slot != constant {
			e.replicas[swapRemove(&e.uses[slot].followers[role], seat).replica].curveSeats[role] = seat
			e.following[role]--
		}
	}
}

func (e *engine) watchMemoryCurve(s *shape) {
	if waiting := &e.uses[s.memoryCurve].waiting; s.memoryCurve != constant {
		s.curveSeat, *waiting = int32(len(*waiting)), append(*waiting, s)
	}
}

func (e *engine) unwatchMemoryCurve(s *shape) {
	if s.memoryCurve != constant {
		swapRemove(&e.uses[s.memoryCurve].waiting, s.curveSeat).curveSeat = s.curveSeat
	}
}
