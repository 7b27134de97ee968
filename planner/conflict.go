package planner

// Traits is the set of things about a replica that can make it a bad neighbour.
type Traits uint8

// The traits. A pinned online-critical replica has the first two.
const (
	Critical Traits = 1 << iota
	PinnedCritical
	Unbounded // burstable, with no memory limit

	TraitCount = iota
)

// Traits returns the workload's traits.
func (w *Workload) Traits() Traits {
	var traits Traits
	if w.Tier == OnlineCritical {
		traits |= Critical
		if w.PinnedCPU {
			traits |= PinnedCritical
		}
	}
	if w.Burstable && w.MemoryLimit == Unlimited {
		traits |= Unbounded
	}
	return traits
}

// Shuns is the set of traits with which these conflict.
func (t Traits) Shuns() Traits {
	shunned := t & PinnedCritical
	if t&Critical != 0 {
		shunned |= Unbounded
	}
	if t&Unbounded != 0 {
		shunned |= Critical
	}
	return shunned
}

// Conflict says why two replicas should not share a host, or is blank if they may.
func Conflict(a, b Traits) string {
	switch {
	case a&b&PinnedCritical != 0:
		return "two pinned online-critical workloads"
	case a.Shuns()&b != 0:
		return "burstable workload without memory limit beside online-critical"
	}
	return ""
}
