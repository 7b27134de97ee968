// Package report puts a result into sentences, tables and series that the page and the command
// line share.
package report

import (
	"cmp"
	"slices"
	"sync"

	"headroom/planner"
	"headroom/sim"
)

// Report reads one result. It is safe for concurrent use.
type Report struct {
	*sim.Result
	Clock Clock

	byRisk func() []Workload
	named  func() map[string]int
}

// New makes the report of a result.
func New(result *sim.Result) *Report {
	r := &Report{Result: result, Clock: ClockOf(result.Plan)}
	r.byRisk = sync.OnceValue(r.rankWorkloads)
	r.named = sync.OnceValue(func() map[string]int {
		named := make(map[string]int, len(r.Workloads))
		for i := range r.Workloads {
			named[r.Workloads[i].Name] = i
		}
		return named
	})
	return r
}

// WithLooks returns the report with the close looks of another of its plan, in place of its own.
func (r *Report) WithLooks(other *Report) *Report {
	joined, result := *r, *r.Result
	result.Looks, joined.Result = other.Looks, &result
	return &joined
}

// Workload is a workload as planned, with how it fared.
type Workload struct {
	*sim.WorkloadResult
	Spec  *planner.Workload
	Index int
}

func (r *Report) workload(index int) Workload {
	return Workload{&r.Workloads[index], &r.Plan.Workloads[index], index}
}

// Workload finds a workload by name.
func (r *Report) Workload(name string) (Workload, bool) {
	index, ok := r.named()[name]
	if !ok {
		return Workload{}, false
	}
	return r.workload(index), true
}

// BudgetSpent is the workload's worst violation as a share of what its SLA allows.
func (w Workload) BudgetSpent() float64 {
	if w.WorstViolation == nil {
		return 0
	}
	return *w.WorstViolation / max(1-w.Spec.SLATarget, sim.MinBudget)
}

// rankWorkloads puts those at risk first, then goes by error budget spent.
func (r *Report) rankWorkloads() []Workload {
	ranked := make([]Workload, len(r.Workloads))
	for i := range ranked {
		ranked[i] = r.workload(i)
	}
	slices.SortFunc(ranked, func(a, b Workload) int {
		return cmp.Or(cmp.Compare(statusIf(b.AtRisk, Bad), statusIf(a.AtRisk, Bad)),
			cmp.Compare(b.BudgetSpent(), a.BudgetSpent()), b.MissedDeadlines-a.MissedDeadlines, cmp.Compare(b.Wait, a.Wait), a.Index-b.Index)
	})
	return ranked
}

func (r *Report) workloadsWhere(keep func(Workload) bool) []Workload {
	var kept []Workload
	for _, w := range r.byRisk() {
		if keep(w) {
			kept = append(kept, w)
		}
	}
	return kept
}

// Tables lists the tables of the whole plan. Those of hosts and over time need a result with detail.
func (r *Report) Tables() []*Table {
	tables := []*Table{
		r.SummaryTable(), r.PoolTable(), r.ReclaimTable(), r.EfficiencyTable(), r.WorkloadTable(), r.SLATable(), r.ServiceTable(), r.CalleeTable(), r.FailureTable(), r.CauseTable(), r.ShortageTable(), r.BatchTable(), r.JobTable(), r.QuotaTable(), r.PromiseTable(),
		r.RefusalTable(), r.EvictionTable(Link{}), r.EvictedTable(), r.MoveTable(Link{}), r.CandidateTable(), r.ConflictTable(), r.StepTable(),
	}
	if r.Detail != nil {
		tables = append(tables, r.HostTable(AllPools, planner.CPU), r.TimelineTable())
	}
	return tables
}

// SummaryTable is the figures of the whole plan, in one row.
func (r *Report) SummaryTable() *Table {
	type row = *sim.Summary
	number := func(x float64) Cell { return Cell{Text: Number(x), Raw: raw(x)} }
	return tabulate(Table{Name: "summary", Title: "Summary"}, []row{&r.Summary}, append([]field[row]{
		words("verdict", "Verdict", func(row) Cell { return textCell(r.Verdict().String()) }),
		words("ok", "OK", func(s row) Cell { return flagCell(s.OK) }),
		figure("horizon_s", "Horizon", func(s row) Cell { return spanCell(s.Horizon) }),
		figure("hosts", "Hosts", func(s row) Cell { return countCell(s.Hosts) }),
		figure("replicas", "Replicas", func(s row) Cell { return countCell(s.Replicas) }),
		figure("evictions", "Evictions", func(s row) Cell { return countCell(s.Evictions) }),
		figure("sla_violation", "SLA violation", func(s row) Cell { return ifSet(s.SLAViolation, shareCell) }),
		figure("workloads_at_risk", "At risk", func(s row) Cell { return countCell(s.WorkloadsAtRisk) }),
		figure("request_violation", "Request violation", func(s row) Cell { return ifSet(s.RequestViolation, shareCell) }),
		figure("services_at_risk", "Entry points at risk", func(s row) Cell { return countCell(s.ServicesAtRisk) }),
		figure("tasks_finished", "Tasks finished", func(s row) Cell { return countCell(s.TasksFinished) }),
		figure("makespan_s", "Last finish", func(s row) Cell { return ifSet(s.Makespan, r.Clock.cell) }),
		figure("lost_work_s", "Lost work", func(s row) Cell { return spanCell(s.LostWork) }),
		figure("energy_kwh", "Energy (kWh)", func(s row) Cell { return number(s.Energy) }),
		figure("gpu_energy_kwh", "Of it, GPUs (kWh)", func(s row) Cell { return number(s.GPUEnergy) }),
		figure("cost", "Cost", func(s row) Cell { return number(s.Cost) }),
		figure("price", "Price", func(s row) Cell { return number(s.Price) }),
		figure("moves", "Moves", func(s row) Cell { return countCell(s.Moves) }),
		figure("at_risk_on_unmeasured_use", "At risk on unmeasured use", func(s row) Cell { return countCell(s.AtRiskOnUnmeasured) }),
	}, efficiencyFields()...)...)
}

func flagCell(flag bool) Cell {
	if flag {
		return textCell("yes")
	}
	return textCell("no")
}
