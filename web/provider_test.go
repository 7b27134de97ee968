package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"headroom/store"
	"headroom/web/sso"
)

const (
	testClient       = "headroom"
	testClientSecret = "the-client-secret"
	testAccessToken  = "the-access-token"
)

// assertion is what a provider says. Claims that it leaves blank are given their right values.
type assertion struct {
	Issuer   string          `json:"iss,omitempty"`
	Audience string          `json:"aud,omitempty"`
	Party    string          `json:"azp,omitempty"`
	Expiry   int64           `json:"exp,omitempty"`
	Nonce    string          `json:"nonce,omitempty"`
	Subject  string          `json:"sub,omitempty"`
	Email    string          `json:"email,omitempty"`
	Verified json.RawMessage `json:"email_verified,omitempty"`
	Groups   json.RawMessage `json:"groups,omitempty"`

	userInfo *assertion // nil: the same
	signer   *ecdsa.PrivateKey
}

func verified(subject, email string) assertion {
	return assertion{Subject: subject, Email: email, Verified: []byte("true")}
}

// provider is an OpenID Connect provider on loopback. It insists on PKCE, and takes each code once.
type provider struct {
	*httptest.Server
	key    *ecdsa.PrivateKey
	down   atomic.Bool
	says   atomic.Pointer[assertion]
	grants sync.Map // code → the url.Values that asked for it
}

func newSigningKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func newProvider(t *testing.T) *provider {
	p := &provider{key: newSigningKey()}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.Handle("GET /keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "key", Algorithm: oidc.ES256}}})
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.redeem)
	mux.HandleFunc("GET /userinfo", p.tellMore)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.down.Load() {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *provider) describe(w http.ResponseWriter, _ *http.Request) {
	_ = json.NewEncoder(w).Encode(struct {
		oidc.ProviderConfig
		Scopes []string `json:"scopes_supported"`
	}{
		oidc.ProviderConfig{IssuerURL: p.URL, AuthURL: p.URL + "/authorize", TokenURL: p.URL + "/token", UserInfoURL: p.URL + "/userinfo", JWKSURL: p.URL + "/keys", Algorithms: []string{oidc.ES256}},
		[]string{"openid", "email", "groups"},
	})
}

func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked, code := r.URL.Query(), rand.Text()
	if asked.Get("client_id") != testClient || asked.Get("response_type") != "code" || asked.Get("code_challenge_method") != "S256" {
		http.Error(w, "not the code flow with PKCE", http.StatusBadRequest)
		return
	}
	p.grants.Store(code, asked)
	http.Redirect(w, r, asked.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode(), http.StatusSeeOther)
}

func (p *provider) redeem(w http.ResponseWriter, r *http.Request) {
	grant, _ := p.grants.LoadAndDelete(r.FormValue("code"))
	asked, _ := grant.(url.Values)
	if client, secret, _ := r.BasicAuth(); client != testClient || secret != testClientSecret || r.FormValue("redirect_uri") != asked.Get("redirect_uri") ||
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != asked.Get("code_challenge") {
		http.Error(w, `{"error": "invalid_grant", "error_description": "`+r.Form.Encode()+`"}`, http.StatusBadRequest)
		return
	}
	a := assertion{Issuer: p.URL, Audience: testClient, Expiry: time.Now().Add(time.Hour).Unix(), Nonce: asked.Get("nonce")}
	must(0, json.Unmarshal(must(json.Marshal(p.says.Load())), &a))
	signer := p.says.Load().signer
	if signer == nil {
		signer = p.key
	}
	_ = json.NewEncoder(w).Encode(struct {
		oauth2.Token
		IDToken string `json:"id_token"`
	}{oauth2.Token{AccessToken: testAccessToken, TokenType: "Bearer"}, oidctest.SignIDToken(signer, "key", oidc.ES256, string(must(json.Marshal(a))))})
}

func (p *provider) tellMore(w http.ResponseWriter, r *http.Request) {
	a := p.says.Load()
	if a.userInfo != nil {
		a = a.userInfo
	}
	if a.Subject == "" {
		http.Error(w, "nobody has "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		return
	}
	_ = json.NewEncoder(w).Encode(a)
}

// site is a site that admits the provider's example.com and its planners.
func (p *provider) site(t *testing.T, configure ...func(*Config)) *site {
	s := newSite(t, append(configure, func(c *Config) {
		c.SSO = sso.Config{Issuer: p.URL, ClientID: testClient, ClientSecret: testClientSecret, Domains: []string{"example.com", "work.example"}, Groups: []string{"planners"}}
	})...)
	must(0, s.store.RecordServing(t.Context(), store.Serving{BaseURL: s.link(""), Issuer: p.URL}))
	return s
}

// callback follows the sign-in page's link to the provider, and returns the path that it sends the browser back to.
func (p *provider) callback(b *browser, says assertion, next string) string {
	b.t.Helper()
	p.says.Store(&says)
	link := b.get("/signin?next="+url.QueryEscape(next)).Find("a#sso").AttrOr("href", "")
	address := must(b.BaseURL.Parse(link)).String()
	for range 2 {
		address = b.do(must(http.NewRequestWithContext(b.t.Context(), get, address, nil))).expect(http.StatusSeeOther).header.Get("Location")
	}
	return b.pathOf(address)
}

func (p *provider) signIn(b *browser, says assertion) reply {
	b.t.Helper()
	return b.get(p.callback(b, says, ""))
}
