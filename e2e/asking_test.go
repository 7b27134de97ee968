package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// question is one as the API gives it.
type question struct {
	ID              int
	State, Sentence string
	Progress        float64
	Answer          any
}

// sweepOf gives two levers of the demo so many values each. Both reach every pool.
func sweepOf(first, second int) []string {
	lever := func(change string, n int) string {
		values := make([]string, n)
		for i := range values {
			values[i] = fmt.Sprintf("%.3f", 1-float64(i+1)/1000)
		}
		return change + strings.Join(values, ",")
	}
	return []string{lever("workloads/*/cpu_usage*=", first), lever("workloads/*/replicas*=", second)}
}

// sweep asks for one on the first plan.
func (c caller) sweep(levers []string) (id int) {
	return must(call[question](c, "POST", "/plans/1/questions", map[string]any{"question": "sweep", "options": map[string][]string{"vary": levers}})).ID
}

// sweepPartly returns once a sweep has some results, and lacks others.
func (c caller) sweepPartly(levers []string) (id int) {
	id = c.sweep(levers)
	waitUntil(c.site.t, "the sweep has a result", func() bool {
		q := c.question(id, 0)
		if q.State != "running" {
			c.site.t.Fatalf("the sweep is already %s: %s", q.State, q.Sentence)
		}
		return q.Progress > 0
	})
	return id
}

func (c caller) question(id, waitSeconds int) question {
	return must(call[question](c, "GET", fmt.Sprintf("/plans/1/questions/%d?wait=%d", id, waitSeconds), nil))
}

func (c caller) answerTo(id int) (q question) {
	waitUntil(c.site.t, "the question ends", func() bool { q = c.question(id, 60); return q.State != "running" })
	if q.State != "done" {
		c.site.t.Fatalf("the question is %s: %s", q.State, q.Sentence)
	}
	return q
}

func waitUntil(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
