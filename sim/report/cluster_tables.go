package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// ResourceTable splits each resource's total.
func (c Cluster) ResourceTable() *Table {
	note := "Total is sellable, and equals reserved + available + allocated. Reserved is the unused guarantee. GPU demand is (allocated + pending) ÷ (allocated + available)."
	if !c.IsWhole() {
		note = "Total is the quota's ceiling or, where it is unlimited, what it holds plus what the cluster has available. A quota reserves nothing."
	}
	amount := func(key string, of func(*sim.Allotment) int64) field[planner.Kind] {
		return figure(key, Capital(key), func(k planner.Kind) Cell {
			return amountCell(k, of(&c.Resources[k])).with(statusIf(of(&c.Resources[k]) < 0, Bad))
		})
	}
	return tabulate(Table{Name: "cluster-resources", Title: "Resources", Note: note, Keys: 1}, c.kinds(),
		words("kind", "Resource", func(k planner.Kind) Cell { return Cell{Text: resourceTitles[k], Raw: k.Field(), Link: c.link(k)} }),
		amount("reserved", func(a *sim.Allotment) int64 { return a.Reserved }),
		amount("available", func(a *sim.Allotment) int64 { return a.Available }),
		amount("allocated", func(a *sim.Allotment) int64 { return a.Allocated }),
		amount("total", func(a *sim.Allotment) int64 { return a.Total }),
		amount("pending", func(a *sim.Allotment) int64 { return a.Pending }).minor(),
	)
}

// tally is a count, and the rule by which it was made.
type tally struct {
	state   string
	count   int
	worry   Status // if it is above 0
	meaning string
}

func tallyTable(name, title, note string, rows []tally) *Table {
	return tabulate(Table{Name: name, Title: title, Note: note, Keys: 1}, rows,
		words("state", "State", func(t tally) Cell { return Cell{Text: Capital(t.state), Raw: t.state} }),
		figure("count", "Count", func(t tally) Cell { return countCell(t.count).with(statusIf(t.count > 0, t.worry)) }),
		words("meaning", "Meaning", func(t tally) Cell { return textCell(t.meaning) }).minor(),
	)
}

// AppTable counts applications by state.
func (c Cluster) AppTable() *Table {
	in := func(state sim.AppState, worry Status, meaning string) tally {
		return tally{state.String(), c.Apps[state], worry, meaning}
	}
	return tallyTable("cluster-apps", "Applications", "An application is a workload, or the workloads of one yarn_app.", []tally{
		{"submitted", c.Apps.Submitted(), Plain, "Has fallen due; the sum of the rest"},
		in(sim.AppPending, Tight, "Waits, and was not evicted"),
		in(sim.AppRunning, Plain, "At least one replica runs"),
		in(sim.AppCompleted, Plain, "No replica is due any more"),
		in(sim.AppFailed, Bad, "Waits after any other eviction"),
		in(sim.AppKilled, Bad, "Waits after it was preempted"),
	})
}

// ContainerTable counts containers by state.
func (c Cluster) ContainerTable() *Table {
	return tallyTable("cluster-containers", "Containers", "A container is a replica.", []tally{
		{"allocated", c.Containers.Allocated, Plain, "Runs"},
		{"pending", c.Containers.Pending, Tight, "Is due, and waits"},
		{"reserved", c.Containers.Reserved, Plain, "Pending, and held for its gang"},
	})
}

// NodeTable counts the cluster's nodes by state.
func (c Cluster) NodeTable() *Table {
	nodes := &c.report.Census.Nodes
	in := func(state planner.HostState, worry Status, meaning string) tally {
		return tally{state.String(), nodes[state], worry, meaning}
	}
	return tallyTable("cluster-nodes", "Nodes", "A node is a host. Only active ones are sellable.", []tally{
		in(planner.Active, Plain, "Takes work"),
		in(planner.Lost, Bad, "Down"),
		in(planner.Unhealthy, Bad, "Down"),
		in(planner.Decommissioning, Plain, "Keeps its work, and takes no more"),
		in(planner.Decommissioned, Plain, "Retired"),
		in(planner.Rebooted, Plain, "Down"),
		{"shut down", nodes[planner.Shutdown], Plain, "Down"},
		{"total", nodes.Total(), Plain, "All that have been delivered"},
	})
}

