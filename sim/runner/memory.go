package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// memory keeps replays within the process's memory limit. Large ones wait until there is room for
// what they start with, and if the heap fills all the same, the largest is stopped.
type memory struct {
	limit int64
	room  *semaphore.Weighted

	relieving sync.Mutex
}

const (
	// So little needs no room set aside, so that the levers of a small plan never wait for a large one.
	smallBytes = 16 << 20
	watchEvery = 100 * time.Millisecond
)

func newMemory() memory {
	limit := debug.SetMemoryLimit(-1)
	return memory{limit: limit, room: semaphore.NewWeighted(usable(limit))}
}

// usable leaves space for garbage, and for the copy that a growing list makes of itself.
func usable(limit int64) int64 { return limit / 5 * 2 }

func liveHeap() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// bytesOf estimates what a replay holds, apart from its plan.
func bytesOf(so *sim.Interim) int64 {
	return 140*int64(so.Plan.Replicas) + 700*int64(len(so.Plan.Workloads)) + 2000*int64(so.Plan.Hosts) + 140*int64(so.Evictions+so.Moves)
}

const tooLargeWords = "the replay needs more memory than this server can give it"

// IsTooLarge reports whether a replay was stopped for its memory. It goes by the words, since a queue keeps only those.
func IsTooLarge(err error) bool { return err != nil && strings.Contains(err.Error(), tooLargeWords) }

func (m *memory) tooLarge() error {
	return planner.Problems{{Message: fmt.Sprintf(tooLargeWords+", of its %s; try a shorter horizon, fewer replicas or a larger machine",
		report.Amount(planner.Memory, float64(m.limit>>20)))}}
}

// setAside waits until a replay has room. One that must wait gives up its core first.
func (m *memory) setAside(p *place, bytes int64) (release func(), err error) {
	switch {
	case bytes <= smallBytes:
		return func() {}, nil
	case bytes > usable(m.limit):
		return nil, m.tooLarge()
	}
	for !m.room.TryAcquire(bytes) { // not a queue, in which one that must wait would hold up those that fit
		p.leaveCore(true)
		select {
		case <-p.ctx.Done():
			return nil, p.ctx.Err()
		case <-time.After(watchEvery):
		}
	}
	p.pace()
	return func() { m.room.Release(bytes) }, nil
}

func (m *memory) isFull() bool { return liveHeap() > usable(m.limit) }

// watchMemory lasts as long as a replay.
func (r *Runner) watchMemory(ctx context.Context) {
	ticks := time.NewTicker(watchEvery)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
			if r.memory.isFull() && r.memory.relieving.TryLock() {
				r.relieve()
				r.memory.relieving.Unlock()
			}
		}
	}
}

// relieve drops the results that no page is using and, if that is not enough, stops the largest
// replay. The heap is measured by a collection, so each step ends with one.
func (r *Runner) relieve() {
	r.mu.Lock()
	r.results.dropUnusedFor(leaseTime)
	r.mu.Unlock()
	if runtime.GC(); !r.memory.isFull() {
		return
	}
	largest := r.likelyLargest()
	if largest == nil {
		time.Sleep(time.Second) // the memory is not a replay's, so collecting again at once would not help
		return
	}
	largest.stop(r.memory.tooLarge())
	<-largest.done
	runtime.GC()
}

// likelyLargest is the replay whose estimate would explain a full heap. Failing that it is the oldest
// background work, whose size is unknown, or else the largest replay that is not both small and new.
func (r *Runner) likelyLargest() (largest *replay) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var most int64
	for _, run := range r.running {
		if so := run.interim.Load(); so != nil && bytesOf(so) > most && (bytesOf(so) > smallBytes || time.Since(run.began) > leaseTime) {
			largest, most = run, bytesOf(so)
		}
	}
	if most < usable(r.memory.limit)/4 && len(r.background) > 0 {
		return r.background[0]
	}
	return largest
}

// WithinMemory runs background work, such as a question's replay, and stops it if it fills the heap.
func (r *Runner) WithinMemory(ctx context.Context, work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	run := &replay{stop: stop, done: make(chan struct{})}
	r.mu.Lock()
	r.background = append(r.background, run)
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.background = slices.DeleteFunc(r.background, func(other *replay) bool { return other == run })
		stop(nil)
		close(run.done)
	}()
	go r.watchMemory(ctx)
	err := work(ctx)
	if errors.Is(err, context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}
