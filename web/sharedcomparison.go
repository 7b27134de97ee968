package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

// shareComparison makes a link that opens on a comparison. Its other tabs replay the last side.
func (s *Server) shareComparison(c echo.Context) error {
	ctx := c.Request().Context()
	plan, err := s.plan(c)
	if err != nil {
		return err
	}
	chosen := sidesIn(c, plan)
	if len(chosen) < 2 || len(chosen) > views.MostSides {
		return refuse(http.StatusUnprocessableEntity, "There is no comparison to share.", "Tick two to four plans first.")
	}
	var link store.Link
	var last whatIf
	for _, choice := range chosen {
		if last, err = s.whatIf(ctx, plan.ID, choice.Address.Revision, choice.Address.Changes); err != nil {
			return err
		}
		headline, err := s.headline(ctx, last)
		if err != nil {
			return err
		}
		link.Sides = append(link.Sides, store.Side{Name: choice.Label, Revision: last.revision, Changes: last.changes, Headline: headline})
	}
	return s.shareFromForm(c, last, link)
}

func (s *Server) showSharedComparison(c echo.Context, link store.Link, a views.Address) error {
	file := a.Params.Get("csv")
	a.Params.Del("csv")
	a.Changes = nil
	page := views.ComparePage{
		PlanHeader: views.PlanHeader{Name: link.Name, Address: a, Opening: openingOf(link)}, Date: link.CreatedAt,
		Shared: &views.Shared{CreatedAt: link.CreatedAt, ExpiresAt: link.ExpiresAt},
	}
	var sides report.Comparison
	for i, side := range link.Sides {
		pinned, err := s.pinned(c.Request().Context(), link, i)
		if err != nil {
			return err
		}
		r, err := s.waiter(c, readerOf(c, link), file != "").replay(runner.Job{Book: pinned.book, Finish: true})
		if pending, ok := errors.AsType[runner.Pending](err); ok {
			page.Progress = new((float64(i) + pending.Progress) / float64(len(link.Sides)))
			return s.render(c, http.StatusOK, views.ComparisonPage(page))
		} else if err != nil {
			return err
		}
		for _, line := range disagreements(&side.Headline, r) {
			page.Shared.Disagreements = append(page.Shared.Disagreements, fmt.Sprintf("%s · %s", report.Letter(i), line))
		}
		sides, page.Steps = append(sides, report.Side{Report: r, Label: side.Name}), append(page.Steps, pinned.steps)
		page.Chosen = append(page.Chosen, views.Choice{Label: side.Name, Address: views.Address{Revision: side.Revision}})
	}
	if page.Content = views.CompareContent(a, sides); file != "" {
		return downloadData(c, link.Name, page.Content, file)
	}
	return s.sendPinned(c, &link.Headline, views.ComparisonPage(page))
}
