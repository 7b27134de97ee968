package report

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/requests"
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

// shortage is the part of a bound that says what is lacking.
type shortage struct {
	limit Limit
	room  bool
}

func (s shortage) bound(rule Rule, format string, args ...any) *Bound {
	return &Bound{Rule: rule, Limit: s.limit, LacksRoom: s.room, Why: fmt.Sprintf(format, args...)}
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

var slowedBy = map[sim.Slowdown]Limit{
	sim.Throttled: OwnLimits, sim.CPUContention: LimitOf(planner.CPU), sim.Suppressed: LimitOf(planner.CPU), sim.NetworkContention: LimitOf(planner.Network),
	sim.GPUContention: LimitOf(planner.GPU), sim.GPUBandwidth: LimitOf(planner.GPU), sim.GPUProfile: OwnLimits, sim.MemoryBandwidth: Bandwidth,
}

func (r *Report) shortageOf(w Workload) shortage {
	if len(w.Causes) == 0 {
		return shortage{limit: OwnWork}
	}
	cause := mainCause(w)
	if cause.Slowdown != sim.NotSlow {
		return shortage{limit: slowedBy[cause.Slowdown]}
	}
	if i := slices.IndexFunc(r.Evictions, func(v sim.Eviction) bool { return v.Workload == w.Name && v.Cause != planner.HostDown }); cause.Wait == planner.Restarting {
		switch {
		case i < 0:
			return shortage{limit: Outage}
		case r.Evictions[i].Cause == planner.OwnMemoryLimit:
			return shortage{limit: OwnLimits}
		case r.Evictions[i].Cause == planner.MemoryPressure:
			return shortage{limit: LimitOf(planner.Memory)}
		}
	}
	return r.waitingFor(w.Spec, cause.Wait, w.NoFit)
}

// plainShortage says what a wait reason comes down to, where the pool's amounts are not needed to tell.
func plainShortage(reason planner.WaitReason, noFit *sim.NoFit) (_ shortage, plain bool) {
	switch {
	case reason.ByQuota():
		return shortage{limit: Quota}, true
	case reason == planner.OverOwnMemoryLimit:
		return shortage{limit: OwnLimits}, true
	case reason == planner.Declined:
		return shortage{limit: Bandwidth}, true
	case noFit == nil || noFit.Nearest == nil || len(noFit.Nearest.Failed) == 0:
		return shortage{}, false
	}
	if k, toSell, isKind := sim.KindBehind(noFit.Nearest.Failed[0]); isKind {
		return shortage{LimitOf(k), toSell}, true
	}
	return shortage{limit: Placement}, true
}

// waitingFor says what a workload waited for, going if need be by what its pool was shortest of.
func (r *Report) waitingFor(w *planner.Workload, reason planner.WaitReason, noFit *sim.NoFit) shortage {
	if lack, plain := plainShortage(reason, noFit); plain {
		return lack
	}
	pool, tightest, fullest := &r.Plan.Pools[w.Pool], shortage{limit: Placement}, -1.0
	for k, charge := range pool.Charge(w) {
		s, kind := r.Pools[w.Pool].Of(planner.Kind(k)), planner.Kind(k)
		if charge == 0 {
			continue
		}
		if s.PeakSold == nil { // the pool has none
			return shortage{LimitOf(kind), true}
		}
		sellable := float64(max(1, pool.Sellable(pool.Inventory)[k]))
		share := *s.PeakSold + float64(charge)/sellable
		if reason == planner.HeldForCritical {
			share += float64(pool.Guaranteed[k]) / sellable
		}
		if share > fullest {
			tightest, fullest = shortage{LimitOf(kind), true}, share
		}
		if inUse := *s.PeakWanted / pool.EvictAbove.Float(); kind == planner.Memory && reason != planner.PoolSoldOut && inUse > fullest {
			tightest, fullest = shortage{limit: LimitOf(kind)}, inUse
		}
	}
	return tightest
}

// shortageBehind finds the service in which an entry point's trouble lies, and what it lacks.
func (r *Report) shortageBehind(s Service) (Workload, shortage) {
	entry := r.workload(s.Workload)
	if s.Worst == nil {
		return entry, shortage{limit: OwnWork}
	}
	at, known := r.Workload(s.Worst.Service)
	if !known {
		at = entry
	}
	switch s.Worst.Cause {
	case requests.Interference:
		return at, shortage{limit: [...]Limit{Bandwidth, LimitOf(planner.GPU), LimitOf(planner.GPU), LimitOf(planner.Network)}[s.Worst.Lacks]}
	case requests.Contention:
		return at, shortage{limit: LimitOf(planner.CPU)}
	case requests.Queueing:
		return at, shortage{limit: OwnLimits}
	case requests.NoReplica, requests.Eviction:
		return at, r.shortageOf(at)
	}
	return at, shortage{limit: OwnWork}
}

// Queued is how the work of a plan waits, to tell whether more work has made it wait longer.
type Queued struct {
	Seconds map[int]float64 // by workload, for those that were ever in the queue; restart delays are left out
	AtRisk  map[int]bool    // the batch work that is
}

// Queued sums up the waiting in the replay.
func (r *Report) Queued() Queued {
	q := Queued{map[int]float64{}, map[int]bool{}}
	for i := range r.Workloads {
		for _, c := range r.Workloads[i].Causes {
			if c.Slowdown == sim.NotSlow && c.Wait != planner.Restarting {
				q.Seconds[i] += c.Seconds
			}
		}
		if r.Workloads[i].AtRisk && !r.Plan.Workloads[i].NeedsPlace() {
			q.AtRisk[i] = true
		}
	}
	return q
}

// Unplaced says why some added workloads do not fit, or is nil if they do. They fit if neither they nor
// anything that needs a place waits longer than before, and no batch work that they delay is put at risk.
func (r *Report) Unplaced(added []int, before Queued) *Bound {
	now := r.Queued()
	for _, i := range slices.Concat(added, upTo(len(r.Workloads))) {
		w, isAdded := r.workload(i), slices.Contains(added, i)
		if longer := now.Seconds[i] > before.Seconds[i]*(1+1e-9)+1e-6; longer && (isAdded || w.Spec.NeedsPlace()) {
			waits := slices.DeleteFunc(slices.Clone(w.Causes), func(c sim.Cause) bool { return c.Slowdown != sim.NotSlow || c.Wait == planner.Restarting })
			lack, why := r.waitingFor(w.Spec, waits[0].Wait, w.NoFit), waits[0].Reason
			if w.NoFit != nil {
				why += ": " + NoFitWords(w.Spec, w.NoFit)
			}
			return lack.bound(Placed, "%s has to wait (%s)", w.Name, why)
		}
		if culprit := w; now.AtRisk[i] && !before.AtRisk[i] {
			if culprit = r.heldUpBy(w); now.Seconds[culprit.Index] > before.Seconds[culprit.Index] {
				return r.shortageOf(culprit).bound(Placed, "%s%s", r.Standing(w), r.becauseOf(w, culprit))
			}
		}
	}
	return nil
}
