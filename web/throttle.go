package web

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// throttle limits guesses at passwords, by name and by address.
type throttle struct {
	mu       sync.Mutex
	limiters *simplelru.LRU[string, *rate.Limiter]
}

const (
	guessesAtOnce = 10
	guessInterval = 30 * time.Second
)

func newThrottle() *throttle {
	limiters, _ := simplelru.NewLRU[string, *rate.Limiter](100_000, nil) // fails only for a size below 1
	return &throttle{limiters: limiters}
}

// guess takes one guess from each key, if all have one. A right guess is given back through refund.
func (t *throttle) guess(keys ...string) (refund func(), allowed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	var taken []*rate.Reservation
	refund = func() {
		for _, r := range taken {
			r.CancelAt(now)
		}
	}
	for _, key := range keys {
		limiter, ok := t.limiters.Get(key)
		if !ok {
			limiter = rate.NewLimiter(rate.Every(guessInterval), guessesAtOnce)
			t.limiters.Add(key, limiter)
		}
		if taken = append(taken, limiter.ReserveN(now, 1)); taken[len(taken)-1].DelayFrom(now) > 0 {
			refund()
			return nil, false
		}
	}
	return refund, true
}
