package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
	"headroom/web/sso"
)

const (
	callbackPath    = "/signin/sso/callback"
	attemptCookie   = "headroom_sso"
	attemptLifetime = 10 * time.Minute
	// Browsers drop a cookie of over 4,096 bytes, and a what-if's address can be longer.
	mostRememberedPath = 3000
)

var (
	errAttemptGone = refuse(http.StatusBadRequest, "That sign-in was not started in this browser, or took too long.", "Try again.")
	errDeclined    = refuse(http.StatusForbidden, "The provider did not sign you in.", "")
	errUnverified  = refuse(http.StatusForbidden, "The provider has not verified your email address.", "Verify it there, or ask an admin for an invitation.")
	errOutsider    = refuse(http.StatusForbidden, "Your account is not in a domain or group that may use this server.", "Ask an admin for an invitation.")
	errBarred      = refuse(http.StatusForbidden, "Your account here was removed.", "An admin can let you back in.")
	errProvider    = refuse(http.StatusBadGateway, "Single sign-on is not working just now.", "Passwords still work. The server's log has the cause.")
)

// singleSignOn is the two ends of a browser's trip to the provider.
type singleSignOn struct {
	*Server
	client *sso.Client
}

func (s *Server) newSingleSignOn() singleSignOn {
	return singleSignOn{s, sso.New(s.SSO, s.link(callbackPath))}
}

func (s singleSignOn) start(c echo.Context) error {
	attempt, next := sso.NewAttempt(), c.QueryParam("next")
	address, err := s.client.Start(c.Request().Context(), attempt)
	if err != nil {
		return s.turnAway(c, err, next)
	}
	s.setCookie(c, attemptCookie, packAttempt(attempt, next), attemptLifetime)
	return c.Redirect(http.StatusSeeOther, address)
}

func (s singleSignOn) finish(c echo.Context) error {
	attempt, next, ok := unpackAttempt(cookieValue(c, attemptCookie))
	if !ok || subtle.ConstantTimeCompare([]byte(c.QueryParam("state")), []byte(attempt.State)) != 1 {
		return s.turnAway(c, errAttemptGone, next)
	}
	s.setCookie(c, attemptCookie, "", -time.Second)
	if reason := c.QueryParam("error"); reason != "" {
		s.Log.Warn("the provider declined a sign-in", "error", shortened(reason, views.MaxNameLength))
		return s.turnAway(c, errDeclined, next)
	}
	who, err := s.client.Finish(c.Request().Context(), attempt, c.QueryParam("code"))
	if errors.Is(err, sso.ErrUnverified) || errors.Is(err, sso.ErrOutsider) {
		if err := s.store.Disown(c.Request().Context(), who); err != nil {
			return err
		}
	}
	if err == nil {
		who.Name, err = checkName(shortened(who.Name, views.MaxNameLength))
	}
	if err != nil {
		return s.turnAway(c, err, next)
	}
	u, err := s.store.IdentityUser(c.Request().Context(), who)
	if errors.Is(err, store.ErrBarred) {
		return s.turnAway(c, errBarred, next)
	}
	if err == nil {
		err = s.startSession(c, u)
	}
	return s.then(c, err, localPath(next))
}

// turnAway shows the sign-in page with the reason, so that a password can be tried instead.
func (s singleSignOn) turnAway(c echo.Context, err error, next string) error {
	switch {
	case errors.Is(err, sso.ErrUnverified):
		err = errUnverified
	case errors.Is(err, sso.ErrOutsider):
		err = errOutsider
	case !errors.As(err, &refusal{}):
		s.Log.Error("single sign-on failed", "error", err)
		err = errProvider
	}
	return s.renderSignIn(c, explain(err).status, views.SignIn{Next: next, Refusal: err.Error()})
}

// packAttempt makes a cookie's value of an attempt and where to go after it.
func packAttempt(a sso.Attempt, next string) string {
	if next = url.QueryEscape(next); len(next) > mostRememberedPath {
		next = ""
	}
	return strings.Join([]string{a.State, a.Nonce, a.Verifier, next}, ":")
}

func unpackAttempt(value string) (a sso.Attempt, next string, ok bool) {
	parts := strings.Split(value, ":")
	if len(parts) != 4 {
		return a, "", false
	}
	next, err := url.QueryUnescape(parts[3])
	return sso.Attempt{State: parts[0], Nonce: parts[1], Verifier: parts[2]}, next, err == nil
}
