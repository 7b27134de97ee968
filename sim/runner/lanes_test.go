package runner

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"headroom/planner"
	"headroom/sim"
)

func twoCores() *lanes {
	return &lanes{crowd: 1, cores: semaphore.NewWeighted(2), guestCores: semaphore.NewWeighted(1), turns: semaphore.NewWeighted(1)}
}

// work stands for a replay of so many milliseconds, and returns how long it took.
func (l *lanes) work(ctx context.Context, guest bool, milliseconds int) (time.Duration, error) {
	began := time.Now()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	p, err := l.enter(ctx, stop, guest)
	if err != nil {
		return 0, err
	}
	defer p.leave()
	for ; milliseconds > 0 && ctx.Err() == nil; milliseconds-- {
		time.Sleep(time.Millisecond)
		p.pace()
	}
	return time.Since(began), context.Cause(ctx)
}

func TestEndlessReplaysLeaveACoreForLeversAndTakeTurnsWithOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := twoCores()
		ctx, stop := context.WithCancel(t.Context())
		for range 3 {
			go func() { _, _ = l.work(ctx, false, math.MaxInt) }()
		}
		time.Sleep(2 * time.Second)
		if took, err := l.work(ctx, false, 50); took != 50*time.Millisecond || err != nil {
			t.Errorf("a lever took %v: %v", took, err)
		}
		if took, err := l.work(ctx, false, 2500); took < 7*time.Second || took > 10*time.Second || err != nil {
			t.Errorf("with a quarter of the turns, two more seconds took %v: %v", took, err)
		}
		stop()
		if time.Sleep(time.Second); l.long.Load() != 0 || !l.turns.TryAcquire(1) || !l.cores.TryAcquire(2) {
			t.Error("something was not given back")
		}
	})
}

func TestAnOldReplayStandsAsideForLeversButStillEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := twoCores()
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			for ctx.Err() == nil {
				_, _ = l.work(ctx, false, 400)
			}
		}()
		if took, _ := l.work(ctx, false, 11_000); took < 18*time.Second || took > 22*time.Second {
			t.Errorf("ten seconds, and one more at a tenth of the pace, took %v", took)
		}
		stop()
		time.Sleep(time.Second)
	})
}

func TestOneLongReplayTooManyIsRefusedAndShorterOnesStillEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := twoCores()
		ctx, stop := context.WithCancel(t.Context())
		for range maxLong {
			go func() { _, _ = l.work(ctx, false, math.MaxInt) }()
		}
		time.Sleep(maxLong * quickTime)
		if _, err := l.work(ctx, false, 5000); !errors.Is(err, ErrBusy) {
			t.Errorf("got %v", err)
		}
		if _, err := l.work(ctx, false, 2000); err != nil {
			t.Error(err)
		}
		stop()
		time.Sleep(time.Second)
	})
}

func TestLinkHoldersLeaveACoreForUsers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := twoCores()
		for range 5 {
			go func() { _, _ = l.work(t.Context(), true, 400) }()
		}
		synctest.Wait()
		if took, _ := l.work(t.Context(), false, 50); took != 50*time.Millisecond {
			t.Errorf("a lever took %v", took)
		}
		time.Sleep(time.Minute)
	})
}

func TestTheHoldersOfManyLinksCannotFillTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := held(t)
		for i := range maxRunning {
			job := fleetOf(i)
			job.Allowance = NewAllowance(time.Minute, time.Minute)
			go func() { _, _ = r.Report(t.Context(), job) }()
		}
		if r.underWay() != maxOfGuests {
			t.Errorf("%d are under way", r.underWay())
		}
	})
}

func TestALinkPaysNothingForWaitingOnABusyServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, release := held(t)
		time.AfterFunc(2*time.Minute, release)
		allowance := NewAllowance(time.Minute, 0)
		for hosts := range 2 {
			job := fleetOf(1 + hosts)
			job.Allowance = allowance
			if _, err := r.Report(t.Context(), job); err != nil {
				t.Error(err)
			}
		}
	})
}

// endless would replay for hours: its replicas pass their memory limit every other minute, for five years.
func endless(replicas string) Job {
	return Job{Book: fleetOf(1000).Book.With(
		planner.NewTable(planner.SettingsTable, []string{"name", "value"}, []string{"horizon", "1825d"}),
		planner.NewTable(planner.Curves, []string{"curve", "time", "value", "repeat"}, []string{"leak", "0", "0.5", "2m"}, []string{"leak", "1m", "2", ""}),
		planner.NewTable(planner.Workloads, []string{"name", "replicas", "memory_mib", "memory_curve", "memory_limit"}, []string{"leaky", replicas, "10", "leak", "yes"}))}
}

func TestAReplayThatOutgrowsTheMemoryIsStopped(t *testing.T) {
	r := New(0)
	r.memory.limit = 200 << 20
	if _, err := r.Report(t.Context(), endless("20000")); !IsTooLarge(err) {
		t.Errorf("got %v", err)
	}
	if _, err := r.Report(t.Context(), fleetOf(3)); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}

func TestSoIsAQuestionsReplay(t *testing.T) {
	r := New(0)
	r.memory.limit = 200 << 20
	plan, err := r.Plan(endless("20000").Book)
	if err == nil {
		err = r.WithinMemory(t.Context(), func(ctx context.Context) error {
			_, err := sim.Replay(ctx, plan, sim.Options{})
			return err
		})
	}
	if !IsTooLarge(err) || len(r.background) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestAReplayThatCouldNotEvenStartIsRefused(t *testing.T) {
	r := New(0)
	r.memory.limit = 200 << 20
	if _, err := r.Report(t.Context(), endless("5000000")); !IsTooLarge(err) {
		t.Errorf("got %v", err)
	}
}

func TestAnEndlessReplayGivesFiguresSoFarAndEndsWithItsRunner(t *testing.T) {
	r := New(0)
	for evicted := false; !evicted; {
		_, err := r.Poll(t.Context(), endless("2000"), "asker", 10*time.Millisecond)
		pending, ok := errors.AsType[Pending](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		evicted = pending.Interim != nil && pending.Interim.Evictions >= 2000
	}
	r.Close()
	if _, err := r.Report(t.Context(), endless("2000")); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}
