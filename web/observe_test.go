package web

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"headroom/store"
)

type requestLine struct {
	Method, Route, User string
	Status              int
}

func (s *site) requestLines() []requestLine {
	var lines []requestLine
	for text := range strings.Lines(s.log.String()) {
		var line struct {
			requestLine
			Msg      string
			Duration *float64 `json:"duration_ms"`
		}
		if must(0, json.Unmarshal([]byte(text), &line)); line.Msg == "request" && line.Duration != nil {
			lines = append(lines, line.requestLine)
		}
	}
	return lines
}

func TestEachRequestIsLoggedOnceByItsRoute(t *testing.T) {
	s := newSite(t, underPrefix)
	s.addPlan()
	p := s.program("viewer-1", store.Viewer)
	p.send("GET /plans/1/tables/hosts?limit=1", "", http.StatusOK)
	p.send("DELETE /plans/1", "", http.StatusForbidden)
	b := s.stranger()
	b.get(healthPath).expect(http.StatusOK)
	b.get(strings.TrimPrefix(b.get("/signin").Find("link[rel=stylesheet]").AttrOr("href", ""), s.prefix)).expect(http.StatusOK)
	b.get("/nowhere").expect(http.StatusNotFound)
	b.do(b.request("BREW", "/signin", "", nil))
	expectEqual(t, s.requestLines(), []requestLine{
		{"GET", "/api/v1/openapi.json", "viewer-1", 200},
		{"GET", "/api/v1/plans/:plan/tables/:table", "viewer-1", 200},
		{"DELETE", "/api/v1/plans/:plan", "viewer-1", 403},
		{"GET", "/signin", "", 200},
		{"GET", "unmatched", "", 404},
		{"other", "/signin", "", 405},
	})
}

func TestLogsAndMetricsHoldNoSecret(t *testing.T) {
	s := newSite(t)
	s.addPlan()
	invitation := path.Base(must(s.OwnerLink(t.Context())))
	owner := s.stranger()
	owner.get("/welcome/" + invitation).expect(http.StatusOK)
	owner.get("/welcome/" + invitation + "/nonsense").expect(http.StatusNotFound)
	owner.post("/welcome/"+invitation, url.Values{"name": {"owner-1"}, "password": {testPassword}}).expect(http.StatusSeeOther)
	owner.get("/welcome/" + invitation).expect(http.StatusNotFound)

	editor := s.signedIn("editor-1", store.Editor)
	s.stranger().post("/signin", url.Values{"name": {"editor-1"}, "password": {"a mistyped password"}}).expect(http.StatusUnauthorized)
	s.stranger().post("/signin", url.Values{"name": {testPassword}, "password": {"editor-1"}}).expect(http.StatusUnauthorized)

	p := s.program("editor-2", store.Editor)
	link := path.Base(decoded[apiLink](p.send("POST /plans/1/links", `{"name": "Shared"}`, http.StatusCreated)).URL)
	reader := s.stranger()
	reader.get("/s/" + link).expect(http.StatusOK)
	for _, wrong := range []string{"/s/" + link + "x", "/s/" + link + "/nonsense", "/s/" + link + "/", "/S/" + link, "/" + link, "/static/" + link, "/api/" + p.token} {
		reader.get(wrong).expect(http.StatusNotFound)
	}
	reader.post("/s/"+link, nil).expect(http.StatusMethodNotAllowed)
	reader.do(reader.request(link, "/s/"+link, "", nil)).expect(http.StatusMethodNotAllowed)
	reader.get("/signin?next=/s/" + link).expect(http.StatusOK)
	p.send("DELETE /plans/1/links/1", "", http.StatusNoContent)
	reader.get("/s/" + link).expect(http.StatusNotFound)

	reader.get(apiPath + "/plans?token=" + p.token).expect(http.StatusUnauthorized)
	s.authorized("Bearer " + p.token + "x").get(apiPath + "/plans").expect(http.StatusUnauthorized)
	p.send("GET /plans/"+p.token, "", http.StatusUnprocessableEntity)
	metrics := p.get(metricsPath).expect(http.StatusOK).body

	must(0, s.store.Close()) // a failure is logged with its cause
	reader.get("/s/" + link).expect(http.StatusInternalServerError)
	editor.get("/").expect(http.StatusInternalServerError)
	p.send("GET /plans", "", http.StatusInternalServerError)
	expectEqual(t, strings.Count(s.log.String(), "database is closed"), 3)

	secrets := []string{invitation, link, strings.TrimPrefix(p.token, "headroom_"), testPassword, "a mistyped password", editor.csrf}
	for _, cookie := range append(owner.client.Jar.Cookies(s.BaseURL), editor.client.Jar.Cookies(s.BaseURL)...) {
		secrets = append(secrets, cookie.Value)
	}
	for place, text := range map[string]string{"log": s.log.String(), "metrics": metrics} {
		for _, pattern := range []string{`"/s/:secret"`, `"/welcome/:secret"`, `"/signin"`, `"/api/v1/plans"`} {
			if !strings.Contains(text, pattern) {
				t.Errorf("%s is not in the %s", pattern, place)
			}
		}
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("%q is in the %s", secret, place)
			}
		}
	}
}

func TestMetricsCountRequestsAndReplaysForATokenOnly(t *testing.T) {
	p := programOnSmallPlan(t)
	p.send("POST /plans/1/verdict", "", http.StatusOK)
	p.send("POST /plans/1/verdict", "", http.StatusOK)
	p.send("POST /plans/1/verdict", `{"changes": ["hosts/small/count=many"]}`, http.StatusUnprocessableEntity)
	for _, b := range []*browser{p.stranger(), p.signedIn("admin-1", store.Admin)} {
		expectEqual(t, decoded[apiFailure](b.get(metricsPath)).Status, http.StatusUnauthorized)
	}
	metrics := p.program("viewer-1", store.Viewer).get(metricsPath).expect(http.StatusOK).body
	for _, line := range []string{
		`headroom_http_requests_total{method="POST",route="/api/v1/plans/:plan/verdict",status="200"} 2`,
		`headroom_http_request_duration_seconds_count{method="POST",route="/api/v1/plans/:plan/verdict",status="422"} 1`,
		`headroom_replays_started_total 2`, `headroom_replays_running 0`, `headroom_result_cache_hits_total 1`,
		`headroom_replays_ended_total{outcome="done"} 1`, `headroom_replays_ended_total{outcome="invalid"} 1`, `headroom_replays_ended_total{outcome="failed"} 0`,
		`headroom_replay_duration_seconds_count{outcome="done"} 1`, `# TYPE go_goroutines gauge`, `# TYPE headroom_result_cache_bytes gauge`,
	} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	expectEqual(t, strings.Contains(metrics, "headroom_result_cache_bytes 0\n"), false)
}

func TestHealthSaysOnlyWhetherTheDatabaseAnswers(t *testing.T) {
	s := newSite(t)
	expectEqual(t, s.stranger().get(healthPath).expect(http.StatusOK).body, "ok\n")
	must(0, s.store.Close())
	expectEqual(t, s.stranger().get(healthPath).expect(http.StatusServiceUnavailable).body, "unavailable\n")
}
