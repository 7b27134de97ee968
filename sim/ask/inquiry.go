package ask

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// MaxReplays is the most that one question may ask for.
const MaxReplays = 100_000

// inquiry is one question under way. It is safe for concurrent use.
type inquiry struct {
	plan  *planner.Plan
	run   trial.Runner
	watch func(Progress)

	mu                    sync.Mutex
	progress              Progress
	asked, done, expected int // trials
	shown                 time.Time
}

// expect adds to the number of trials that the question is likely to take.
func (q *inquiry) expect(trials int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.expected += trials
}

// show makes an answer so far visible, unless one was very lately. It must share nothing that another goroutine writes.
func (q *inquiry) show(partial func() report.Answer) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if began := time.Now(); began.After(q.shown) {
		q.progress.Partial, _ = json.Marshal(partial()) // if it cannot be written, nor can the whole answer
		q.shown = time.Now().Add(200*time.Millisecond + 20*time.Since(began))
		q.watch(q.progress)
	}
}

// whatIf is a plan with some changes made.
func whatIf(plan *planner.Plan, written []string) (*planner.Plan, error) {
	changes, err := planner.ParseChanges(written)
	if err != nil || changes == nil {
		return plan, err
	}
	return plan.Book.WhatIf(changes)
}

// size measures what a replay of one pool costs.
func (q *inquiry) size(pool int) int { return trial.Size(q.plan.Island(pool)) }

// each runs trials, and calls found, never concurrently, as each ends.
func each[In, Out any](ctx context.Context, q *inquiry, kind trial.Kind[In, Out], given []In, found func(i int, out Out)) error {
	return eachOn(ctx, q, q.plan.Book, kind, given, found)
}

// eachOn is each for any book.
func eachOn[In, Out any](ctx context.Context, q *inquiry, book planner.Book, kind trial.Kind[In, Out], given []In, found func(i int, out Out)) error {
	q.mu.Lock()
	q.asked += len(given)
	asked := q.asked
	q.mu.Unlock()
	if asked > MaxReplays {
		return planner.Problems{{Message: fmt.Sprintf("the question takes more than the limit of %s replays; ask it of one pool at a time", planner.Grouped(MaxReplays))}}
	}
	return kind.Each(ctx, q.run, book, given, func(i int, out Out, replays int) {
		found(i, out)
		q.mu.Lock()
		defer q.mu.Unlock()
		q.done, q.progress.Replays = q.done+1, q.progress.Replays+replays
		q.progress.Share = max(q.progress.Share, float64(q.done)/float64(max(q.expected, q.asked+1)))
		q.watch(q.progress)
	})
}

// all runs trials, and returns what they found in their order.
func all[In, Out any](ctx context.Context, q *inquiry, kind trial.Kind[In, Out], given ...In) ([]Out, error) {
	found := make([]Out, len(given))
	return found, each(ctx, q, kind, given, func(i int, out Out) { found[i] = out })
}

// check tries what-ifs on one pool.
func (q *inquiry) check(ctx context.Context, pool int, whatIfs ...[]string) ([]trial.PoolCheck, error) {
	checks, found := make([]trial.Check, len(whatIfs)), make([]trial.PoolCheck, len(whatIfs))
	for i, changes := range whatIfs {
		checks[i] = trial.Check{Changes: changes, Pools: []int{pool}}
	}
	return found, each(ctx, q, trial.Safety, checks, func(i int, out trial.Checked) { found[i] = out.Pools[0] })
}

// checkOne is check for one what-if.
func (q *inquiry) checkOne(ctx context.Context, pool int, changes []string) (trial.PoolCheck, error) {
	found, err := q.check(ctx, pool, changes)
	return found[0], err
}

// perPool answers for several pools at once. As they end, it shows the answers so far, in the pools' order.
func perPool[A any](ctx context.Context, q *inquiry, pools []int, answer func(ctx context.Context, pool int) (A, error), partial func([]A) report.Answer) ([]A, error) {
	var mu sync.Mutex
	answers := make([]*A, len(pools))
	soFar := func() (done []A) {
		for _, a := range answers {
			if a != nil {
				done = append(done, *a)
			}
		}
		return done
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(256)
	for i, pool := range pools {
		group.Go(func() (err error) {
			defer trial.Contain(&err)
			a, err := answer(ctx, pool)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				answers[i] = &a
				q.show(func() report.Answer { return partial(soFar()) })
			}
			return err
		})
	}
	err := group.Wait()
	return append([]A{}, soFar()...), err
}
