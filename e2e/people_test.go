package e2e

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"headroom/store"
)

// manage runs `planner user` on the server's database, and returns its output with white space folded.
func (s *server) manage(wantCode int, args ...string) string {
	s.t.Helper()
	var complaints strings.Builder
	command := exec.Command(binary, append([]string{"user", "--db", s.db}, args...)...)
	command.Stderr = &complaints
	out, _ := command.Output() // the exit code tells
	if code := command.ProcessState.ExitCode(); code != wantCode {
		s.t.Fatalf("planner user %v: exit code %d, want %d: %s", args, code, wantCode, &complaints)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// welcomed follows a one-time link, and returns a client that it signed in.
func welcomed(link, name string) *http.Client {
	client := &http.Client{Jar: must(cookiejar.New(nil))}
	response, err := client.PostForm(link, url.Values{"name": {name}, "password": {"a long enough password"}})
	must(0, err)
	must(0, response.Body.Close())
	return client
}

// knows reports whether a client is signed in.
func (s *server) knows(client *http.Client) bool {
	response, err := client.Get(s.url + "/account")
	must(0, err)
	must(0, response.Body.Close())
	return response.Request.URL.Path == "/account"
}

func TestManagingPeopleBesideALiveServer(t *testing.T) {
	s := newServer(t)
	admin, viewer := welcomed(s.manage(0, "invite", "--role", "admin"), "admin-1"), welcomed(s.manage(0, "invite"), "viewer-1")
	if list := s.manage(0, "list"); list != "NAME ROLE SIGN-IN admin-1 admin password viewer-1 viewer password" {
		t.Errorf("the list is %q", list)
	}
	s.manage(1, "remove", "admin-1")
	s.manage(1, "role", "admin-1", "viewer")
	s.manage(2, "reset", "nobody")
	if !s.knows(admin) || !s.knows(viewer) {
		t.Fatal("the invitations signed nobody in")
	}

	recovered := welcomed(s.manage(0, "reset", "ADMIN-1"), "")
	if s.knows(admin) || !s.knows(recovered) {
		t.Error("the reset did not move the account to the link's holder")
	}
	s.manage(0, "role", "viewer-1", "admin")
	s.manage(0, "remove", "admin-1")
	if list := s.manage(0, "list"); s.knows(recovered) || list != "NAME ROLE SIGN-IN viewer-1 admin password" {
		t.Errorf("admin-1 is still signed in, or the list is wrong: %q", list)
	}
}

func TestManagingPeopleWhileTheProviderIsDown(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer provider.Close()
	t.Setenv("PLANNER_OIDC_ISSUER", provider.URL)
	t.Setenv("PLANNER_OIDC_CLIENT_ID", "headroom")
	t.Setenv("PLANNER_OIDC_GROUP", "planners")
	s := newServer(t)
	if !s.knows(welcomed(s.manage(0, "invite"), "viewer-1")) {
		t.Error("the invitation signed nobody in")
	}

	const name = "viewer-2@example.com"
	db := must(store.Open(t.Context(), s.db))
	must(db.IdentityUser(t.Context(), store.Identity{Issuer: provider.URL, Subject: "2", Name: name}))
	must(0, db.Close())
	s.manage(1, "reset", name)
	for _, step := range []struct{ command, listEnds string }{{"", name + " viewer single sign-on"}, {"remove", name + " - removed"}, {"readmit", "viewer-1 viewer password"}} {
		if step.command != "" {
			s.manage(0, step.command, name)
		}
		if list := s.manage(0, "list"); !strings.HasSuffix(list, step.listEnds) {
			t.Errorf("after %q the list is %q", step.command, list)
		}
	}
	s.manage(2, "readmit", name)
}
