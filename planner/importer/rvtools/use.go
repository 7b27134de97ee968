package rvtools

import (
	"cmp"
	"slices"

	"headroom/planner/importer/source"
)

// basis is what a VM's use rests on.
type basis int

const (
	unmeasured  basis = iota
	bySize            // its host's use, shared out by size
	byOwnFigure       // its host's use, shared out by the VMs' own figures
	ownFigure
	squeezed // unmeasured, but its host cannot hold all that its VMs have
	basisCount
)

// shareUse gives each VM its part of what its host used.
func (e *estate) shareUse() {
	for kind, words := range [2]struct{ kind, size, figure string }{{"CPU", "vCPUs", "Overall in the vCPU tab"}, {"Memory", "memory", "Consumed in the vMemory tab"}} {
		var counts [basisCount]int
		for _, h := range e.hosts {
			counts[h.shareUse(kind)] += len(h.vms)
		}
		counts[unmeasured] += countOf(e.vms, func(v *vm) bool { return v.host == nil })
		for b, how := range [basisCount]string{
			unmeasured:  "is not measured, and is taken to be the whole request",
			bySize:      "is not each one's own: it is the host's at the export, shared out by " + words.size,
			byOwnFigure: "is the host's at the export, shared out by " + words.figure,
			ownFigure:   "is " + words.figure + ", at the export",
			squeezed:    "is not measured, and is taken to fill the host, which has less than they request",
		} {
			if counts[b] > 0 {
				e.Notef("%s use of %s %s.", words.kind, source.Count(counts[b], "VM"), how)
			}
		}
	}
	if slices.ContainsFunc(e.vms, func(v *vm) bool { return v.isMeasured(ofCPU) || v.isMeasured(ofMemory) }) {
		e.Notef("That use is of one moment, and the replay holds it all day. Give the VMs curves to see their peaks.")
	}
}

func (h *host) shareUse(kind int) basis {
	size := func(v *vm) float64 { return float64(v.size[kind]) }
	own := func(v *vm) float64 { return v.measured[kind] }
	allMeasured := !slices.ContainsFunc(h.vms, func(v *vm) bool { return own(v) == unknown }) && sum(h.vms, own) > 0
	switch capacity := float64(h.size[kind]); {
	case h.use[kind] != unknown && allMeasured:
		shareOut(h.vms, kind, h.use[kind]*capacity, own)
		return byOwnFigure
	case h.use[kind] != unknown:
		shareOut(h.vms, kind, h.use[kind]*capacity, size)
		return bySize
	case allMeasured && kind == ofMemory:
		shareOut(h.vms, kind, min(capacity, sum(h.vms, func(v *vm) float64 { return min(own(v), size(v)) })), own)
		return ownFigure
	case allMeasured && h.mhz > 0:
		shareOut(h.vms, kind, min(capacity, sum(h.vms, func(v *vm) float64 { return min(own(v)/h.mhz*millicores, size(v)) })), own)
		return ownFigure
	case sum(h.vms, size) > capacity: // the replay would slow, move or evict VMs that ran
		shareOut(h.vms, kind, capacity, size)
		for _, v := range h.vms {
			v.assumed[kind] = true
		}
		return squeezed
	}
	return unmeasured
}

func (v *vm) isMeasured(kind int) bool { return v.use[kind] != unknown && !v.assumed[kind] }

func sum(vms []*vm, of func(*vm) float64) (total float64) {
	for _, v := range vms {
		total += of(v)
	}
	return total
}

// shareOut divides an amount by weight. No VM gets more than its size: the others share the excess.
func shareOut(vms []*vm, kind int, amount float64, weight func(*vm) float64) {
	fullness := func(v *vm) float64 { return weight(v) / float64(v.size[kind]) }
	weights := sum(vms, weight)
	for _, v := range slices.SortedStableFunc(slices.Values(vms), func(a, b *vm) int { return cmp.Compare(fullness(b), fullness(a)) }) {
		if v.use[kind] = 0; weight(v) > 0 {
			v.use[kind] = min(float64(v.size[kind]), amount, amount*weight(v)/weights)
		}
		amount, weights = amount-v.use[kind], weights-weight(v)
	}
}

// usageCell is an amount, as a VM uses no more for being made larger. It rounds down, so that a full host is not over-full.
func (v *vm) usageCell(kind int) string {
	if v.use[kind] == unknown {
		return ""
	}
	if v.assumed[kind] {
		return source.AssumedShare(v.use[kind], float64(v.size[kind]))
	}
	return source.Digits(int64(v.use[kind]+1e-6)) + [2]string{"m", "Mi"}[kind]
}
