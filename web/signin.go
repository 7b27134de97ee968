package web

import (
	"errors"
	"net/http"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
)

func (s *Server) showSignIn(c echo.Context) error {
	hasOwner, err := s.store.HasOwner(c.Request().Context())
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.SignInPage(views.SignIn{Next: c.QueryParam("next"), NoOwner: !hasOwner}))
}

func (s *Server) signIn(c echo.Context) error {
	form := views.SignIn{Name: strings.TrimSpace(c.FormValue("name")), Next: c.FormValue("next")}
	refund, allowed := s.signIns.guess("address "+c.RealIP(), "name "+strings.ToLower(form.Name[:min(len(form.Name), 4*views.MaxNameLength)]))
	if !allowed {
		form.Refusal = "There have been too many wrong passwords. Try again in a minute."
		return s.render(c, http.StatusTooManyRequests, views.SignInPage(form))
	}
	u, err := s.store.UserNamed(c.Request().Context(), form.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if !passwordMatches(c.FormValue("password"), u.PasswordHash) {
		form.Refusal = "That name and password do not match."
		return s.render(c, http.StatusUnauthorized, views.SignInPage(form))
	}
	refund()
	if err := s.startSession(c, u); err != nil {
		return err
	}
	return s.redirect(c, localPath(form.Next))
}

// localPath keeps a redirect on this site. Browsers read a backslash as a slash, and skip control characters.
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) || strings.ContainsFunc(path, unicode.IsControl) {
		return "/"
	}
	return path
}

var errInvitationGone = refuse(http.StatusNotFound, "This link has been used, or has expired.", "Ask an admin for another. A server without an admin prints a new one each time it starts.")

func (s *Server) invitation(c echo.Context) (store.Invitation, error) {
	invitation, err := s.store.Invitation(c.Request().Context(), c.Param("secret"))
	if errors.Is(err, store.ErrNotFound) {
		err = errInvitationGone
	}
	return invitation, err
}

func (s *Server) showWelcome(c echo.Context) error {
	invitation, err := s.invitation(c)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.WelcomePage(views.Welcome{Role: string(invitation.Role)}))
}

func (s *Server) acceptInvitation(c echo.Context) error {
	invitation, err := s.invitation(c)
	if err != nil {
		return err
	}
	form := views.Welcome{Role: string(invitation.Role), Name: c.FormValue("name"), Refusal: passwordFault(c.FormValue("password"))}
	name, err := checkName(form.Name)
	if err != nil {
		form.Refusal = err.Error()
	}
	if form.Refusal != "" {
		return s.render(c, http.StatusUnprocessableEntity, views.WelcomePage(form))
	}
	u, err := s.store.AcceptInvitation(c.Request().Context(), c.Param("secret"), name, hashPassword(c.FormValue("password")))
	if errors.Is(err, store.ErrNameTaken) {
		form.Refusal = "That name is taken. Choose another."
		return s.render(c, http.StatusUnprocessableEntity, views.WelcomePage(form))
	}
	if err == nil {
		err = s.startSession(c, u)
	}
	if err != nil {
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
