package runner

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrOverBudget refuses a replay because its allowance is used up for now.
var ErrOverBudget = errors.New("the allowance for replays is used up")

// Allowance bounds the work that people without an account can cause. Its replays run one at a
// time, and each is paid for with the time that it took.
type Allowance struct {
	most    time.Duration // that can be saved up
	perHour time.Duration
	turn    *semaphore.Weighted
	waiting atomic.Int32

	// Only the holder of the turn touches these.
	left    time.Duration
	counted time.Time
}

const (
	maxWaitingOnAllowance = 8
	// A replay is paid for when it ends, so one that went on for hours would escape.
	longestOnAllowance = 5 * time.Minute
)

// NewAllowance makes one that starts full.
func NewAllowance(most, perHour time.Duration) *Allowance {
	return &Allowance{most: most, perHour: perHour, turn: semaphore.NewWeighted(1), left: most, counted: time.Now()}
}

// admit waits for the allowance's turn. The caller must pay when its replay ends, but not
// for the time that it waited for a core.
func (a *Allowance) admit(ctx context.Context) (pay func(waited time.Duration), err error) {
	defer a.waiting.Add(-1)
	if a.waiting.Add(1) > maxWaitingOnAllowance {
		return nil, ErrBusy
	}
	if err := a.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	began := time.Now()
	a.left, a.counted = min(a.most, a.left+time.Duration(began.Sub(a.counted).Hours()*float64(a.perHour))), began
	if a.left <= 0 {
		a.turn.Release(1)
		return nil, ErrOverBudget
	}
	return func(waited time.Duration) {
		a.left -= time.Since(began) - waited
		a.turn.Release(1)
	}, nil
}
