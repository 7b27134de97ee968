package queue

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// Serve works for the server that shares a PostgreSQL database, until ctx ends.
func Serve(ctx context.Context, url string, config Config) error {
	conn, err := connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.close()
	config = config.withDefaults()
	if err := awaitServer(ctx, conn, config); err != nil || ctx.Err() != nil {
		return err
	}
	m, err := enlist(ctx, conn, newWorker(config, conn.db, newPlans(conn.db), func(string, string) {}))
	if err != nil {
		return fmt.Errorf("joining the queue: %w", err)
	}
	m.serve(ctx)
	return nil
}

// awaitServer waits for the tables. Only a server makes them, or a newer worker could change them under it.
func awaitServer(ctx context.Context, conn connection, config Config) error {
	for waited := false; ctx.Err() == nil; waited = true {
		var ready bool
		err := conn.pool.QueryRow(ctx, `SELECT to_regclass('queue_server') IS NOT NULL`).Scan(&ready)
		if ready { // its row is written last
			err = conn.pool.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM queue_server)`).Scan(&ready)
		}
		if ready || err != nil && ctx.Err() == nil {
			return err
		}
		if !waited {
			config.Log.Info("waiting for a server to be started with this queue")
		}
		sleep(ctx, config.pace.beat)
	}
	return nil
}

// member is a worker on PostgreSQL, which shows that it lives by a heartbeat.
type member struct {
	*worker
	conn         connection
	id           string
	client       riverClient
	serverEngine int // as last logged
}

func enlist(ctx context.Context, conn connection, w *worker) (m *member, err error) {
	m = &member{worker: w, conn: conn, id: rand.Text(), serverEngine: -1}
	config := w.riverConfig()
	config.ID, config.Schema = m.id, schema
	if m.client, err = river.NewClient(riverpgxv5.New(conn.pool), config); err != nil {
		return nil, err
	}
	if _, err := conn.pool.Exec(ctx, `DELETE FROM queue_workers WHERE seen_at < now() - interval '1 hour'`); err != nil {
		return nil, err
	}
	if err := m.beat(ctx); err != nil {
		return nil, err
	}
	return m, m.client.Start(context.WithoutCancel(ctx))
}

// serve beats until ctx ends, and then gives back its jobs and leaves.
func (m *member) serve(ctx context.Context) {
	for sleep(ctx, m.config.pace.beat); ctx.Err() == nil; sleep(ctx, m.config.pace.beat) {
		if err := m.beat(ctx); err != nil && ctx.Err() == nil {
			m.config.Log.Warn("could not report to the queue; trying again", "error", err)
		}
	}
	stopWorking(m.client, m.config.Log)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), m.config.pace.lease)
	defer cancel()
	_, _ = m.conn.pool.Exec(ctx, `DELETE FROM queue_workers WHERE id = $1`, m.id) // or else its lease runs out
}

func (m *member) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(m.config.pace.lease, 5*time.Second))
	defer cancel()
	var serverEngine int
	err := m.conn.pool.QueryRow(ctx, `
		INSERT INTO queue_workers (id, engine, cores, jobs, seen_at) VALUES ($1, $2, $3, $4, now())
		ON CONFLICT (id) DO UPDATE SET jobs = $4, seen_at = now()
		RETURNING (SELECT engine FROM queue_server)`, m.id, m.config.Engine, m.config.Cores, m.jobsInHand()).Scan(&serverEngine)
	if err != nil || serverEngine == m.serverEngine {
		return err
	}
	if m.serverEngine = serverEngine; serverEngine == m.config.Engine {
		m.config.Log.Info("taking replays from the queue", "engine", m.config.Engine, "cores", m.config.Cores)
	} else {
		m.config.Log.Warn("taking none of the server's replays, as its engine is another version; run the same Headroom on both",
			"engine", m.config.Engine, "server_engine", serverEngine)
	}
	return nil
}
