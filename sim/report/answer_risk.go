package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/sim"
	"headroom/sim/ask/chance"
)

// Risk is how likely harm is within the horizon. Its own chance is that of anything being at risk.
type Risk struct {
	Common
	Chance
	Workloads    []WorkloadRisk   `json:"workloads" doc:"The likeliest first, and at most 1,000."`
	AllWorkloads int              `json:"all_workloads"`
	Replayed     int              `json:"runs_replayed"`
	Runs         []RiskRun        `json:"runs" doc:"The worst first, and at most 1,000."`
	Shown        int              `json:"shown_run" doc:"The one that the answer leads to."`
	Planned      RiskRun          `json:"as_planned"`
	Odds         chance.Odds      `json:"odds"`
	Shortcuts    chance.Shortcuts `json:"shortcuts"`
	Fans         []Fan            `json:"fans"`
	Grid         sim.Grid         `json:"grid" doc:"Of the fans."`
	Clock        Clock            `json:"clock"`
}

// Chance is a share of the runs.
type Chance struct {
	Probability float64    `json:"probability"`
	Interval    [2]float64 `json:"interval" doc:"Wilson's, at 95%."`
}

// ChanceOf estimates a chance from how often something happened.
func ChanceOf(happened, runs int) Chance {
	const z = 1.959964
	n, p := float64(runs), float64(happened)/float64(runs)
	middle, reach, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	rounded := func(x float64) float64 { return math.Abs(math.Round(1e6*x) / 1e6) }
	return Chance{p, [2]float64{rounded((middle - reach) / scale), rounded((middle + reach) / scale)}}
}

// chanceWords has no more digits than some hundreds of runs can tell.
func chanceWords(p float64) string {
	if p >= 0.1 && p <= 0.99 {
		return Percent(math.Round(100*p) / 100)
	} else if p >= 0.001 && p <= 0.999 {
		return Percent(math.Round(1000*p) / 1000)
	}
	return Percent(p)
}

func (c Chance) rangeWords() string {
	return chanceWords(c.Interval[0]) + " to " + chanceWords(c.Interval[1])
}

// WorkloadRisk is one workload's chance of being at risk, which takes in its latency target.
type WorkloadRisk struct {
	Name string `json:"name"`
	Chance
	Evicted   Chance `json:"evicted" doc:"Of at least one replica being evicted."`
	AsPlanned bool   `json:"at_risk_as_planned"`
	WorstRun  *int   `json:"worst_run" doc:"Of those that put it at risk."`
}

// RiskRun is one random run.
type RiskRun struct {
	Run          int      `json:"run"`
	Load         float64  `json:"load" doc:"The factor that all workloads share."`
	Outages      int      `json:"outages"`
	OK           bool     `json:"ok"`
	AtRisk       int      `json:"at_risk"`
	SLAViolation *float64 `json:"sla_violation"`
	Evictions    int      `json:"evictions"`
	Changes      []string `json:"changes,omitempty" doc:"Kept for the worst runs. The option show-run gives those of any."`
}

// WorseRunFirst orders runs by their harm.
func WorseRunFirst(a, b *RiskRun) int {
	violation := func(r *RiskRun) float64 { return *cmp.Or(r.SLAViolation, new(0.0)) }
	return cmp.Or(b.AtRisk-a.AtRisk, cmp.Compare(violation(b), violation(a)), b.Evictions-a.Evictions, cmp.Compare(b.Load, a.Load), a.Run-b.Run)
}

// Conclude puts the answer into words.
func (r *Risk) Conclude() *Risk {
	shown := &r.Runs[slices.IndexFunc(r.Runs, func(run RiskRun) bool { return run.Run == r.Shown })]
	if r.Answered, r.Changes, r.WhatIf = true, shown.Changes, fmt.Sprintf("run %d", shown.Run); shown == &r.Runs[0] {
		r.WhatIf += ", the worst"
	}
	runs, within := Count(r.Replayed, "run"), Span(r.Clock.Horizon)
	if r.Probability == 0 {
		r.Status, r.Sentence = Good, fmt.Sprintf("Nothing is at risk in %s, so the chance of harm within %s is below %s.", runs, within, chanceWords(r.Interval[1]))
	} else {
		likeliest := r.Workloads[0]
		r.Status = max(Tight, statusIf(r.Probability > 0.05, Bad))
		r.Sentence = fmt.Sprintf("The chance that something is at risk within %s is %s (%s, from %s); the likeliest is %s, at %s.",
			within, chanceWords(r.Probability), r.rangeWords(), runs, likeliest.Name, chanceWords(likeliest.Probability))
	}
	if n := r.Planned.AtRisk; n > 0 {
		r.Note("%s %s at risk as planned, before any bad luck.", Count(n, "workload"), verb(n, "is", "are"))
		if i := slices.IndexFunc(r.Workloads, func(w WorkloadRisk) bool { return w.AsPlanned }); i >= 0 {
			name := r.Workloads[i].Name
			r.Obstacle = &Bound{Rule: IsOK, Limit: OwnWork, Why: name + " is at risk as planned", Workload: name, Changes: []string{}}
		}
	}
	r.noteOdds()
	if len(r.Workloads) < r.AllWorkloads {
		r.Note("The likeliest %s of %s are listed.", Number(float64(len(r.Workloads))), Count(r.AllWorkloads, "workload"))
	}
	return r
}

