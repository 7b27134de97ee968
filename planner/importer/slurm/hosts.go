package slurm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// settleNodes leaves the nodes that jobs can run on: those of the files, or else those of the earlier plan.
func (c *cluster) settleNodes() {
	if c.Base.Table(planner.Hosts).Len() > 0 {
		if c.earlier, _ = c.Base.Plan(); c.earlier != nil { // its faults are reported with the merged plan's
			c.catalogue = c.earlier.GPUs
		}
	}
	if c.pool != "" && c.pool != usualPool {
		c.prefix = c.pool + "."
	}
	if c.hostsListed = len(c.nodes) > 0; !c.hostsListed {
		c.adoptHosts()
		return
	}
	someSized := slices.ContainsFunc(c.nodes, (*node).hasSize)
	c.nodes = slices.DeleteFunc(c.nodes, func(n *node) bool {
		switch {
		case n.future:
			c.Skip("node", "in the state FUTURE", n.name)
		case someSized && !n.hasSize() && n.state != planner.Active:
			c.Skip("node", "out of service, and reports no CPUs or no memory", n.name)
		default:
			return false
		}
		delete(c.nodeNamed, n.name)
		return true
	})
	slices.SortStableFunc(c.nodes, func(a, b *node) int { return cmp.Compare(a.weight, b.weight) })
	for _, n := range c.nodes {
		if !n.hasSize() {
			c.refuse(n.place, "", n.name, "has no CPUs or no memory; run %s, or sinfo -N -o '%%N|%%P|%%c|%%m|%%G|%%T'", nodesCommand)
			return
		}
		n.gpus = c.layoutOf(n)
	}
	c.explainNodes()
}

func (c *cluster) adoptHosts() {
	if c.earlier != nil {
		if c.pool == "" && len(c.earlier.Pools) == 1 {
			c.pool = c.earlier.Pools[0].Name
		}
		for i := range c.earlier.HostRows {
			if h := &c.earlier.HostRows[i]; h.PoolName == c.poolName() {
				c.adoptRow(h)
			}
		}
	}
	if len(c.nodes) == 0 {
		c.refuse(place{}, "", "", "the files describe no nodes, and the plan has no hosts in the pool %q; add the output of %s", c.poolName(), nodesCommand)
	}
}

func (c *cluster) adoptRow(h *planner.HostRow) {
	layout := layoutOfHost(h)
	for i := range h.Count {
		n := c.nodeCalled(h.HostName(i), place{})
		n.cpus, n.memory, n.state, n.gpus, n.alone = h.Capacity[planner.CPU]/millicores, h.Capacity[planner.Memory], h.State, layout, h.Count == 1
		for _, label := range h.Labels {
			if label.Key == "partition" {
				n.partitions = append(n.partitions, strings.Split(label.Value, "|")...)
			} else if count, err := parseCount(label.Value); err == nil && (label.Key == "shard" || label.Key == "mps") {
				n.gres.pieces = typedGPUs{label.Key, count}
			}
		}
	}
}

func (c *cluster) explainNodes() {
	var byUnit [threads + 1]int
	gresUnknown := 0
	for _, n := range c.nodes {
		if byUnit[n.counts]++; !n.gresKnown {
			gresUnknown++
		}
	}
	var units []string
	for unit, words := range [...]string{unknownUnit: "a core or a thread (add %z to sinfo's format to tell)", cores: "a core", threads: "a hardware thread"} {
		if byUnit[unit] > 0 {
			units = append(units, words+" on "+source.Count(byUnit[unit], "node"))
		}
	}
	c.Notef("The nodes are one pool, %s, with their partitions as labels. Each of Slurm's CPUs counts as one core here; it is %s.", c.poolName(), strings.Join(units, "; "))
	if gresUnknown > 0 {
		c.Warnings.Add(planner.Problem{Message: "sinfo's output has no GRES, so any GPUs of " + source.Count(gresUnknown, "node") + " are missing; add %G to its format"})
	}
}

func (n *node) labels() string {
	var pairs []string
	if n.partitions != nil {
		pairs = append(pairs, "partition="+strings.Join(n.partitions, "|"))
	}
	if n.features != nil {
		pairs = append(pairs, "feature="+strings.Join(n.features, "|"))
	}
	if p := n.gres.pieces; p.count > 0 {
		pairs = append(pairs, p.kind+"="+source.Digits(p.count))
	}
	return strings.Join(pairs, " ")
}

// hostRows writes the nodes. One that is out of service now was not so while it ran jobs.
func (c *cluster) hostRows() (hosts, events *source.Rows) {
	hosts, events = source.NewRows(planner.Hosts, "name state"), source.NewRows(planner.Events, "name time hosts state")
	if c.hostsListed {
		hosts = source.NewRows(planner.Hosts, "name pool cpu_millicore memory_mib gpus gpu_model gpu_sharing labels state")
	}
	out, later := 0, 0
	for _, n := range c.nodes {
		state := n.state
		if state != planner.Active {
			out++
		}
		if (n.live || c.queued && n.busy > 0) && state != planner.Active {
			state = planner.Decommissioning // the one state that keeps its jobs
		}
		if n.leavesLater() {
			events.Add(n.name+" out of service", dateCell(n.busy), n.name, state.String())
			state, later = planner.Active, later+1
		}
		if c.hostsListed {
			hosts.Add(n.name, c.poolName(), source.Digits(n.cpus*millicores), source.Digits(n.memory), strconv.Itoa(len(n.gpus.devices)), n.gpus.modelCell(), n.gpus.sharingCell(), n.labels(), state.String())
		} else if state != n.state && n.alone {
			hosts.Add(n.name, state.String())
		}
	}
	if later > 0 {
		c.Notef("Out of service at the export: %s. For %s that ran jobs, that begins with an event after the last one.", source.Count(out, "node"), source.Count(later, "node"))
	} else if out > 0 && c.hostsListed {
		c.Notef("Out of service, and so not for sale: %s.", source.Count(out, "node"))
	}
	return hosts, events
}

func (n *node) leavesLater() bool { return n.state != planner.Active && n.busy > 0 && n.alone }
