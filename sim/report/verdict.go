package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
)

// Verdict is the answer in a sentence.
type Verdict struct {
	Status  Status
	Outcome string // who is hurt, or that nobody is
	Limit   string // what runs out first, or comes closest
	Basis   string // what the answer rests on, where that is not measured use
}

// Sentence joins the outcome and the limit.
func (v Verdict) Sentence() string {
	if v.Limit == "" {
		return v.Outcome + "."
	}
	return v.Outcome + "; " + v.Limit + "."
}

func (v Verdict) String() string { return strings.TrimSpace(v.Sentence() + " " + v.Basis) }

// Verdict sums the replay up.
func (r *Report) Verdict() Verdict {
	v := Verdict{Status: Good, Outcome: Capital(list(r.failures())), Limit: r.limit(), Basis: BasisOf(r.Plan)}
	switch {
	case !r.Summary.OK:
		v.Status = Bad
	case len(r.Workloads) == 0 && r.Summary.Hosts == 0:
		return Verdict{Outcome: "This plan has no hosts or workloads yet"}
	case len(r.Workloads) == 0:
		return Verdict{Outcome: fmt.Sprintf("This plan has %s and no workloads yet", Count(r.Summary.Hosts, "host"))}
	case r.Summary.SLAViolation != nil:
		v.Outcome = "Every SLA is met"
	default:
		v.Outcome = "No workload is at risk"
	}
	return v
}

func (r *Report) failures() []string {
	var sla, late, short, stuck []Workload
	noun := "service"
	for i := range r.Workloads {
		switch w := r.workload(i); {
		case w.MissesSLA:
			if sla = append(sla, w); w.Spec.IsTask() {
				noun = "workload"
			}
		case w.MissedDeadlines > 0:
			late = append(late, w)
		case w.Shortage != nil:
			short = append(short, w)
		case w.AtRisk:
			stuck = append(stuck, w)
		}
	}
	var phrases []string
	add := func(n int, thing, one, many string) {
		if n > 0 {
			phrases = append(phrases, Count(n, thing)+" "+verb(n, one, many))
		}
	}
	addWorkloads := func(workloads []Workload, thing, one, many string) {
		basis := someOnUnmeasured(countUnmeasured(workloads), len(workloads))
		add(len(workloads), thing, one+basis, many+basis)
	}
	addWorkloads(sla, noun, "misses its SLA", "miss their SLA")
	phrases = append(phrases, r.serviceFailures()...)
	addWorkloads(late, "task", "misses a deadline", "miss a deadline")
	addWorkloads(short, "workload", "falls below its min_available", "fall below their min_available")
	addWorkloads(stuck, "workload", "is left waiting", "are left waiting")
	oversold, passed := map[int]bool{}, map[int]bool{}
	for _, s := range r.Supplies() {
		if s.Oversold {
			oversold[s.Pool] = true
		}
	}
	for _, q := range r.quotaUses() {
		if q.Passed() {
			passed[q.index] = true
		}
	}
	add(len(oversold), "pool", "is sold past its limit", "are sold past their limit")
	add(len(passed), "quota", "is passed", "are passed")
	return phrases
}

// limit names what runs out or comes closest. Where that is not why the plan fails, it names the cause instead.
func (r *Report) limit() string {
	worst := r.atRisk(nil)
	for _, w := range worst {
		if pool := &r.Plan.Pools[w.Spec.Pool]; pool.Hosts == 0 {
			return fmt.Sprintf("pool %s has no hosts", pool.Name)
		}
	}
	if len(worst) > 0 {
		if limit := r.optionLimit(worst[0]); limit != "" {
			return limit
		}
	}
	s, ok := r.Tightest()
	subject := fmt.Sprintf("%v in pool %s", s.Kind, s.PoolName)
	switch {
	case ok && s.RunsOutAt != nil && !r.Summary.OK:
		return fmt.Sprintf("%s runs out first, %s", subject, r.when(*s.RunsOutAt))
	case len(worst) > 0 && MainCause(worst[0]) != "" && (!ok || s.fullest() < tightShare):
		return "the main cause is " + MainCause(worst[0])
	case len(worst) == 0 && r.Summary.ServicesAtRisk > 0:
		return r.Story(r.ServicesByRisk()[0])
	case !ok || s.fullest() == 0:
		return ""
	case *s.PeakWanted > *s.PeakSold+1e-9:
		return fmt.Sprintf("%s is tightest, with %s of it wanted %s", subject, Percent(*s.PeakWanted), r.when(*s.PeakWantedAt))
	}
	return fmt.Sprintf("%s is tightest, with %s of it sold %s", subject, Percent(*s.PeakSold), r.when(*s.PeakSoldAt))
}

