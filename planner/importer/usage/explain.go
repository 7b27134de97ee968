package usage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/importer/source"
)

// explain notes what was matched, and how the series were read.
func (c *Collector) explain(p *profiles, w *writer) {
	c.explainMatches(p, w)
	if len(p.use) == 0 {
		return
	}
	c.explainTimes(p, w)
	var scaled []int
	for row, counts := range p.replicas {
		if counts != nil {
			scaled = append(scaled, row)
		}
	}
	note := func(rows []int, format string) {
		if len(rows) > 0 {
			c.r.Notef(format, w.some(rows))
		}
	}
	note(slices.Collect(maps.Keys(p.summed)), "For %s, a series was taken as the sum of the replicas and divided by their number. If it is their mean, set the per option to replica.")
	note(scaled, "The number of pods varied for %s, so a replicas_curve follows it. Setting the replicas option to plan turns that off.")
	note(slices.Collect(maps.Keys(p.miscounted)), "For %s, the plan has another number of replicas than were measured. It keeps its number, and each has the mean use of those measured.")
	note(w.burst, "Set burstable for %s, whose CPU use passes the request.")
	note(w.replaced, "Replaced the use that the plan had for %s.")
	if len(w.held) > 0 {
		c.r.Warnings.Add(planner.Problem{Message: "the CPU use of " + w.some(w.held) + " passes what burstable and cpu_limit_millicore allow, so the replay will slow it"})
	}
	if len(w.overLimit) > 0 {
		c.r.Warnings.Add(planner.Problem{Message: "the memory use of " + w.some(w.overLimit) + " passes its memory_limit, so the replay will evict it; the limit may have been higher then"})
	}
}

// some counts workloads, and names the first few.
func (w *writer) some(rows []int) string {
	const most = 3
	var names []string
	for _, row := range slices.Sorted(slices.Values(rows))[:min(most, len(rows))] {
		names = append(names, fmt.Sprintf("%.60s", w.workloads.Cell(row, "name")))
	}
	if len(rows) > most {
		names = append(names, "…")
	}
	return source.Count(len(rows), "workload") + " (" + strings.Join(names, ", ") + ")"
}

func (c *Collector) explainMatches(p *profiles, w *writer) {
	used := 0
	for _, f := range c.files {
		if used += f.series; f.series > 0 && !c.Quiet {
			c.r.Notef("%s: %s series of %s, in %s.", f.name, planner.Grouped(int64(f.series)), f.kind, f.unit.name)
		}
	}
	var ways []string
	for scope, way := range []string{"%s by pod", "%s by name", "%s"} {
		if count := len(p.matched[scope]); count > 0 {
			ways = append(ways, fmt.Sprintf(way, source.Count(count, [...]string{"workload", "workload", "host"}[scope])))
		}
	}
	if ways == nil {
		if !c.Quiet {
			c.refuseNothingMatched()
		}
		return
	}
	c.r.Notef("Matched %s of %s series, to %s.", planner.Grouped(int64(used)), planner.Grouped(int64(len(c.seen))), strings.Join(ways, " and "))
	standIns := map[int]bool{}
	for _, s := range p.standIns {
		standIns[s.host] = true
	}
	if len(standIns) > 0 {
		c.r.Notef("On %s the plan ran nothing that could have that use, so it is carried by a workload named like %q, which requests only the GPUs in use.",
			source.Count(len(standIns), "host"), standInName(c.plan.HostName(p.standIns[0].host)))
	}
	if len(standIns) < len(p.matched[ofHost]) {
		c.r.Notef("A host's use was divided among the replicas on it by their requests, so it is measured for the host but estimated for each workload.")
	}
	for _, k := range planner.Kinds {
		var without []int
		for row := range c.plan.Workloads {
			if w.cell(row, k.Stem()+"_usage") == "" && (k == planner.CPU || k == planner.Memory || c.plan.Workloads[row].Request[k] > 0) {
				without = append(without, row)
			}
		}
		if len(without) > 0 && slices.ContainsFunc(c.files, func(f *fileTally) bool { return f.kind == k }) {
			c.r.Notef("The %s use of %s is still unmeasured, and taken to be all that is requested.", k, w.some(without))
		}
	}
}

func (c *Collector) explainTimes(p *profiles, w *writer) {
	if c.unknown > 0 {
		c.r.Notef("Took %s as unknown, not as 0: those that are infinite, negative or no number, or that span a counter's reset.", source.Count(c.unknown, "value"))
	}
	if p.isInstant {
		c.r.Notef("The series are of one moment, so the use is constant and its peaks are unknown.")
		return
	}
	period := planner.SpanCell(seconds(p.period))
	c.r.Notef("The samples run from %s to %s, every %s.", c.date(p.first), c.date(p.last), planner.SpanCell(seconds(p.step)))
	if len(w.curves) == 0 {
		return
	}
	if p.width > 1 {
		of := "the mean of its samples, or for memory their peak"
		if !c.means {
			of = "the peak of its samples"
		}
		c.r.Notef("Curves have a point every %s: %s. The curve-step and curve-point options change that.", planner.SpanCell(p.timeOf(1)), of)
	}
	if len(p.gappy) > 0 {
		c.r.Notef("Gaps of more than an hour, in %s of the workloads or hosts, were filled from the same time of another day, or else with the mean.", planner.Grouped(int64(len(p.gappy))))
	}
	if rest := p.period - (p.last - p.first); rest > max(hour, 2*p.step)+p.step {
		with := "the same times of the day before"
		if p.period == day {
			with = "the mean"
		}
		c.r.Notef("The samples stop %s short of whole days; that time was filled with %s.", planner.SpanCell(seconds(rest)), with)
	}
	if c.plan.Settings.Start.IsZero() {
		c.r.Notef("The plan had no dates, so it now starts at the first sample. The curves repeat every %s.", period)
	} else {
		c.r.Notef("The plan starts on %s, with the use of %s. The curves repeat every %s.", c.date(int(w.start.Unix())), c.date(p.first+p.phase), period)
	}
	if horizon := c.plan.Settings.Horizon; horizon < seconds(p.period) && setsHorizon(c.plan.Book.Table(planner.SettingsTable)) {
		c.r.Warnings.Add(planner.Problem{Message: fmt.Sprintf("the plan's horizon of %s leaves out some of the measured %s, and may miss its peaks; set the horizon to %[2]s", planner.SpanCell(horizon), period)})
	}
}

func setsHorizon(settings *planner.Table) bool {
	for row := range settings.Len() {
		if planner.SettingNamed(settings.Cell(row, "name")) == planner.SettingNamed("horizon") {
			return settings.Cell(row, "value") != ""
		}
	}
	return false
}
