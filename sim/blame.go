package sim

import (
	"cmp"
	"slices"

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
	// The two largest users of CPU, then of bandwidth from each source; found once for all the slow.
	largest [1 + planner.SourceCount]rivals
}

// rivals is the workload of the largest user of something, and that of the largest of any other.
type rivals struct {
	known    int
	workload [2]int32
}

// rival returns the other workload whose replica takes most of something; of equals, the first.
func (q *inquiry) rival(r *rivals, of int, taken func(i int, s *seat) float64) int32 {
	own, except := q.host.residents[of].workload, int32(noNeighbour)
	for rank := range r.workload {
		if r.known == rank {
			var most int64
			largest := int32(noNeighbour)
			for i, resident := range q.host.residents[:len(q.seats)] {
				amount := ordered(taken(i, &q.seats[i])) * int64(oneIf(resident.workload != except))
				if amount > most {
					largest = resident.workload
				}
				most = max(most, amount)
			}
			r.known, r.workload[rank] = rank+1, largest
		}
		if except = r.workload[rank]; except != own {
			break
		}
	}
	return except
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
		devices := q.replicas[q.host.residents[of].replica].devices
		return q.rival(&rivals{}, of, func(i int, s *seat) float64 {
			if s.gpuWeight == 0 || q.replicas[q.host.residents[i].replica].devices&devices == 0 {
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

// blame is a workload that was slow, and why.
type blame struct {
	workload int32
	culprit  culprit
}

// blames is a host's replica-seconds by blame, in a hash table with open addressing. A sweep finds
// it out of the cache, where a map would miss four times for this one.
type blames struct {
	slots []blamed // vacant where the culprit is 0
	used  int
}

type blamed struct {
	blame
	seconds float64
}

func (t *blames) add(b blame, seconds float64) {
	if 4*t.used >= 3*len(t.slots) {
		old := t.slots
		*t = blames{slots: make([]blamed, max(8, 2*len(old)))}
		for _, slot := range old {
			if slot.culprit != 0 {
				t.add(slot.blame, slot.seconds)
			}
		}
	}
	const golden = 0x9e3779b97f4a7c15
	for i := (uint64(b.workload)<<32 | uint64(b.culprit)) * golden >> 40; ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; slot.blame == b || slot.culprit == 0 {
			t.used += oneIf(slot.culprit == 0)
			slot.blame, slot.seconds = b, slot.seconds+seconds
			return
		}
	}
}

// setCulprit closes a resident's spell of slowness, and opens the next unless the culprit is 0.
func (e *engine) setCulprit(h *host, seat int, c culprit) {
	r, now := &h.residents[seat], e.now
	since := &e.replicas[r.replica].slowSince
	if r.culprit != 0 {
		h.blames.add(blame{r.workload, r.culprit}, now-*since)
		h.history.slow += now - *since
	}
	r.culprit, *since = c, now
}

// A workload on hundreds of hosts has hundreds of neighbours. Beyond these they are summed by cause.
const neighboursNamed = 6

// charged is a blame, with its host.
type charged struct {
	seconds float64
	culprit culprit
	host    int32
}

// blamesByWorkload closes every spell, and gathers the hosts' blames.
func (e *engine) blamesByWorkload() lists[charged] {
	for i := range e.hosts {
		for seat := range e.hosts[i].residents {
			e.setCulprit(&e.hosts[i], seat, 0)
		}
	}
	return gather(len(e.workloads), func(add func(int32, charged)) {
		for i := range e.hosts {
			for _, b := range e.hosts[i].blames.slots {
				if b.culprit != 0 {
					add(b.workload, charged{b.seconds, b.culprit, int32(i)})
				}
			}
		}
	})
}

// slowCauses sums one workload's blames by culprit.
func (e *engine) slowCauses(blames []charged) []Cause {
	slices.SortFunc(blames, func(a, b charged) int {
		return cmp.Compare(int64(a.culprit)<<32|int64(a.host), int64(b.culprit)<<32|int64(b.host))
	})
	var sums []charged
	var longest float64
	for _, b := range blames {
		if len(sums) == 0 || sums[len(sums)-1].culprit != b.culprit {
			sums, longest = append(sums, charged{culprit: b.culprit}), 0
		}
		sum := &sums[len(sums)-1]
		if sum.seconds += b.seconds; b.seconds > longest {
			sum.host, longest = b.host, b.seconds
		}
	}
	slices.SortStableFunc(sums, func(a, b charged) int { return cmp.Compare(b.seconds, a.seconds) })
	var causes []Cause
	var rest [slowdownCount]float64
	for i, sum := range sums {
		if slowdown := sum.culprit.slowdown(); i >= neighboursNamed {
			rest[slowdown] += sum.seconds
		} else if sum.seconds > instant {
			cause := Cause{Reason: slowdown.String(), Slowdown: slowdown, Host: e.hostName(sum.host), Seconds: sum.seconds}
			if neighbour := sum.culprit.neighbour(); neighbour != noNeighbour {
				cause.Neighbour = e.workloads[neighbour].Name
			}
			causes = append(causes, cause)
		}
	}
	for slowdown, seconds := range rest {
		if seconds > instant {
			causes = append(causes, Cause{Reason: Slowdown(slowdown).String(), Slowdown: Slowdown(slowdown), Seconds: seconds})
		}
	}
	return causes
}
