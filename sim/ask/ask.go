// Package ask answers questions about a plan by searching among what-ifs. A question is
// deterministic: it asks for the same trials, and gives the same answer, however many work on them.
package ask

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"time"

	"headroom/planner"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// Question is the one declaration of something that can be asked. The command, the form and the API follow from it.
type Question struct {
	Name, Title, Help string
	Options           []Option

	// read checks what was typed against the plan, and returns the search for the answer.
	read  func(*form) search
	blank func() report.Answer
}

type search func(context.Context, *inquiry) (report.Answer, error)

// Questions lists them, in the order that pages do.
var Questions = []*Question{oversellQuestion, fitQuestion, buyQuestion, runwayQuestion, failuresQuestion, riskQuestion, sweepQuestion, quotasQuestion, rightsizeQuestion, forecastQuestion}

// Named finds a question, or returns nil.
func Named(name string) *Question {
	if i := slices.IndexFunc(Questions, func(q *Question) bool { return q.Name == name }); i >= 0 {
		return Questions[i]
	}
	return nil
}

// Blank is an empty answer of the question's own type.
func (q *Question) Blank() report.Answer { return q.blank() }

// Decode reads an answer back from its JSON.
func (q *Question) Decode(stored []byte) (report.Answer, error) {
	answer := q.blank()
	return answer, json.Unmarshal(stored, answer)
}

// Asked is a question with its options, checked against a plan.
type Asked struct {
	question *Question
	plan     *planner.Plan
	search   search
}

// Ask checks a question's options. Dates count from today if the plan has none. The error is a [planner.Problems].
func (q *Question) Ask(plan *planner.Plan, typed url.Values, today time.Time) (*Asked, error) {
	return q.AskAmong(nil, plan, typed, today)
}

// Plans opens the plan that an option names, in whatever way plans are named where the question is asked.
type Plans func(name string) (*planner.Plan, error)

// AskAmong is [Question.Ask] where an option may name another plan. An error in opening that is returned as it is.
func (q *Question) AskAmong(others Plans, plan *planner.Plan, typed url.Values, today time.Time) (*Asked, error) {
	f := newForm(q, plan, typed, today)
	f.others = others
	search := q.read(f)
	if f.unopened != nil {
		return nil, f.unopened
	} else if len(f.problems) > 0 {
		return nil, f.problems
	}
	return &Asked{q, plan, search}, nil
}

// Progress is how far a question has come.
type Progress struct {
	Share   float64 // an estimate, for a search
	Replays int
	Partial json.RawMessage // the answer so far, which has no sentence; nil if there is none yet
}

// Answer runs the search. It calls watch, never concurrently, as trials end.
func (a *Asked) Answer(ctx context.Context, run trial.Runner, watch func(Progress)) (_ report.Answer, err error) {
	defer trial.Contain(&err)
	q := &inquiry{plan: a.plan, run: run, watch: watch}
	answer, err := a.search(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("answering %s: %w", a.question.Name, err)
	}
	gist := answer.Gist()
	gist.Question, gist.Replays = a.question.Name, q.progress.Replays
	if basis := report.BasisOf(a.plan); basis != "" {
		gist.Note("%s", basis)
	}
	gist.Notes, gist.Method, gist.Changes = append([]string{}, gist.Notes...), append([]string{}, gist.Method...), append([]string{}, gist.Changes...)
	return answer, nil
}
