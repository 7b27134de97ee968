package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/store"
)

const (
	sessionCookie   = "headroom_session"
	sessionLifetime = 14 * 24 * time.Hour
	browserCookie   = "headroom_browser"
	browserLifetime = 365 * 24 * time.Hour
	userKey         = "user"
)

func cookieValue(c echo.Context, name string) string {
	if cookie, err := c.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie sets a cookie that scripts cannot read. A negative lifetime removes it.
func (s *Server) setCookie(c echo.Context, name, value string, lifetime time.Duration) {
	c.SetCookie(&http.Cookie{
		Name: name, Value: value, Path: s.prefix + "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: s.BaseURL.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

func sessionSecret(c echo.Context) string { return cookieValue(c, sessionCookie) }

// identify finds the request's user. The error is store.ErrNotFound if nobody is signed in.
func (s *Server) identify(c echo.Context) error {
	u, err := s.store.SessionUser(c.Request().Context(), sessionSecret(c))
	if err == nil {
		c.Set(userKey, u)
	}
	return err
}

// user is who is signed in. On a route for anyone it is the zero user.
func user(c echo.Context) store.User {
	u, _ := c.Get(userKey).(store.User)
	return u
}

// startSession signs a browser in. Checking a password takes a while, so the error is
// store.ErrNotFound if it has been changed, or the user removed, since they were read.
func (s *Server) startSession(c echo.Context, u store.User) error {
	secret, err := s.store.StartSession(c.Request().Context(), u.ID, sessionLifetime)
	if err != nil {
		return err
	}
	if current, err := s.store.SessionUser(c.Request().Context(), secret); err != nil {
		return err
	} else if current.PasswordHash != u.PasswordHash {
		return store.ErrNotFound
	}
	if s.setCookie(c, sessionCookie, secret, sessionLifetime); u.HasPassword() {
		s.setCookie(c, browserCookie, browserMark(u.PasswordHash), browserLifetime)
	}
	return nil
}

// browserMark shows that a browser has signed in with a password, and opens nothing. The hash has a
// random salt that never leaves the server, so the mark cannot be forged, nor used to test guesses.
func browserMark(passwordHash string) string {
	sum := sha256.Sum256([]byte("browser " + passwordHash))
	return hex.EncodeToString(sum[:16])
}

func isKnownBrowser(c echo.Context, passwordHash string) bool {
	return subtle.ConstantTimeCompare([]byte(cookieValue(c, browserCookie)), []byte(browserMark(passwordHash))) == 1 && passwordHash != ""
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.store.EndSession(c.Request().Context(), sessionSecret(c)); err != nil {
		return err
	}
	s.setCookie(c, sessionCookie, "", -time.Second)
	return s.redirect(c, "/signin")
}
