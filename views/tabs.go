package views

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim"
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

func (t tab) quotas() {
	t.say(report.Plain, t.QuotaSentence())
	t.tiles("")
	if len(t.Quotas) == 0 {
		t.add(advice("A quota caps what one product may request in one environment. Add one, and this page will show its use and its refusals.", "Add quotas", t.editPath(planner.Quotas)))
		return
	}
	if index, k, ok := t.FullestQuota(t.address.Params.Get("quota")); ok {
		if chosen, ok := t.kindParam(); ok {
			k = chosen
		}
		var choices []chip
		for _, other := range planner.Kinds {
			if q := &t.Plan.Quotas[index]; t.Quotas[index].Of(other).Peak > 0 || other == k {
				choices = append(choices, chip{fmt.Sprintf("%s · %v", q.Title(), other), t.address.With("quota", q.Name()).With("kind", other.Stem()), other == k})
			}
		}
		t.add(chips("Kind", choices))
		t.timeline(t.QuotaTimeline(index, k), nil, nil)
	}
	t.compared((*report.Report).QuotaTable)
	t.compared((*report.Report).PromiseTable)
	t.compared((*report.Report).RefusalTable)
	if !t.address.shared() {
		t.quotaRequests()
	}
}

func (t tab) quotaRequests() {
	params, kinds := t.address.Params, lever.KindChoices()
	var typed []typedRequest
	var requests []planner.QuotaRequest
	refused := ""
	for i := range min(len(params["ask"]), len(params["of"]), len(params["amount"])) {
		row := typedRequest{strings.TrimSpace(params["ask"][i]), params["of"][i], params["amount"][i]}
		if row.quota == "" && row.amount == "" {
			continue
		}
		typed = append(typed, row)
		k := planner.Kind(max(0, slices.Index(kinds, row.kind)))
		amount, err := strconv.ParseFloat(row.amount, 64)
		if err != nil || !(math.Abs(amount) < 1e12) {
			refused = fmt.Sprintf("Request %d needs an amount.", len(typed))
		}
		product, env := lever.Owner(t.Plan, row.quota)
		requests = append(requests, planner.QuotaRequest{Product: product, Env: env, Kind: k, Amount: int64(math.Round(amount * lever.Units[k].Size))})
	}
	t.add(requestForm(append(typed, typedRequest{}), lever.QuotaNames(t.Plan), kinds, refused))
	if refused == "" {
		t.table(t.GrantTable(requests), nil)
	}
}

func (t tab) cursor(moment float64, sentences []string) {
	typed := ""
	if t.BadTime != "" {
		typed = t.address.Params.Get("at")
	}
	t.add(timeCursor(t.Clock, t.Detail.Grid.Step, moment, typed, t.BadTime, sentences))
}

func (t tab) host() {
	index, _ := t.Plan.FindHost(t.address.Params.Get("name"))
	row, name := t.Plan.HostRow(index), t.Plan.HostName(index)
	about := []fact{{"Pool", row.PoolName}, {"Zone", row.Zone}, {"Rack", row.Rack}}
	var choices []chip
	shown, _ := t.kindParam()
	if row.Capacity[shown] == 0 {
		shown = planner.CPU
	}
	for _, k := range planner.Kinds {
		if row.Capacity[k] > 0 {
			about = append(about, fact{report.Capital(k.String()), report.Amount(k, float64(row.Capacity[k]))})
			choices = append(choices, chip{report.Capital(k.String()), t.address.With("kind", k.Stem()), k == shown})
		}
	}
	for _, f := range report.HostFacts(row) {
		about = append(about, fact{f.Title, f.Value})
	}
	t.add(facts(append(about, fact{"GPU model", report.GPUModelsOf(row)})))
	t.cursor(t.At, nil)
	if t.add(chips("Kind", choices)); t.Moment != nil {
		t.watchedHost(t.Moment.Watch, shown)
	} else {
		t.lead = t.HostPeakSentence(index)
		t.heatMap(t.HeatOf(shown, index), loadScale)
	}
	t.table(t.EvictionTable(report.Link{To: report.ToHost, Name: name}), nil)
	t.table(t.MoveTable(report.Link{To: report.ToHost, Name: name}), nil)
}

func (t tab) watchedHost(watch *sim.HostWatch, shown planner.Kind) {
	t.lead, t.detail = t.HostSentence(watch)
	t.timeline(t.HostTimeline(watch, shown), nil, &watch.At)
	if reclaimed := t.ReclaimTimeline("on "+t.Plan.HostName(watch.Host), watch.Grid, &watch.Levels, shown); reclaimed != nil {
		t.timeline(reclaimed, nil, &watch.At)
	}
	t.rows = 40
	t.table(t.ResidentTable(watch), nil)
	t.rows = tableRows
}

func (t tab) workload() {
	w, _ := t.Workload(t.address.Params.Get("name"))
	t.status, t.lead, t.detail = w.Status(), t.Standing(w)+".", t.Why(w)
	about := []fact{
		{"Tier", w.Spec.Tier.String()}, {"Pool", t.Plan.Pools[w.Spec.Pool].Name}, {"Product", w.Spec.Product}, {"Environment", w.Spec.Env},
		{"Replicas", planner.Grouped(int64(w.Spec.Replicas))}, {"Each asks for", report.Request(w.Spec)},
	}
	for _, f := range t.SchedulingFacts(w.Spec) {
		about = append(about, fact{f.Title, f.Value})
	}
	if w.Spec.HasSLA() {
		about = append(about, fact{"Slow beyond", report.Number(w.Spec.MaxSlowdown) + "×"})
	}
	t.add(facts(append(about, fact{"Sensitivity", t.SensitivityWords(w)}, fact{"Draws", report.BandwidthWords(w)})))
	if w.Spec.Job != "" {
		t.add(partOf(t.Content, w.Spec.Job))
	}
	t.requestsOf(w)
	t.heatMap(t.BudgetHeat(w), budgetScale)
	t.table(t.CauseTable(w), nil)
	if t.Moment != nil {
		t.cursor(t.At, t.Moment.MomentSentences(t.Moment.Probe))
		t.table(t.Moment.SlowTable(t.Moment.Probe), nil)
		t.sensitivity(w)
	} else {
		t.cursor(t.At, nil)
	}
	t.bars(t.StepTimeline(w.Name))
	t.table(t.EvictionTable(report.Link{To: report.ToWorkload, Name: w.Name}), nil)
	t.table(t.MoveTable(report.Link{To: report.ToWorkload, Name: w.Name}), nil)
}
