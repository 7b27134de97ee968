package planner

import (
	"cmp"
	"slices"
)

// Matches reports whether the row's labels, zone and rack hold every pair of the selector.
func (h *HostRow) Matches(selector []Label) bool {
	for _, pair := range selector {
		if pair != (Label{"zone", h.Zone}) && pair != (Label{"rack", h.Rack}) && !slices.Contains(h.Labels, pair) {
			return false
		}
	}
	return true
}

// labelIndex lists, in order, the rows of hosts that have each label, zone and rack.
type labelIndex map[Label][]int32

func indexLabels(hosts []HostRow) labelIndex {
	index := labelIndex{}
	for row := range int32(len(hosts)) {
		h := &hosts[row]
		for _, pair := range append([]Label{{"zone", h.Zone}, {"rack", h.Rack}}, h.Labels...) {
			if rows := index[pair]; len(rows) == 0 || rows[len(rows)-1] != row {
				index[pair] = append(rows, row)
			}
		}
	}
	return index
}

func (index labelIndex) candidates(selector []Label) []int32 {
	return index[slices.MinFunc(selector, func(a, b Label) int { return cmp.Compare(len(index[a]), len(index[b])) })]
}

// CandidateRows lists the rows of hosts that have the rarest pair of a selector, which must not be
// empty. No other row can match it.
func (p *Plan) CandidateRows(selector []Label) []int32 {
	return p.inventory.labels().candidates(selector)
}
