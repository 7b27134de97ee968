package sim_test

import (
	"cmp"
	"slices"

	"headroom/planner"
	"headroom/planner/gpu"
)

// refHold is how a replica holds its GPU, beyond which devices.
type refHold struct {
	slots    []int       // of a MIG instance
	lease    *refReplica // stands for it on the host that lends its GPU
	borrower *refReplica // of a lease
}

// chargeHere leaves a borrowed GPU to the lease.
func (r *refReplica) chargeHere() planner.Amounts {
	charge := r.charge
	if r.borrower != nil {
		return planner.Amounts{planner.GPU: charge[planner.GPU]}
	} else if r.lease != nil {
		charge[planner.GPU] = 0
	}
	return charge
}

func (h *refHost) withLeases(residents []*refReplica) []*refReplica {
	return slices.Concat(residents, h.leases)
}

// withSoldLeases adds the leases that count in the pool's sales.
func withSoldLeases(replicas []*refReplica) []*refReplica {
	all := slices.Clone(replicas)
	for _, r := range replicas {
		if r.lease != nil && r.lease.host.state == planner.Active {
			all = append(all, r.lease)
		}
	}
	return all
}

func (h *refHost) migProfile(w *refWorkload, device int) *gpu.MIGProfile {
	if w.GPUProfile == nil || h.Sharing != planner.ByMIG {
		return nil
	}
	return h.Devices[device].Model.MIGProfile(w.GPUProfile.Name)
}

// mostVGPUs is 0 if the device has no such profile.
func (h *refHost) mostVGPUs(w *refWorkload, device int) int {
	model := h.Devices[device].Model
	if w.GPUProfile == nil || h.Sharing < planner.BestEffort || model.VGPUProfile(w.GPUProfile.Name) == nil {
		return 0
	}
	return int(model.MemoryMiB / model.VGPUProfile(w.GPUProfile.Name).MemoryMiB)
}

// offers reports whether an empty device would take the workload's sort of request.
func (h *refHost) offers(w *refWorkload, device int) bool {
	if w.GPUProfile != nil {
		return h.migProfile(w, device) != nil || h.mostVGPUs(w, device) > 0
	}
	return h.Sharing == planner.ByFraction || w.Request[planner.GPU]%1000 == 0
}

func (h *refHost) offersAnywhere(w *refWorkload) bool {
	for device := range h.GPUs {
		if h.offers(w, device) {
			return true
		}
	}
	return h.GPUs == 0
}

func (h *refHost) slotsTaken(device int, residents []*refReplica) (slots []int) {
	for _, r := range onDevice(device, h.withLeases(residents)) {
		slots = append(slots, r.slots...)
	}
	return slots
}

// placements lists the slots that an instance could cover beside those taken.
func placements(p *gpu.MIGProfile, taken []int) (all [][]int) {
	for _, start := range p.Starts {
		var slots []int
		for n := range p.Slots {
			slots = append(slots, start+n)
		}
		if overlap(slots, taken) == 0 {
			all = append(all, slots)
		}
	}
	return all
}

func overlap(slots, taken []int) int {
	return len(slices.DeleteFunc(slices.Clone(slots), func(slot int) bool { return !slices.Contains(taken, slot) }))
}

// takes reports whether a device with headroom can also give the workload its profile.
func (h *refHost) takes(w *refWorkload, device int, residents []*refReplica) bool {
	if p := h.migProfile(w, device); p != nil {
		return len(placements(p, h.slotsTaken(device, residents))) > 0
	}
	if most := h.mostVGPUs(w, device); most > 0 {
		users := onDevice(device, h.withLeases(residents))
		return len(users) < most && !slices.ContainsFunc(users, func(r *refReplica) bool { return r.Request[planner.GPU] != w.Request[planner.GPU] })
	}
	return h.offers(w, device)
}

