package ask

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
)

const mostModels = 12

// modelsToTry lists the sorts of host that a search for a pool's purchase chooses among.
func modelsToTry(plan *planner.Plan, pool int) []planner.Model {
	models := plan.Models(pool)
	if !placeMatters(plan, pool) {
		models = inOnePlace(models)
	}
	return bestValue(models)
}

// placeMatters reports whether a new host's rack, zone or row could decide if a pool is safe.
func placeMatters(plan *planner.Plan, pool int) bool {
	isPlace := func(by planner.Spread) bool { return by == planner.ByRack || by == planner.ByZone }
	picksPlace := func(t planner.Term) bool {
		return t.Key == planner.ZoneKey || t.Key == planner.RackKey || t.Key == planner.HostKey
	}
	return isPlace(plan.Pools[pool].Tolerate) || len(plan.Events) > 0 || slices.ContainsFunc(plan.Workloads, func(w planner.Workload) bool {
		return int(w.Pool) == pool && (isPlace(w.Spread) || w.HasSkew() || slices.ContainsFunc(slices.Concat(w.Selector...), picksPlace))
	})
}

// inOnePlace keeps the first of the models that differ only in their rack and zone. Each of the others would multiply the search.
func inOnePlace(models []planner.Model) []planner.Model {
	seen := map[string]bool{}
	return slices.DeleteFunc(models, func(m planner.Model) (again bool) {
		h := *m.HostRow
		h.Name, h.Zone, h.Rack, h.Count, h.First = "", "", "", 0, 0
		key := fmt.Sprint(h)
		again, seen[key] = seen[key], true
		return again
	})
}

// bestValue leaves, of too many models, those that give the most of some kind for their price.
func bestValue(models []planner.Model) []planner.Model {
	if len(models) <= mostModels {
		return models
	}
	var kept []planner.Model
	for turn := 0; len(kept) < mostModels; turn++ {
		k := planner.Kinds[turn%len(planner.Kinds)]
		value := func(m planner.Model) float64 { return float64(m.Capacity[k]) / m.Price }
		if best := slices.MaxFunc(models, func(a, b planner.Model) int { return cmp.Compare(value(a), value(b)) }); value(best) > 0 {
			kept, models = append(kept, best), slices.DeleteFunc(models, func(m planner.Model) bool { return m.Row == best.Row })
		}
	}
	slices.SortFunc(kept, func(a, b planner.Model) int { return a.Row - b.Row })
	return kept
}
