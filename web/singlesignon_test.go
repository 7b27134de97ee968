package web

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"headroom/store"
)

func TestWhomSingleSignOnAdmits(t *testing.T) {
	const admitted, turnedAway, distrusted = http.StatusSeeOther, http.StatusForbidden, http.StatusBadGateway
	const inside, outside = "viewer-1@example.com", "viewer-1@example.org"
	for name, c := range map[string]struct {
		change func(*assertion)
		status int
	}{
		"a verified address in a domain":   {func(*assertion) {}, admitted},
		"the domain in capitals":           {func(a *assertion) { a.Email = "viewer-1@EXAMPLE.com" }, admitted},
		"verified, in quotes":              {func(a *assertion) { a.Verified = []byte(`"true"`) }, admitted},
		"an outside address in a group":    {func(a *assertion) { a.Email, a.Groups = outside, []byte(`["staff", "planners"]`) }, admitted},
		"one group without a list":         {func(a *assertion) { a.Email, a.Groups = outside, []byte(`"planners"`) }, admitted},
		"groups of an unknown shape":       {func(a *assertion) { a.Groups = []byte(`[{"id": 1}]`) }, admitted},
		"an address only in the user info": {func(a *assertion) { *a = assertion{Subject: "1", userInfo: new(*a)} }, admitted},
		"a group only in the user info": {func(a *assertion) {
			a.Email, a.userInfo = outside, &assertion{Subject: "1", Groups: []byte(`["planners"]`)}
		}, admitted},
		"an unverified address":                 {func(a *assertion) { a.Verified = []byte(`false`) }, turnedAway},
		"no word on verification":               {func(a *assertion) { a.Verified = nil }, turnedAway},
		"an unverified address in a group":      {func(a *assertion) { a.Verified, a.Groups = []byte(`"false"`), []byte(`["planners"]`) }, turnedAway},
		"another domain and group":              {func(a *assertion) { a.Email, a.Groups = outside, []byte(`["staff"]`) }, turnedAway},
		"a subdomain":                           {func(a *assertion) { a.Email = "viewer-1@mail.example.com" }, turnedAway},
		"the domain before the last @":          {func(a *assertion) { a.Email = `"a@example.com"@example.org` }, turnedAway},
		"a letter that folds to the domain's":   {func(a *assertion) { a.Email = "viewer-1@wor\u212a.example" }, turnedAway},
		"another address verified in user info": {func(a *assertion) { a.Verified, a.userInfo = nil, new(verified("1", outside)) }, turnedAway},
		"user info about someone else":          {func(a *assertion) { a.Verified, a.userInfo = nil, new(verified("2", inside)) }, distrusted},
		"user info that fails":                  {func(a *assertion) { a.Verified, a.userInfo = nil, &assertion{} }, distrusted},
		"another nonce":                         {func(a *assertion) { a.Nonce = "other" }, distrusted},
		"another audience":                      {func(a *assertion) { a.Audience = "other" }, distrusted},
		"another authorized party":              {func(a *assertion) { a.Party = "other" }, distrusted},
		"another issuer":                        {func(a *assertion) { a.Issuer = "other" }, distrusted},
		"another key":                           {func(a *assertion) { a.signer = newSigningKey() }, distrusted},
		"an expired token":                      {func(a *assertion) { a.Expiry = 1 }, distrusted},
		"no subject":                            {func(a *assertion) { a.Subject = "" }, distrusted},
	} {
		t.Run(name, func(t *testing.T) {
			p, says := newProvider(t), verified("1", inside)
			c.change(&says)
			b := p.site(t).stranger()
			p.signIn(b, says).expect(c.status)
			if c.status == admitted {
				b.get("/account").shows("main", "viewer-1@", "Your role is viewer", "no password here")
			} else if users := must(b.store.Users(t.Context())); len(users) > 0 {
				t.Errorf("it made %v", users)
			}
			b.holdsNoneOf(testClientSecret, testAccessToken)
		})
	}
}

