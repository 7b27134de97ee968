// Package sim replays a plan: it places replicas, shares hosts among them, evicts, and judges.
//
// Time is continuous. The engine jumps from one change to the next, and at each one recomputes only
// the hosts on which something changed. The same plan gives the same result on any number of cores,
// because parallel work touches one host each and is merged in a fixed order.
package sim

import (
	"context"
	"math"
	"sync/atomic"

	"headroom/planner"
)

// Version goes up whenever a change to the engine can change a result. Shared links record it.
const Version = 4

// Options say what to keep beyond the result. None of them changes a figure.
type Options struct {
	Detail  bool
	Watch   *Watch
	Probe   *Probe
	Survey  *Survey
	Census  *Census
	JobLog  string // the job whose runs to log
	Margins bool
	Tenancy bool
	Trail   bool
	OneCore bool // for one of many replays at once
	// LogsFewJobs logs every job's runs instead of JobLog's, unless there are too many.
	LogsFewJobs bool
	// SkipRequests leaves services out of a result that is wanted only for a closer look at something else.
	SkipRequests bool
	// RequestsIf, if set, is shown the result without its services, and says whether they are still wanted.
	RequestsIf func(*Result) bool
	Progress   func(share float64) // called now and then with the share of the horizon replayed
	// Interim is called just before Progress, until the horizon. It may call take, but not keep it.
	Interim func(take func() Interim)
}

// Changes closer than this, in seconds, are one instant. It is just under a microsecond so that
// rounding cannot merge two changes that are exactly a microsecond apart.
const instant = 0.999e-6

var never = math.Inf(1)

// engine is the state of one replay. Hosts, workloads and the rest refer to each other by index.
type engine struct {
	plan         *planner.Plan
	mixPlan      *planner.Plan // whose replicas make the pools' mixes: the same, but in a fill
	ctx          context.Context
	now, horizon float64

	hosts        []host
	leafOf       []int32   // by host; the same as its leaf, in a slice that stays in the cache
	measures     []measure // by host, as are the next two
	outcomes     []outcome
	reported     []flow // its part of the pool's flow
	pools        []pool
	rankers      []*ranker
	quotas       []quota
	workloads    []workload
	demandList   []demand     // each once; see [engine.demandOf]
	harmlessUpTo float64      // the pressure that leaves every sensitivity at full speed
	ledgers      []ledger     // by workload
	followers    lists[int32] // by workload: those that are after it
	shapes       []shape
	runs         []run
	replicas     []replica // in the order that waiters are tried

	calendar
	curves
	loads
	scribe
	queue
	machines
	records
	rehearsal
	ownTurns
	failovers
	rebalancing
	jobLogger
	meter   *meter
	margins *margins // nil unless the options ask for them
	tenancy Tenancy  // likewise

	finishes                        timers  // by host: when its next task finishes
	changedHosts                    markSet // whose shares must be worked out again; lightly, if only their memory use moved
	memoryHosts                     markSet // whose memory use must be checked
	changedPools                    markSet
	changedQuota                    markSet
	workers                         []worker
	sweep                           atomic.Pointer[sweep] // the latest
	helperFault                     atomic.Pointer[string]
	fault                           planner.Problems // ends the replay
	trial                           trial
	search                          placement
	lastPlacements, lastPreemptions series
	brokenGangs                     []int32 // runs that have just lost a member
	reclaims                        bool    // some pool does
	staleSpares                     markSet // hosts whose spare CPU and memory must be measured again
	fragments                       fragmentation

	shiftedTerrains []*terrain // those that have just gained or lost a host
	namesHosts      bool       // some selector can tell apart the hosts of one row
}

// Replay runs the plan to its horizon. It fails if the context ends first, or with a
// [planner.Problems] if a policy gives a score that is not finite.
func Replay(ctx context.Context, plan *planner.Plan, options Options) (*Result, error) {
	e := compile(ctx, plan, options)
	results := claimAhead[WorkloadResult](len(plan.Workloads))
	playsRequests := len(plan.Traffic) > 0 && !options.SkipRequests
	var requestProgress func(float64)
	if playsRequests {
		options.Progress, requestProgress = halves(options.Progress)
	}
	if err := e.play(e.withInterims(options.Progress, options.Interim), nil); err != nil {
		return nil, err
	}
	r := e.conclude(results())
	if playsRequests && (options.RequestsIf == nil || options.RequestsIf(r)) {
		e.playRequests(r, requestProgress)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// play goes from instant to instant, to the horizon or until stop, given the time of the next, says so.
func (e *engine) play(progress func(share float64), stop func(next float64) bool) error {
	for steps := 0; ; steps++ {
		if e.step(); e.fault != nil {
			return e.fault
		}
		if e.cancelled() {
			break
		}
		if progress != nil && (steps%16 == 0 || len(e.replicas) > 1e6) { // with so many, one step can take a second
			progress(e.now / e.horizon)
		}
		next := e.nextChange()
		e.look(next)
		e.weighFragments(next)
		e.weighMargins(next)
		if next > e.horizon-instant || stop != nil && stop(next) {
			break
		}
		e.now = next
	}
	return e.ctx.Err()
}

// cancelled is asked in each loop that can take long. Leaving one early spoils the state, but nobody reads it then.
func (e *engine) cancelled() bool { return e.ctx.Err() != nil }

// step plays one instant, in the order that the model fixes.
func (e *engine) step() {
	e.finishTasks()
	e.endServices()
	e.changeHosts()
	e.changeCurves()
	e.changeVerdicts()
	e.evictForMemory()
	e.admitDue()
	e.divideLoads() // for the policies that look at load
	if e.startAll(); e.rebalance() {
		e.startAll()
	}
	e.startTasksInVMs()
	e.divideLoads()
	e.noteStrains()
	e.shareHosts()
	e.record()
}

// nextChange returns the time of the next instant.
func (e *engine) nextChange() float64 {
	scheduled := min(e.nextOnCalendar(), e.nextPoints.earliest(), e.trafficTimes.next(), e.nextCheck())
	finish := min(e.finishes.earliest(), e.stepEnds.earliest(), e.nextVerdict())
	next := finish
	if scheduled < finish+instant { // a time that the plan states is exact, so it names the instant
		next = scheduled
	}
	if e.reached(next) {
		return e.now
	}
	return next
}

// reached reports whether a time is within the present instant, or before it.
func (e *engine) reached(time float64) bool { return time < e.now+instant }
