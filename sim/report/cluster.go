package report

import (
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// Cluster is a census as the Cluster tab shows it: all of it, or one quota's part.
type Cluster struct {
	report *Report
	*sim.Share
	Quota int // planner.None for the whole cluster
}

// Cluster returns the named quota's part of the census, or the whole if no quota has that name.
func (r *Report) Cluster(quota string) Cluster {
	if i := slices.IndexFunc(r.Plan.Quotas, func(q planner.Quota) bool { return q.Name() == quota }); i >= 0 {
		return Cluster{r, &r.Census.Quotas[i], i}
	}
	return Cluster{r, &r.Census.Share, planner.None}
}

// IsWhole reports whether it is the cluster, and not a quota.
func (c Cluster) IsWhole() bool { return c.Quota == planner.None }

// Name is what a sentence calls it.
func (c Cluster) Name() string {
	if c.IsWhole() {
		return "the cluster"
	}
	return "quota " + c.report.Plan.Quotas[c.Quota].Title()
}

func (c Cluster) at() float64 { return c.report.Census.At }

// resourceTitles names the kinds that YARN counts.
var resourceTitles = [planner.KindCount]string{planner.Memory: "Memory", planner.CPU: "Vcores", planner.GPU: "GPUs"}

// kinds leaves out GPUs where there are none to have or to wait for.
func (c Cluster) kinds() []planner.Kind {
	if c.Resources[planner.GPU] == (sim.Allotment{}) {
		return []planner.Kind{planner.Memory, planner.CPU}
	}
	return []planner.Kind{planner.Memory, planner.CPU, planner.GPU}
}

// Sentences say what runs, what waits, and which resource is tightest.
func (c Cluster) Sentences() (status Status, lead, detail string) {
	when := Capital(strings.Replace(c.report.when(c.at()), "from the start", "at the start", 1))
	lead = fmt.Sprintf("%s, %s runs %s", when, c.Name(), Count(c.Apps[sim.AppRunning], "application"))
	if c.Containers.Allocated > 0 {
		lead += " in " + Count(c.Containers.Allocated, "container")
	}
	if pending := c.Containers.Pending; pending > 0 {
		status, lead = Tight, fmt.Sprintf("%s, and %s %s pending", lead, Count(pending, "container"), verb(pending, "is", "are"))
	} else {
		status, lead = Good, lead+", and nothing is pending"
	}
	if demand := c.report.gpuDemand(c.Share); demand != nil {
		lead += "; GPU demand is " + Percent(*demand)
	}
	if c.Apps[sim.AppFailed]+c.Apps[sim.AppKilled] > 0 {
		status = Bad
	}
	for _, k := range c.kinds() {
		status = max(status, statusIf(c.Resources[k].Available < 0, Bad))
	}
	return status, lead + ".", sentences(c.evictedSentence(), c.supplySentence(), c.outsideSentence())
}

func (c Cluster) evictedSentence() string {
	var parts []string
	if n := c.Apps[sim.AppKilled]; n > 0 {
		parts = append(parts, Count(n, "application")+verb(n, " was", " were")+" killed by preemption")
	}
	if n := c.Apps[sim.AppFailed]; n > 0 {
		parts = append(parts, Count(n, "application")+" failed by eviction")
	}
	if parts == nil {
		return ""
	}
	return list(parts) + "."
}

func (c Cluster) supplySentence() string {
	var available, over []string
	for _, k := range c.kinds() {
		if left := float64(c.Resources[k].Available); left < 0 {
			over = append(over, Amount(k, -left))
		} else {
			available = append(available, Amount(k, left))
		}
	}
	var text string
	if available != nil {
		text = "Available: " + list(available) + "."
	}
	if over != nil {
		text = sentences("Allocated beyond the total: "+list(over)+".", text)
	}
	return text
}

func (c Cluster) outsideSentence() string {
	var held []string
	for _, k := range []planner.Kind{planner.Memory, planner.CPU, planner.GPU} {
		if amount := c.report.Census.Outside[k]; amount > 0 && c.IsWhole() {
			held = append(held, Amount(k, float64(amount)))
		}
	}
	if held == nil {
		return ""
	}
	return "Containers on decommissioning nodes hold " + list(held) + " more, outside the totals."
}

// Tiles returns the headline figures. The baseline may be nil.
func (c Cluster) Tiles(baseline *Cluster) []Tile {
	tile := func(t Tile, of func(Cluster) float64, write func(float64) string, moreIsBetter bool) Tile {
		if t.Value = write(of(c)); baseline != nil {
			t.compare(of(*baseline), of(c), write, moreIsBetter)
		}
		return t
	}
	counted := func(state string) func(float64) string {
		return func(n float64) string { return Number(n) + " " + state }
	}
	nodes := &c.report.Census.Nodes
	demand := Tile{Title: "GPU demand", Value: absent.Text, Detail: "no GPUs to allocate", Link: Link{To: ToGPUs, At: new(c.at())}}
	if share := c.report.gpuDemand(c.Share); share != nil {
		gpu := &c.Resources[planner.GPU]
		demand.Value, demand.Status = Percent(*share), statusIf(*share > 1, Bad)
		demand.Detail = fmt.Sprintf("%s asked of %s", Number(wholes(gpu.Allocated+gpu.Pending)), gpus(wholes(gpu.Allocated+gpu.Available)))
		if baseline != nil {
			if was := baseline.report.gpuDemand(baseline.Share); was != nil {
				demand.compare(*was, *share, Percent, false)
			}
		}
	}
	return []Tile{
		tile(Tile{Title: "Applications", Detail: "of " + planner.Grouped(int64(c.Apps.Submitted())) + " submitted", Link: Link{To: ToRisk}},
			func(c Cluster) float64 { return float64(c.Apps[sim.AppRunning]) }, counted("running"), true),
		tile(Tile{Title: "Containers", Detail: "beside " + planner.Grouped(int64(c.Containers.Allocated)) + " allocated", Status: statusIf(c.Containers.Pending > 0, Tight), Link: Link{To: ToRisk}},
			func(c Cluster) float64 { return float64(c.Containers.Pending) }, counted("pending"), false),
		tile(Tile{Title: "Nodes", Detail: "of " + planner.Grouped(int64(nodes.Total())) + " in the cluster", Link: Link{To: ToInventory}},
			func(c Cluster) float64 { return float64(c.report.Census.Nodes[planner.Active]) }, counted("active"), true),
		demand,
	}
}

// Stacks draws each resource as shares of its total, with what is pending beyond its end.
func (c Cluster) Stacks() *Stacks {
	s := &Stacks{
		Name: "cluster-split", Title: "Resources of " + c.Name() + ", " + c.report.Clock.At(c.at()), Unit: "% of the total",
		Note: "Each as a share of its own total. What is pending lies beyond the total.",
		Parts: []Part{
			{"allocated_percent", "Allocated", MainInk}, {"reserved_percent", "Reserved", PaleInk},
			{"available_percent", "Available", FaintInk}, {"pending_percent", "Pending", SecondInk},
		},
	}
	for _, k := range c.kinds() {
		a := &c.Resources[k]
		if a.Total == 0 {
			continue
		}
		row := Stack{Label: resourceTitles[k], Detail: Percent(float64(a.Allocated)/float64(a.Total)) + " of " + Amount(k, float64(a.Total)), Link: c.link(k)}
		for _, amount := range []int64{a.Allocated, a.Reserved, max(0, a.Available), a.Pending} {
			row.Amounts = append(row.Amounts, 100*float64(amount)/float64(a.Total))
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

// link leads to a kind over time.
func (c Cluster) link(k planner.Kind) Link {
	if !c.IsWhole() {
		return Link{To: ToQuota, Name: c.report.Plan.Quotas[c.Quota].Name(), Kind: &k}
	}
	link, fullest := Link{To: ToPool}, -1.0
	for _, s := range c.report.Supplies() {
		if s.Kind == k && orZero(s.PeakSold) > fullest {
			link, fullest = s.link(), orZero(s.PeakSold)
		}
	}
	return link
}
