package kubernetes

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/planner"
	"headroom/planner/importer/podname"
	"headroom/planner/importer/source"
)

// likeness is equal for the pods of one workload.
type likeness struct {
	owner
	*traits
	gpu     gpuRequest
	perHost bool
	further bool   // it holds only the parts of GPUs that its pods' own replicas have no room for
	job     string // of a task
}

// workload is the pods of one owner that are alike.
type workload struct {
	likeness
	pods   []*pod // those with a node first
	name   string
	isMain bool // the largest of its owner's
	tier   planner.Tier

	autoscaler      *autoscalerBody
	start, duration time.Duration // of a task
}

// group adds a workload for each likeness among the pods.
func (c *conversion) group(pods []*pod, jobOf func(*pod) string) []*workload {
	alike, first := map[likeness]*workload{}, len(c.workloads)
	add := func(l likeness, p *pod) {
		if alike[l] == nil {
			alike[l] = &workload{likeness: l}
			c.workloads = append(c.workloads, alike[l])
		}
		alike[l].pods = append(alike[l].pods, p)
	}
	type seat struct {
		likeness
		node string
	}
	taken := map[seat]bool{}
	for _, p := range pods {
		own, further := c.gpusOf(p)
		l := likeness{owner: owner{p.namespace, p.owner}, traits: p.traits, gpu: own, perHost: p.isPerHost(), job: jobOf(p)}
		if at := (seat{l, p.meantFor}); l.perHost {
			l.perHost, taken[at] = !taken[at], true // during an update, a node can have two
		}
		add(l, p)
		for _, l.gpu = range further {
			l.perHost, l.further = false, true
			add(l, p)
		}
	}
	return c.workloads[first:]
}

func (c *conversion) addWorkloads(pods []*pod) {
	for _, w := range c.group(pods, func(*pod) string { return "" }) {
		slices.SortStableFunc(w.pods, func(a, b *pod) int { return cmp.Compare(min(1, len(b.node)), min(1, len(a.node))) })
	}
}

// nameWorkloads sorts them, and gives each its name and tier. A dot needs no escape in a what-if, as a slash would.
func (c *conversion) nameWorkloads() {
	rank := func(w *workload) string { return w.job + source.When(w.further, "~") + source.When(!w.perHost, "~") }
	slices.SortStableFunc(c.workloads, func(a, b *workload) int {
		return cmp.Or(strings.Compare(a.namespace, b.namespace), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind),
			strings.Compare(rank(a), rank(b)), cmp.Compare(len(b.pods), len(a.pods)))
	})
	taken := map[string]int{}
	for i, w := range c.workloads {
		w.isMain = i == 0 || c.workloads[i-1].owner != w.owner
		stem := source.When(c.env != "", c.env+".") + w.namespace + "." + w.Name
		taken[stem]++
		w.name = stem + source.When(taken[stem] > 1, "~"+strconv.Itoa(taken[stem]))

		usual := planner.Online
		if w.cpu == 0 && w.memory == 0 && w.gpu.milli == 0 && w.priority <= 0 {
			usual = planner.Offline
		}
		w.tier = c.tiers.Assign(usual, source.Class{Kind: "namespace", Name: w.namespace}, source.Class{Kind: "priority-class", Name: w.priorityClass},
			source.Class{Kind: "qos", Name: w.pods[0].qos}, source.Class{Kind: "kind", Name: w.Kind}, source.Class{Kind: "owner", Name: w.Name})
	}
}

// orderForMIG puts MIG instances last, and the largest of them first. A dump does not say which card each
// is on, and small ones that started first could leave a large one no card to itself.
func (c *conversion) orderForMIG() {
	size := func(w *workload) int64 {
		if w.gpu.profile == "" {
			return math.MaxInt64
		}
		return w.gpu.milli + computeSlicesOf(w.gpu.profile)
	}
	slices.SortStableFunc(c.workloads, func(a, b *workload) int { return cmp.Compare(size(b), size(a)) })
}

// isStuck reports whether a pod waits although the scheduler has had its chance to preempt for it.
func (p *pod) isStuck() bool { return p.node == "" && p.nominated == "" && !p.isFinished() }

const workloadHeader = "name replicas per_host replicas_curve product env pool tier priority preempts cpu_millicore memory_mib gpus gpu_profile gpu_models " +
	"burstable cpu_limit_millicore memory_limit memory_usage start duration job selector tolerations max_per_host spread max_skew " +
	podname.NamespaceColumn + " " + podname.OwnerColumn + " " + podname.KindColumn + " priority_class autoscaler_min autoscaler_max host"

