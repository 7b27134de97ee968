// Package store keeps plans, their revisions, links and people in one SQLite file.
package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"headroom/store/packed"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotFound means that there is no such thing, or that it is deleted, revoked or expired.
var ErrNotFound = errors.New("not found")

// Store is safe for concurrent use.
type Store struct {
	// SQLite has one writer at a time. Readers have their own pool so that they never wait for it.
	writer, reader *sql.DB
	background     *sql.DB
	tables         *packed.Cache

	// Now is the clock, which tests replace.
	Now func() time.Time
}

// Open opens a database, creating it if need be, and migrates it.
func Open(ctx context.Context, path string) (*Store, error) {
	// It holds password hashes, so only its owner may read it. SQLite gives its log the same mode.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	// Only synchronous(FULL) syncs each commit in WAL mode.
	s := &Store{
		writer: pool(path, "FULL", 1), reader: pool(path, "FULL", 8), background: pool(path, "NORMAL", 1),
		Now: time.Now, tables: packed.NewCache(),
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), s.Close())
	}
	return s, nil
}

// pool connects when it is first used.
func pool(path, synchronous string, size int) *sql.DB {
	// An immediate lock makes a transaction that reads before it writes wait its turn instead of failing.
	source := "file:" + url.PathEscape(path) + "?_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(" + synchronous + ")&_pragma=foreign_keys(1)&_txlock=immediate"
	db, _ := sql.Open("sqlite", source) // fails only for an unknown driver
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

// Background is a connection for work that can be done again. Its commits are not synced, and it
// stands aside for every write of the store's own.
func (s *Store) Background() *sql.DB { return s.background }

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files)
	if err != nil {
		return err
	}
	return Migrate(ctx, provider)
}

// Migrate brings a database up to date, and refuses one from a later version.
func Migrate(ctx context.Context, provider *goose.Provider) error {
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("a newer Headroom wrote it (format %d, and this one reads up to %d); upgrade to open it", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error {
	return errors.Join(s.background.Close(), s.reader.Close(), s.writer.Close())
}

// write runs one transaction, which is on disk when it returns.
func (s *Store) write(ctx context.Context, doing string, work func(*sql.Tx) error) error {
	// Holding the background's only connection keeps it from writing. Left to SQLite's lock, which
	// is polled for and not queued for, a busy queue could keep a save out until it failed.
	turn, err := s.background.Conn(ctx)
	if err != nil {
		return failed(doing, err)
	}
	defer func() { _ = turn.Close() }() // only returns it to its pool
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return failed(doing, err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := work(tx); err != nil {
		return failed(doing, err)
	}
	return failed(doing, tx.Commit())
}

// change runs one statement that must affect a row.
func (s *Store) change(ctx context.Context, doing, statement string, args ...any) error {
	return s.write(ctx, doing, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		if n, err := result.RowsAffected(); err != nil || n > 0 {
			return err
		}
		return ErrNotFound
	})
}

// insert runs one statement that returns the row that it makes.
func (s *Store) insert(ctx context.Context, doing string, into []any, statement string, args ...any) error {
	return s.write(ctx, doing, func(tx *sql.Tx) error { return tx.QueryRowContext(ctx, statement, args...).Scan(into...) })
}

func failed(doing string, err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return nil
}

// query reads rows, each into the fields that columns lists.
func query[T any](ctx context.Context, s *Store, doing string, columns func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := s.reader.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, failed(doing, err)
	}
	all, err := Collect(rows, columns)
	return all, failed(doing, err)
}

// Collect reads and closes rows, each into the fields that columns lists.
func Collect[T any](rows *sql.Rows, columns func(*T) []any) ([]T, error) {
	defer func() { _ = rows.Close() }() // rows.Err has the outcome
	var all []T
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// queryOne is query for exactly one row.
func queryOne[T any](ctx context.Context, s *Store, doing string, columns func(*T) []any, statement string, args ...any) (T, error) {
	var item T
	err := s.reader.QueryRowContext(ctx, statement, args...).Scan(columns(&item)...)
	return item, failed(doing, err)
}

// unixTime scans Unix seconds into a time, and NULL into the zero time.
type unixTime struct{ into *time.Time }

func (u unixTime) Scan(value any) error {
	if seconds, ok := value.(int64); ok {
		*u.into = time.Unix(seconds, 0).UTC()
	}
	return nil
}

// unixOrNull is the reverse of unixTime.
func unixOrNull(t time.Time) sql.NullInt64 { return sql.NullInt64{Int64: t.Unix(), Valid: !t.IsZero()} }

// newSecret makes 130 random bits as text. So many cannot be guessed, which is why a plain hash is
// enough to store them under.
func newSecret() (secret string, hash []byte) {
	secret = rand.Text()
	return secret, hashOf(secret)
}

func hashOf(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
