package ask

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"headroom/planner"
)

// Option is one thing that a question can be told: a flag, a field of its form, and a property in the API.
type Option struct {
	Name, Title, Help string
	Default           string
	Example           string
	Choices           []string // if it must be one of these
	Many              bool     // it may be given more than once
	Suggest           func(*planner.Plan) []string
}

// Described is the option's help, with its choices and what a blank means.
func (o Option) Described() string {
	text := o.Help
	if o.Choices != nil {
		text += " One of " + strings.Join(o.Choices, ", ") + "."
	}
	if o.Default != "" {
		return text + " Default: " + o.Default + "."
	} else if o.Example != "" {
		return text + " For example: " + o.Example + "."
	}
	return text
}

// form reads a question's options, and gathers what is wrong with them.
type form struct {
	question *Question
	plan     *planner.Plan
	typed    url.Values
	today    time.Time
	problems planner.Problems
	others   Plans
	unopened error // of another plan
}

func newForm(q *Question, plan *planner.Plan, typed url.Values, today time.Time) *form {
	f := &form{question: q, plan: plan, typed: url.Values{}, today: today}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		for _, value := range typed[name] {
			if value = strings.TrimSpace(value); !utf8.ValidString(value) {
				f.refuse(Option{Name: name}, value, "is not UTF-8 text")
			} else if value != "" {
				f.typed.Add(name, value)
			}
		}
		if o := q.option(name); o == nil {
			f.problems.Add(planner.Problem{File: "option", Value: name, Message: "is not one that " + q.Name + " takes"})
		} else if len(f.typed[name]) > 1 && !o.Many {
			f.refuse(*o, "", "is given more than once")
		}
	}
	return f
}

func (q *Question) option(name string) *Option {
	if i := slices.IndexFunc(q.Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return &q.Options[i]
	}
	return nil
}

func (f *form) refuse(o Option, value, format string, args ...any) {
	f.problems.Add(planner.Problem{File: "option " + o.Name, Value: value, Message: fmt.Sprintf(format, args...)})
}

// text is what was typed, or the default.
func (f *form) text(o Option) string { return cmp.Or(f.typed.Get(o.Name), o.Default) }

// value reads an option. A blank gives the zero value.
func value[V any](f *form, o Option, parse func(string) (V, error)) (v V) {
	if text := f.text(o); text != "" {
		var err error
		if v, err = parse(text); err != nil {
			f.refuse(o, text, "%v", err)
		}
	}
	return v
}

// choice is the place of an option's value among its choices.
func (f *form) choice(o Option) int {
	return value(f, o, func(text string) (int, error) {
		if i := slices.IndexFunc(o.Choices, func(c string) bool { return strings.EqualFold(c, text) }); i >= 0 {
			return i, nil
		}
		return 0, fmt.Errorf("is not one of %s", strings.Join(o.Choices, ", "))
	})
}

func (f *form) integer(o Option, least, most int) int {
	return value(f, o, func(text string) (int, error) { return planner.ParseInteger(text, least, most) })
}

func (f *form) number(o Option, most float64) float64 {
	return value(f, o, func(text string) (float64, error) { return planner.ParseNumber(text, 0, most) })
}

// span refuses a bare number, which a plan would read as seconds and a planner would mean as weeks.
func (f *form) span(o Option) time.Duration {
	return value(f, o, func(text string) (time.Duration, error) {
		if planner.IsNumber(text) && text != "0" {
			return 0, errors.New("has no unit; write it like 8w or 30d")
		}
		return planner.ParseSpan(text)
	})
}

// otherPlan opens the plan that an option names, or returns nil.
func (f *form) otherPlan(o Option) (plan *planner.Plan) {
	if name := f.text(o); name == "" {
		f.refuse(o, "", "is needed")
	} else if f.others == nil {
		f.refuse(o, name, "names a plan, and there is no other here")
	} else if plan, f.unopened = f.others(name); f.unopened != nil {
		return nil
	}
	return plan
}

var poolOption = Option{Name: "pool", Title: "Pool", Help: "The pool to ask about, if not all.", Suggest: func(p *planner.Plan) (names []string) {
	for _, pool := range p.Pools {
		names = append(names, pool.Name)
	}
	return names
}}

// pools is the one that was named, or else all.
func (f *form) pools() (pools []int) {
	name, names := f.text(poolOption), poolOption.Suggest(f.plan)
	for i := range names {
		if name == "" || name == names[i] {
			pools = append(pools, i)
		}
	}
	if name != "" && pools == nil {
		f.refuse(poolOption, name, "is no pool of the plan%s", planner.DidYouMean(name, slices.Values(names)))
	}
	return pools
}
