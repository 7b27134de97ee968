package web

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"headroom/store"
)

// Who may use a route. Each of the last three admits the roles after it too.
const (
	public   = "anyone"
	bySecret = "whoever holds its secret"
	byLink   = "whoever holds the link"
	viewers  = "viewer"
	editors  = "editor"
	admins   = "admin"
)

// whoMay is written out apart from the server's own table, so that a slip in either shows.
var whoMay = map[string]string{
	public:   `GET /static/*, GET /healthz, GET /signin, POST /signin, GET /signin/sso, GET /signin/sso/callback`,
	bySecret: `GET /welcome/:secret, POST /welcome/:secret`,
	byLink: `GET /s/:secret, GET /s/:secret/overview, GET /s/:secret/headroom, GET /s/:secret/evictions, GET /s/:secret/sla,
		GET /s/:secret/services, GET /s/:secret/quotas, GET /s/:secret/host, GET /s/:secret/workload, GET /s/:secret/job, GET /s/:secret/policies,
		GET /s/:secret/gpus, GET /s/:secret/cluster, GET /s/:secret/ws/v1/cluster/metrics`,
	viewers: `GET /, POST /signout, GET /account, POST /account/password, POST /account/tokens, POST /account/tokens/:id/revoke,
		GET …, GET …/overview, GET …/headroom, GET …/evictions, GET …/sla, GET …/services, GET …/quotas, GET …/host, GET …/workload,
		GET …/job, GET …/policies, GET …/gpus, GET …/cluster, GET …/ws/v1/cluster/metrics, GET /api/v1…/ws/v1/cluster/metrics,
		GET …/questions, POST …/questions, GET …/questions/:id, POST …/questions/:id/cancel, GET /api/v1…/questions, POST /api/v1…/questions,
		GET /api/v1…/questions/:id, POST /api/v1…/questions/:id/cancel, GET /api/v1…/questions/:id/export,
		GET …/compare, GET …/edit, GET …/prices, GET …/history, GET …/links, GET …/export,
		GET /metrics, GET /api/v1/openapi.json, GET /api/v1/plans, GET /api/v1…, GET /api/v1…/export, GET /api/v1…/workbook, GET /api/v1…/revisions, GET /api/v1…/diff,
		GET /api/v1…/tables/:table, GET /api/v1…/tables/:table/csv, GET /api/v1…/what-ifs, GET /api/v1…/links,
		POST /api/v1…/result, POST /api/v1…/verdict, POST /api/v1…/result/:table/csv`,
	editors: `POST /plans, GET /import, POST /import, GET …/import, POST …/import, POST …/copy, POST …/rename, POST …/delete, POST …/undelete,
		POST …/questions/:id/copy, POST …/questions/:id/links, POST …/compare/links, POST …/prices, POST …/edit, POST …/restore, POST …/apply, POST …/what-ifs, POST …/what-ifs/:id/delete, POST …/links, POST …/links/:id/revoke,
		POST /api/v1/plans, POST /api/v1/import, POST /api/v1/import/preview, POST /api/v1…/import/preview, PATCH /api/v1…, DELETE /api/v1…, POST /api/v1…/import, POST /api/v1…/copy, POST /api/v1…/undelete,
		POST /api/v1…/restore, POST /api/v1…/apply, PUT /api/v1…/tables/:table, POST /api/v1…/what-ifs, DELETE /api/v1…/what-ifs/:id,
		POST /api/v1…/links, DELETE /api/v1…/links/:id`,
	admins: `GET /people, POST /people/:id/role, POST /people/:id/reset, POST /people/:id/remove, POST /people/removed/:id/readmit,
		POST /people/invitations, POST /people/invitations/:id/revoke`,
}

// caller is someone who tries a route.
type caller struct {
	*browser
	name, token, linkSecret string
}

