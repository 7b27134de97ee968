package web

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"headroom/store"
)

// sharedPage names a page of what a link pins, which is the same for all its readers.
type sharedPage struct {
	address, theme string
	fragment       bool
	engine         int // that it was shared from
}

const (
	sharedPagesKept   = 64
	largestSharedPage = 1 << 20
)

func sharedPageOf(c echo.Context, pinned *store.Headline) sharedPage {
	return sharedPage{c.Request().URL.RequestURI(), theme(c), isFragment(c), pinned.Engine}
}

// sendBench draws a page of the workbench, and keeps it if it is a link's own and whole.
func (s *Server) sendBench(c echo.Context, b *bench, status int, page templ.Component) error {
	if b.view.Shared != nil && len(b.changes) == 0 && status == http.StatusOK && b.view.Content != nil && b.view.Content.IsWhole() {
		return s.sendPinned(c, b.pinnedHeadline, page)
	}
	return s.render(c, status, page)
}

// sendPinned draws a page that is the same for all of a link's readers, and keeps it.
func (s *Server) sendPinned(c echo.Context, pinned *store.Headline, page templ.Component) error {
	html, err := s.draw(c, page)
	if err != nil {
		return err
	}
	if len(html) <= largestSharedPage {
		s.sharedPages.Add(sharedPageOf(c, pinned), html)
	}
	return c.HTMLBlob(http.StatusOK, html)
}
