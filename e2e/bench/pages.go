package main

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	pageTime  = 150 * time.Millisecond
	pageBytes = 500_000
)

// subjects are the rows that pages and calls are asked about.
type subjects struct{ host, workload, job, pool string }

func subjectsOf(plan string) subjects {
	if plan == "demo" {
		return subjects{host: "standard-a-1", workload: "arena-rooms", job: "telemetry", pool: "games"}
	}
	return subjects{host: "h7", workload: "svc7", job: "job7", pool: "default"}
}

// expand puts the site's own plan and rows into a path or a body.
func (s *site) expand(text string) string {
	s.start()
	of := subjectsOf(s.name)
	return strings.NewReplacer("…", s.plan, "HOST", of.host, "WORKLOAD", of.workload, "JOB", of.job, "POOL", of.pool).Replace(text)
}

const whatIf = "set=pools/POOL/cpu_ratio=1.7"

func (b *bench) pages(small, large *site) {
	t := b.table("Pages", "page", "the demo", "`colocated 5000`", "whole, if later", "opened again", "sent", "server's peak", "target")
	page := func(name, replayed, path string) {
		t.row(name, func() []string {
			for _, s := range []*site{small, large} {
				s.owner().await(s.expand(replayed))
			}
			demo := small.owner().await(small.expand(path))
			var first, again reply
			var rest time.Duration
			whole := ""
			peak := large.peakDuring(func() {
				if first = large.owner().get(large.expand(path)).ok(); first.pending() {
					rest = large.owner().await(large.expand(path)).took
					whole = span(first.took + rest)
				}
				again = large.owner().get(large.expand(path)).ok()
			})
			met := max(first.took+rest, again.took) <= pageTime && len(again.body) < pageBytes
			return []string{span(demo.took), span(first.took), whole, span(again.took), again.size(), peak, against("150 ms, 500 KB", met)}
		})
	}
	const replayed = "…/quotas" // the lightest tab, which leaves the others their first view
	for _, tab := range []string{
		"overview", "headroom", "evictions", "sla", "services", "quotas", "gpus", "cluster", "cluster?at=3d", "host?name=HOST", "workload?name=WORKLOAD", "job?name=JOB",
		"edit", "edit?table=workloads&sort=cpu_millicore", "edit?table=curves", "questions", "history", "links", "import",
	} {
		page("`"+tab+"`", replayed, "…/"+tab)
	}
	for _, tab := range []string{"overview", "sla", "compare"} {
		page("`"+tab+"` of a what-if", replayed+"?"+whatIf, "…/"+tab+"?"+whatIf)
	}
	for _, path := range []string{"/", "/account", "/people"} {
		page("`"+path+"`", replayed, path)
	}

	t = b.table("Other work of a server", "work", "the demo", "server's peak", "`colocated 500`", "server's peak")
	medium := b.site("colocated 500")
	defer medium.close()
	slow := func(name string, work func(*site) time.Duration) {
		t.row(name, func() (cells []string) {
			for _, s := range []*site{small, medium} {
				s.owner().await(s.expand(replayed))
				var took time.Duration
				peak := s.peakDuring(func() { took = work(s) })
				cells = append(cells, span(took), peak)
			}
			return cells
		})
	}
	slow("starting the server", func(s *site) time.Duration { return s.startedIn })
	slow("`policies`, with every policy replayed", func(s *site) time.Duration { return s.owner().await(s.expand("…/policies")).took })
	slow("`planner user list`", func(s *site) time.Duration { return b.run("user", "list", "--db", s.db).time })
	slow("`planner backup`", func(s *site) time.Duration { return b.run("backup", b.scratch("backup.db"), "--db", s.db).time })
	slow("previewing an import", func(s *site) time.Duration {
		return s.owner().upload(s.expand("…/import"), filesIn(b.input(s.name)), "preview").ok().took
	})
}

// edits times the grid on a table of 100,000 rows. A save includes the page that it leads back to.
func (b *bench) edits() {
	t := b.table("A table of 100,000 rows", "in the grid of `backlog 500`", "median", "slowest", "sent", "server's peak", "target")
	s := b.site("backlog 500")
	defer s.close()
	const grid = "…/edit?table=workloads"
	revision := 1
	repeat := func(name string, act func() reply) {
		t.row(name, func() []string {
			var times []time.Duration
			var last reply
			s.owner().get(s.expand(grid)).ok()
			peak := s.peakDuring(func() {
				for range 9 {
					last = act().ok()
					times = append(times, last.took)
				}
			})
			median := percentile(times, 50)
			return []string{span(median), span(percentile(times, 100)), last.size(), peak, against("150 ms, 500 KB", median <= pageTime && len(last.body) < pageBytes)}
		})
	}
	for _, view := range [][2]string{{"a page", "&page=1000"}, {"sorted", "&sort=duration"}, {"filtered", "&find=t9999"}} {
		repeat(view[0], func() reply { return s.owner().get(s.expand(grid) + view[1]) })
	}
	repeat("saving a cell", func() reply {
		saved := s.owner().submit(s.expand(grid), url.Values{"revision": {strconv.Itoa(revision)}, "column": {"duration"}, "row": {"7"}, "cell.7.0": {fmt.Sprint(revision, "h")}})
		if revision++; saved.ok().find("[name=revision]").AttrOr("value", "") != strconv.Itoa(revision) {
			panic("the edit was not saved")
		}
		return saved
	})
	repeat("its history", func() reply { return s.owner().get(s.expand("…/history")) })
}