// usableOn is a device's headroom or, under MIG, as much of it as one instance could take.
func (h *refHost) usableOn(device int) int64 {
	left, _ := h.deviceRoom(device, h.residents)
	if h.Sharing != planner.ByMIG || left == h.pool.deviceSellable {
		return left
	}
	var largest int64
	model := h.Devices[device].Model
	for _, p := range model.MIG {
		if len(placements(&p, h.slotsTaken(device, h.residents))) > 0 {
			largest = max(largest, h.pool.deviceSellable*int64(p.Slots)/int64(model.MIGSlots()))
		}
	}
	return min(left, largest)
}

func (h *refHost) slotsFor(w *refWorkload, devices []int) []int {
	if len(devices) == 0 || h.migProfile(w, devices[0]) == nil {
		return nil
	}
	p, taken := h.migProfile(w, devices[0]), h.slotsTaken(devices[0], h.residents)
	free := placements(p, taken)
	if len(free) == 0 {
		return slices.MinFunc(placements(p, nil), func(a, b []int) int { return cmp.Compare(overlap(a, taken), overlap(b, taken)) })
	}
	leaves := func(slots []int) (open int) {
		for _, other := range h.Devices[devices[0]].Model.MIG {
			open += len(placements(&other, slices.Concat(taken, slots)))
		}
		return open
	}
	return slices.MinFunc(free, func(a, b []int) int { return cmp.Compare(leaves(b), leaves(a)) })
}

// breadthFirst puts devices in the order in which a replica takes them.
func (h *refHost) breadthFirst(devices []int) (order []int) {
	holders := func(device int) int { return len(onDevice(device, h.withLeases(h.residents))) }
	onCard := func(device int) (count int) {
		for other, d := range h.Devices {
			if d.Card == h.Devices[device].Card {
				if count += holders(other); slices.Contains(order, other) {
					count++
				}
			}
		}
		return count
	}
	for len(devices) > 0 {
		next := slices.MinFunc(devices, func(a, b int) int {
			return cmp.Or(cmp.Compare(onCard(a), onCard(b)), cmp.Compare(holders(a), holders(b)), cmp.Compare(a, b))
		})
		order, devices = append(order, next), slices.DeleteFunc(slices.Clone(devices), func(device int) bool { return device == next })
	}
	return order
}

// halves finds a host to run a gpu_remote replica and one to lend it a GPU; both are nil if either is missing.
func (p *refPool) halves(w *refWorkload) (home, lender *refHost) {
	if !w.GPURemote {
		return nil, nil
	}
	gpuless, spec := *w, *w.Workload
	spec.Detach()
	spec.Request[planner.GPU], spec.GPUProfile, spec.GPUModels, spec.GPUMemory, spec.MaxPerHost = 0, nil, nil, 0, 0
	gpuless.Workload, gpuless.charge[planner.GPU] = &spec, 0
	homes := slices.DeleteFunc(slices.Clone(p.hosts), func(h *refHost) bool {
		return !h.fits(&gpuless, h.residents) || w.MaxPerHost > 0 && w.countAmong(h.residents) >= w.MaxPerHost
	})
	lends := slices.IndexFunc(p.hosts, func(h *refHost) bool {
		fitting := slices.DeleteFunc(h.fittingDevices(w, h.residents), func(device int) bool { return !w.canUse(h.Devices[device]) })
		return h.state == planner.Active && len(fitting) >= w.deviceCount() &&
			soldTo(h.withLeases(h.residents))[planner.GPU]+w.charge[planner.GPU] <= h.sellable[planner.GPU]
	})
	if len(homes) == 0 || lends < 0 {
		return nil, nil
	}
	return preferring(homes, func(h *refHost) bool { return !w.conflictsWith(h.residents) })[0], p.hosts[lends]
}

// startRemotely starts a replica on two hosts if no one host fits it, and reports whether it did.
func (ref *reference) startRemotely(r *refReplica) bool {
	if !r.GPURemote || slices.ContainsFunc(r.pool.hosts, func(h *refHost) bool { return h.fits(r.refWorkload, h.residents) }) {
		return false
	}
	home, lender := r.pool.halves(r.refWorkload)
	r.lease = &refReplica{refWorkload: r.refWorkload, host: lender, devices: lender.devicesFor(r.refWorkload), refHold: refHold{borrower: r}}
	r.lease.slots = lender.slotsFor(r.refWorkload, r.lease.devices)
	lender.leases = append(lender.leases, r.lease)
	ref.start(r, home)
	return true
}

