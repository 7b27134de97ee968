package sim

import (
	"math/bits"

	"headroom/planner"
	"headroom/sim/vm"
)

const (
	millicoresPerCore = 1000
	megabitsPerMB     = 8
)

var copyKinds = [2]planner.StepKind{planner.CopyIn, planner.CopyOut}

// weighMachines works out what the machines on the changed hosts want. It also settles all that
// passes between two hosts, so that each can then be shared by itself, on any core.
func (e *engine) weighMachines() {
	for _, index := range e.changedHosts.list {
		if l := e.hosts[index].lodgers; l != nil {
			for _, m := range l.running {
				if e.changedHosts.add(m.gpuHost.index); m.hasTasks {
					e.setWants(m)
				}
			}
		}
	}
	for _, index := range e.changedHosts.list {
		if h := &e.hosts[index]; h.lodgers != nil {
			e.shareLinks(h)
			e.grantLent(h)
		}
	}
}

// setWants makes a VM want what its tasks use.
func (e *engine) setWants(m *machine) {
	m.Schedule(e.now)
	d := &m.demand
	cpu := min(float64(m.In(planner.Local))*millicoresPerCore, d.cpuCap)
	d.cpu = cpu * m.host.speed // a service's want is divided by that, but a task's is not
	d.bandwidth = m.bandwidth * ratio(cpu, max(d.cpuWeight, millicoresPerCore))
	d.gpu, d.gpuBandwidth, m.busy = 0, 0, m.Busy(&e.curves)
	if m.In(planner.RunKernel) > 0 {
		d.gpu = planner.WholeGPU
	}
	if !m.borrows() {
		d.network = 0
	}
}

// shareLinks divides each card's PCIe link equally among the copies in each direction.
func (e *engine) shareLinks(h *host) {
	var copies [planner.MaxGPUsPerHost][2]int32
	users := [2][]*machine{h.lodgers.running, h.lodgers.lent}
	for _, machines := range users {
		for _, m := range machines {
			if m.usesLinkOf(h) {
				card := &copies[m.device().Card]
				card[0], card[1] = card[0]+int32(m.In(planner.CopyIn)), card[1]+int32(m.In(planner.CopyOut))
			}
		}
	}
	for _, machines := range users {
		for _, m := range machines {
			if !m.usesLinkOf(h) {
				continue
			}
			d := m.device()
			for way, count := range copies[d.Card] {
				m.link[way] = d.Model.PCIe / float64(max(1, count))
			}
			if m.borrows() {
				e.askForNetwork(m)
			}
		}
	}
}

func (m *machine) usesLinkOf(h *host) bool { return m.hasTasks && m.gpuHost == h && m.devices != 0 }

// copying is the Mbps at which the link would carry the machine's copies.
func (m *machine) copying() (mbps float64) {
	for way, kind := range copyKinds {
		mbps += float64(m.In(kind)) * m.link[way] * megabitsPerMB
	}
	return mbps
}

func (e *engine) askForNetwork(m *machine) {
	if ask := min(m.copying(), m.host.capacity[planner.Network], m.gpuHost.capacity[planner.Network]); ask != m.demand.network {
		m.demand.network = ask
		e.changedHosts.add(m.host.index)
	}
}

// grantLent tells the replicas that borrow a host's devices what they get of them.
func (e *engine) grantLent(h *host) {
	if len(h.lodgers.lent) == 0 {
		return
	}
	w := &e.workers[0]
	for inUse := e.listGPUUsers(h, w); inUse != 0; inUse &= inUse - 1 {
		e.divideDevice(h, w, bits.TrailingZeros64(inUse))
	}
	for i := range w.users {
		if u := &w.users[i]; u.seat == none && u.gpuGrant != u.machine.gpuGrant {
			u.machine.gpuGrant = u.gpuGrant
			e.changedHosts.add(u.machine.host.index)
		}
	}
}

// lenderNetwork is what a machine wants of its lender's network: that of its tasks' copies.
func (m *machine) lenderNetwork() float64 {
	if m.hasTasks {
		return m.demand.network
	}
	return 0
}

// addLoans adds to a host's flow the copies to the GPUs that it lends, and gives each seat that
// borrows its GPU what the lender granted.
func (e *engine) addLoans(h *host, w *worker) {
	for _, m := range h.lodgers.lent {
		h.flow.grant(planner.Network, m.lenderNetwork(), never)
	}
	for i := range w.seats {
		if s := &w.seats[i]; s.varies {
			if m := e.machineOf(h.residents[i].replica); m.borrows() {
				s.take(&m.gpuGrant)
			}
		}
	}
}

// noteGrants keeps what the machines were given on a host that was just divided.
func (e *engine) noteGrants(h *host, w *worker) {
	h.lodgers.networkLevel = w.networkLevel
	for i := range w.seats {
		if s := &w.seats[i]; s.varies {
			m := e.machineOf(h.residents[i].replica)
			m.corePace = ratio(s.cpu, float64(m.In(planner.Local))*millicoresPerCore) * s.factor * h.speed
		}
	}
	for i := 0; h.gpuUsers > 0 && i < len(w.users); i++ {
		if u := &w.users[i]; u.machine != nil && u.seat != none {
			u.machine.gpuGrant = u.gpuGrant
		}
	}
}

// paceMachines sets the pace of every VM that the changed hosts run or lend to.
func (e *engine) paceMachines() {
	for _, index := range e.changedHosts.list {
		h := &e.hosts[index]
		if h.lodgers == nil {
			continue
		}
		e.paceOn(h)
		for _, m := range h.lodgers.lent {
			if !e.changedHosts.has(m.host.index) {
				e.paceOn(m.host)
			}
		}
	}
}

func (e *engine) paceOn(h *host) {
	next := never
	for _, m := range h.lodgers.running {
		if !m.hasTasks {
			continue
		}
		carried := 1.0
		if m.borrows() && h.pool.Models(planner.Network) {
			level := min(h.lodgers.networkLevel, m.gpuHost.lodgers.networkLevel)
			carried = ratio(min(m.demand.network, level*m.demand.networkWeight), m.copying())
		}
		pace := vm.Pace{Local: m.corePace, CopyIn: m.link[0] * carried, CopyOut: m.link[1] * carried, GPU: m.turn * (1 - h.pool.VGPUOverhead)}
		m.nextEnd = m.SetPace(e.now, pace, &e.curves)
		next = min(next, m.nextEnd)
	}
	e.stepEnds.set(h.index, next)
}
