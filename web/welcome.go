package web

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
)

// WelcomePath is where an invitation or a reset link leads, below the base URL.
func WelcomePath(secret string) string { return "/welcome/" + secret }

var errInvitationGone = refuse(http.StatusNotFound, "This link has been used, or has expired.", "Ask an admin for another. A server without an admin prints a new one each time it starts.")

// welcomeForm is the blank form of the invitation in the path.
func (s *Server) welcomeForm(c echo.Context) (views.Welcome, error) {
	invitation, err := s.store.Invitation(c.Request().Context(), c.Param("secret"))
	if errors.Is(err, store.ErrNotFound) {
		err = errInvitationGone
	}
	return views.Welcome{Role: string(invitation.Role), Name: invitation.Resets, IsReset: invitation.Resets != ""}, err
}

func (s *Server) showWelcome(c echo.Context) error {
	form, err := s.welcomeForm(c)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.WelcomePage(form))
}

func (s *Server) acceptInvitation(c echo.Context) error {
	form, err := s.welcomeForm(c)
	if err != nil {
		return err
	}
	if !form.IsReset {
		form.Name = c.FormValue("name")
	}
	var u store.User
	name, err := checkName(form.Name)
	if err == nil {
		err = checkNewPassword(c.FormValue("password"))
	}
	if err == nil {
		u, err = s.store.AcceptInvitation(c.Request().Context(), c.Param("secret"), name, hashPassword(c.FormValue("password")))
	}
	if errors.Is(err, store.ErrNotFound) {
		return errInvitationGone
	} else if err != nil {
		return redraw(err, func(status int, reason string) error {
			form.Refusal = reason
			return s.render(c, status, views.WelcomePage(form))
		})
	}
	if err := s.startSession(c, u); err != nil {
		return err
	}
	return s.openOnlyPlan(c)
}

// openOnlyPlan takes a newcomer straight to the plan if there is just one, as on a new server.
func (s *Server) openOnlyPlan(c echo.Context) error {
	plans, err := s.store.Plans(c.Request().Context())
	if err != nil {
		return err
	}
	if len(plans) == 1 {
		return s.redirect(c, overviewPath(plans[0].ID))
	}
	return s.redirect(c, "/")
}
