package main

import (
	"fmt"
	"time"

	"headroom/planner"
)

// replay is a plan, and a change to it or none.
type replay struct{ plan, change string }

func (r replay) String() string {
	if r.change == "" {
		return "`" + r.plan + "`"
	}
	return fmt.Sprintf("`%s` with `%s`", r.plan, r.change)
}

func (b *bench) replay(r replay, repeatWithin time.Duration) usage {
	args := []string{"run", b.input(r.plan), "--json"}
	if r.change != "" {
		args = append(args, "--set", r.change)
	}
	return typical(repeatWithin, func() usage { return b.run(args...) })
}

func (b *bench) targets() {
	t := b.table("Replays", "plan", "time", "peak memory", "CPU time", "target")
	t.raceSimGrid("tasks 1000")
	for _, target := range []struct {
		replay
		time time.Duration
		peak int64
	}{
		{replay{"colocated 5000", ""}, 5 * time.Second, 300 * mebibyte},
		{replay{"colocated 5000", "pools/default/cpu_ratio=1.3"}, 5 * time.Second, 300 * mebibyte},
		{replay{"backlog 1000", ""}, 1200 * time.Millisecond, 0},
		{replay{"backlog 1000", "pools/default/preemption=priority"}, 3 * time.Second, 0},
		{replay{"bitbrains", ""}, 150 * time.Millisecond, 0},
		{replay{"alibaba-dlrm", ""}, 200 * time.Millisecond, 0},
	} {
		t.row(target.String(), func() []string {
			u, words := b.replay(target.replay, 2*target.time), span(target.time)
			if target.peak > 0 {
				words += ", " + mebibytes(target.peak)
			}
			return append(u.cells(), span(u.cpu), against(words, u.time <= target.time && (target.peak == 0 || u.peak <= target.peak)))
		})
	}
}

func (b *bench) shapes() {
	t := b.table("Other shapes", "plan", "time", "peak memory", "CPU time")
	for _, r := range []replay{
		{"demo", ""}, {"demo", "traffic/*/qps*=2"}, {"colocated 500", ""}, {"own-curves 500", ""}, {"unaligned 500", ""},
		{"many-pools 5000", ""}, {"deep-queue 100", ""}, {"preempting 500", ""},
	} {
		t.row(r.String(), func() []string {
			u := b.replay(r, worthRepeating)
			return append(u.cells(), span(u.cpu))
		})
	}
}

// growth sets each shape beside the same at ten times the size.
func (b *bench) growth() {
	if !b.large {
		return
	}
	t := b.table("Ten times the size", "plan", "time", "peak memory", "time ÷ a tenth's", "memory ÷ a tenth's", "target")
	for _, shape := range []struct {
		name  string
		hosts int
	}{{"colocated", 5000}, {"tasks", 1000}, {"backlog", 1000}, {"own-curves", 200}, {"unaligned", 500}, {"many-pools", 500}, {"deep-queue", 100}, {"preempting", 500}} {
		tenth, whole := replay{plan: fmt.Sprint(shape.name, " ", shape.hosts)}, replay{plan: fmt.Sprint(shape.name, " ", 10*shape.hosts)}
		t.row(whole.String(), func() []string {
			small, large := b.replay(tenth, 2*time.Second), b.replay(whole, 0)
			slower, larger := large.time.Seconds()/small.time.Seconds(), float64(large.peak)/float64(small.peak)
			return append(large.cells(), fmt.Sprintf("%.1f", slower), fmt.Sprintf("%.1f", larger), against("15", !large.stopped && max(slower, larger) <= 15))
		})
	}
}

func (b *bench) policies() {
	t := b.table("Policies", "policy", "`colocated 500`", "peak memory", "`backlog 100`", "peak memory")
	policies := []string{"score: free.cpu - 2 * pressure"}
	for _, p := range planner.Policies() {
		policies = append(policies, p.String())
	}
	for _, policy := range policies {
		t.row("`"+policy+"`", func() []string {
			change := "pools/default/policy=" + policy
			return append(b.replay(replay{"colocated 500", change}, 0).cells(), b.replay(replay{"backlog 100", change}, 0).cells()...)
		})
	}
}
