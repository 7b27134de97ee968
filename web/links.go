package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

// share makes a link to a what-if, and returns it with its address. It opens on the question or the sides
// that link has, if any. A blank lifetime never expires.
func (s *Server) share(ctx context.Context, w whatIf, link store.Link, name, lifetime, author string) (store.Link, string, error) {
	name, err := checkName(name)
	if err != nil {
		return store.Link{}, "", err
	}
	link.WhatIf = store.WhatIf{PlanID: w.plan.ID, Revision: w.revision, Changes: w.changes, Name: name, Author: author}
	if lifetime != "" {
		span, err := planner.ParseSpan(lifetime)
		if err != nil || span < time.Second {
			return link, "", refuse(http.StatusUnprocessableEntity, fmt.Sprintf("%q is not a lifetime.", lifetime), "Write it like 30d, or never.")
		}
		link.ExpiresAt = s.store.Now().Add(span)
	}
	if link.Headline, err = s.headline(ctx, w); err != nil {
		return link, "", err
	}
	link, secret, err := s.store.CreateLink(ctx, link)
	return link, s.link(sharedPath(secret)), err
}

func sharedPath(secret string) string { return "/s/" + secret }

// headline replays a what-if as the readers of a link will have it.
func (s *Server) headline(ctx context.Context, w whatIf) (store.Headline, error) {
	book, err := w.book()
	if err != nil {
		return store.Headline{}, err
	}
	r, err := s.runner.Report(ctx, runner.Job{Book: book.Declared()})
	if err != nil {
		return store.Headline{}, err
	}
	headline := store.Headline{Engine: sim.Version, Verdict: r.Verdict().Sentence()}
	for _, f := range r.Figures() {
		headline.Figures = append(headline.Figures, store.Figure{Key: f.Key, Title: f.Title, Text: f.Text(), Value: f.Value})
	}
	return headline, nil
}

func (s *Server) createLink(c echo.Context) error {
	w, err := s.whatIfIn(c)
	if err != nil {
		return err
	}
	return s.shareFromForm(c, w, store.Link{})
}

func (s *Server) shareFromForm(c echo.Context, w whatIf, link store.Link) error {
	_, address, err := s.share(c.Request().Context(), w, link, c.FormValue("name"), c.FormValue("expires"), user(c).Name)
	if err != nil {
		return err
	}
	return s.renderLinks(c, w.plan, address)
}

func (s *Server) listLinks(c echo.Context) error {
	plan, err := s.plan(c)
	if err != nil {
		return err
	}
	return s.renderLinks(c, plan, "")
}

func (s *Server) renderLinks(c echo.Context, plan store.Plan, made string) error {
	links, err := s.store.Links(c.Request().Context(), plan.ID)
	if err != nil {
		return err
	}
	page := views.LinksPage{PlanHeader: header(c, plan, views.Links), Made: made}
	for _, l := range links {
		opens, sides := "", []views.Choice{}
		for _, side := range l.Sides {
			sides = append(sides, views.Choice{Label: side.Name, Address: views.Address{Revision: side.Revision, Changes: side.Changes}})
		}
		if l.Question != 0 {
			opens = views.QuestionPath(plan.ID, l.Question)
		} else if l.Sides != nil {
			opens = page.Address.Comparing(sides).String()
		}
		page.Links = append(page.Links, views.ListedLink{
			ID: l.ID, Name: l.Name, Author: l.Author, Verdict: l.Headline.Verdict, WhatIf: addressOfWhatIf(l.WhatIf), Opening: openingOf(l), OpensAt: opens,
			CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, RevokedAt: l.RevokedAt, Open: s.isOpen(l),
		})
	}
	return s.render(c, http.StatusOK, views.SharedLinksPage(page))
}

func (s *Server) isOpen(l store.Link) bool {
	return l.RevokedAt.IsZero() && (l.ExpiresAt.IsZero() || l.ExpiresAt.After(s.store.Now()))
}

func addressOfWhatIf(w store.WhatIf) views.Address {
	return views.Address{Base: views.PlanPath(w.PlanID), Tab: views.Overview, Revision: w.Revision, Changes: w.Changes}
}

func (s *Server) revokeLink(c echo.Context) error {
	plan, err := s.plan(c)
	if err == nil {
		err = s.store.RevokeLink(c.Request().Context(), plan.ID, idParam(c, "id"))
	}
	return s.then(c, err, header(c, plan, views.Links).Address.String())
}
