package planner

// Queue says whether a waiter that cannot start holds up those after it.
type Queue uint8

// Under FIFO nothing starts ahead of an earlier waiter that lacks only room.
const (
	Backfill Queue = iota
	FIFO
)

var queues = []string{"backfill", "fifo"}

func (q Queue) String() string { return queues[q] }

// Spread is the kind of failure domain over which a workload's replicas are spread.
type Spread uint8

// The kinds of failure domain.
const (
	NoSpread Spread = iota
	ByRack
	ByZone
	ByHost
	SpreadCount
)

var spreads = []string{"no", "rack", "zone", "host"}

func (s Spread) String() string { return spreads[s] }

// Domain names the rack, zone or self of a row's nth host. Hosts that give none count as one.
func (s Spread) Domain(h *HostRow, n int) string {
	switch s {
	case ByRack:
		return h.Rack
	case ByZone:
		return h.Zone
	}
	return h.HostName(n)
}

var queueField = declare(Column{Name: "queue", Default: "backfill", Help: "Under fifo, nothing starts ahead of an earlier waiter that lacks only room."},
	choice[Queue](queues), func(p *Pool) *Queue { return &p.Queue })

var schedulingFields = []field[Workload]{
	declare(Column{Name: "gang", Default: "no", Help: "The replicas of a run start together or not at all, and the eviction of one stops them all."},
		flag, func(w *Workload) *bool { return &w.Gang }),
	declare(Column{Name: "spread", Default: "no", Help: "A replica prefers the zone, rack or host with the fewest of its workload."},
		choice[Spread](spreads), func(w *Workload) *Spread { return &w.Spread }),
	skewField,
	declare(Column{Name: "min_available", Blank: "none", Help: "It is at risk if fewer replicas than this ever run."},
		integer(FormInteger, 0, MaxReplicas), func(w *Workload) *int { return &w.own().MinAvailable }),
	declare(Column{Name: "preempts", Default: "yes", Help: "With no, it evicts nobody to start. It keeps its place among the waiters, and can still be preempted."},
		flag, func(w *Workload) *bool { return &w.Preempts }),
}

// checkScheduling warns of options that cannot do what they say, and refuses those that cannot apply.
func (p *Plan) checkScheduling(t *Table, s *scope) {
	divided := p.dividedPools()
	for row := range p.Workloads {
		w := &p.Workloads[row]
		if w.Pool == None {
			continue
		}
		pool := &p.Pools[w.Pool]
		settleSkew(t, row, w, s)
		if w.InVM() {
			const why = "is given for a task inside a VM, which is not placed on a host; give it for the VM"
			if w.Gang {
				s.refuse(t, row, "gang", why)
			}
			if w.Spread != NoSpread {
				s.refuse(t, row, "spread", why)
			}
			continue
		}
		if w.Gang && w.GPURemote {
			s.refuse(t, row, "gang", "is given beside gpu_remote; a gang's replicas use the GPUs of their own hosts, so clear one of the two")
		}
		if w.Gang && w.HasSkew() {
			s.refuse(t, row, "max_skew", "is given for a gang, whose replicas are placed as one; use spread, or clear gang")
		}
		w.Gang = w.Gang && (w.Replicas > 1 || w.ReplicasCurve != None) // one replica starts whole anyway
		if w.Spread != NoSpread && w.Spread != ByHost && !divided[w.Pool][w.Spread] {
			s.warn(t, row, "spread", "has no effect: the hosts of pool %q do not differ in their %v", pool.Name, w.Spread)
		}
		if w.MinAvailable > w.Replicas && w.Replicas > 0 && !w.IsTask() && w.ReplicasCurve == None {
			s.warn(t, row, "min_available", "is more than its %d replicas, so it is always at risk", w.Replicas)
		}
		if w.PinnedCPU && pool.RunsOnSpare(w) {
			w.PinnedCPU = false
			s.warn(t, row, "pinned_cpu", "has no effect: pool %q reclaims, so offline work must give cores back when they are wanted", pool.Name)
		}
	}
}

// dividedPools says, for each pool, whether it has hosts in more than one rack, and in more than one zone.
func (p *Plan) dividedPools() [][SpreadCount]bool {
	divided, first := make([][SpreadCount]bool, len(p.Pools)), make([]*HostRow, len(p.Pools))
	for i := range p.HostRows {
		h := &p.HostRows[i]
		if first[h.Pool] == nil {
			first[h.Pool] = h
		}
		for by := ByRack; by < ByHost; by++ {
			divided[h.Pool][by] = divided[h.Pool][by] || by.Domain(h, 0) != by.Domain(first[h.Pool], 0)
		}
	}
	return divided
}
