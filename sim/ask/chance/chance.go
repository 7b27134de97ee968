// Package chance draws what might befall a plan: outages, and a load other than the planned one. A draw
// is a what-if, so that anyone can replay it, and depends on nothing but the plan, the odds and its number.
package chance

import (
	"encoding/binary"
	"math/rand/v2"

	"headroom/planner"
)

// Odds says how likely things are to differ from the plan.
type Odds struct {
	Seed int `json:"seed"`

	HostFailures float64 `json:"host_failures" doc:"Of each host, in a year."`
	RackFailures float64 `json:"rack_failures" doc:"Of each named rack, in a year."`
	ZoneFailures float64 `json:"zone_failures" doc:"Of each named zone, in a year."`
	Repair       float64 `json:"repair_s"`

	Varies   string  `json:"varies" enum:"replicas,use,load"`
	Together float64 `json:"together" doc:"One run in six is more than this share above the plan, in all workloads at once."`
	Apart    float64 `json:"apart" doc:"The same for each workload by itself, on top of that."`
}

// A page holds a what-if of 200 changes. Draws aim to leave a few of them to the planner.
const mostChanges = 190

// Model is some odds fitted to a plan.
type Model struct {
	plan    *planner.Plan
	odds    Odds
	outages outages
	load    load
}

// New prepares to draw.
func New(plan *planner.Plan, odds Odds) *Model {
	m := &Model{plan: plan, odds: odds, outages: newOutages(plan, odds)}
	m.load = newLoad(plan, odds, mostChanges-m.outages.likelyChanges())
	return m
}

// Shortcuts says how draws are simplified to stay short.
type Shortcuts struct {
	Slot   float64 `json:"slot_s" doc:"Outages begin together, this far apart; 0 if each has its own time."`
	Groups int     `json:"groups" doc:"Workloads vary apart in this many groups; 0 if each does by itself."`
}

// Shortcuts returns those that the plan's size calls for.
func (m *Model) Shortcuts() Shortcuts {
	s := Shortcuts{Slot: m.outages.slot}
	if m.load.grouped {
		s.Groups = m.load.groups
	}
	return s
}

// Draw is one run's luck.
type Draw struct {
	Changes []string
	Load    float64 // the factor that all workloads share
	Outages int
}

// Draw draws a run. Load and outages have streams of their own, so that other odds for one leave the other as it was.
func (m *Model) Draw(run int) Draw {
	stream := func(purpose byte) *rand.Rand {
		seed := [32]byte{16: purpose}
		binary.LittleEndian.PutUint64(seed[:], uint64(m.odds.Seed))
		binary.LittleEndian.PutUint64(seed[8:], uint64(run))
		return rand.New(rand.NewChaCha8(seed))
	}
	scaled, load := m.load.draw(stream('l'))
	events, outages := m.outages.draw(stream('o'))
	return Draw{planner.Written(append(scaled, events...)...), load, outages}
}
