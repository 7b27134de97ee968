package views

import (
	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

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