// call tries a route on the site's first plan, with every credential that the caller has.
func (c caller) call(method, route string) reply {
	path := strings.NewReplacer(":plan", "1", ":id", "999", ":table", "hosts", "*", "icon.svg", ":secret", c.linkSecret).Replace(route)
	if strings.HasSuffix(route, "/host") {
		path += "?name=small-1"
	} else if strings.HasSuffix(route, "/workload") {
		path += "?name=shop"
	} else if strings.HasSuffix(route, "/job") {
		path += "?name=nightly"
	}
	request := c.request(method, path, "application/x-www-form-urlencoded", strings.NewReader("csrf="+c.csrf))
	request.Header.Set("Authorization", "Bearer "+c.token)
	return c.do(request)
}

func (r reply) keptOut() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || strings.HasPrefix(r.header.Get("Location"), "/signin") && r.request != "POST /signout"
}

func TestEveryRouteAsAStrangerALinkHolderAndEachRole(t *testing.T) {
	expected := map[string]string{}
	for who, routes := range whoMay {
		for _, route := range regexp.MustCompile(`,\s*`).Split(routes, -1) {
			expected[strings.Replace(route, "…", "/plans/:plan", 1)] = who
		}
	}
	for _, route := range newProvider(t).site(t).echo.Routes() {
		name := route.Method + " " + route.Path
		who, listed := expected[name]
		if delete(expected, name); !listed {
			t.Errorf("%s is served, but the table does not say who may use it", name)
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newProvider(t).site(t)
			s.addPlan()
			secret := strings.TrimPrefix(s.signedIn("editor-1", store.Editor).shareLink(fixed, ""), "/s/")
			// A link holder tries the link's secret everywhere that a secret can go.
			holder := caller{s.stranger(), "a link holder", secret, secret}
			holder.client.Jar.SetCookies(s.BaseURL, []*http.Cookie{{Name: sessionCookie, Value: secret}})
			callers := []caller{{s.stranger(), "a stranger", "", "GUESSED"}, holder}
			for _, role := range store.Roles {
				b := s.signedIn(string(role)+"-2", role)
				callers = append(callers, caller{b, string(role), must(s.store.CreateToken(t.Context(), b.user.ID, "test", time.Hour)), "GUESSED"})
			}
			least := map[string]int{viewers: 2, editors: 3, admins: 4}[who]
			for i, c := range callers {
				r := c.call(route.Method, route.Path)
				showsData := strings.Contains(r.body, "small") || strings.Contains(r.body, "Test plan") || strings.Contains(r.body, "editor-1")
				switch {
				case r.status >= 500:
					t.Errorf("%s got %d", c.name, r.status)
				case who == byLink && c.linkSecret == secret:
					r.expect(http.StatusOK)
				case who == byLink || who == bySecret:
					r.expect(http.StatusNotFound)
				case who == public && showsData:
					t.Errorf("%s was shown data", c.name)
				case who == public:
				case i < least && (!r.keptOut() || showsData):
					t.Errorf("%s got %d, and should have been kept out", c.name, r.status)
				case i >= least && r.keptOut():
					t.Errorf("%s got %d, and should have been let in", c.name, r.status)
				}
			}
		})
	}
	for name := range expected {
		t.Errorf("%s is in the table, but is not served", name)
	}
}

func TestAFormFromAnotherSiteOrWithoutItsTokenChangesNothing(t *testing.T) {
	b := editorOfSmallPlan(t)
	other := b.signedIn("editor-2", store.Editor)
	for _, forged := range []struct{ token, header, value string }{
		{"", "Accept", "text/html"}, {other.csrf, "Accept", "text/html"}, {b.csrf, "Sec-Fetch-Site", "cross-site"}, {b.csrf, "Origin", "http://elsewhere.example"},
	} {
		request := b.request(post, "/plans/1/delete", "application/x-www-form-urlencoded", strings.NewReader("csrf="+forged.token))
		request.Header.Set(forged.header, forged.value)
		b.do(request).expect(http.StatusForbidden)
	}
	policy := b.get("/plans/1").expect(http.StatusOK).header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}
