package trial

import (
	"maps"
	"slices"
	"time"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// Owner is a product in an environment.
type Owner struct{ Product, Env string }

// Owners lists those that have a quota, then those that have only workloads. It also gives each
// workload's place in the list; a task inside a VM has none.
func Owners(plan *planner.Plan) (owners []Owner, ofWorkload []int) {
	places := map[Owner]int{}
	place := func(o Owner) int {
		if _, known := places[o]; !known {
			places[o], owners = len(owners), append(owners, o)
		}
		return places[o]
	}
	for _, q := range plan.Quotas {
		place(Owner{q.Product, q.Env})
	}
	ofWorkload = slices.Repeat([]int{planner.None}, len(plan.Workloads))
	for i := range plan.Workloads {
		if w := &plan.Workloads[i]; !w.InVM() {
			ofWorkload[i] = place(Owner{w.Product, w.Env})
		}
	}
	return owners, ofWorkload
}

// Demand is what an owner takes when no ceiling holds it back.
type Demand struct {
	Peak, P95 planner.Amounts
	Needed    planner.Amounts // the peak or, if its services found no room, what they asked for
	Wait      float64
}

// Demands is the trial that replays a plan without ceilings. It finds one for each owner.
var Demands = define("demands", func(b *bench, _ struct{}) ([]Demand, error) {
	plan, err := b.whatIf(nil)
	if err != nil {
		return nil, err
	}
	owners, ofWorkload := Owners(plan)
	rows := make([][]string, len(owners))
	for i, o := range owners {
		rows[i] = []string{o.Product, o.Env, planner.UnlimitedCell}
	}
	if plan, err = plan.Book.With(planner.NewTable(planner.Quotas, []string{"product", "env", planner.CPU.Column()}, rows...)).Plan(); err != nil {
		return nil, err
	}
	result, err := b.replay(finelyCharted(plan), sim.Options{Detail: true, SkipRequests: true})
	if err != nil {
		return nil, err
	}
	demands, services, short := make([]Demand, len(owners)), make([][]*planner.Workload, len(owners)), make([]bool, len(owners))
	for i, owner := range ofWorkload {
		if w := &plan.Workloads[i]; owner != planner.None {
			if demands[owner].Wait += result.Workloads[i].Wait; !w.IsTask() && w.After == nil {
				services[owner], short[owner] = append(services[owner], w), short[owner] || !w.PerHost && slices.ContainsFunc(result.Workloads[i].Causes, wasQueued)
			}
		}
	}
	for i := range demands {
		d := &demands[i]
		if short[i] {
			d.Needed = mostDue(plan, services[i])
		}
		for _, k := range planner.Kinds {
			slices.Sort(result.Detail.Quotas[i][k])
			d.Peak[k], d.P95[k] = result.Quotas[i].Of(k).Peak, int64(report.Percentile(result.Detail.Quotas[i][k], 95))
			d.Needed[k] = max(d.Needed[k], d.Peak[k])
		}
	}
	return demands, nil
})

func wasQueued(c sim.Cause) bool { return c.Slowdown == sim.NotSlow && c.Wait != planner.Restarting }

// mostDue is the most that some services ask for at once.
func mostDue(plan *planner.Plan, services []*planner.Workload) (most planner.Amounts) {
	changes := map[time.Duration]planner.Amounts{}
	for _, w := range services {
		change := func(at time.Duration, replicas int) {
			sum := changes[at]
			sum.Add(&w.Request, int64(replicas))
			changes[at] = sum
		}
		for s := range plan.Stretches(w.ReplicasCurve, w.Start, min(w.End, plan.Settings.Horizon)) {
			change(s.From, w.ReplicasDue(s.Value))
			change(s.To, -w.ReplicasDue(s.Value))
		}
	}
	var due planner.Amounts
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		due.Add(new(changes[at]), 1)
		for k := range most {
			most[k] = max(most[k], due[k])
		}
	}
	return most
}
