package rvtools

import (
	"fmt"
	"math"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

type cluster struct {
	identity
	title      string // in the plan
	standalone bool   // it is one host outside any cluster
	described  bool   // by the vCluster tab
	drs, ha    bool
	hosts      []*host
	vms        []*vm
}

func (e *estate) readClusters() {
	named := map[string][]*cluster{}
	for _, c := range e.clusters {
		named[c.name] = append(named[c.name], c)
	}
	for r := range e.rows(vCluster) {
		found := false
		for _, c := range named[r.text(ownName)] {
			// The tab names no datacenter, so rows of one name go to the clusters in turn.
			if !found && !c.described && !c.standalone && c.agrees(identity{vCenter: r.vCenter()}) {
				behavior := folded(r.text(drsBehavior))
				found, c.described, c.ha = true, true, r.is(haEnabled, true)
				c.drs = r.is(drsEnabled, false) && (behavior == "" || behavior == "fullyautomated")
			}
		}
		if !found {
			e.Skip("cluster", "it has no host in vHost, or is listed twice", r.text(ownName))
		}
	}
}

// hundredths rounds up, so that what runs today fits.
func hundredths(x float64) float64 { return math.Ceil(100*x-1e-9) / 100 }

// ratios returns how far the cluster is oversold as a whole, and its fullest host.
func (c *cluster) ratios(kind int) (overall, fullest float64) {
	size := func(v *vm) float64 { return float64(v.size[kind]) }
	var capacity float64
	for _, h := range c.hosts {
		if h.isForSale() {
			capacity, fullest = capacity+float64(h.size[kind]), max(fullest, sum(h.vms, size)/float64(h.size[kind]))
		}
	}
	if capacity > 0 {
		overall = sum(c.vms, func(v *vm) float64 {
			if v.host != nil && !v.host.isForSale() {
				return 0
			}
			return size(v)
		}) / capacity
	}
	return overall, fullest
}

// usualThreshold is the default of rebalance_above, in percent.
const usualThreshold = 80

// threshold lies above the use of every host: DRS has left them as they are.
func (c *cluster) threshold() int64 {
	percent := int64(usualThreshold)
	for _, h := range c.hosts {
		for kind, capacity := range h.size {
			used := sum(h.vms, func(v *vm) float64 {
				if v.use[kind] == unknown {
					return float64(v.size[kind])
				}
				return v.use[kind]
			})
			percent = max(percent, int64(100*used/float64(capacity)+1e-6)+1)
		}
	}
	return min(100, percent)
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// policy spreads VMs, as DRS does when it starts them.
const policy = "least-allocated"

// mostListed bounds the clusters that a note names.
const mostListed = 8

func (e *estate) poolRows() *source.Rows {
	rows := source.NewRows(planner.Pools, "name cpu_ratio memory_ratio policy preemption rebalance rebalance_above failover_oversell")
	if e.tabs[vInfo] == nil { // the ratios stay those of any VMs that the plan has
		rows, e.Amended = source.NewRows(planner.Pools, "name policy preemption rebalance failover_oversell"), []*planner.Schema{planner.Pools}
		for _, c := range e.clusters {
			rows.Add(c.title, policy, "no", yesOrNo(c.drs), yesOrNo(c.ha))
		}
		e.explainClusters()
		return rows
	}
	var listed []string
	for _, c := range e.clusters {
		var overall, ratio [2]float64
		for kind := range ratio {
			var fullest float64
			overall[kind], fullest = c.ratios(kind)
			ratio[kind] = max(1, hundredths(max(overall[kind], fullest)))
		}
		threshold := ""
		if c.drs && c.threshold() > usualThreshold {
			threshold = source.Digits(c.threshold()) + "%"
		}
		rows.Add(c.title, source.Decimal(ratio[ofCPU]), source.Decimal(ratio[ofMemory]), policy, "no", yesOrNo(c.drs), threshold, yesOrNo(c.ha))
		if ratio != [2]float64{1, 1} && len(listed) < mostListed {
			listed = append(listed, fmt.Sprintf("%s has %v for CPU and %v for memory, and runs at %.2f and %.2f overall", c.title, ratio[ofCPU], ratio[ofMemory], overall[ofCPU], overall[ofMemory]))
		}
	}
	e.Notef("%s", strings.Join(append([]string{"Each cluster is a pool that preempts nothing, with the oversell ratios of its fullest host, and at least 1"}, listed...), "; ")+".")
	e.explainClusters()
	return rows
}

func (e *estate) explainClusters() {
	note := func(thing, format string, holds func(*cluster) bool) {
		if n := countOf(e.clusters, holds); n > 0 {
			e.Notef(format, source.Count(n, thing))
		}
	}
	note("host", "Outside any cluster, and so a pool each: %s.", func(c *cluster) bool { return c.standalone })
	note("cluster", "Without a row in the vCluster tab, DRS (rebalance) and HA (failover_oversell) are taken to be on in %s.", func(c *cluster) bool { return !c.described && !c.standalone })
	note("cluster", "DRS is fully automated, and so rebalance is on, in %s.", func(c *cluster) bool { return c.described && c.drs })
	note("cluster", "HA is on, and so is failover_oversell, in %s.", func(c *cluster) bool { return c.described && c.ha })
	note("cluster", "HA is off in %s. The replay still restarts a lost host's VMs there, within the ratios.", func(c *cluster) bool { return c.described && !c.ha })
	note("cluster", "In %s, rebalance_above is raised to just above the busiest host, which DRS has left as it is.", func(c *cluster) bool { return c.drs && c.threshold() > usualThreshold })
}
