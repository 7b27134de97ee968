package requests

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"headroom/planner"
	"headroom/planner/bulk"
)

// Both are calls, for the whole plan. With many call graphs, each still gets its least.
const (
	exactBudget, leastExactBudget   = 1_000_000, 20_000
	sampleBudget, leastSampleBudget = 6_000_000, 300_000
)

// Play returns how the requests to each entry point fare, in the order of the traffic table, with
// points so many seconds apart. Progress may be nil. If the context ends, the result means nothing.
func (s *Script) Play(ctx context.Context, bucket float64, progress func(share float64)) []Service {
	var graphs []*graph
	var total float64
	for i := range s.plan.CallGraphs {
		if len(s.plan.CallGraphs[i].Traffic) > 0 {
			g := s.compile(&s.plan.CallGraphs[i], bucket)
			graphs, total = append(graphs, g), total+g.expectedCalls(0, s.horizon)
		}
	}
	meter := meter{report: progress, shares: make([]float64, len(graphs))}
	results := make([][]Service, len(graphs))
	bulk.InParallel(len(graphs), func(i int) {
		g, mode, count := graphs[i], s.plan.Settings.Requests, float64(len(graphs))
		light := total <= exactBudget || g.expectedCalls(0, s.horizon) <= max(exactBudget/count, leastExactBudget)
		var estimates []*estimate
		if mode == planner.AllRequests || mode == planner.AutoRequests && light {
			estimates = g.playAll(ctx, func(now float64) { meter.set(i, now/s.horizon) })
		} else {
			estimates = g.sample(ctx, max(sampleBudget/count, leastSampleBudget))
		}
		results[i] = make([]Service, len(estimates))
		bulk.InParallel(len(estimates), func(entry int) { results[i][entry] = estimates[entry].describe() })
		meter.set(i, 1)
	})
	firstRow := map[int]int{}
	for row, t := range slices.Backward(s.plan.Traffic) {
		firstRow[int(t.Service)] = row
	}
	services := slices.Concat(results...)
	slices.SortFunc(services, func(a, b Service) int { return cmp.Compare(firstRow[a.Workload], firstRow[b.Workload]) })
	return services
}

// playAll simulates every request, as one stratum of one window.
func (g *graph) playAll(ctx context.Context, progress func(now float64)) []*estimate {
	whole := &stratum{cells: []cell{{to: g.horizon, length: never}}, windows: 1}
	for entry := range g.entries {
		whole.entries = append(whole.entries, entry)
	}
	p := newPlayer(ctx, g)
	p.progress = progress
	whole.sheets = []*sheet{p.playWindow(simulated, whole.window(0), whole.entries, 0)}
	estimates := make([]*estimate, len(g.entries))
	for entry := range estimates {
		estimates[entry] = g.estimate(entry, []*stratum{whole})
	}
	return estimates
}

// meter joins the progress of graphs that are played at once.
type meter struct {
	sync.Mutex
	report func(share float64)
	shares []float64
	sum    float64
}

func (m *meter) set(graph int, share float64) {
	m.Lock()
	defer m.Unlock()
	if m.sum, m.shares[graph] = m.sum+share-m.shares[graph], share; m.report != nil {
		m.report(m.sum / float64(len(m.shares)))
	}
}
