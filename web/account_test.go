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

func TestChangingAPasswordNeedsTheOldOne(t *testing.T) {
	s := newSite(t)
	skip := s.skipTime()
	b := s.signedIn("viewer-1", store.Viewer)
	change := func(current, wanted string) reply {
		return b.post("/account/password", url.Values{"current": {current}, "password": {wanted}})
	}
	change(testPassword, "short").expect(http.StatusUnprocessableEntity).shows("[role=alert]", "at least 10")
	for range guesses.atOnce {
		change("not the password", "another long password").expect(http.StatusUnprocessableEntity).shows("[role=alert]", "not your current password")
	}
	change(testPassword, "another long password").expect(http.StatusTooManyRequests).shows("[role=alert]", "too many")
	skip(guesses.interval)
	change(testPassword, "another long password").expect(http.StatusSeeOther)
}

func TestATokenIsShownOnceAndRevokedOnlyByItsUser(t *testing.T) {
	s := newSite(t)
	b, other := s.signedIn("viewer-1", store.Viewer), s.signedIn("editor-1", store.Editor)
	token := b.makeToken("nightly check")
	page := b.get("/account").shows("#tokens", "nightly check")
	if strings.Contains(page.body, token) || other.get("/account").text("#tokens") != "" {
		t.Error("the token is shown again, or to someone else")
	}
	revoke := page.Find("#tokens form").AttrOr("action", "")
	other.post(revoke, nil).expect(http.StatusNotFound)
	if u := must(s.store.TokenUser(t.Context(), token)); u != b.user {
		t.Errorf("the token is %s's", u.Name)
	}
	b.post(revoke, nil).leadsTo("/account")
	if _, err := s.store.TokenUser(t.Context(), token); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the revoked token gave %v", err)
	}
}

func TestARefusedTokenKeepsItsName(t *testing.T) {
	name := strings.Repeat("n", 121)
	newSite(t).signedIn("viewer-1", store.Viewer).post("/account/tokens", url.Values{"name": {name}}).
		expect(http.StatusUnprocessableEntity).keeps("#token [name=name]", name)
}

func TestATokenExpires(t *testing.T) {
	for chosen, days := range map[string]time.Duration{"": 90, "7": 7, "365": 365} {
		s := newSite(t)
		skip := s.skipTime()
		b := s.signedIn("viewer-1", store.Viewer)
		token := b.post("/account/tokens", url.Values{"name": {"nightly"}, "days": {chosen}}).madeSecret()
		b.post("/account/tokens", url.Values{"name": {"for ever"}, "days": {"99999"}}).expect(http.StatusUnprocessableEntity)
		skip(days*24*time.Hour - time.Minute)
		s.listPlansWith(token).expect(http.StatusOK)
		skip(time.Minute)
		s.listPlansWith(token).expect(http.StatusUnauthorized)
		b.tryPassword("viewer-1", testPassword).leadsTo("/")
		b.get("/account").shows("#tokens", "nightly", "expired")
	}
}

func (s *site) listPlansWith(token string) reply {
	s.t.Helper()
	b := s.stranger()
	request := b.request(get, "/api/v1/plans", "", nil)
	request.Header.Set("Authorization", "Bearer "+token)
	return b.do(request)
}
