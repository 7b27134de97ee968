package planner

import "slices"

// Island returns a plan in which some pools fare exactly as in this one, but which is quicker to replay:
// the pools that cannot affect them have no replicas. Rows keep their places.
func (p *Plan) Island(pools ...int) *Plan {
	linked := p.linkedPools(pools)
	if !slices.Contains(linked, false) {
		return p
	}
	out := *p
	out.Workloads = p.cloneWorkloads()
	for i := range out.Workloads {
		if w := &out.Workloads[i]; !linked[w.Pool] {
			out.Replicas -= w.Runs * p.ReplicasPerRun(w)
			w.Replicas, w.Hosts, w.OwnHosts, w.Inside, w.HasTasks, w.Gang = 0, nil, nil, None, false, false
			if w.Program, w.CallGraph = nil, None; p.Workloads[i].Answers() { // then all requests are elsewhere
				out.Traffic, out.CallGraphs = nil, nil
			}
		}
	}
	return &out
}

// linkedPools marks those that share with some pools a quota that can run out, a chain of tasks or requests, even through others.
func (p *Plan) linkedPools(pools []int) []bool {
	// Pools, then quotas, then one node for all requests, which are sampled within one budget.
	requests := len(p.Pools) + len(p.Quotas)
	links := make([][]int, requests+1)
	link := func(a, b int) {
		if a != b && !slices.Contains(links[b], a) {
			links[a], links[b] = append(links[a], b), append(links[b], a)
		}
	}
	asked := make([]Amounts, len(p.Quotas))
	for i := range p.Workloads {
		if w := &p.Workloads[i]; w.Quota != None {
			asked[w.Quota].Add(&w.Request, int64(w.Runs*p.ReplicasPerRun(w)))
		}
	}
	mayRunOut := func(q int32) bool {
		return slices.ContainsFunc(Kinds[:], func(k Kind) bool { return p.Quotas[q].Capped(k) && asked[q][k] > p.Quotas[q].Ceiling[k] })
	}
	for i := range p.Workloads {
		w := &p.Workloads[i]
		if w.Quota != None && mayRunOut(w.Quota) {
			link(int(w.Pool), len(p.Pools)+int(w.Quota))
		}
		if w.Answers() {
			link(int(w.Pool), requests)
		}
		if w.InVM() {
			link(int(w.Pool), int(p.Workloads[w.Inside].Pool))
		}
		for _, leader := range w.After {
			link(int(w.Pool), int(p.Workloads[leader].Pool))
		}
	}
	linked := make([]bool, len(links))
	for next := slices.Clone(pools); len(next) > 0; next = next[1:] {
		if !linked[next[0]] {
			linked[next[0]], next = true, append(next, links[next[0]]...)
		}
	}
	return linked[:len(p.Pools)]
}
