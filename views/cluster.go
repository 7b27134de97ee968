package views

import (
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/sim/report"
)

// ClusterMetricsPath follows a plan's or a link's path, as it follows a ResourceManager's address.
const ClusterMetricsPath = "ws/v1/cluster/metrics"

func secondsParam(seconds float64) string { return strconv.FormatFloat(seconds, 'f', -1, 64) }

func (t tab) cluster() {
	if t.Summary.Hosts == 0 && len(t.Workloads) == 0 {
		t.say(report.Plain, "There is no cluster yet.")
		t.add(advice("Add hosts, and this page will count applications, containers, resources and nodes at any moment.", "Add hosts", t.editPath(planner.Hosts)))
		return
	}
	quota, at := t.address.Params.Get("quota"), t.At
	if t.Moment == nil {
		t.lead = "Counting the cluster, " + t.Clock.At(at) + "."
		t.cursor(at, nil)
		t.add(chips("Moment", t.moments(at)))
		return
	}
	c := t.Moment.Cluster(quota)
	var was *report.Cluster
	if t.BaselineMoment != nil {
		if was = new(t.BaselineMoment.Cluster(quota)); was.IsWhole() != c.IsWhole() {
			was = nil
		}
	}
	compared := func(table func(report.Cluster) *report.Table) {
		if was == nil {
			t.table(table(c), nil)
		} else {
			t.table(table(c), table(*was))
		}
	}

	t.status, t.lead, t.detail = c.Sentences()
	t.detail = strings.TrimSpace(t.detail + " " + c.ReportedSentence())
	if !c.IsWhole() {
		t.add(chips("Scope", []chip{{"Whole cluster", t.address.With("quota", ""), false}, {report.Capital(c.Name()), t.address, true}}))
	}
	t.add(tiles(t.Content, c.Tiles(was), ""))
	t.stacks(c.Stacks())
	t.cursor(at, nil)
	t.add(chips("Moment", t.moments(at)))
	compared(report.Cluster.ResourceTable)
	t.sideBySide(func() {
		compared(report.Cluster.AppTable)
		compared(report.Cluster.ContainerTable)
	}, func() { compared(report.Cluster.NodeTable) })
	if c.IsWhole() {
		t.table(c.ReportedTable(), nil)
	}
	t.table(c.WaitingTable(), nil)
	compared(report.Cluster.QuotaTable)
	t.add(metricsLink(t.address.On(ClusterMetricsPath).With("at", secondsParam(at)).String()))
}

// moments offers the times that are most often wanted.
func (t tab) moments(shown float64) (choices []chip) {
	offer := func(label string, at float64) {
		choices = append(choices, chip{label, t.address.With("at", secondsParam(at)), at == shown})
	}
	offer("Start", 0)
	if at := t.ReportedAt(); at > 0 && at <= t.Summary.Horizon {
		offer("As reported", at)
	}
	if at := t.Detail.MostWaitingAt; at > 0 {
		offer("Most pending", at)
	}
	if at := t.Detail.MostGPUsWaitedForAt; at > 0 && at != t.Detail.MostWaitingAt {
		offer("Most GPUs pending", at)
	}
	offer("End", t.Summary.Horizon)
	return choices
}

// sideBySide sets what each function adds in a column of its own, where there is room.
func (t tab) sideBySide(left, right func()) {
	first := len(t.parts)
	left()
	split := len(t.parts)
	right()
	both := columns(slices.Clone(t.parts[first:split]), slices.Clone(t.parts[split:]))
	t.parts = append(t.parts[:first], both)
}
