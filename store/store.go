// Package store keeps plans, their revisions, links and people in one SQLite file.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"headroom/store/packed"
)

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

// Background is a connection for work that can be done again. Its commits are not synced, and it
// stands aside for every write of the store's own.
func (s *Store) Background() *sql.DB { return s.background }

// Close closes the database.
func (s *Store) Close() error {
	return errors.Join(s.background.Close(), s.reader.Close(), s.writer.Close())
}

// longestTurn bounds the wait behind other writes, each of which may itself be waiting for a lock.
const longestTurn = 30 * time.Second

// write runs one transaction, which is on disk when it returns.
func (s *Store) write(ctx context.Context, doing string, work func(*sql.Tx) error) error {
	// Holding the background's only connection keeps it from writing. Left to SQLite's lock, which
	// is polled for and not queued for, a busy queue could keep a save out until it failed.
	waiting, cancel := context.WithTimeoutCause(ctx, longestTurn, ErrLocked)
	defer cancel()
	turn, err := s.background.Conn(waiting)
	if err != nil {
		err = cmp.Or(context.Cause(waiting), err)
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
		return fmt.Errorf("%s: %w", doing, Explained(err))
	}
	return nil
}

// query is [Query] on the readers, with an error that says what was being done.
func query[T any](ctx context.Context, s *Store, doing string, columns func(*T) []any, statement string, args ...any) ([]T, error) {
	all, err := Query(ctx, s.reader, columns, statement, args...)
	return all, failed(doing, err)
}

// Query reads rows, each into the fields that columns lists.
func Query[T any](ctx context.Context, db *sql.DB, columns func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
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
