package ask_test

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/seeded"
	"headroom/sim"
	"headroom/sim/ask"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// failer is what the tests of package testing and of package rapid have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// planOf reads tables written as "name: header; row; row", with cells split by commas.
func planOf(t failer, tables ...string) *planner.Plan {
	t.Helper()
	var book planner.Book
	for _, text := range tables {
		name, body, _ := strings.Cut(text, ": ")
		var rows [][]string
		for line := range strings.SplitSeq(body, "; ") {
			rows = append(rows, strings.Split(line, ","))
		}
		book = book.With(planner.NewTable(planner.SchemaNamed(name), rows[0], rows[1:]...))
	}
	plan, err := book.Plan()
	if err != nil {
		t.Fatalf("the plan is refused: %v", err)
	}
	return plan
}

var today = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// optionsOf reads options written as name=value.
func optionsOf(options ...string) url.Values {
	typed := url.Values{}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		typed.Add(name, value)
	}
	return typed
}

// answerTo asks a question, and returns its answer as it comes back from being stored.
func answerTo[A report.Answer](t failer, plan *planner.Plan, question string, options ...string) A {
	t.Helper()
	asked, err := ask.Named(question).Ask(plan, optionsOf(options...), today)
	if err != nil {
		t.Fatalf("the question is refused: %v", err)
	}
	answer, err := asked.Answer(context.Background(), trial.Here(), func(ask.Progress) {})
	if err != nil {
		t.Fatalf("the question failed: %v", err)
	}
	stored, err := json.Marshal(answer)
	if err != nil {
		t.Fatalf("the answer cannot be stored: %v", err)
	}
	read, err := ask.Named(question).Decode(stored)
	if err != nil || report.AnswerText(read) != report.AnswerText(answer) {
		t.Fatalf("the answer changed in storage (%v):\n%s\nbecame\n%s", err, report.AnswerText(answer), report.AnswerText(read))
	}
	return read.(A)
}

// whatIf makes some changes to a plan.
func whatIf(t failer, plan *planner.Plan, changes ...string) *planner.Plan {
	t.Helper()
	parsed, err := planner.ParseChanges(changes)
	if err == nil {
		plan, err = plan.Book.WhatIf(parsed)
	}
	if err != nil {
		t.Fatalf("the what-if %q is refused: %v", changes, err)
	}
	return plan
}

func replay(t failer, plan *planner.Plan) *sim.Result {
	t.Helper()
	result, err := sim.Replay(context.Background(), plan, sim.Options{})
	if err != nil {
		t.Fatalf("the replay failed: %v", err)
	}
	return result
}
