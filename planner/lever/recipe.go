package lever

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"headroom/planner"
)

// Recipe is a short form that makes one or more changes.
type Recipe struct {
	Name, Title string
	Fields      []Field
	make        func(form url.Values) ([]planner.Change, error)
}

// Field is one input of a recipe. With Options and not Free, it is one of them.
type Field struct {
	Name, Label, Example string
	Options              []string
	Free, Optional       bool
}

// Changes reads a filled-in form. The error is a [planner.Problems].
func (r Recipe) Changes(form url.Values) ([]planner.Change, error) {
	var problems planner.Problems
	typed := url.Values{}
	for _, f := range r.Fields {
		if typed.Set(f.Name, strings.TrimSpace(form.Get(f.Name))); typed.Get(f.Name) == "" && !f.Optional {
			problems.Add(planner.Problem{File: f.Label, Message: "is needed"})
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	changes, err := r.make(typed)
	if err != nil && !errors.As(err, &problems) {
		return nil, planner.Problems{{Message: err.Error()}}
	}
	return changes, err
}

// Recipes returns the forms that suit a plan.
func Recipes(p *planner.Plan) []Recipe {
	recipes := []Recipe{outage(p), newHosts(p), newGPUHosts(p), retire(p), NewWorkload(p), growth(p), quota(p)}
	if len(p.CallGraphs) > 0 {
		recipes = append(recipes, moreTraffic(p))
	}
	if afresh := Afresh(p); afresh != nil {
		recipes = append(recipes, Recipe{Name: "afresh", Title: "Place everything afresh", make: func(url.Values) ([]planner.Change, error) {
			return afresh, nil
		}})
	}
	return append(recipes, Recipe{
		Name: "any", Title: "Any other change", Fields: []Field{{Name: "change", Label: "Change", Example: "pools/default/evict_above=90%"}},
		make: func(form url.Values) ([]planner.Change, error) { return planner.ParseChanges(form["change"]) },
	})
}

// distinct lists the first few different values of some items, leaving out blanks.
func distinct[T any](items []T, value func(*T) string) []string {
	const most = 100
	var values []string
	for i := 0; i < len(items) && len(values) < most; i++ {
		if v := value(&items[i]); v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func pair(key, value string) string {
	if value == "" {
		return ""
	}
	return key + "=" + value
}

func poolField(p *planner.Plan) Field {
	return Field{Name: "pool", Label: "Pool", Options: distinct(p.Pools, func(pool *planner.Pool) string { return pool.Name }), Optional: true}
}

// places lists zones, racks and rows of hosts.
func places(p *planner.Plan) []string {
	return slices.Concat(
		distinct(p.HostRows, func(h *planner.HostRow) string { return pair("zone", h.Zone) }),
		distinct(p.HostRows, func(h *planner.HostRow) string { return pair("rack", h.Rack) }),
		distinct(p.HostRows, func(h *planner.HostRow) string { return h.Name }))
}

// rows turns a name, or column=value, into the part of a change that picks rows.
func rows(typed string) string {
	if column, value, byColumn := strings.Cut(typed, "="); byColumn {
		return planner.EscapeName(column) + "=" + planner.EscapeName(value)
	}
	return planner.EscapeName(typed)
}

// amount gives a bare number the unit that its field's label names.
func amount(k planner.Kind, typed string) [2]string {
	if planner.IsNumber(typed) {
		typed += Units[k].Suffix
	}
	return [2]string{k.Column(), typed}
}

func moment(p *planner.Plan, typed string) (time.Duration, error) {
	at, err := p.ParseMoment(typed)
	if err != nil {
		return 0, fmt.Errorf("%q %w", typed, err)
	}
	return max(0, at), nil
}

// momentCell is a typed time as a cell holds it. A blank stays blank.
func momentCell(p *planner.Plan, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	at, err := moment(p, typed)
	return planner.SpanCell(at), err
}

func stretchStart(label string) Field {
	return Field{Name: "time", Label: label, Example: "day 5, 20:00, or 4d20h"}
}

var stretchLength = Field{Name: "length", Label: "How long", Example: "2h; blank for good", Optional: true}

// stretch reads a form's time and length as the cells of a start and an end.
func stretch(p *planner.Plan, form url.Values) (from, until string, err error) {
	at, err := moment(p, form.Get("time"))
	if typed := form.Get("length"); err == nil && typed != "" {
		length, err := planner.ParseSpan(typed)
		if err != nil || planner.IsNumber(typed) {
			return "", "", fmt.Errorf("%q is not a length with its unit; write it like 2h or 30m", typed)
		}
		until = planner.SpanCell(at + length)
	}
	return planner.SpanCell(at), until, err
}
