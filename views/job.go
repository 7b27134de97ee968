package views

import (
	"headroom/sim/report"
)

// With more runs than this, their table is the way to the rest.
const mostRunChips = 14

func (t tab) job() {
	if t.Moment == nil {
		t.lead = "Following the runs of " + t.address.Params.Get("name") + "."
		return
	}
	runs := t.Moment.JobRuns(t.address.Params.Get("name"))
	run := report.WorstRun(runs)
	if t.address.Params.Has("run") {
		run = runs[min(len(runs), t.address.number("run"))-1]
	}
	page := run.Page()
	t.status, t.lead, t.detail = run.Status(), run.Sentence(), page.PathSentence()
	var choices []chip
	first := max(0, min(run.Number-1-mostRunChips/2, len(runs)-mostRunChips))
	for _, other := range runs[first:min(len(runs), first+mostRunChips)] {
		to, _ := t.address.follow(other.Link())
		late := ""
		if other.Late {
			late = sign(report.Bad)
		}
		choices = append(choices, chip{late + report.Capital(t.Clock.At(other.Start)), to, other == run})
	}
	t.add(chips("Run", choices))
	if d := page.Diagram(); len(d.Edges) > 0 {
		t.diagram(d)
	}
	t.bars(page.Timeline())
	t.table(page.TaskTable(), nil)
	if len(runs) > 1 {
		t.table(report.RunTable(runs), nil)
	}
}

// sensitivity adds the probed workload's curve, if it has one.
func (t tab) sensitivity(w report.Workload) {
	if t.Moment.Exposure != nil {
		t.plot(t.Moment.SensitivityPlot(w))
		t.table(t.Moment.PressureTable(w), nil)
	}
}
