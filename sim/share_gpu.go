package sim

import (
	"math/bits"

	"headroom/planner"
)

// gpuUser is a replica with devices on the host that is being shared.
type gpuUser struct {
	*demand
	machine *machine // nil unless it has tasks inside or may borrow its GPU
	replica int32
	seat    int32 // none if it runs on another host
	devices uint64
	load    float64
	gpuGrant
	wanted, used float64 // of the device last divided, in thousandths
}

// gpuGrant is what a replica gets on the worst of its devices.
type gpuGrant struct {
	share, factor float64 // granted ÷ wanted, and what interference leaves
	turn          float64 // a VM's: the share of time in which its kernels run
	ownLimits     uint8   // bits, by Slowdown, of those that come from its profile and no neighbour
}

// listGPUUsers fills in the worker's users, and returns the devices that they hold.
func (e *engine) listGPUUsers(h *host, w *worker) (inUse uint64) {
	w.users = w.users[:0]
	add := func(d *demand, m *machine, replica, seat int32, devices uint64) {
		user := gpuUser{demand: d, machine: m, replica: replica, seat: seat, devices: devices, load: e.loadFor(forGPU, d, e.levels[d.curves[forLoad]]), gpuGrant: gpuGrant{share: 1, factor: 1}}
		w.users, inUse = append(w.users, user), inUse|devices
	}
	w.grow(len(h.residents))
	holders, count := w.picked, 0
	for i, r := range h.residents {
		holders[count] = int32(i)
		count += oneIf(e.demandList[r.demand].gpuWeight > 0)
	}
	for _, i := range holders[:count] {
		r := &h.residents[i]
		if d := &e.demandList[r.demand]; !d.varies {
			add(d, nil, r.replica, i, h.stays[i].devices)
		} else if m := e.machineOf(r.replica); !m.borrows() {
			add(&m.demand, m, r.replica, i, m.devices)
		}
	}
	for _, m := range h.lent() {
		add(&m.demand, m, m.replica, none, m.devices)
	}
	return inUse
}

// shareGPUs divides each device's time. A replica with several goes at the pace of its slowest.
func (e *engine) shareGPUs(h *host, w *worker) {
	for inUse := e.listGPUUsers(h, w); inUse != 0; inUse &= inUse - 1 {
		wanted, used, watts := e.divideDevice(h, w, bits.TrailingZeros64(inUse))
		h.flow.wanted[planner.GPU], h.flow.granted[planner.GPU], h.gpuWatts = h.flow.wanted[planner.GPU]+wanted, h.flow.granted[planner.GPU]+used, h.gpuWatts+watts
	}
	for i := range w.users {
		if u := &w.users[i]; u.seat != none {
			w.seats[u.seat].take(&u.gpuGrant)
		}
	}
}

func (s *seat) take(g *gpuGrant) {
	s.gpuShare, s.gpuFactor, s.ownGPULimits = g.share, g.factor, g.ownLimits
}

// gpuAsk is what one user asks of one device.
type gpuAsk struct {
	*gpuUser
	claim
	want float64
	mig  *modelSlice // nil unless it holds a MIG instance
}

// divideDevice shares one device among the worker's users. The watts are those above idle.
func (e *engine) divideDevice(h *host, w *worker, device int) (wanted, used, watts float64) {
	spec := &h.row.Devices[device]
	var bandwidth float64
	w.asks, w.claims = w.asks[:0], w.claims[:0]
	for i := range w.users {
		u := &w.users[i]
		if u.devices>>device&1 == 0 {
			continue
		}
		a := gpuAsk{gpuUser: u, claim: claim{u.gpu * u.load, u.gpuWeight}, want: u.gpu * u.load}
		if h.row.Sharing != planner.ByFraction {
			e.holdToProfile(&a, h, device)
		}
		if a.mig == nil {
			bandwidth += u.gpuBandwidth * u.load
		}
		w.asks, w.claims = append(w.asks, a), append(w.claims, a.claim)
	}
	level := fairLevel(w.claims, timeOfDevice(h, w.claims))
	var busy float64
	for i := range w.asks {
		a := &w.asks[i]
		busy += a.settle(min(a.ask, level*a.weight), ratio(1, bandwidth))
		wanted, used = wanted+a.wanted, used+a.used
	}
	return wanted, used, busy * (spec.Model.MaxWatts - spec.Model.IdleWatts)
}

// timeOfDevice is what a device has to share, in thousandths. A plan does not say which card holds a MIG
// instance, so replicas that name their host may crowd one here and not in life. While the host has
// room for them all, each gets its own.
func timeOfDevice(h *host, claims []claim) float64 {
	var requested float64
	if h.row.Sharing == planner.ByMIG && h.sold[planner.GPU] <= h.sellable[planner.GPU] {
		for _, c := range claims {
			requested += c.weight
		}
	}
	return max(planner.WholeGPU, requested)
}

// holdToProfile applies the host's scheduler to an ask.
func (e *engine) holdToProfile(a *gpuAsk, h *host, device int) {
	o := e.workloads[e.replicas[a.replica].workload].shape.offers.on(&h.row.Devices[device])
	if h.row.Sharing != planner.ByMIG {
		a.weight = 1 // equal turns
	}
	switch {
	case o == nil: // a whole GPU
	case h.row.Sharing == planner.ByMIG:
		a.ask, a.mig = min(a.ask, float64(o.Share)), o
	case h.row.Sharing == planner.EqualShare:
		a.ask = min(a.ask, planner.WholeGPU/float64(h.devices[device].residents))
	case h.row.Sharing == planner.FixedShare:
		a.ask = min(a.ask, planner.WholeGPU/float64(o.Most))
	}
}

// settle records what an ask was granted, and returns the share of the device that it keeps busy.
func (a *gpuAsk) settle(granted, factor float64) (busy float64) {
	full, size := float64(planner.WholeGPU), 1.0 // the grant with which it has its SMs all the time, and their share of the device's
	if o := a.mig; o != nil {
		full, size = float64(o.Share), ratio(float64(o.SMs), float64(o.model.SMs))
		if factor = ratio(full/planner.WholeGPU, a.gpuBandwidth*a.load); factor < 1 {
			a.ownLimits |= 1 << GPUBandwidth
		}
	}
	want, occupied := a.want, 1.0
	if m := a.machine; m != nil && m.hasTasks {
		// Kernels take all the time that they can get, but the VM is short only of what it was sold.
		want, occupied, factor, a.turn = max(granted, min(want, a.gpuWeight)), m.busy, 1, granted/full
	}
	if granted == a.ask && granted < want {
		a.ownLimits |= 1 << GPUContention
	}
	a.share, a.factor = min(a.share, ratio(granted, want)), min(a.factor, factor)
	a.wanted, a.used = want*occupied, granted*occupied
	return a.used / full * size
}
