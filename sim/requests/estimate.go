package requests

import (
	"math"
	"slices"
)

// estimate is all the requests of one entry point, as its samples show them.
type estimate struct {
	*graph
	entry int
	parts []part
	total *tally
}

// part is one stratum's contribution.
type part struct {
	*stratum
	pooled   *tally  // of all its sheets
	requests float64 // expected
	weight   float64 // the requests that each one in its sheets stands for
}

func (g *graph) estimate(entry int, strata []*stratum) *estimate {
	e := &estimate{graph: g, entry: entry, total: g.newTally(entry)}
	for _, s := range strata {
		if !slices.Contains(s.entries, entry) {
			continue
		}
		p := part{stratum: s, pooled: g.newTally(entry), requests: s.expected(g, entry), weight: 1}
		e.eachTally(s, func(t dated) { p.pooled.add(t.tally, 1) })
		if p.pooled.arrived == 0 {
			continue
		}
		if !p.counted() {
			p.weight = p.requests / p.pooled.arrived
		}
		e.total.add(p.pooled, p.weight)
		e.parts = append(e.parts, p)
	}
	return e
}

// counted reports whether each of the part's requests was played.
func (p *part) counted() bool { return p.method == simulated && p.complete() }

func (e *estimate) eachTally(s *stratum, visit func(dated)) {
	for _, sheet := range s.sheets {
		for _, t := range sheet.talliesOf(e.entry) {
			visit(t)
		}
	}
}

// spread is the sampling error of a ratio of two totals.
type spread struct {
	variance float64
	byPart   []float64
	margin   float64 // half the 95% interval
	times    float64 // how far that is beyond its goal
}

// Windows are skewed, as most hold no long queue, and sampling stops when it looks good. Both make
// the textbook interval too narrow by about this much.
const caution = 1.15

// spreadOf works out the error of Σ above ÷ Σ below, from how the sheets of each stratum differ.
func (e *estimate) spreadOf(above, below func(*tally) float64) spread {
	s := spread{byPart: make([]float64, len(e.parts))}
	ratio, whole := above(e.total)/below(e.total), below(e.total)
	var fourths float64
	for i, p := range e.parts {
		n := float64(len(p.sheets))
		if p.complete() || n < 2 {
			continue
		}
		perRequest, squares := (above(p.pooled)-ratio*below(p.pooled))/p.pooled.arrived, 0.0
		for _, sheet := range p.sheets {
			residual := 0.0
			for _, t := range sheet.talliesOf(e.entry) {
				residual += above(t.tally) - ratio*below(t.tally) - perRequest*t.arrived
			}
			squares += residual * residual
		}
		variance := squares * n / (n - 1) * (p.weight / whole) * (p.weight / whole)
		if p.method == simulated {
			variance *= 1 - n/float64(p.windows)
		}
		s.byPart[i], s.variance, fourths = variance, s.variance+variance, fourths+variance*variance/(n-1)
	}
	if fourths > 0 {
		s.margin = caution * Student(s.variance*s.variance/fourths) * math.Sqrt(s.variance)
	}
	return s
}

// Student is the 97.5th percentile of Student's t, by its series in 1 ÷ the degrees of freedom.
func Student(degrees float64) float64 {
	return 1.96 + (2.372+(2.823+(2.556+1.59/degrees)/degrees)/degrees)/degrees
}

func completed(t *tally) float64  { return t.completed }
func violations(t *tally) float64 { return t.late + t.failed }

func (e *estimate) meanSpread() spread {
	s := e.spreadOf(func(t *tally) float64 { return t.seconds }, completed)
	s.times = s.margin / (meanGoal * e.total.mean())
	return s
}

// tailSpread is the error of the share of requests beyond a quantile. Woodruff's interval for the
// quantile is those of the shares at either end of that.
func (e *estimate) tailSpread(share float64) (spread, Interval) {
	bin, at := e.total.binAt(share), e.total.quantile(share)
	s := e.spreadOf(func(t *tally) float64 { return t.beyond(bin) }, completed)
	within := Interval{e.total.quantile(share - s.margin), e.total.quantile(share + s.margin)}
	s.times = (within[1] - within[0]) / 2 / (tailGoal * at)
	return s, within
}

