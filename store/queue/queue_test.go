//go:build unix

package queue

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"headroom/planner"
)

func TestBothDatabases(t *testing.T) {
	for name, newOpener := range map[string]func(testing.TB) opener{"SQLite": onSQLite, "PostgreSQL": withWorker} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			open := newOpener(t)
			for name, test := range map[string]func(*testing.T, *rig){
				"chains of batches each get their results": testChains,
				"a failure is final":                       testFailure,
				"a restart repeats nothing that finished":  testRestart,
				"another engine's results are not used":    testUpgrade,
				"forgetting stops and drops everything":    testForget,
				"a small question passes a large one":      testFairness,
			} {
				t.Run(name, func(t *testing.T) {
					r := &rig{open: open, engine: 1, release: make(chan struct{})}
					r.start()
					defer func() { r.shutDown() }()
					test(t, r)
					for _, question := range []string{"first", "second"} {
						succeed(0, r.Forget(t.Context(), question))
					}
					eventually(t, "no job is left", func() bool {
						r.tidy(t.Context())
						return rowsIn(r.Queue, "river_job")+rowsIn(r.Queue, "river_notification") == 0
					})
					for _, table := range []string{"queue_questions", "queue_tables", "queue_plans", "queue_results"} {
						if n := rowsIn(r.Queue, table); n > 0 {
							t.Errorf("%d rows are left in %s", n, table)
						}
					}
				})
			}
		})
	}
}

// rig is a queue with two cores, whose tasks do as their names say.
type rig struct {
	*Queue
	open              opener
	shutDown          func()
	engine            int
	started, blocking atomic.Int64
	release           chan struct{}
}

func (r *rig) start() {
	r.Queue, r.shutDown = r.open(Config{Engine: r.engine, Cores: 2, Work: r.work, pace: neverRechecks})
}

func (r *rig) work(ctx context.Context, book planner.Book, task []byte) ([]byte, error) {
	r.started.Add(1)
	switch name, _, _ := bytes.Cut(task, []byte{0}); string(name) {
	case "fail":
		return nil, errors.New("no such pool \x00\xff")
	case "panic":
		panic("out of range")
	case "block":
		r.blocking.Add(1)
		defer r.blocking.Add(-1)
		select {
		case <-r.release:
		case <-ctx.Done():
			return nil, errors.New("interrupted, in words of its own")
		}
	}
	return stamp(ctx, book, task)
}

// occupy runs tasks until two of them hold both cores.
func (r *rig) occupy(ctx context.Context, t *testing.T, tasks [][]byte) <-chan error {
	outcome := inBackground(func() error { return runStamped(ctx, r.Queue, "first", book, tasks) })
	eventually(t, "both cores are busy", func() bool { return r.blocking.Load() == 2 })
	return outcome
}

func otherBook() planner.Book {
	return succeed(book.Apply(succeed(planner.ParseChanges([]string{"pools/games/cpu_ratio=1.1"}))))
}

func testChains(t *testing.T, r *rig) {
	var chains errgroup.Group
	for chain, book := range []planner.Book{book, book, otherBook()} {
		chains.Go(func() (err error) {
			for round := 0; round < 15 && err == nil; round++ {
				own := numbered(fmt.Sprint(chain, " ", round), 1+round%10)
				err = runStamped(t.Context(), r.Queue, "first", book, append(own, own[0], []byte("shared"), nil))
			}
			return err
		})
	}
	chains.Go(func() error { return runStamped(t.Context(), r.Queue, "second", book, numbered("many", 500)) })
	succeed(0, chains.Wait())
	if got, want := rowsIn(r.Queue, "queue_tables"), len(book.Tables())+1; got != want {
		t.Errorf("two plans that differ in one table are stored as %d tables, want %d", got, want)
	}
	if got, want := r.started.Load(), int64(3*70+2*2+500); got != want {
		t.Errorf("%d replays ran, want %d", got, want)
	}
	succeed(0, r.Forget(t.Context(), "first"))
	if got, want := rowsIn(r.Queue, "queue_tables"), len(book.Tables()); got != want {
		t.Errorf("%d tables are left for the other question, want %d", got, want)
	}
}

