package runner

import (
	"cmp"
	"math"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

// results keeps the most recently used reports, within a budget of memory.
type results struct {
	*simplelru.LRU[key, *report.Report]
	budget, bytes int
	holders       map[*planner.Table]int // what-ifs share most tables, which count once
	used          map[key]time.Time
}

// This many stay whatever their size. A page asks again for all its results at each poll, so one
// that needed more at once than are kept would never finish. A comparison needs four.
const leastKept = 5

func newResults(budget int) *results {
	kept := &results{budget: budget, holders: map[*planner.Table]int{}, used: map[key]time.Time{}}
	kept.LRU, _ = simplelru.NewLRU(math.MaxInt, func(k key, r *report.Report) { // fails only for a size below 1
		kept.count(r, -1)
		delete(kept.used, k)
	})
	return kept
}

func (kept *results) keep(k key, r *report.Report) {
	if kept.Contains(k) {
		return
	}
	kept.Add(k, r)
	kept.used[k] = time.Now()
	for kept.count(r, 1); kept.bytes > kept.budget && kept.Len() > leastKept; {
		kept.RemoveOldest()
	}
}

func (kept *results) use(k key) (*report.Report, bool) {
	r, ok := kept.Get(k)
	if ok {
		kept.used[k] = time.Now()
	}
	return r, ok
}

func (kept *results) dropUnusedFor(d time.Duration) {
	for k, _, ok := kept.GetOldest(); ok && time.Since(kept.used[k]) > d; k, _, ok = kept.GetOldest() {
		kept.RemoveOldest()
	}
}

// count adds an estimate of the bytes that a report and its plan hold or, with times at -1, takes it off.
func (kept *results) count(r *report.Report, times int) {
	d := cmp.Or(r.Detail, &sim.Detail{})
	bytes := 1000*len(r.Workloads) + 160*len(r.Evictions) + 96*len(r.Moves) + 16*r.Summary.Replicas + len(d.Hosts)*(600+8*d.HeatGrid.Len) +
		d.Grid.Len*(200*len(d.Pools)+32*len(d.Quotas)+32) + 4*d.HeatGrid.Len*len(d.BudgetSpent)
	if bytes += 104*len(r.Steps) + r.Trail.Bytes(); r.Survey != nil {
		for _, h := range r.Survey.Hosts {
			bytes += 300 * len(h.Devices)
		}
	}
	if r.Census != nil {
		bytes += 48*len(r.Census.Waiting) + 250*len(r.Census.Quotas)
	}
	for _, runs := range r.JobLog.Runs {
		bytes += 150 * len(runs)
	}
	for i := range r.Services {
		bytes += 500 + 56*len(r.Services[i].Points) + 100*len(r.Services[i].Callees)
	}
	for _, t := range r.Plan.Book.Tables() {
		before := kept.holders[t]
		if kept.holders[t] += times; before == 0 || kept.holders[t] == 0 {
			bytes += 2 * t.Size() // its text, and as much again once parsed
		}
		if kept.holders[t] == 0 {
			delete(kept.holders, t)
		}
	}
	kept.bytes += times * bytes
}
