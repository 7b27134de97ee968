package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"headroom/planner/csvio"
	"headroom/store"
)

func TestAnAnswerOpensWithoutAnAccountAndReplaysFromItsLink(t *testing.T) {
	s := newSite(t)
	s.addPlan(csvio.File{Name: "hosts.csv", Data: []byte("name,count,cpu_millicore,memory_mib,owner\nh,4,10000,65536,secret-owner\n")}, fourHosts[1])
	b := s.signedIn("editor-1", store.Editor)
	b.post("/plans/1/questions?set=hosts/owner=secret-owner/count=5", moreWeb).expect(http.StatusSeeOther)
	b.answered(1)
	link := strings.TrimPrefix(b.post("/plans/1/questions/1/links", url.Values{"name": {"The launch"}}).madeSecret(), b.link(""))

	reader := s.stranger()
	page := reader.get(link).expect(http.StatusOK).shows("#verdict", "40 more replicas of web fit, 30 of them safely").shows("#assumptions", "The replay covers")
	for _, private := range []string{"secret-owner", "editor-1", "Test plan", "/plans/"} {
		if strings.Contains(page.body, private) {
			t.Errorf("the reader is shown %s", private)
		}
	}
	if csv := reader.get(page.href("#fit .csv")).expect(http.StatusOK).body; !strings.Contains(csv, "Fit safely,30,") {
		t.Errorf("its table is %s", csv)
	}
	replayed := reader.get(page.href("#next a.primary")).expect(http.StatusOK).shows("#tiles", "20%") // 40 of 50 cores are sold
	expectEqual(t, replayed.href("#tab-answer"), link)

	b.post("/plans/1/links/1/revoke", url.Values{}).expect(http.StatusSeeOther)
	reader.get(link).expect(http.StatusNotFound)
}

func TestAComparisonOpensWithoutAnAccountAndKeepsPrivateColumns(t *testing.T) {
	s := newSite(t)
	s.addPlan()
	b := s.signedIn("editor-1", store.Editor)
	compared := b.get("/plans/1/compare?set=pools/default/cpu_ratio=1&set=hosts/small/owner=secret-buyer").expect(http.StatusOK)
	made := b.post(compared.Find(".menu form").AttrOr("action", ""), url.Values{"name": {"What to sign"}})
	link := strings.TrimPrefix(made.madeSecret(), b.link(""))
	expectEqual(t, b.get(made.href("#links a")).text("#verdict"), compared.text("#verdict"))

	reader := s.stranger()
	page := reader.get(link).expect(http.StatusOK).shows("#verdict", "Only B puts nothing at risk.").shows("#inputs", "Pool default")
	expectEqual(t, page.text("#figures"), compared.text("#figures"))
	replayed := reader.get(page.href("#tab-overview")).expect(http.StatusOK).shows("#tiles", "0 at risk")
	for _, text := range []string{page.body, replayed.body, reader.get(page.href("#inputs .csv")).expect(http.StatusOK).body} {
		for _, private := range []string{"secret-", "editor-1", "Test plan", "/plans/"} {
			if strings.Contains(text, private) {
				t.Errorf("the reader is shown %s", private)
			}
		}
	}
	b.post("/plans/1/compare/links?side=rev=1", url.Values{"name": {"One side"}}).expect(http.StatusUnprocessableEntity)
	b.post("/plans/1/links/1/revoke", url.Values{}).expect(http.StatusSeeOther)
	reader.get(link).expect(http.StatusNotFound)
}