// WaitingTable lists the applications with pending containers, those with most first.
func (c Cluster) WaitingTable() *Table {
	specs := c.report.Plan.Workloads
	apps := pointers(c.report.Census.Waiting, func(a *sim.Application) bool { return c.IsWhole() || int(specs[a.Workload].Quota) == c.Quota })
	slices.SortStableFunc(apps, func(a, b *sim.Application) int { return b.Pending - a.Pending })
	return tabulate(Table{Name: "cluster-waiting", Title: "Who waits", Note: "A workload's page says why, at this moment."}, apps,
		words("workload", "Application", func(a *sim.Application) Cell { return linkCell(ToWorkload, specs[a.Workload].Name).at(c.at()) }),
		words("state", "State", func(a *sim.Application) Cell {
			return textCell(a.State.String()).with(statusIf(a.State == sim.AppFailed || a.State == sim.AppKilled, Bad))
		}),
		figure("containers_allocated", "Allocated", func(a *sim.Application) Cell { return countCell(a.Allocated) }).minor(),
		figure("containers_pending", "Pending", func(a *sim.Application) Cell { return countCell(a.Pending) }),
		figure("containers_reserved", "Reserved", func(a *sim.Application) Cell { return countCell(a.Reserved) }).minor(),
		words("request", "Each asks for", func(a *sim.Application) Cell { return textCell(Request(&specs[a.Workload])) }).minor(),
		words("eviction", "Evicted", func(a *sim.Application) Cell {
			return ifSet(a.Eviction, func(reason planner.EvictionReason) Cell { return textCell(reason.String()) })
		}).minor(),
	)
}

// QuotaTable has a row for each quota, those with the highest GPU demand first.
func (c Cluster) QuotaTable() *Table {
	r := c.report
	shares, order := r.Census.Quotas, upTo(len(r.Census.Quotas))
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(orZero(r.gpuDemand(&shares[b])), orZero(r.gpuDemand(&shares[a]))), shares[b].Containers.Pending-shares[a].Containers.Pending)
	})
	allocated := func(k planner.Kind) field[int] {
		return figure("allocated_"+k.Field(), resourceTitles[k], func(i int) Cell { return amountCell(k, shares[i].Resources[k].Allocated) }).minor()
	}
	note := "Amounts are those allocated. A quota's name opens all its figures."
	return tabulate(Table{Name: "cluster-quotas", Title: "By quota", Note: note, Keys: 1}, order,
		words("quota", "Quota", func(i int) Cell {
			cell := linkCell(ToCluster, r.Plan.Quotas[i].Name()).at(c.at())
			cell.Text = r.Plan.Quotas[i].Title()
			return cell
		}),
		figure("apps_running", "Apps running", func(i int) Cell { return countCell(shares[i].Apps[sim.AppRunning]) }).minor(),
		figure("containers_allocated", "Containers", func(i int) Cell { return countCell(shares[i].Containers.Allocated) }),
		figure("containers_pending", "Pending", func(i int) Cell { return countCell(shares[i].Containers.Pending) }),
		allocated(planner.Memory), allocated(planner.CPU), allocated(planner.GPU),
		figure("gpu_demand", "GPU demand", func(i int) Cell {
			return ifSet(r.gpuDemand(&shares[i]), func(demand float64) Cell { return shareCell(demand).with(statusIf(demand > 1, Bad)) })
		}),
	)
}

// comparison is one figure as the replay has it, and as the real cluster reported it.
type comparison struct {
	planner.ReportedMetric
	replayed float64
}

func (c comparison) differs() bool { return math.Abs(c.replayed-c.Value) >= 0.0005 }

