package report

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Rule is one of the three things that a safe pool keeps to.
type Rule string

// The rules, in the order that they are checked. Placed is the one rule of work that merely fits.
const (
	IsOK           Rule = "ok"
	MaxUtilization Rule = "max_utilization"
	Tolerate       Rule = "tolerate"
	Placed         Rule = "placed"
)

// Words names a rule that is broken, in a table.
func (r Rule) Words() string {
	return map[Rule]string{IsOK: "SLAs and limits", MaxUtilization: "max_utilization", Tolerate: "tolerate", Placed: "room"}[r]
}

// Limit is what there is too little of: a kind, by its name in results, or one of these.
type Limit string

// The limits that are no kind.
const (
	Bandwidth Limit = "memory_bandwidth"
	Quota     Limit = "quota"
	Placement Limit = "placement" // selectors, taints, max_per_host and the like
	OwnLimits Limit = "own_limits"
	OwnWork   Limit = "own_work"
	Outage    Limit = "outage"
	Validity  Limit = "plan"
)

// LimitOf is a kind as a limit.
func LimitOf(k planner.Kind) Limit { return Limit(k.Field()) }

// Words names the limit in a sentence.
func (l Limit) Words() string {
	for _, k := range planner.Kinds {
		if l == LimitOf(k) {
			return k.String()
		}
	}
	return map[Limit]string{
		Bandwidth: "memory bandwidth", Quota: "quota", Placement: "placement rules", OwnLimits: "a workload's own limits",
		OwnWork: "the work itself", Outage: "a planned outage", Validity: "the plan's own rules",
	}[l]
}

// Bound is why a pool is not safe.
type Bound struct {
	Rule      Rule     `json:"rule" enum:"ok,max_utilization,tolerate,placed"`
	Limit     Limit    `json:"limit" doc:"A kind, such as cpu_millicore, or memory_bandwidth, quota, placement, own_limits, own_work, outage or plan."`
	LacksRoom bool     `json:"lacks_room" doc:"There is too little of it to sell, rather than to use."`
	Why       string   `json:"why"`
	Workload  string   `json:"workload,omitempty" doc:"The first that is hurt, if any is."`
	NoFit     string   `json:"no_fit,omitempty" doc:"Why no host fits that workload, if none does."`
	Changes   []string `json:"changes" doc:"The what-if that shows it."`
}

func (b *Bound) hurting(workload string) *Bound {
	b.Workload = workload
	return b
}

// Unsafe says why a pool's part of the plan is not ok, lacks room for a service, or is past its max_utilization. It is nil
// if none is so. The result must have margins.
func (r *Report) Unsafe(pool int) *Bound {
	p, margin := &r.Plan.Pools[pool], &r.Margins[pool]
	for _, s := range r.Supplies() {
		if s.Pool == pool && s.Oversold {
			return shortage{LimitOf(s.Kind), true}.bound(IsOK, "pool %s is sold %s past its limit of %v", p.Name, Amount(s.Kind, float64(-*s.MinHeadroom)), s.Kind)
		}
	}
	for _, q := range r.quotaUses() {
		if q.Passed() && slices.ContainsFunc(r.Plan.Workloads, func(w planner.Workload) bool { return int(w.Pool) == pool && int(w.Quota) == q.index }) {
			return shortage{limit: Quota}.bound(IsOK, "quota %s is passed for %v", q.name, q.kind)
		}
	}
	for _, w := range r.atRisk(nil) {
		if culprit := r.heldUpBy(w); int(culprit.Spec.Pool) == pool || int(w.Spec.Pool) == pool {
			bound := r.shortageOf(culprit).bound(IsOK, "%s%s", r.Standing(w), r.becauseOf(w, culprit)).hurting(w.Name)
			if w.NoFit != nil && w.Index == culprit.Index {
				bound.NoFit = NoFitWords(w.Spec, w.NoFit)
			}
			return bound
		}
	}
	for _, s := range r.ServicesByRisk() {
		if !s.AtRisk {
			break
		}
		if at, lack := r.shortageBehind(s); int(at.Spec.Pool) == pool {
			return lack.bound(IsOK, "%s misses its latency target: %s", s.Name, r.Story(s))
		}
	}
	if bound := r.crowdedOut(pool); bound != nil {
		return bound
	}
	if most := p.MaxUtilization.Float(); margin.Utilization > most*(1+1e-9) {
		cpu := "the pool's CPU"
		if margin.OfOpenHosts {
			cpu = "the CPU of the pool's untainted hosts"
		}
		return shortage{limit: LimitOf(planner.CPU)}.bound(MaxUtilization, "online work wants %s of %s %s, above its max_utilization of %s",
			percentAbove(margin.Utilization, most), cpu, r.when(margin.UtilizationAt), Percent(most))
	}
	return nil
}

// crowdedOut finds a load_balanced service that lacks room for longer than its SLA would let any other wait.
// It is not at risk while one replica runs, but a pool that cannot place it is full.
func (r *Report) crowdedOut(pool int) *Bound {
	for i := range r.Workloads {
		if spec := &r.Plan.Workloads[i]; !spec.LoadBalanced || int(spec.Pool) != pool {
			continue
		}
		w := r.workload(i)
		allowed := (1 - w.Spec.SLATarget) * float64(r.Plan.ReplicasPerRun(w.Spec)) * r.Summary.Horizon
		for _, c := range w.Causes {
			if c.Slowdown != sim.NotSlow || c.Wait == planner.Restarting || c.Seconds <= allowed*(1+1e-9) {
				continue
			}
			if lack := r.waitingFor(w.Spec, c.Wait, w.NoFit); lack.room {
				return lack.bound(Placed, "some replicas of %s have to wait (%s)", w.Name, c.Reason)
			}
		}
	}
	return nil
}

// percentAbove writes a share with enough digits to tell it from a limit that it is above.
func percentAbove(share, limit float64) string {
	if text := Percent(share); text != Percent(limit) {
		return text
	}
	return "just over " + Percent(limit)
}

// heldUpBy is the workload that lost the most time: itself or, for a missed deadline, a task before it.
func (r *Report) heldUpBy(w Workload) Workload {
	lost := func(w Workload) float64 { return (w.Wait + w.Slow) / float64(max(1, w.Spec.Runs*w.Spec.Replicas)) }
	worst, seen := w, map[int32]bool{}
	for next := slices.Clone(w.Spec.After); len(next) > 0 && w.MissedDeadlines > 0 && !w.MissesSLA; next = next[1:] {
		if leader := r.workload(int(next[0])); !seen[next[0]] {
			if seen[next[0]], next = true, append(next, leader.Spec.After...); lost(leader) > lost(worst) {
				worst = leader
			}
		}
	}
	return worst
}

func (r *Report) becauseOf(w, culprit Workload) string {
	switch cause := MainCause(culprit); {
	case cause == "":
		return ""
	case w.Index != culprit.Index:
		return fmt.Sprintf(", as %s is held up by %s", culprit.Name, cause)
	default:
		return ", through " + cause
	}
}
