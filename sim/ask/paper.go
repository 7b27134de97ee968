package ask

import (
	"math"

	"headroom/planner"
	"headroom/sim/ask/trial"
)

// paper is the arithmetic that rules baskets out without a replay. It errs towards ruling in: it
// takes every host to be in service and to pack perfectly, and lets work wait as far as any SLA does.
type paper struct {
	pool   *planner.Pool
	index  int
	models []planner.Model
	beside [][]int // by model: those in its rack or zone, if that is what can be lost
	parts  []part  // the whole pool, and then its niches
	wanted float64 // CPU, by the online tiers

	// The pool's ratios and max_utilization, as floats.
	ratios   [planner.KindCount]float64
	mostUsed float64
}

// part is some of a pool's hosts, and what must fit on them.
type part struct {
	owned   planner.Amounts
	largest planner.Amounts   // the most that the loss of one domain takes today
	each    []planner.Amounts // by model: what a new host adds
	inPlace []planner.Amounts // by model: what its domain holds today
	needed  [planner.KindCount]float64
}

// paperFrom takes the pool's needs from a replay in which all its work ran.
func (s *shopping) paperFrom(ample trial.PoolCheck) *paper {
	pool := &s.plan.Pools[s.pool]
	p := &paper{pool: pool, index: s.pool, models: s.models}
	slowest, fastest, served := math.Inf(1), 0.0, 1.0
	whole := niche{rows: make([]bool, len(s.plan.HostRows))}
	for i, h := range s.plan.HostRows {
		if whole.rows[i] = h.Pool == s.pool; whole.rows[i] {
			slowest, fastest = min(slowest, h.Speed), max(fastest, h.Speed)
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
	for k := range whole.needed {
		whole.needed[k], p.ratios[k] = served*float64(ample.Needed[k]-perHost[k]), pool.Ratio[k].Float()
	}
	p.wanted, p.mostUsed = served*(p.wanted+ample.OnlineWant)*slowest/fastest, pool.MaxUtilization.Float()
	p.beside = make([][]int, len(p.models))
	for i, m := range p.models {
		for j, other := range p.models {
			if p.shareDomain(m.HostRow, other.HostRow) {
				p.beside[i] = append(p.beside[i], j)
			}
		}
	}
	p.parts = []part{p.partOf(s.plan, whole)}
	if grown, err := whatIf(s.plan, s.base); err == nil { // rows that it adds come last
		for _, n := range nichesOf(grown, s.pool) {
			p.parts = append(p.parts, p.partOf(s.plan, n))
		}
	}
	return p
}

func (p *paper) partOf(plan *planner.Plan, n niche) part {
	made, losses := part{needed: n.needed, each: make([]planner.Amounts, len(p.models)), inPlace: make([]planner.Amounts, len(p.models))}, plan.NewLossTally()
	for i := range plan.HostRows {
		h := &plan.HostRows[i]
		if !n.rows[i] {
			continue
		}
		made.owned.Add(&h.Capacity, int64(h.Count))
		losses.Add(h, h.Count)
		for m, model := range p.models {
			if p.shareDomain(h, model.HostRow) {
				made.inPlace[m].Add(&h.Capacity, int64(h.Count))
			}
			if model.Row == i {
				made.each[m] = h.Capacity
			}
		}
	}
	made.largest = losses.Largest(p.index)
	return made
}

func (p *paper) shareDomain(a, b *planner.HostRow) bool {
	by := p.pool.Tolerate
	return (by == planner.ByRack || by == planner.ByZone) && by.Domain(a, 0) == by.Domain(b, 0)
}

// slack is supply ÷ need in whatever is shortest. Below 1, the basket is too small.
func (p *paper) slack(b basket) float64 {
	slack := math.Inf(1)
	for i := range p.parts {
		capacity, lost := p.with(&p.parts[i], b)
		if i == 0 {
			slack = float64(capacity[planner.CPU]) * p.mostUsed / max(p.wanted, 1)
		}
		for k, needed := range p.parts[i].needed {
			if !p.pool.FailoverOversell {
				capacity[k] -= lost[k]
			}
			if needed > 0 {
				slack = min(slack, float64(capacity[k])*p.ratios[k]/needed)
			}
		}
	}
	return slack * (1 + 1e-9)
}

// with is a part's capacity once a basket is bought, and the most of it that one loss takes.
func (p *paper) with(t *part, b basket) (capacity, lost planner.Amounts) {
	capacity, lost = t.owned, t.largest
	for i, n := range b {
		if n == 0 || t.each[i][planner.CPU] == 0 {
			continue
		}
		capacity.Add(&t.each[i], int64(n))
		domain := t.inPlace[i]
		for _, other := range p.beside[i] {
			domain.Add(&t.each[other], int64(b[other]))
		}
		if p.pool.Tolerate == planner.ByHost {
			domain = t.each[i]
		}
		for k := range lost {
			lost[k] = max(lost[k], domain[k])
		}
	}
	return capacity, lost
}
