package queue

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// OpenPostgres keeps the queue in a database that workers share; see [Serve].
func OpenPostgres(ctx context.Context, url string, config Config) (*Queue, error) {
	conn, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	q := newQueue(conn.db, config)
	p := &postgres{connection: conn, config: q.config}
	q.database = p
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.stop = stop
	if err = p.migrate(ctx); err == nil {
		err = q.forgetAbandoned(ctx)
	}
	if err == nil && config.Cores > 0 {
		var member *member
		if member, err = enlist(ctx, conn, newWorker(q.config, q.db, q.plans, q.announce)); err == nil {
			p.running.Go(func() { member.serve(background) })
		}
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("opening the queue: %w", err)
	}
	listening := make(chan struct{})
	p.running.Go(func() { p.listen(background, q.announce, sync.OnceFunc(func() { close(listening) })) })
	<-listening
	return q, nil
}

type postgres struct {
	connection
	config  Config
	stop    context.CancelFunc
	running sync.WaitGroup
}

// migrate holds a lock, as River's migrations fail if two servers start at once.
func (p *postgres) migrate(ctx context.Context) error {
	conn, unlock, err := p.own(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('headroom migrations'))`); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `CREATE SCHEMA IF NOT EXISTS `+schema); err != nil {
		return err
	}
	if err := migrate(ctx, p.db, goose.DialectPostgres, riverpgxv5.New(p.pool), schema); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `INSERT INTO queue_server (id, engine) VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET engine = $1`, p.config.Engine)
	return err
}

// listen passes on the announcements of results until ctx ends. It calls tried once it listens, or fails to.
func (p *postgres) listen(ctx context.Context, announce func(question, key string), tried func()) {
	for ; ctx.Err() == nil; sleep(ctx, p.config.pace.beat) {
		if err := p.listenOnce(ctx, announce, tried); ctx.Err() == nil {
			p.config.Log.Warn("lost the connection to the queue; trying again", "error", err)
		}
		tried()
	}
}

func (p *postgres) listenOnce(ctx context.Context, announce func(question, key string), tried func()) error {
	conn, done, err := p.own(ctx)
	if err != nil {
		return err
	}
	defer done()
	if _, err := conn.Exec(ctx, `LISTEN headroom_results`); err != nil {
		return err
	}
	for tried(); ; {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		key, question, _ := strings.Cut(notice.Payload, " ")
		announce(question, key)
	}
}

// jobs makes a client each time. One that is kept wakes no worker for an insert that closely
// follows another, and those jobs would wait for the next recheck.
func (p *postgres) jobs() (riverClient, error) {
	return river.NewClient(riverpgxv5.New(p.pool), &river.Config{Schema: schema, Logger: p.config.Log})
}

func (p *postgres) cores(ctx context.Context) (cores int, err error) {
	err = p.pool.QueryRow(ctx, `SELECT coalesce(sum(cores), 0) FROM queue_workers WHERE engine = $1 AND seen_at > now() - $2::interval`,
		p.config.Engine, p.config.pace.lease).Scan(&cores)
	return cores, err
}

// tidy offers again the jobs of workers that died. It goes by the database's clock alone, and after
// that restarts, workers have a lease in which to report again.
func (p *postgres) tidy(ctx context.Context) error {
	rescued, err := p.pool.Exec(ctx, `
		UPDATE river_job SET state = 'available'
		WHERE state = 'running' AND greatest(attempted_at, pg_postmaster_start_time()) < now() - $1::interval
		AND id NOT IN (SELECT unnest(jobs) FROM queue_workers WHERE seen_at > now() - $1::interval)`, p.config.pace.lease)
	if n := rescued.RowsAffected(); n > 0 {
		p.config.Log.Warn("a worker stopped reporting; its jobs are queued again", "jobs", n)
	}
	return err
}

func (p *postgres) close() {
	p.stop()
	p.running.Wait()
	p.connection.close()
}
