package sim

import (
	"math/bits"
	"slices"

	"headroom/planner"
)

// misfit is the set of conditions on which a host fails a replica.
type misfit uint32

const (
	lacksCPU misfit = 1 << iota // this and the next three are in the order of the kinds
	lacksMemory
	lacksNetwork
	lacksGPU
	lacksGPUMemory
	memoryFull
	wrongLabels
	wrongGPUModel
	atMaxPerHost
	conflicting
	wrongSharing
	lacksProfile
	noMIGStart
	otherVGPUSize
	lacksReclaimedCPU
	lacksReclaimedMemory
	untolerated
	atMaxReplicas
	tooSkewed
	lacksDomain
	declined // by the policy, which is asked only if all else fits
)

// excluding is the conditions that rule a host out whatever room it has.
const excluding = wrongLabels | wrongGPUModel | untolerated

// Excludes reports whether a host that fails a condition is ruled out, and so counted under no other.
func Excludes(condition string) bool {
	return misfit(1)<<max(0, slices.Index(conditions, condition))&excluding != 0
}

// conditions names each bit of a misfit.
var conditions = []string{
	"CPU", "memory", "network", "GPU", "GPU memory", memoryInUse, "selector", "GPU model", "max_per_host", "conflict",
	WrongSharing, LacksProfile, NoMIGStart, OtherVGPUSize, reclaimedCPU, reclaimedMemory,
	Tainted, AtMaxReplicas, TooSkewed, LacksDomain, "policy",
}

// Some conditions of a [NoFit].
const (
	memoryInUse   = "memory in use"
	Tainted       = "taint"
	AtMaxReplicas = "max_replicas"
	TooSkewed     = "max_skew"
	LacksDomain   = "zone or rack"
)

// KindBehind says which kind a host that fails a condition has too little of, if any, and whether that is to sell or to use.
func KindBehind(condition string) (k planner.Kind, toSell, ok bool) {
	switch failed := misfit(1) << max(0, slices.Index(conditions, condition)); {
	case failed <= lacksGPU:
		return planner.Kind(bits.TrailingZeros32(uint32(failed))), true, true
	case failed&(lacksGPUMemory|lacksProfile|noMIGStart|otherVGPUSize) != 0:
		return planner.GPU, false, true
	case failed&(memoryFull|lacksReclaimedMemory) != 0:
		return planner.Memory, false, true
	default:
		return planner.CPU, false, failed == lacksReclaimedCPU
	}
}

func unless(ok bool, failed misfit) misfit {
	if ok {
		return 0
	}
	return failed
}

// misfit checks a replica of the shape against an active host with the given tally.
func (e *engine) misfit(s *shape, h *host, t *tally) misfit {
	var failed misfit
	for k, charge := range &s.charge {
		if charge > 0 && (charge > h.sellable[k]-t.sold[k] || float64(s.request[k]) > h.capacity[k]) {
			failed |= lacksCPU << k
		}
	}
	if s.request[planner.GPU] > 0 && failed&lacksGPU == 0 {
		_, why := pickDevices(s, h, t.devices)
		failed |= why
	}
	if s.filter != nil && !e.admitted(s).has(h.leaf) {
		failed |= s.filter.misfit(h)
	}
	failed |= unless(t.memoryUse+e.memoryNow(s) <= h.memoryCeiling, memoryFull) |
		unless(int(t.replicas) < h.maxReplicas, atMaxReplicas) |
		unless(s.maxPerHost == 0 || e.replicasOn(h, s.only) < s.maxPerHost, atMaxPerHost) |
		unless(s.pool.Conflicts != planner.EnforceConflicts || s.traits.Shuns()&t.present() == 0, conflicting)
	if s.onSpare {
		failed |= e.spareMisfit(s, h, t)
	}
	if s.skew != nil {
		failed |= s.skew.misfit(h)
	}
	if failed == 0 && s.profile != nil && s.declines(h, t) {
		failed = declined
	}
	return failed &^ s.overlooks
}

// pickDevices chooses a replica's GPUs: the lowest empty devices, or for a share the fitting device
// with the least headroom.
func pickDevices(s *shape, h *host, devices []device) (chosen uint64, failed misfit) {
	return pickAmong(s, h, devices, s.filter.usable(h))
}

func pickAmong(s *shape, h *host, devices []device, usable uint64) (chosen uint64, failed misfit) {
	if s.gpuProfile != nil {
		return pickSlice(s, h, devices, usable)
	}
	if s.wholeGPUs > 0 {
		for i, d := range devices {
			if d.sold == 0 && usable>>i&1 != 0 && bits.OnesCount64(chosen) < s.wholeGPUs {
				chosen |= 1 << i
			}
		}
		return chosen, unless(bits.OnesCount64(chosen) == s.wholeGPUs, lacksGPU)
	}
	failed, fullest := lacksGPU, int64(-1)
	for i, d := range devices {
		switch {
		case usable>>i&1 == 0 || d.sold+s.charge[planner.GPU] > s.pool.deviceSellable:
		case s.gpuMemory > 0 && d.memory+s.gpuMemory > h.row.Devices[i].Memory:
			failed = lacksGPUMemory
		case d.sold > fullest:
			chosen, fullest = 1<<i, d.sold
		}
	}
	return chosen, unless(chosen != 0, failed)
}

