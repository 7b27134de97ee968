package report

import (
	"fmt"

	"headroom/planner"
)

// Exhibits draws the needs and the shares of the cost, and lists them.
func (a *Quotas) Exhibits() (exhibits []Exhibit) {
	rows := a.rows(nil)
	for _, k := range planner.Kinds {
		if bars := needBars(k, rows); bars != nil {
			exhibits = append(exhibits, bars)
		}
	}
	ceiling := func(k planner.Kind, amount *int64) Cell {
		if amount == nil {
			return ceilingCell(k, planner.Unlimited)
		}
		return amountCell(k, *amount)
	}
	type row = kindOfQuota
	needs := tabulate(Table{Name: "quota-needs", Title: "Need against ceiling, shortest first", Note: "Need, p95 and what the fleet gives come from a replay without ceilings."}, rows,
		words("quota", "Quota", func(r row) Cell { return textCell(r.quota.name()) }),
		words("kind", "Kind", func(r row) Cell { return kindCell(r.kind) }).minor(),
		figure("ceiling", "Has", func(r row) Cell { return ceiling(r.kind, r.Ceiling).with(statusIf(r.short(), Bad)) }),
		figure("needed", "Needs", func(r row) Cell { return amountCell(r.kind, r.Needed) }),
		figure("p95", "p95", func(r row) Cell { return amountCell(r.kind, r.P95) }).minor(),
		figure("honoured", "Fleet gives", func(r row) Cell { return amountCell(r.kind, r.Honoured).with(statusIf(r.Honoured < r.Needed, Bad)) }).minor(),
		figure("proposed", "Proposed", func(r row) Cell {
			cell := ceiling(r.kind, r.Proposed)
			if r.HeldBack {
				cell.Aside = "held back"
			}
			return cell
		}),
	)
	return append(append(exhibits, needs, a.supplyTable(rows)), a.costs()...)
}

// needBars is nil for a kind that has no ceiling, now or proposed.
func needBars(k planner.Kind, all []kindOfQuota) *Stacks {
	var rows []kindOfQuota
	var most int64
	for _, r := range all {
		if r.kind == k && r.Proposed != nil {
			rows, most = append(rows, r), max(most, r.Needed, *r.Proposed)
		}
	}
	if rows == nil {
		return nil
	}
	unit := UnitFor(k, float64(most)/2)
	bars := &Stacks{Name: "quota-" + k.Stem(), Title: fmt.Sprintf("%s needed, against each ceiling", Capital(k.String())), Unit: unit.Name,
		Parts: []Part{{"needed", "Needed", MainInk}, {"above_ceiling", "Needed above the ceiling", BadInk}, {"unneeded", "Ceiling not needed", FaintInk}}}
	for _, r := range rows {
		has, detail := r.Needed, r.amount(r.Needed)+", no ceiling"
		if r.Ceiling != nil {
			has, detail = *r.Ceiling, Number(float64(r.Needed)/unit.Size)+" of "+Number(float64(*r.Ceiling)/unit.Size)+" "+unit.Name
		}
		bars.Rows = append(bars.Rows, Stack{Label: r.quota.name(), Detail: detail,
			Amounts: []float64{float64(min(has, r.Needed)) / unit.Size, float64(max(0, r.Needed-has)) / unit.Size, float64(max(0, has-r.Needed)) / unit.Size}})
	}
	return bars
}

func (a *Quotas) supplyTable(rows []kindOfQuota) *Table {
	type sum struct {
		kind                       planner.Kind
		needed, promised, sellable int64
	}
	var sums []sum
	for _, k := range planner.Kinds {
		s := sum{kind: k, sellable: *a.Sellable.Of(k)}
		for _, r := range rows {
			if r.kind == k && r.Proposed != nil {
				s.needed, s.promised = s.needed+r.Needed, s.promised+*r.Proposed
			}
		}
		if s.promised > 0 && (s.sellable > 0 || k != planner.Network) {
			sums = append(sums, s)
		}
	}
	return tabulate(Table{Name: "quota-supply", Title: "Proposed against supply", Note: "Above 100%, not every product can have its ceiling at once. That is harmless while their peaks fall at different times."}, sums,
		words("kind", "Kind", func(s sum) Cell { return kindCell(s.kind) }),
		figure("needed", "Needed", func(s sum) Cell { return amountCell(s.kind, s.needed) }).minor(),
		figure("proposed", "Proposed", func(s sum) Cell { return amountCell(s.kind, s.promised) }),
		figure("sellable", "Sellable", func(s sum) Cell { return amountCell(s.kind, s.sellable) }),
		figure("proposed_share", "Of sellable", func(s sum) Cell { return promisedCell(s.promised, s.sellable) }),
	)
}

func (a *Quotas) costs() []Exhibit {
	if len(a.Quotas) == 0 {
		return nil
	}
	idle := &QuotaNeed{CostShare: a.IdleShare, Cost: a.IdleShare * a.Cost}
	type row = *QuotaNeed
	wait := func(key, title string, of func(row) float64) field[row] {
		return figure(key, title, func(q row) Cell {
			if q == idle {
				return absent
			}
			return spanCell(of(q))
		})
	}
	note := "Each type of host is as full as its fullest kind, on average. The products on it split that by the largest share of any kind that each holds, and the rest is idle. Waits are summed over replicas."
	if a.CostBasis != "cost" {
		note += " No host has a cost_per_hour, so " + map[string]string{"price": "hosts are weighed by their price.", "hosts": "a GPU host counts the same as any other."}[a.CostBasis]
	}
	return []Exhibit{tabulate(Table{Name: "quota-costs", Title: "Cost and waiting", Note: note}, append([]row{idle}, a.byCost()...),
		words("quota", "Quota", func(q row) Cell {
			if q == idle {
				return textCell("Idle capacity")
			}
			return textCell(q.name())
		}),
		figure("cost_share", "Share of the "+a.CostBasis, func(q row) Cell { return barCell(q.CostShare) }),
		figure("cost_per_month", "A month", func(q row) Cell {
			if a.Cost == 0 {
				return absent
			}
			return moneyCell(q.Cost / a.Horizon * day * DaysPerMonth)
		}),
		wait("wait_s", "Waits", func(q row) float64 { return q.Wait }).minor(),
		wait("quota_wait_s", "For its quota", func(q row) float64 { return q.QuotaWait }),
		wait("wait_without_ceilings_s", "Without ceilings", func(q row) float64 { return q.FreeWait }).minor(),
	)}
}
