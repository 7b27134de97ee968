//go:build unix

package queue

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/planner"
	"headroom/store/queue/pgtest"
)

// TestMain makes the test binary a worker that can really be killed.
func TestMain(m *testing.M) {
	url := os.Getenv("TEST_WORKER_OF")
	if url == "" {
		os.Exit(m.Run())
	}
	succeed(0, Serve(context.Background(), url, Config{Cores: 2, pace: brisk, Work: func(ctx context.Context, book planner.Book, task []byte) ([]byte, error) {
		if time.Sleep(100 * time.Millisecond); bytes.HasPrefix(task, []byte("poison")) {
			succeed(0, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		}
		time.Sleep(100 * time.Millisecond)
		return stamp(ctx, book, task)
	}}))
}

func workerProcess(ctx context.Context, url string) *exec.Cmd {
	worker := exec.CommandContext(ctx, os.Args[0])
	worker.Env = append(os.Environ(), "TEST_WORKER_OF="+url)
	return worker
}

func TestAKilledWorkersJobsComeBackAndALiveOnesAreLeftAlone(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL
	slowPulse := brisk
	slowPulse.lease = 3 * time.Second // a busy machine must not make the live worker look dead
	q, _ := onPostgres(t, url)(Config{pace: slowPulse})
	r := &rig{Queue: q, release: make(chan struct{})}
	startWorker(t, url, Config{Cores: 2, Work: r.work, pace: brisk})
	long := r.occupy(t.Context(), t, numbered("block", 2))

	doomed := workerProcess(t.Context(), url)
	succeed(0, doomed.Start())
	eventually(t, "both workers count", func() bool { return succeed(q.Workers(t.Context())) == 4 })
	short := inBackground(func() error { return runStamped(t.Context(), q, "first", book, numbered("quick", 40)) })
	eventually(t, "the second has results", func() bool { return rowsIn(q, "queue_results") > 0 })
	eventually(t, "it has jobs", func() bool { return rowsIn(q, "river_job WHERE state = 'running'") > 2 })
	succeed(0, doomed.Process.Kill())
	_ = doomed.Wait() // it reports the kill
	eventually(t, "its jobs are back", func() bool {
		return rowsIn(q, "river_job WHERE state = 'available' AND attempt = 1") > 0 && succeed(q.Workers(t.Context())) == 2
	})
	if n := rowsIn(q, "river_job WHERE state = 'running' AND attempt = 1 AND attempted_at < now() - interval '3 s'"); n < 2 {
		t.Errorf("%d of the live worker's two long jobs are still its own", n)
	}
	close(r.release)
	succeed(0, errors.Join(<-long, <-short))
}

func TestAJobThatKillsItsWorkerFailsInTheEndAndOnlyThatJob(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL
	q, _ := onPostgres(t, url)(Config{pace: brisk})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	poison := inBackground(func() error { return runStamped(ctx, q, "first", book, numbered("poison", 1)) })
	eventually(t, "the poison is queued", func() bool { return rowsIn(q, "river_job") == 1 })
	bystander := inBackground(func() error { return runStamped(ctx, q, "second", book, numbered("quick", 1)) })
	eventually(t, "the bystander is queued", func() bool { return rowsIn(q, "river_job") == 2 })
	var starts int
	supervisor := inBackground(func() error {
		for ; ctx.Err() == nil; starts++ {
			_ = workerProcess(ctx, url).Run() // it ends only by a kill
		}
		return nil
	})
	if err := <-poison; err == nil || err.Error() != errKillsWorkers.Error() {
		t.Errorf("the poison gave %v", err)
	}
	succeed(0, <-bystander)
	stop()
	if <-supervisor; starts < 2 || starts > triesInCompany+triesAlone+1 {
		t.Errorf("the worker was started %d times", starts)
	}
}

func TestAQuestionOutlastsACrashOfTheDatabase(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Start(t)
	var log logbook
	var replays atomic.Int64
	halfway, crashed := make(chan struct{}), make(chan struct{})
	q, _ := onPostgres(t, postgres.URL)(Config{Cores: 1, pace: brisk, Log: log.logger(), Work: func(ctx context.Context, book planner.Book, task []byte) ([]byte, error) {
		if replays.Add(1) == 20 {
			close(halfway)
			<-crashed
		}
		return stamp(ctx, book, task)
	}})
	outcome := inBackground(func() error { return runStamped(t.Context(), q, "first", book, numbered("quick", 40)) })
	<-halfway
	postgres.Crash()
	close(crashed)
	succeed(0, <-outcome)
	if text := log.String(); !strings.Contains(text, "trying again") || strings.Contains(text, pgtest.Password) {
		t.Errorf("the log should tell of the outage, without the password:\n%s", text)
	}
}

func TestAWorkerOfAnotherEngineSaysSoAndTakesNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL
	var log logbook
	var other rig
	startWorker(t, url, Config{Engine: 2, Cores: 3, Work: other.work, Log: log.logger(), pace: brisk})
	eventually(t, "it waits for a server", func() bool { return strings.Contains(log.String(), "waiting for a server") })
	q, _ := onPostgres(t, url)(Config{Engine: 1, pace: neverRechecks})
	eventually(t, "it names both versions", func() bool { return strings.Contains(log.String(), "engine=2 server_engine=1") })
	if n := succeed(q.Workers(t.Context())); n != 0 {
		t.Errorf("%d cores are counted", n)
	}
	outcome := inBackground(func() error { return runStamped(t.Context(), q, "first", book, numbered("quick", 20)) })
	eventually(t, "jobs are queued", func() bool { return rowsIn(q, "river_job") > 0 })
	startWorker(t, url, Config{Engine: 1, Cores: 1, Work: stamp, pace: brisk})
	if succeed(0, <-outcome); other.started.Load() > 0 {
		t.Error("it took a job")
	}
}

