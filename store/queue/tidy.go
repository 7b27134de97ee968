package queue

import (
	"context"
	"errors"
	"time"

	"headroom/store"

	"github.com/riverqueue/river"
)

// Forget cancels a question's jobs, running ones too, and drops its results and any plan that
// nothing needs. Its batches end with context.Canceled. Do not call it from a batch's done.
func (q *Queue) Forget(ctx context.Context, question string) error {
	q.mu.Lock()
	asked := q.questions[question]
	delete(q.questions, question)
	if asked != nil {
		for _, b := range asked.batches {
			b.cancel()
		}
	}
	q.mu.Unlock()
	if asked != nil {
		asked.ended.Wait() // or one might queue a job after the last is cancelled
	}
	return q.config.persist(ctx, "clearing a question from the queue", func() error {
		if err := q.cancelJobs(ctx, question); err != nil {
			return err
		}
		return q.dropRows(ctx, question)
	})
}

func (q *Queue) cancelJobs(ctx context.Context, question string) error {
	const its = `args ->> 'question' = $1`
	if _, err := q.db.ExecContext(ctx, `DELETE FROM river_job WHERE state <> 'running' AND `+its, question); err != nil {
		return err
	}
	running, err := store.Query(ctx, q.db, column[int64], `SELECT id FROM river_job WHERE `+its, question)
	if err != nil {
		return err
	}
	client, err := q.database.jobs()
	if err != nil {
		return err
	}
	for _, id := range running {
		if _, err := client.JobCancel(ctx, id); err != nil && !errors.Is(err, river.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (q *Queue) dropRows(ctx context.Context, question string) error {
	// A few at a time, as a save in SQLite waits for the statement under way.
	for dropped := int64(1); dropped > 0; {
		outcome, err := q.db.ExecContext(ctx, `
			DELETE FROM queue_results WHERE question = $1 AND replay IN (SELECT replay FROM queue_results WHERE question = $1 LIMIT 200)`, question)
		if err == nil {
			dropped, err = outcome.RowsAffected()
		}
		if err != nil {
			return err
		}
	}
	_, err := q.db.ExecContext(ctx, `DELETE FROM queue_questions WHERE id = $1`, question)
	if err == nil {
		_, err = q.db.ExecContext(ctx, `DELETE FROM queue_tables WHERE digest NOT IN (SELECT digest FROM queue_plans)`)
	}
	return err
}

// abandonedAfter is the age at which a starting server drops what is queued for a question. One that
// is still wanted then only starts afresh.
const abandonedAfter = 30 * 24 * time.Hour

// forgetAbandoned clears up after a server that was killed between a question's end and its Forget.
func (q *Queue) forgetAbandoned(ctx context.Context) error {
	old, err := store.Query(ctx, q.db, column[string], `SELECT id FROM queue_questions WHERE asked_at < $1`, time.Now().Add(-abandonedAfter).Unix())
	for _, question := range old {
		if err == nil {
			err = q.Forget(ctx, question)
		}
	}
	return err
}

// tidy does the queue's upkeep, if it is due. Batches do it, in place of River's elected leader,
// so that nothing runs while nothing is asked.
func (q *Queue) tidy(ctx context.Context) {
	last, now := q.tidiedAt.Load(), time.Now().UnixNano()
	if time.Duration(now-last) < q.config.pace.beat/2 || !q.tidiedAt.CompareAndSwap(last, now) {
		return
	}
	_, err := q.db.ExecContext(ctx, `DELETE FROM river_job WHERE state IN ('completed', 'cancelled', 'discarded')`)
	if err = errors.Join(err, q.database.tidy(ctx)); err != nil && ctx.Err() == nil {
		q.config.Log.Warn("tidying the queue failed", "error", err)
	}
	q.countCores(ctx)
}

// countCores keeps the last count if the database fails, since it only sizes the windows.
func (q *Queue) countCores(ctx context.Context) {
	if cores, err := q.database.cores(ctx); err == nil {
		q.cores.Store(int64(cores))
	}
}
