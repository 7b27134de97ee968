package ask

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
)

// niche is the host rows that some services are confined to, and what those services need.
type niche struct {
	rows   []bool
	needed [planner.KindCount]float64
}

const mostNiches = 16

// nichesOf finds a pool's largest niches. It counts only services that are due throughout, and as few
// of their replicas as their SLA allows, so that it never asks for too much.
func nichesOf(plan *planner.Plan, pool int) (niches []niche) {
	type group struct {
		first  *planner.Workload
		needed [planner.KindCount]float64
	}
	var groups []*group
	byRules := map[string]*group{}
	for i := range plan.Workloads {
		w := &plan.Workloads[i]
		steady := w.HasSLA() && !w.IsTask() && w.Start <= 0 && w.End >= plan.Settings.Horizon && w.After == nil && w.ReplicasCurve == planner.None
		if int(w.Pool) != pool || !steady || w.PerHost || w.InVM() || w.GPURemote || w.Selector.NamesHosts() {
			continue
		}
		rules := fmt.Sprintf("%q %q %q %t", w.Selector, w.Tolerations, w.GPUModels, w.Request[planner.GPU] > 0)
		if byRules[rules] == nil {
			byRules[rules] = &group{first: w}
			groups = append(groups, byRules[rules])
		}
		for k, charge := range plan.Pools[pool].Charge(w) {
			byRules[rules].needed[k] += w.SLATarget * float64(w.Replicas) * float64(charge)
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.needed[planner.CPU], a.needed[planner.CPU]) })
	groups = groups[:min(len(groups), mostNiches)]
	for _, g := range groups {
		niches = append(niches, niche{rows: rowsOpenTo(plan, g.first)})
	}
	for i := range niches {
		for j, g := range groups {
			if isWithin(niches[j].rows, niches[i].rows) {
				for k, needed := range g.needed {
					niches[i].needed[k] += needed
				}
			}
		}
	}
	whole := make([]bool, len(plan.HostRows))
	for i, h := range plan.HostRows {
		whole[i] = h.Pool == pool
	}
	var different []niche
	for _, n := range niches {
		if !slices.Equal(n.rows, whole) && !slices.ContainsFunc(different, func(known niche) bool { return slices.Equal(known.rows, n.rows) }) {
			different = append(different, n)
		}
	}
	return different
}

func rowsOpenTo(plan *planner.Plan, w *planner.Workload) []bool {
	rows, models := make([]bool, len(plan.HostRows)), plan.AcceptedModels(w.GPUModels)
	for i := range plan.HostRows {
		h := &plan.HostRows[i]
		hasGPU := slices.ContainsFunc(h.Devices, func(d planner.Device) bool { return w.GPUModels == nil || slices.Contains(models, d.Model) })
		rows[i] = h.Pool == int(w.Pool) && h.Matches(w.Selector, 0) && h.Bars(w.Tolerations) == nil && (hasGPU || w.Request[planner.GPU] == 0)
	}
	return rows
}

func isWithin(part, whole []bool) bool {
	for i, in := range part {
		if in && !whole[i] {
			return false
		}
	}
	return true
}
