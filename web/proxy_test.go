package web

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"headroom/store"
)

// behindProxy serves a site at /tools/headroom of a TLS proxy, and returns a maker of browsers that trust its certificate.
func behindProxy(t *testing.T, p *provider) (*site, func() *browser) {
	var proxy *httptest.Server
	s := p.site(t, trusting("127.0.0.1/32"), func(c *Config) {
		backend := c.BaseURL
		proxy = httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(backend)
			r.SetXForwarded()
			// Nothing may be built from these.
			r.Out.Header.Set("X-Forwarded-Host", "wrong.example")
			r.Out.Header.Set("X-Forwarded-Proto", "http")
		}})
		c.BaseURL = must(url.Parse(proxy.URL + "/tools/headroom/"))
	})
	t.Cleanup(proxy.Close)
	return s, func() *browser {
		b := s.stranger()
		b.client.Transport = proxy.Client().Transport
		return b
	}
}

func (r reply) keepsPrefix() reply {
	r.t.Helper()
	for _, attribute := range []string{"href", "src", "action"} {
		r.Find("[" + attribute + "]").Each(func(_ int, s *goquery.Selection) {
			if to := s.AttrOr(attribute, ""); !strings.HasPrefix(to, "/tools/headroom/") && !strings.HasPrefix(to, "#") {
				r.t.Errorf("%s points to %s", r.request, to)
			}
		})
	}
	return r
}

func TestSignInAndInvitationsBehindAProxy(t *testing.T) {
	s, newBrowser := behindProxy(t, newProvider(t))
	admin := newBrowser()
	admin.get("?a=1").leadsTo("/tools/headroom/?a=1")
	admin.get("").leadsTo("/tools/headroom/")
	admin.get("/").leadsTo("/tools/headroom/signin")
	admin.post(s.pathOf(must(s.OwnerLink(t.Context()))), credentials("admin-1", testPassword)).leadsTo("/tools/headroom/")

	admin = newBrowser()
	admin.get("/people").leadsTo("/tools/headroom/signin?next=%2Fpeople")
	admin.get("/signin").expect(http.StatusOK).keepsPrefix()
	form := credentials("admin-1", testPassword)
	form.Set("next", "/people")
	request := admin.request(post, "/signin", "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
	request.Header.Set("Origin", "https://"+s.BaseURL.Host) // which is not the Host that the proxy passes on
	signedIn := admin.do(request)
	signedIn.leadsTo("/tools/headroom/people")
	if cookie := must(http.ParseSetCookie(signedIn.header.Get("Set-Cookie"))); !cookie.Secure || !cookie.HttpOnly || cookie.Path != "/tools/headroom/" {
		t.Errorf("the cookie is %v", cookie)
	}
	admin.csrf = admin.get("/account").expect(http.StatusOK).keepsPrefix().Find("[name=csrf]").AttrOr("value", "")

	invitation, guest := admin.inviteAs(store.Editor), newBrowser()
	admin.get("/people").expect(http.StatusOK).keepsPrefix()
	guest.get(invitation).expect(http.StatusOK).keepsPrefix()
	guest.post(invitation, credentials("editor-1", testPassword)).leadsTo("/tools/headroom/")
	guest.get("/account").shows("main", "Your role is editor")

	admin.post("/signout", nil).leadsTo("/tools/headroom/signin")
	if left := admin.client.Jar.Cookies(s.BaseURL); len(left) != 1 || left[0].Name != browserCookie {
		t.Errorf("signing out left %v", left)
	}
}

func TestSingleSignOnBehindAProxy(t *testing.T) {
	p := newProvider(t)
	_, newBrowser := behindProxy(t, p)
	b := newBrowser()
	b.get(p.callback(b, verified("1", "viewer-1@example.com"), "/account")).leadsTo("/tools/headroom/account")
	b.get("/account").shows("main", "viewer-1@example.com")
}
