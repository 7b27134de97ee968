package queue

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"headroom/planner"
	"headroom/store"
	"headroom/store/queue/pgtest"
)

// noWork leaves only the queue's own cost, with a result of 2 KB.
var noWork = Config{Cores: 2, Work: func(context.Context, planner.Book, []byte) ([]byte, error) {
	result := make([]byte, 2000)
	_, err := rand.Read(result) // or PostgreSQL would compress it away
	return result, err
}}

func BenchmarkQueue(b *testing.B) {
	for _, c := range []struct {
		name  string
		open  func(testing.TB) opener
		batch int
	}{
		{"sqlite/one", onSQLite, 1}, {"sqlite/many", onSQLite, 100},
		{"postgres/one", withWorker, 1}, {"postgres/many", withWorker, 100}, {"postgres/64-cores", withFleet, 1000},
	} {
		b.Run(c.name, func(b *testing.B) {
			q, _ := c.open(b)(noWork)
			run := func(name string) {
				succeed(0, q.Run(b.Context(), "first", book, numbered(name, c.batch), func(int, []byte) {}))
			}
			run("stores the plan")
			ours, postgres := ourCPU(), postgresCPU(q)
			for round := 0; b.Loop(); round++ {
				run(fmt.Sprint(round))
			}
			for unit, took := range map[string]time.Duration{"ms/job": b.Elapsed(), "cpu-ms/job": ourCPU() - ours, "postgres-cpu-ms/job": postgresCPU(q) - postgres} {
				b.ReportMetric(took.Seconds()*1000/float64(b.N*c.batch), unit)
			}
		})
	}
}

// ourCPU is that of the server and its workers together, as they are in one process here.
func ourCPU() time.Duration {
	var used syscall.Rusage
	succeed(0, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// postgresCPU sums that of the database's processes, if the queue is in one.
func postgresCPU(q *Queue) (sum time.Duration) {
	if _, ok := q.database.(*postgres); !ok {
		return 0
	}
	for _, pid := range succeed(store.Query(context.Background(), q.db, column[int], `SELECT pid FROM pg_stat_activity`)) {
		var used time.Duration
		if stat, ended := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid)); ended == nil {
			succeed(fmt.Sscan(string(stat), &used))
		}
		sum += used
	}
	return sum
}

// withFleet has so many places for jobs that only the queue limits their rate.
func withFleet(t testing.TB) opener {
	url := pgtest.Start(t).URL
	return func(config Config) (*Queue, func()) {
		q, shutDown := onPostgres(t, url)(Config{})
		config.Cores = 8
		for range 8 {
			startWorker(t, url, config)
		}
		eventually(t, "the workers join", func() bool { return succeed(q.Workers(t.Context())) == 64 })
		return q, shutDown
	}
}

func BenchmarkSaveBesideTheQueue(b *testing.B) {
	for name, tasks := range map[string]int{"idle": 0, "flooded": 100_000} {
		b.Run(name, func(b *testing.B) {
			s := succeed(store.Open(b.Context(), filepath.Join(b.TempDir(), "headroom.db")))
			q := succeed(OpenSQLite(b.Context(), s, noWork))
			flood := inBackground(func() error { return q.Run(b.Context(), "first", book, numbered("quick", tasks), func(int, []byte) {}) })
			b.Cleanup(func() { <-flood; q.Close(); succeed(0, s.Close()) })
			eventually(b, "results flow", func() bool { return rowsIn(q, "queue_results") >= min(tasks, 100) })
			plan := succeed(book.Plan())
			id := succeed(s.CreatePlan(b.Context(), "Demo", plan, "author", ""))
			var took []time.Duration
			for b.Loop() {
				start := time.Now()
				succeed(s.Save(b.Context(), id, len(took)+1, plan, "author", ""))
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
