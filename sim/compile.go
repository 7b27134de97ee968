package sim

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"headroom/planner"
	"headroom/planner/bulk"
)

// workload is a row of the plan, as the engine tracks it.
type workload struct {
	*planner.Workload
	shape    *shape
	demand   int32
	firstRun int32
	perRun   int32 // replicas
	// A start or a stop reads these, and so need not wait for the row.
	hasSLA, hasDeadline, spreads, dividesLoad, isFollowed, scales, hasHomes bool
	*whereabouts                                                            // shared, and so empty for good, until [workload.track]
}

// whereabouts is what few workloads need to know of their replicas.
type whereabouts struct {
	machines  []*machine // by replica, each made when first needed; only if its demand varies
	presences []presence // if it spreads by rack or zone
	spread    []int32    // by node of the pool's index: the fewest of its replicas on a host below; large workloads only
}

var untracked whereabouts

// track returns the workload's whereabouts, to be changed.
func (w *workload) track() *whereabouts {
	if w.whereabouts == &untracked {
		w.whereabouts = &whereabouts{}
	}
	return w.whereabouts
}

// run is one start of a workload. Only a repeating task has more than one.
type run struct {
	workload   int32
	number     int32 // from 0
	first      int32 // its first replica
	slot       int32 // its first replica's place in the queue
	awaits     int32 // its own start, and each run that it is after
	included   int32 // replicas that are or were due
	unfinished int32
	over       bool
	broken     bool    // it is among the engine's brokenGangs
	chainStart float64 // the latest start along its chain, from which its deadline counts
}

func seconds(d time.Duration) float64 {
	if d == planner.Never {
		return never
	}
	return d.Seconds()
}

// compile lays a plan out in flat arrays.
func compile(ctx context.Context, plan *planner.Plan, options Options) *engine {
	e := &engine{
		plan: plan, mixPlan: plan, ctx: ctx, horizon: plan.Settings.Horizon.Seconds(),
		finishes: newTimers(plan.Hosts), changedHosts: newMarkSet(plan.Hosts), memoryHosts: newMarkSet(plan.Hosts),
		changedPools: newMarkSet(len(plan.Pools)), changedQuota: newMarkSet(len(plan.Quotas)),
		workers: make([]worker, runtime.GOMAXPROCS(0)),
	}
	if options.OneCore {
		e.workers = e.workers[:1]
	}
	replicas, ledgers := claimAhead[replica](plan.Replicas), claimAhead[ledger](len(plan.Workloads))
	e.compilePools()
	e.compileWorkloads()
	e.compileHosts()
	e.compileReclaimers()
	e.compileRuns(replicas)
	e.compileOwnHosts()
	e.compileSkews()
	e.compileBalancers()
	e.compileMachines()
	e.compileCalendar()
	e.compileCurves()
	e.compileLoads()
	e.noteHeeded()
	e.startScript()
	e.compileFragmentation()
	e.openLedgers(ledgers())
	e.startRecords(options)
	return e
}

func (e *engine) compileWorkloads() {
	plan := e.plan
	e.quotas = make([]quota, len(plan.Quotas))
	for i := range e.quotas {
		e.quotas[i].Quota, e.quotas[i].index = &plan.Quotas[i], int32(i)
	}
	e.workloads = bulk.Make[workload](len(plan.Workloads))
	for i := range e.workloads {
		w := &plan.Workloads[i]
		e.workloads[i] = workload{
			Workload: w, whereabouts: &untracked, perRun: int32(plan.ReplicasPerRun(w)),
			hasSLA: w.HasSLA(), hasDeadline: w.Deadline != planner.Never, spreads: w.Spread != planner.NoSpread, dividesLoad: w.Answers() || w.LoadBalanced,
			scales: w.ReplicasCurve != planner.None, hasHomes: w.Hosts != nil,
		}
	}
	e.compileShapes(e.compileRankers())
	e.compileDemands()
	e.followers = gather(len(e.workloads), func(add func(leader, follower int32)) {
		for i := range e.workloads {
			for _, leader := range e.workloads[i].After {
				add(leader, int32(i))
				e.workloads[leader].isFollowed = true
			}
		}
	})
}

// compileRuns numbers the replicas in the order that waiters are tried, so that comparing two
// waiters is comparing two integers.
func (e *engine) compileRuns(room func() []replica) {
	type ranked struct {
		urgency int64
		weight  float64
		start   time.Duration
		run     int32
	}
	order := bulk.Make[ranked](len(e.workloads))[:0]
	e.runs = bulk.Make[run](len(e.workloads))[:0]
	for i := range e.workloads {
		w := &e.workloads[i]
		w.firstRun = int32(len(e.runs))
		for number := range w.Runs {
			order = append(order, ranked{w.Urgency(), w.weight(), w.RunStart(number), int32(len(e.runs))})
			e.runs = append(e.runs, run{
				workload: int32(i), number: int32(number), awaits: int32(1 + len(w.After)), unfinished: w.perRun, chainStart: w.RunStart(number).Seconds(),
			})
		}
		w.shape.slotEnd += int32(w.Runs) * w.perRun
	}
	for _, i := range e.plan.ChainOrder {
		w := &e.workloads[i]
		for _, l := range w.After {
			for number := range int32(w.Runs) {
				r, leader := &e.runs[w.firstRun+number], &e.workloads[l]
				r.chainStart = max(r.chainStart, e.runs[leader.firstRun+min(number, int32(leader.Runs-1))].chainStart)
			}
		}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if a.urgency != b.urgency {
			return cmp.Compare(b.urgency, a.urgency)
		}
		if a.weight != b.weight {
			return cmp.Compare(a.weight, b.weight)
		}
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Compare(a.run, b.run)
	})

	// The queue's slots hold the same replicas grouped by shape.
	var slots int32
	for i := range e.shapes {
		s := &e.shapes[i]
		s.slot, s.slotEnd, slots = slots, slots, slots+s.slotEnd
	}
	e.replicas = room()[:0]
	e.queue = newQueue(int(slots), len(e.hosts))
	for _, o := range order {
		r := &e.runs[o.run]
		w := &e.workloads[r.workload]
		r.first, r.slot = int32(len(e.replicas)), w.shape.slotEnd
		for range w.perRun {
			e.replicaIn[w.shape.slotEnd] = int32(len(e.replicas))
			w.shape.slotEnd++
			e.replicas = append(e.replicas, replica{run: o.run, workload: r.workload, workLeft: seconds(w.Duration)})
		}
	}
}
