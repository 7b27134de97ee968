//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"headroom/store/queue/pgtest"
)

// startWorker starts `planner worker` on one core, and returns once it takes jobs.
func startWorker(t testing.TB, queue string) (kill func()) {
	return startWorkerWith(t, queue, newLogFile(t))
}

func newLogFile(t testing.TB) *os.File { return must(os.Create(filepath.Join(t.TempDir(), "log"))) }

func startWorkerWith(t testing.TB, queue string, log *os.File) (kill func()) {
	worker := exec.Command(binary, "worker", "--queue", queue, "--cores", "1")
	worker.Stderr = log
	must(0, worker.Start())
	kill = func() { _, _ = worker.Process.Kill(), worker.Wait() } // it may be dead already
	t.Cleanup(func() {
		kill()
		if must(0, log.Close()); bytes.Contains(must(os.ReadFile(log.Name())), []byte(pgtest.Password)) {
			t.Error("the worker logged the password")
		}
	})
	waitUntil(t, "the worker takes replays", func() bool { return bytes.Contains(must(os.ReadFile(log.Name())), []byte("taking replays")) })
	return kill
}

// withTwoWorkers is a server that runs no replay of a question itself.
func withTwoWorkers(t testing.TB) (site *server, queue string, killOne func()) {
	queue = pgtest.Start(t).URL
	site = newServer(t, "--queue", queue, "--cores", "0")
	startWorker(t, queue)
	return site, queue, startWorker(t, queue)
}

func TestASweepGivesTheSameAnswerWhateverIsKilled(t *testing.T) {
	levers, plan := sweepOf(6, 4), filepath.Join(t.TempDir(), "demo")
	must(exec.Command(binary, "demo", "-o", plan).Output())
	var want any
	must(0, json.Unmarshal(must(exec.Command(binary, "ask", "sweep", plan, "--json", "--vary", levers[0], "--vary", levers[1]).Output()), &want))

	for name, setUp := range map[string]func(*testing.T) (site *server, kill func()){
		"a worker": func(t *testing.T) (*server, func()) {
			site, _, killOne := withTwoWorkers(t)
			return site, killOne
		},
		"the server, on PostgreSQL": func(t *testing.T) (*server, func()) {
			site, _, _ := withTwoWorkers(t)
			return site, site.restart
		},
		"the server, on SQLite": func(t *testing.T) (*server, func()) {
			site := newServer(t, "--cores", "1")
			return site, site.restart
		},
	} {
		t.Run(name, func(t *testing.T) {
			site, kill := setUp(t)
			c := site.caller()
			id := c.sweepPartly(levers)
			kill()
			if diff := cmp.Diff(want, c.answerTo(id).Answer); diff != "" {
				t.Errorf("the command line gives - and the server +:\n%.3000s", diff)
			}
		})
	}
}

func TestCancellingASweepEmptiesTheQueue(t *testing.T) {
	site, queue, _ := withTwoWorkers(t)
	c := site.caller()
	id := c.sweepPartly(sweepOf(100, 100))
	if q := must(call[question](c, "POST", fmt.Sprintf("/plans/1/questions/%d/cancel", id), nil)); q.State != "cancelled" {
		t.Errorf("the question is %s", q.State)
	}
	db := must(pgx.Connect(t.Context(), queue))
	defer func() { must(0, db.Close(t.Context())) }()
	waitUntil(t, "no job, result or plan is left", func() (empty bool) {
		must(0, db.QueryRow(t.Context(), `SELECT NOT EXISTS (
			SELECT FROM headroom.river_job WHERE finalized_at IS NULL
			UNION ALL SELECT FROM headroom.queue_results UNION ALL SELECT FROM headroom.queue_tables)`).Scan(&empty))
		return empty
	})
	c.answerTo(c.sweep(sweepOf(2, 1)))
}

// BenchmarkTwoWorkersAgainstOne alternates a sweep of 200 replays of the demo between one worker and two.
func BenchmarkTwoWorkersAgainstOne(b *testing.B) {
	site, _, _ := withTwoWorkers(b)
	queue := pgtest.Start(b).URL
	callers := []caller{newServer(b, "--queue", queue, "--cores", "0").caller(), site.caller()}
	startWorker(b, queue)
	var took [2]time.Duration
	for b.Loop() {
		for i, c := range callers {
			began := time.Now()
			c.answerTo(c.sweep(sweepOf(20, 10)))
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[0].Seconds()/float64(b.N), "one-s")
	b.ReportMetric(took[1].Seconds()/float64(b.N), "two-s")
	b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "times")
}
