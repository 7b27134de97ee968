package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"headroom/sim"
	"headroom/store"
	"headroom/views"
)

// shareAnswer makes a link that opens on an answer. Its other tabs replay the what-if that the answer
// leads to or, if that is more than a what-if holds, the one that was asked about.
func (s *Server) shareAnswer(c echo.Context) error {
	ctx := c.Request().Context()
	q, err := s.question(ctx, idParam(c, "plan"), idParam(c, "id"), 0)
	if err != nil {
		return err
	} else if q.State != store.Done {
		return refuse(http.StatusConflict, "That question has no answer to share.", "")
	}
	answer, unreadable := q.decoded()
	w, err := s.whatIf(ctx, q.PlanID, q.Revision, q.Changes)
	if err = errors.Join(err, unreadable); err != nil {
		return err
	}
	if changes := slices.Concat(q.Changes, answer.Gist().Changes); len(changes) <= maxChanges {
		w.changes = changes
	}
	return s.shareFromForm(c, w, store.Link{Question: q.ID})
}

// showSharedAnswer draws the stored answer, and so replays nothing.
func (s *Server) showSharedAnswer(c echo.Context, link store.Link, a views.Address) error {
	ctx := c.Request().Context()
	q, err := s.question(ctx, link.PlanID, link.Question, 0)
	if err != nil {
		return err
	}
	answer, unreadable := q.decoded()
	w, err := s.whatIf(ctx, q.PlanID, q.Revision, q.Changes)
	if err = errors.Join(err, unreadable); err != nil {
		return err
	}
	plan, err := s.checked(w)
	if err != nil {
		return errors.New("a shared answer's what-if is no longer valid") // its problems could quote private cells
	}
	a.Changes = nil
	page := views.SharedAnswer{
		PlanHeader: views.PlanHeader{Name: link.Name, Address: a, Opening: openingOf(link)},
		Shared:     views.Shared{CreatedAt: link.CreatedAt, ExpiresAt: link.ExpiresAt, Steps: publicSteps(w)},
		Replays:    len(link.Changes) > len(q.Changes),
		Shown:      &views.ShownAnswer{ListedQuestion: listedQuestion(q.Question), OlderEngine: q.Engine != sim.Version},
	}
	if page.Shown.Show(a, a.Params, answer, plan); a.Params.Has("csv") {
		return downloadData(c, link.Name, page.Shown.Content, a.Params.Get("csv"))
	}
	return s.render(c, http.StatusOK, views.SharedAnswerPage(page))
}
