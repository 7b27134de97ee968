package web

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode"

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

const csvType = "text/csv; charset=utf-8"

// download sends a file. Its name keeps only what is safe in a file name on any system.
func download(c echo.Context, name, extension, contentType string, write func(io.Writer) error) error {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": strings.Join(words, "-") + extension}))
	return write(c.Response())
}

// downloadData sends the rows behind one of a page's charts or tables.
func downloadData(c echo.Context, of string, content *views.Content, name string) error {
	table := content.Data(name)
	if table == nil {
		return echo.ErrNotFound
	}
	about := content.About(of)
	return download(c, strings.Join([]string{of, table.Name, about.Days}, " "), ".csv", csvType, table.Stamped(about).WriteCSV)
}
