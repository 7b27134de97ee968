package runner

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// A replay starts on a core of its own. If it is still going after quickTime it gives that up and
// becomes long, and long replays take turns on the cores but one. So a lever never waits for one.
const (
	quickTime = 500 * time.Millisecond
	turnTime  = 250 * time.Millisecond
	maxLong   = 16
	// With that many it keeps its core this long, and is then refused. On a starved machine every
	// replay is slow, and refusing each after quickTime would throw all the work away.
	crowdedTime = 3 * time.Second
	// One replay can keep every core busy, so after this long it also stands aside for those that are starting.
	oldTime = 10 * time.Second
	// Link holders' replays, of all links together. They start on at most half the cores.
	maxOfGuests = 12
)

type lanes struct {
	cores, guestCores, turns *semaphore.Weighted
	long, awaitingTurn       atomic.Int32
	// The replays that have a core of their own, and how many of them an old one stands aside for.
	onCores atomic.Int64
	crowd   int64
}

func newLanes() lanes {
	cores := int64(max(2, runtime.GOMAXPROCS(0)))
	return lanes{crowd: cores / 2, cores: semaphore.NewWeighted(cores), guestCores: semaphore.NewWeighted(cores / 2), turns: semaphore.NewWeighted(cores - 1)}
}

// place is where one replay stands in the lanes.
type place struct {
	*lanes
	ctx       context.Context
	began     time.Time
	timers    [2]*time.Timer
	leaveCore func(goesOn bool) // only the first call counts
	isLong    atomic.Bool

	mu        sync.Mutex // progress is reported from several goroutines while requests are played
	turnSince time.Time  // zero without a turn
}

// enter waits for a core. The replay must call pace now and then, and leave when it ends.
func (l *lanes) enter(ctx context.Context, stop context.CancelCauseFunc, guest bool) (*place, error) {
	var guests int64
	if guest {
		guests = 1
		if err := l.guestCores.Acquire(ctx, guests); err != nil {
			return nil, err
		}
	}
	if err := l.cores.Acquire(ctx, 1); err != nil {
		l.guestCores.Release(guests)
		return nil, err
	}
	p := &place{lanes: l, ctx: ctx, began: time.Now()}
	l.onCores.Add(1)
	var once sync.Once
	p.leaveCore = func(goesOn bool) {
		once.Do(func() {
			if p.isLong.Store(goesOn); goesOn && l.long.Add(1) > maxLong {
				stop(ErrBusy)
			}
			l.onCores.Add(-1)
			l.cores.Release(1)
			l.guestCores.Release(guests)
		})
	}
	p.timers[0] = time.AfterFunc(quickTime, func() {
		if l.long.Load() < maxLong {
			p.leaveCore(true)
		}
	})
	p.timers[1] = time.AfterFunc(crowdedTime, func() { p.leaveCore(true) })
	return p, nil
}

// pace holds a long replay until it is its turn, or it is stopped.
func (p *place) pace() {
	if !p.isLong.Load() {
		return
	}
	yieldWhile(func() bool { return p.onCores.Load() >= p.crowd && time.Since(p.began) > oldTime })
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.turnSince.IsZero() && (p.awaitingTurn.Load() == 0 || time.Since(p.turnSince) < turnTime) {
		return
	}
	p.endTurn()
	p.awaitingTurn.Add(1)
	defer p.awaitingTurn.Add(-1)
	if p.turns.Acquire(p.ctx, 1) == nil {
		p.turnSince = time.Now()
	}
}

func (p *place) endTurn() {
	if !p.turnSince.IsZero() {
		p.turnSince = time.Time{}
		p.turns.Release(1)
	}
}

func (p *place) leave() {
	for _, timer := range p.timers {
		timer.Stop()
	}
	if p.leaveCore(false); p.isLong.Load() {
		p.long.Add(-1)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endTurn()
}
