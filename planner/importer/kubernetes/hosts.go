package kubernetes

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// host is a node as the plan has it.
type host struct {
	planner.HostRow
	cards   cards
	maxPods string
	crowded bool // see [conversion.findCrowded]
	// mostUse is the share of their memory requests that its pods can be using, if that is below 1.
	mostUse float64
}

// holding is what the pods on a node, or of a namespace, request together.
type holding struct {
	bytes, mib int64
	gpus       map[core.ResourceName]int64
	pods       int
	movable    int // those that are not per host
}

func (h *holding) add(p *pod) {
	h.bytes, h.mib, h.pods = h.bytes+p.bytes, h.mib+p.memory, h.pods+1
	for _, g := range p.gpus {
		if h.gpus == nil {
			h.gpus = map[core.ResourceName]int64{}
		}
		h.gpus[g.resource] += g.count
	}
	if !p.isPerHost() {
		h.movable++
	}
}

func holdings(pods []*pod, by func(*pod) string) map[string]holding {
	all := map[string]holding{}
	for _, p := range pods {
		h := all[by(p)]
		h.add(p)
		all[by(p)] = h
	}
	return all
}

// roomIn rounds bytes down to MiB, but not so far that requests which fit, and were rounded up, no longer do.
func (h *holding) roomIn(bytes int64) int64 {
	if h.bytes <= bytes {
		return max(bytes/mib, h.mib)
	}
	return bytes / mib
}

func (c *conversion) addHost(h *host) { c.hosts, c.hostNamed[h.Name] = append(c.hosts, h), h }

// adoptHosts takes the hosts that the plan already has, for pods or quotas that come without nodes.
func (c *conversion) adoptHosts() {
	plan, err := c.r.Base.Plan()
	if err != nil {
		return
	}
	if c.pool == "" && len(plan.Pools) == 1 {
		c.pool = plan.Pools[0].Name
	}
	for _, row := range plan.HostRows {
		if row.PoolName != cmp.Or(c.pool, usualPool) {
			continue
		}
		for n := range row.Count {
			h := &host{HostRow: row, cards: cardsOfRow(&row)}
			h.Name, h.Count = row.HostName(n), 1
			c.addHost(h)
		}
	}
}

func (c *conversion) addHosts(pods []*pod) {
	held := holdings(pods, func(p *pod) string { return p.node })
	for _, name := range slices.Sorted(maps.Keys(c.nodes)) {
		n := c.nodes[name]
		if len(n.allocatable) == 0 && len(n.capacity) > 0 {
			n.allocatable = n.capacity
			c.remark(byCapacity, name)
		}
		if n.allocatable.Cpu().IsZero() || n.allocatable.Memory().Value() < mib {
			c.r.Skip("node", "it reports no CPU or no memory", name)
			continue
		}
		c.addHost(c.hostOf(name, n, held[name]))
		c.nodeOfHostname[n.labels.first(core.LabelHostname)] = name
	}
}

func (c *conversion) hostOf(name string, n *node, held holding) *host {
	h := &host{HostRow: n.row(name)}
	memory := n.allocatable.Memory().Value()
	h.Capacity[planner.CPU], h.Capacity[planner.Memory] = n.allocatable.Cpu().MilliValue(), held.roomIn(memory)
	if held.bytes > memory {
		// Each pod's use may be rounded up by half a MiB.
		h.mostUse = max(0.01, float64(memory/mib-int64(held.pods))/float64(held.mib))
		c.remark(overMemory, name)
	} else if h.Capacity[planner.Memory] > memory/mib {
		c.remark(roundedUp, name)
	}
	if pods, limited := n.allocatable[core.ResourcePods]; limited {
		h.maxPods = strconv.FormatInt(min(pods.Value(), planner.MaxReplicas), 10)
	}
	switch h.State = n.state; {
	case n.state != planner.Active && held.movable > 0:
		h.State = planner.Decommissioning
		c.remark(notReadyWithPods, name)
	case n.state != planner.Active:
		c.remark(notReady, name)
	case n.cordoned:
		h.State = planner.Decommissioning
		c.remark(cordoned, name)
	}
	if n.labels["type"] == "virtual-kubelet" {
		c.remark(virtual, name)
	}
	if h.cards = c.cardsOfNode(name, n, held.gpus); h.cards.slices > 1 {
		h.Labels = append(h.Labels, planner.Label{Key: slicesLabel, Value: strconv.FormatInt(h.cards.slices, 10)})
	}
	return h
}

func (c *conversion) hostRows() *source.Rows {
	rows := source.NewRows(planner.Hosts, "name pool cpu_millicore memory_mib gpus gpu_model gpu_memory_mib gpu_sharing max_replicas state zone rack taints labels")
	if len(c.nodes) == 0 {
		return rows
	}
	for _, h := range c.hosts {
		var taints, labels []string
		for _, t := range h.Taints {
			taints = append(taints, t.String())
		}
		for _, l := range h.Labels {
			labels = append(labels, l.Key+"="+l.Value)
		}
		rows.Add(h.Name, c.pool, planner.CPU.Cell(h.Capacity[planner.CPU]), planner.Memory.Cell(h.Capacity[planner.Memory]),
			source.UnlessZero(h.cards.count), h.cards.model, source.UnlessZero(h.cards.memory), source.When(h.cards.mig != nil, planner.ByMIG.String()), h.maxPods,
			h.State.String(), h.Zone, h.Rack, strings.Join(taints, " "), strings.Join(labels, " "))
	}
	return rows
}
