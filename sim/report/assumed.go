package report

import (
	"fmt"
	"slices"

	"headroom/planner"
)

// assumedInterference says how much of the replay rests on built-in curves and profiles, if any does.
func assumedInterference(p *planner.Plan) string {
	var curves, profiles int
	for i := range p.Workloads {
		w := &p.Workloads[i]
		if s := p.SensitivityOf(w); s != nil && s.Assumed {
			curves++
		}
		if w.BandwidthProfile != nil {
			profiles++
		}
	}
	var uses []string
	if curves > 0 {
		uses = append(uses, "a built-in sensitivity for "+Count(curves, "workload"))
	}
	if profiles > 0 {
		uses = append(uses, "a built-in bandwidth profile for "+Count(profiles, "workload"))
	}
	if uses == nil {
		return ""
	}
	return fmt.Sprintf("Interference is assumed, not measured: this rests on %s.", list(uses))
}

func anySensitive(p *planner.Plan) bool {
	return slices.ContainsFunc(p.Workloads, func(w planner.Workload) bool { return w.Sensitivity != planner.None })
}

// SensitivityWords names a workload's sensitivity, if it has one.
func (r *Report) SensitivityWords(w Workload) string {
	switch s := r.Plan.SensitivityOf(w.Spec); {
	case s == nil:
		return ""
	case s.Assumed:
		return s.Name + " (assumed)"
	default:
		return s.Name
	}
}

// BandwidthWords says what memory bandwidth a replica draws at load 1, if any.
func BandwidthWords(w Workload) string {
	switch {
	case w.Spec.BandwidthProfile != nil:
		return fmt.Sprintf("%s (%s, assumed)", gbps(w.Spec.Bandwidth), w.Spec.BandwidthProfile.Name)
	case w.Spec.Bandwidth > 0:
		return gbps(w.Spec.Bandwidth)
	}
	return ""
}

func gbps(bandwidth float64) string { return Number(bandwidth) + " GB/s" }
