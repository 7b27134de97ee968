package trial

import (
	"headroom/sim"
	"headroom/sim/report"
)

// Verify asks what a what-if puts at risk.
type Verify struct {
	Changes []string
	Before  Set // at risk without it
}

// Harmed is what it does.
type Harmed struct {
	OK     bool
	AtRisk Set
	Blamed Set    // the neighbours that slow those that are newly at risk
	Why    string // of the first of those; blank if there is none
}

// Harms is the trial that replays it. Workloads must keep their rows.
var Harms = define("harms", func(b *bench, v Verify) (Harmed, error) {
	plan, err := b.whatIf(v.Changes)
	if err != nil {
		return Harmed{}, err
	}
	result, err := b.replay(plan, sim.Options{})
	if err != nil {
		return Harmed{}, err
	}
	r, harmed := report.New(result), Harmed{OK: result.Summary.OK, AtRisk: atRisk(result)}
	for _, i := range harmed.AtRisk.Without(v.Before) {
		if harmed.Why == "" {
			harmed.Why = r.WhyAtRisk(i)
		}
		for _, cause := range result.Workloads[i].Causes {
			if neighbour, known := r.Workload(cause.Neighbour); known {
				harmed.Blamed.add(neighbour.Index)
			}
		}
	}
	return harmed, nil
})
