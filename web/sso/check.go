package sso

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Check says what is wrong with a configuration, in the words of the server's flags. One that is
// wholly blank turns single sign-on off.
func (c Config) Check() error {
	admitsSome := len(c.Domains)+len(c.Groups) > 0
	if c.Issuer == "" {
		if c.ClientID != "" || c.ClientSecret != "" || admitsSome {
			return errors.New("single sign-on needs --oidc-issuer")
		}
		return nil
	}
	switch {
	case !isSafeIssuer(c.Issuer):
		return fmt.Errorf("--oidc-issuer %q is not an address like https://id.example.com; only loopback may use http", c.Issuer)
	case c.ClientID == "":
		return errors.New("single sign-on needs --oidc-client-id")
	case !admitsSome:
		return errors.New("single sign-on needs --oidc-domain or --oidc-group, or anyone with an account at the provider could read every plan")
	case slices.Contains(c.Groups, ""):
		return errors.New("--oidc-group is blank")
	}
	for _, domain := range c.Domains {
		if domain == "" || strings.ContainsAny(domain, "@*/ ") {
			return fmt.Errorf("--oidc-domain %q is not a domain like example.com", domain)
		}
	}
	return nil
}

// isSafeIssuer reports whether the keys that an issuer serves cannot be swapped on the way.
func isSafeIssuer(issuer string) bool {
	u, err := url.Parse(issuer)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}