func (w Workload) newlyAtRisk(baseline *Report) bool {
	if baseline == nil {
		return false
	}
	was, existed := baseline.Workload(w.Name)
	return w.AtRisk && (!existed || !was.AtRisk)
}

// atRisk lists the workloads at risk: those that were not in a baseline first, then by tier and by error budget spent.
func (r *Report) atRisk(baseline *Report) []Workload {
	isNew := func(w Workload) Status { return statusIf(w.newlyAtRisk(baseline), Bad) }
	workloads := r.workloadsWhere(func(w Workload) bool { return w.AtRisk })
	slices.SortStableFunc(workloads, func(a, b Workload) int {
		return cmp.Or(cmp.Compare(isNew(b), isNew(a)), cmp.Compare(b.Spec.Tier, a.Spec.Tier))
	})
	return workloads
}

// when is a moment as the end of a sentence.
func (r *Report) when(seconds float64) string { return r.Clock.when(seconds) }

func (c Clock) when(seconds float64) string {
	switch {
	case seconds == 0:
		return "from the start"
	case c.Day(seconds) == "":
		return Span(seconds) + " in"
	}
	return "on " + c.At(seconds)
}

// BasisOf says what a plan's figures rest on, where that is not measured use.
func BasisOf(p *planner.Plan) string {
	return strings.TrimSpace(unmeasuredUse(p) + " " + assumedInterference(p))
}

// Finding is one thing that is wrong, with its cause.
type Finding struct {
	Title, Cause string
	Link         Link
}

// Findings lists the worst things that keep the plan from being ok: broken limits first, then
// entry points, then workloads. The baseline may be nil.
func (r *Report) Findings(most int, baseline *Report) []Finding {
	var findings []Finding
	for _, s := range r.Supplies() {
		if s.Oversold {
			findings = append(findings, Finding{
				fmt.Sprintf("Pool %s is sold %s past its limit of %v", s.PoolName, Amount(s.Kind, float64(-*s.MinHeadroom)), s.Kind),
				fmt.Sprintf("That is at its worst %s. Replicas that name their host start unchecked, and hosts that leave take their share of what is sellable.", r.when(*s.MinHeadroomAt)),
				s.link()})
		}
	}
	for _, q := range r.quotaUses() {
		if q.Passed() {
			findings = append(findings, Finding{
				fmt.Sprintf("Quota %s is passed for %v", q.name, q.kind),
				fmt.Sprintf("It has %s in use %s against a ceiling of %s. Replicas that name their host start unchecked.",
					Amount(q.kind, float64(q.Peak)), r.when(q.PeakAt), Amount(q.kind, float64(*q.Ceiling))),
				q.link()})
		}
	}
	services := r.serviceFindings(baseline)
	atRisk := r.atRisk(baseline)
	findings = append(findings, services[:min(len(services), max(1, most-len(atRisk)))]...)
	for _, w := range atRisk[:min(most, len(atRisk))] {
		title := r.Standing(w)
		if w.newlyAtRisk(baseline) {
			title = "New: " + title
		}
		findings = append(findings, Finding{title, r.Why(w), Link{To: ToWorkload, Name: w.Name}})
	}
	return findings[:min(most, len(findings))]
}
