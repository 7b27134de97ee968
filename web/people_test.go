package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"headroom/store"
)

// madeSecret is what a page shows once.
func (r reply) madeSecret() string {
	r.t.Helper()
	secret := r.expect(http.StatusOK).Find("#secret").AttrOr("value", "")
	if secret == "" {
		r.t.Fatalf("%s shows no secret", r.request)
	}
	return secret
}

func (r reply) leadsTo(location string) {
	r.t.Helper()
	if got := r.expect(http.StatusSeeOther).header.Get("Location"); got != location {
		r.t.Errorf("%s leads to %q, want %q", r.request, got, location)
	}
}

func (r reply) keeps(selector, value string) reply {
	r.t.Helper()
	if got := r.Find(selector).AttrOr("value", ""); got != value {
		r.t.Errorf("%s: %s holds %q, want %q", r.request, selector, got, value)
	}
	return r
}

// pathOf is the path of a link, which must be below the base URL.
func (s *site) pathOf(link string) string {
	s.t.Helper()
	path, ok := strings.CutPrefix(link, s.link(""))
	if !ok {
		s.t.Fatalf("%s is not below %s", link, s.link(""))
	}
	return path
}

// inviteAs returns the path of a new invitation.
func (b *browser) inviteAs(role store.Role) string {
	b.t.Helper()
	return b.pathOf(b.post("/people/invitations", url.Values{"role": {string(role)}}).madeSecret())
}

func (b *browser) resetLinkFor(u store.User) string {
	b.t.Helper()
	return b.pathOf(b.post(personPath(u, "reset"), nil).madeSecret())
}

func (b *browser) makeToken(name string) string {
	b.t.Helper()
	return b.post("/account/tokens", url.Values{"name": {name}}).madeSecret()
}

func (b *browser) tryPassword(name, password string) reply {
	b.t.Helper()
	return b.post("/signin", credentials(name, password))
}

func credentials(name, password string) url.Values {
	return url.Values{"name": {name}, "password": {password}}
}

func personPath(u store.User, action string) string {
	return fmt.Sprintf("/people/%d/%s", u.ID, action)
}

// skipTime gives the site a clock that the returned function moves on. Call it before any request.
func (s *site) skipTime() func(time.Duration) {
	start := time.Now()
	var skipped atomic.Int64
	s.store.Now = func() time.Time { return start.Add(time.Duration(skipped.Load())) }
	return func(d time.Duration) { skipped.Add(int64(d)) }
}

func (s *site) holdsNoneOf(secrets ...string) {
	s.t.Helper()
	kept := s.log.String()
	for _, file := range must(filepath.Glob(s.dbPath + "*")) {
		kept += string(must(os.ReadFile(file)))
	}
	for _, secret := range secrets {
		if strings.Contains(kept, secret) {
			s.t.Errorf("the log or the database holds %q", secret)
		}
	}
}

func TestOnlyAdminsManagePeople(t *testing.T) {
	s := newSite(t)
	admin := s.signedIn("admin-1", store.Admin)
	admin.get("/").shows(".top", "People", "Account")
	for _, role := range []store.Role{store.Viewer, store.Editor} {
		b := s.signedIn(string(role)+"-1", role)
		if top := b.get("/").shows(".top", "Account").text(".top"); strings.Contains(top, "People") {
			t.Errorf("the top bar offers People to the %s", role)
		}
		b.get("/people").expect(http.StatusForbidden)
		for _, path := range []string{personPath(b.user, "role"), personPath(admin.user, "reset"), personPath(admin.user, "remove"),
			"/people/invitations", "/people/invitations/1/revoke", "/people/removed/1/readmit"} {
			b.post(path, url.Values{"role": {"admin"}}).expect(http.StatusForbidden)
		}
	}
	admin.get("/people").shows("#people", "admin-1 (you) admin · password", "editor-1 editor", "viewer-1 viewer")
}

