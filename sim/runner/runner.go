// Package runner shares replays among those who ask for them. It keeps recent results, runs one
// replay for many askers, shares the cores and the memory among replays, and stops one that nobody
// waits for.
package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// ErrBusy refuses a replay because too many are already waiting for a core.
var ErrBusy = errors.New("too many replays are waiting")

// ErrClosed ends the replays of a runner that has been closed.
var ErrClosed = errors.New("the server is shutting down")

// Pending is the error of a replay that outlasted its asker's patience and is still running.
type Pending struct {
	Progress float64
	Interim  *sim.Interim // nil until some time has been replayed
}

func (p Pending) Error() string { return fmt.Sprintf("the replay is %.0f%% done", 100*p.Progress) }

// Runner is safe for concurrent use.
type Runner struct {
	// OnEnd, if set before the first replay, is told how each one ended and how long it took.
	OnEnd func(Outcome, time.Duration)

	lanes
	memory   memory
	open     context.Context
	close    context.CancelCauseFunc
	checking singleflight.Group

	mu         sync.Mutex
	results    *results
	briefs     *simplelru.LRU[key, *report.Brief]
	plans      *simplelru.LRU[planner.Digest, *planner.Plan]
	running    map[key]*replay
	background []*replay // oldest first
	leases     map[string]*lease
	started    int
	hits       int
}

type replay struct {
	askers   int
	ofGuest  bool
	began    time.Time
	stop     context.CancelCauseFunc
	progress atomic.Uint64 // the bits of a float
	interim  atomic.Pointer[sim.Interim]
	done     chan struct{}
	report   *report.Report
	err      error
}

// lease keeps a replay going between one asker's polls.
type lease struct {
	key    key
	replay *replay
	timer  *time.Timer
}

const (
	leaseTime  = 5 * time.Second
	maxRunning = 64
	plansKept  = 4
	// An interim is taken no more often than this.
	interimTime = 50 * time.Millisecond
)

// New makes a runner that keeps about so many bytes of results, or an eighth of the process's memory limit if that is less.
func New(budget int) *Runner {
	r := &Runner{lanes: newLanes(), memory: newMemory(), running: map[key]*replay{}, leases: map[string]*lease{}}
	r.results = newResults(int(min(int64(budget), r.memory.limit/8)))
	r.open, r.close = context.WithCancelCause(context.Background())
	r.plans, _ = simplelru.NewLRU[planner.Digest, *planner.Plan](plansKept, nil) // fails only for a size below 1
	r.briefs, _ = simplelru.NewLRU[key, *report.Brief](briefsKept, nil)
	return r
}

// Close stops every replay, and refuses more. Kept results are still given.
func (r *Runner) Close() { r.close(ErrClosed) }

// Plan checks a book, or returns the plan from the last time that it did.
func (r *Runner) Plan(book planner.Book) (*planner.Plan, error) {
	digest := book.Digest()
	r.mu.Lock()
	plan, ok := r.plans.Get(digest)
	if kept, replayed := r.results.Peek(key{book: digest}); replayed {
		plan, ok = kept.Plan, true
	}
	r.mu.Unlock()
	if ok {
		return plan, nil
	}
	checked, err, _ := r.checking.Do(string(digest[:]), func() (any, error) { return book.Plan() })
	if plan = checked.(*planner.Plan); err == nil {
		r.mu.Lock()
		r.plans.Add(digest, plan)
		r.mu.Unlock()
	}
	return plan, err
}

// Kept returns a job's report if it is kept, and otherwise nil.
func (r *Runner) Kept(job Job) *report.Report {
	k := job.key()
	r.mu.Lock()
	defer r.mu.Unlock()
	kept, _ := r.results.Peek(k)
	return kept
}

// Started counts the replays that have been started.
func (r *Runner) Started() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.started
}

// Report returns a job's report, replaying it if need be. The replay stops if the context ends and
// nobody else is waiting.
func (r *Runner) Report(ctx context.Context, job Job) (*report.Report, error) {
	return r.Poll(ctx, job, "", planner.Never)
}

