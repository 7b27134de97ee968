package queue

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"headroom/planner"
)

// Run has every task worked, and calls done (never concurrently) with each result as it arrives.
// Results that the question already has come at once. It returns when all are done, one fails, or
// ctx ends. If ctx ends the jobs stay queued, as at shutdown.
func (q *Queue) Run(ctx context.Context, question string, book planner.Book, tasks [][]byte, done func(i int, result []byte)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &batch{
		Queue: q, id: question, book: book, plan: hexOf(book.Digest()), tasks: tasks, done: done, cancel: cancel,
		wanted: map[string][]int{}, queued: map[string]bool{}, wake: make(chan struct{}, 1),
	}
	for i, task := range tasks {
		key := keyOf(q.config.Engine, question, b.plan, task)
		if b.wanted[key] = append(b.wanted[key], i); len(b.wanted[key]) == 1 {
			b.unqueued = append(b.unqueued, key)
		}
	}
	defer q.join(b)()
	return b.run(ctx)
}

func hexOf(digest planner.Digest) string { return hex.EncodeToString(digest[:]) }

// batch is one call of Run.
type batch struct {
	*Queue
	id       string
	question *question
	book     planner.Book
	plan     string // the book's digest
	tasks    [][]byte
	done     func(i int, result []byte)
	cancel   context.CancelFunc

	wanted   map[string][]int // the tasks that still wait for each key
	unqueued []string         // keys, in the order of their tasks
	queued   map[string]bool

	announced []string // keys whose results have arrived; guarded by Queue.mu
	wake      chan struct{}
}

func (b *batch) run(ctx context.Context) error {
	if err := b.collect(ctx, b.unqueued); err != nil {
		return err
	}
	b.unqueued = slices.DeleteFunc(b.unqueued, b.isDone)
	for len(b.wanted) > 0 {
		err := b.topUp(ctx)
		if err != nil {
			return err
		}
		select {
		case <-b.wake:
			err = b.collect(ctx, b.takeAnnounced())
		case <-time.After(b.config.pace.recheck):
			err = b.recheck(ctx)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		b.tidy(ctx)
	}
	return nil
}

func (b *batch) isDone(key string) bool { return b.wanted[key] == nil }

func (b *batch) takeAnnounced() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	keys := slices.DeleteFunc(b.announced, b.isDone)
	b.announced = nil
	return keys
}

// collect delivers those of the results that are in the database.
func (b *batch) collect(ctx context.Context, keys []string) error {
	for some := range slices.Chunk(keys, 200) {
		var found []result
		err := b.config.persist(ctx, "reading results", func() (err error) {
			found, err = readResults(ctx, b.db, some)
			return err
		})
		if err != nil {
			return err
		}
		for _, r := range found {
			if r.failed {
				return errors.New(string(r.output))
			}
			b.deliver(r)
		}
	}
	return nil
}

func (b *batch) deliver(r result) {
	b.mu.Lock()
	b.question.charge(r.took)
	b.mu.Unlock()
	for _, i := range b.wanted[r.key] {
		b.done(i, r.output)
	}
	delete(b.wanted, r.key)
	delete(b.queued, r.key)
}

// topUp fills the window, once a quarter of it is free.
func (b *batch) topUp(ctx context.Context) error {
	b.mu.Lock()
	stored := b.question.stored[b.plan]
	b.mu.Unlock()
	if !stored {
		if err := b.prepare(ctx); err != nil {
			return err
		}
	}
	b.mu.Lock()
	window := b.question.window(int(b.cores.Load()))
	b.mu.Unlock()
	if len(b.queued) > window*3/4 {
		return nil
	}
	var keys []string
	for ; len(b.unqueued) > 0 && len(b.queued) < window; b.unqueued = b.unqueued[1:] {
		if key := b.unqueued[0]; !b.isDone(key) {
			keys, b.queued[key] = append(keys, key), true
		}
	}
	return b.submit(ctx, keys)
}

// prepare stores the plan, and counts the cores that there are to keep busy.
func (b *batch) prepare(ctx context.Context) error {
	err := b.config.persist(ctx, "queueing the plan", func() error { return b.plans.store(ctx, b.id, b.book) })
	if err == nil {
		b.mu.Lock()
		b.question.stored[b.plan] = true
		b.mu.Unlock()
		b.countCores(ctx)
	}
	return err
}

func (b *batch) submit(ctx context.Context, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	b.mu.Lock()
	queue := b.question.lane.queue(b.config.Engine)
	b.mu.Unlock()
	jobs := make([]river.InsertManyParams, len(keys))
	for i, key := range keys {
		jobs[i] = job{Question: b.id, Key: key, Plan: b.plan, Task: b.tasks[b.wanted[key][0]]}.queuedIn(queue)
	}
	return b.config.persist(ctx, "queueing replays", func() error {
		client, err := b.database.jobs()
		if err == nil {
			_, err = client.InsertMany(ctx, jobs)
		}
		return err
	})
}

// recheck makes good whatever went missing: an announcement or a wake-up while a connection was
// down, or the last commits before a crash of the database, which are not synced.
func (b *batch) recheck(ctx context.Context) error {
	if err := b.collect(ctx, slices.Collect(maps.Keys(b.queued))); err != nil {
		return err
	}
	if err := b.prepare(ctx); err != nil {
		return err
	}
	b.tidy(ctx) // first, so that the submitting wakes a worker for what it rescues
	return b.submit(ctx, slices.Sorted(maps.Keys(b.queued)))
}
