package kubernetes

import (
	"slices"

	"headroom/planner"
)

// findCrowded marks the hosts whose pods' shares might not pack onto their cards in the order that a
// replay takes them. A dump does not say which card a share is on, and a pod's slices may be on several.
func (c *conversion) findCrowded(pods []*pod) {
	held := map[*host][]int64{}
	for _, p := range pods {
		if h := c.hostNamed[p.node]; h != nil && p.gpus != nil {
			own, further := c.gpusOf(p)
			for _, g := range append(further, own) {
				held[h] = append(held[h], g.milli)
			}
		}
	}
	for h, requests := range held {
		h.crowded = h.cards.mig == nil && mostCardsFor(requests) > h.cards.count
	}
	for _, h := range c.hosts {
		if h.crowded {
			c.remark(splitShares, h.Name)
		}
	}
}

// mostCardsFor is as many as any order can take, where each share goes on the fullest card that fits it.
func mostCardsFor(requests []int64) (cards int64) {
	var shares []int64
	var total int64
	for _, milli := range requests {
		if cards += milli / planner.WholeGPU; milli%planner.WholeGPU > 0 {
			shares, total = append(shares, milli), total+milli
		}
	}
	if shares == nil {
		return cards
	}
	largest := slices.Max(shares)
	if largest == slices.Min(shares) {
		return cards + ceilDiv(int64(len(shares)), planner.WholeGPU/largest)
	}
	// A card is opened only when each of the others has less room than the largest share.
	return cards + min(int64(len(shares)), ceilDiv(total, planner.WholeGPU-largest+1))
}

// inSlices cuts a share into the equal slices that it is made of, which pack in any order.
func (g gpuRequest) inSlices(slice int64) []gpuRequest {
	if g.profile != "" || g.milli == 0 || g.milli >= planner.WholeGPU {
		return []gpuRequest{g}
	}
	return slices.Repeat([]gpuRequest{{milli: min(slice, g.milli), slices: g.slices}}, int(max(1, g.milli/slice)))
}
