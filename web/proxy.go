package web

import (
	"net"
	"net/url"

	"github.com/labstack/echo/v4"
)

// clientAddress believes X-Forwarded-For only as far back as the named proxies wrote it. Left to
// itself, echo would believe it from any private address.
func clientAddress(proxies []*net.IPNet) echo.IPExtractor {
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		trust = append(trust, echo.TrustIPRange(proxy))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

// enterPrefix adds the slash to the bare prefix, to which browsers do not send our cookies.
func (s *Server) enterPrefix(c echo.Context) error {
	return s.redirect(c, (&url.URL{Path: "/", RawQuery: c.QueryString()}).String())
}
