package views

import (
	"slices"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim/report"
)

// Variants lists the plans that an address's page sets side by side. The caller replays them.
func Variants(a Address, r *report.Report) []report.Variant {
	if a.Tab == Policies {
		return r.PolicyTrial(a.Params.Get("pool")).Variants
	}
	if a.Tab == GPUs && a.Params.Get("view") == sharingView {
		return r.SharingTrial().Variants
	}
	return nil
}

func (t tab) policies() {
	if len(t.Variants) == 0 {
		t.say(report.Plain, "There is nothing to place yet.")
		t.add(advice("Add hosts and workloads, and this page will replay them under every placement policy.", "Add workloads", t.editPath(planner.Workloads)))
		return
	}
	trial := report.PolicyTrial{Variants: t.Variants}
	t.status, t.lead, t.detail = trial.Sentence()
	if basis := t.Verdict().Basis; basis != "" {
		t.detail += " " + basis
	}
	if afresh := lever.Afresh(t.Plan); afresh != nil {
		to := t.address
		to.Changes = slices.Concat(to.Changes, planner.Written(afresh...))
		t.add(namedHosts(to))
	}
	if len(t.Plan.Pools) > 1 {
		choices := []chip{{"In every pool", t.address.On(Policies), true}}
		for i, pool := range t.Plan.Pools {
			if chosen := pool.Name == t.address.Params.Get("pool"); chosen || i < mostChips {
				choices = append(choices, chip{"Only in " + pool.Name, t.address.On(Policies).With("pool", pool.Name), chosen})
				choices[0].chosen = choices[0].chosen && !chosen
			}
		}
		t.add(chips("Pool", choices))
	}
	for _, p := range trial.Plots() {
		t.plot(p)
	}
	t.rows = 40
	t.table(trial.Table(), nil)
	t.add(variantsFooter(t.Variants, t.address.shared()))
}
