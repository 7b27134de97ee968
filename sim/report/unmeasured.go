package report

import (
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
)

// onUnmeasured follows a claim that one workload is at risk, and names the uses behind it that nobody measured.
func onUnmeasured(uses []string) string {
	if uses == nil {
		return ""
	}
	return ", on " + list(uses) + " use that nobody measured"
}

// someOnUnmeasured follows a claim that so many workloads are at risk.
func someOnUnmeasured(unmeasured, all int) string {
	switch unmeasured {
	case 0:
		return ""
	case all:
		return " on use that nobody measured"
	}
	return fmt.Sprintf(" (%s on use that nobody measured)", planner.Grouped(int64(unmeasured)))
}

func countUnmeasured(workloads []Workload) (count int) {
	for _, w := range workloads {
		if w.UnmeasuredUse != nil {
			count++
		}
	}
	return count
}

// unmeasuredWords says whose use was taken on trust, and what would settle it.
func unmeasuredWords(w Workload) string {
	whose := "that of other replicas on the hosts"
	if own := w.Spec.Unmeasured.Names(); slices.ContainsFunc(w.UnmeasuredUse, func(use string) bool { return slices.Contains(own, use) }) {
		whose = "its own"
	}
	var columns []string
	for _, k := range planner.Kinds {
		if slices.Contains(w.UnmeasuredUse, k.String()) {
			columns = append(columns, k.Stem()+"_usage")
		}
	}
	if len(columns) < len(w.UnmeasuredUse) {
		columns = append(columns, "membw_gbps")
	}
	return fmt.Sprintf("Use is assumed here, %s included, so the real cluster may do better; measured figures in %s would settle it.", whose, list(columns))
}

func unmeasuredField() field[Workload] {
	return words("unmeasured_use", "", func(w Workload) Cell { return textCell(strings.Join(w.UnmeasuredUse, "|")) })
}

// unmeasuredUse says how much of the replay rests on requests alone, if any does.
func unmeasuredUse(p *planner.Plan) string {
	usesAShare := func(w planner.Workload) bool {
		return slices.ContainsFunc(w.Usage[:], func(u planner.Usage) bool { return u.Value != 1 })
	}
	n := 0
	for i := range p.Workloads {
		if !p.Workloads[i].Measured {
			n++
		}
	}
	switch {
	case n == 0:
		return ""
	case n < len(p.Workloads):
		return fmt.Sprintf("No use was measured for %s of the %s, so for %s this rests on requests alone.",
			planner.Grouped(int64(n)), Count(len(p.Workloads), "workload"), verb(n, "that one", "those"))
	case slices.ContainsFunc(p.Workloads, usesAShare):
		return "No use was measured, so this rests on requests alone: every replica is taken to use a fixed share of what it asks for."
	}
	return "No use was measured, so this rests on requests alone: every replica is taken to use all that it asks for."
}
