package ask

import (
	"cmp"
	"context"
	"math"
	"slices"

	"headroom/planner"
)

// offer is a basket that is cheaper than the best, and enough on paper.
type offer struct {
	basket
	price, slack float64
	doubtful     bool // a basket that holds it has failed
}

// Baskets are listed whole up to this many, and otherwise on a grid around the best.
const mostListed = 100_000

// tryCheaper replays cheaper baskets until none is left, which proves the best, or the budget is spent.
func (s *shopping) tryCheaper(ctx context.Context) error {
	var offers []offer
	whole, stride, weighed := false, 0, 0
	for {
		if !whole {
			offers, whole, stride = s.offers(stride)
			weighed = 0
		}
		offers = slices.DeleteFunc(offers, func(o offer) bool { return !s.isCheaper(o.basket) })
		for i := range offers {
			offers[i].doubtful = offers[i].doubtful || slices.ContainsFunc(s.failed[weighed:], offers[i].within)
		}
		if weighed = len(s.failed); len(offers) == 0 && (whole || stride == 1) || s.budget <= 0 {
			s.proven = whole && len(offers) == 0
			return nil
		}
		var baskets []basket
		for _, i := range slices.Backward(pick(offers, min(s.budget, max(4, s.allowed/40)))) {
			baskets, offers = append(baskets, offers[i].basket), slices.Delete(offers, i, i+1)
		}
		s.budget -= len(baskets)
		if _, err := s.try(ctx, baskets...); err != nil {
			return err
		}
		stride = (stride + 1) / 2
	}
}

// pick chooses offers, which are in order of price, and returns their places in order: at each of a few
// prices the one with the most slack, which narrows the price down; then the cheapest.
func pick(offers []offer, most int) (picked []int) {
	add := func(i int) {
		if i >= 0 && len(picked) < most && !slices.Contains(picked, i) {
			picked = append(picked, i)
		}
	}
	cheapest := slices.IndexFunc(offers, func(o offer) bool { return !o.doubtful })
	for _, share := range []float64{0, 1, 0.5, 0.8} {
		roomiest := cheapest
		for i := cheapest; i >= 0 && i < len(offers) && offers[i].price <= (1-share)*offers[cheapest].price+share*offers[len(offers)-1].price; i++ {
			if !offers[i].doubtful && offers[i].slack > offers[roomiest].slack {
				roomiest = i
			}
		}
		add(roomiest)
	}
	for _, doubtful := range []bool{false, true} {
		for i := 0; i < len(offers) && len(picked) < most; i++ {
			if offers[i].doubtful == doubtful {
				add(i)
			}
		}
	}
	slices.Sort(picked)
	return picked
}

// offers lists the untried ones by price: all, if they are few enough, or else those on a grid around
// the best. A stride of 0 asks for a grid that spans them all.
func (s *shopping) offers(stride int) (offers []offer, whole bool, strideUsed int) {
	if s.fewEnough() {
		offers, whole = s.list(1, math.MaxInt32)
	}
	if whole {
		s.floor = s.price(s.best)
		if len(offers) > 0 {
			s.floor = offers[0].price
		}
		return offers, true, 1
	}
	reach := max(1, (int(math.Pow(mostListed/5, 1/float64(len(s.models))))-1)/2)
	if stride == 0 {
		cheapest := slices.MinFunc(s.models, func(a, b planner.Model) int { return cmp.Compare(a.Price, b.Price) })
		stride = 1 + int(s.price(s.best)/cheapest.Price)/(2*reach)
	}
	offers, _ = s.list(stride, reach)
	return offers, false, stride
}

// fewEnough estimates the baskets that are cheaper than the best by the volume of their simplex.
func (s *shopping) fewEnough() bool {
	simplex, box := 1.0, 1.0
	for i, m := range s.models {
		simplex *= (s.price(s.best) - s.price(s.least)) / m.Price / float64(i+1)
		box *= float64(s.most[i] - s.least[i] + 1)
	}
	return min(simplex, box) <= mostListed
}

// list walks the baskets that are so many strides from the best in each model, until it has seen too many.
func (s *shopping) list(stride, reach int) (offers []offer, whole bool) {
	b, seen, ceiling := slices.Clone(s.least), 0, s.price(s.best)*(1-1e-12)
	var walk func(model int, price float64)
	walk = func(model int, price float64) {
		if model == len(b) {
			seen++
			if slack := s.paper.slack(b); slack >= 1 && !s.tried[b.key()] {
				offers = append(offers, offer{basket: slices.Clone(b), price: price, slack: slack})
			}
			return
		}
		first := -min(reach, (s.best[model]-s.least[model]+stride-1)/stride)
		for n := first; n <= reach && seen <= mostListed; n++ {
			b[model] = max(s.least[model], s.best[model]+n*stride)
			more := float64(b[model]-s.least[model]) * s.models[model].Price
			if b[model] > s.most[model] || price+more >= ceiling {
				break
			}
			walk(model+1, price+more)
		}
	}
	walk(0, s.price(s.least))
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.price, b.price) })
	return offers, seen <= mostListed
}
