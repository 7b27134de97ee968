package ask

import (
	"math"

	"headroom/planner"
	"headroom/sim/ask/trial"
)

// paper is the arithmetic that rules baskets out without a replay. It errs towards ruling in: it
// takes every host to be in service and to pack perfectly, and lets work wait as far as any SLA does.
type paper struct {
	pool    *planner.Pool
	models  []planner.Model
	owned   planner.Amounts
	largest planner.Amounts   // the most that the loss of one domain takes today
	inPlace []planner.Amounts // by model: what its domain holds today
	needed  [planner.KindCount]float64
	wanted  float64 // CPU, by the online tiers

	// The pool's ratios and max_utilization, as floats.
	ratios   [planner.KindCount]float64
	mostUsed float64
}

// paperFrom takes the pool's needs from a replay in which all its work ran.
func (s *shopping) paperFrom(ample trial.PoolCheck) *paper {
	pool := &s.plan.Pools[s.pool]
	p := &paper{pool: pool, models: s.models, owned: pool.Inventory, largest: s.plan.LargestLoss(s.pool), inPlace: make([]planner.Amounts, len(s.models))}
	slowest, fastest, served := math.Inf(1), 0.0, 1.0
	for i := range s.plan.HostRows {
		h := &s.plan.HostRows[i]
		if h.Pool != s.pool {
			continue
		}
		slowest, fastest = min(slowest, h.Speed), max(fastest, h.Speed)
		for n := range s.models {
			if p.shareDomain(h, s.models[n].HostRow) {
				p.inPlace[n].Add(&h.Capacity, int64(h.Count))
			}
		}
	}
	var perHost planner.Amounts // which came with the hosts that the replay had too many of
	for i := range s.plan.Workloads {
		if w := &s.plan.Workloads[i]; int(w.Pool) == s.pool && w.PerHost {
			perHost.Add(new(pool.Charge(w)), int64(s.best.hosts()))
			p.wanted -= w.Use(planner.CPU) * w.PeakLoad * float64(s.best.hosts()) / slowest
		} else if int(w.Pool) == s.pool && w.HasSLA() {
			served = min(served, w.SLATarget)
		}
	}
	for k := range p.needed {
		p.needed[k], p.ratios[k] = served*float64(ample.Needed[k]-perHost[k]), pool.Ratio[k].Float()
	}
	p.wanted, p.mostUsed = served*(p.wanted+ample.OnlineWant)*slowest/fastest, pool.MaxUtilization.Float()
	return p
}

func (p *paper) shareDomain(a, b *planner.HostRow) bool {
	by := p.pool.Tolerate
	return (by == planner.ByRack || by == planner.ByZone) && by.Domain(a, 0) == by.Domain(b, 0)
}

// slack is supply ÷ need in whatever is shortest. Below 1, the basket is too small.
func (p *paper) slack(b basket) float64 {
	capacity, lost := p.owned, p.largest
	for i, n := range b {
		if n == 0 {
			continue
		}
		capacity.Add(&p.models[i].Capacity, int64(n))
		domain := p.inPlace[i]
		for other, m := range p.models {
			if p.shareDomain(m.HostRow, p.models[i].HostRow) {
				domain.Add(&m.Capacity, int64(b[other]))
			}
		}
		if p.pool.Tolerate == planner.ByHost {
			domain = p.models[i].Capacity
		}
		for k := range lost {
			lost[k] = max(lost[k], domain[k])
		}
	}
	slack := float64(capacity[planner.CPU]) * p.mostUsed / max(p.wanted, 1)
	for k, needed := range p.needed {
		if !p.pool.FailoverOversell {
			capacity[k] -= lost[k]
		}
		if needed > 0 {
			slack = min(slack, float64(capacity[k])*p.ratios[k]/needed)
		}
	}
	return slack * (1 + 1e-9)
}