func testFailure(t *testing.T, r *rig) {
	for task, want := range map[string]string{"fail": "no such pool \x00\xff", "panic": "a replay crashed: out of range"} {
		for range 2 {
			if err := runStamped(t.Context(), r.Queue, "first", book, numbered(task, 1)); err == nil || err.Error() != want {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
	if n := r.started.Load(); n != 2 {
		t.Errorf("two tasks ran %d times", n)
	}
}

func testRestart(t *testing.T, r *rig) {
	succeed(0, runStamped(t.Context(), r.Queue, "first", book, numbered("quick", 450)))
	tasks := append(numbered("block", 2), numbered("quick", 450)...)
	const restarts = triesInCompany + triesAlone + 1 // orderly ones must not count against a job
	for range restarts {
		ctx, stop := context.WithCancel(t.Context())
		outcome := r.occupy(ctx, t, tasks)
		if stop(); !errors.Is(<-outcome, context.Canceled) {
			t.Error("the batch did not end with its context")
		}
		r.shutDown()
		r.start()
	}
	eventually(t, "the jobs are picked up unasked", func() bool { return r.blocking.Load() == 2 })
	close(r.release)
	succeed(0, runStamped(t.Context(), r.Queue, "first", book, tasks))
	if got, want := r.started.Load(), int64(450+2*(restarts+1)); got != want {
		t.Errorf("%d replays started, want %d", got, want)
	}
}

func testUpgrade(t *testing.T, r *rig) {
	succeed(0, runStamped(t.Context(), r.Queue, "first", book, numbered("quick", 3)))
	r.shutDown()
	r.engine++
	r.start()
	succeed(0, runStamped(t.Context(), r.Queue, "first", book, numbered("quick", 3)))
	if n := r.started.Load(); n != 6 {
		t.Errorf("%d replays ran, want 3 for each engine", n)
	}
}

func testForget(t *testing.T, r *rig) {
	outcome := r.occupy(t.Context(), t, numbered("block", 1000))
	succeed(0, r.Forget(t.Context(), "first"))
	if err := <-outcome; !errors.Is(err, context.Canceled) {
		t.Errorf("the batch ended with %v", err)
	}
	eventually(t, "the replays stop", func() bool { return r.blocking.Load() == 0 })
	succeed(0, runStamped(t.Context(), r.Queue, "second", book, numbered("quick", 5)))
	if n := r.started.Load(); n != 2+5 {
		t.Errorf("%d replays started, want 7", n)
	}
}

func testFairness(t *testing.T, r *rig) {
	large := r.occupy(t.Context(), t, numbered("block", 300))
	for round := range 15 {
		succeed(0, runStamped(t.Context(), r.Queue, "second", book, numbered(fmt.Sprint(round), 5)))
	}
	if n := rowsIn(r.Queue, "river_job WHERE args ->> 'question' = 'first'"); n != 4 {
		t.Errorf("the large question has %d jobs queued, want two for each core", n)
	}
	close(r.release)
	succeed(0, <-large)
}

func TestAQuestionLeavesTheFastLaneOnceItProvesLarge(t *testing.T) {
	asked := &question{lane: fastLane}
	if asked.charge(fastLaneAllowance); asked.lane != fastLane {
		t.Error("it left within its allowance")
	}
	if asked.charge(1); asked.lane != mainLane {
		t.Error("it stayed beyond its allowance")
	}
}

func TestAnAbandonedQuestionIsDroppedAtStart(t *testing.T) {
	open, config := onSQLite(t), Config{Cores: 1, Work: stamp}
	q, shutDown := open(config)
	for _, question := range []string{"old", "new"} {
		succeed(0, runStamped(t.Context(), q, question, book, numbered("quick", 2)))
	}
	succeed(q.db.Exec(`UPDATE queue_questions SET asked_at = asked_at - 31*24*3600 WHERE id = 'old'`))
	shutDown()
	if q, _ = open(config); rowsIn(q, "queue_results") != 2 || rowsIn(q, "queue_results WHERE question = 'new'") != 2 {
		t.Error("the results that are left are not the new question's")
	}
}
