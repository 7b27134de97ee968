package web

import (
	"net/http"
	"net/url"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/store"
)

// importedFleet is as a cluster's dump gives it: a row for each host, no prices, and a job that is pending.
var importedFleet = []csvio.File{
	{Name: "hosts.csv", Data: []byte(`name,cpu_cores,memory_mib,zone,labels
n1,8,65536,a,node.kubernetes.io/instance-type=m8
n2,8,65535,b,node.kubernetes.io/instance-type=m8
n3,4,32768,c,node.kubernetes.io/instance-type=m4
`)},
	{Name: "workloads.csv", Data: []byte("name,replicas,cpu_cores,cpu_usage\nweb,18,1,50%\nhuge,1,64,50%\n")},
}

func TestAnImportedFleetIsLedToPricesAndPastAPendingJob(t *testing.T) {
	s := newSite(t)
	s.addPlan(importedFleet...)
	b, buy := s.signedIn("editor-1", store.Editor), url.Values{"question": {"buy"}}
	b.post("/plans/1/questions", buy).expect(http.StatusSeeOther)
	prices := b.answered(1).shows("#ways", "Set the prices").href("#ways a")
	b.get(prices).expect(http.StatusOK).shows("#prices", "m8 · 8 cores and 64 GiB", "m4 · 4 cores and 32 GiB")

	form := url.Values{"revision": {"1"}, "price.m8 · 8 cores and 64 GiB": {"dear"}}
	expectEqual(t, b.post(prices, form).expect(http.StatusUnprocessableEntity).Find("#prices td input").AttrOr("value", ""), "dear")
	form.Set("price.m8 · 8 cores and 64 GiB", "900")
	b.post(prices, form).expect(http.StatusSeeOther)
	b.post(prices, form).expect(http.StatusConflict)
	hosts := must(s.store.Book(t.Context(), 1, 2)).Table(planner.Hosts)
	expectEqual(t, [3]string{hosts.Cell(0, "price"), hosts.Cell(1, "price"), hosts.Cell(2, "price")}, [3]string{"900", "900", ""})

	b.post("/plans/1/questions", buy).expect(http.StatusSeeOther)
	again := b.answered(2).shows("#ways", "Ask again without huge").Find("#ways form").AttrOr("action", "")
	b.post(again, buy).expect(http.StatusSeeOther)
	b.answered(3).shows("#verdict", "Buy 1 host for 900 to be safe: 1 × m8.") // 18 cores, after the loss of 8 of 28
}

func TestRiskAndSweepsAreLedPastAPendingJob(t *testing.T) {
	s := newSite(t)
	s.addPlan(importedFleet...)
	b := s.signedIn("viewer-1", store.Viewer)
	for i, asked := range []url.Values{{"question": {"risk"}, "with.runs": {"3"}}, {"question": {"sweep"}, "with.vary": {"pools/default/cpu_ratio=1,2"}}} {
		b.post("/plans/1/questions", asked).expect(http.StatusSeeOther)
		b.answered(int64(i+1)).shows("#ways", "Ask again without huge")
	}
}

func TestALaunchThatAQuotaStopsCanBeAskedWithoutIt(t *testing.T) {
	s := newSite(t)
	s.addPlan(fourHosts[0], csvio.File{Name: "workloads.csv", Data: []byte("name,product,replicas,cpu_cores,cpu_usage\nweb,shop,10,1,50%\n")},
		csvio.File{Name: "quotas.csv", Data: []byte("product,cpu_cores\nshop,12\n")})
	b := s.signedIn("viewer-1", store.Viewer)
	b.get("/plans/1/quotas").shows("#detail", "The fullest is shop, with 10 cores")
	b.post("/plans/1/questions", moreWeb).expect(http.StatusSeeOther)
	again := b.answered(1).shows("#verdict", "2 more replicas").shows("#ways", "no quotas").Find("#ways form").AttrOr("action", "")
	b.post(again, moreWeb).expect(http.StatusSeeOther)
	b.answered(2).shows("#verdict", "30 more replicas of web fit, 20 of them safely")
}
