package planner

import (
	"slices"
	"strings"
)

// Margin is what a pool keeps in hand in the answer to a question. No replay depends on it.
type Margin struct {
	Tolerate       Spread // the kind of domain whose loss it must survive
	MaxUtilization Ratio
}

var losses = append([]string{"none"}, spreads[ByRack:]...)

var marginFields = []field[Pool]{
	declare(Column{Name: "tolerate", Default: "host", Help: "The loss that the pool must survive at its peak to count as safe."},
		choice[Spread](losses), func(p *Pool) *Spread { return &p.Tolerate }),
	declare(Column{Name: "max_utilization", Default: "80%", Aliases: []string{"max_utilisation"}, Help: "To count as safe, the most of the pool's real CPU that the online tiers may want."},
		ratio(0.01, maxRatio), func(p *Pool) *Ratio { return &p.MaxUtilization }),
}

// NeedsPlace reports whether the workload is harmed by having no host for a while. Batch work just queues.
func (w *Workload) NeedsPlace() bool { return w.HasSLA() || !w.IsTask() }

// TooManySlow reports whether more of the running replicas are slow than the SLA could allow for good.
func (w *Workload) TooManySlow(slow, running int) bool {
	return float64(slow) > (1-w.SLATarget)*float64(running)*(1+1e-9)
}

// Domain is the hosts that fail together: one host, a rack or a zone.
type Domain struct {
	Name  string // blank for the hosts that name no rack or zone, which count as one
	Hosts []HostRange
}

// Domains lists the hosts, racks or zones, in the order of the inventory.
func (p *Plan) Domains(by Spread) []Domain {
	var domains []Domain
	named := map[string]int{}
	for i := range p.HostRows {
		row := &p.HostRows[i]
		if by == ByHost {
			for n := range row.Count {
				domains = append(domains, Domain{row.HostName(n), []HostRange{{row.First + n, 1}}})
			}
		} else if name := by.Domain(row, 0); row.Count > 0 {
			if _, known := named[name]; !known {
				named[name], domains = len(domains), append(domains, Domain{Name: name})
			}
			d := &domains[named[name]]
			d.Hosts = append(d.Hosts, HostRange{row.First, row.Count})
		}
	}
	return domains
}

// Loss is the changes that lose a domain for good at a time, written as a cell.
func (p *Plan) Loss(by Spread, d Domain, at string) []Change {
	hosts := ListItem(d.Name)
	if by != ByHost {
		hosts = by.String() + "=" + d.Name
		if picked, _ := p.inventory.pick(hosts); countHosts(picked) != countHosts(d.Hosts) { // no selector can spell it
			var rows []string
			for _, r := range d.Hosts {
				rows = append(rows, ListItem(p.HostRow(r.First).Name))
			}
			hosts = strings.Join(rows, "|")
		}
	}
	name := UnusedName("loss", func(name string) bool {
		return slices.ContainsFunc(p.Events, func(e Event) bool { return e.Name == name })
	})
	return NewRow(Events, name, [2]string{"hosts", hosts}, [2]string{"time", at})
}

func countHosts(ranges []HostRange) (n int) {
	for _, r := range ranges {
		n += r.Count
	}
	return n
}

// Count is how many hosts the domain has.
func (d Domain) Count() int { return countHosts(d.Hosts) }

// Loss names the kind of domain as the column tolerate does.
func (s Spread) Loss() string { return losses[s] }

// LargestLoss is, kind by kind, the most of a pool's inventory that lies in one of the domains whose loss it must survive.
func (p *Plan) LargestLoss(pool int) Amounts {
	tally := p.NewLossTally()
	for i := range p.HostRows {
		tally.Add(&p.HostRows[i], p.HostRows[i].Count)
	}
	return tally.Largest(pool)
}

// LossTally counts hosts by the domains whose loss their pools must survive.
type LossTally struct {
	plan  *Plan
	pools []map[lossDomain]*heldHosts
}

// lossDomain is a rack, a zone, or any one host of a size.
type lossDomain struct {
	name string
	each Amounts
}

type heldHosts struct {
	count    int
	capacity Amounts
}

// NewLossTally starts with no hosts.
func (p *Plan) NewLossTally() *LossTally {
	return &LossTally{p, make([]map[lossDomain]*heldHosts, len(p.Pools))}
}

// Add counts in some hosts of a row, or with a negative number takes them out.
func (t *LossTally) Add(row *HostRow, hosts int) {
	by, domain := t.plan.Pools[row.Pool].Tolerate, lossDomain{each: row.Capacity}
	if by == NoSpread {
		return
	} else if by != ByHost {
		domain = lossDomain{name: by.Domain(row, 0)}
	}
	if t.pools[row.Pool] == nil {
		t.pools[row.Pool] = map[lossDomain]*heldHosts{}
	}
	held := t.pools[row.Pool][domain]
	if held == nil {
		held = &heldHosts{capacity: domain.each}
		t.pools[row.Pool][domain] = held
	}
	if held.count += hosts; by != ByHost {
		held.capacity.Add(&row.Capacity, int64(hosts))
	}
}

// Largest is, kind by kind, the most that one of a pool's domains holds.
func (t *LossTally) Largest(pool int) (largest Amounts) {
	for _, held := range t.pools[pool] {
		for k := 0; held.count > 0 && k < len(largest); k++ {
			largest[k] = max(largest[k], held.capacity[k])
		}
	}
	return largest
}