func TestServersMayStartAtOnceButNotOnANewerQueue(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL
	var servers errgroup.Group
	for range 4 {
		servers.Go(func() error {
			q, err := OpenPostgres(t.Context(), url, Config{})
			if err == nil {
				q.Close()
			}
			return err
		})
	}
	succeed(0, servers.Wait())
	q, _ := onPostgres(t, url)(Config{})
	succeed(q.db.Exec(`INSERT INTO queue_version (version_id, is_applied) VALUES (999, TRUE)`))
	if _, err := OpenPostgres(t.Context(), url, Config{}); err == nil || !strings.Contains(err.Error(), "newer Headroom") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedPlanFailsItsReplay(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL
	q, _ := onPostgres(t, url)(Config{pace: brisk})
	succeed(0, q.plans.store(t.Context(), "first", book))
	succeed(0, q.plans.store(t.Context(), "second", otherBook()))
	succeed(q.db.Exec(`UPDATE queue_tables SET packed = (SELECT packed FROM queue_tables WHERE digest = $1) WHERE name = 'pools'`,
		hexOf(otherBook().Table(planner.SchemaNamed("pools")).Digest())))
	startWorker(t, url, Config{Cores: 1, Work: stamp, pace: brisk})
	if err := runStamped(t.Context(), q, "first", book, numbered("quick", 1)); err == nil || err.Error() != errDamaged.Error() {
		t.Errorf("got %v", err)
	}
}

func TestNoErrorHoldsThePassword(t *testing.T) {
	t.Parallel()
	wrong := strings.Replace(pgtest.Start(t).URL, pgtest.Password, "hush", 1)
	if err := Serve(t.Context(), wrong, Config{}); err == nil || !strings.Contains(err.Error(), "authentication failed") || strings.Contains(err.Error(), "hush") {
		t.Errorf("a wrong password gives %v", err)
	}
	for _, password := range []string{"12/hush", "hush%zz", "12?hush", "12#hush", "a@hush", "hush hush"} {
		if _, err := parseURL("postgres://user:" + password + "@127.0.0.1/db"); !errors.Is(err, ErrURL) {
			t.Errorf("the password %q gives %v", password, err)
		}
	}
}
