package web

import (
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"headroom/views"
)

// throttle limits wrong guesses at passwords, by address and by name.
type throttle struct {
	mu       sync.Mutex
	limiters *simplelru.LRU[guesser, *rate.Limiter]
}

// guesser is whose guesses are counted together: an address's, a name's, an address's at one name, or
// those of the browsers in which a name has signed in.
type guesser struct {
	address, name string
	known         bool
}

// quota is how many guesses can be made at once, and how long one takes to come back.
type quota struct {
	atOnce   int
	interval time.Duration
}

var (
	guesses = quota{10, 30 * time.Second}
	// Anyone can use up a name's guesses. Each address then has these few at that name, which nobody
	// elsewhere can take, so a stranger cannot lock its owner out.
	spareGuesses = quota{3, 10 * time.Minute}
)

func newThrottle() *throttle {
	limiters, _ := simplelru.NewLRU[guesser, *rate.Limiter](100_000, nil) // fails only for a size below 1
	return &throttle{limiters: limiters}
}

// guess counts one guess, if it is allowed. A right guess is given back through refund.
//
// A browser that is known for the name has guesses of its own. Strangers cannot use those up, even
// where they share its address, as behind an office's gateway or a proxy that was not named.
func (t *throttle) guess(now time.Time, address, name string, known bool) (refund func(), allowed bool) {
	address, name = networkOf(address), strings.ToLower(shortened(name, views.MaxNameLength))
	t.mu.Lock()
	defer t.mu.Unlock()
	if known {
		if own := t.take(now, guesser{name: name, known: true}, guesses); own != nil {
			return func() { own.CancelAt(now) }, true
		}
		return nil, false
	}
	byAddress := t.take(now, guesser{address: address}, guesses)
	if byAddress == nil {
		return nil, false
	}
	byName := t.take(now, guesser{name: name}, guesses)
	if byName == nil {
		byName = t.take(now, guesser{address: address, name: name}, spareGuesses)
	}
	if byName == nil {
		byAddress.CancelAt(now)
		return nil, false
	}
	return func() {
		byAddress.CancelAt(now)
		byName.CancelAt(now)
	}, true
}

// take returns nil if the guesser has no guess left.
func (t *throttle) take(now time.Time, who guesser, q quota) *rate.Reservation {
	limiter, ok := t.limiters.Get(who)
	if !ok {
		limiter = rate.NewLimiter(rate.Every(q.interval), q.atOnce)
		t.limiters.Add(who, limiter)
	}
	if limiter.TokensAt(now) < 1 {
		return nil
	}
	return limiter.ReserveN(now, 1)
}

// networkOf counts an IPv6 /64 as one address, because one machine may use any address in it.
func networkOf(address string) string {
	if ip, err := netip.ParseAddr(address); err == nil && ip.Unmap().Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return address
}
