package sim

import (
	"headroom/planner"
)

// Slowdown is what slows a replica most.
type Slowdown uint8

// The causes of slowness. With all but Throttled and GPUProfile, a neighbour usually shares the blame.
const (
	NotSlow Slowdown = iota
	Throttled
	CPUContention
	NetworkContention
	GPUContention
	MemoryBandwidth
	GPUBandwidth
	GPUProfile
	Suppressed
	slowdownCount
)

func (s Slowdown) String() string {
	return [slowdownCount]string{"", "held to its own CPU cap", "CPU contention", "network contention", "GPU contention", "memory bandwidth", "GPU memory bandwidth", "held to its GPU profile", "CPU taken back for online work"}[s]
}

// culprit packs a slowdown with the neighbouring workload that took most of the resource.
type culprit uint32

const noNeighbour = -1

func culpritOf(s Slowdown, neighbour int32) culprit { return culprit(neighbour+1)<<4 | culprit(s) }
func (c culprit) slowdown() Slowdown                { return Slowdown(c & 15) }
func (c culprit) neighbour() int32                  { return int32(c>>4) - 1 }

// inquiry finds the culprits on one host.
type inquiry struct {
	*engine
	host     *host
	seats    []seat
	pressure *pressure
	amounts  []float64 // scratch, by seat
	// The two largest users of CPU, then of bandwidth from each source; found once for all the slow.
	largest [1 + planner.SourceCount]rivals
}

// rivals is the workload of the largest user of something, and that of the largest of any other.
type rivals struct {
	known    int
	workload [2]int32
}

func (e *engine) inquire(h *host, w *worker) inquiry {
	return inquiry{engine: e, host: h, seats: w.seats, pressure: &w.pressure, amounts: w.draws[:len(w.seats)]}
}

// rival returns the other workload whose replica takes most of something.
func (q *inquiry) rival(r *rivals, of int, taken func(i int, s *seat) float64) int32 {
	own, except := q.host.residents[of].workload, int32(noNeighbour)
	for rank := range r.workload {
		if r.known == rank {
			for i := range q.seats {
				q.amounts[i] = taken(i, &q.seats[i])
			}
			r.known, r.workload[rank] = rank+1, largestOf(q.host.residents, q.amounts, except)
		}
		if except = r.workload[rank]; except != own {
			break
		}
	}
	return except
}

// largestOf returns the workload, other than one, whose resident has the largest amount; of equals, the first.
func largestOf(residents []resident, amounts []float64, except int32) int32 {
	var most int64
	largest := int32(noNeighbour)
	for i := range residents[:len(amounts)] {
		workload := residents[i].workload
		amount := ordered(amounts[i]) * int64(oneIf(workload != except))
		if amount > most {
			largest = workload
		}
		most = max(most, amount)
	}
	return largest
}

// culprit names what slows a seat most: the smallest of the factors of its speed.
func (q *inquiry) culprit(of int) culprit {
	s := &q.seats[of]
	ask := min(s.wanted, s.cpuCap)
	factors := [slowdownCount]float64{
		Throttled: ratio(ask, s.wanted), CPUContention: ratio(s.cpu, ask), NetworkContention: s.networkShare,
		GPUContention: s.gpuShare, MemoryBandwidth: s.factor, GPUBandwidth: s.gpuFactor,
	}
	worst := Throttled
	for cause := CPUContention; cause <= GPUBandwidth; cause++ {
		if factors[cause] < factors[worst] {
			worst = cause
		}
	}
	if worst == CPUContention && q.host.reclaimer != nil && s.tier == planner.Offline {
		worst = Suppressed
	}
	if s.ownGPULimits>>worst&1 != 0 {
		worst = GPUProfile
	}
	return culpritOf(worst, q.neighbour(of, worst))
}

func (q *inquiry) neighbour(of int, cause Slowdown) int32 {
	switch cause {
	case CPUContention:
		return q.rival(&q.largest[0], of, func(_ int, s *seat) float64 {
			if s.pinned {
				return s.cpuCap
			}
			return s.cpu
		})
	case Suppressed:
		return q.rival(&rivals{}, of, func(_ int, s *seat) float64 { return s.onlineCPU() })
	case MemoryBandwidth:
		source := q.worstSource(&q.seats[of])
		return q.rival(&q.largest[1+source], of, func(_ int, s *seat) float64 {
			return s.draw * s.drawsAs[source]
		})
	case NetworkContention:
		return q.rival(&rivals{}, of, func(_ int, s *seat) float64 { return s.networkWanted * s.networkShare })
	case GPUContention, GPUBandwidth:
		devices := q.host.stays[of].devices
		return q.rival(&rivals{}, of, func(i int, s *seat) float64 {
			if s.gpuWeight == 0 || q.host.stays[i].devices&devices == 0 {
				return 0
			}
			if cause == GPUBandwidth {
				return s.gpuBandwidth * q.loadFor(forGPU, s.demand, s.load)
			}
			return s.gpu * q.loadFor(forGPU, s.demand, s.load) * s.gpuShare
		})
	}
	return noNeighbour
}

func (q *inquiry) worstSource(s *seat) planner.Source {
	worst := &s.responses[0] // it has one, since bandwidth slows it
	for i := range s.responses[1:] {
		if r := &s.responses[i+1]; r.At(q.pressure.felt(s, r.source)) < worst.At(q.pressure.felt(s, worst.source)) {
			worst = r
		}
	}
	return worst.source
}
