package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"headroom/planner/demo"
	"headroom/store"
	"headroom/web"
	"headroom/web/sso"
)

type serveCommand struct {
	Addr    string `default:"127.0.0.1:8080" env:"PLANNER_ADDR" placeholder:"HOST:PORT" help:"Where to listen (${default})."`
	DB      string `name:"db" default:"headroom.db" env:"PLANNER_DB" placeholder:"FILE" help:"The database; it is made if need be (${default})."`
	BaseURL string `env:"PLANNER_BASE_URL" placeholder:"URL" help:"Where people reach the server, if not at its address: links are built from it, and its path prefixes every page."`

	TrustedProxy []string   `env:"PLANNER_TRUSTED_PROXY" placeholder:"CIDR" help:"The address or range of a proxy whose X-Forwarded-For is believed."`
	OIDC         oidcFlags  `embed:"" prefix:"oidc-" envprefix:"PLANNER_OIDC_" group:"Single sign-on"`
	Replays      queueFlags `embed:"" group:"Workers"`
}

// oidcFlags is sso.Config, with the flags that fill it.
type oidcFlags struct {
	Issuer       string   `env:"ISSUER" placeholder:"URL" help:"The OpenID Connect provider."`
	ClientID     string   `env:"CLIENT_ID" placeholder:"ID" help:"This server's client at the provider."`
	ClientSecret string   `env:"CLIENT_SECRET" placeholder:"SECRET" help:"The client's secret. Prefer the variable: other users of the machine can read flags."`
	Domains      []string `name:"domain" env:"DOMAIN" placeholder:"DOMAIN" help:"Admit verified addresses in this domain."`
	Groups       []string `name:"group" env:"GROUP" placeholder:"GROUP" help:"Admit members of this group who have a verified address."`
}

func (c serveCommand) Run(ctx context.Context) (err error) {
	if err := sso.Config(c.OIDC).Check(); err != nil {
		return usageError{err}
	}
	proxies, err := c.trustedProxies()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Addr)
	if err != nil {
		return err
	}
	config := web.Config{Log: newLog()}
	config.TrustedProxies, config.SSO = proxies, sso.Config(c.OIDC)
	if config.BaseURL, err = c.baseURL(listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	db, err := store.Open(ctx, c.DB)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := addDemoIfNew(ctx, db); err != nil {
		return err
	}
	if err := db.RecordServing(ctx, store.Serving{BaseURL: config.BaseURL.String(), Issuer: config.SSO.Issuer}); err != nil {
		return err
	}
	if _, err := memlimit.Set(memlimit.WithProvider(memoryOfMachine)); err != nil {
		config.Log.Warn("replays are not kept within a memory limit; set GOMEMLIMIT", "error", err)
	}
	dashboard := web.New(db, config)
	replays, err := c.Replays.open(ctx, db, config.Log, dashboard)
	if err != nil {
		return err
	}
	defer replays.Close()
	closeDesk, err := dashboard.AnswerQuestions(ctx, replays)
	if err != nil {
		return err
	}
	defer closeDesk()
	link, err := dashboard.OwnerLink(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("Headroom is serving at %s\n", config.BaseURL)
	if link != "" {
		fmt.Printf("To become its owner, open this link within %.0f minutes. It works once:\n%s\n", web.OwnerLinkLifetime.Minutes(), link)
	}
	return serveUntilDone(ctx, listener, dashboard, config.Log)
}

func (c serveCommand) baseURL(listening *net.TCPAddr) (*url.URL, error) {
	if c.BaseURL == "" && listening.IP.IsUnspecified() {
		return &url.URL{Scheme: "http", Host: fmt.Sprintf("localhost:%d", listening.Port)}, nil
	}
	if c.BaseURL == "" {
		return &url.URL{Scheme: "http", Host: listening.String()}, nil
	}
	base, err := url.Parse(c.BaseURL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" || base.RawQuery != "" || base.Fragment != "" || base.User != nil {
		return nil, usagef("--base-url %q is not an address like https://tools.example.com/headroom", c.BaseURL)
	}
	if !plainPrefix.MatchString(base.EscapedPath()) {
		return nil, usagef("the path of --base-url %q may hold only letters, digits and - _ . ~ between single slashes", c.BaseURL)
	}
	return base, nil
}

// plainPrefix matches a path that reads the same in a route, a link and a cookie.
var plainPrefix = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/?$`)

func (c serveCommand) trustedProxies() ([]*net.IPNet, error) {
	var proxies []*net.IPNet
	for _, text := range c.TrustedProxy {
		cidr := strings.TrimSpace(text)
		if ip, err := netip.ParseAddr(cidr); err == nil {
			cidr = netip.PrefixFrom(ip, ip.BitLen()).String()
		}
		_, network, err := net.ParseCIDR(cidr)
		if err != nil {
			return nil, usagef("--trusted-proxy %q is not an address like 10.0.0.7 or a range like 10.0.0.0/24", text)
		}
		proxies = append(proxies, network)
	}
	return proxies, nil
}

// memoryOfMachine is the container's limit, if there is one and it is less.
func memoryOfMachine() (uint64, error) {
	container, unknown := memlimit.FromCgroup()
	if unknown != nil {
		return memlimit.FromSystem()
	}
	machine, _ := memlimit.FromSystem() // 0 if it is unknown
	return min(container, cmp.Or(machine, container)), nil
}

func addDemoIfNew(ctx context.Context, db *store.Store) error {
	if isNew, err := db.IsNew(ctx); err != nil || !isNew {
		return err
	}
	plan, err := demo.Book().Plan()
	if err == nil {
		_, err = db.CreatePlan(ctx, demo.Name, plan, "Headroom", "The demo plan")
	}
	return err
}

// serveUntilDone lets requests that are under way finish before it returns. Those that still
// wait for a replay halfway through that grace are told to try again.
func serveUntilDone(ctx context.Context, listener net.Listener, dashboard *web.Server, log *slog.Logger) error {
	server := &http.Server{Handler: dashboard, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn)}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	const graceTime = 10 * time.Second
	grace, cancel := context.WithTimeout(context.Background(), graceTime)
	defer cancel()
	defer time.AfterFunc(graceTime/2, dashboard.StopReplays).Stop()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
