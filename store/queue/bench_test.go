//go:build unix

package queue

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"headroom/planner"
	"headroom/store"
)

// noWork leaves only the queue's own cost, with a result of 2 KB.
var noWork = Config{Cores: 2, Work: func(context.Context, planner.Book, []byte) ([]byte, error) { return make([]byte, 2000), nil }}

func BenchmarkQueue(b *testing.B) {
	for _, database := range []struct {
		name string
		open func(testing.TB) opener
	}{{"sqlite", onSQLite}, {"postgres", withWorker}} {
		for _, size := range []int{1, 100} {
			b.Run(fmt.Sprintf("%s/batch=%d", database.name, size), func(b *testing.B) {
				q, _ := database.open(b)(noWork)
				run := func(name string) {
					succeed(0, q.Run(b.Context(), "first", book, numbered(name, size), func(int, []byte) {}))
				}
				run("stores the plan")
				for round := 0; b.Loop(); round++ {
					run(fmt.Sprint(round))
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*size), "ms/job")
			})
		}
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
