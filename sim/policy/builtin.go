package policy

import (
	"math"

	"headroom/planner"
)

// leastLoaded takes the host whose CPU is least busy at present. Among idle hosts, such as those of
// services whose traffic has yet to start, it takes the least sold.
type leastLoaded struct{}

func (leastLoaded) Score(h *Host, _ *Replica) Score {
	return Score{
		-settled(h.CPUWanted / float64(h.Row.Capacity[planner.CPU])),
		-float64(h.Sold[planner.CPU]) / float64(h.Sellable[planner.CPU]),
	}
}

func (leastLoaded) Reads(Replica) Replica { return Replica{} }
func (leastLoaded) Live() bool            { return true }

// careful is what the interference-aware policies share: nobody is pushed past their tolerance.
type careful struct{}

func (careful) Admits(h *Host, r *Replica) bool { return h.Tolerable(r) }

func (careful) Reads(r Replica) Replica {
	r.Request, r.Tier = planner.Amounts{}, min(r.Tier, planner.Online)
	return r
}

func (careful) MostDraw(h *Host, tier planner.Tier) float64 { return h.Bears(tier) }

// bubbleUp takes a host where nobody has a tolerance, or else the one that leaves the slowest such
// resident fastest.
type bubbleUp struct{ careful }

func (bubbleUp) Score(h *Host, r *Replica) Score {
	slowest, guarded := h.SlowestResident(r)
	return Score{oneIf(!guarded), settled(slowest), -ownLoss(h, r)}
}

func (b bubbleUp) Ceiling(h *Host) Score { return b.Score(h, nobody) }

// ownLoss is the speed that a replica would lose to a host's residents.
func ownLoss(h *Host, r *Replica) float64 {
	return settled(r.SpeedUnder(Pressure{}) - r.SpeedUnder(h.Pressure))
}

// paragon takes the fastest kind of host, and of those the tightest fit: the least of
// (what the host tolerates − what the replica causes) + (what the replica tolerates − what the host
// causes). The replica's two terms are the same on every host, so they are left out.
type paragon struct{ careful }

func (paragon) Score(h *Host, r *Replica) Score { return tightness(h, h.Bears(r.Tier)) }

func (paragon) Ceiling(h *Host) Score {
	return tightness(h, min(h.Bears(planner.Offline), h.Bears(planner.Online)))
}

func tightness(h *Host, bears float64) Score {
	if math.IsInf(bears, 1) {
		return Score{h.Row.Speed, -math.MaxFloat64, settledDraw(h.Pressure.Total())}
	}
	return Score{h.Row.Speed, settledDraw(h.Pressure.Total() - bears), settledDraw(h.Pressure.Total())}
}

// settledDraw is coarser than settled. A pressure sums the rounding of many draws, and what a host
// bears carries the leeway of a tolerance, divided by a slope.
func settledDraw(gbps float64) float64 { return settled(gbps / (1 << 14)) }

// cooper makes a stable matching between an instant's waiters and the co-runners on each host, in
// rounds in which a host takes one. Everyone prefers a co-runner that draws less, so deferred
// acceptance ends where letting the lightest waiter choose first does; see [LightestFirst].
type cooper struct{ careful }

func (cooper) Score(h *Host, r *Replica) Score {
	return Score{-float64(h.Arrivals), -ownLoss(h, r), -settledDraw(h.Pressure.Total())}
}

func (c cooper) Ceiling(h *Host) Score { return c.Score(h, nobody) }
func (cooper) Live() bool              { return true }
