package views

import (
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim/report"
)

// Results is what a tab is drawn from.
type Results struct {
	*report.Report
	Baseline *report.Report // nil without changes
	Moment   *report.Report // on the pages of one thing: a replay that looked closely at it; nil while it is awaited
	At       float64        // the time of that look
	Awaited  *Awaited
	Variants []report.Variant // on a page that sets plans side by side
	BadTime  string           // why the moment that was typed is not the one shown

	BaselineMoment *report.Report // on the Cluster tab: the baseline at the same moment
}

// tab builds one tab's content.
type tab struct {
	*Content
	Results
}

// TabContent lays out the tab that an address names.
func TabContent(a Address, r Results) *Content {
	t := tab{newContent(a, true), r}
	t.awaited, t.varies = r.Awaited, r.Variants != nil
	map[Tab]func(){
		Overview: t.overview, Headroom: t.headroom, Evictions: t.evictions, Risk: t.risk, Services: t.services, Quotas: t.quotas, Policies: t.policies,
		GPUs: t.gpus, Cluster: t.cluster, Host: t.host, Workload: t.workload, Job: t.job,
	}[a.Tab]()
	t.assume(r.Plan, t.detail)
	return t.Content
}

// compared adds a table with the baseline's figures beside its own.
func (t tab) compared(table func(*report.Report) *report.Table) {
	var baseline *report.Table
	if t.Baseline != nil {
		baseline = table(t.Baseline)
	}
	t.table(table(t.Report), baseline)
}

func (t tab) tiles(summary string) {
	t.add(tiles(t.Content, t.Tiles(t.Baseline), summary))
}

func (t tab) editPath(schema *planner.Schema) string {
	if t.address.shared() {
		return ""
	}
	return t.address.On(Edit).With("table", schema.Name).String()
}

func (t tab) overview() {
	verdict := t.Verdict()
	t.status, t.lead, t.detail = verdict.Status, verdict.Sentence(), verdict.Basis
	if t.Baseline != nil && t.Baseline.Verdict().Sentence() != t.lead {
		t.was = t.Baseline.Verdict().Sentence()
	}
	if t.Summary.Hosts == 0 && len(t.Workloads) == 0 {
		t.add(advice("Start with the hosts: type them in, paste them from a spreadsheet, or import a file.", "Add hosts", t.editPath(planner.Hosts)))
		return
	}
	t.tiles(t.download("summary", t.SummaryTable))
	t.add(warnings(t.Plan.Warnings))
	if len(t.Workloads) == 0 {
		t.add(advice("Add the services and tasks that run on these hosts, and this page will say who is at risk.", "Add workloads", t.editPath(planner.Workloads)))
	}
	if worst := t.Findings(3, t.Baseline); len(worst) > 0 {
		t.add(findings(t.Content, worst))
	}
	if s, ok := t.steadySupply(); ok {
		t.supplyTimeline(s, t.SupplyTimeline(s))
	}
	t.compared((*report.Report).PoolTable)
}

// steadySupply is the tightest supply, but the baseline's where there is one, so that a chart does
// not change its subject while a lever moves.
func (t tab) steadySupply() (report.Supply, bool) {
	if t.Baseline != nil {
		if was, ok := t.Baseline.Tightest(); ok {
			if s, ok := t.Supply(was.PoolName, was.Kind); ok {
				return s, true
			}
		}
	}
	return t.Tightest()
}

func (t tab) supplyTimeline(s report.Supply, timeline *report.Timeline) {
	var baseline *report.Timeline
	if t.Baseline != nil {
		if was, ok := t.Baseline.Supply(s.PoolName, s.Kind); ok {
			baseline = t.Baseline.SupplyTimeline(was)
		}
	}
	t.timeline(timeline, baseline, nil)
}

// kindParam reads the kind that the page is asked to show.
func (t tab) kindParam() (planner.Kind, bool) {
	i := slices.IndexFunc(planner.Kinds[:], func(k planner.Kind) bool { return k.Stem() == t.address.Params.Get("kind") })
	return planner.Kind(max(0, i)), i >= 0
}

func (t tab) chosenSupply() (report.Supply, bool) {
	name := t.address.Params.Get("pool")
	if k, ok := t.kindParam(); ok {
		if s, ok := t.Supply(name, k); ok {
			return s, true
		}
	}
	if s, ok := t.TightestIn(slices.IndexFunc(t.Plan.Pools, func(p planner.Pool) bool { return p.Name == name })); ok {
		return s, true
	}
	return t.steadySupply()
}

// With more pools than this, the table of pools is the way to the rest.
const mostChips = 24

func (t tab) headroom() {
	s, ok := t.chosenSupply()
	if !ok {
		t.say(report.Plain, "There is no headroom to show without active hosts.")
		t.add(advice("Add hosts, and this page will show what is left to sell over time.", "Add hosts", t.editPath(planner.Hosts)))
		return
	}
	t.say(s.Status(), t.HeadroomSentence(s))
	t.tiles("")
	var choices []chip
	for i, other := range t.Supplies() {
		if i < mostChips || other.Pool == s.Pool {
			to := t.address.On(Headroom).With("pool", other.PoolName).With("kind", other.Kind.Stem())
			choices = append(choices, chip{fmt.Sprintf("%s · %v", other.PoolName, other.Kind), to, other == s})
		}
	}
	t.add(chips("Pool and kind", choices))
	t.supplyTimeline(s, t.MarginTimeline(s))
	t.reclaimed(s)
	t.heatMap(t.HostHeat(s), loadScale)
	t.compared((*report.Report).PoolTable)
	t.compared((*report.Report).EfficiencyTable)
	t.table(t.HostTable(s.Pool, s.Kind), nil)
}

// reclaimed adds what offline work is sold of a supply, if its pool reclaims it.
func (t tab) reclaimed(s report.Supply) {
	if s.Reclaimed != nil {
		t.timeline(t.ReclaimTimeline("in pool "+s.PoolName, t.Detail.Grid, &t.Detail.Pools[s.Pool], s.Kind), nil, nil)
		t.compared((*report.Report).ReclaimTable)
	}
}

func (t tab) evictions() {
	t.say(report.Plain, t.EvictionSentence())
	t.tiles("")
	if len(t.Evictions) > 0 {
		t.timeline(t.EvictionTimeline(), nil, nil)
		t.compared((*report.Report).EvictedTable)
	}
	t.table(t.MoveTable(report.Link{}), nil)
	t.table(t.CandidateTable(), nil)
	if len(t.Evictions) > 0 {
		t.table(t.EvictionTable(report.Link{}), nil)
	}
	t.table(t.ConflictTable(), nil)
}

func (t tab) risk() {
	t.say(t.RiskStatus(), t.RiskSentence())
	t.detail = strings.TrimSpace(t.detail + " " + t.Verdict().Basis)
	t.tiles("")
	t.heatMap(t.BudgetHeat(), budgetScale)
	t.compared((*report.Report).ServiceTable)
	t.compared((*report.Report).SLATable)
	if crowd := t.CrowdTimeline(); len(crowd.Series) > 0 {
		t.timeline(crowd, nil, nil)
	}
	t.compared((*report.Report).ShortageTable)
	t.compared((*report.Report).BatchTable)
	t.compared((*report.Report).ThroughputTable)
	t.compared((*report.Report).JobTable)
}
