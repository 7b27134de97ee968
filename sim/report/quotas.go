package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// quotaUse is one kind of one quota.
type quotaUse struct {
	*sim.QuotaUse
	index     int
	key, name string
	kind      planner.Kind
}

// quotaUses lists the kinds that each quota allows an amount of or has in use, fullest first.
func (r *Report) quotaUses() []quotaUse {
	var uses []quotaUse
	for i := range r.Quotas {
		for _, k := range planner.Kinds {
			if use := r.Quotas[i].Of(k); use.Ceiling != nil && *use.Ceiling > 0 || use.Peak > 0 {
				uses = append(uses, quotaUse{use, i, r.Plan.Quotas[i].Name(), r.Plan.Quotas[i].Title(), k})
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b quotaUse) int { return cmp.Compare(b.share(), a.share()) })
	return uses
}

func (q quotaUse) link() Link { return Link{To: ToQuota, Name: q.key, Kind: &q.kind} }

// share is the peak as a share of the ceiling; 0 without one.
func (q quotaUse) share() float64 {
	if q.Ceiling == nil || q.Peak == 0 {
		return 0
	}
	return float64(q.Peak) / float64(max(1, *q.Ceiling))
}

// ceilingsInTheWay ends a phrase with those of a workload's quota that, at their peak, leave no room for one more replica.
func (r *Report) ceilingsInTheWay(w *planner.Workload) string {
	var full []string
	for _, k := range planner.Kinds {
		if use := r.Quotas[w.Quota].Of(k); w.Request[k] > 0 && use.Ceiling != nil && use.Peak+w.Request[k] > *use.Ceiling {
			full = append(full, Amount(k, float64(*use.Ceiling)))
		}
	}
	if full == nil { // a gang needs room for more than one
		return ""
	}
	return fmt.Sprintf(": quota %s allows %s", r.Plan.Quotas[w.Quota].Title(), list(full))
}

func (r *Report) fullestUse(keep func(quotaUse) bool) (quotaUse, bool) {
	uses := slices.DeleteFunc(r.quotaUses(), func(q quotaUse) bool { return !keep(q) })
	if len(uses) == 0 {
		return quotaUse{}, false
	}
	return uses[0], true
}

// FullestQuota returns the quota and kind closest to a ceiling: of the named quota, or of all.
func (r *Report) FullestQuota(name string) (index int, kind planner.Kind, ok bool) {
	use, ok := r.fullestUse(func(q quotaUse) bool { return name == "" || q.key == name })
	return use.index, use.kind, ok
}

// QuotaSentence answers for the quotas page.
func (r *Report) QuotaSentence() string {
	if len(r.Quotas) == 0 {
		return "This plan has no quotas, so none is enforced."
	}
	sentence := "No workload is refused by a quota."
	refused := map[int]bool{}
	for _, refusal := range r.refusals() {
		refused[refusal.Index] = true
	}
	if n := len(refused); n > 0 {
		sentence = fmt.Sprintf("%s %s for quota.", Count(n, "workload"), verb(n, "waits", "wait"))
	}
	if q, ok := r.fullestUse(func(q quotaUse) bool { return q.Ceiling != nil }); ok {
		sentence += fmt.Sprintf(" The fullest is %s, with %s of its %s in use %s.", q.name, Amount(q.kind, float64(q.Peak)), Amount(q.kind, float64(*q.Ceiling)), r.when(q.PeakAt))
	}
	return sentence
}

func ceilingCell(k planner.Kind, ceiling int64) Cell {
	switch ceiling {
	case planner.Unlimited:
		return Cell{Text: "unlimited"}
	case planner.Undeclared:
		return absent
	}
	return amountCell(k, ceiling)
}

// QuotaTable sets each quota's use against its ceiling.
func (r *Report) QuotaTable() *Table {
	return tabulate(Table{Name: "quotas", Keys: 2, Title: "Use against ceiling, fullest first", Note: "A quota counts the requests of its running replicas, in every pool.", Empty: "No quota caps anything or has anything in use."},
		r.quotaUses(),
		words("quota", "Quota", func(q quotaUse) Cell { return Cell{Text: q.name, Raw: q.key, Link: q.link()} }),
		words("kind", "Kind", func(q quotaUse) Cell { return kindCell(q.kind) }),
		figure("ceiling", "Ceiling", func(q quotaUse) Cell { return ceilingCell(q.kind, r.Plan.Quotas[q.index].Ceiling[q.kind]) }),
		figure("peak", "Peak", func(q quotaUse) Cell { return amountCell(q.kind, q.Peak) }),
		figure("peak_share", "Of ceiling", func(q quotaUse) Cell {
			if q.Ceiling == nil {
				return absent
			}
			return barCell(q.share()).with(statusOf(q.share()))
		}),
		words("peak_at_s", "When", func(q quotaUse) Cell { return r.Clock.cell(q.PeakAt) }).minor(),
		figure("used", "At the end", func(q quotaUse) Cell { return amountCell(q.kind, q.Used) }).minor(),
	)
}

// PromiseTable sets the sum of the ceilings against what the fleet can sell.
func (r *Report) PromiseTable() *Table {
	type row struct {
		kind                         planner.Kind
		promised, capacity, sellable int64
		capped, unlimited            int
	}
	var rows []row
	for _, k := range planner.Kinds {
		sum := row{kind: k}
		for i := range r.Plan.Quotas {
			if q := &r.Plan.Quotas[i]; q.Capped(k) {
				sum.promised, sum.capped = sum.promised+q.Ceiling[k], sum.capped+1
			} else if q.Ceiling[k] == planner.Unlimited {
				sum.unlimited++
			}
		}
		for i := range r.Pools {
			if s := r.Pools[i].Of(k); s.Capacity != nil {
				sum.capacity, sum.sellable = sum.capacity+*s.Capacity, sum.sellable+*s.Sellable
			}
		}
		if sum.capped > 0 {
			rows = append(rows, sum)
		}
	}
	return tabulate(Table{
		Name: "promised", Keys: 1, Title: "Promised against supply", Empty: "No quota has a ceiling.",
		Note: "The sum of the ceilings, against all pools at the end. Above 100%, not every product can have its ceiling at once.",
	}, rows,
		words("kind", "Kind", func(p row) Cell { return kindCell(p.kind) }),
		figure("promised", "Promised", func(p row) Cell { return amountCell(p.kind, p.promised) }),
		figure("capacity", "Capacity", func(p row) Cell { return amountCell(p.kind, p.capacity) }),
		figure("sellable", "Sellable", func(p row) Cell { return amountCell(p.kind, p.sellable) }),
		figure("promised_share", "Of sellable", func(p row) Cell { return promisedCell(p.promised, p.sellable) }),
		figure("unlimited_quotas", "Unlimited besides", func(p row) Cell { return countCell(p.unlimited) }),
	)
}

// promisedCell is the sum of some ceilings as a share of what is sellable.
func promisedCell(promised, sellable int64) Cell {
	if sellable == 0 {
		return absent
	}
	return barCell(float64(promised) / float64(sellable)).with(statusIf(promised > sellable, Tight))
}

type refusal struct {
	Workload
	cause sim.Cause
}

func (r *Report) refusals() []refusal {
	var refusals []refusal
	for i := range r.Workloads {
		for _, c := range r.Workloads[i].Causes {
			if c.Wait.ByQuota() {
				refusals = append(refusals, refusal{r.workload(i), c})
			}
		}
	}
	slices.SortStableFunc(refusals, func(a, b refusal) int { return cmp.Compare(b.cause.Seconds, a.cause.Seconds) })
	return refusals
}

// RefusalTable lists the workloads that wait for quota.
func (r *Report) RefusalTable() *Table {
	return tabulate(Table{Name: "refusals", Keys: 3, Title: "Refusals", Empty: "No workload waits for quota."}, r.refusals(),
		words("workload", "Workload", func(f refusal) Cell { return linkCell(ToWorkload, f.Name) }),
		words("quota", "Quota", func(f refusal) Cell { return textCell(f.Spec.Product + ":" + f.Spec.Env) }),
		words("reason", "Why", func(f refusal) Cell { return textCell(f.cause.Reason) }),
		words("request", "A replica asks for", func(f refusal) Cell { return textCell(Request(f.Spec)) }),
		figure("seconds", "Replica time refused", func(f refusal) Cell { return spanCell(f.cause.Seconds) }),
		figure("waiting", "Left waiting", func(f refusal) Cell { return countCell(f.Waiting) }),
	)
}

// headroomFor is the most that one of the pools in which a product asks for a kind always has left to sell.
func (r *Report) headroomFor(request planner.QuotaRequest) (most *int64) {
	for i := range r.Plan.Workloads {
		if w := &r.Plan.Workloads[i]; w.Product == request.Product && w.Env == request.Env && w.Request[request.Kind] > 0 {
			if left := r.Pools[w.Pool].Of(request.Kind).MinHeadroom; left != nil && (most == nil || *left > *most) {
				most = left
			}
		}
	}
	return most
}

// GrantTable answers a batch of quota requests, on top of each quota's peak use.
func (r *Report) GrantTable(requests []planner.QuotaRequest) *Table {
	peaks := make([]planner.Amounts, len(r.Quotas))
	for _, q := range r.quotaUses() {
		peaks[q.index][q.kind] = q.Peak
	}
	answers := r.Plan.CheckQuotaRequests(peaks, requests)
	return tabulate(Table{Name: "requests", Title: "Answers", Note: "A refused request uses no quota. Quota is not supply: to see whether hosts can take it, add it as a new workload."}, upTo(len(requests)),
		words("quota", "Quota", func(i int) Cell { return textCell(requests[i].Product + ":" + requests[i].Env) }),
		words("kind", "Kind", func(i int) Cell { return kindCell(requests[i].Kind) }),
		figure("amount", "Amount", func(i int) Cell { return amountCell(requests[i].Kind, requests[i].Amount) }),
		words("answer", "Answer", func(i int) Cell {
			if answers[i].Refusal == "" {
				return textCell("within quota").with(Good)
			}
			return textCell(answers[i].Refusal).with(Bad)
		}),
		figure("left", "Quota left", func(i int) Cell { return ceilingCell(requests[i].Kind, answers[i].Left) }),
		figure("min_headroom", "Least headroom where it runs", func(i int) Cell {
			return ifSet(r.headroomFor(requests[i]), func(left int64) Cell {
				return amountCell(requests[i].Kind, left).with(statusIf(left < requests[i].Amount, Tight))
			})
		}),
	)
}