// devicesFor is pickDevices for a replica that starts whether or not it fits: failing that, it
// gets the devices with the most headroom.
func (e *engine) devicesFor(s *shape, h *host) uint64 {
	if s.request[planner.GPU] == 0 {
		return 0
	}
	var chosen uint64
	if s.pool.GPUPlacement == planner.BreadthFirst {
		chosen = spreadDevices(s, h)
	} else if chosen = e.packedDevice(s, h); chosen == 0 {
		chosen, _ = pickDevices(s, h, h.devices)
	}
	for bits.OnesCount64(chosen) < max(1, s.wholeGPUs) {
		emptiest := -1
		for i, d := range h.devices {
			if s.gpuProfile != nil && s.offers.on(&h.row.Devices[i]) == nil {
				continue
			}
			if chosen>>i&1 == 0 && (emptiest < 0 || d.sold < h.devices[emptiest].sold) {
				emptiest = i
			}
		}
		chosen |= 1 << emptiest
	}
	return chosen
}

// explainNoFit counts the hosts that fail on each condition, and finds the nearest miss: of those
// that fail least on what freeing room cannot mend, the one short of the smallest share.
func (e *engine) explainNoFit(s *shape) *NoFit {
	const beyondRoom = wrongLabels | wrongGPUModel | atMaxPerHost | conflicting | lacksGPUMemory | wrongSharing | lacksProfile | untolerated | tooSkewed | lacksDomain
	counts, explained := make([]int, len(conditions)), &NoFit{Failed: []FailedOn{}, Gang: e.gangFit(s)}
	var nearest miss
	nearestGap := never
	if e.cancelled() {
		return explained
	}
	for _, index := range e.hostsWantedBy(s) {
		h := &e.hosts[index]
		explained.Hosts++
		m := e.missOn(s, h, explained.Gang)
		counted := m.failed
		if excluded := m.failed & excluding; excluded != 0 {
			counted = excluded & -excluded
		} else if len(h.devices) == 0 && m.failed&lacksGPU != 0 && !s.remote { // more CPU or memory would not help it
			counted = lacksGPU
		}
		for rest := uint32(counted); rest != 0; rest &= rest - 1 {
			counts[bits.TrailingZeros32(rest)]++
		}
		gap := 10 * float64(bits.OnesCount32(uint32(m.failed&beyondRoom)))
		for k, short := range m.short {
			if short > 0 {
				gap += float64(short) / float64(max(s.charge[k], s.request[k], short))
			}
		}
		if m.failed&atMaxReplicas != 0 {
			gap += 0.5
		}
		if gap < nearestGap {
			nearest, nearestGap = m, gap
		}
	}
	if nearest.host == nil {
		return explained
	}
	explained.Nearest = &NearestMiss{Host: e.hostName(nearest.host.index)}
	if nearest.failed&untolerated != 0 {
		explained.Nearest.Taint = s.filter.aversion.bar(nearest.host).String()
	}
	if counts[bits.TrailingZeros32(uint32(tooSkewed))] > 0 {
		explained.Skew = e.explainSkew(s)
	}
	for k, short := range nearest.short {
		*explained.Nearest.Short.Of(planner.Kind(k)) = short
	}
	for bit, condition := range conditions {
		if counts[bit] > 0 {
			explained.Failed = append(explained.Failed, FailedOn{condition, counts[bit]})
		}
		if nearest.failed>>bit&1 != 0 {
			explained.Nearest.Failed = append(explained.Nearest.Failed, condition)
		}
	}
	return explained
}

// shortfall is how much more of each kind the host would need for a replica of the shape.
func (e *engine) shortfall(s *shape, h *host) planner.Amounts {
	free, usable := h.free(), h.room(0)
	if s.wholeGPUs > 0 {
		usable[planner.GPU] -= usable[planner.GPU] % s.pool.deviceSellable
	}
	free[planner.GPU] = usable[planner.GPU]
	var short planner.Amounts
	for k, charge := range s.charge {
		if charge > 0 {
			short[k] = max(0, charge-free[k], s.request[k]-h.row.Capacity[k])
		}
	}
	for k := 0; s.onSpare && k < planner.SpareKinds; k++ {
		if s.spare[k] > 0 {
			short[k] = max(0, s.spare[k]+h.spareSold[k]-h.reclaimer.reclaimable[k])
		}
	}
	short[planner.Memory] = max(short[planner.Memory], e.memoryNow(s)+h.memoryUse-h.ceilingFor(s))
	return short
}
