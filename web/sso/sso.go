// Package sso signs people in through an OpenID Connect provider, by the code flow with PKCE.
package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"headroom/store"
)

// Config names a provider, and whom to admit from it.
type Config struct {
	Issuer, ClientID, ClientSecret string
	// A verified address is admitted if it is in one of the domains, or its owner in one of the groups.
	Domains, Groups []string
}

// Client is safe for concurrent use.
type Client struct {
	config      Config
	redirectURL string
	http        *http.Client
	provider    atomic.Pointer[oidc.Provider]
}

// New does not contact the provider, so a server can start while that is down.
func New(config Config, redirectURL string) *Client {
	return &Client{config: config, redirectURL: redirectURL, http: &http.Client{Timeout: 10 * time.Second}}
}

// Attempt is the secrets of one sign-in, which the browser keeps while it is at the provider.
type Attempt struct{ State, Nonce, Verifier string }

// NewAttempt makes fresh secrets.
func NewAttempt() Attempt {
	return Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
}

// discover reads the provider's description, and keeps it once that has worked.
func (c *Client) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := c.provider.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, c.http), c.config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("discovering the provider: %w", err)
	}
	c.provider.Store(provider)
	return provider, nil
}

func (c *Client) oauth(provider *oidc.Provider) *oauth2.Config {
	scopes := []string{oidc.ScopeOpenID, oidc.ScopeEmail}
	// The groups scope is not standard, and a provider may refuse one that it does not know.
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if len(c.config.Groups) > 0 && provider.Claims(&offered) == nil && slices.Contains(offered.Scopes, "groups") {
		scopes = append(scopes, "groups")
	}
	return &oauth2.Config{ClientID: c.config.ClientID, ClientSecret: c.config.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: c.redirectURL, Scopes: scopes}
}

// Start returns the address at the provider to send the browser to.
func (c *Client) Start(ctx context.Context, attempt Attempt) (string, error) {
	provider, err := c.discover(ctx)
	if err != nil {
		return "", err
	}
	return c.oauth(provider).AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), nil
}

// Finish trades the code that the browser brought back for who it is. Its errors hold no secret.
// ErrUnverified and ErrOutsider come with the identity that is turned away.
func (c *Client) Finish(ctx context.Context, attempt Attempt, code string) (store.Identity, error) {
	provider, err := c.discover(ctx)
	if err != nil {
		return store.Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, c.http)
	token, err := c.oauth(provider).Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if refused := (*oauth2.RetrieveError)(nil); errors.As(err, &refused) {
		// The rest of the answer may quote what was sent.
		return store.Identity{}, fmt.Errorf("the provider refused the code: %s %s", refused.Response.Status, refused.ErrorCode)
	} else if err != nil {
		return store.Identity{}, fmt.Errorf("redeeming the code: %w", err)
	}
	person, err := c.verify(ctx, provider, token, attempt.Nonce)
	if err != nil {
		return store.Identity{}, err
	}
	// In the code flow a provider may keep addresses and groups out of the ID token.
	if c.config.admit(person) != nil && provider.UserInfoEndpoint() != "" {
		more, err := userInfo(ctx, provider, token)
		if err == nil {
			err = person.complete(more)
		}
		if err != nil {
			return store.Identity{}, err
		}
	}
	return store.Identity{Issuer: c.config.Issuer, Subject: person.Subject, Name: person.Email}, c.config.admit(person)
}

// verify reads the ID token. The library checks its signature, issuer, audience and expiry, and leaves the rest to us.
func (c *Client) verify(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, nonce string) (person claims, err error) {
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: c.config.ClientID}).Verify(ctx, raw)
	if err == nil {
		err = id.Claims(&person)
	}
	switch {
	case err != nil:
		return person, fmt.Errorf("reading the ID token: %w", err)
	case id.Nonce != nonce:
		return person, errors.New("the ID token is for another sign-in")
	case person.Party != "" && person.Party != c.config.ClientID:
		return person, errors.New("the ID token is for another client")
	case person.Subject == "":
		return person, errors.New("the ID token has no subject")
	}
	return person, nil
}

func userInfo(ctx context.Context, provider *oidc.Provider, token *oauth2.Token) (person claims, err error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err == nil {
		err = info.Claims(&person)
	}
	if err != nil {
		// The library's error quotes the answer, which may quote the token.
		return person, fmt.Errorf("reading the user info: %s", strings.ReplaceAll(err.Error(), token.AccessToken, "…"))
	}
	return person, nil
}
