package trial

import (
	"math/bits"

	"headroom/sim"
)

// Set is some workloads, a bit for each, so that it stays small on the wire.
type Set []byte

func setOf(result *sim.Result, keep func(*sim.WorkloadResult) bool) (s Set) {
	for i := range result.Workloads {
		if keep(&result.Workloads[i]) {
			s.add(i)
		}
	}
	return s
}

// atRisk is the workloads that are, and those that miss a latency target.
func atRisk(result *sim.Result) Set {
	s := setOf(result, func(w *sim.WorkloadResult) bool { return w.AtRisk })
	for i := range result.Services {
		if result.Services[i].AtRisk {
			s.add(result.Services[i].Workload)
		}
	}
	return s
}

func (s *Set) add(workload int) {
	*s = append(*s, make(Set, max(0, workload/8+1-len(*s)))...)
	(*s)[workload/8] |= 1 << (workload % 8)
}

// Has reports whether a workload is in the set.
func (s Set) Has(workload int) bool { return workload/8 < len(s) && s[workload/8]>>(workload%8)&1 == 1 }

// Without lists, in order, the workloads that are in it but not in another, which may be nil.
func (s Set) Without(other Set) (workloads []int) {
	for i, left := range s {
		if i < len(other) {
			left &^= other[i]
		}
		for ; left != 0; left &= left - 1 {
			workloads = append(workloads, 8*i+bits.TrailingZeros8(left))
		}
	}
	return workloads
}