// Poll is Report for a page that shows progress. After patience it returns [Pending], and the replay
// goes on for a few seconds so that the asker can poll again. An asker's next replay ends the last.
func (r *Runner) Poll(ctx context.Context, job Job, asker string, patience time.Duration) (*report.Report, error) {
	k := job.key()
	r.mu.Lock()
	if kept, ok := r.results.use(k); ok {
		r.hits++
		r.mu.Unlock()
		return kept, nil
	}
	run := r.running[k]
	if l := r.leases[asker]; run == nil && l != nil && l.key == k && l.replay.failed() { // between two polls
		r.endLease(asker, l)
		r.mu.Unlock()
		return nil, l.replay.err
	}
	if run == nil && r.isBusyFor(job) {
		r.mu.Unlock()
		return nil, ErrBusy
	}
	if run == nil {
		run = r.start(k, job)
	}
	if run.askers++; job.Finish {
		run.askers++ // one that never leaves
	}
	r.endLease(asker, r.leases[asker])
	r.mu.Unlock()

	impatient := time.NewTimer(patience)
	defer impatient.Stop()
	select {
	case <-run.done:
		return run.report, run.err
	case <-ctx.Done():
		r.mu.Lock()
		defer r.mu.Unlock()
		r.leave(k, run)
		return nil, ctx.Err()
	case <-impatient.C:
		r.lease(asker, k, run)
		pending := Pending{Progress: math.Float64frombits(run.progress.Load())}
		if so := run.interim.Load(); so != nil && so.At > 0 {
			pending.Interim = so
		}
		return nil, pending
	}
}

func (run *replay) failed() bool {
	select {
	case <-run.done:
		return run.err != nil
	default:
		return false
	}
}

func (r *Runner) isBusyFor(job Job) bool {
	ofGuests := 0
	for _, run := range r.running {
		if run.ofGuest {
			ofGuests++
		}
	}
	return len(r.running) >= maxRunning || job.Allowance != nil && ofGuests >= maxOfGuests
}

// Cancel stops the replay that an asker is polling, unless others wait for it too.
func (r *Runner) Cancel(asker string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endLease(asker, r.leases[asker])
}

func (r *Runner) lease(asker string, k key, run *replay) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endLease(asker, r.leases[asker])
	l := &lease{key: k, replay: run}
	l.timer = time.AfterFunc(leaseTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.endLease(asker, l)
	})
	r.leases[asker] = l
}

func (r *Runner) endLease(asker string, l *lease) {
	if l != nil && r.leases[asker] == l {
		l.timer.Stop()
		delete(r.leases, asker)
		r.leave(l.key, l.replay)
	}
}

func (r *Runner) leave(k key, run *replay) {
	if run.askers--; run.askers == 0 && r.running[k] == run {
		delete(r.running, k)
		run.stop(context.Canceled)
	}
}

func (r *Runner) start(k key, job Job) *replay {
	ctx, stop := context.WithCancelCause(r.open)
	run := &replay{ofGuest: job.Allowance != nil, began: time.Now(), stop: stop, done: make(chan struct{})}
	r.running[k] = run
	r.started++
	go func() {
		defer stop(context.Canceled)
		if run.report, run.err = r.replay(ctx, job, run); errors.Is(run.err, context.Canceled) {
			run.err = context.Cause(ctx)
		}
		if r.OnEnd != nil {
			r.OnEnd(outcomeOf(run.err), time.Since(run.began))
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.running[k] == run {
			delete(r.running, k)
		}
		if run.err == nil {
			r.keep(k, run.report)
		}
		close(run.done)
	}()
	return run
}

func (r *Runner) replay(ctx context.Context, job Job, run *replay) (_ *report.Report, err error) {
	defer func() { // a fault in one replay must not take the server down
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the replay failed: %v\n%s", fault, debug.Stack())
		}
	}()
	var waited time.Duration
	if job.Allowance != nil {
		pay, err := job.Allowance.admit(ctx)
		if err != nil {
			return nil, err
		}
		defer func() { pay(waited) }()
		defer time.AfterFunc(longestOnAllowance, func() { run.stop(ErrOverBudget) }).Stop()
	}
	queued := time.Now()
	place, err := r.enter(ctx, run.stop, run.ofGuest)
	if waited = time.Since(queued); err != nil {
		return nil, err
	}
	defer place.leave()
	plan, err := job.plan(r.Plan)
	if err != nil {
		return nil, err
	}
	atStart := &sim.Interim{Plan: plan}
	release, err := r.memory.setAside(place, bytesOf(atStart))
	if err != nil {
		return nil, err
	}
	defer release()
	run.interim.Store(atStart)
	go r.watchMemory(ctx)
	if job.Incidental && job.Probe != nil && job.Probe.Workload >= len(plan.Workloads) { // the changes removed rows
		job.Probe = nil
	}
	options, lastInterim := job.options(), time.Now()
	options.Progress = func(share float64) {
		run.progress.Store(math.Float64bits(share))
		place.pace()
	}
	options.Interim = func(take func() sim.Interim) {
		if time.Since(lastInterim) >= interimTime {
			run.interim.Store(new(take()))
			lastInterim = time.Now()
		}
	}
	result, err := job.play(ctx, plan, options)
	if err != nil {
		return nil, err
	}
	return report.New(result), nil
}
