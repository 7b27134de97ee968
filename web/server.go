// Package web serves the dashboard. A handler reads the request, calls the store or the runner, and
// renders a view.
package web

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"headroom/sim/runner"
	"headroom/store"
	"headroom/web/sso"
)

// Config is how a server is set up.
type Config struct {
	// BaseURL is where people reach the server. Links are built from it, and its path prefixes every route.
	BaseURL *url.URL
	Log     *slog.Logger
	// Patience is how long a page waits for a replay before it shows progress. 0 means 750 ms,
	// which has the first figures painted within a second.
	Patience time.Duration
	// TrustedProxies are the only peers whose X-Forwarded-For is believed.
	TrustedProxies []*net.IPNet
	// SSO is off without an issuer.
	SSO sso.Config
}

// Server is the dashboard, as an http.Handler.
type Server struct {
	Config
	prefix string
	store  *store.Store
	runner *runner.Runner
	echo   *echo.Echo
	desk   *desk

	metrics *metrics

	signIns     *throttle
	pinnedLinks *lru.Cache[pinnedSide, func() (pinnedWhatIf, error)]
	sharedPages *lru.Cache[sharedPage, []byte]
	allowances  sync.Map // of shared links: id → *runner.Allowance
}

// resultBytes is about how much memory finished replays may hold.
const resultBytes = 512 << 20

// New makes a server over a store.
func New(db *store.Store, config Config) *Server {
	if config.Patience == 0 {
		config.Patience = 750 * time.Millisecond
	}
	s := &Server{
		Config: config, prefix: strings.TrimSuffix(config.BaseURL.Path, "/"),
		store: db, runner: runner.New(resultBytes), echo: echo.New(), signIns: newThrottle(),
	}
	s.metrics = newMetrics(s.runner)
	s.pinnedLinks, _ = lru.New[pinnedSide, func() (pinnedWhatIf, error)](pinnedKept) // fails only for a size below 1
	s.sharedPages, _ = lru.New[sharedPage, []byte](sharedPagesKept)
	s.echo.HTTPErrorHandler = s.fail
	s.echo.IPExtractor = clientAddress(config.TrustedProxies)
	s.echo.Use(s.observe, middleware.RecoverWithConfig(middleware.RecoverConfig{DisableErrorHandler: true, DisablePrintStack: true, LogErrorFunc: withStack}), s.secure())
	for _, r := range s.routes() {
		s.echo.Add(r.method, s.prefix+r.path, r.handle, s.admit(r))
	}
	s.addAPI()
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// StopReplays answers those who wait for a replay, and any who ask for one later, that the server is shutting down.
func (s *Server) StopReplays() { s.runner.Close() }

// link is the full address of a path.
func (s *Server) link(path string) string { return strings.TrimSuffix(s.BaseURL.String(), "/") + path }

// OwnerLinkLifetime is how long the link that a new server prints can be used.
const OwnerLinkLifetime = 15 * time.Minute

// OwnerLink returns a one-time link that makes its user an admin, or "" if an admin can already sign in.
func (s *Server) OwnerLink(ctx context.Context) (string, error) {
	if has, err := s.store.HasOwner(ctx); has || err != nil {
		return "", err
	}
	secret, err := s.store.InviteOwner(ctx, OwnerLinkLifetime)
	return s.link(WelcomePath(secret)), err
}
