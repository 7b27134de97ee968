package web

import (
	"cmp"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
)

func (s *Server) addLinkCalls(a api) {
	addCall(a, call{"list-links", get, "/plans/{plan}/links", store.Viewer, http.StatusOK, "List a plan's shared links, newest first"}, s.apiListLinks)
	addCall(a, call{"create-link", post, "/plans/{plan}/links", store.Editor, http.StatusCreated, "Share a what-if with anyone who has the link"}, s.apiCreateLink)
	addAction(a, call{"revoke-link", http.MethodDelete, "/plans/{plan}/links/{id}", store.Editor, http.StatusNoContent, "Close a link for good"}, s.apiRevokeLink)
}

type apiLink struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Revision  int       `json:"revision"`
	Changes   []string  `json:"changes" nullable:"false"`
	Author    string    `json:"author"`
	Verdict   string    `json:"verdict" doc:"As it was when the link was made."`
	Open      bool      `json:"open" doc:"Neither revoked nor expired."`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	URL       string    `json:"url,omitempty" doc:"Given once, when the link is made. It holds the secret."`
}

func (s *Server) linkOf(l store.Link) apiLink {
	return apiLink{
		ID: l.ID, Name: l.Name, Revision: l.Revision, Changes: append([]string{}, l.Changes...), Author: l.Author,
		Verdict: l.Headline.Verdict, Open: s.isOpen(l), CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, RevokedAt: l.RevokedAt,
	}
}

type apiLinkList struct {
	Links []apiLink `json:"links" nullable:"false"`
}

func (s *Server) apiListLinks(c echo.Context, in *ofPlan) (apiLinkList, error) {
	if _, err := s.store.Plan(c.Request().Context(), in.Plan); err != nil {
		return apiLinkList{}, err
	}
	links, err := s.store.Links(c.Request().Context(), in.Plan)
	return apiLinkList{each(links, s.linkOf)}, err
}

type apiNewLink struct {
	Name     string   `json:"name"`
	Revision int      `json:"revision,omitempty" minimum:"1" doc:"By default, the latest."`
	Changes  []string `json:"changes,omitempty"`
	Lifetime string   `json:"lifetime,omitempty" doc:"Such as 7d, or never. By default, 30d."`
}

func (s *Server) apiCreateLink(c echo.Context, in *inPlan[apiNewLink]) (apiLink, error) {
	w, err := s.whatIf(c.Request().Context(), in.Plan, in.Body.Revision, in.Body.Changes)
	if err != nil {
		return apiLink{}, err
	}
	lifetime := cmp.Or(in.Body.Lifetime, views.Expiries[0].Span)
	if lifetime == "never" {
		lifetime = ""
	}
	link, address, err := s.share(c.Request().Context(), w, store.Link{}, in.Body.Name, lifetime, user(c).Name)
	made := s.linkOf(link)
	made.URL = address
	return made, err
}

func (s *Server) apiRevokeLink(c echo.Context, in *ofPlanItem) error {
	if _, err := s.store.Plan(c.Request().Context(), in.Plan); err != nil {
		return err
	}
	return s.store.RevokeLink(c.Request().Context(), in.Plan, in.ID)
}
