package sim

import "headroom/planner"

// Tenancy is the replica-seconds that each workload ran on the hosts of each row.
type Tenancy map[Tenant]float64

// Tenant is one workload on one row of hosts.
type Tenant struct {
	Workload int
	Row      *planner.HostRow
}

// count adds all the time that is left when a replica starts, and takes back what is left when it stops.
func (t Tenancy) count(e *engine, r *replica, h *host, times int64) {
	t[Tenant{int(r.workload), h.row}] += float64(times) * max(0, e.horizon-e.now)
}
