package chance

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/planner"
)

const (
	year           = 365.25 * 86400
	changesAnEvent = 4
	// A run that expects more failures than this begins them together, at about this many times if repairs are long enough.
	mostEvents = 24
)

// outages is the failures of a plan's hosts, racks and zones, each a Poisson process.
type outages struct {
	plan            *planner.Plan
	horizon, repair float64
	sources         []source
	expected        float64 // failures in a run
	slot            float64 // seconds; 0 if every failure has its own time
}

// source is the domains of one kind, which all fail as often.
type source struct {
	perSecond float64 // of them all
	domains   int
	name      func(domain int) string // as a part of an event's hosts
}

func newOutages(plan *planner.Plan, odds Odds) outages {
	o := outages{plan: plan, horizon: plan.Settings.Horizon.Seconds(), repair: odds.Repair}
	var hosts []int
	racks, zones := map[string][]string{}, map[string][]string{}
	for i := range plan.HostRows {
		if row := &plan.HostRows[i]; row.Count > 0 && row.State.Up() {
			for n := range row.Count {
				hosts = append(hosts, row.First+n)
			}
			rack, zone := planner.ByRack.Domain(row, 0), planner.ByZone.Domain(row, 0)
			racks[rack], zones[zone] = append(racks[rack], planner.ListItem(row.Name)), append(zones[zone], planner.ListItem(row.Name))
		}
	}
	o.add(odds.HostFailures, len(hosts), func(i int) string { return planner.ListItem(plan.HostName(hosts[i])) })
	o.addNamed(odds.RackFailures, racks)
	o.addNamed(odds.ZoneFailures, zones)
	// A slot that divides the repair time leaves the number of hosts that are down at any moment as likely as it was.
	if o.expected > mostEvents {
		o.slot = o.repair / max(1, math.Floor(mostEvents*o.repair/o.horizon))
	}
	return o
}

func (o *outages) add(perYear float64, domains int, name func(int) string) {
	if perSecond := perYear * float64(domains) / year; perSecond > 0 {
		o.sources, o.expected = append(o.sources, source{perSecond, domains, name}), o.expected+perSecond*o.horizon
	}
}

// addNamed leaves out the hosts that name no rack or zone, since nothing says that they fail together.
func (o *outages) addNamed(perYear float64, rows map[string][]string) {
	delete(rows, "")
	names := slices.Sorted(maps.Keys(rows))
	o.add(perYear, len(names), func(i int) string { return strings.Join(rows[names[i]], "|") })
}

// events is a number of events that few runs pass.
func (o *outages) events() float64 {
	events := math.Ceil(o.expected + 4*math.Sqrt(o.expected))
	if o.slot > 0 {
		return min(events, math.Ceil(o.horizon/o.slot))
	}
	return events
}

func (o *outages) likelyChanges() int { return 1 + changesAnEvent*int(min(o.events(), mostChanges)) }

// TooMany reports whether a run would hold more outages than can be replayed in good time.
func (m *Model) TooMany() bool { return m.outages.events() > 2500 || m.outages.expected > 1e6 }

func (o *outages) draw(random *rand.Rand) (changes []planner.Change, failures int) {
	span, phase := o.horizon, 0.0
	if o.slot > 0 { // the slots begin at any time of day, and each holds one slot's worth of failures
		phase = random.Float64() * o.slot
		span = math.Ceil((o.horizon-phase)/o.slot) * o.slot
	}
	down := map[float64][]string{}
	for _, s := range o.sources {
		for at := random.ExpFloat64() / s.perSecond; at < span; at += random.ExpFloat64() / s.perSecond {
			begins := at
			if o.slot > 0 {
				begins = phase + math.Floor(at/o.slot)*o.slot
			}
			if o.horizon >= 3600 {
				begins = math.Floor(begins)
			}
			down[begins], failures = append(down[begins], s.name(random.IntN(s.domains))), failures+1
		}
	}
	if failures == 0 {
		return nil, 0
	}
	taken := map[string]bool{}
	for _, e := range o.plan.Events {
		taken[e.Name] = true
	}
	// Left to itself, the horizon would follow the last outage.
	changes = append(changes, planner.SetCell(planner.SettingsTable, "value", planner.SpanCell(o.plan.Settings.Horizon), "horizon"))
	for i, at := range slices.Sorted(maps.Keys(down)) {
		name, until := planner.UnusedName("failure"+strconv.Itoa(i+1), func(name string) bool { return taken[name] }), ""
		if at+o.repair < o.horizon {
			until = timeCell(at + o.repair)
		}
		changes = append(changes, planner.NewRow(planner.Events, name, [2]string{"hosts", strings.Join(down[at], "|")}, [2]string{"time", timeCell(at)}, [2]string{"until", until})...)
	}
	return changes, failures
}

func timeCell(seconds float64) string {
	return planner.SpanCell(time.Duration(seconds*1e3) * time.Millisecond)
}
