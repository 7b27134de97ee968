package web

import (
	"strings"
	"testing"
	"time"

	"headroom/planner/csvio"
	"headroom/sim/runner"
	"headroom/store"
)

// settled asks for a page until it has all its replays, as its script does.
func (b *browser) settled(path string) reply {
	b.t.Helper()
	for {
		if r := b.get(path).expect(200); r.Find("[data-pending]").Length() == 0 {
			return r
		}
	}
}

func TestEachPolicyIsReplayedOnceHoweverOftenThePageAsks(t *testing.T) {
	s := newSite(t, func(c *Config) { c.Patience = time.Nanosecond })
	s.runner = runner.New(0) // it keeps fewer whole results than there are policies
	s.addPlan()
	b := s.signedIn("viewer-1", store.Viewer)
	rows := b.settled("/plans/1/policies").Find("#policies tbody tr").Length()
	b.get("/plans/1/overview")
	if b.settled("/plans/1/policies"); rows < 10 || s.runner.Started() != rows {
		t.Errorf("%d policies took %d replays", rows, s.runner.Started())
	}
}

func TestADownloadWaitsForEveryPolicy(t *testing.T) {
	s := newSite(t, func(c *Config) { c.Patience = time.Nanosecond })
	s.addPlan()
	if file := s.signedIn("viewer-1", store.Viewer).get("/plans/1/policies?csv=policies").expect(200).body; strings.Contains(file, ",,,") || !strings.Contains(file, "\ndias,") {
		t.Errorf("the file is\n%s", file)
	}
}

func TestALinkPaysForItsPoliciesAndCannotOpenThem(t *testing.T) {
	b := editorOfSmallPlan(t)
	link, reader := b.shareLink(fixed, ""), b.stranger()
	b.allowances.Store(int64(1), runner.NewAllowance(time.Nanosecond, 0))
	page := reader.settled(link+"/policies").shows("#policies", "this link has used its share").shows("#verdict", "could not be replayed")
	if strings.Contains(page.body, "policy=") {
		t.Error("the page offers a change that the link would refuse")
	}
	if started := b.runner.Started(); b.settled("/plans/1/policies"+fixed).Find("#policies tbody a").Length() < 10 || b.runner.Started() == started {
		t.Error("the owner did not get the policies that the link could not afford")
	}
}

func TestALeverOnTheGPUsTabOrAJobsPageCostsOneReplay(t *testing.T) {
	s := newSite(t)
	s.addPlan(csvio.File{Name: "hosts.csv", Data: []byte("name,cpu_cores,memory_gib,gpus\ng,8,8,1\n")},
		csvio.File{Name: "workloads.csv", Data: []byte("name,job,replicas,gpus,start,duration\ntrain,nightly,2,1,1h,1h\n")})
	b := s.signedIn("viewer-1", store.Viewer)
	b.get("/plans/1/overview")
	b.get("/plans/1/gpus?set=pools/default/cpu_ratio=2").shows("#verdict", "01:00, 1 replica waits")
	b.get("/plans/1/job?name=nightly&set=pools/default/cpu_ratio=3").shows("#verdict", "takes 2 h")
	if s.runner.Started() != 3 {
		t.Errorf("the baseline and two what-ifs took %d replays", s.runner.Started())
	}
	// Here the baseline's moment is not the what-if's, and the last look was for another page.
	b.get("/plans/1/gpus?set=workloads/train/start=3h").shows("#verdict", "03:00, 1 replica waits")
	b.get("/plans/1/job?name=nightly&set=workloads/train/start=3h").shows("#verdict", "takes 2 h")
	b.get("/plans/1/workload?name=train&set=-workloads/train").expect(404)
	b.get("/plans/1/job?name=none").expect(404).shows("main", `no job named "none"`)
}

func TestPoliciesOfferToPlaceAfreshWhatNamesItsHost(t *testing.T) {
	s := newSite(t)
	s.addPlan()
	b := s.signedIn("viewer-1", store.Viewer)
	afresh := b.get("/plans/1/policies?set=workloads/shop/host=small-1").expect(200).href("#named-hosts a")
	expectEqual(t, b.get(afresh).expect(200).shows(".what-if", "afresh").Find("#named-hosts").Length(), 0)
}
