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
	return s.renderSignIn(c, http.StatusOK, views.SignIn{Next: c.QueryParam("next")})
}

func (s *Server) renderSignIn(c echo.Context, status int, form views.SignIn) error {
	hasOwner, err := s.store.HasOwner(c.Request().Context())
	if err != nil {
		return err
	}
	form.NoOwner, form.HasSSO = !hasOwner, s.SSO.Issuer != ""
	return s.render(c, status, views.SignInPage(form))
}

func (s *Server) signIn(c echo.Context) error {
	form := views.SignIn{Name: strings.TrimSpace(c.FormValue("name")), Next: c.FormValue("next")}
	if err := s.signInWithPassword(c, form.Name, c.FormValue("password")); err != nil {
		return redraw(err, func(status int, reason string) error {
			form.Refusal = reason
			return s.renderSignIn(c, status, form)
		})
	}
	return s.redirect(c, localPath(form.Next))
}

var (
	errWrongPassword  = refuse(http.StatusUnauthorized, "That name and password do not match.", "")
	errTooManyGuesses = refuse(http.StatusTooManyRequests, "There have been too many wrong passwords.", "Try again in a few minutes.")
)

func (s *Server) signInWithPassword(c echo.Context, name, password string) error {
	u, err := s.store.UserNamed(c.Request().Context(), name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	right, err := s.guessPassword(c, name, password, u.PasswordHash)
	if err != nil {
		return err
	}
	if !right {
		return errWrongPassword
	}
	if err = s.startSession(c, u); errors.Is(err, store.ErrNotFound) {
		return errWrongPassword
	}
	return err
}

// guessPassword checks a password, unless there have been too many wrong ones.
func (s *Server) guessPassword(c echo.Context, name, password, stored string) (right bool, err error) {
	refund, allowed := s.signIns.guess(s.store.Now(), c.RealIP(), name, isKnownBrowser(c, stored))
	if !allowed {
		return false, errTooManyGuesses
	}
	if right = passwordMatches(password, stored); right {
		refund()
	}
	return right, nil
}

// localPath keeps a redirect on this site. Browsers read a backslash as a slash, and skip control characters.
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) || strings.ContainsFunc(path, unicode.IsControl) {
		return "/"
	}
	return path
}
