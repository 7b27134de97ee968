package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"headroom/planner"
)

// worker runs the jobs that River hands to this process.
type worker struct {
	river.WorkerDefaults[job]
	config   Config
	db       *sql.DB
	plans    *plans
	announce func(question, key string)
	room     *semaphore.Weighted // a replay takes one, and a suspect all

	mu     sync.Mutex
	inHand map[int64]bool // jobs, for the heartbeat
}

// A job whose worker has died under it twice is a suspect. It then runs by itself, so that the jobs
// beside it are not blamed for what it does.
const (
	triesInCompany = 2
	triesAlone     = 2
	wholeRoom      = math.MaxInt32
)

var errKillsWorkers = fmt.Errorf("a replay's worker died each of the %d times that it ran; it may need more memory", triesInCompany+triesAlone)

func newWorker(config Config, db *sql.DB, plans *plans, announce func(question, key string)) *worker {
	return &worker{config: config, db: db, plans: plans, announce: announce, room: semaphore.NewWeighted(wholeRoom), inHand: map[int64]bool{}}
}

func (w *worker) riverConfig() *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	places := river.QueueConfig{MaxWorkers: w.config.Cores}
	return &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{mainLane.queue(w.config.Engine): places, fastLane.queue(w.config.Engine): places},
		Logger:  slog.New(warningsOnly{w.config.Log.Handler()}),

		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: time.Hour, // a batch that waits wakes the workers
		// River would rescue a job for its age, and a replay may take hours. See Queue.tidy.
		JobTimeout:             -1,
		LeaderElectionDisabled: true,
	}
}

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

// stopWorking interrupts the replays, and gives their jobs back.
func stopWorking(client riverClient, log *slog.Logger) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if err := client.StopAndCancel(ctx); err != nil {
		log.Warn("could not give back the jobs under way; they will be run again", "error", err)
	}
}

// Work returns an error only to have the job offered again. A replay's own failure is a result.
func (w *worker) Work(ctx context.Context, j *river.Job[job]) error {
	defer w.hold(j.ID)()
	err := w.work(ctx, j.Args, j.Attempt)
	switch {
	case err == nil, errors.Is(err, errNoPlan): // if its question still wants it, it is queued afresh
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	w.config.Log.Warn("giving a job back", "error", err)
	return river.JobSnooze(w.config.pace.recheck) // which does not count as an attempt
}

func (w *worker) work(ctx context.Context, j job, attempt int) error {
	if attempt > 1 {
		if wanted, err := w.isWanted(ctx, j); err != nil || !wanted {
			return err
		}
	}
	suspect, share := attempt > triesInCompany, int64(1)
	if suspect {
		share = wholeRoom
	}
	if err := w.room.Acquire(ctx, share); err != nil {
		return err
	}
	defer w.room.Release(share)
	if suspect {
		if tries, err := w.countTry(ctx, j); err != nil {
			return err
		} else if tries > triesAlone {
			return w.finish(ctx, j, failure(j.Key, errKillsWorkers))
		}
	}
	book, err := w.plans.book(ctx, j.Question, j.Plan)
	if errors.Is(err, errDamaged) {
		return w.finish(ctx, j, failure(j.Key, err))
	} else if err != nil {
		return err
	}
	r := w.replay(ctx, book, j)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return w.finish(ctx, j, r)
}

func (w *worker) replay(ctx context.Context, book planner.Book, j job) (r result) {
	defer func() {
		if fault := recover(); fault != nil {
			w.config.Log.Error("a replay panicked", "panic", fmt.Sprint(fault), "stack", string(debug.Stack()))
			r = failure(j.Key, fmt.Errorf("a replay crashed: %v", fault))
		}
	}()
	start := time.Now()
	output, err := w.config.Work(ctx, book, j.Task)
	if err != nil {
		return failure(j.Key, err)
	}
	return result{key: j.Key, output: output, took: time.Since(start)}
}

func (w *worker) finish(ctx context.Context, j job, r result) error {
	err := w.config.persist(ctx, "storing a result", func() error { return r.write(ctx, w.db, j.Question) })
	if err == nil {
		w.announce(j.Question, j.Key)
	}
	return err
}

// isWanted is false if the last worker got as far as the result, or the question was forgotten since.
func (w *worker) isWanted(ctx context.Context, j job) (wanted bool, err error) {
	err = w.db.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM queue_questions WHERE id = $1)
		AND NOT EXISTS (SELECT 1 FROM queue_results WHERE question = $1 AND replay = $2)`, j.Question, j.Key).Scan(&wanted)
	return wanted, err
}

func (w *worker) countTry(ctx context.Context, j job) (tries int, err error) {
	err = w.db.QueryRowContext(ctx, `
		INSERT INTO queue_suspects (question, replay, tries) VALUES ($1, $2, 1)
		ON CONFLICT (question, replay) DO UPDATE SET tries = queue_suspects.tries + 1 RETURNING tries`, j.Question, j.Key).Scan(&tries)
	return tries, err
}

func (w *worker) hold(id int64) (release func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inHand[id] = true
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.inHand, id)
	}
}

func (w *worker) jobsInHand() []int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.inHand))
}
