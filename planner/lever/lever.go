// Package lever offers the what-if changes that suit a plan: sliders for its numbers, and short
// forms for changes that take several cells.
package lever

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
)

// Lever sets or scales one cell. Moving it to a value makes the change Prefix + value + Suffix.
type Lever struct {
	Title, Unit    string
	Prefix, Suffix string
	Base, Value    string // before the what-if's changes, and after

	Min, Max, Step float64        // of a numeric lever
	Choices        []string       // of any other
	Pattern        *regexp.Regexp // of the formulas that it takes beside its choices
}

// Group is levers under one heading.
type Group struct {
	Title  string
	Levers []Lever
}

// valueIn returns the value to which a change moves this lever, if it is such a move. A scale that is
// not written as the lever writes it is a change of its own, on which the lever's stacks.
func (l Lever) valueIn(change string) (string, bool) {
	rest, hasPrefix := strings.CutPrefix(change, l.Prefix)
	value, hasSuffix := strings.CutSuffix(rest, l.Suffix)
	return value, hasPrefix && hasSuffix && (planner.IsNumber(value) || slices.Contains(l.Choices, value) || l.IsFormula(value))
}

// IsFormula reports whether a value of the lever is a formula, and not one of its choices.
func (l Lever) IsFormula(value string) bool { return l.Pattern != nil && l.Pattern.MatchString(value) }

// Admits reports whether a change is a move of this numeric lever, within its range.
func (l Lever) Admits(change string) bool {
	number, ok := l.valueIn(change)
	value, err := strconv.ParseFloat(number, 64)
	return ok && err == nil && l.Choices == nil && l.Min <= value && value <= l.Max
}

// Unit is a unit that people type amounts in.
type Unit struct {
	Name, Suffix string
	Size         float64
}

// Units holds the unit of each kind's levers and form fields.
var Units = [planner.KindCount]Unit{{"cores", "cores", 1000}, {"GiB", "Gi", 1024}, {"Gbps", "Gbps", 1000}, {"GPUs", "", 1000}}

// With more pools, host rows or quotas than this, a lever for each would bury the rest.
const mostOfAKind = 12

// For returns the levers of a baseline, set as they stand in the plan that the changes make of it.
func For(baseline, changed *planner.Plan, changes []planner.Change) []Group {
	groups := groupsOf(baseline, baseline)
	now := map[string]string{}
	for _, g := range groupsOf(baseline, changed) {
		for _, l := range g.Levers {
			now[l.Prefix] = l.Base
		}
	}
	for i := range groups {
		var levers []Lever
		for _, l := range groups[i].Levers {
			value, exists := now[l.Prefix]
			for _, c := range changes {
				// Its own move stands even where the changes make no valid plan to read it from.
				if own, ok := l.valueIn(c.String()); ok && (c.Op == planner.Scale || changed == baseline) {
					value = own
				}
			}
			if l.Value = value; exists { // a change may have removed its row
				levers = append(levers, l)
			}
		}
		groups[i].Levers = levers
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Levers) == 0 })
}

// groupsOf makes the levers that suit a baseline, with Base read from p.
func groupsOf(baseline, p *planner.Plan) []Group {
	var ratios, guarantees, policies []Lever
	requested := map[string]planner.Amounts{}
	for i := range baseline.Workloads {
		w := &baseline.Workloads[i]
		sum := requested[baseline.Pools[w.Pool].Name]
		sum.Add(&w.Request, 1)
		requested[baseline.Pools[w.Pool].Name] = sum
	}
	for i := range p.Pools[:min(len(p.Pools), mostOfAKind)] {
		pool := &p.Pools[i]
		for _, k := range planner.Kinds {
			if pool.Inventory[k] == 0 || k == planner.Network && requested[pool.Name][k] == 0 {
				continue
			}
			title := titled(pool.Name, k)
			ratios = append(ratios, Lever{
				Title: title, Unit: "to 1", Prefix: planner.SetCell(planner.Pools, k.RatioColumn(), "", pool.Name).String(), Base: pool.Ratio[k].String(),
				Min: 1, Max: max([planner.KindCount]float64{3, 2, 3, 3}[k], math.Ceil(1.5*pool.Ratio[k].Float())), Step: 0.05,
			})
			guarantees = append(guarantees, amountLever(title, planner.SetCell(planner.Pools, k.GuaranteeColumn(), "", pool.Name), k, pool.Guaranteed[k], pool.Inventory[k]))
		}
		policies = append(policies, Lever{
			Title: pool.Name, Prefix: planner.SetCell(planner.Pools, "policy", "", pool.Name).String(), Base: pool.PolicyCell(),
			Choices: planner.Pools.Column("policy").Choices, Pattern: planner.Pools.Column("policy").Pattern,
		})
	}
	switches, thresholds := reclaimLevers(baseline, p)
	rebalancing, overloads, failovers := rebalanceLevers(baseline, p)
	return []Group{
		{"Oversell ratios", ratios}, {"Held for online-critical", guarantees}, {"Hosts", hostLevers(baseline, p)},
		{"Quotas", quotaLevers(baseline, p)}, {"Growth", growthLevers(baseline)}, {"Placement policy", policies},
		{"Queue and reclaim", slices.Concat(queueLevers(p), switches, thresholds)}, {"Rebalance and failover", slices.Concat(rebalancing, overloads, failovers)},
	}
}

