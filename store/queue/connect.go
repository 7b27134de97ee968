package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

// schema holds every table of the queue in PostgreSQL.
const schema = "headroom"

const sessionSettings = `
	SET search_path = ` + schema + `;
	-- What a crash loses can be replayed, and a commit that notifies would hold up all others while it synced.
	SET synchronous_commit = off;
	-- The tables go from empty to large faster than their statistics, so keep to the indexes. A scan
	-- that cannot be avoided then looks costly enough to compile, which takes longer than running it.
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off`

// ErrURL never quotes the URL, which may hold a password.
var ErrURL = errors.New("the queue's URL is not like postgres://user:password@host:5432/database; percent-encode any @ / ? # or % in its parts, and check its options")

// plainURL refuses an @ after the host. A password with a bare / in it would otherwise be taken
// for a host and a database, which errors name.
var plainURL = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)

// connection is one pool, through pgx for River and through database/sql for our own tables.
type connection struct {
	pool *pgxpool.Pool
	db   *sql.DB
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || !plainURL.MatchString(url) {
		return nil, ErrURL
	}
	return config, nil
}

func connect(ctx context.Context, url string) (connection, error) {
	config, err := parseURL(url)
	if err != nil {
		return connection{}, err
	}
	config.MaxConns = 4 // its statements are short, and many machines share the server's limit
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return connection{}, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return connection{}, fmt.Errorf("connecting to the queue: %w", err)
	}
	return connection{pool, stdlib.OpenDBFromPool(pool)}, nil
}

// own takes a connection out of the pool, for a lock or for listening.
func (c connection) own(ctx context.Context) (conn *pgx.Conn, done func(), err error) {
	pooled, err := c.pool.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	conn = pooled.Hijack()
	return conn, func() { _ = conn.Close(ctx) }, nil // it is closed whatever the error
}

func (c connection) close() {
	_ = c.db.Close() // it holds nothing but the pool
	c.pool.Close()
}