func TestASignOnBelongsToTheBrowserThatStartedIt(t *testing.T) {
	p, says := newProvider(t), verified("1", "viewer-1@example.com")
	s := p.site(t)
	b, other := s.stranger(), s.stranger()
	callback := p.callback(b, says, "")
	other.get(callback).expect(http.StatusBadRequest).shows("[role=alert]", "not started in this browser")
	other.get(callbackPath).expect(http.StatusBadRequest)
	otherCallback := must(url.Parse(p.callback(other, says, ""))).Query()
	other.get(callback).expect(http.StatusBadRequest)
	b.get(callback).leadsTo("/")
	b.get(callback).expect(http.StatusBadRequest)

	// With the right state, another's code still lacks its verifier.
	code := must(url.Parse(p.callback(b, says, ""))).Query().Get("code")
	otherCallback.Set("code", code)
	other.get(callbackPath + "?" + otherCallback.Encode()).expect(http.StatusBadGateway)
	other.get("/").leadsTo("/signin")
	s.holdsNoneOf(code, testClientSecret)
}

func TestASignOnThatTheProviderDeclines(t *testing.T) {
	p := newProvider(t)
	b := p.site(t).stranger()
	b.get(p.callback(b, assertion{}, "/account")+"&error=access_denied").expect(http.StatusForbidden).
		shows("[role=alert]", "did not sign you in").keeps("[name=next]", "/account")
}

func TestASignOnReturnsOnlyToThisSite(t *testing.T) {
	p := newProvider(t)
	b := p.site(t).stranger()
	for next, want := range map[string]string{
		"/plans/1?set=a:b%2Fc&x=1":      "/plans/1?set=a:b%2Fc&x=1",
		"//example.org":                 "/",
		"/" + strings.Repeat("x", 5000): "/",
	} {
		b.get(p.callback(b, verified("1", "viewer-1@example.com"), next)).leadsTo(want)
	}
}

func TestTheGroupsScopeIsAskedForWhereItIsOffered(t *testing.T) {
	address := newProvider(t).site(t).stranger().get("/signin/sso").header.Get("Location")
	if scope := must(url.Parse(address)).Query().Get("scope"); scope != "openid email groups" {
		t.Errorf("the scope is %q", scope)
	}
}

func TestUsersAreKeyedByIssuerAndSubject(t *testing.T) {
	const address = "admin-1@example.com"
	p := newProvider(t)
	s := p.site(t)
	admin, b := s.signedIn(address, store.Admin), s.stranger()
	p.signIn(b, verified("1", address)).leadsTo("/")
	b.get("/account").shows("main", address+" (2)", "Your role is viewer")
	first := must(s.store.UserNamed(t.Context(), address+" (2)"))
	admin.post(personPath(first, "role"), url.Values{"role": {"editor"}}).leadsTo("/people")

	p.signIn(b, verified("1", "renamed@example.com")).leadsTo("/")
	b.get("/account").shows("main", address+" (2)", "Your role is editor")
	p.signIn(b, verified("2", address)).leadsTo("/")
	b.get("/account").shows("main", address+" (3)", "Your role is viewer")
	if u := must(s.store.IdentityUser(t.Context(), store.Identity{Issuer: "other", Subject: "1", Name: address})); u.ID == first.ID {
		t.Error("another issuer's subject is the same user")
	}
	p.signIn(s.stranger(), verified("1", "moved@example.org")).expect(http.StatusForbidden)
}

func TestAUserOfSingleSignOnGetsNoPassword(t *testing.T) {
	p := newProvider(t)
	s := p.site(t)
	admin, b := s.signedIn("admin-1", store.Admin), s.stranger()
	p.signIn(b, verified("1", "viewer-1@example.com")).leadsTo("/")
	b.csrf = b.get("/").Find("[name=csrf]").AttrOr("value", "")
	b.post("/account/password", url.Values{"password": {testPassword}}).expect(http.StatusConflict)
	admin.post(personPath(must(s.store.UserNamed(t.Context(), "viewer-1@example.com")), "reset"), nil).expect(http.StatusConflict)
	s.stranger().tryPassword("viewer-1@example.com", "").expect(http.StatusUnauthorized)
}

