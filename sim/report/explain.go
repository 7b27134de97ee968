package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// Standing says in a sentence how a workload did against what is asked of it.
func (r *Report) Standing(w Workload) string { return r.standing(w) + onUnmeasured(w.UnmeasuredUse) }

func (r *Report) standing(w Workload) string {
	switch {
	case w.MissesSLA:
		return fmt.Sprintf("%s misses its %s SLA", w.Name, Percent(w.Spec.SLATarget))
	case w.MissedDeadlines > 0:
		return fmt.Sprintf("%s misses its deadline of %s with %s", w.Name, Span(w.Spec.Deadline.Seconds()), Count(w.MissedDeadlines, "replica"))
	case w.Shortage != nil:
		return fmt.Sprintf("%s falls below the %s that it needs running", w.Name, Count(w.Spec.MinAvailable, "replica"))
	case w.AtRisk:
		return fmt.Sprintf("%s is left with %s waiting", w.Name, Count(w.Waiting, "replica"))
	case w.WorstViolation != nil:
		return fmt.Sprintf("%s meets its %s SLA", w.Name, Percent(w.Spec.SLATarget))
	case w.Finish != nil && w.FirstStart == nil && w.Wait > 0:
		return w.Name + " reaches its end without ever having run"
	case w.Finish != nil:
		return fmt.Sprintf("%s finishes %s", w.Name, r.when(*w.Finish))
	case w.FirstStart == nil && w.Waiting == 0:
		return w.Name + " never falls due within the horizon"
	}
	return w.Name + " is not at risk"
}

// Why gives the numbers behind a workload's standing, and its main cause.
func (r *Report) Why(w Workload) string {
	var sentences []string
	if w.WorstWindowAt != nil {
		sentences = append(sentences, fmt.Sprintf("It is waiting or slow for %s of %s, where %s is allowed.",
			Percent(*w.WorstViolation), r.slaWindow(*w.WorstWindowAt), Percent(1-w.Spec.SLATarget)))
	}
	if w.Shortage != nil {
		sentences = append(sentences, r.shortageWords(w))
	}
	if !w.Spec.HasSLA() && w.Wait > 0 {
		sentences = append(sentences, fmt.Sprintf("Its replicas wait for %s in all.", Span(w.Wait)))
	}
	unfinished := slices.IndexFunc(w.Spec.After, func(leader int32) bool { return r.Workloads[leader].Finish == nil })
	if len(w.Causes) > 0 {
		sentences = append(sentences, "The main cause is "+MainCause(w)+".")
	} else if unfinished >= 0 && w.FirstStart == nil {
		sentences = append(sentences, fmt.Sprintf("It never starts, because %s never finishes.", r.Workloads[w.Spec.After[unfinished]].Name))
	} else if w.MissedDeadlines > 0 {
		sentences = append(sentences, "It never waits for a host itself, so the time goes on its own work or on the tasks before it.")
	}
	if w.WaitReason != nil && w.NoFit == nil {
		sentences = append(sentences, fmt.Sprintf("At the end %s still %s: %s.", Count(w.Waiting, "replica"), verb(w.Waiting, "waits", "wait"), *w.WaitReason))
	}
	if w.WaitReason != nil && w.Spec.InVM() {
		sentences = append(sentences, Capital(r.vmWords(w.Spec))+".")
	}
	if w.NoFit != nil && *w.WaitReason == planner.Declined.String() {
		sentences = append(sentences, "At the end there is room for it, but the policy declines it: "+NoFitWords(w.Spec, w.NoFit)+".")
	} else if w.NoFit != nil && w.NoFit.Gang != nil {
		sentences = append(sentences, "At the end "+NoFitWords(w.Spec, w.NoFit)+".")
	} else if w.NoFit != nil && w.Spec.PerHost {
		sentences = append(sentences, fmt.Sprintf("At the end it is missing from %s: %s.", Count(w.NoFit.Hosts, "host"), NoFitWords(w.Spec, w.NoFit)))
	} else if w.NoFit != nil {
		sentences = append(sentences, "At the end no host fits it: "+NoFitWords(w.Spec, w.NoFit)+".")
	}
	if words := r.failoverWords(w); words != "" {
		sentences = append(sentences, words)
	}
	if w.UnmeasuredUse != nil {
		sentences = append(sentences, unmeasuredWords(w))
	}
	return strings.Join(sentences, " ")
}

func (r *Report) slaWindow(start float64) string {
	length := r.Plan.Settings.SLAWindow.Seconds()
	switch {
	case length >= r.Summary.Horizon:
		return "the replay"
	case length == day && r.Clock.date(start).Format("15:04") == "00:00":
		return r.Clock.Day(start)
	}
	return fmt.Sprintf("the %s from %s", Span(length), r.Clock.At(start))
}

// MainCause names the reason that cost a workload most, with the neighbour that had most part in it.
func MainCause(w Workload) string {
	if len(w.Causes) == 0 {
		return ""
	}
	main := mainCause(w)
	if main.Wait == planner.Restarting {
		return "waiting to restart after evictions"
	}
	if w.Spec.Gang && main.Wait >= planner.PoolSoldOut {
		return "waiting for room for its whole gang"
	}
	if main.Slowdown == sim.NotSlow {
		return "waiting (" + main.Reason + ")"
	}
	if main.Slowdown == sim.Throttled {
		return "wanting more CPU than its own cap"
	}
	if main.Slowdown == sim.GPUProfile {
		return "wanting more of a GPU than its profile gets"
	}
	if i := slices.IndexFunc(w.Causes, func(c sim.Cause) bool { return c.Reason == main.Reason && c.Neighbour != "" }); i >= 0 {
		if share := w.Causes[i].Seconds / main.Seconds; share <= 0.5 {
			return fmt.Sprintf("%s from several neighbours, led by %s (%s)", main.Reason, w.Causes[i].Neighbour, Percent(share))
		}
		return main.Reason + ", mostly from " + w.Causes[i].Neighbour
	}
	return main.Reason
}

// Request writes what one replica asks for.
func Request(w *planner.Workload) string {
	switch {
	case w.InVM():
		return "only what its VM has"
	case w.GPUProfile != nil:
		return amounts(w.Request) + " as " + w.GPUProfile.Name
	}
	return cmp.Or(amounts(w.Request), "nothing")
}

// amounts lists the kinds that there is some of.
func amounts(of planner.Amounts) string {
	var parts []string
	for _, k := range planner.Kinds {
		if of[k] > 0 {
			parts = append(parts, Amount(k, float64(of[k])))
		}
	}
	return list(parts)
}

// mainCause is the reason that cost a workload the most time, with the seconds of all its neighbours.
func mainCause(w Workload) sim.Cause {
	byReason := map[string]float64{}
	for _, c := range w.Causes {
		byReason[c.Reason] += c.Seconds
	}
	main := slices.MaxFunc(w.Causes, func(a, b sim.Cause) int { return cmp.Compare(byReason[a.Reason], byReason[b.Reason]) })
	main.Seconds = byReason[main.Reason]
	return main
}
