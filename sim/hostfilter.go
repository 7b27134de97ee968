package sim

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/planner/gpu"
)

// hostFilter is the part of fitting that never changes: selector, GPU model and GPU memory.
type hostFilter struct {
	selector  []planner.Label
	models    []string
	gpuMemory int64
	admitted  *nodeSet
}

func filterOf(w *planner.Workload, known map[string]*hostFilter) *hostFilter {
	if w.Selector == nil && w.GPUModels == nil && w.GPUMemory == 0 {
		return nil
	}
	key := fmt.Sprintf("%d %q %q %d", w.Pool, w.Selector, w.GPUModels, w.GPUMemory)
	if known[key] == nil {
		f := &hostFilter{selector: w.Selector, gpuMemory: w.GPUMemory}
		for _, model := range w.GPUModels {
			f.models = append(f.models, gpu.Canonical(model))
		}
		known[key] = f
	}
	return known[key]
}

func (f *hostFilter) misfit(h *host) misfit {
	return unless(h.row.Matches(f.selector), wrongLabels) |
		unless(f.models == nil || slices.Contains(f.models, h.gpuModel), wrongGPUModel) |
		unless(f.gpuMemory <= h.row.GPUMemory, lacksGPUMemory)
}

// admitted works out, the first time that it is needed, which nodes of the pool's index have a host
// that passes the shape's filter.
func (e *engine) admitted(s *shape) *nodeSet {
	f := s.filter
	if f.admitted == nil {
		var leaves []int32
		for _, index := range e.hostsToFilter(s) {
			if h := &e.hosts[index]; h.pool == s.pool && f.misfit(h) == 0 {
				leaves = append(leaves, h.leaf)
			}
		}
		f.admitted = withAncestors(leaves, len(s.pool.layout.nodes))
	}
	return f.admitted
}

// hostsToFilter lists the hosts that the selector may match, or the pool's if those are fewer.
func (e *engine) hostsToFilter(s *shape) []int32 {
	if len(s.filter.selector) == 0 {
		return s.pool.hosts
	}
	var hosts []int32
	for _, index := range e.plan.CandidateRows(s.filter.selector) {
		row := &e.plan.HostRows[index]
		if len(hosts)+row.Count > len(s.pool.hosts) {
			return s.pool.hosts
		}
		for n := range row.Count {
			hosts = append(hosts, int32(row.First+n))
		}
	}
	return hosts
}

// nodeSet is some nodes of a tree, in whichever form keeps its size in step with its leaves.
type nodeSet struct {
	byNode []bool
	sorted []int32
}

// A leaf and its ancestors take about this many bytes of a sorted list.
const bytesPerPath = 64

func withAncestors(leaves []int32, treeNodes int) *nodeSet {
	var set nodeSet
	if len(leaves)*bytesPerPath >= treeNodes {
		set.byNode = make([]bool, treeNodes)
	}
	for _, leaf := range leaves {
		for node := leaf; node > 0; node /= 2 {
			if set.byNode == nil {
				set.sorted = append(set.sorted, node)
			} else if set.byNode[node] {
				break
			} else {
				set.byNode[node] = true
			}
		}
	}
	slices.Sort(set.sorted)
	set.sorted = slices.Compact(set.sorted)
	return &set
}

func (s *nodeSet) has(node int32) bool {
	if s.byNode != nil {
		return s.byNode[node]
	}
	_, found := slices.BinarySearch(s.sorted, node)
	return found
}