func TestAnInvitationMakesOneAccountWithItsRole(t *testing.T) {
	s := newSite(t)
	admin, guest := s.signedIn("admin-1", store.Admin), s.stranger()
	link := s.pathOf(admin.post("/people/invitations", url.Values{"role": {"editor"}, "note": {"Storage team"}}).madeSecret())
	admin.get("/people").shows("#invitations", "Storage team, as editor", "by admin-1")

	guest.get(link).shows("main", "Your role is editor")
	guest.post(link, credentials("editor-1", "short")).expect(http.StatusUnprocessableEntity).shows("[role=alert]", "at least 10").keeps("[name=name]", "editor-1")
	guest.post(link, credentials("ADMIN-1", testPassword)).expect(http.StatusUnprocessableEntity).shows("[role=alert]", "taken").keeps("[name=name]", "ADMIN-1")
	guest.post(link, credentials("editor-1", testPassword)).leadsTo("/")
	guest.get("/account").shows("main", "editor-1", "Your role is editor")
	s.stranger().post(link, credentials("editor-2", testPassword)).expect(http.StatusNotFound)
}

func TestInvitationsEndWhenRevokedOrOld(t *testing.T) {
	s := newSite(t)
	skip := s.skipTime()
	admin, guest := s.signedIn("admin-1", store.Admin), s.stranger()
	kept, reset, revoked := admin.inviteAs(store.Viewer), admin.resetLinkFor(s.addUser("viewer-1", store.Viewer)), admin.inviteAs(store.Admin)
	admin.post(admin.get("/people").Find("#invitations form").AttrOr("action", ""), nil).leadsTo("/people")
	guest.get(revoked).expect(http.StatusNotFound)
	guest.get(reset).expect(http.StatusOK)

	skip(store.ResetLifetime)
	guest.get(reset).expect(http.StatusNotFound)
	guest.get(kept).expect(http.StatusOK)
	skip(store.InvitationLifetime - store.ResetLifetime)
	guest.post(kept, credentials("viewer-2", testPassword)).expect(http.StatusNotFound)
	if listed := admin.get("/people").text("#invitations"); listed != "" {
		t.Errorf("still listed: %s", listed)
	}
}

func TestANewOwnerLinkEndsOnlyTheEarlierOne(t *testing.T) {
	s := newSite(t)
	first := s.pathOf(must(s.OwnerLink(t.Context())))
	fromCommandLine := WelcomePath(must(s.store.Invite(t.Context(), store.CommandLine, store.Admin, "")))
	second := s.pathOf(must(s.OwnerLink(t.Context())))
	s.stranger().get(first).expect(http.StatusNotFound)
	s.stranger().get(second).expect(http.StatusOK)
	s.stranger().get(fromCommandLine).expect(http.StatusOK)
}

func TestARefusedInvitationKeepsWhatWasTyped(t *testing.T) {
	admin, note := newSite(t).signedIn("admin-1", store.Admin), strings.Repeat("n", 121)
	admin.post("/people/invitations", url.Values{"role": {"editor"}, "note": {note}}).expect(http.StatusUnprocessableEntity).
		keeps("#invite [name=note]", note).shows("#invite [selected]", "editor")
	admin.post("/people/invitations", url.Values{"role": {"root"}}).expect(http.StatusUnprocessableEntity).shows("[role=alert]", "Choose a role")
}

func TestANewRoleAppliesAtOnce(t *testing.T) {
	s := newSite(t)
	admin, other := s.signedIn("admin-1", store.Admin), s.signedIn("admin-2", store.Admin)
	token, invitation := other.makeToken("ci"), other.inviteAs(store.Admin)
	admin.post(personPath(other.user, "role"), url.Values{"role": {"viewer"}}).leadsTo("/people")
	other.get("/people").expect(http.StatusForbidden)
	other.get(invitation).expect(http.StatusNotFound)
	if role := must(s.store.TokenUser(t.Context(), token)).Role; role != store.Viewer {
		t.Errorf("the token's role is %s", role)
	}
	if _, err := s.store.Invite(t.Context(), other.user.ID, store.Admin, ""); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("an invitation that was under way gave %v", err)
	}
	admin.post(personPath(store.User{ID: 99}, "role"), url.Values{"role": {"viewer"}}).expect(http.StatusNotFound)
}