func (ref *reference) evictBorrowers(h *refHost) {
	var borrowers []*refReplica
	for _, lease := range h.leases {
		borrowers = append(borrowers, lease.borrower)
	}
	for _, r := range inEvictionOrder(borrowers) {
		ref.evict(r, "host down", "")
		last := &ref.evictions[len(ref.evictions)-1]
		last.Host, last.HostMemoryInUse = h.name, memoryOf(h.residents)
	}
}

// holder is the replica, or its lease, on the host that has its devices.
func (r *refReplica) holder() *refReplica { return cmp.Or(r.lease, r) }

// gpuWant is what a holder wants of each of its devices.
func (r *refReplica) gpuWant() float64 {
	if !r.HasTasks {
		return r.Use(planner.GPU) * r.loadOf(planner.GPU) / float64(r.deviceCount())
	}
	return 1000 * float64(min(1, len(cmp.Or(r.borrower, r).runningKernels())))
}

// deviceTime is what each holder of a device gets of it, in thousandths.
func (h *refHost) deviceTime(device int) map[*refReplica]float64 {
	users := onDevice(device, h.withLeases(h.residents))
	var requested float64
	for _, r := range users {
		if h.Sharing == planner.ByMIG && soldTo(h.withLeases(h.residents))[planner.GPU] <= h.sellable[planner.GPU] {
			requested += float64(min(1000, r.Request[planner.GPU]))
		}
	}
	return fairShares(max(1000, requested), users, planner.GPU, func(r *refReplica) float64 {
		switch {
		case r.GPUProfile == nil || h.Sharing == planner.BestEffort:
			return r.gpuWant()
		case h.Sharing == planner.ByMIG:
			return min(r.gpuWant(), float64(r.Request[planner.GPU]))
		case h.Sharing == planner.EqualShare:
			return min(r.gpuWant(), 1000/float64(len(users)))
		}
		return min(r.gpuWant(), 1000/float64(h.mostVGPUs(r.refWorkload, device)))
	})
}

// deviceFactor is the speed that memory bandwidth leaves a holder.
func (h *refHost) deviceFactor(r *refReplica, device int) float64 {
	if r.HasTasks {
		return 1
	}
	if h.migProfile(r.refWorkload, device) != nil {
		return 1 / max(1, r.GPUBandwidth*r.loadOf(planner.GPU)*1000/float64(r.Request[planner.GPU]))
	}
	var bandwidth float64
	for _, user := range onDevice(device, h.withLeases(h.residents)) {
		if !user.HasTasks && h.migProfile(user.refWorkload, device) == nil {
			bandwidth += user.GPUBandwidth * user.loadOf(planner.GPU)
		}
	}
	return 1 / max(1, bandwidth)
}

// shareGPUs returns the replica's granted ÷ wanted and its interference factor, each at its worst device.
func (r *refReplica) shareGPUs() (leastServed, factor float64) {
	holder := r.holder()
	leastServed, factor, r.wants[planner.GPU], r.gets[planner.GPU] = 1, 1, 0, 0
	for _, device := range holder.devices {
		want, share := holder.gpuWant(), holder.host.deviceTime(device)[holder]
		if r.HasTasks {
			want = max(share, min(want, float64(r.Request[planner.GPU])))
		}
		r.wants[planner.GPU] += want * r.occupancy()
		r.gets[planner.GPU] += share * r.occupancy()
		leastServed, factor = min(leastServed, served(share, want)), min(factor, holder.host.deviceFactor(holder, device))
	}
	return leastServed, factor
}

func (h *refHost) busyShare(device int) (share float64) {
	granted := h.deviceTime(device)
	for _, r := range onDevice(device, h.withLeases(h.residents)) {
		used := granted[r] * cmp.Or(r.borrower, r).occupancy()
		if p := h.migProfile(r.refWorkload, device); p != nil {
			share += used / float64(r.Request[planner.GPU]) * float64(p.SMs) / float64(h.Devices[device].Model.SMs)
		} else {
			share += used / 1000
		}
	}
	return share
}
