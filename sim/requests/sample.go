package requests

import (
	"context"
	"math"
	"math/big"
	"sync"

	"headroom/planner/bulk"
)

// Sampling goes on until each 95% interval is within these shares of its figure, before allowances.
const (
	meanGoal = 0.034
	tailGoal = 0.068
)

const (
	requestsTraced    = 100 // on one sheet
	leastSheets       = 3   // of a stratum
	leastCoarseSheets = 2   // which hardly differ
	sheetsOfWorst     = 12  // of each entry point's worst traced stratum, as its percentile is quoted by itself
	mostCoarseShares  = 16  // of their half of the budget
	sheetsToShare     = 16  // among the strata, by their requests, in the first round
	leastSpent        = 20  // the first round takes one part in so many of the budget, if it plays windows
	mostRounds        = 8
	drawnCost         = 6 // a call whose steps are drawn counts as so many against the budget, as a few go much further
)

// sampler measures a graph from a bounded number of calls.
type sampler struct {
	*graph
	ctx         context.Context
	budget      float64 // calls
	coarseCalls float64 // of each coarse window
	strata      []*stratum
	players     sync.Pool
}

// sample returns an estimate for each entry point.
func (g *graph) sample(ctx context.Context, budget float64) []*estimate {
	s := &sampler{graph: g, ctx: ctx, budget: budget}
	s.players.New = func() any { return newPlayer(ctx, g) }
	for i := range g.services {
		for step := range g.services[i].locals {
			g.services[i].locals[step].tabulate()
		}
	}
	segments := g.survey()
	for mostCalls := budget / 30; ; mostCalls /= 2 {
		s.strata = g.stratify(g.choose(segments, mostCalls))
		if cost := s.planFirstRound(); cost <= budget || mostCalls < 1000 {
			break
		}
	}
	for round := 1; ; round++ {
		s.playWanted()
		estimates := make([]*estimate, len(g.entries))
		bulk.InParallel(len(estimates), func(entry int) { estimates[entry] = g.estimate(entry, s.strata) })
		if round == mostRounds || ctx.Err() != nil || !s.wantMore(estimates) {
			return estimates
		}
	}
}

// planFirstRound returns the calls that its simulated windows will take.
func (s *sampler) planFirstRound() (calls float64) {
	totals := make([]float64, len(s.entries))
	for entry := range totals {
		totals[entry] = s.expectedAt(entry, 0, s.horizon)
	}
	coarseSheets := 0.0
	for i, st := range s.strata {
		share := 0.0
		for _, entry := range st.entries {
			if totals[entry] > 0 {
				share = max(share, st.expected(s.graph, entry)/totals[entry])
			}
		}
		st.seed = mix(s.sources[0].seed, uint64(i))
		if st.want(leastSheets + math.Ceil(sheetsToShare*share)); st.method == traced {
			continue
		}
		// Steps of the golden section, from a random window, spread any number of samples evenly.
		st.next, st.stride = int64(st.seed%uint64(st.windows)), int64(float64(st.windows)*(math.Phi-1))
		for new(big.Int).GCD(nil, nil, big.NewInt(st.stride), big.NewInt(st.windows)).Int64() != 1 {
			st.stride++
		}
		if w := st.window(st.next); st.method == simulated {
			each := s.expectedCalls(w.warmFrom, w.to)
			st.want(min(float64(st.wanted), max(leastSheets, s.budget*share/2/each)))
			calls += float64(st.wanted) * each
		} else {
			st.want(leastCoarseSheets)
			coarseSheets += float64(st.wanted)
		}
	}
	s.coarseCalls = s.budget / drawnCost / 2 / max(1, min(coarseSheets, mostCoarseShares))
	for entry := range s.entries {
		var worst *stratum
		for _, st := range s.strata {
			if st.method == traced && st.regime == calm && st.entries[0] == entry && st.level < math.MaxInt && (worst == nil || st.level > worst.level) {
				worst = st
			}
		}
		if worst != nil {
			worst.want(float64(max(worst.wanted, sheetsOfWorst)))
		}
	}
	// Most windows hold no long queue, so a few of them say little about how much they vary.
	for _, st := range s.strata {
		if st.method == simulated && calls < s.budget/leastSpent {
			st.want(float64(st.wanted) * s.budget / leastSpent / max(calls, s.budget/leastSpent/10))
		}
	}
	return calls
}

func (s *stratum) want(sheets float64) {
	if s.method != traced {
		sheets = min(sheets, float64(s.windows))
	}
	s.wanted = max(len(s.sheets), int(sheets))
}

func (s *sampler) playWanted() {
	var plays []func(*player)
	for _, st := range s.strata {
		for n := len(st.sheets); n < st.wanted; n++ {
			seed := mix(st.seed, uint64(n))
			if st.sheets = append(st.sheets, nil); st.method == traced {
				plays = append(plays, func(p *player) { st.sheets[n] = p.trace(st.entries[0], st.measure, requestsTraced, seed) })
				continue
			}
			w := st.window(st.next)
			st.next = (st.next + st.stride) % st.windows
			plays = append(plays, func(p *player) { st.sheets[n] = p.playWindow(st.method, w, st.entries, seed) })
		}
	}
	bulk.InParallel(len(plays), func(i int) {
		p := s.players.Get().(*player)
		p.coarseCalls = s.coarseCalls
		plays[i](p)
		s.players.Put(p)
	})
}

// cost is what the stratum's sheets have taken of the budget.
func (s *stratum) cost() (calls float64) {
	for _, sheet := range s.sheets {
		calls += sheet.calls + 100 // even an empty one takes setting up
	}
	if s.method != simulated {
		return calls * drawnCost
	}
	return calls
}

// wantMore asks for more sheets where they narrow the intervals most for their cost, by Neyman's
// allocation. It reports whether it asked for any.
func (s *sampler) wantMore(estimates []*estimate) bool {
	blame, excess := map[*stratum]float64{}, 0.0
	for _, e := range estimates {
		for _, shortfall := range e.shortfalls() {
			excess = max(excess, shortfall.times)
			for i, variance := range shortfall.byPart {
				blame[e.parts[i].stratum] += shortfall.times * shortfall.times * variance / shortfall.variance
			}
		}
	}
	var spent, open, worth float64
	for _, st := range s.strata {
		if spent += st.cost(); blame[st] > 0 {
			open, worth = open+st.cost(), worth+math.Sqrt(blame[st]*st.cost())
		}
	}
	extra := min(s.budget-spent, open*min(3, max(0.5, excess*excess-1)))
	if worth == 0 || extra < spent/20 && extra < open/4 {
		return false
	}
	// The sheets that each should have, in the end, are cut back to what the extra pays for.
	growth, asked := make([]float64, len(s.strata)), 0.0
	for i, st := range s.strata {
		// A stratum that has met no long queue yet looks both quick and steady. Were it left at that, the figures would lean low.
		if blame[st] > 0 {
			growth[i] = max(0.6*extra/open, (open+extra)*math.Sqrt(blame[st]/st.cost())/worth-1)
			asked += growth[i] * st.cost()
		}
	}
	more := false
	for i, st := range s.strata {
		st.want(math.Round(float64(len(st.sheets)) * (1 + growth[i]*extra/asked)))
		more = more || st.wanted > len(st.sheets)
	}
	return more
}
