package views

import (
	"slices"

	"headroom/planner"
	"headroom/sim/report"
)

// way is a next step: another page, or the same question about another what-if.
type way struct {
	label string
	to    Address
	asks  bool
}

// waysOn lists the steps past what stands in the way of the answer shown. A real fleet is seldom safe
// as it is imported, and one pending job would otherwise end every question about its pool.
func (p QuestionsPage) waysOn() (ways []way) {
	gist := p.Shown.Gist
	if gist.Unpriced {
		ways = append(ways, way{label: "Set the prices", to: p.Address.On(Prices)})
	}
	again := func(label string, more ...string) {
		changes := slices.Concat(p.Address.Changes, more)
		if !slices.Contains(p.Address.Changes, more[0]) && len(changes) <= MaxChanges {
			ways = append(ways, way{label, p.Address.onRevision(p.Revision, changes), true})
		}
	}
	if len(gist.Packing) > 0 {
		again("Ask again with the work packed", gist.Packing...)
	}
	if gist.Obstacle == nil {
		return ways
	}
	if i := slices.IndexFunc(p.Plan.Workloads, func(w planner.Workload) bool { return w.Name == gist.Obstacle.Workload }); i >= 0 && !p.Plan.Workloads[i].PerHost {
		w := &p.Plan.Workloads[i]
		again("Ask again without "+w.Name, planner.SetCell(planner.Workloads, "replicas", "0", w.Name).String())
	}
	if gist.Obstacle.Rule == report.Tolerate {
		again("Ask again with no loss to survive", planner.Change{Op: planner.Set, Schema: planner.Pools, Rows: "*", Column: "tolerate", Value: planner.NoSpread.Loss()}.String())
	}
	if gist.Obstacle.Limit == report.Quota {
		again("Ask again with no quotas", planner.Change{Op: planner.RemoveRow, Schema: planner.Quotas, Rows: "*"}.String())
	} else if p.Shown.Name != "buy" {
		ways = append(ways, way{label: "Find what to buy", to: p.Address.With("ask", "buy")})
	}
	return ways
}
