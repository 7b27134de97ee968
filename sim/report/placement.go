package report

import (
	"fmt"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// skewWords names the first domain that holds a workload back, if any does.
func skewWords(n *sim.NoFit) string {
	if n.Skew == nil {
		return ""
	}
	s := n.Skew[0]
	text := fmt.Sprintf("; no %s may be more than %d ahead of %s %s, which runs %s", s.Over, s.MaxSkew, s.Over, s.Emptiest, planner.Grouped(int64(s.Replicas)))
	if !s.Active {
		text += " and still counts though it takes no work"
	}
	return text
}

// placementFacts lists what limits the hosts that a workload may use.
func placementFacts(w *planner.Workload, add func(applies bool, title, value string)) {
	var skews []string
	for by, most := range w.MaxSkew {
		if most > 0 {
			skews = append(skews, fmt.Sprintf("%d by %v", most, planner.Spread(by)))
		}
	}
	add(w.PerHost, "Runs", "once on each matching host")
	add(skews != nil, "Max skew", list(skews))
	add(w.Selector != nil, "Selector", shortened(w.Selector.String()))
	add(w.Tolerations != nil, "Tolerates", shortened(w.Tolerations.String()))
}

// HostFacts lists what limits the replicas that a host takes.
func HostFacts(row *planner.HostRow) (facts []Fact) {
	var taints []string
	for _, taint := range row.Taints {
		taints = append(taints, taint.String())
	}
	if taints != nil {
		facts = append(facts, Fact{"Taints", shortened(strings.Join(taints, " "))})
	}
	if row.MaxReplicas != planner.AnyNumber {
		facts = append(facts, Fact{"Takes at most", Count(row.MaxReplicas, "replica")})
	}
	return facts
}