func TestTheLastAdminStays(t *testing.T) {
	s := newSite(t)
	admin := s.signedIn("admin-1", store.Admin)
	admin.inviteAs(store.Admin) // an open invitation is not yet an admin
	admin.post(personPath(admin.user, "remove"), nil).expect(http.StatusConflict).shows("[role=alert]", "last admin")
	admin.post(personPath(admin.user, "role"), url.Values{"role": {"editor"}}).expect(http.StatusConflict).shows("#invitations", "A new admin")

	s.addUser("admin-2", store.Admin)
	admin.post(personPath(admin.user, "role"), url.Values{"role": {"editor"}}).leadsTo("/account")
}

func TestAdminsCannotAllGoAtOnce(t *testing.T) {
	s := newSite(t)
	commandLine := must(store.Open(t.Context(), s.dbPath))
	defer func() { must(0, commandLine.Close()) }()
	var admins []store.User
	for i := range 12 {
		admins = append(admins, s.addUser(fmt.Sprint("admin-", i), store.Admin))
	}
	var all sync.WaitGroup
	var refused atomic.Int32
	for i, admin := range admins {
		all.Go(func() {
			var err error
			if i%2 == 0 {
				err = s.store.RemoveUser(t.Context(), admin.ID)
			} else {
				err = commandLine.SetRole(t.Context(), admin.ID, store.Viewer)
			}
			if errors.Is(err, store.ErrLastAdmin) {
				refused.Add(1)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if hasOwner := must(s.store.HasOwner(t.Context())); refused.Load() != 1 || !hasOwner {
		t.Errorf("%d were refused, want 1; an admin is left: %t", refused.Load(), hasOwner)
	}
}

func TestLosingAnAccountOrItsPasswordSignsOutEverywhere(t *testing.T) {
	const newPassword = "another long password"
	for name, end := range map[string]func(admin, subject *browser){
		"removed": func(admin, subject *browser) {
			admin.post(personPath(subject.user, "remove"), nil).leadsTo("/people")
			subject.get("/").leadsTo("/signin")
		},
		"changed": func(_, subject *browser) {
			subject.post("/account/password", url.Values{"current": {testPassword}, "password": {newPassword}}).leadsTo("/account?changed=password")
			subject.get("/account?changed=password").shows("[role=status]", "Your password is changed")
			subject.stranger().tryPassword("admin-2", newPassword).leadsTo("/")
		},
		"reset": func(admin, subject *browser) {
			link, holder := admin.resetLinkFor(subject.user), admin.stranger()
			holder.get(link).shows("h1", "new password").keeps("[name=name]", "admin-2")
			holder.post(link, credentials("admin-1", newPassword)).leadsTo("/")
			holder.get("/account").shows("main strong", "admin-2")
			holder.get(link).expect(http.StatusNotFound)
			subject.get("/").leadsTo("/signin")
			subject.tryPassword("admin-2", newPassword).leadsTo("/")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			admin, subject, elsewhere := s.signedIn("admin-1", store.Admin), s.signedIn("admin-2", store.Admin), s.stranger()
			elsewhere.tryPassword("admin-2", testPassword).leadsTo("/")
			token, theirs, forThem := subject.makeToken("ci"), subject.inviteAs(store.Admin), admin.resetLinkFor(subject.user)
			otherToken, otherInvitation := admin.makeToken("ci"), admin.inviteAs(store.Viewer)

			end(admin, subject)

			elsewhere.get("/").leadsTo("/signin")
			elsewhere.tryPassword("admin-2", testPassword).expect(http.StatusUnauthorized)
			elsewhere.get(theirs).expect(http.StatusNotFound)
			elsewhere.get(forThem).expect(http.StatusNotFound)
			if _, err := s.store.TokenUser(t.Context(), token); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("their token gave %v", err)
			}
			if _, err := s.store.ChangePassword(t.Context(), subject.user, "stale"); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("a change that was under way gave %v", err)
			}
			if err := s.startSession(s.echo.NewContext(elsewhere.request(get, "/", "", nil), nil), subject.user); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("a sign-in that was under way gave %v", err)
			}
			admin.get("/people").expect(http.StatusOK)
			elsewhere.get(otherInvitation).expect(http.StatusOK)
			must(s.store.TokenUser(t.Context(), otherToken))
			s.holdsNoneOf(testPassword, newPassword, otherToken, filepath.Base(otherInvitation), filepath.Base(forThem),
				admin.client.Jar.Cookies(s.BaseURL)[0].Value)
		})
	}
}
