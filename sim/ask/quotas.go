package ask

import (
	"context"
	"math"
	"slices"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var quotaMarginOption = Option{Name: "margin", Title: "Margin", Help: "How far above its need to set a ceiling.", Default: "10%"}

var quotasQuestion = &Question{
	Name: "quotas", Title: "Whose quota should change?", Help: "Replays the plan without ceilings, to find what each product needs and what it costs.",
	Options: []Option{quotaMarginOption},
	blank:   func() report.Answer { return &report.Quotas{} },
	read: func(f *form) search {
		margin := f.number(quotaMarginOption, 5)
		return func(ctx context.Context, q *inquiry) (report.Answer, error) { return q.quotas(ctx, margin) }
	},
}

// withMargin adds a share to an amount, and rounds up to a step.
func withMargin(amount, margin float64, step int64) int64 {
	return step * int64(math.Ceil(amount*(1+margin)/float64(step)-1e-9))
}

// Ceilings are whole cores, GiB, Mbps and GPUs.
var ceilingSteps = planner.Amounts{1000, 1024, 1, planner.WholeGPU}

// ceilings is the proposal for a plan's owners.
type ceilings struct {
	plan     *planner.Plan
	owners   []trial.Owner
	has      []planner.Amounts // Unlimited in a plan without quotas, and Undeclared for an owner that has none
	proposed []planner.Amounts
	exempt   []bool
}

// Kubernetes keeps the priorities from here up for the cluster's own pods.
const systemPriority = 2_000_000_000

// exemptOwners marks those that a new ceiling could only harm. System work must start whatever it takes, and
// per_host work grows with the hosts; an owner whose work requests nothing would be capped at 0.
func exemptOwners(plan *planner.Plan, owners int, ofWorkload []int) []bool {
	system, works, requests := make([]bool, owners), make([]bool, owners), make([]bool, owners)
	for i, owner := range ofWorkload {
		if w := &plan.Workloads[i]; owner != planner.None && (w.PerHost || w.Replicas > 0) {
			system[owner], works[owner] = system[owner] || w.PerHost || w.Priority >= systemPriority, true
			requests[owner] = requests[owner] || w.Request != planner.Amounts{}
		}
	}
	for i := range system {
		system[i] = system[i] || works[i] && !requests[i]
	}
	return system
}

func newCeilings(plan *planner.Plan, owners []trial.Owner, ofWorkload []int, demands []trial.Demand, margin float64) ceilings {
	c := ceilings{plan, owners, make([]planner.Amounts, len(owners)), make([]planner.Amounts, len(owners)), exemptOwners(plan, len(owners), ofWorkload)}
	// A kind that no quota caps is left uncapped, unless no kind is capped at all.
	var capped [planner.KindCount]bool
	for _, k := range planner.Kinds {
		capped[k] = slices.ContainsFunc(plan.Quotas, func(q planner.Quota) bool { return q.Capped(k) })
	}
	if !slices.Contains(capped[:], true) {
		for _, k := range planner.Kinds {
			capped[k] = slices.ContainsFunc(demands, func(d trial.Demand) bool { return d.Needed[k] > 0 })
		}
	}
	for i := range owners {
		for _, k := range planner.Kinds {
			has, needed := &c.has[i][k], demands[i].Needed[k]
			if *has = planner.Undeclared; i < len(plan.Quotas) {
				*has = plan.Quotas[i].Ceiling[k]
			} else if len(plan.Quotas) == 0 || plan.Book.Table(planner.Quotas).Column(k.Column()) == nil {
				*has = planner.Unlimited
			}
			switch proposed := withMargin(float64(needed), margin, ceilingSteps[k]); {
			case *has == planner.Undeclared && needed == 0, *has == planner.Unlimited && (!capped[k] || c.exempt[i]), needed <= *has && *has < proposed:
				c.proposed[i][k] = *has
			default:
				c.proposed[i][k] = proposed
			}
		}
	}
	return c
}

// raisingOnly is the proposal, but that other owners get no more than they have.
func (c ceilings) raisingOnly(raises func(owner int) bool) ceilings {
	c.proposed = slices.Clone(c.proposed)
	for i := range c.proposed {
		for k := 0; !raises(i) && k < len(c.has[i]); k++ {
			c.proposed[i][k] = min(c.proposed[i][k], c.has[i][k])
		}
	}
	return c
}

// changes adds rows first, so that a column that is then added says unlimited in all of them.
func (c ceilings) changes() []string {
	var rows, cells []planner.Change
	first := len(c.plan.Quotas) == 0 && !slices.Equal(c.proposed, c.has) // then an owner without a row would be refused
	for i, o := range c.owners {
		if first || i >= len(c.plan.Quotas) && c.proposed[i] != c.has[i] {
			rows = append(rows, planner.Change{Op: planner.AddRow, Schema: planner.Quotas, Rows: planner.EscapeName(o.Product) + ":" + planner.EscapeName(o.Env)})
			if len(c.plan.Quotas) == 0 && c.proposed[i][planner.CPU] == planner.Unlimited { // the other first rows bring that column
				cells = append(cells, planner.SetCell(planner.Quotas, planner.CPU.Column(), planner.UnlimitedCell, o.Product, o.Env))
			}
		}
		for _, k := range planner.Kinds {
			if ceiling := c.proposed[i][k]; ceiling != c.has[i][k] {
				cells = append(cells, planner.SetCell(planner.Quotas, k.Column(), k.Cell(ceiling), o.Product, o.Env))
			}
		}
	}
	return planner.Written(append(rows, cells...)...)
}

func (q *inquiry) quotas(ctx context.Context, margin float64) (report.Answer, error) {
	owners, ofWorkload := trial.Owners(q.plan)
	if len(owners) == 0 {
		return (&report.Quotas{Quotas: []report.QuotaNeed{}}).Conclude(), nil
	}
	q.expect(4)
	demands, err := all(ctx, q, trial.Demands, struct{}{})
	if err != nil {
		return nil, err
	}
	bills, err := all(ctx, q, trial.Bills, struct{}{})
	if err != nil {
		return nil, err
	}
	whole := newCeilings(q.plan, owners, ofWorkload, demands[0], margin)
	q.show(func() report.Answer { return whole.answer(whole, demands[0], bills[0], margin) })
	before, err := q.harmOf(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	harmed := make([]bool, len(owners))
	for _, i := range before.AtRisk.Without(nil) {
		if owner := ofWorkload[i]; owner != planner.None {
			harmed[owner] = bills[0].Owners[owner].QuotaWait > 0
		}
	}
	// A ceiling may be all that protects its owner's neighbours, so the proposal backs off until it harms nobody.
	var answer *report.Quotas
	var tried []string
	var obstacle string
	for _, c := range []ceilings{whole, whole.raisingOnly(func(i int) bool { return harmed[i] }), whole.raisingOnly(func(int) bool { return false })} {
		changes := c.changes()
		if answer != nil && slices.Equal(changes, tried) {
			continue
		}
		after, err := q.harmOf(ctx, changes, before.AtRisk)
		if err != nil {
			return nil, err
		}
		if answer, tried = c.answer(whole, demands[0], bills[0], margin), changes; obstacle == "" {
			obstacle = after.Why
		}
		if answer.Obstacle = obstacle; after.Why == "" {
			answer.Verified, answer.OK, answer.Changes, answer.Rescued = true, after.OK, changes, len(before.AtRisk.Without(after.AtRisk))
			break
		}
	}
	return answer.Conclude(), nil
}

// harmOf replays a what-if, to see what is at risk in it that was not before.
func (q *inquiry) harmOf(ctx context.Context, changes []string, before trial.Set) (trial.Harmed, error) {
	found, err := all(ctx, q, trial.Harms, trial.Verify{Changes: changes, Before: before})
	return found[0], err
}

func (c ceilings) answer(whole ceilings, demands []trial.Demand, bill trial.Bill, margin float64) *report.Quotas {
	answer := &report.Quotas{Margin: margin, Enforced: len(c.plan.Quotas) > 0, Cost: bill.Cost, CostBasis: bill.Basis, IdleShare: 1, Horizon: c.plan.Settings.Horizon.Seconds()}
	for i, o := range c.owners {
		d, charged := &demands[i], bill.Owners[i]
		need := report.QuotaNeed{Product: o.Product, Env: o.Env, Exempt: c.exempt[i] && c.has[i][planner.CPU] == planner.Unlimited, CostShare: charged.Share, Cost: charged.Share * bill.Cost, Wait: charged.Wait, QuotaWait: charged.QuotaWait, FreeWait: d.Wait}
		for _, k := range planner.Kinds {
			*answer.Sellable.Of(k) = bill.Sellable[k]
			*need.Of(k) = report.NewKindNeed(c.has[i][k], c.proposed[i][k], report.KindNeed{Needed: d.Needed[k], Honoured: d.Peak[k], P95: d.P95[k], HeldBack: c.proposed[i][k] != whole.proposed[i][k]})
		}
		answer.Quotas, answer.IdleShare = append(answer.Quotas, need), max(0, answer.IdleShare-charged.Share)
	}
	return answer
}
