package report

import (
	"cmp"
	"fmt"
	"math"

	"headroom/planner"
)

// Figure is one number by which plans are compared.
type Figure struct {
	Key, Title   string
	Value        float64
	MoreIsBetter bool
	Neutral      bool // neither more nor less is better
	write        func(float64) string
}

// Text writes the figure.
func (f Figure) Text() string { return f.write(f.Value) }

// Same reports whether another value of this figure differs by no more than rounding.
func (f Figure) Same(other float64) bool {
	return math.Abs(f.Value-other) <= 1e-9*max(math.Abs(f.Value), math.Abs(other))+1e-12
}

const mostServicesCompared = 12

// Figures lists the headline numbers, with the least headroom of each kind in each pool.
func (r *Report) Figures() []Figure {
	s := &r.Summary
	whole := func(x float64) string { return planner.Grouped(int64(x)) }
	late := 0
	for i := range r.Workloads {
		late += r.Workloads[i].MissedDeadlines
	}
	figures := []Figure{
		{Key: "workloads_at_risk", Title: "Workloads at risk", Value: float64(s.WorkloadsAtRisk), write: whole},
		{Key: "at_risk_on_unmeasured_use", Title: "Of them, on unmeasured use", Value: float64(s.AtRiskOnUnmeasured), Neutral: true, write: whole},
		{Key: "sla_violation", Title: "Time waiting or slow", Value: *cmp.Or(s.SLAViolation, new(0.0)), write: Percent},
		{Key: "services_at_risk", Title: "Entry points at risk", Value: float64(s.ServicesAtRisk), write: whole},
		{Key: "request_violation", Title: "Requests slow or failed", Value: *cmp.Or(s.RequestViolation, new(0.0)), write: Percent},
		{Key: "missed_deadlines", Title: "Replicas late", Value: float64(late), write: whole},
		{Key: "evictions", Title: "Evictions", Value: float64(s.Evictions), write: whole},
		{Key: "moves", Title: "Moves", Value: float64(s.Moves), Neutral: true, write: whole},
		{Key: "lost_work_s", Title: "Work lost", Value: s.LostWork, write: Span},
		{Key: "hosts", Title: "Hosts", Value: float64(s.Hosts), Neutral: true, write: whole},
		{Key: "cost", Title: "Running cost", Value: s.Cost, write: Money},
		{Key: "price", Title: "Purchase price", Value: s.Price, write: Money},
		{Key: "energy_kwh", Title: "Energy", Value: s.Energy, write: func(kwh float64) string { return Number(kwh) + " kWh" }},
	}
	for _, service := range r.ServicesByRisk()[:min(len(r.Services), mostServicesCompared)] {
		if service.P99 != nil {
			figures = append(figures, Figure{Key: "p99_s/" + service.Name, Title: "p99 of " + service.Name, Value: *service.P99, write: Latency})
		}
	}
	for _, supply := range r.Supplies() {
		if *supply.PeakSold > 0 {
			figures = append(figures, Figure{
				Key: fmt.Sprintf("min_headroom/%s/%s", supply.PoolName, supply.Kind.Field()), Title: fmt.Sprintf("Least %v headroom, %s", supply.Kind, supply.PoolName),
				Value: float64(*supply.MinHeadroom), MoreIsBetter: true, write: func(amount float64) string { return Amount(supply.Kind, amount) },
			})
		}
	}
	return append(figures, r.efficiencyFigures()...)
}

// against marks a cell with its distance from the first side's value.
func (f Figure) against(first float64) Cell {
	cell := Cell{Text: f.Text(), Raw: raw(f.Value)}
	if f.Same(first) {
		return cell
	}
	sign := "+"
	if f.Value < first {
		sign = "−"
	}
	if cell.Aside = sign + f.write(math.Abs(f.Value-first)); !f.Neutral {
		cell.Trend = Trend(first, f.Value, f.MoreIsBetter)
	}
	return cell
}

// Trend says whether a move from one value to another is Good, Bad or, if there is none, Plain.
func Trend(from, to float64, moreIsBetter bool) Status {
	switch {
	case Figure{Value: from}.Same(to):
		return Plain
	case to > from == moreIsBetter:
		return Good
	}
	return Bad
}