func TestARemovedUserStaysOutUntilLetBackIn(t *testing.T) {
	p, says := newProvider(t), verified("1", "viewer-1@example.com")
	s := p.site(t)
	admin, b := s.signedIn("admin-1", store.Admin), s.stranger()
	p.signIn(b, says).leadsTo("/")
	admin.post(personPath(must(s.store.UserNamed(t.Context(), says.Email)), "remove"), nil).leadsTo("/people")
	b.get("/").leadsTo("/signin")
	p.signIn(b, verified("1", "renamed@example.com")).expect(http.StatusForbidden).shows("[role=alert]", "was removed")

	admin.post(admin.get("/people").shows("#removed", says.Email).Find("#removed form").AttrOr("action", ""), nil).leadsTo("/people")
	p.signIn(b, says).leadsTo("/")
	b.get("/account").shows("main", "Your role is viewer")
}

func TestAnAdminCountsOnlyWhileTheirProviderIsInUse(t *testing.T) {
	ctx, p := t.Context(), newProvider(t)
	s := p.site(t)
	local := s.signedIn("admin-1", store.Admin)
	remote := must(s.store.IdentityUser(ctx, store.Identity{Issuer: p.URL, Subject: "1", Name: "admin-2@example.com"}))
	must(0, s.store.SetRole(ctx, remote.ID, store.Admin))

	must(0, s.store.RecordServing(ctx, store.Serving{}))
	local.post(personPath(local.user, "remove"), nil).expect(http.StatusConflict).shows("#people", "cannot sign in")
	must(0, s.store.RecordServing(ctx, store.Serving{Issuer: p.URL}))
	local.post(personPath(local.user, "remove"), nil).expect(http.StatusSeeOther)
	if err := s.store.RemoveUser(ctx, remote.ID); !errors.Is(err, store.ErrLastAdmin) {
		t.Errorf("removing the last admin gave %v", err)
	}

	must(0, s.store.RecordServing(ctx, store.Serving{}))
	if must(s.OwnerLink(ctx)) == "" {
		t.Error("there is no way in once single sign-on is off")
	}
}

func TestPasswordsWorkWhileTheProviderIsDown(t *testing.T) {
	p, says := newProvider(t), verified("1", "viewer-1@example.com")
	p.down.Store(true)
	s := p.site(t)
	s.signedIn("admin-1", store.Admin)
	b := s.stranger()
	b.get("/signin/sso").expect(http.StatusBadGateway).shows("main", "Passwords still work")

	p.down.Store(false)
	callback := p.callback(b, says, "")
	p.down.Store(true)
	b.get(callback).expect(http.StatusBadGateway)
	p.down.Store(false)
	p.signIn(b, says).leadsTo("/")
}

func TestSingleSignOnIsOffWithoutAnIssuer(t *testing.T) {
	b := newSite(t).stranger()
	if b.get("/signin").Find("#sso").Length() > 0 {
		t.Error("the sign-in page offers it")
	}
	b.get("/signin/sso").expect(http.StatusNotFound)
}

func TestAccessLastsOnlyAsLongAsTheProvidersWord(t *testing.T) {
	p, says := newProvider(t), verified("1", "viewer-1@example.org")
	says.Groups = []byte(`["planners"]`)
	s := p.site(t)
	skip := s.skipTime()
	local, b := s.signedIn("admin-1", store.Admin), s.stranger()
	p.signIn(b, says).leadsTo("/")
	b.csrf = b.get("/").Find("[name=csrf]").AttrOr("value", "")
	token := b.makeToken("mine")
	expect := func(page, api int) {
		t.Helper()
		b.get("/").expect(page)
		s.listPlansWith(token).expect(api)
		local.get("/").expect(http.StatusOK)
	}
	skip(24*time.Hour - time.Minute)
	expect(http.StatusOK, http.StatusOK)
	skip(time.Minute)
	expect(http.StatusSeeOther, http.StatusUnauthorized)
	p.signIn(b, says).leadsTo("/")
	expect(http.StatusOK, http.StatusOK)

	says.Groups = []byte(`["alumni"]`)
	p.signIn(s.stranger(), says).expect(http.StatusForbidden)
	expect(http.StatusSeeOther, http.StatusUnauthorized)
}
