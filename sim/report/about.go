package report

import (
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
)

// About is what a file of results must say for itself once it has left its page.
type About struct {
	Scenario    string
	Window      string // blank if the rows come from no replay
	Days        string // the window, short enough for a file's name
	Assumptions []string
}

// AboutPlan describes the replay of a plan.
func AboutPlan(p *planner.Plan) About {
	clock := ClockOf(p)
	about := About{Window: clock.Window(), Days: planner.SpanCell(p.Settings.Horizon), Assumptions: Assumptions(p)}
	if !clock.Start.IsZero() {
		about.Days += clock.Start.Format(" from 2006-01-02")
	}
	return about
}

// Stamped is the table with three more columns, so that it stays one plain table. Every row has the
// scenario and the window, by which files can be stacked. The assumptions are long, so only the first has them.
func (t *Table) Stamped(about About) *Table {
	if about.Window == "" {
		return t
	}
	stamped := *t
	stamped.Columns = slices.Concat(t.Columns, []Column{{Key: "about_scenario"}, {Key: "about_window"}, {Key: "about_assumptions"}})
	stamped.Row = func(i int) []Cell {
		var assumptions Cell
		if i == 0 {
			assumptions.Raw = strings.Join(about.Assumptions, " ")
		}
		return append(slices.Clip(t.Row(i)), Cell{Raw: about.Scenario}, Cell{Raw: about.Window}, assumptions)
	}
	return &stamped
}

// Assumptions lists what a plan's figures rest on.
func Assumptions(p *planner.Plan) []string {
	settings := p.Settings
	assumptions := []string{
		"The replay covers " + ClockOf(p).Window() + ".",
		fmt.Sprintf("SLAs are judged in windows of %s, and an evicted replica queues again after %s.", Span(settings.SLAWindow.Seconds()), Span(settings.RestartDelay.Seconds())),
		"Hosts fail only as the plan's events say, and load follows its curves exactly.",
	}
	if basis := BasisOf(p); basis != "" {
		assumptions = append(assumptions, basis)
	}
	if !anySensitive(p) {
		assumptions = append(assumptions, "No sensitivity is given, so memory bandwidth slows nothing.")
	}
	return assumptions
}
