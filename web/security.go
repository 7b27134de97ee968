package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/store"
)

// Scripts and styles come only from our own files, and nothing loads from another host.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// secure sets the headers of every response, and refuses what another site makes a browser send.
func (s *Server) secure() echo.MiddlewareFunc {
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(s.BaseURL.Scheme + "://" + s.BaseURL.Host) // a scheme and a host are always an origin
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			header := c.Response().Header()
			header.Set(echo.HeaderContentSecurityPolicy, contentPolicy)
			header.Set(echo.HeaderXContentTypeOptions, "nosniff")
			header.Set(echo.HeaderCacheControl, "no-store")
			header.Set("X-Robots-Tag", "noindex")
			// Under no-referrer a browser posts with a null Origin, so only pages without forms get it.
			if header.Set(echo.HeaderReferrerPolicy, "same-origin"); strings.HasPrefix(c.Request().URL.Path, s.prefix+"/s/") {
				header.Set(echo.HeaderReferrerPolicy, "no-referrer")
			}
			if origins.Check(c.Request()) != nil {
				return errForged
			}
			return next(c)
		}
	}
}

var (
	errForged    = refuse(http.StatusForbidden, "That form did not come from this page.", "Go back, reload the page and send it again.")
	errForbidden = refuse(http.StatusForbidden, "Your role does not allow that.", "An admin can change your role.")
)

// admit lets a request through to a route if its user has the role, and its form the session's token.
func (s *Server) admit(r route) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request := c.Request()
			request.Body = http.MaxBytesReader(c.Response(), request.Body, r.bodyLimit())
			if r.role != anyone {
				if err := s.identify(c); errors.Is(err, store.ErrNotFound) {
					return s.askToSignIn(c)
				} else if err != nil {
					return err
				}
				if !holds(user(c), r.role) {
					return errForbidden
				}
			}
			if request.ContentLength > r.bodyLimit() {
				return &http.MaxBytesError{Limit: r.bodyLimit()}
			}
			if r.method == post {
				if err := readForm(c); err != nil {
					return err
				}
				if r.role != anyone && subtle.ConstantTimeCompare([]byte(request.PostFormValue("csrf")), []byte(csrfToken(c))) != 1 {
					return errForged
				}
			}
			return next(c)
		}
	}
}

func readForm(c echo.Context) error {
	_, err := c.FormParams()
	if tooLarge := (*http.MaxBytesError)(nil); err == nil || errors.As(err, &tooLarge) {
		return err
	}
	return refuse(http.StatusBadRequest, "The form could not be read.", err.Error())
}

// holds reports whether a user has a role, or a greater one.
func holds(u store.User, role store.Role) bool {
	return slices.Index(store.Roles, u.Role) >= slices.Index(store.Roles, role)
}

func (s *Server) askToSignIn(c echo.Context) error {
	if c.Request().Method != get {
		return refuse(http.StatusUnauthorized, "You are not signed in.", "Sign in on another tab, then go back, reload and send it again.")
	}
	if next := strings.TrimPrefix(c.Request().URL.RequestURI(), s.prefix); next != "/" {
		return s.redirect(c, "/signin?next="+url.QueryEscape(next))
	}
	return s.redirect(c, "/signin")
}

// csrfToken is derived from the session's secret, which another site cannot read.
func csrfToken(c echo.Context) string {
	sum := sha256.Sum256([]byte("csrf " + sessionSecret(c)))
	return hex.EncodeToString(sum[:16])
}
