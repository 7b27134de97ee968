package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Quotas is the ceilings that demand needs, and who the fleet's cost goes to.
type Quotas struct {
	Common
	Quotas   []QuotaNeed `json:"quotas"`
	Enforced bool        `json:"enforced" doc:"The plan has quotas."`
	Margin   float64     `json:"margin"`

	Verified bool   `json:"verified" doc:"A replay with the proposed ceilings puts nothing newly at risk."`
	OK       bool   `json:"ok" doc:"Of that replay."`
	Rescued  int    `json:"no_longer_at_risk"`
	Obstacle string `json:"obstacle,omitempty" doc:"What goes wrong if every product gets what it needs."`

	Sellable  sim.ByKind[int64] `json:"sellable" doc:"By all pools, on average."`
	Cost      float64           `json:"cost" doc:"Of the fleet, over the horizon."`
	CostBasis string            `json:"cost_basis" enum:"cost,price,hosts" doc:"What hosts are weighed by."`
	IdleShare float64           `json:"idle_share" doc:"Of the cost. With the products' shares it comes to 1."`
	Horizon   float64           `json:"horizon_s"`
}

// QuotaNeed is that of one product in one environment. Waits are replica-seconds.
type QuotaNeed struct {
	Product string `json:"product"`
	Env     string `json:"env"`
	sim.ByKind[KindNeed]
	Exempt    bool    `json:"exempt,omitempty" doc:"It gets no new ceiling: it runs system work, or requests nothing."`
	CostShare float64 `json:"cost_share"`
	Cost      float64 `json:"cost"`
	Wait      float64 `json:"wait_s"`
	QuotaWait float64 `json:"quota_wait_s" doc:"The part of it that its quota causes."`
	FreeWait  float64 `json:"wait_without_ceilings_s"`
}

// KindNeed is one kind of it.
type KindNeed struct {
	Ceiling  *int64 `json:"ceiling" doc:"Null if it is unlimited, and 0 if it is refused."`
	Needed   int64  `json:"needed" doc:"Its peak without ceilings or, if its services then find no room, what they ask for."`
	P95      int64  `json:"p95" doc:"Of what it holds without ceilings."`
	Honoured int64  `json:"honoured" doc:"The most that the fleet gives it without ceilings."`
	Proposed *int64 `json:"proposed"`
	HeldBack bool   `json:"held_back,omitempty" doc:"It is not raised, since that would put other work at risk."`
}

// NewKindNeed fills in the ceilings, given as a plan holds them.
func NewKindNeed(has, proposed int64, n KindNeed) KindNeed {
	amount := func(ceiling int64) *int64 {
		if ceiling == planner.Unlimited {
			return nil
		}
		return new(max(0, ceiling))
	}
	n.Ceiling, n.Proposed = amount(has), amount(proposed)
	return n
}

func (q *QuotaNeed) name() string { return (&planner.Quota{Product: q.Product, Env: q.Env}).Title() }

// kindOfQuota is one row of the table.
type kindOfQuota struct {
	*KindNeed
	quota *QuotaNeed
	kind  planner.Kind
}

func (n *KindNeed) short() bool { return n.Ceiling != nil && n.Needed > *n.Ceiling }

func (n *KindNeed) lowered() bool {
	return n.Proposed != nil && n.Ceiling != nil && *n.Proposed < *n.Ceiling
}

// fullness is need ÷ ceiling; 0 without one.
func (n *KindNeed) fullness() float64 {
	if n.Ceiling == nil {
		return 0
	}
	return float64(n.Needed) / float64(max(1, *n.Ceiling))
}

