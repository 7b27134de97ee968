// Package queue runs a question's replays as durable River jobs, in the server's SQLite file or in
// a PostgreSQL database that workers on other machines share.
//
// River hands out the jobs. Their results, the plans that they replay and the workers' heartbeats
// are in tables of our own beside River's.
package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"headroom/planner"
	"headroom/store"
)

// Work is one replay, carried as bytes. Its error is final, unless ctx ended.
type Work func(ctx context.Context, book planner.Book, task []byte) ([]byte, error)

// MaxCores is the most that one process can give.
const MaxCores = river.QueueNumWorkersMax

// Config describes this process to the queue.
type Config struct {
	// Engine is the version of what Work computes. Jobs and results never pass between versions.
	Engine int
	// Cores is how many replays this process runs at once. At 0 it leaves them to others.
	Cores int
	Work  Work
	Log   *slog.Logger

	pace pace
}

// pace holds the intervals, which tests change.
type pace struct {
	recheck  time.Duration // of silence, after which a batch makes sure that nothing of it was lost
	beat     time.Duration // between a worker's heartbeats
	lease    time.Duration // without a heartbeat, after which a worker counts as dead
	patience time.Duration // for which a failing database is tried again
}

var usualPace = pace{recheck: time.Second, beat: time.Second, lease: 5 * time.Second, patience: time.Minute}

// database is what differs between SQLite and PostgreSQL.
type database interface {
	// jobs is a client that inserts and cancels jobs, and wakes the workers when it does.
	jobs() (riverClient, error)
	// cores counts those of the live workers of this engine.
	cores(ctx context.Context) (int, error)
	// tidy does the upkeep that only this database needs.
	tidy(ctx context.Context) error
	close()
}

// riverClient is a river.Client, whatever its driver.
type riverClient interface {
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobCancel(context.Context, int64) (*rivertype.JobRow, error)
	Start(context.Context) error
	StopAndCancel(context.Context) error
}

// Queue is the server's end of the queue. It is safe for concurrent use.
type Queue struct {
	config   Config
	database database
	db       *sql.DB
	plans    *plans
	tidiedAt atomic.Int64 // Unix nanoseconds
	cores    atomic.Int64 // of all workers, when last counted

	mu        sync.Mutex
	questions map[string]*question
}

func newQueue(db *sql.DB, config Config) *Queue {
	return &Queue{config: config.withDefaults(), db: db, plans: newPlans(db), questions: map[string]*question{}}
}

func (c Config) withDefaults() Config {
	if c.pace == (pace{}) {
		c.pace = usualPace
	}
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	return c
}

// Close stops this process's replays, and leaves their jobs queued. End every Run first.
func (q *Queue) Close() { q.database.close() }

// Workers reports how many replays can run at once now.
func (q *Queue) Workers(ctx context.Context) (int, error) {
	cores, err := q.database.cores(ctx)
	if err != nil {
		return 0, fmt.Errorf("counting workers: %w", err)
	}
	return cores, nil
}

// persist tries work until it succeeds, so that a question outlasts a restart of the database.
func (c Config) persist(ctx context.Context, doing string, work func() error) error {
	deadline := time.Now().Add(c.pace.patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := work()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case time.Now().After(deadline):
			return fmt.Errorf("%s: %w", doing, store.Explained(err))
		}
		c.Log.Warn("the queue's database failed; trying again", "doing", doing, "error", err)
		sleep(ctx, pause)
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

func column[T any](value *T) []any { return []any{value} }
