package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	userCount    = 50
	restlessOnes = 10 // of the readers, who move the link's levers without a pause
)

// load puts one server of the demo through a busy day, and then through the worst of one.
func (b *bench) load(length time.Duration) {
	t := b.table("Load", "while", "what happened", "check")
	s := b.site("demo")
	s.env = []string{"GOMEMLIMIT=2GiB"}
	defer s.close()
	team := sync.OnceValue(func() (users []*visitor) {
		for i := range userCount {
			var invitation strings.Builder
			s.start()
			b.execute(&invitation, b.planner, "user", "--db", s.db, "invite")
			users = append(users, s.join(strings.TrimSpace(invitation.String()), fmt.Sprint("user", i)))
			users[i].fragments = true
		}
		return users
	})
	day := sync.OnceValue(func() *busyDay { return s.busyDay(team(), length) })
	step := func(name, wanted string, do func() (string, bool)) {
		t.row(name, func() []string {
			happened, met := do()
			b.failed = b.failed || !met
			return []string{happened, against(wanted, met)}
		})
	}
	step(fmt.Sprintf("for %v, %d users move a lever every 2 to 6 s", length, userCount), "no errors", func() (string, bool) {
		return day().moves.String(), day().moves.isClean() && day().moves.refused == 0
	})
	step(fmt.Sprintf("and %d link holders open a page every 1 to 3 s", readerCount), "no errors", func() (string, bool) {
		return day().reads.String(), day().reads.isClean() && day().reads.refused == 0
	})
	step(fmt.Sprintf("and %d more move its levers without a pause", restlessOnes), "no errors, and bounded", func() (string, bool) {
		return day().guestMoves.String(), day().guestMoves.isClean() && day().guestMoves.refused > 0
	})
	step("and one sweep of 25 replays follows another", "no errors", func() (string, bool) { return day().sweeps.String(), day().sweeps.isClean() })
	step("and the server's memory is read every second", "level", func() (string, bool) {
		var peaks []int64
		var words []string
		for fifth := range 5 {
			samples := day().memory
			peaks = append(peaks, slices.Max(samples[fifth*len(samples)/5:(fifth+1)*len(samples)/5]))
			words = append(words, mebibytes(peaks[fifth]))
		}
		return "at most " + strings.Join(words, ", ") + " in each fifth of the time", peaks[4] <= peaks[2]+peaks[2]/10
	})
	step("200 replays are asked for at once", "a 429, and then the answer", func() (string, bool) { return s.overload(team()) })
	step("four endless replays run", "levers take under three times as long, and cancelling works", func() (string, bool) { return s.besideEndless(team()[0]) })
	step("a replay outgrows a limit of 2 GiB", "it is refused, and the server stays up", func() (string, bool) {
		return s.outgrow(func(plan string) reply { return s.verdict(s.ctx, s.owner(), plan) })
	})
	step("a question's replay does", "it fails, and the server stays up", func() (string, bool) {
		return s.outgrow(func(plan string) reply {
			return s.owner().ask(s.ctx, plan, question{name: "sweep", options: url.Values{"vary": {"pools/default/cpu_ratio=1,2"}}})
		})
	})
	step("SIGTERM comes during a short replay and an endless one", "both are answered", s.shutDown)
	step("the log is read", "no errors", func() (string, bool) {
		s.start()
		log := string(must(os.ReadFile(s.log)))
		faults := strings.Count(log, `"level":"ERROR"`)
		return fmt.Sprintf("%d lines, %d of them errors", strings.Count(log, "\n"), faults), faults == 0
	})
}

// tally counts how requests of one kind ended.
type tally struct {
	sync.Mutex
	times   []time.Duration
	refused int // politely
	faults  []error
}

func (t *tally) isClean() bool { return len(t.faults) == 0 && len(t.times) > 0 }

func (t *tally) String() string {
	text := fmt.Sprintf("%d answered", len(t.times))
	if len(t.times) > 0 {
		text += fmt.Sprintf(", in %s (median) and %s (95 in 100)", span(percentile(t.times, 50)), span(percentile(t.times, 95)))
	}
	text += fmt.Sprintf("; %d got a 429; %d failed", t.refused, len(t.faults))
	if len(t.faults) > 0 {
		text += fmt.Sprintf(", first with %.200q", t.faults[0])
	}
	return text
}

// follow asks as the page's script does: again while the answer is pending, and after the wait that a 429 names.
func (t *tally) follow(ctx context.Context, ask func() reply) {
	for began := time.Now(); ctx.Err() == nil; {
		r := ask()
		wait, polite := r.retryAfter()
		t.Lock()
		done := true
		switch {
		case ctx.Err() != nil:
		case r.status == http.StatusTooManyRequests && polite:
			t.refused, done = t.refused+1, false
		case r.fault() != nil:
			t.faults = append(t.faults, r.fault())
		case r.pending():
			done = false
		default:
			t.times = append(t.times, time.Since(began))
		}
		if t.Unlock(); done {
			return
		}
		rest(ctx, wait, wait+wait/2)
	}
}

func rest(ctx context.Context, least, most time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(least + rand.N(most-least+1)):
	}
}

func anyRatio() string { return fmt.Sprintf("pools/games/cpu_ratio=%.6f", 1.1+0.4*rand.Float64()) }

func anyTab() string { return "/" + readersTabs[rand.IntN(len(readersTabs))] }