// comparisons puts the figures that differ first.
func (c Cluster) comparisons() []comparison {
	var replayed map[string]json.RawMessage
	text, _ := json.Marshal(c.report.ClusterMetrics()) // it holds only finite numbers and text
	_ = json.Unmarshal(text, &replayed)
	var differing, same []comparison
	for _, metric := range c.report.Plan.Reported {
		row := comparison{ReportedMetric: metric}
		if _ = json.Unmarshal(replayed[metric.Name], &row.replayed); row.differs() {
			differing = append(differing, row)
		} else {
			same = append(same, row)
		}
	}
	return append(differing, same...)
}

// ReportedAt is when the real cluster reported its figures, or 0 if the plan has none.
func (r *Report) ReportedAt() (at float64) {
	for _, metric := range r.Plan.Reported {
		at = max(at, metric.At.Seconds())
	}
	return at
}

// ReportedSentence says how far the replay agrees with what the real cluster reported, if it reported anything.
func (c Cluster) ReportedSentence() string {
	all := c.comparisons()
	if len(all) == 0 || !c.IsWhole() {
		return ""
	}
	if at := c.report.ReportedAt(); math.Abs(c.at()-at) > instant {
		return "The real cluster's figures, below, are for another moment: " + c.report.Clock.At(at) + "."
	}
	same := slices.DeleteFunc(slices.Clone(all), comparison.differs)
	return fmt.Sprintf("The replay matches %d of the %s that the real cluster reported.", len(same), Count(len(all), "figure"))
}

// ReportedTable sets what the real cluster reported beside the replay.
func (c Cluster) ReportedTable() *Table {
	exact := func(x float64) Cell {
		if x == math.Trunc(x) {
			return Cell{Text: planner.Grouped(int64(x)), Raw: raw(x)}
		}
		return textCell(raw(x))
	}
	return tabulate(Table{
		Name: "cluster-reported", Title: "Beside the real cluster",
		Note: "Its figures are for " + c.report.Clock.At(c.report.ReportedAt()) + ", and the replay's for " + c.report.Clock.At(c.at()) + ". Those that differ come first.",
	}, c.comparisons(),
		words("metric", "Metric", func(m comparison) Cell { return textCell(m.Name) }),
		figure("replayed", "Replay", func(m comparison) Cell { return exact(m.replayed) }),
		figure("reported", "Reported", func(m comparison) Cell { return exact(m.Value) }),
		figure("difference", "Difference", func(m comparison) Cell {
			if !m.differs() {
				return Cell{Text: "same", Raw: "0"}
			}
			cell := exact(m.replayed - m.Value)
			if m.replayed > m.Value {
				cell.Text = "+" + cell.Text
			}
			return cell
		}),
		words("known_cause", "Can differ because", func(m comparison) Cell {
			if !m.differs() {
				return Cell{}
			}
			return textCell(knownCause(m.Name))
		}).minor(),
	)
}

// knownCause says where YARN defines a figure otherwise.
func knownCause(metric string) string {
	switch {
	case slices.Contains([]string{"appsSubmitted", "appsCompleted", "appsFailed", "appsKilled"}, metric):
		return "YARN counts since its ResourceManager started"
	case metric == "appsRunning" || metric == "appsPending":
		return "an app that does not say what it waits for is not imported, and one that fits starts"
	case strings.Contains(strings.ToLower(metric), "reserved"):
		return "YARN reserves room on a node for a container that does not fit yet"
	case strings.Contains(strings.ToLower(metric), "pending"):
		return "only requests that the apps reply lists are replayed"
	case strings.HasSuffix(metric, "Nodes"):
		return "the import's notes list any node that it skipped"
	}
	return "YARN may leave out labelled nodes, and counts decommissioning ones; the replay starts pending containers that fit"
}

// eachLine gives the census as the command line prints it.
func (c Cluster) eachLine(line func(cells ...string)) {
	_, lead, detail := c.Sentences()
	line()
	line(lead)
	line(sentences(detail, c.ReportedSentence()))
	for _, t := range []*Table{c.ResourceTable(), c.AppTable(), c.ContainerTable(), c.NodeTable(), c.QuotaTable(), c.ReportedTable()} {
		t.eachLine(len(planner.MetricNames), line)
	}
}
