package report

import (
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/sim"
)

// Harm is what a loss does to one workload, beyond how it would have stood anyway.
type Harm struct {
	Workload string `json:"workload"`
	Pool     string `json:"pool"`
	Replicas int    `json:"replicas"`
	Limit    Limit  `json:"limit,omitempty"`
	Why      string `json:"why,omitempty"`

	LacksRoom bool `json:"lacks_room,omitempty"`
}

// Aftermath is how the work stands after a loss.
type Aftermath struct {
	Homeless []Harm `json:"without_a_place" doc:"Services, and tasks with an SLA."`
	Slowed   []Harm `json:"slowed" doc:"Past their max_slowdown, in more replicas than their SLA allows for."`
	Queued   []Harm `json:"queued" doc:"Batch work that has to wait, which does not count against the rest."`
	Anyway   int    `json:"hurt_anyway" doc:"Replicas that are waiting or slow then without the loss, apart from batch work."`
}

// Absorbed reports whether the hosts that are left carry the work.
func (a Aftermath) Absorbed() bool { return len(a.Homeless)+len(a.Slowed) == 0 }

// In keeps what befalls one pool.
func (a Aftermath) In(pool string) Aftermath {
	keep := func(harms []Harm) []Harm {
		return slices.DeleteFunc(slices.Clone(harms), func(h Harm) bool { return h.Pool != pool })
	}
	return Aftermath{keep(a.Homeless), keep(a.Slowed), keep(a.Queued), a.Anyway}
}

// AftermathOf sets the work after a loss beside the same moment without it.
func AftermathOf(plan *planner.Plan, with, without sim.Standing) Aftermath {
	a := Aftermath{Homeless: []Harm{}, Slowed: []Harm{}, Queued: []Harm{}}
	anyway := map[int]sim.WorkloadStanding{}
	for _, w := range without.Workloads {
		if anyway[w.Workload] = w; plan.Workloads[w.Workload].NeedsPlace() {
			a.Anyway += w.Waiting() + w.SlowReplicas
		}
	}
	for _, w := range with.Workloads {
		spec, was := &plan.Workloads[w.Workload], anyway[w.Workload]
		harm := Harm{Workload: spec.Name, Pool: plan.Pools[spec.Pool].Name, Replicas: w.Waiting() - was.Waiting()}
		if harm.Replicas > 0 && spec.NeedsPlace() {
			lack := shortageAt(plan, &w.WorkloadMoment)
			harm.Limit, harm.LacksRoom, harm.Why = lack.limit, lack.room, "it is evicted again each time that it restarts"
			if w.Reason == planner.VMNotRunning {
				harm.Why = w.Reason.String()
			} else if w.Queued > 0 {
				harm.Why = (&Report{Result: &sim.Result{Plan: plan}}).waitWords(spec, &w.WorkloadMoment)
			}
			a.Homeless = append(a.Homeless, harm)
		} else if harm.Replicas > 0 {
			a.Queued = append(a.Queued, harm)
		} else if harm.Replicas = w.SlowReplicas - was.SlowReplicas; harm.Replicas > 0 && spec.TooManySlow(w.SlowReplicas, w.Running) {
			harm.Limit, harm.Why = slowedBy[w.Slowdown], w.Slowdown.String()
			a.Slowed = append(a.Slowed, harm)
		}
	}
	for _, harms := range [][]Harm{a.Homeless, a.Slowed, a.Queued} {
		slices.SortStableFunc(harms, func(a, b Harm) int { return b.Replicas - a.Replicas })
	}
	return a
}

func replicasIn(harms []Harm) (n int) {
	for _, h := range harms {
		n += h.Replicas
	}
	return n
}

// whose names the first few workloads of some harms.
func whose(harms []Harm) string {
	var names []string
	for _, h := range harms {
		names = append(names, h.Workload)
	}
	return someOf(names)
}

// Words says what a loss that is not absorbed leaves behind.
func (a Aftermath) Words() string {
	if len(a.Homeless) > 0 {
		return fmt.Sprintf("leaves %s of %s without a place", Count(replicasIn(a.Homeless), "replica"), whose(a.Homeless))
	}
	return fmt.Sprintf("leaves %s of %s too slow, through %s", Count(replicasIn(a.Slowed), "replica"), whose(a.Slowed), a.Slowed[0].Why)
}

// DomainName names a host, rack or zone in a sentence.
func DomainName(by, name string) string {
	if name == "" {
		return "the hosts that name no " + by
	}
	return by + " " + name
}

// Bound is a loss that is not absorbed, as the reason that a pool is not safe.
func (a Aftermath) Bound(by planner.Spread, domain string) *Bound {
	first := slices.Concat(a.Homeless, a.Slowed)[0]
	return shortage{first.Limit, first.LacksRoom}.bound(Tolerate, "losing %s at the peak %s", DomainName(by.String(), domain), a.Words()).hurting(first.Workload)
}

// WorseThan orders aftermaths by who has no place, then by who is slow, then by who queues.
func (a Aftermath) WorseThan(b Aftermath) bool {
	counts := func(a Aftermath) []int {
		return []int{replicasIn(a.Homeless), replicasIn(a.Slowed), replicasIn(a.Queued)}
	}
	return slices.Compare(counts(a), counts(b)) > 0
}
