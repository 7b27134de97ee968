package sim

import (
	"math"
	"slices"

	"headroom/planner"
)

// Margin is how close a pool comes to its limits. Where taints reserve some of its hosts, its utilization and
// its fullness are those of the others if they are higher. See [planner.Plan.ReservedRows].
type Margin struct {
	Utilization   float64 // the most CPU that the online tiers want ÷ capacity
	UtilizationAt float64
	OfOpenHosts   bool    // that utilization is
	OnlineWant    float64 // the most that they want, in millicores
	// Peaks holds the moments at which a loss would hurt most: when work that needs a place has bought
	// the most, and any at which the load, or what it has bought of some kind, is clearly higher.
	Peaks   []float64
	Needed  planner.Amounts // the most that such work is charged
	Fullest [planner.KindCount]Fullness
}

// Fullness is one kind of a pool at one moment. Its amounts are plain requests.
type Fullness struct {
	Shared   int64
	Owned    int64 // pinned cores, whole GPUs and profiles, which are never oversold
	Capacity int64
	At       float64
	// OfOpenHosts says that the reserved hosts are left out.
	OfOpenHosts bool
}

// Ratio is sold ÷ capacity, at the oversell ratio that would just sell it all.
func (f Fullness) Ratio() float64 {
	if f.Shared+f.Owned <= f.Capacity || f.Owned >= f.Capacity {
		return float64(f.Shared+f.Owned) / float64(max(1, f.Capacity))
	}
	return float64(f.Shared) / float64(f.Capacity-f.Owned)
}

// margins follows the pools' margins. Hosts are summed only when they could set a new peak.
type margins struct {
	pools  []poolMargin
	hosts  []hostMargin
	resold markSet // hosts that a replica has come to or left
	moved  markSet // pools that have changed since they were last weighed
}

type holdings struct{ shared, owned, needed, capacity planner.Amounts }

func (a *holdings) add(b *holdings, times int64) {
	a.shared.Add(&b.shared, times)
	a.owned.Add(&b.owned, times)
	a.needed.Add(&b.needed, times)
	a.capacity.Add(&b.capacity, times)
}

type hostMargin struct {
	holdings
	want     float64
	state    planner.HostState
	stale    bool
	reserved bool
}

type poolMargin struct {
	Margin
	holdings
	want         float64
	staleHosts   []int32
	reserved     holdings // the part on such hosts
	reservedWant float64

	mostSold, mostLoad burden
	ofKind             [planner.KindCount]struct{ share, amount burden } // when each is highest
}

// burden is what a pool has to carry at one moment.
type burden struct {
	at, sold, load   float64 // the last two as shares
	bought, sellable planner.Amounts
}

func (s *burden) share(k int) float64 { return float64(s.bought[k]) / float64(max(1, s.sellable[k])) }

func (e *engine) startMargins() {
	e.margins = &margins{pools: make([]poolMargin, len(e.pools)), hosts: make([]hostMargin, len(e.hosts)), resold: newMarkSet(len(e.hosts)), moved: newMarkSet(len(e.pools))}
	for i, reserved := range e.plan.ReservedRows() {
		for row, n := &e.plan.HostRows[i], 0; reserved && n < row.Count; n++ {
			e.margins.hosts[row.First+n].reserved = true
			e.margins.resold.add(int32(row.First + n))
		}
	}
}

// reshared notes a host whose flow may have changed.
func (m *margins) reshared(h *host) {
	p, own := &m.pools[h.pool.index], &m.hosts[h.index]
	if m.moved.add(h.pool.index); !own.stale {
		own.stale, p.staleHosts = true, append(p.staleHosts, h.index)
	}
	if own.state != h.state {
		m.resold.add(h.index)
	}
}

// Times of a loss are written in milliseconds, so a shorter state cannot be aimed at.
const shortestPeak = 0.004

// weighMargins takes in the state that lasts until next.
func (e *engine) weighMargins(next float64) {
	m, lasts := e.margins, min(next, e.horizon)-e.now
	if m == nil || lasts < shortestPeak {
		return
	}
	for _, index := range m.resold.list {
		h, own := &e.hosts[index], &m.hosts[index]
		p := &m.pools[h.pool.index]
		change := e.holdingsOn(h)
		change.add(&own.holdings, -1)
		own.add(&change, 1)
		if p.add(&change, 1); own.reserved {
			p.reserved.add(&change, 1)
		}
		own.state = h.state
	}
	for _, index := range m.moved.list {
		e.weighUtilization(&e.pools[index], &m.pools[index])
		m.pools[index].weighPeaks(&e.pools[index], e.now, math.Round(1e3*(e.now+min(1, lasts/2)))/1e3)
	}
	m.resold.clear()
	m.moved.clear()
}