// move follows one move of a lever, to a value that is not kept.
func (t *tally) move(ctx context.Context, v *visitor, base string) {
	path := base + anyTab() + "?set=" + anyRatio()
	t.follow(ctx, func() reply { return v.send(ctx, http.MethodGet, path, "", nil) })
}

type busyDay struct {
	moves, reads, guestMoves, sweeps tally
	memory                           []int64
}

func (s *site) busyDay(team []*visitor, length time.Duration) *busyDay {
	link, day := s.share(), &busyDay{}
	ctx, stop := context.WithTimeout(s.ctx, length)
	defer stop()
	var everyone sync.WaitGroup
	keep := func(least, most time.Duration, doing func()) {
		everyone.Go(func() {
			for rest(ctx, 0, most); ctx.Err() == nil; rest(ctx, least, most) {
				doing()
			}
		})
	}
	for _, user := range team {
		keep(2*time.Second, 6*time.Second, func() { day.moves.move(ctx, user, s.plan) })
	}
	for range readerCount {
		reader := s.visitor()
		keep(time.Second, 3*time.Second, func() {
			path := link + anyTab()
			day.reads.follow(ctx, func() reply { return reader.get(path) })
		})
	}
	for range restlessOnes {
		reader := s.visitor()
		keep(0, 0, func() { day.guestMoves.move(ctx, reader, link) })
	}
	keep(0, time.Second, func() {
		day.sweeps.follow(ctx, func() reply {
			return s.owner().ask(ctx, s.plan, question{name: "sweep", options: sweepOf25("games")}, anyRatio())
		})
	})
	for ; ctx.Err() == nil; rest(ctx, time.Second, time.Second) {
		day.memory = append(day.memory, s.memory("VmRSS"))
	}
	everyone.Wait()
	return day
}

func (s *site) verdict(ctx context.Context, v *visitor, plan string, changes ...string) reply {
	return v.callUntil(ctx, http.MethodPost, plan+"/verdict", asJSON(map[string][]string{"changes": append([]string{}, changes...)}))
}

func (s *site) overload(team []*visitor) (string, bool) {
	const calls = 200
	var t tally
	var all sync.WaitGroup
	for i := range calls {
		change := anyRatio()
		all.Go(func() { t.follow(s.ctx, func() reply { return s.verdict(s.ctx, team[i%len(team)], s.plan, change) }) })
	}
	all.Wait()
	return t.String(), t.isClean() && len(t.times) == calls && t.refused > 0
}

// endless starts a replay that takes hours and little memory. Its answer comes once the context ends.
func (s *site) endless(ctx context.Context, plan string, variant int) <-chan reply {
	answer := make(chan reply, 1)
	go func() {
		answer <- s.verdict(ctx, s.owner(), plan, "workloads/leaky/memory_limit=no", fmt.Sprint("workloads/leaky/replicas+=", variant))
	}()
	return answer
}

const replaysRunning = "headroom_replays_running"

func (s *site) besideEndless(user *visitor) (string, bool) {
	s.start()
	plan := s.add("crash-loop 1000")
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	var alone, moves tally
	for range 40 {
		alone.move(ctx, user, s.plan)
	}
	for variant := range 4 {
		s.endless(ctx, plan, variant)
	}
	rest(ctx, 12*time.Second, 12*time.Second) // until the server takes them for old
	for range 40 {
		moves.move(ctx, user, s.plan)
	}
	running := s.metric(replaysRunning)
	const cancelled = `headroom_replays_ended_total{outcome="cancelled"}`
	all, began := s.metric(cancelled)+4, time.Now()
	cancel()
	for s.metric(cancelled) < all && time.Since(began) < s.timeLimit() {
		rest(s.ctx, time.Millisecond, time.Millisecond)
	}
	return fmt.Sprintf("lever moves: %s; without them the median is %s. The four stopped %s after their callers left", &moves, span(percentile(alone.times, 50)), span(time.Since(began))),
		running == 4 && moves.isClean() && percentile(moves.times, 50) < 3*percentile(alone.times, 50) && s.metric(cancelled) == all
}

func (s *site) outgrow(replay func(plan string) reply) (string, bool) {
	var r reply
	s.start()
	plan := s.add("crash-loop 1000")
	peak := s.peakDuring(func() { r = replay(plan) })
	return fmt.Sprintf("stopped after %s, with at most %s held", span(r.took), peak),
		strings.Contains(string(r.body), "more memory") && s.verdict(s.ctx, s.owner(), s.plan, anyRatio()).fault() == nil
}

func (s *site) shutDown() (string, bool) {
	s.start()
	long := s.endless(s.ctx, s.add("crash-loop 1000"), 0)
	plan, short := s.add("colocated 200"), make(chan reply, 1)
	go func() { short <- s.verdict(s.ctx, s.owner(), plan) }()
	for s.metric(replaysRunning) < 2 && len(short) == 0 {
		rest(s.ctx, time.Millisecond, time.Millisecond)
	}
	began := time.Now()
	ended := s.stop()
	first, second := <-short, <-long
	_, polite := second.retryAfter()
	return fmt.Sprintf("a %d and a %d; the process ended after %s, with %v", first.status, second.status, span(time.Since(began)), s.process.ProcessState),
		errors.Join(ended, first.fault()) == nil && second.status == http.StatusServiceUnavailable && polite
}
