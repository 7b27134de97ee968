//go:build unix

package queue

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/demo"
	"headroom/store"
	"headroom/store/queue/pgtest"
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	book = demo.Book()
	// neverRechecks makes a test hang on a lost wake-up, which a recheck would hide.
	neverRechecks = pace{recheck: time.Hour, beat: 100 * time.Millisecond, lease: time.Minute, patience: 10 * time.Second}
	brisk         = pace{recheck: 50 * time.Millisecond, beat: 50 * time.Millisecond, lease: time.Second, patience: 30 * time.Second}
)

// stamp is work whose result shows which plan and task it was given.
func stamp(_ context.Context, book planner.Book, task []byte) ([]byte, error) {
	return append([]byte(hexOf(book.Digest())), task...), nil
}

// numbered makes tasks that are not text.
func numbered(name string, n int) [][]byte {
	tasks := make([][]byte, n)
	for i := range tasks {
		tasks[i] = fmt.Appendf(nil, "%s\x00\xff%d", name, i)
	}
	return tasks
}

// runStamped runs tasks, and checks that each gets its own stamp once.
func runStamped(ctx context.Context, q *Queue, question string, book planner.Book, tasks [][]byte) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	results := make([][]byte, len(tasks))
	if err := q.Run(ctx, question, book, tasks, func(i int, result []byte) { results[i] = append(results[i], result...) }); err != nil {
		return err
	}
	for i, task := range tasks {
		if want := succeed(stamp(ctx, book, task)); !bytes.Equal(results[i], want) {
			return fmt.Errorf("task %d gave %q, want %q", i, results[i], want)
		}
	}
	return nil
}

func inBackground(work func() error) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- work() }()
	return outcome
}

// opener opens a server's queue, and again after a restart.
type opener func(Config) (q *Queue, shutDown func())

func onSQLite(t testing.TB) opener {
	path := filepath.Join(t.TempDir(), "headroom.db")
	return func(config Config) (*Queue, func()) {
		s := succeed(store.Open(t.Context(), path))
		q := succeed(OpenSQLite(t.Context(), s, config))
		return q, atEnd(t, func() { q.Close(); succeed(0, s.Close()) })
	}
}

func onPostgres(t testing.TB, url string) opener {
	return func(config Config) (*Queue, func()) {
		q := succeed(OpenPostgres(t.Context(), url, config))
		return q, atEnd(t, q.Close)
	}
}

// atEnd does something once, when the test ends if not before.
func atEnd(t testing.TB, do func()) func() {
	do = sync.OnceFunc(do)
	t.Cleanup(do)
	return do
}

// startWorker runs a worker that shares nothing with the server but the database.
func startWorker(t testing.TB, url string, config Config) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	served := inBackground(func() error { return Serve(ctx, url, config) })
	return atEnd(t, func() { cancel(); succeed(0, <-served) })
}

// withWorker leaves all replays to a worker, which starts and stops with the server.
func withWorker(t testing.TB) opener {
	url := pgtest.Start(t).URL
	return func(config Config) (*Queue, func()) {
		stopWorker := startWorker(t, url, config)
		config.Cores = 0
		q, shutDown := onPostgres(t, url)(config)
		eventually(t, "the worker joins", func() bool { return succeed(q.Workers(t.Context())) > 0 })
		return q, func() { stopWorker(); shutDown() }
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func rowsIn(q *Queue, table string) (n int) {
	succeed(0, q.db.QueryRow("SELECT count(*) FROM "+table).Scan(&n))
	return n
}

// logbook is a log that a test can read while it is written.
type logbook struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logbook) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *logbook) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logbook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
