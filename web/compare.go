package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

func (s *Server) showComparison(c echo.Context) error {
	here, err := s.whatIfIn(c)
	if err != nil {
		return err
	}
	page := views.ComparePage{PlanHeader: header(c, here.plan, views.Compare), Date: s.store.Now()}
	page.Address.Params.Del("csv")
	if err := s.choose(c, &page, here); err != nil {
		return err
	}
	if n := len(page.Chosen); n < 2 || n > views.MostSides {
		if n > 0 {
			page.Refusal = fmt.Sprintf("Tick two to four; %d is not a comparison that fits a page.", n)
		}
		return s.render(c, http.StatusOK, views.ComparisonPage(page))
	}
	file := c.QueryParam("csv")
	sides, err := s.replaySides(c, &page, file != "")
	if pending, ok := errors.AsType[runner.Pending](err); ok {
		page.Progress = new((float64(len(sides)) + pending.Progress) / float64(len(page.Chosen)))
	} else if err != nil {
		return err
	} else if page.Content = views.CompareContent(page.Address, sides); file != "" {
		return downloadData(c, here.plan.Name+" comparison", page.Content, file)
	}
	return s.render(c, http.StatusOK, views.ComparisonPage(page))
}

// Older revisions are reached through History: their results lead here with them chosen.
const revisionsOffered = 8

// choose lists what can be compared, and reads what is. By default that is the what-if in the
// address against its revision, or an older revision against the latest.
func (s *Server) choose(c echo.Context, page *views.ComparePage, here whatIf) error {
	ctx, base := c.Request().Context(), page.Address.Base
	revisions, err := s.store.Revisions(ctx, here.plan.ID, page.Latest, revisionsOffered)
	if err != nil {
		return err
	}
	named, err := s.store.WhatIfs(ctx, here.plan.ID)
	if err != nil {
		return err
	}
	ofRevision := func(number int, note string) views.Choice {
		return views.Choice{Label: fmt.Sprintf("Revision %d", number), Detail: note, Address: views.Address{Base: base, Revision: number}}
	}
	for _, r := range slices.Backward(revisions) {
		page.Choices = append(page.Choices, ofRevision(r.Number, r.Note))
	}
	current := views.Choice{Label: "This what-if", Detail: here.words(), Address: views.Address{Base: base, Revision: here.revision, Changes: here.changes}}
	for _, w := range slices.Backward(named) {
		choice := views.Choice{Label: w.Name, Detail: whatIf{baseline: here.baseline, changes: w.Changes}.words(), Address: addressOfWhatIf(w), WhatIfID: w.ID}
		if page.Choices = append(page.Choices, choice); w.Revision == here.revision && slices.Equal(w.Changes, here.changes) {
			current = choice
		}
	}
	switch {
	case c.QueryParams().Has("side"):
		page.Chosen = sidesIn(c, here.plan)
	case len(here.changes) > 0:
		page.Chosen = []views.Choice{ofRevision(here.revision, ""), current}
	case here.revision != page.Latest:
		page.Chosen = []views.Choice{ofRevision(here.revision, ""), ofRevision(page.Latest, "")}
	}
	offered := page.Chosen
	if len(here.changes) > 0 {
		offered = append(slices.Clone(offered), current)
	}
	for _, choice := range offered {
		if !slices.ContainsFunc(page.Choices, func(listed views.Choice) bool { return listed.Value() == choice.Value() }) {
			choice.Detail = whatIf{baseline: here.baseline, changes: choice.Address.Changes}.words()
			page.Choices = append(page.Choices, choice)
		}
	}
	return nil
}

// sidesIn reads the sides that a request's address holds.
func sidesIn(c echo.Context, plan store.Plan) (sides []views.Choice) {
	for _, value := range c.QueryParams()["side"] {
		if query, err := url.ParseQuery(value); err == nil && value != "" {
			a := addressOf(views.PlanPath(plan.ID), "", query)
			a.Revision = cmp.Or(a.Revision, plan.Latest.Number)
			sides = append(sides, views.Choice{Label: shortened(cmp.Or(query.Get("name"), "What-if"), views.MaxNameLength), Address: a})
		}
	}
	return sides
}

func (s *Server) replaySides(c echo.Context, page *views.ComparePage, toEnd bool) (report.Comparison, error) {
	var sides report.Comparison
	for _, choice := range page.Chosen {
		w, err := s.whatIf(c.Request().Context(), idParam(c, "plan"), choice.Address.Revision, choice.Address.Changes)
		if err != nil {
			return sides, err
		}
		job, err := w.job()
		if err != nil {
			return sides, err
		}
		r, err := s.waiter(c, sessionSecret(c), toEnd).replay(job)
		if err != nil {
			return sides, err
		}
		sides, page.Steps = append(sides, report.Side{Report: r, Label: choice.Label}), append(page.Steps, each(w.steps(), func(step report.Step) string { return step.Words }))
	}
	return sides, nil
}
