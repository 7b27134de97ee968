package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
)

func (s *Server) peopleRoutes() []route {
	routes := []route{
		{get, "/account", store.Viewer, s.showAccount},
		{post, "/account/password", store.Viewer, s.changePassword},
		{post, "/account/tokens", store.Viewer, s.createToken},
		{post, "/account/tokens/:id/revoke", store.Viewer, s.revokeToken},

		{get, "/people", store.Admin, s.showPeople},
		{post, "/people/:id/role", store.Admin, s.changeRole},
		{post, "/people/:id/reset", store.Admin, s.makeResetLink},
		{post, "/people/:id/remove", store.Admin, s.removePerson},
		{post, "/people/removed/:id/readmit", store.Admin, s.readmitPerson},
		{post, "/people/invitations", store.Admin, s.invitePerson},
		{post, "/people/invitations/:id/revoke", store.Admin, s.revokeInvitation},
	}
	if s.SSO.Issuer != "" {
		client := s.newSingleSignOn()
		routes = append(routes, route{get, "/signin/sso", anyone, client.start}, route{get, callbackPath, anyone, client.finish})
	}
	if s.prefix != "" {
		routes = append(routes, route{get, "", anyone, s.enterPrefix})
	}
	return routes
}

func (s *Server) showPeople(c echo.Context) error {
	return s.renderPeople(c, http.StatusOK, views.People{})
}

// renderPeople adds the lists to a page, and draws it.
func (s *Server) renderPeople(c echo.Context, status int, page views.People) error {
	ctx := c.Request().Context()
	users, usersErr := s.store.Users(ctx)
	invitations, invitationsErr := s.store.Invitations(ctx)
	barred, barredErr := s.store.Barred(ctx)
	if err := errors.Join(usersErr, invitationsErr, barredErr); err != nil {
		return err
	}
	for _, role := range store.Roles {
		page.Roles = append(page.Roles, string(role))
	}
	for _, u := range users {
		page.People = append(page.People, views.Person{ID: u.ID, Name: u.Name, Role: string(u.Role), HasPassword: u.HasPassword(), CanSignIn: u.CanSignIn})
	}
	for _, i := range invitations {
		page.Invitations = append(page.Invitations, views.OpenInvitation{ID: i.ID, Role: string(i.Role), Note: i.Note, Resets: i.Resets, InvitedBy: i.InvitedBy, ExpiresAt: i.ExpiresAt})
	}
	for _, b := range barred {
		page.Removed = append(page.Removed, views.RemovedPerson(b))
	}
	return s.render(c, status, views.PeoplePage(page))
}

// refusePeople draws the page again with why its form was refused.
func (s *Server) refusePeople(c echo.Context, err error, typed views.People) error {
	return redraw(err, func(status int, reason string) error {
		typed.Refusal = reason
		return s.renderPeople(c, status, typed)
	})
}

func checkRole(typed string) (store.Role, error) {
	if !slices.Contains(store.Roles, store.Role(typed)) {
		return "", refuse(http.StatusUnprocessableEntity, "Choose a role from the list.", "")
	}
	return store.Role(typed), nil
}

func (s *Server) changeRole(c echo.Context) error {
	role, err := checkRole(c.FormValue("role"))
	if err == nil {
		err = s.store.SetRole(c.Request().Context(), idParam(c, "id"), role)
	}
	if err != nil {
		return s.refusePeople(c, err, views.People{})
	}
	if idParam(c, "id") == user(c).ID && role != store.Admin {
		return s.redirect(c, "/account")
	}
	return s.redirect(c, "/people")
}

func (s *Server) removePerson(c echo.Context) error {
	if err := s.store.RemoveUser(c.Request().Context(), idParam(c, "id")); err != nil {
		return s.refusePeople(c, err, views.People{})
	}
	return s.redirect(c, "/people")
}

func (s *Server) readmitPerson(c echo.Context) error {
	return s.then(c, s.store.Readmit(c.Request().Context(), idParam(c, "id")), "/people")
}

func (s *Server) invitePerson(c echo.Context) error {
	typed := views.People{Note: c.FormValue("note"), Role: c.FormValue("role")}
	var note, secret string
	role, err := checkRole(typed.Role)
	if err == nil && strings.TrimSpace(typed.Note) != "" {
		note, err = checkName(typed.Note)
	}
	if err == nil {
		secret, err = s.store.Invite(c.Request().Context(), user(c).ID, role, note)
	}
	if err != nil {
		return s.refusePeople(c, err, typed)
	}
	return s.renderPeople(c, http.StatusOK, views.People{Made: views.MadeLink{Address: s.link(WelcomePath(secret))}})
}

func (s *Server) makeResetLink(c echo.Context) error {
	var secret string
	u, err := s.store.User(c.Request().Context(), idParam(c, "id"))
	if err == nil {
		secret, err = s.store.InviteToReset(c.Request().Context(), user(c).ID, u)
	}
	if err != nil {
		return s.refusePeople(c, err, views.People{})
	}
	return s.renderPeople(c, http.StatusOK, views.People{Made: views.MadeLink{Address: s.link(WelcomePath(secret)), Resets: u.Name}})
}

func (s *Server) revokeInvitation(c echo.Context) error {
	return s.then(c, s.store.RevokeInvitation(c.Request().Context(), idParam(c, "id")), "/people")
}
