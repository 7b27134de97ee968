package kubernetes

import (
	"cmp"
	"slices"

	core "k8s.io/api/core/v1"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// gpuRequest is what a replica asks for in a plan: whole cards, a share of one, or a MIG instance.
type gpuRequest struct {
	milli          int64
	profile, model string
	slices         int64 // of the hosts on which a GPU of Kubernetes means this much; 0 for any host
}

func (k *cards) offers(r core.ResourceName) bool {
	if profile := profileOf(r); profile != "" {
		return k.mixed && (k.mig == nil || k.mig.MIGProfile(profile) != nil)
	}
	return k.count > 0 && (r != sharedGPU || k.slices > 1)
}

// unit is what one of a resource comes to on these cards.
func (k *cards) unit(r core.ResourceName) gpuRequest {
	switch profile := cmp.Or(profileOf(r), k.profile); {
	case profile != "" && k.mig != nil && k.mig.MIGProfile(profile) != nil:
		slots := int64(k.mig.MIGProfile(profile).Slots)
		return gpuRequest{milli: planner.WholeGPU * slots / int64(k.mig.MIGSlots()), profile: profile, model: k.mig.Name}
	case profileOf(r) != "":
		return gpuRequest{milli: max(1, planner.WholeGPU*computeSlicesOf(profile)/computeSlices/k.replicasOf(profile))}
	case k.whole && r != sharedGPU:
		return gpuRequest{milli: planner.WholeGPU}
	}
	slices := max(1, k.slices)
	return gpuRequest{milli: max(1, planner.WholeGPU/slices), slices: slices}
}

// times is what so many of a unit come to. All the slices of a card are the whole of it, however one rounds.
func (g gpuRequest) times(count int64) int64 {
	if g.slices > 1 {
		return count/g.slices*planner.WholeGPU + count%g.slices*g.milli
	}
	return count * g.milli
}

// gpuQuestion asks what a resource means to a pod that has no node yet.
type gpuQuestion struct {
	resource core.ResourceName
	*traits
}

// cardsFor returns those of the pod's node or, if it is pending, those on which it would get the most.
func (c *conversion) cardsFor(p *pod, r core.ResourceName) *cards {
	if h := c.hostNamed[p.meantFor]; h != nil && !p.isFinished() {
		return &h.cards
	}
	question := gpuQuestion{r, p.traits}
	if c.likelyCards[question] == nil {
		selector := c.byHostName(*p.selector)
		c.likelyCards[question] = c.largestOffer(r, func(h *host) bool { return h.admits(selector, *p.tolerations) })
	}
	return c.likelyCards[question]
}

func (h *host) admits(selector planner.Selector, tolerations planner.Tolerations) bool {
	return h.Matches(selector, 0) && h.Bars(tolerations) == nil
}

// largestOffer returns the cards on which one of a resource is largest. If no host offers it, a
// GPU is a whole one, and a MIG instance is of the first model that has its profile.
func (c *conversion) largestOffer(r core.ResourceName, allowed func(*host) bool) *cards {
	var best *cards
	for _, h := range c.hosts {
		if h.cards.offers(r) && (best == nil || h.cards.unit(r).milli > best.unit(r).milli) && allowed(h) {
			best = &h.cards
		}
	}
	if best == nil {
		if best = new(cards); profileOf(r) != "" {
			best.mig = best.modelWith([]string{profileOf(r)}, c.catalogue)
		}
	}
	return best
}

// gpusOf returns the pod's request, and then what a replica has no room for: each further MIG
// instance, a share beside whole cards, and on a crowded host each further slice.
func (c *conversion) gpusOf(p *pod) (own gpuRequest, further []gpuRequest) {
	slice := int64(planner.WholeGPU)
	for _, g := range p.gpus {
		unit := c.cardsFor(p, g.resource).unit(g.resource)
		if unit.profile != "" {
			further = append(further, slices.Repeat([]gpuRequest{unit}, int(g.count))...)
		} else {
			own.milli, own.slices = own.milli+unit.times(g.count), unit.slices
			slice = min(slice, max(1, unit.milli/computeSlicesOf(profileOf(g.resource))))
		}
	}
	if share := own.milli % planner.WholeGPU; own.milli > planner.WholeGPU && share > 0 {
		own.milli, further = own.milli-share, append(further, gpuRequest{milli: share, slices: own.slices})
	}
	if h := c.hostNamed[p.node]; h != nil && h.crowded && !p.isFinished() {
		var all []gpuRequest
		for _, g := range append([]gpuRequest{own}, further...) {
			all = append(all, g.inSlices(slice)...)
		}
		own, further = all[0], all[1:]
	}
	if own.milli == 0 && len(further) > 0 {
		return further[0], further[1:]
	}
	return own, further
}

// terms keep a replica to hosts on which its request means the same.
func (g gpuRequest) terms(someAreSliced bool) []planner.Term {
	switch {
	case g.slices > 1:
		return []planner.Term{termOf(slicesLabel, planner.OneOf, source.UnlessZero(g.slices))}
	case g.slices == 1 && someAreSliced:
		return []planner.Term{termOf(slicesLabel, planner.Absent)}
	}
	return nil
}
