package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/demo"
	"headroom/store"
	"headroom/views"
)

const fixed = "?rev=1&set=pools/default/cpu_ratio=1"

func editorOfSmallPlan(t *testing.T) *browser {
	s := newSite(t)
	s.addPlan()
	return s.signedIn("editor-1", store.Editor)
}

func TestAWhatIfIsShownBesideItsBaseline(t *testing.T) {
	b := editorOfSmallPlan(t)
	b.get("/plans/1").expect(200).shows("#verdict", "1 service misses its SLA on use that nobody measured; CPU in pool default runs out first, 1 h in.")
	b.get("/plans/1/overview"+fixed).expect(200).
		shows("#verdict", "Every SLA is met").shows(".lead .was", "1 service misses").
		shows("#tiles", "0 at risk ↓ was 1 at risk").shows("#pools", "16 cores was 32 cores")
}

func TestWhatAWhatIfBreaksComesFirstAmongTheProblems(t *testing.T) {
	editorOfSmallPlan(t).get("/plans/1/overview?set=quotas/etl:batch/cpu_millicore=0&set=pools/default/cpu_ratio=1&set=hosts/small/count=1").
		shows("#findings li:first-child", "New: batch is left with 4 replicas waiting")
}

func TestATimeThatCannotBeReadKeepsThePageAndSaysWhy(t *testing.T) {
	editorOfSmallPlan(t).get("/plans/1/host?name=small-1&at=teatime").expect(200).shows("#cursor", `"teatime" is not a time`).shows("#residents", "shop")
}

func TestABadChangeIsNamedAndCanBeRemoved(t *testing.T) {
	b := editorOfSmallPlan(t)
	for change, cause := range map[string]string{"nonsense": "is not a change", "hosts/gone/count=1": "matches no row", "pools/default/cpu_ratio=0.5": "out of range"} {
		r := b.get("/plans/1/sla"+fixed+"&set="+change).expect(http.StatusUnprocessableEntity).shows("[role=alert]", cause)
		b.get(r.Find("#what-if .step a").Last().AttrOr("href", "")).expect(200).shows("#verdict", "Every SLA is met")
	}
	for _, path := range []string{"/plans/1/overview?rev=2", "/plans/1/overview?rev=x", "/plans/2/overview", "/plans/1/host?name=nobody", "/plans/1/sla?csv=nothing"} {
		b.get(path).expect(http.StatusNotFound)
	}
}

func TestEveryChartAndTableDownloadsAndEveryLinkLeadsSomewhere(t *testing.T) {
	s := newSite(t)
	must(s.store.CreatePlan(t.Context(), "Demo", must(demo.Book().Plan()), "setup", ""))
	s.addPlan(smallPlan[0])
	must(s.store.CreatePlan(t.Context(), "Empty", must(planner.NewBook(planner.Book{}.Table(planner.Hosts)).Plan()), "setup", ""))
	b := s.signedIn("viewer-1", store.Viewer)
	pages := []string{"/plans/1/host?name=large-a-1", "/plans/1/workload?name=arena-rooms", "/plans/1/job?name=telemetry", "/plans/1/compare?set=hosts/l4-a/count=9"}
	for plan := 1; plan <= 3; plan++ {
		for _, tab := range views.MainTabs {
			pages = append(pages, fmt.Sprintf("/plans/%d/%s", plan, tab))
		}
	}
	for _, page := range pages {
		b.get(page).expect(200).Find("section.card:has(.plot, table)").Each(func(_ int, card *goquery.Selection) {
			file := b.get(card.Find("a.csv").AttrOr("href", "/missing")).expect(200)
			if !strings.HasPrefix(file.header.Get("Content-Type"), "text/csv") || strings.Count(file.body, "\n") < 2 {
				t.Errorf("%s gave %.100q", file.request, file.body)
			}
			for _, link := range card.Find("tbody tr:first-child a, .pager a").EachIter() {
				b.get(link.AttrOr("href", "")).expect(200)
			}
		})
	}
}

