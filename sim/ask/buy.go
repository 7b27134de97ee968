package ask

import (
	"context"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var (
	buyGrowthOption = Option{Name: "growth", Title: "Growth", Help: "How fast the work grows, or the word fitted. With it, the answer is a schedule by month.", Example: "5%/month"}
	monthsOption    = Option{Name: "months", Title: "For months", Help: "How far ahead to buy for, with growth.", Default: "12"}
)

var buyQuestion = &Question{
	Name: "buy", Title: "What do we buy?", Help: "Finds the cheapest hosts to add, from the rows that have a price, for every pool to be safe.",
	Options: []Option{buyGrowthOption, monthsOption, leadTimeOption, growOption, poolOption, fromOption},
	blank:   func() report.Answer { return &report.Buy{} },
	read: func(f *form) search {
		b := &buying{growth: growth{plan: f.plan, pools: f.pools(), in: grown(f.choice(growOption))}, calendar: f.calendar()}
		if months := f.integer(monthsOption, 1, 60); f.text(buyGrowthOption) != "" {
			b.rates, b.months = f.rates(buyGrowthOption, f.plan, b.growth.pools), months
			b.calendar.From = b.rates.from(f, b.calendar)
		}
		if len(f.problems) == 0 {
			if _, err := whatIf(f.plan, b.changesIn(b.months)); err != nil {
				f.refuse(buyGrowthOption, f.text(buyGrowthOption), "comes in %s to a plan that is not valid: %v", report.Count(b.months, "month"), err)
			}
		}
		return b.search
	},
}

// buying is the question for all its pools.
type buying struct {
	growth   growth
	rates    rates
	months   int // 0 without growth
	calendar report.Calendar
}

// changesIn is the work as it stands at the end of a month, placed afresh.
func (b *buying) changesIn(month int) []string {
	return append(planner.Written(lever.Afresh(b.growth.plan)...), b.growth.byPool(func(pool int) decimal.Decimal {
		return decimal.NewFromFloat(min(1e9, math.Pow(1+max(0, b.rates.of[pool].PerMonth), float64(month)))).Round(4)
	})...)
}

func (b *buying) search(ctx context.Context, q *inquiry) (report.Answer, error) {
	pools := b.growth.pools
	q.expect(len(pools) * (4*climbTrials + b.months*climbTrials/2))
	answer := func(done []report.PoolBuy) *report.Buy {
		return report.NewBuy(done, b.calendar, b.rates.lacking, b.months)
	}
	found, err := perPool(ctx, q, pools, func(ctx context.Context, pool int) (report.PoolBuy, error) { return b.forPool(ctx, q, pool, nil) },
		func(done []report.PoolBuy) report.Answer { return answer(done) })
	if err != nil {
		return nil, err
	}
	// Pools that share a quota, a chain or a call can undo each other, so the whole is checked, and mended once.
	for round := 0; len(pools) > 1 && round < 2; round++ {
		whole, err := all(ctx, q, trial.Safety, trial.Check{Changes: slices.Concat(b.changesIn(b.months), purchases(found, noStep)), Pools: pools})
		if err != nil {
			return nil, err
		}
		mended := false
		for i, p := range whole[0].Pools {
			if p.Bound == nil {
				found[i].Safe, found[i].Obstacle = true, nil
			} else if round > 0 {
				found[i].Safe, found[i].Obstacle = false, p.Bound
			} else if found[i].Safe {
				if found[i], err = b.forPool(ctx, q, pools[i], purchases(found, i)); err != nil {
					return nil, err
				}
				mended = true
			}
		}
		if !mended {
			break
		}
	}
	whole := answer(found)
	whole.Changes = slices.Concat(b.changesIn(b.months), purchases(found, noStep))
	return whole.Conclude(), nil
}

// purchases is the changes that buy for all pools but one.
func purchases(pools []report.PoolBuy, except int) (changes []string) {
	for i, p := range pools {
		if i != except {
			changes = append(changes, report.Purchase(p.Buy)...)
		}
	}
	return changes
}

func (b *buying) forPool(ctx context.Context, q *inquiry, pool int, others []string) (report.PoolBuy, error) {
	p := &q.plan.Pools[pool]
	s := newShopping(q, pool, slices.Concat(b.changesIn(b.months), others))
	answer := report.PoolBuy{Name: p.Name, Rate: b.rates.of[pool], Hosts: p.Hosts, Models: len(s.models), Buy: []report.HostCount{}}
	if err := s.findCheapest(ctx); err != nil {
		return answer, err
	}
	if answer.Bound, answer.Obstacle = s.without, s.obstacle; s.best == nil {
		return answer, nil
	}
	answer.Safe, answer.Cheapest, answer.Buy, answer.Losses = true, s.proven, s.counts(s.best), lossesOf(p, s.found)
	answer.Floor = min(s.floor, s.price(s.best))
	bought := map[int]bool{}
	for i, m := range s.models {
		bought[m.Row] = s.best[i] > 0
	}
	var err error
	if answer.Retire, err = q.retire(ctx, retiring{pool: pool, base: s.changes(s.best), keep: bought, spare: s.spare()}); err != nil || len(answer.Buy) == 0 {
		return answer, err
	}
	if answer.Packed, err = s.packed(ctx); err != nil {
		return answer, err
	}
	// Each month buys part of the last month's hosts, so the schedule costs no more than buying them at once.
	owned := make(basket, len(s.models))
	for month := 1; month <= b.months; month++ {
		needed := s.best
		if month < b.months {
			earlier := newShopping(q, pool, slices.Concat(b.changesIn(month), others))
			earlier.least, earlier.most, earlier.allowed = owned, s.best, max(6, s.allowed/30)
			earlier.budget = earlier.allowed
			if err := earlier.findCheapest(ctx); err != nil {
				return answer, err
			} else if earlier.best != nil {
				needed = earlier.best
			}
		}
		if more := s.counts(needed.minus(owned)); len(more) > 0 {
			answer.Schedule = append(answer.Schedule, b.calendar.Order(month, more, slices.Concat(b.changesIn(month), report.Purchase(s.counts(needed)))))
		}
		owned = needed
	}
	return answer, nil
}

// packed searches for the part of a purchase that would do if the pool filled its GPUs, or its hosts, in turn. Scattered small
// replicas can keep large ones out of any number of hosts, and a policy costs less than those. It is nil if that saves little.
func (s *shopping) packed(ctx context.Context) (best *report.Packed, err error) {
	p, price := &s.plan.Pools[s.pool], s.price(s.best)
	for _, policy := range []planner.Policy{planner.Auto, planner.MostAllocated} {
		if !p.Policy.Scatters() || policy == planner.Auto && p.Inventory[planner.GPU] == 0 {
			continue
		}
		change := planner.SetCell(planner.Pools, "policy", policy.String(), p.Name).String()
		part := newShopping(s.inquiry, s.pool, append(slices.Clip(s.base), change))
		part.most, part.allowed = s.best, max(6, s.allowed/10)
		part.budget = part.allowed
		if err := part.findCheapest(ctx); err != nil {
			return nil, err
		}
		if part.best != nil && price > 0 && part.price(part.best) <= 0.9*price {
			price, best = part.price(part.best), &report.Packed{Policy: policy.String(), InPlaceOf: p.Policy.String(), Change: change, Buy: part.counts(part.best)}
		}
	}
	return best, nil
}
