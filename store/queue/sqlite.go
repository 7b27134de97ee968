package queue

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"headroom/store"
)

// OpenSQLite keeps the queue in the store's file, with this process as its only worker.
func OpenSQLite(ctx context.Context, s *store.Store, config Config) (*Queue, error) {
	q := newQueue(s.Background(), config)
	if err := q.startSQLite(ctx); err != nil {
		return nil, fmt.Errorf("opening the queue: %w", store.Explained(err))
	}
	return q, nil
}

func (q *Queue) startSQLite(ctx context.Context) error {
	driver := inProcess{riversqlite.New(q.db)}
	if err := migrate(ctx, q.db, goose.DialectSQLite3, driver, ""); err != nil {
		return err
	}
	// No other worker can be alive, so whatever was running died with the last server.
	if _, err := q.db.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`); err != nil {
		return err
	}
	client, err := river.NewClient[*sql.Tx](driver, newWorker(q.config, q.db, q.plans, q.announce).riverConfig())
	if err != nil {
		return err
	}
	q.database = sqlite{q.db, client, q.config}
	if err := q.forgetAbandoned(ctx); err != nil {
		return err
	}
	return client.Start(context.WithoutCancel(ctx))
}

// inProcess makes River wake its workers by a call. Its listener would poll a table every 50 ms.
type inProcess struct{ *riversqlite.Driver }

func (inProcess) SupportsListener() bool     { return false }
func (inProcess) SupportsListenNotify() bool { return false }

type sqlite struct {
	db     *sql.DB
	client riverClient
	config Config
}

func (s sqlite) jobs() (riverClient, error)         { return s.client, nil }
func (s sqlite) cores(context.Context) (int, error) { return s.config.Cores, nil }
func (s sqlite) close()                             { stopWorking(s.client, s.config.Log) }

// tidy drops the notices that River writes when it cancels a job, which no listener reads.
func (s sqlite) tidy(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM river_notification`)
	return err
}
