package runner

import "time"

// Of each period, work that yields keeps this much however busy the levers are, so that it ends some day.
const (
	yieldPeriod = 250 * time.Millisecond
	yieldKeeps  = 25 * time.Millisecond
	// A replay that has taken this long is no lever's, and gets only its share.
	yieldFor = 30 * time.Second
)

// Yield holds up background work while somebody waits for a replay.
func (r *Runner) Yield() { yieldWhile(r.isAwaited) }

func yieldWhile(isWanted func() bool) {
	for isWanted() && time.Duration(time.Now().UnixNano())%yieldPeriod >= yieldKeeps {
		time.Sleep(2 * time.Millisecond)
	}
}

func (r *Runner) isAwaited() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, run := range r.running {
		if time.Since(run.began) < yieldFor {
			return true
		}
	}
	return false
}