// titled shortens a long name, so that the kind after it still shows.
func titled(name string, k planner.Kind) string {
	if runes := []rune(name); len(runes) > 20 {
		name = string(runes[:12]) + "…" + string(runes[len(runes)-6:])
	}
	return fmt.Sprintf("%s · %v", name, k)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func amountLever(title string, set planner.Change, k planner.Kind, amount, most int64) Lever {
	unit := Units[k]
	top := float64(most) / unit.Size
	return Lever{
		Title: title, Unit: unit.Name, Prefix: set.String(), Suffix: unit.Suffix, Base: number(math.Round(1000*float64(amount)/unit.Size) / 1000),
		Max: top, Step: math.Pow(10, max(0, math.Floor(math.Log10(top/50)))),
	}
}

func percentLever(title string, schema *planner.Schema, rows, column string) Lever {
	scale := planner.Change{Op: planner.Scale, Schema: schema, Rows: rows, Column: column}
	return Lever{Title: title, Unit: "%", Prefix: scale.String(), Suffix: "%", Base: "100", Max: 200, Step: 5}
}

// hostLevers counts hosts row by row. A fleet listed host by host is scaled by GPU model instead or,
// without any, by pool.
func hostLevers(baseline, p *planner.Plan) []Lever {
	var levers []Lever
	if len(baseline.HostRows) <= mostOfAKind {
		for _, row := range p.HostRows[:min(len(p.HostRows), 2*mostOfAKind)] {
			levers = append(levers, Lever{
				Title: row.Name, Unit: "hosts", Prefix: planner.SetCell(planner.Hosts, "count", "", row.Name).String(),
				Base: strconv.Itoa(row.Count), Max: float64(max(2*row.Count, row.Count+10)), Step: 1,
			})
		}
		return levers
	}
	column, valueOf := "pool", func(h *planner.HostRow) string { return h.PoolName }
	if slices.ContainsFunc(baseline.HostRows, func(h planner.HostRow) bool { return h.GPUModel != "" }) {
		column, valueOf = "gpu_model", func(h *planner.HostRow) string { return h.GPUModel }
	}
	var values []string
	hosts := map[string]int{}
	for i := range baseline.HostRows {
		value := valueOf(&baseline.HostRows[i])
		if _, seen := hosts[value]; !seen {
			values = append(values, value)
		}
		hosts[value] += baseline.HostRows[i].Count
	}
	slices.SortStableFunc(values, func(a, b string) int { return hosts[b] - hosts[a] })
	for _, value := range values[:min(len(values), mostOfAKind)] {
		name := value
		if value == "" {
			name = "No GPU model"
		}
		levers = append(levers, percentLever(fmt.Sprintf("%s (%s hosts)", name, planner.Grouped(int64(hosts[value]))), planner.Hosts, column+"="+planner.EscapeName(value), "count"))
	}
	return levers
}

func quotaLevers(baseline, p *planner.Plan) []Lever {
	var levers []Lever
	for i := range p.Quotas {
		for _, k := range planner.Kinds {
			if q := &p.Quotas[i]; q.Capped(k) && (p != baseline || q.Ceiling[k] > 0 && len(levers) < 2*mostOfAKind) {
				levers = append(levers, amountLever(titled(q.Title(), k), planner.SetCell(planner.Quotas, k.Column(), "", q.Product, q.Env), k, q.Ceiling[k], 2*q.Ceiling[k]))
			}
		}
	}
	return levers
}

func growthLevers(p *planner.Plan) []Lever {
	if len(p.Workloads) == 0 {
		return nil
	}
	var levers []Lever
	if slices.ContainsFunc(p.Workloads, func(w planner.Workload) bool { return !w.PerHost }) {
		levers = append(levers, percentLever("All replicas", planner.Workloads, "*", "replicas"))
	}
	if len(p.Traffic) > 0 {
		levers = append(levers, percentLever("All traffic", planner.TrafficTable, "*", "qps"))
	}
	if len(p.CallGraphs) == 0 {
		levers = append(levers, percentLever("All CPU use", planner.Workloads, "*", "cpu_usage"))
	} else if slices.ContainsFunc(p.Workloads, func(w planner.Workload) bool { return w.Program == nil }) {
		levers = append(levers, percentLever("Other CPU use", planner.Workloads, "program=", "cpu_usage")) // traffic sets the rest
	}
	return append(levers, percentLever("All memory use", planner.Workloads, "*", "memory_usage"))
}