func (c *conversion) workloadRows() *source.Rows {
	rows := source.NewRows(planner.Workloads, workloadHeader)
	sliced := slices.ContainsFunc(c.hosts, func(h *host) bool { return h.cards.slices > 1 })
	divided := c.dividedDomains()
	for _, w := range c.workloads {
		selector := narrowed(c.byHostName(*w.selector), w.gpu.terms(sliced)...)
		if w.pods[0].isPerHost() {
			selector = c.heldToItsHosts(w, selector)
		}
		t := *w.traits
		if w.further {
			t = traits{priority: t.priority, placement: placement{tolerations: t.tolerations}}
		}
		burstable := t.cpuLimit == 0 || t.cpuLimit > t.cpu
		least, most := w.autoscaler.bounds()
		rows.Add(w.name, source.When(!w.perHost, strconv.Itoa(len(w.pods))), source.When(w.perHost, "yes"), source.When(w.autoscaler != nil, w.curveName()),
			w.namespace, c.env, c.pool, w.tier.String(), source.UnlessZero(int64(t.priority)), source.When(w.neverPreempts || slices.ContainsFunc(w.pods, (*pod).isStuck), "no"),
			planner.CPU.Cell(t.cpu), planner.Memory.Cell(t.memory), source.When(w.gpu.profile == "" && w.gpu.milli > 0, planner.GPU.Cell(w.gpu.milli)), w.gpu.profile, w.gpu.model,
			cmp.Or(source.When(burstable, "yes"), "no"), source.When(burstable, limitCell(t.cpuLimit)), limitCell(t.memoryLimit), source.When(!w.further, c.memoryUsage(w)),
			source.When(w.job != "", source.Seconds(w.start.Seconds())), source.When(w.job != "", source.Seconds(w.duration.Seconds())), w.job,
			selector.String(), t.tolerations.String(), source.When(t.onePerHost, "1"), source.When(divided[t.spread], t.spread.String()), skewCell(t.skews),
			w.namespace, source.When(!w.further, w.Name), w.Kind, t.priorityClass, source.UnlessZero(int64(least)), source.UnlessZero(int64(most)), w.hostCell())
	}
	return rows
}

// limitCell leaves out a limit that no host could reach. A 1 would be read as "yes".
func limitCell(limit int64) string {
	return source.When(limit > 0 && limit < 1e9, strconv.FormatInt(max(2, limit), 10))
}

func (w *workload) hostCell() string {
	var nodes []string
	for _, p := range w.pods {
		if p.node != "" && !p.isFinished() {
			nodes = append(nodes, p.node)
		}
	}
	return strings.Join(nodes, "|")
}

func skewCell(skews planner.Skews) string {
	var words []string
	for by, skew := range skews {
		if skew > 0 {
			words = append(words, fmt.Sprintf("%v=%d", planner.Spread(by), skew))
		}
	}
	return strings.Join(words, " ")
}

// dividedDomains says over what there is anything to spread.
func (c *conversion) dividedDomains() (divided [planner.SpreadCount]bool) {
	for _, h := range c.hosts[1:] {
		divided[planner.ByHost] = true
		divided[planner.ByRack] = divided[planner.ByRack] || h.Rack != c.hosts[0].Rack
		divided[planner.ByZone] = divided[planner.ByZone] || h.Zone != c.hosts[0].Zone
	}
	return divided
}

// memoryUsage is blank, for unknown, unless the pods run where they cannot all be using their
// requests. The ~ says that it is no measurement.
func (c *conversion) memoryUsage(w *workload) string {
	most := 1.0
	for _, p := range w.pods {
		if h := c.hostNamed[p.node]; h != nil && h.mostUse > 0 && w.memory > 0 && !p.isFinished() {
			most = min(most, h.mostUse)
		}
	}
	return source.When(most < 1, "~"+source.Decimal(math.Floor(1000*most)/10)+"%")
}

// heldToItsHosts keeps a per_host workload off the hosts on which it has no pod today. Its pods do
// not show the affinity that chose their nodes. A new host gets it if most hosts that could have it do.
func (c *conversion) heldToItsHosts(w *workload, selector planner.Selector) planner.Selector {
	has := map[string]bool{}
	var with, without []string
	for _, p := range w.pods {
		if !has[p.meantFor] {
			has[p.meantFor], with = true, append(with, p.meantFor)
		}
	}
	if w.isMain && w.Kind != podname.StaticPod {
		for i := 0; i < len(c.hosts) && len(without) < len(with)+1; i++ {
			if h := c.hosts[i]; !has[h.Name] && h.State.Up() && h.admits(selector, *w.tolerations) {
				without = append(without, h.Name)
			}
		}
		if without == nil {
			return selector
		}
		if c.remark(heldDaemon, w.name); len(without) <= len(with) {
			return narrowed(selector, termOf(planner.HostKey, planner.NoneOf, without...))
		}
	}
	return narrowed(selector, termOf(planner.HostKey, planner.OneOf, with...))
}
