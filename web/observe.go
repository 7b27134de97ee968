package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

const healthPath = "/healthz"

// statusClientLeft is what logs and metrics show, as nginx's do, when nobody waited for the answer.
const statusClientLeft = 499

func clientLeft(c echo.Context) bool { return errors.Is(c.Request().Context().Err(), context.Canceled) }

var knownMethods = []string{get, post, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead, http.MethodOptions}

// observe counts and logs each request. It records nothing that the client wrote, as an address, a
// query or a header can hold a secret, and would make a new series of metrics each time.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began := time.Now()
		if err := next(c); err != nil {
			c.Error(err) // which sets the status
		}
		took, status := time.Since(began), c.Response().Status
		if clientLeft(c) && !c.Response().Committed {
			status = statusClientLeft
		}
		method, pattern := c.Request().Method, cmp.Or(strings.TrimPrefix(c.Path(), s.prefix), "/")
		if c.Path() == "" {
			pattern = "unmatched"
		}
		if !slices.Contains(knownMethods, method) {
			method = "other"
		}
		s.metrics.countRequest(method, pattern, status, took)
		if pattern != healthPath && !strings.HasPrefix(pattern, "/static/") {
			s.Log.Info("request", "method", method, "route", pattern, "status", status, "duration_ms", float64(took.Microseconds())/1000, "user", user(c).Name)
		}
		return nil
	}
}

// healthPatience is shorter than a prober's, so that a stuck database is an answer and a log line.
const healthPatience = 3 * time.Second

func (s *Server) showHealth(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), healthPatience)
	defer cancel()
	if err := s.store.Ping(ctx); err != nil {
		s.Log.Error("health check failed", "error", err)
		return c.String(http.StatusServiceUnavailable, "unavailable\n")
	}
	return c.String(http.StatusOK, "ok\n")
}