// shortfalls lists the errors that are beyond their goals.
func (e *estimate) shortfalls() []spread {
	if e.total.completed == 0 {
		return nil
	}
	p99, _ := e.tailSpread(0.99)
	judged, _ := e.tailSpread(min(0.999, e.entries[e.entry].percentile))
	return slices.DeleteFunc([]spread{e.meanSpread(), p99, judged}, func(s spread) bool { return !(s.times > 1 && s.variance > 0) })
}

// allowance is the parts' allowances, each by its share of some total.
func (e *estimate) allowance(of func(*tally) float64, pick func(*stratum) float64) float64 {
	var sum, whole float64
	for _, p := range e.parts {
		sum, whole = sum+pick(p.stratum)*p.weight*of(p.pooled), whole+p.weight*of(p.pooled)
	}
	if whole == 0 {
		return 0
	}
	return sum / whole
}

func forMean(s *stratum) float64 { return allowances[s.fidelity].mean + s.graininess() }
func forTail(s *stratum) float64 { return allowances[s.fidelity].tail + s.graininess() }

// graininess is the error that coarse calls bring: a station holds a few of them too many.
func (s *stratum) graininess() (share float64) {
	const extraCalls, most = 4, 0.5
	for _, sheet := range s.sheets {
		share += min(most, extraCalls*sheet.grain) / float64(len(s.sheets))
	}
	return share
}

func around(value, below, above, allowed float64) Interval {
	return Interval{max(0, value-math.Hypot(below, allowed)), value + math.Hypot(above, allowed)}
}

func (e *estimate) meanInterval() *Interval {
	mean, margin := e.total.mean(), e.meanSpread().margin
	return new(around(mean, margin, margin, mean*e.allowance(func(t *tally) float64 { return t.seconds }, forMean)))
}

func (e *estimate) quantileInterval(share float64) *Interval {
	_, within := e.tailSpread(share)
	bin, at := e.total.binAt(share), e.total.quantile(share)
	const near = 10 // bins on either side, whose requests decide the quantile
	allowed := e.allowance(func(t *tally) float64 { return t.beyond(bin-near) - t.beyond(bin+near) }, forTail)
	return new(around(at, at-within[0], within[1]-at, at*(allowed+binError)))
}

// shareInterval is for the share of requests that end in some way.
func (e *estimate) shareInterval(count func(*tally) float64, byLatency bool) Interval {
	whole := e.total.closed()
	share, margin := count(e.total)/whole, e.spreadOf(count, (*tally).closed).margin
	var allowed, unseen, chance float64 // in requests
	for _, p := range e.parts {
		tail, t := forTail(p.stratum), p.pooled
		if allowed += p.weight * tail * min(count(t), t.closed()-count(t)); byLatency && t.target < never {
			allowed += p.weight * (t.beyond(bins.Index(t.target/(1+tail))) - t.beyond(bins.Index(t.target*(1+tail)))) / 2
		}
		if !p.counted() {
			chance += p.weight * count(t)
		}
		if !p.counted() && (p.regime != calm || 4*t.most > e.entries[e.entry].timeout || byLatency && 2*t.most > t.target) {
			unseen = max(unseen, 3*p.weight) // the rule of three, for what may well happen though no sample met it
		}
	}
	within := around(share, margin, math.Hypot(margin, unseen/whole), math.Hypot(allowed, 2*math.Sqrt(chance))/whole)
	return Interval{within[0], min(1, within[1])}
}

func (e *estimate) intervals() *Intervals {
	whole, uncounted := e.total.closed(), 0.0
	if whole == 0 {
		return nil
	}
	for _, p := range e.parts {
		if !p.counted() {
			uncounted += p.requests
		}
	}
	open := e.spreadOf((*tally).closed, func(t *tally) float64 { return t.arrived }).margin * whole
	failed := e.shareInterval(func(t *tally) float64 { return t.failed }, false)
	within := &Intervals{
		Requests: around(whole, open, open, 2*math.Sqrt(uncounted+e.total.arrived-whole+1)), Failed: Interval{failed[0] * whole, failed[1] * whole},
		Violation: e.shareInterval(violations, true),
	}
	for _, count := range []*Interval{&within.Requests, &within.Failed} {
		*count = Interval{math.Floor(count[0]), math.Ceil(count[1])}
	}
	if e.total.completed > 0 {
		within.Mean, within.P50, within.P95, within.P99 = e.meanInterval(), e.quantileInterval(0.5), e.quantileInterval(0.95), e.quantileInterval(0.99)
		within.Judged = e.quantileInterval(e.entries[e.entry].percentile)
	}
	return within
}
