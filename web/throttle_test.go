package web

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"headroom/store"
)

func trusting(cidr string) func(*Config) {
	return func(c *Config) {
		_, network, err := net.ParseCIDR(cidr)
		c.TrustedProxies = append(c.TrustedProxies, must(network, err))
	}
}

func (s *site) guessFrom(forwardedFor, name, password string) reply {
	s.t.Helper()
	b := s.stranger()
	request := b.request(post, "/signin", "application/x-www-form-urlencoded", strings.NewReader(credentials(name, password).Encode()))
	request.Header.Set("X-Forwarded-For", forwardedFor)
	return b.do(request)
}

func TestGuessesAreCountedByAddress(t *testing.T) {
	for name, c := range map[string]struct {
		proxy        string
		forwardedFor string // of guess %d
		last         int
	}{
		"the header is ignored without a named proxy": {"", "192.0.2.%d", http.StatusTooManyRequests},
		"the header is ignored from another peer":     {"10.0.0.0/8", "192.0.2.%d", http.StatusTooManyRequests},
		"the named proxy tells clients apart":         {"127.0.0.1/32", "192.0.2.%d", http.StatusUnauthorized},
		"what a client wrote itself is ignored":       {"127.0.0.1/32", "192.0.2.%d, 198.51.100.1", http.StatusTooManyRequests},
		"a private client is no proxy":                {"127.0.0.1/32", "192.0.2.%d, 10.0.0.1", http.StatusTooManyRequests},
		"an IPv6 network is one address":              {"127.0.0.1/32", "2001:db8::%d", http.StatusTooManyRequests},
	} {
		t.Run(name, func(t *testing.T) {
			var configure []func(*Config)
			if c.proxy != "" {
				configure = append(configure, trusting(c.proxy))
			}
			s := newSite(t, configure...)
			s.skipTime()
			for i := range guesses.atOnce {
				s.guessFrom(fmt.Sprintf(c.forwardedFor, i), fmt.Sprint("viewer-", i), "wrong").expect(http.StatusUnauthorized)
			}
			s.guessFrom(fmt.Sprintf(c.forwardedFor, 99), "viewer-99", "wrong").expect(c.last).keeps("[name=name]", "viewer-99")
		})
	}
}

func TestStrangersCannotLockAUserOut(t *testing.T) {
	s := newSite(t, trusting("127.0.0.1/32"))
	skip := s.skipTime()
	s.addUser("admin-1", store.Admin)
	for range 3 {
		for range 2 * guesses.atOnce {
			s.guessFrom("192.0.2.1", "admin-1", "wrong")
			s.guessFrom("192.0.2.2", "admin-1", "wrong")
		}
		s.guessFrom("192.0.2.1", "admin-1", testPassword).expect(http.StatusTooManyRequests)
		for range 2 * guesses.atOnce { // right guesses cost nothing
			s.guessFrom("198.51.100.1", "admin-1", testPassword).expect(http.StatusSeeOther)
		}
		skip(time.Minute)
	}
}

func TestEachFurtherAddressGetsFewGuessesAtAName(t *testing.T) {
	s := newSite(t, trusting("127.0.0.1/32"))
	s.skipTime()
	for range guesses.atOnce {
		s.guessFrom("192.0.2.1", "admin-1", "wrong").expect(http.StatusUnauthorized)
	}
	for range spareGuesses.atOnce {
		s.guessFrom("192.0.2.2", "ADMIN-1", "wrong").expect(http.StatusUnauthorized)
	}
	s.guessFrom("192.0.2.2", "Admin-1", "wrong").expect(http.StatusTooManyRequests)
	s.guessFrom("192.0.2.2", "viewer-1", "wrong").expect(http.StatusUnauthorized)
}

func TestAKnownBrowserHasGuessesOfItsOwn(t *testing.T) {
	s := newSite(t) // everyone has one address, as behind a proxy that was not named
	s.skipTime()
	admin, viewer := s.signedIn("admin-1", store.Admin), s.signedIn("viewer-1", store.Viewer)
	admin.post("/signout", nil).leadsTo("/signin")
	for range guesses.atOnce {
		s.stranger().tryPassword("admin-1", "wrong").expect(http.StatusUnauthorized)
	}
	viewer.tryPassword("admin-1", testPassword).expect(http.StatusTooManyRequests) // it is known for another name
	forger := s.stranger()
	forger.client.Jar.SetCookies(s.BaseURL, []*http.Cookie{{Name: browserCookie, Value: browserMark("")}})
	forger.tryPassword("nobody", "wrong").expect(http.StatusTooManyRequests)

	admin.tryPassword("admin-1", testPassword).leadsTo("/")
	for range guesses.atOnce {
		admin.tryPassword("admin-1", "wrong").expect(http.StatusUnauthorized)
	}
	admin.tryPassword("admin-1", testPassword).expect(http.StatusTooManyRequests)
	viewer.tryPassword("viewer-1", testPassword).leadsTo("/")
}
