package fuzz

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"testing"
	"time"

	"headroom/planner"
	"headroom/sim/ask"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

var fleet = planOf("fleet")

// usual is what each question needs to be told.
var usual = map[string]string{
	"fit": "cpu=1&quota=shop:prod&pool=main", "runway": "growth=5%25/month", "sweep": "vary=hosts/*/count%2B=0,1", "risk": "runs=5&host-failures=300&rack-failures=300&zone-failures=300",
	"forecast": "earlier=1&growth=5%25/month&elapsed=13w",
	"buy":      "growth=5%25/month&months=2",
}

// answers checks a question's answer, whose what-if must apply. It returns nil if there is none in time.
func answers(ctx context.Context, t *testing.T, plan *planner.Plan, q *ask.Question, options url.Values) report.Answer {
	t.Helper()
	input := fmt.Sprint(options)
	asked, err := q.AskAmong(func(string) (*planner.Plan, error) { return plan, nil }, plan, options, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
	if isRefused(t, err, input) {
		return nil
	}
	answer, err := asked.Answer(ctx, trial.Here(), func(ask.Progress) {})
	if errors.Is(err, context.DeadlineExceeded) || isRefused(t, err, input) {
		return nil
	}
	if _, err := json.Marshal(answer); err != nil {
		t.Fatalf("the answer cannot be stored: %v", err)
	}
	legible(t, report.AnswerText(answer), input)
	parsed, err := planner.ParseChanges(answer.Gist().Changes)
	if err == nil {
		_, err = plan.Book.WhatIf(parsed)
	}
	if err != nil {
		t.Fatalf("the answer's what-if is refused: %v", err)
	}
	return answer
}

func asks(t *testing.T, q *ask.Question, options url.Values) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	answers(ctx, t, fleet, q, options)
}

func TestAnOddValueInAnyOptionOfAQuestion(t *testing.T) {
	for _, q := range ask.Questions {
		var names []string
		for _, o := range q.Options {
			names = append(names, o.Name)
		}
		t.Run(q.Name, func(t *testing.T) {
			eachOdd(t, names, func(t *testing.T, name, value string) {
				options := must(url.ParseQuery(usual[q.Name]))
				options.Set(name, value)
				asks(t, q, options)
			})
		})
	}
}

func FuzzQuestions(f *testing.F) {
	for i, q := range ask.Questions {
		for j, o := range q.Options {
			f.Add(uint8(i), usual[q.Name], uint8(j), o.Example+o.Default)
		}
	}
	f.Add(uint8(1), usual["fit"], uint8(6), "\xff") // as a quota
	f.Fuzz(func(t *testing.T, question uint8, query string, option uint8, value string) {
		q := ask.Questions[int(question)%len(ask.Questions)]
		options, _ := url.ParseQuery(query) // it keeps the pairs that are whole
		if len(q.Options) > 0 {
			options.Set(q.Options[int(option)%len(q.Options)].Name, value)
		}
		asks(t, q, options)
	})
}
