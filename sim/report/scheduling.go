package report

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// shortageWords gives the numbers behind a workload that falls below its min_available.
func (r *Report) shortageWords(w Workload) string {
	s := w.Shortage
	fewest := "only " + planner.Grouped(int64(s.Fewest)) + verb(s.Fewest, " runs", " run")
	if s.Fewest == 0 {
		fewest = "none runs"
	}
	text := fmt.Sprintf("It is short of replicas for %s in all, and %s %s", Span(s.Seconds), fewest, r.when(s.FewestAt))
	if s.Due < w.Spec.MinAvailable && !w.Spec.IsTask() {
		text += fmt.Sprintf(", when it asks for no more than %s", planner.Grouped(int64(s.Due)))
	}
	return text + "."
}

// ShortageTable lists the workloads that have a min_available.
func (r *Report) ShortageTable() *Table {
	shortage := func(key, title string, cell func(sim.Shortage) Cell) field[Workload] {
		return figure(key, title, func(w Workload) Cell { return ifSet(w.Shortage, cell) })
	}
	return tabulate(Table{
		Name: "availability", Keys: 1, Title: "Fewest replicas running",
		Note: "A workload is at risk if fewer replicas than its min_available run, however briefly. A dash means that it never falls short.",
	}, r.workloadsWhere(func(w Workload) bool { return w.Spec.MinAvailable > 0 }),
		nameField(), riskField(),
		figure("min_available", "Needs", func(w Workload) Cell { return countCell(w.Spec.MinAvailable) }),
		shortage("fewest_running", "Falls to", func(s sim.Shortage) Cell { return countCell(s.Fewest).with(Bad) }),
		shortage("fewest_at_s", "When", func(s sim.Shortage) Cell { return r.Clock.cell(s.FewestAt) }).minor(),
		shortage("short_s", "Time short", func(s sim.Shortage) Cell { return spanCell(s.Seconds) }),
	)
}

// aheadWords names the workload that holds up a fifo queue.
func (r *Report) aheadWords(m *sim.WorkloadMoment) string {
	ahead := &r.Plan.Workloads[m.Ahead]
	each := ""
	if ahead.Gang {
		each = " for each of its gang"
	}
	return fmt.Sprintf("pool %s starts its waiters strictly in order, and %s is first; it needs %s%s, and cannot start (%v)",
		r.Plan.Pools[ahead.Pool].Name, ahead.Name, Request(ahead), each, m.AheadReason)
}

// optionLimit names the pool option that keeps a workload at risk waiting, if one does.
func (r *Report) optionLimit(w Workload) string {
	if len(w.Causes) == 0 {
		return ""
	}
	switch pool, cause := &r.Plan.Pools[w.Spec.Pool], w.Causes[0]; {
	case cause.Wait == planner.BehindEarlier:
		return fmt.Sprintf("%s is held up by the fifo queue of pool %s", w.Name, pool.Name)
	case cause.Slowdown == sim.Suppressed:
		return fmt.Sprintf("online work in pool %s leaves %s too little CPU", pool.Name, w.Name)
	case cause.Wait == planner.NoHostFits && w.NoFit != nil && w.NoFit.Skew != nil && slices.Equal(w.NoFit.Nearest.Failed, []string{sim.TooSkewed}):
		return fmt.Sprintf("%s is held back by its max_skew", w.Name)
	case pool.RunsOnSpare(w.Spec) && w.NoFit.LacksReclaimed():
		return fmt.Sprintf("pool %s reclaims too little for %s", pool.Name, w.Name)
	}
	return ""
}

// needWords opens the numbers of a refusal by a quota or a pool.
func needWords(m *sim.WorkloadMoment) string {
	if m.Together > 1 {
		return fmt.Sprintf("its gang of %s needs", planner.Grouped(m.Together))
	}
	return "it needs"
}

// Fact is something that the plan says of a workload.
type Fact struct{ Title, Value string }

// SchedulingFacts lists the options that bear on how a workload is started.
func (r *Report) SchedulingFacts(w *planner.Workload) []Fact {
	var facts []Fact
	add := func(applies bool, title, value string) {
		if applies {
			facts = append(facts, Fact{title, value})
		}
	}
	pool := &r.Plan.Pools[w.Pool]
	add(w.Gang, "Gang", "all or none")
	add(w.Spread != planner.NoSpread, "Spread", "by "+w.Spread.String())
	placementFacts(w, add)
	add(w.MinAvailable > 0, "Needs running", planner.Grouped(int64(w.MinAvailable)))
	add(pool.Queue == planner.FIFO, "Queue", "fifo")
	add(pool.RunsOnSpare(w), "CPU and memory", "reclaimed")
	return facts
}
