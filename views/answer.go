package views

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"headroom/planner"
	"headroom/sim/ask"
	"headroom/sim/report"
)

// QuestionsPage is the Questions tab: the forms, beside one answer or the list of earlier ones.
type QuestionsPage struct {
	PlanHeader
	Revision int
	Steps    []report.Step
	Plan     *planner.Plan
	Typed    TypedQuestion
	Earlier  []ListedQuestion
	Shown    *ShownAnswer
}

// TypedQuestion is the form that stands open.
type TypedQuestion struct {
	Name     string
	Options  url.Values
	Problems planner.Problems
}

// ListedQuestion is one that was asked.
type ListedQuestion struct {
	ID                         int64
	Name, Author, Sentence     string
	Options                    url.Values
	CreatedAt                  time.Time
	Revision, Changes          int
	Running, Cancelled, Failed bool
}

// ShownAnswer is a question with as much of its answer as there is.
type ShownAnswer struct {
	ListedQuestion
	Path                   string
	Progress               ask.Progress
	NoWorkers, OlderEngine bool

	Gist    *report.Common // nil until it is done
	Content *Content       // nil while there is nothing to draw
}

// QuestionPath is the page of a question's answer.
func QuestionPath(plan, question int64) string {
	return fmt.Sprintf("%s/%s/%d", PlanPath(plan), Questions, question)
}

// title is the question in words, with what it was told.
func (q ListedQuestion) title() (title, told string) {
	question := ask.Named(q.Name)
	var options []string
	for _, o := range question.Options {
		if typed := strings.Join(q.Options[o.Name], ", "); typed != "" && typed != o.Default {
			options = append(options, o.Name+" "+typed)
		}
	}
	return question.Title, strings.Join(options, " · ")
}

// Show lays out an answer, which may be nil. Its links start from the what-if that was asked about.
func (s *ShownAnswer) Show(asked Address, params url.Values, answer report.Answer, about *planner.Plan) {
	if answer == nil {
		return
	}
	if asked.Params = params; !asked.shared() {
		asked.Tab = Tab(path.Join(string(Questions), path.Base(s.Path)))
	}
	c := newContent(asked, false)
	c.rows = 30 // so that a year's schedule prints whole
	c.assume(about, strings.Join(answer.Gist().Notes, " "))
	if s.Content = c; !s.Running && !s.Cancelled {
		s.Gist = answer.Gist()
		title, told := s.title()
		c.about.Assumptions = slices.Concat([]string{strings.TrimSuffix(title+" ("+told+")", " ()"), s.Gist.Sentence}, s.Gist.Method, c.about.Assumptions)
	}
	for _, exhibit := range answer.Exhibits() {
		switch e := exhibit.(type) {
		case *report.Plot:
			c.plot(e)
		case *report.Stacks:
			c.stacks(e)
		case *report.Timeline:
			c.timeline(e, nil, nil)
		case *report.Matrix:
			c.add(matrixCard(c, e, c.download(e.Name, e.Table)))
		default:
			c.table(e.Table(), nil)
		}
	}
}

// whatIf is the link to the what-if that the answer leads to.
func (s *ShownAnswer) whatIf() report.Link {
	return report.Link{To: report.ToOverview, Changes: append([]string{}, s.Gist.Changes...)}
}

// margin is one of the two that a safe pool keeps, with the choices that set it for all pools.
type margin struct {
	title   string
	choices []chip
}

func (p QuestionsPage) margins() []margin {
	choices := func(column string, has func(*planner.Pool) string, values ...string) (chips []chip) {
		prefix := planner.Change{Op: planner.Set, Schema: planner.Pools, Rows: "*", Column: column}.String()
		others := slices.DeleteFunc(slices.Clone(p.Address.Changes), func(change string) bool { return strings.HasPrefix(change, prefix) })
		if len(p.Plan.Pools) > 0 && !slices.Contains(values, has(&p.Plan.Pools[0])) {
			values = append(values, has(&p.Plan.Pools[0]))
		}
		for _, value := range values {
			everywhere := !slices.ContainsFunc(p.Plan.Pools, func(pool planner.Pool) bool { return has(&pool) != value })
			chips = append(chips, chip{value, p.Address.onRevision(p.Revision, append(slices.Clip(others), prefix+value)), everywhere})
		}
		return chips
	}
	return []margin{
		{"Survive the loss of", choices("tolerate", func(pool *planner.Pool) string { return pool.Tolerate.Loss() }, "none", "host", "rack", "zone")},
		{"Keep online CPU under", choices("max_utilization", func(pool *planner.Pool) string { return report.Percent(pool.MaxUtilization.Float()) }, "60%", "70%", "80%", "90%", "100%")},
	}
}

// A list of suggestions longer than this would only slow the page.
const mostSuggested = 200

func suggested(o ask.Option, p *planner.Plan) []string {
	if o.Suggest == nil {
		return nil
	}
	all := o.Suggest(p)
	return all[:min(len(all), mostSuggested)]
}

// boxesFor lists the values of an option's boxes. One that can be repeated always has an empty box to spare.
func boxesFor(o ask.Option, typed []string) []string {
	boxes := append([]string{}, typed...)
	if len(boxes) == 0 {
		boxes = append(boxes, o.Default)
	}
	if o.Many {
		return append(boxes, "")
	}
	return boxes[:1]
}