func (r *Risk) noteOdds() {
	o, failures := r.Odds, []string{}
	for i, perYear := range []float64{o.HostFailures, o.RackFailures, o.ZoneFailures} {
		if domain := []string{"host", "named rack", "named zone"}[i]; perYear > 0 {
			failures = append(failures, fmt.Sprintf("%s a year for each %s", Number(perYear), domain))
		}
	}
	if len(failures) == 0 {
		r.Note("Nothing fails but as the plan says.")
	} else {
		r.Note("It assumes failures of %s: %s.", Span(o.Repair), list(failures))
	}
	if o.Together+o.Apart == 0 {
		r.Note("The work does not vary.")
	} else {
		r.Note("It assumes a spread in %s of %s for all workloads together, and %s more for each apart: one run in six is further above the plan than that.", o.Varies, Percent(o.Together), Percent(o.Apart))
	}
	r.Explain("Ranges are 95%% intervals. They allow for the number of runs, not for rates that are wrong: set your own. The seed is %d.", o.Seed)
	if r.Shortcuts.Slot > 0 {
		r.Explain("With so many failures, those of each %s begin together. As many hosts are down at a time, but their restarts are bunched.", Span(r.Shortcuts.Slot))
	}
	if r.Shortcuts.Groups > 0 && o.Apart > 0 {
		r.Explain("With so many workloads, those whose names end alike vary as one, in %s.", Count(r.Shortcuts.Groups, "group"))
	}
}

// link opens the run, if its what-if was kept.
func (run *RiskRun) link(to Place, name string) Link {
	if run == nil || run.Changes == nil {
		return Link{}
	}
	return Link{To: to, Name: name, Changes: run.Changes}
}

// Exhibits draws the chances and the fans, and lists the workloads and the runs.
func (r *Risk) Exhibits() (exhibits []Exhibit) {
	runs := map[int]*RiskRun{}
	for i, run := range r.Runs {
		runs[run.Run] = &r.Runs[i]
	}
	worstOf := func(w *WorkloadRisk) Link { return runs[*cmp.Or(w.WorstRun, new(0))].link(ToWorkload, w.Name) }
	bars := &Stacks{
		Name: "risk-chances", Title: "Chance of being at risk", Note: "Each bar ends in its 95% interval. A name opens the worst run that puts it at risk.", Unit: "%",
		Parts: []Part{{"at_least_percent", "At least", MainInk}, {"interval_percent", "95% interval", PaleInk}},
	}
	for _, w := range pointers(r.Workloads, func(w *WorkloadRisk) bool { return w.Probability > 0 }) {
		bars.Rows = append(bars.Rows, Stack{Label: w.Name, Detail: chanceWords(w.Probability), Link: worstOf(w), Amounts: []float64{100 * w.Interval[0], 100 * (w.Interval[1] - w.Interval[0])}})
	}
	exhibits = append(exhibits, bars)
	for i := range r.Fans {
		exhibits = append(exhibits, r.Fans[i].timeline(i, r.Clock, r.Grid))
	}
	type row = *WorkloadRisk
	return append(exhibits,
		tabulate(Table{Name: "risk", Title: "Workloads", Note: "At risk takes in SLAs, deadlines and latency targets. Evicted is any one replica, for any reason."}, pointers(r.Workloads, nil), slices.Concat(
			[]field[row]{words("name", "Workload", func(w row) Cell { return Cell{Text: w.Name, Raw: w.Name, Link: worstOf(w)} })},
			chanceFields("probability", "At risk", func(w row) Chance { return w.Chance }),
			chanceFields("evicted", "Evicted", func(w row) Chance { return w.Evicted }),
			[]field[row]{words("at_risk_as_planned", "At risk as planned", func(w row) Cell { return flagCell(w.AsPlanned) }).minor()})...),
		r.runTable())
}

func chanceFields[R any](key, title string, of func(R) Chance) []field[R] {
	return []field[R]{
		figure(key, title, func(r R) Cell { return Cell{Text: chanceWords(of(r).Probability), Raw: raw(of(r).Probability)} }),
		words(key+"_from", "Interval", func(r R) Cell { return Cell{Text: of(r).rangeWords(), Raw: raw(of(r).Interval[0])} }).minor(),
		figure(key+"_to", "", func(r R) Cell { return shareCell(of(r).Interval[1]) }),
	}
}

func (r *Risk) runTable() *Table {
	type row = *RiskRun
	return tabulate(Table{Name: "risk-runs", Title: "Runs, worst first", Note: "A run opens as a what-if. For one without a link, ask again with its number."}, pointers(r.Runs, nil),
		words("run", "Run", func(run row) Cell {
			return Cell{Text: fmt.Sprint("run ", run.Run), Raw: fmt.Sprint(run.Run), Link: run.link(ToOverview, "")}
		}),
		figure("load", Capital(r.Odds.Varies), func(run row) Cell { return shareCell(run.Load) }),
		figure("outages", "Failures", func(run row) Cell { return countCell(run.Outages) }),
		figure("at_risk", "At risk", func(run row) Cell { return countCell(run.AtRisk).with(statusIf(run.AtRisk > 0, Bad)) }),
		figure("sla_violation", "SLA violation", func(run row) Cell { return ifSet(run.SLAViolation, shareCell) }).minor(),
		figure("evictions", "Evictions", func(run row) Cell { return countCell(run.Evictions) }).minor(),
	)
}