func TestALongReplayShowsProgressAndThenItsResult(t *testing.T) {
	s := newSite(t, func(c *Config) { c.Patience = time.Nanosecond })
	must(s.store.CreatePlan(t.Context(), "Demo", must(demo.Book().Plan()), "setup", ""))
	b := s.signedIn("viewer-1", store.Viewer)
	r := b.get("/plans/1/overview").expect(200).shows("[data-pending]", "Replaying", "Cancel").shows("#levers", "games · CPU")
	for r.Find("[data-pending]").Length() > 0 {
		r = b.get("/plans/1/overview").expect(200)
	}
	if r.shows("#verdict", "3 services miss"); s.runner.Started() != 1 {
		t.Errorf("polling started %d replays", s.runner.Started())
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script><b id=injected>'"&=*%{a}`
	s := newSite(t)
	cell := `"` + strings.ReplaceAll(markup, `"`, `""`) + `"`
	s.addPlan(
		csvio.File{Name: "hosts.csv", Data: []byte(strings.ReplaceAll("name,pool,zone,cpu_cores,memory_gib,X\nX,X,X,1,1,X\n", "X", cell))},
		csvio.File{Name: "quotas.csv", Data: []byte(strings.ReplaceAll("product,env,cpu_cores\nX,X,1\n", "X", cell))},
		csvio.File{Name: "workloads.csv", Data: []byte(strings.ReplaceAll("name,product,env,job,replicas,cpu_cores\nX,X,X,X,2,1\n", "X", cell))})
	b := s.signedIn("editor-1", store.Editor)
	b.post("/plans/1/rename", url.Values{"name": {markup}}).expect(http.StatusSeeOther)
	for _, tab := range []string{"overview", "headroom", "evictions", "sla", "quotas", "host", "workload", "edit", "history", "compare", "links"} {
		r := b.get("/plans/1/"+tab+"?"+url.Values{"name": {markup}, "set": {"hosts/*/rack=" + markup}}.Encode()).expect(200).shows(".crumb", markup)
		if r.Find("#injected").Length() > 0 {
			t.Errorf("markup reached the %s page", tab)
		}
	}
	if got := b.get("/plans/1/export").header.Get("Content-Disposition"); got != "attachment; filename=script-b-id-injected-a-r1.zip" {
		t.Errorf("the export is named %q", got)
	}
}

func TestApplyingMakesARevisionUnlessSomeoneElseHas(t *testing.T) {
	b := editorOfSmallPlan(t)
	b.post("/plans/1/apply"+fixed, nil).expect(http.StatusSeeOther)
	b.get("/plans/1/overview").shows("#verdict", "Every SLA is met").shows("#what-if", "Revision 2")

	const stale = "?rev=1&set=hosts/small/count=3"
	back := b.post("/plans/1/apply"+stale, nil).expect(http.StatusSeeOther).header.Get("Location")
	moved := b.get(back).shows("#outdated", "Nothing was applied", "the latest is 2").Find("#outdated a").AttrOr("href", "")
	b.post(strings.Replace(moved, "overview", "apply", 1), nil).expect(http.StatusSeeOther)
	b.get("/plans/1/history?from=1&to=3").expect(200).
		shows("#differences", "hosts small changed count 2 3", "pools default changed cpu_ratio 2 1").
		shows("#revisions", "2. Pool default: CPU oversell ratio set to 1 editor-1")
}

func TestRestoringAddsARevisionAndKeepsTheRest(t *testing.T) {
	b := editorOfSmallPlan(t)
	b.post("/plans/1/apply"+fixed, nil)
	b.post("/plans/1/restore?rev=1", url.Values{"latest": {"1"}}).expect(http.StatusConflict)
	b.post("/plans/1/restore?rev=1", url.Values{"latest": {"2"}}).expect(http.StatusSeeOther)
	b.get("/plans/1/history?from=1&to=3").shows("#differences", "The inputs are the same").shows("#revisions", "3. Restored revision 1")
	b.get("/plans/1/overview?rev=2").shows("#verdict", "Every SLA is met")
}

func TestPlansAreCopiedRenamedDeletedAndBroughtBack(t *testing.T) {
	b := editorOfSmallPlan(t)
	b.post("/plans/1/copy", url.Values{"name": {"Copy"}}).expect(http.StatusSeeOther)
	b.post("/plans/2/apply"+fixed, nil)
	b.get("/plans/1").shows("#verdict", "misses")
	b.post("/plans/1/rename", url.Values{"name": {" "}}).expect(http.StatusUnprocessableEntity)
	b.post("/plans/1/rename", url.Values{"name": {"Q3"}})
	b.post("/plans/1/delete", nil).expect(http.StatusSeeOther)
	b.get("/plans/1/export").expect(http.StatusNotFound)
	if r := b.get("/").shows(".deleted", "Q3"); strings.Contains(r.text("main > .list"), "Q3") {
		t.Error("the deleted plan is still listed")
	}
	b.post("/plans/1/undelete", nil).expect(http.StatusSeeOther)
	b.get("/plans/1").shows(".crumb", "Q3").shows("#verdict", "misses")
}

func TestTwoToFourNamedWhatIfsAreCompared(t *testing.T) {
	b := editorOfSmallPlan(t)
	for name, change := range map[string]string{"Lower": "pools/default/cpu_ratio=1", "Buy": "hosts/small/count=4", "Buy more": "hosts/small/count=6", "Buy most": "hosts/small/count=9"} {
		b.post("/plans/1/what-ifs?rev=1&set="+change, url.Values{"name": {name}}).expect(http.StatusSeeOther)
	}
	b.post("/plans/1/what-ifs?set=nonsense", url.Values{"name": {"Bad"}}).expect(http.StatusUnprocessableEntity)
	values := map[string]string{}
	for _, choice := range b.get("/plans/1/compare").Find(".picker li").EachIter() {
		values[choice.Find("strong").Text()] = choice.Find("[name=side]").AttrOr("value", "")
	}
	compare := func(names ...string) reply {
		sides := url.Values{}
		for _, name := range names {
			sides.Add("side", values[name])
		}
		return b.get("/plans/1/compare?" + sides.Encode()).expect(200)
	}
	compare("Revision 1", "Buy more", "Buy", "Lower").
		shows("#verdict", "Only B, C and D put nothing at risk. D costs the same as A to run for").
		shows("#figures", "Running cost 20 60 +40 40 +20 20").shows(".assumptions", "rests on requests alone")
	compare("Revision 1", "Buy more", "Buy", "Lower", "Buy most").shows("[role=alert]", "two to four")
	compare("Buy").shows("[role=alert]", "two to four")
}

func TestACalleeThatSlowsAnEntryPointSaysSoOnItsPage(t *testing.T) {
	s := newSite(t)
	must(s.store.CreatePlan(t.Context(), "Demo", must(demo.Book().Plan()), "setup", ""))
	b := s.signedIn("viewer-1", store.Viewer)
	b.get("/plans/1/workload?name=orders-db").shows("#verdict", "checkout's p99 goes from", "replay-encode")
}
