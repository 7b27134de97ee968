// Package trial holds the units of work that questions are made of. A trial travels as bytes, so it
// gives the same result in this process as on another machine.
package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"headroom/planner"
	"headroom/sim"
)

// Runner has tasks worked on a book, and calls done, never concurrently, with each result as it arrives.
type Runner func(ctx context.Context, book planner.Book, tasks [][]byte, done func(i int, result []byte)) error

// Kind is a kind of trial, with what it is given and what it finds.
type Kind[In, Out any] struct{ name string }

type task struct {
	Kind  string
	Given json.RawMessage
}

// outcome is a trial's result on the wire.
type outcome[Out any] struct {
	Found   Out
	Replays int
}

var kinds = map[string]func(*bench, json.RawMessage) ([]byte, error){}

func define[In, Out any](name string, work func(*bench, In) (Out, error)) Kind[In, Out] {
	kinds[name] = func(b *bench, given json.RawMessage) ([]byte, error) {
		var in In
		if err := json.Unmarshal(given, &in); err != nil {
			return nil, err
		}
		out, err := work(b, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(outcome[Out]{out, b.replays})
	}
	return Kind[In, Out]{name}
}

// Each runs trials, and calls found with what each found and how many replays that took.
func (k Kind[In, Out]) Each(ctx context.Context, run Runner, book planner.Book, given []In, found func(i int, out Out, replays int)) error {
	tasks := make([][]byte, len(given))
	for i := range given {
		encoded, err := json.Marshal(given[i])
		if err == nil {
			tasks[i], err = json.Marshal(task{k.name, encoded})
		}
		if err != nil {
			return err
		}
	}
	var unreadable error
	err := run(ctx, book, tasks, func(i int, result []byte) {
		var o outcome[Out]
		if err := json.Unmarshal(result, &o); err != nil {
			unreadable = err
			return
		}
		found(i, o.Found, o.Replays)
	})
	return errors.Join(err, unreadable)
}

// Worker works trials. It is safe for concurrent use.
type Worker struct {
	pause func()
	plans *lru.Cache[planner.Digest, func() (*planner.Plan, error)]
}

const plansKept = 2

// NewWorker makes a worker that calls pause, if it is not nil, many times a second. Trials stand still until it returns.
func NewWorker(pause func()) *Worker {
	w := &Worker{pause: pause}
	w.plans, _ = lru.New[planner.Digest, func() (*planner.Plan, error)](plansKept) // fails only for a size below 1
	return w
}

// Work works one task, on one core.
func (w *Worker) Work(ctx context.Context, book planner.Book, encoded []byte) (_ []byte, err error) {
	defer Contain(&err)
	var t task
	if err := json.Unmarshal(encoded, &t); err != nil {
		return nil, err
	}
	work := kinds[t.Kind]
	if work == nil {
		return nil, fmt.Errorf("this worker knows no trial %q; upgrade it", t.Kind)
	}
	return work(&bench{Worker: w, ctx: ctx, book: book}, t.Given)
}

// Contain, when deferred, turns a panic into an error: a fault in one question must not take the process down.
func Contain(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("%v\n%s", fault, debug.Stack())
	}
}

// Here runs trials in this process, one to a core.
func Here() Runner {
	w, cores := NewWorker(nil), semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	return func(ctx context.Context, book planner.Book, tasks [][]byte, done func(int, []byte)) error {
		var turn sync.Mutex
		group, working := errgroup.WithContext(ctx)
		for i := 0; i < len(tasks) && cores.Acquire(working, 1) == nil; i++ {
			group.Go(func() error {
				defer cores.Release(1)
				result, err := w.Work(working, book, tasks[i])
				if turn.Lock(); err == nil {
					done(i, result)
				}
				turn.Unlock()
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		return ctx.Err()
	}
}

// bench is what one trial works with.
type bench struct {
	*Worker
	ctx     context.Context
	book    planner.Book
	replays int
}

// whatIf is the plan with some changes made. The error is a [planner.Problems].
func (b *bench) whatIf(changes []string) (*planner.Plan, error) {
	if len(changes) == 0 {
		check := sync.OnceValues(b.book.Plan)
		if earlier, ok, _ := b.plans.PeekOrAdd(b.book.Digest(), check); ok {
			check = earlier
		}
		return check()
	}
	parsed, err := planner.ParseChanges(changes)
	if err != nil {
		return nil, err
	}
	return b.book.WhatIf(parsed)
}

// options counts one more replay, and fits its options to a worker.
func (b *bench) options(o sim.Options) sim.Options {
	if b.replays, o.OneCore = b.replays+1, true; b.pause != nil {
		o.Progress = func(float64) { b.pause() }
	}
	return o
}

func (b *bench) replay(plan *planner.Plan, o sim.Options) (*sim.Result, error) {
	return sim.Replay(b.ctx, plan, b.options(o))
}

// refusal is the first fault of a plan that is not valid, or blank for any other error.
func refusal(err error) string {
	if problems, ok := errors.AsType[planner.Problems](err); ok {
		return problems[0].String()
	}
	return ""
}
