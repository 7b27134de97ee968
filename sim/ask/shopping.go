package ask

import (
	"context"
	"slices"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// shopping is the search for the cheapest basket that makes one pool safe. It first finds any safe
// basket, then cuts it down model by model, then replays the cheaper baskets that are enough on paper.
type shopping struct {
	*inquiry
	pool            int
	base            []string
	models          []planner.Model
	least, most     basket
	allowed, budget int // trials of cheaper baskets: in all, and left
	noLatency       bool
	paper           *paper
	tried           map[string]bool
	failed          []basket

	best              basket // nil until one is safe
	found             trial.PoolCheck
	proven            bool    // no cheaper basket that is enough on paper is safe
	floor             float64 // the price of the cheapest that is enough on paper; 0 if that is not known
	without, obstacle *report.Bound
}

func newShopping(q *inquiry, pool int, base []string) *shopping {
	s := &shopping{inquiry: q, pool: pool, base: base, tried: map[string]bool{}, allowed: max(12, min(200_000/q.size(pool), 1500))}
	s.models = modelsToTry(q.plan, pool)
	s.budget, s.least, s.most = s.allowed, make(basket, len(s.models)), slices.Repeat(basket{planner.MaxHosts}, len(s.models))
	return s
}

func (s *shopping) price(b basket) (price float64) {
	for i, n := range b {
		price += float64(n) * s.models[i].Price
	}
	return price
}

func (s *shopping) isCheaper(b basket) bool {
	return s.best == nil || s.price(b) < s.price(s.best)*(1-1e-12)
}

func (s *shopping) counts(b basket) []report.HostCount {
	counts := []report.HostCount{}
	for i, n := range b {
		if n > 0 {
			count := report.CountOf(s.models[i].HostRow, n)
			count.NewRow = planner.Written(s.models[i].NewRow...)
			counts = append(counts, count)
		}
	}
	return counts
}

func (s *shopping) changes(b basket) []string {
	return slices.Concat(s.base, report.Purchase(s.counts(b)))
}

// try replays baskets, and keeps the cheapest that is safe.
func (s *shopping) try(ctx context.Context, baskets ...basket) ([]trial.PoolCheck, error) {
	checks := make([]trial.Check, len(baskets))
	for i, b := range baskets {
		checks[i], s.tried[b.key()] = trial.Check{Changes: s.changes(b), Pools: []int{s.pool}, NoLatency: s.noLatency}, true
	}
	checked, err := all(ctx, s.inquiry, trial.Safety, checks...)
	found := make([]trial.PoolCheck, len(baskets))
	for i := 0; i < len(baskets) && err == nil; i++ {
		if found[i] = checked[i].Pools[0]; found[i].Bound != nil {
			s.failed = append(s.failed, baskets[i])
		} else if s.isCheaper(baskets[i]) {
			s.best, s.found = append(basket{}, baskets[i]...), found[i]
		}
	}
	return found, err
}

// findCheapest first searches without latency targets, which are the dearest thing to check and seldom what binds.
func (s *shopping) findCheapest(ctx context.Context) error {
	afresh := *s
	s.noLatency, s.tried = len(s.plan.Traffic) > 0, map[string]bool{}
	if err := s.search(ctx); err != nil || !s.noLatency || s.best == nil {
		return err
	}
	if found, err := s.checkOne(ctx, s.pool, s.changes(s.best)); err != nil || found.Bound == nil {
		return err
	}
	*s = afresh
	return s.search(ctx)
}

func (s *shopping) search(ctx context.Context) error {
	found, err := s.try(ctx, s.least)
	if err != nil || s.best != nil {
		s.proven = true
		return err
	}
	s.without = found[0].Bound
	if err := s.findAny(ctx); err != nil || s.best == nil {
		return err
	}
	s.obstacle, s.paper = nil, s.paperFrom(s.found)
	for _, line := range s.lines() {
		if err := s.cutAlong(ctx, line); err != nil {
			return err
		}
	}
	if err := s.tryCheaper(ctx); err != nil {
		return err
	}
	return s.dropSingles(ctx)
}

// findAny buys ever more of every model, up to a host for each replica, and then of each model alone.
func (s *shopping) findAny(ctx context.Context) error {
	if s.obstacle = s.without; len(s.models) == 0 {
		return nil
	}
	replicas := 2
	for i := range s.plan.Workloads {
		if w := &s.plan.Workloads[i]; int(w.Pool) == s.pool && !w.PerHost {
			replicas += s.plan.ReplicasPerRun(w)
		}
	}
	enough := min(max(4*replicas, 64), 16*max(s.plan.Pools[s.pool].Hosts, 256), (planner.MaxHosts-s.plan.Hosts)/len(s.models))
	plenty := func(each int, of func(model int) bool) basket {
		b := slices.Clone(s.least)
		for i := range b {
			if of(i) {
				b[i] = min(s.most[i], b[i]+each)
			}
		}
		return b
	}
	for each := max(1, s.plan.Pools[s.pool].Hosts/(4*len(s.models))); ; each *= 3 {
		b := plenty(min(each, enough), func(int) bool { return true })
		found, err := s.try(ctx, b)
		if err != nil || s.best != nil {
			return err
		}
		if s.obstacle = found[0].Bound; each >= enough || slices.Equal(b, s.most) {
			break
		}
	}
	var alone []basket
	for model := 0; model < len(s.models) && len(s.models) > 1 && s.obstacle.Limit != report.Quota; model++ {
		alone = append(alone, plenty(enough, func(i int) bool { return i == model }))
	}
	_, err := s.try(ctx, alone...)
	return err
}

// dropSingles tries the best basket without each one of its hosts, whatever paper says: an SLA can allow for a few that wait.
func (s *shopping) dropSingles(ctx context.Context) error {
	for rounds := max(1, s.allowed/20); rounds > 0; rounds-- {
		var fewer []basket
		for i := range s.best {
			b := slices.Clone(s.best)
			if b[i]--; b[i] >= s.least[i] && !s.tried[b.key()] {
				fewer = append(fewer, b)
			}
		}
		before := s.price(s.best)
		if _, err := s.try(ctx, fewer...); err != nil || s.price(s.best) == before {
			return err
		}
	}
	return nil
}

// spare guesses at the share of the pool that its work does not need.
func (s *shopping) spare() float64 {
	p := &s.plan.Pools[s.pool]
	used := s.found.Utilization / p.MaxUtilization.Float()
	for _, sold := range s.found.Sold {
		used = max(used, sold)
	}
	return max(0, 1-used)
}
