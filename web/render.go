package web

import (
	"bytes"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"headroom/store"
	"headroom/views"
)

// isFragment reports whether htmx asks for part of a page.
func isFragment(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

// render draws into a buffer first, so that a failure gives an error and not half a page.
func (s *Server) render(c echo.Context, status int, page templ.Component) error {
	html, err := s.draw(c, page)
	if err != nil {
		return err
	}
	return c.HTMLBlob(status, html)
}

// theme is blank unless the browser has chosen one.
func theme(c echo.Context) string {
	if theme := cookieValue(c, "headroom_theme"); theme == "light" || theme == "dark" {
		return theme
	}
	return ""
}

func (s *Server) draw(c echo.Context, page templ.Component) ([]byte, error) {
	visit := views.Visit{Prefix: s.prefix, Theme: theme(c)}
	if u := user(c); u.ID != 0 {
		visit.User, visit.CanEdit, visit.IsAdmin, visit.CSRF = u.Name, holds(u, store.Editor), holds(u, store.Admin), csrfToken(c)
	}
	var buffer bytes.Buffer
	err := page.Render(views.WithVisit(c.Request().Context(), visit), &buffer)
	return withOverridesShown(buffer.Bytes()), err
}

// redirect sends the browser to a path of this site.
func (s *Server) redirect(c echo.Context, path string) error {
	if isFragment(c) {
		c.Response().Header().Set("HX-Redirect", s.prefix+path)
		return c.NoContent(http.StatusOK)
	}
	return c.Redirect(http.StatusSeeOther, s.prefix+path)
}
