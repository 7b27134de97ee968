package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"headroom/planner"
	"headroom/planner/demo"
	"headroom/sim/report"
)

func fleetOf(hosts int) Job {
	return Job{Book: planner.NewBook(planner.NewTable(planner.Hosts, []string{"name", "count", "cpu_millicore", "memory_mib"}, []string{"h", fmt.Sprint(hosts), "1000", "1024"}))}
}

// held returns a runner whose replays wait for a core until release is called.
func held(t *testing.T) (r *Runner, release func()) {
	r = New(1 << 30)
	taken := int64(0)
	for r.cores.TryAcquire(1) {
		taken++
	}
	release = sync.OnceFunc(func() { r.cores.Release(taken) })
	t.Cleanup(release)
	return r, release
}

func (r *Runner) underWay() int {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.running)
}

func TestManyAskersShareOneReplay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, release := held(t)
		reports := make([]*report.Report, 20)
		for i := range reports {
			go func() { reports[i], _ = r.Report(t.Context(), fleetOf(3)) }()
		}
		synctest.Wait()
		release()
		synctest.Wait()
		again, _ := r.Report(t.Context(), fleetOf(3))
		for _, got := range reports {
			if got != again || got.Summary.Hosts != 3 || r.Started() != 1 {
				t.Fatalf("got %+v after %d replays", got, r.Started())
			}
		}
	})
}

func TestAReplayStopsOnlyWhenItsLastAskerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := held(t)
		var leave []context.CancelFunc
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			leave = append(leave, cancel)
			go func() { _, _ = r.Report(ctx, fleetOf(1)) }()
		}
		for i, want := range []int{1, 0} {
			synctest.Wait()
			if leave[i](); r.underWay() != want {
				t.Errorf("%d under way after %d left, want %d", r.underWay(), i+1, want)
			}
		}
	})
}

func TestAPolledReplayLastsUntilItsAskerMovesOnOrStopsPolling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := held(t)
		poll := func(hosts int) {
			if _, err := r.Poll(t.Context(), fleetOf(hosts), "asker", time.Second); !errors.As(err, &Pending{}) {
				t.Fatalf("got %v", err)
			}
		}
		for range 10 {
			poll(1)
			time.Sleep(leaseTime / 2)
		}
		if r.Started() != 1 {
			t.Errorf("polling started %d replays", r.Started())
		}
		if poll(2); r.underWay() != 1 {
			t.Error("the earlier replay outlived a newer one")
		}
		if time.Sleep(leaseTime + time.Second); r.underWay() != 0 {
			t.Error("a replay that nobody polls went on")
		}
		poll(3)
		if r.Cancel("asker"); r.underWay() != 0 {
			t.Error("a cancelled replay went on")
		}
	})
}

func TestTooManyWaitingReplaysAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _ := held(t)
		for i := range maxRunning {
			go func() { _, _ = r.Report(t.Context(), fleetOf(i)) }()
		}
		synctest.Wait()
		if _, err := r.Report(t.Context(), fleetOf(1000)); !errors.Is(err, ErrBusy) {
			t.Errorf("got %v", err)
		}
	})
}

func TestOldResultsGoWhenTheBudgetIsFull(t *testing.T) {
	r := New(0)
	for _, hosts := range []int{1, 2, 3, 4, 5, 6, 2, 3, 4, 5, 6, 1} {
		if _, err := r.Report(t.Context(), fleetOf(hosts)); err != nil {
			t.Fatal(err)
		}
	}
	if r.Started() != 7 {
		t.Errorf("%d replays, want 7: the newest five results stay, and no others", r.Started())
	}
}

func TestTheBudgetCountsATableOnceAndAChangedOneAgain(t *testing.T) {
	r, job := New(1<<30), Job{Book: demo.Book()}
	grows := func(change string) int {
		before := r.Stats().KeptBytes
		job.Changes, _ = planner.ParseChanges([]string{change})
		if _, err := r.Report(t.Context(), job); err != nil {
			t.Fatal(err)
		}
		return r.Stats().KeptBytes - before
	}
	first, sharing, own := grows("pools/gpu/cpu_ratio=2"), grows("pools/gpu/cpu_ratio=3"), grows("curves/evening/value*=1.0001")
	if curves := job.Book.Table(planner.Curves).Size(); first < sharing+curves || own < sharing+curves {
		t.Errorf("with curves of %d bytes, results cost %d, %d and %d", curves, first, sharing, own)
	}
}

func TestAJobThatMustFinishOutlastsItsAsker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, release := held(t)
		job := fleetOf(1)
		job.Finish = true
		gone, leave := context.WithCancel(t.Context())
		leave()
		if _, _ = r.Report(gone, job); r.underWay() != 1 {
			t.Error("the replay was stopped")
		}
		release()
		synctest.Wait()
	})
}

func TestABadPlanGivesItsProblems(t *testing.T) {
	if _, err := New(0).Report(t.Context(), fleetOf(-1)); !errors.As(err, &planner.Problems{}) {
		t.Errorf("got %v", err)
	}
}

func TestAnAllowanceRunsOneAtATimeRunsOutAndRefills(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := NewAllowance(time.Minute, 6*time.Minute)
		pay, _ := a.admit(t.Context())
		second := make(chan error, 1)
		go func() { _, err := a.admit(t.Context()); second <- err }()
		if time.Sleep(2 * time.Minute); len(second) != 0 {
			t.Fatal("two replays were admitted at once")
		}
		if pay(0); !errors.Is(<-second, ErrOverBudget) {
			t.Error("a replay was admitted after two minutes were spent of one")
		}
		time.Sleep(9 * time.Minute) // with the two that passed, enough to earn the minute back
		if _, err := a.admit(t.Context()); err != nil {
			t.Errorf("after a rest: %v", err)
		}
	})
}
