package sim

import (
	"cmp"
	"slices"
)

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

func (b blame) hash() uint64 {
	const golden = 0x9e3779b97f4a7c15
	return (uint64(b.workload)<<32 | uint64(b.culprit)) * golden >> 40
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
	for i := b.hash(); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; slot.blame == b || slot.culprit == 0 {
			t.used += oneIf(slot.culprit == 0)
			slot.blame, slot.seconds = b, slot.seconds+seconds
			return
		}
	}
}

// accuse is [engine.setCulprit] for a worker, which leaves the ledgers for later.
func (e *engine) accuse(h *host, w *worker, seat int32, c culprit) {
	r := &h.residents[seat]
	if c == r.culprit {
		return
	}
	if r.culprit == 0 {
		w.slowed = append(w.slowed, slowDelta{r.workload, 1})
	} else if c == 0 {
		w.slowed = append(w.slowed, slowDelta{r.workload, -1})
	}
	w.spells = append(w.spells, e.setCulprit(h, int(seat), c))
}

// spell is a time for which a replica had one culprit, or none.
type spell struct {
	blamed
	host *host
}

// setCulprit ends a resident's spell, which the caller must file, and opens the next.
func (e *engine) setCulprit(h *host, seat int, c culprit) spell {
	r, since := &h.residents[seat], &h.stays[seat].slowSince
	ended := spell{blamed{blame{r.workload, r.culprit}, e.now - *since}, h}
	r.culprit, *since = c, e.now
	return ended
}

func (s spell) file() {
	if s.culprit != 0 {
		s.host.blames.add(s.blame, s.seconds)
		s.host.history.slow += s.seconds
	}
}

// fileSpells reads the spells' places first, so that they all come from memory at once.
func (w *worker) fileSpells() {
	for _, s := range w.spells {
		if slots := s.host.blames.slots; len(slots) > 0 {
			w.fetched += byte(slots[s.hash()&uint64(len(slots)-1)].culprit)
		}
	}
	for _, s := range w.spells {
		s.file()
	}
	w.spells = w.spells[:0]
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
			e.setCulprit(&e.hosts[i], seat, 0).file()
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