func (e *engine) holdingsOn(h *host) (held holdings) {
	if h.state == planner.Active {
		held.capacity = h.row.Capacity
	}
	for i := 0; i < len(h.residents) && h.state == planner.Active; i++ {
		w := &e.workloads[h.residents[i].workload]
		for k, charge := range w.shape.charge {
			if planner.Kind(k) == planner.CPU && w.PinnedCPU || planner.Kind(k) == planner.GPU && (w.WholeGPUs() > 0 || w.GPUProfile != nil) {
				held.owned[k] += w.Request[k]
			} else {
				held.shared[k] += charge
			}
		}
		if w.NeedsPlace() {
			held.needed.Add(&w.shape.charge, 1)
		}
	}
	return held
}

func (e *engine) weighUtilization(p *pool, m *poolMargin) {
	capacity := float64(p.capacity[planner.CPU])
	open := capacity - float64(m.reserved.capacity[planner.CPU])
	if all := p.flow.wanted[planner.CPU]; all <= m.Utilization*open && all <= m.OnlineWant {
		return
	}
	for _, index := range m.staleHosts {
		h, own := &e.hosts[index], &e.margins.hosts[index]
		was := own.want
		m.want -= was
		own.want, own.stale = 0, false
		for i := range h.residents {
			d := &e.demandList[h.residents[i].demand]
			if d.varies {
				d = &e.machineOf(h.residents[i].replica).demand
			}
			if d.tier != planner.Offline {
				own.want += d.cpuWant(e.levels[d.curves[forLoad]], 1/h.speed)
			}
		}
		if m.want += own.want; own.reserved {
			m.reservedWant += own.want - was
		}
	}
	highest := peak{m.Utilization, m.UtilizationAt}
	if highest.offer(m.want, capacity, e.now); highest.value > m.Utilization {
		m.OfOpenHosts = false
	}
	if whole := highest.value; open < capacity && open > 0 {
		highest.offer(m.want-m.reservedWant, open, e.now)
		m.OfOpenHosts = m.OfOpenHosts || highest.value > whole
	}
	m.Utilization, m.UtilizationAt, m.OnlineWant, m.staleHosts = highest.value, highest.at, max(m.OnlineWant, m.want), m.staleHosts[:0]
}

func (m *poolMargin) weighPeaks(p *pool, now, within float64) {
	blocking := &m.needed
	if p.Preemption == planner.NoPreemption { // batch work does not make way
		blocking = &p.sales.Sold
	}
	s := burden{at: within, bought: *blocking, sellable: p.sales.Sellable}
	for k, capacity := range p.capacity {
		if capacity == 0 {
			continue
		}
		s.sold, s.load = max(s.sold, s.share(k)), s.load+p.flow.wanted[k]/float64(capacity)
		f, r := Fullness{m.shared[k], m.owned[k], capacity, now, false}, &m.reserved
		if open := (Fullness{f.Shared - r.shared[k], f.Owned - r.owned[k], capacity - r.capacity[k], now, true}); open.Capacity > 0 && open.Ratio() > f.Ratio() {
			f = open
		}
		if f.Ratio() > m.Fullest[k].Ratio() || m.Fullest[k].Capacity == 0 {
			m.Fullest[k] = f
		}
		m.Needed[k] = max(m.Needed[k], m.needed[k])
	}
	const wobble = 1e-9
	if most := &m.mostSold; s.sold > most.sold+wobble || s.sold > most.sold-wobble && s.load > most.load+wobble || most.at == 0 {
		*most = s
	}
	if s.load > m.mostLoad.load+wobble {
		m.mostLoad = s
	}
	for k := range m.ofKind {
		most := &m.ofKind[k]
		if s.share(k) > most.share.share(k) {
			most.share = s
		}
		if s.bought[k] > most.amount.bought[k] {
			most.amount = s
		}
	}
}

// peaks adds, to the moment when most is sold, those that it does not stand for.
func (m *poolMargin) peaks() []burden {
	peaks := []burden{m.mostSold}
	add := func(s burden, measure func(*burden) float64) {
		if !slices.ContainsFunc(peaks, func(known burden) bool { return measure(&known) >= 0.95*measure(&s) }) {
			peaks = append(peaks, s)
		}
	}
	add(m.mostLoad, func(s *burden) float64 { return s.load })
	for k, most := range m.ofKind {
		if most.share.share(k) > m.mostSold.sold/2 { // one full kind must not hide another's peak
			add(most.share, func(s *burden) float64 { return s.share(k) })
		}
		if most.amount.sellable[k] > m.mostSold.sellable[k] { // a delivery lowers the share, but can be lost
			add(most.amount, func(s *burden) float64 { return float64(s.bought[k]) })
		}
	}
	return peaks
}

func (e *engine) concludeMargins() (margins []Margin) {
	if e.margins == nil {
		return nil
	}
	// What a loss leads to must show within the horizon.
	latest := e.horizon - e.plan.Settings.RestartDelay.Seconds() - 1
	if latest <= 0 {
		latest = never
	}
	for _, p := range e.margins.pools {
		for _, s := range p.peaks() {
			p.Peaks = append(p.Peaks, min(s.at, latest))
		}
		margins = append(margins, p.Margin)
	}
	return margins
}
