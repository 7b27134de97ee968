package sim

import "headroom/planner"

// Exposure is the memory-bandwidth pressure that a workload's running replicas met.
type Exposure struct {
	Seconds   float64 // replica-seconds
	BySource  [planner.SourceCount]Spread
	MeanSpeed float64 // that its sensitivity left it
	LowSpeed  float64 // the least, first at this time and on this host
	LowAt     float64
	LowHost   int
}

// Spread is replica-seconds by pressure, in equal bins that widen to hold the most.
type Spread struct {
	Width float64 // GB/s
	Most  float64
	Bins  [512]Bin
}

// Bin is the time spent in one range of pressure.
type Bin struct{ Seconds, Sum float64 }

func (s *Spread) add(pressure, seconds float64) {
	for s.Width = max(s.Width, 1.0/1024); pressure >= s.Width*float64(len(s.Bins)); s.Width *= 2 {
		narrow := s.Bins
		clear(s.Bins[:])
		for i, b := range narrow {
			s.Bins[i/2].Seconds += b.Seconds
			s.Bins[i/2].Sum += b.Sum
		}
	}
	b := &s.Bins[int(pressure/s.Width)]
	b.Seconds, b.Sum, s.Most = b.Seconds+seconds, b.Sum+pressure*seconds, max(s.Most, pressure)
}

// Quantile is the pressure that a share of the time stays within, to the width of a bin.
func (s *Spread) Quantile(share float64) float64 {
	var left float64
	for _, b := range s.Bins {
		left += share * b.Seconds
	}
	for _, b := range s.Bins {
		if left -= b.Seconds; left <= 0 && b.Seconds > 0 {
			return b.Sum / b.Seconds
		}
	}
	return s.Most
}

// meter adds up the exposure of the probed workload.
type meter struct {
	Exposure
	workload int32
	since    []float64   // by host: when it last changed
	replicas []int32     // how many of the workload's it has
	held     [][]exposed // and what they have felt since
}

// exposed is replicas that feel the same. On one host all do, unless they are VMs with tasks of their own.
type exposed struct {
	felt            pressure
	replicas, speed float64
}

func (e *engine) startMeter(probe *Probe) {
	if probe != nil && e.workloads[probe.Workload].Sensitivity != planner.None {
		e.meter = &meter{Exposure{LowSpeed: never}, int32(probe.Workload), make([]float64, len(e.hosts)), make([]int32, len(e.hosts)), make([][]exposed, len(e.hosts))}
	}
}

// expose reads the pressure on a host that has just been shared.
func (e *engine) expose(index int32) {
	m, w := e.meter, &e.workers[0]
	if m.replicas[index] == 0 && len(m.held[index]) == 0 {
		return
	}
	h := &e.hosts[index]
	m.settle(int(index), e.now)
	held := m.held[h.index][:0]
	for i := range h.residents {
		if h.residents[i].workload != m.workload {
			continue
		}
		if len(held) == 0 {
			flow, watts := h.flow, h.gpuWatts // looking must change nothing
			e.divide(h, w)
			h.flow, h.gpuWatts = flow, watts
		} else if !w.seats[i].varies {
			held[0].replicas++
			continue
		}
		x := exposed{replicas: 1, speed: w.seats[i].factor}
		for source := range planner.SourceCount {
			x.felt[source] = max(0, w.pressure.felt(&w.seats[i], source))
		}
		held = append(held, x)
	}
	m.held[h.index] = held
}

func (m *meter) settle(host int, now float64) {
	since := m.since[host]
	if m.since[host] = now; now == since {
		return
	}
	for _, x := range m.held[host] {
		seconds := x.replicas * (now - since)
		m.Seconds, m.MeanSpeed = m.Seconds+seconds, m.MeanSpeed+x.speed*seconds
		for source, felt := range x.felt {
			m.BySource[source].add(felt, seconds)
		}
		if x.speed < m.LowSpeed || x.speed == m.LowSpeed && (since < m.LowAt || since == m.LowAt && host < m.LowHost) {
			m.LowSpeed, m.LowAt, m.LowHost = x.speed, since, host
		}
	}
}

// exposure closes the meter. It is nil unless the probed workload has a sensitivity.
func (e *engine) exposure() *Exposure {
	m := e.meter
	if m == nil {
		return nil
	}
	for host := range m.held {
		m.settle(host, e.horizon)
	}
	exposure := m.Exposure
	if exposure.Seconds > 0 {
		exposure.MeanSpeed /= exposure.Seconds
	}
	return &exposure
}
