package ask

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"headroom/planner"
)

// line is a way to add hosts one at a time: the basket with so many.
type line func(hosts int) basket

// lines lists the ways to buy along: each kind of host, over all the racks or zones that offer it, the
// cheapest on paper first; and then the mix of the best basket so far.
func (s *shopping) lines() []line {
	var kinds [][]int
	for i, m := range s.models {
		at := slices.IndexFunc(kinds, func(kind []int) bool {
			return s.models[kind[0]].Capacity == m.Capacity && s.models[kind[0]].Price == m.Price
		})
		if at < 0 {
			at, kinds = len(kinds), append(kinds, nil)
		}
		kinds[at] = append(kinds[at], i)
	}
	var lines []line
	for _, kind := range kinds {
		lines = append(lines, func(hosts int) basket {
			b := slices.Clone(s.least)
			for n, i := range kind {
				b[i] = min(s.most[i], b[i]+(hosts+len(kind)-1-n)/len(kind))
			}
			return b
		})
	}
	onPaper := func(l line) float64 {
		if b := l(s.fewestOnPaper(l)); s.paper.slack(b) >= 1 {
			return s.price(b)
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(onPaper(a), onPaper(b)) })
	return append(lines, nil)
}

func (s *shopping) mixOfBest() line {
	extra, models := s.best.minus(s.least), make([]int, len(s.models))
	for i := range models {
		models[i] = i
	}
	queue := takeTurns(models, func(i int) int { return extra[i] })
	return func(hosts int) basket {
		b := slices.Clone(s.least)
		for _, i := range queue[:min(hosts, len(queue))] {
			b[i]++
		}
		return b
	}
}

func (s *shopping) fewestOnPaper(l line) int {
	return sort.Search(planner.MaxHosts, func(hosts int) bool { return s.paper.slack(l(hosts)) >= 1 })
}

// cutAlong narrows down a line, nil for the best basket's own, between what paper needs and what is cheaper than the best.
func (s *shopping) cutAlong(ctx context.Context, l line) error {
	if l == nil {
		l = s.mixOfBest()
	}
	whole := l(planner.MaxHosts)
	low, high := s.fewestOnPaper(l), sort.Search(planner.MaxHosts, func(hosts int) bool { return !s.isCheaper(l(hosts)) || hosts > 0 && slices.Equal(l(hosts-1), whole) })-1
	// It tries two at a time, for two cores. It begins with the ends: a line that fails at its dearest is done with, and paper is often right.
	for probes := []int{low, high}; low <= high; probes = []int{low + (high-low)/3, high - (high-low)/3} {
		var baskets []basket
		for _, hosts := range slices.Compact(slices.Clone(probes)) {
			if b := l(hosts); !s.tried[b.key()] {
				baskets = append(baskets, b)
			}
		}
		if _, err := s.try(ctx, baskets...); err != nil {
			return err
		}
		for _, hosts := range probes {
			if hosts < low || hosts > high {
				continue
			} else if slices.Equal(l(hosts), s.best) {
				high = hosts - 1
			} else {
				low = hosts + 1
			}
		}
	}
	return nil
}
