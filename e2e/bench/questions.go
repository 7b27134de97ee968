package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// question is one that `planner ask` and the API both take.
type question struct {
	name    string
	options url.Values
	target  time.Duration // on the demo
}

func sweepOf25(pool string) url.Values {
	return url.Values{"vary": {"pools/" + pool + "/memory_ratio=1,1.1,1.2,1.3,1.4", "workloads/*/replicas*=0.9,0.95,1,1.05,1.1"}}
}

func questionsAbout(of subjects) []question {
	const soon = 3 * time.Second
	growth := url.Values{"growth": {"5%/month"}}
	return []question{
		{"oversell", nil, soon},
		{"fit", url.Values{"like": {of.workload}}, soon},
		{"buy", nil, soon},
		{"runway", growth, soon},
		{"failures", url.Values{"by": {"zone"}}, 0},
		{"risk", url.Values{"runs": {"200"}}, 10 * time.Second},
		{"sweep", sweepOf25(of.pool), 0},
		{"quotas", nil, 0},
		{"rightsize", nil, 0},
	}
}

func (q question) args(plan string) []string {
	args := []string{"ask", q.name, plan, "--json"}
	for name, values := range q.options {
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	return args
}

func (b *bench) questions(demo *site) {
	fleet := "roomy 200"
	if b.large {
		fleet = "roomy 2000"
	}
	t := b.table("Questions", "`planner ask …`", "the demo", "peak memory", "by the API", "`"+fleet+"`", "peak memory", "target on the demo")
	for i, q := range questionsAbout(subjectsOf("demo")) {
		t.row("`"+q.name+"`", func() []string {
			small := b.run(q.args(b.input("demo"))...)
			large := b.run(questionsAbout(subjectsOf(fleet))[i].args(b.input(fleet))...)
			served := demo.owner().ask(b.ctx, demo.expand("…"), q).ok()
			cells := append(append(small.cells(), span(served.took)), large.cells()...)
			if q.target > 0 {
				cells = append(cells, against(span(q.target), max(small.time, served.took) <= q.target))
			}
			return cells
		})
	}
}

// ask puts a question to the API, and waits until it is answered. If the context ends first, it cancels the question.
func (v *visitor) ask(ctx context.Context, plan string, q question, changes ...string) reply {
	began := time.Now()
	r := v.call(http.MethodPost, plan+"/questions", asJSON(struct {
		Question string     `json:"question"`
		Options  url.Values `json:"options,omitempty"`
		Changes  []string   `json:"changes,omitempty"`
	}{q.name, q.options, changes}))
	for r.fault() == nil {
		asked := decode[struct {
			ID              int
			State, Sentence string
		}](r)
		if r.took = time.Since(began); asked.State == "done" {
			break
		} else if asked.State != "running" {
			r.err = errors.New(strings.TrimSpace(asked.State + ": " + asked.Sentence))
			break
		}
		path := fmt.Sprint(plan, "/questions/", asked.ID)
		if r = v.callUntil(ctx, http.MethodGet, path+"?wait=10", ""); ctx.Err() != nil {
			v.call(http.MethodPost, path+"/cancel", "")
		}
	}
	return r
}
