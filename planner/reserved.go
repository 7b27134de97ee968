package planner

import "slices"

// ReservedRows marks the host rows that a taint keeps from some of their pool's work, in pools that also have hosts
// open to all of it. Their idle capacity is no margin for the rest. It is nil if there are none.
func (p *Plan) ReservedRows() []bool {
	if !slices.ContainsFunc(p.HostRows, func(h HostRow) bool { return h.Taints != nil }) {
		return nil
	}
	tolerations := make([]map[string]Tolerations, len(p.Pools))
	for i := range tolerations {
		tolerations[i] = map[string]Tolerations{}
	}
	for i := range p.Workloads {
		if w := &p.Workloads[i]; !w.PerHost && !w.InVM() && w.Replicas > 0 {
			tolerations[w.Pool][w.Tolerations.String()] = w.Tolerations
		}
	}
	reserved, hasOpen := make([]bool, len(p.HostRows)), make([]bool, len(p.Pools))
	for i := range p.HostRows {
		h := &p.HostRows[i]
		for _, ts := range tolerations[h.Pool] {
			if reserved[i] = h.Bars(ts) != nil; reserved[i] || h.Taints == nil {
				break
			}
		}
		hasOpen[h.Pool] = hasOpen[h.Pool] || !reserved[i] && h.Count > 0
	}
	for i := range reserved {
		reserved[i] = reserved[i] && hasOpen[p.HostRows[i].Pool]
	}
	if !slices.Contains(reserved, true) {
		return nil
	}
	return reserved
}

// LargestOpenLoss is [Plan.LargestLoss] among the hosts that are not reserved.
func (p *Plan) LargestOpenLoss(pool int) Amounts {
	tally, reserved := p.NewLossTally(), p.ReservedRows()
	for i := range p.HostRows {
		if reserved == nil || !reserved[i] {
			tally.Add(&p.HostRows[i], p.HostRows[i].Count)
		}
	}
	return tally.Largest(pool)
}
