package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// site is a server on loopback that holds one plan to be timed. It starts when it is first needed.
type site struct {
	*bench
	name  string
	env   []string
	start func()

	process   *exec.Cmd
	url, db   string
	log       string
	admin     *visitor
	plan      string // its path, such as /plans/2
	startedIn time.Duration
}

func (b *bench) site(plan string) *site {
	s := &site{bench: b, name: plan}
	s.start = sync.OnceFunc(s.open)
	return s
}

func (s *site) open() {
	dir := s.scratch("server " + s.name)
	check(os.Mkdir(dir, 0o700))
	s.db, s.log = dir+"/headroom.db", dir+"/log"
	began := time.Now()
	nextAddress := s.serve("127.0.0.1:0")
	s.startedIn, s.plan = time.Since(began), "/plans/1"
	if s.admin = s.join(nextAddress(), "owner"); s.name != "demo" {
		s.plan = s.add(s.name)
	}
}

// serve starts the process. It returns the way to the next address that it prints.
func (s *site) serve(address string) (next func() string) {
	log := must(os.OpenFile(s.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600))
	defer func() { check(log.Close()) }()
	process := exec.CommandContext(s.ctx, s.planner, "serve", "--addr", address, "--db", s.db)
	process.Env, process.Stderr = append(os.Environ(), s.env...), log
	printed := bufio.NewScanner(must(process.StdoutPipe()))
	check(process.Start())
	next = func() string {
		for printed.Scan() {
			if i := strings.Index(printed.Text(), "http://"); i >= 0 {
				return printed.Text()[i:]
			}
		}
		panic("the server ended: " + string(must(os.ReadFile(s.log))))
	}
	s.process = process
	s.url = next()
	return next
}

// restart makes the server forget its results.
func (s *site) restart() {
	check(s.stop())
	s.admin.client.CloseIdleConnections()
	s.serve(strings.TrimPrefix(s.url, "http://"))
}

func (s *site) owner() *visitor {
	s.start()
	return s.admin
}

// join accepts an invitation, and makes a token.
func (s *site) join(invitation, name string) *visitor {
	v := s.visitor()
	v.submit(strings.TrimPrefix(invitation, s.url), url.Values{"name": {name}, "password": {"a long enough password"}}).ok()
	v.csrf = v.get("/account").ok().find("[name=csrf]").AttrOr("value", "")
	v.token = v.submit("/account/tokens", url.Values{"name": {"bench"}}).ok().find("#secret").AttrOr("value", "")
	return v
}

// add imports a plan, and returns its path.
func (s *site) add(plan string) string {
	return fmt.Sprint("/plans/", decode[struct{ Plan int }](s.admin.upload(api+"/import", filesIn(s.input(plan)))).Plan)
}

// share makes a link to the plan, and returns its path.
func (s *site) share() string {
	link := decode[struct{ URL string }](s.owner().call(http.MethodPost, s.expand("…/links"), `{"name": "Shared"}`))
	return strings.TrimPrefix(link.URL, s.url)
}

// stop asks the server to end, and reports how it did.
func (s *site) stop() error {
	if s.process == nil || s.process.ProcessState != nil {
		return nil
	}
	_ = s.process.Process.Signal(syscall.SIGTERM) // Wait tells if it had ended already
	return s.process.Wait()
}

func (s *site) close() {
	if err := s.stop(); err != nil && s.ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "bench: the server of %s: %v\n", s.name, err)
		s.failed = true
	}
}

func (s *site) memory(field string) int64 {
	return procBytes(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid), field)
}

// peakDuring is the most that the server held during some work, with all that it kept from before.
func (s *site) peakDuring(work func()) string {
	s.start()
	resetPeak(s.process.Process.Pid)
	work()
	return mebibytes(s.memory("VmHWM"))
}

// metric adds up the series that start with a name, and perhaps labels.
func (s *site) metric(prefix string) (sum float64) {
	for line := range strings.Lines(string(s.owner().send(s.ctx, http.MethodGet, "/metrics", "", nil).ok().body)) {
		if strings.HasPrefix(line, prefix) {
			var value float64
			must(fmt.Sscan(line[strings.LastIndex(line, " "):], &value))
			sum += value
		}
	}
	return sum
}

const replaysStarted = "headroom_replays_started_total"
