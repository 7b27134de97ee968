package sim

import (
	"math"
	"slices"

	"headroom/planner"
)

// Most preemptions take one victim, on the first host where one will do. To pass over the others, the
// index keeps the most memory that one victim would leave free, for each of a few classes of CPU need.
const cpuClassCount = 8

// cpuClass is a range of the charges of a pool's shapes.
type cpuClass struct{ least, most int64 }

// soleRoom is MiB by class, or -1 where no one victim frees enough CPU.
type soleRoom [cpuClassCount]int32

var noSoleRoom = soleRoom(slices.Repeat([]int32{-1}, cpuClassCount))

func soleMiB(memory int64) int32 { return int32(min(max(memory, 0), math.MaxInt32)) }

func (r *soleRoom) setMost(a, b *soleRoom) {
	for i := range r {
		r[i] = max(a[i], b[i])
	}
}

func (p *pool) assignCPUClasses() {
	charges := make([]int64, len(p.shapes))
	for i, s := range p.shapes {
		charges[i] = s.charge[planner.CPU]
	}
	slices.Sort(charges)
	charges = slices.Compact(charges)
	for class := range slices.Chunk(charges, 1+max(0, len(charges)-1)/cpuClassCount) {
		p.cpuClasses = append(p.cpuClasses, cpuClass{class[0], class[len(class)-1]})
	}
}

// add counts a victim that would leave so much CPU and memory free. A need of no more CPU than ahead is met before its turn.
func (r *soleRoom) add(classes []cpuClass, cpu, memory, ahead int64) {
	for i, class := range classes {
		if class.least > max(0, cpu) {
			return
		}
		if min(cpu, class.most) > ahead {
			r[i] = max(r[i], soleMiB(memory))
		}
	}
}

// soleClass is the waiter's class, or none if a victim can matter to it by more than its CPU, memory and network.
func (x *preemption) soleClass() int {
	s, p := x.shape, x.shape.pool
	if x.deficit != (room{}) || s.request[planner.GPU] > 0 || s.onSpare || s.perHost || s.profile != nil ||
		len(p.borrowers) > 0 || p.Conflicts == planner.EnforceConflicts && s.traits.Shuns() != 0 {
		return none
	}
	return slices.IndexFunc(p.cpuClasses, func(c cpuClass) bool { return s.charge[planner.CPU] <= c.most })
}

// narrowSoleRoom leaves out of a host's bound the victims that would not go alone, as those before them in
// eviction order are enough. That takes a sort, so it is done only for a host that was tried in vain.
func (x *preemption) narrowSoleRoom(h *host, n *preemptNode) {
	sole, free := noSoleRoom, h.free()
	var before room
	for i, v := range x.lineUp(h, math.MaxInt64) {
		if v.shape.band >= x.reach {
			break
		}
		if least, most := x.memoryRange(v.shape); least != most { // the order could change without a word to the index
			return
		}
		held, ahead := x.engine.need(v.shape), int64(math.MinInt64)
		if i > 0 && held[planner.Memory] <= before[planner.Memory] && held[planner.Network] <= before[planner.Network] && held[inUse] <= before[inUse] {
			ahead = free[planner.CPU] + before[planner.CPU]
		}
		if before.add(&held, 1); v.shape.band == x.reach-1 {
			sole.add(h.pool.cpuClasses, free[planner.CPU]+held[planner.CPU], free[planner.Memory]+held[planner.Memory], ahead)
		}
	}
	n.sole = sole
}