// rows lists the kinds that are needed or granted, the shortest first.
func (a *Quotas) rows(keep func(*KindNeed) bool) (rows []kindOfQuota) {
	for _, q := range pointers(a.Quotas, nil) {
		for _, k := range planner.Kinds {
			if n := q.Of(k); (n.Needed > 0 || n.Ceiling != nil && *n.Ceiling > 0) && (keep == nil || keep(n)) {
				rows = append(rows, kindOfQuota{n, q, k})
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b kindOfQuota) int { return cmp.Compare(b.fullness(), a.fullness()) })
	return rows
}

// amountOf is an amount with its kind, where its unit does not tell.
func amountOf(k planner.Kind, amount float64) string {
	if k == planner.Memory || k == planner.Network {
		return Amount(k, amount) + " of " + k.String()
	}
	return Amount(k, amount)
}

func (r kindOfQuota) amount(amount int64) string { return Amount(r.kind, float64(amount)) }

func (r kindOfQuota) needWords() string {
	return r.quota.name() + " needs " + amountOf(r.kind, float64(r.Needed))
}

// Conclude puts the answer into words.
func (a *Quotas) Conclude() *Quotas {
	if len(a.Quotas) == 0 {
		a.Sentence = "There are no quotas to set: the plan has neither quotas nor workloads."
		return a
	}
	a.Answered, a.Status, a.WhatIf = a.Verified, Good, "the proposed ceilings"
	short, lowered, dearest := a.rows((*KindNeed).short), a.rows((*KindNeed).lowered), a.byCost()[0]
	switch {
	case !a.Verified:
		a.Status, a.Sentence = Bad, fmt.Sprintf("No ceilings are proposed: with those that demand needs, %s.", a.Obstacle)
	case !a.Enforced:
		a.Sentence = fmt.Sprintf("The plan has no quotas; ceilings %s above need put nothing newly at risk, and the dearest of %s is %s, with %s of the %s.",
			Percent(a.Margin), Count(len(a.Quotas), "product"), dearest.name(), Percent(dearest.CostShare), a.CostBasis)
	case len(short) > 0:
		a.Status, a.Sentence = Tight, fmt.Sprintf("%s %s below demand, and %s can come down; %s and has %s.",
			Count(len(short), "ceiling"), verb(len(short), "is", "are"), Number(float64(len(lowered))), short[0].needWords(), short[0].amount(*short[0].Ceiling))
	default:
		a.Sentence = fmt.Sprintf("Every ceiling covers its demand, and %s can come down; the dearest product is %s, with %s of the %s.", Number(float64(len(lowered))), dearest.name(), Percent(dearest.CostShare), a.CostBasis)
	}
	if held := a.rows(func(n *KindNeed) bool { return n.HeldBack }); a.Verified && len(held) > 0 {
		a.Note("%s %s not raised, since with all of them raised, %s.", Count(len(held), "ceiling"), verb(len(held), "is", "are"), a.Obstacle)
	}
	if beyond := a.rows(func(n *KindNeed) bool { return n.Needed > n.Honoured }); len(beyond) > 0 {
		a.Status = Bad
		a.Note("The fleet cannot honour every need: %s, and gets %s even without a ceiling.", beyond[0].needWords(), beyond[0].amount(beyond[0].Honoured))
	}
	if exempt := pointers(a.Quotas, func(q *QuotaNeed) bool { return q.Exempt }); len(exempt) > 0 {
		var names []string
		for _, q := range exempt {
			names = append(names, q.name())
		}
		a.Explain("Products that run system work or request nothing get no new ceiling: %s.", someOf(names))
	}
	if a.Verified && a.Rescued > 0 {
		a.Note("Replayed with the proposed ceilings, %s %s no longer at risk, and nothing is newly so.", Count(a.Rescued, "workload"), verb(a.Rescued, "is", "are"))
	} else if a.Verified && a.Enforced {
		a.Note("Replayed with the proposed ceilings, nothing is newly at risk.")
	}
	a.Explain("Need is the peak in a replay without ceilings, and a proposal is %s above it. Batch work takes what it is offered, so its p95 may be the better guide.", Percent(a.Margin))
	return a
}

func (a *Quotas) byCost() []*QuotaNeed {
	quotas := pointers(a.Quotas, nil)
	slices.SortStableFunc(quotas, func(a, b *QuotaNeed) int { return cmp.Compare(b.CostShare, a.CostShare) })
	return quotas
}
