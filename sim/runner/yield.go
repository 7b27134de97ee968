package runner

import "time"

// Of each period, work that yields keeps this much however busy the levers are, so that it ends some day.
const (
	yieldPeriod = 250 * time.Millisecond
	yieldKeeps  = 25 * time.Millisecond
)

// Yield holds up background work while somebody waits for a replay.
func (r *Runner) Yield() {
	for r.Stats().Running > 0 && time.Duration(time.Now().UnixNano())%yieldPeriod >= yieldKeeps {
		time.Sleep(2 * time.Millisecond)
	}
}
