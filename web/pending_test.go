package web

import (
	"net/http"
	"testing"
	"time"

	"headroom/planner/csvio"
	"headroom/planner/demo"
	"headroom/store"
)

// impatientDemo has the demo replayed, and then waits for no other replay.
func impatientDemo(t *testing.T, replayed string) *browser {
	s := newSite(t)
	must(s.store.CreatePlan(t.Context(), "Demo", must(demo.Book().Plan()), "setup", ""))
	b := s.signedIn("viewer-1", store.Viewer)
	b.get(replayed).expect(200)
	s.Patience = time.Nanosecond
	return b
}

func TestAPageShowsWhatIsKnownWhileItsCloseLookIsReplayed(t *testing.T) {
	b := impatientDemo(t, "/plans/1/overview")
	for _, page := range []struct{ path, first, then string }{
		{"host?name=standard-a-1", "standard-a-1 has at most", "#residents"},
		{"workload?name=arena-rooms", "arena-rooms", "#cursor p"},
		{"gpus", "Finding who holds each GPU", "#gpu-map"},
		{"cluster?at=3d", "Counting the cluster", "#cluster-nodes"},
	} {
		first := b.get("/plans/1/"+page.path).expect(200).shows("#awaited", "Replaying again").shows("#verdict", page.first)
		if first.Find(page.then).Length() > 0 || first.Find("#cursor-slider").Length() != 1 || b.settled("/plans/1/"+page.path).Find(page.then).Length() == 0 {
			t.Errorf("%s: %s must come only with the close look, and the cursor before it", page.path, page.then)
		}
	}
}

func TestTheClusterAtItsStartAndAJobNeedNoSecondReplay(t *testing.T) {
	b := impatientDemo(t, "/plans/1/overview")
	b.get("/plans/1/cluster").expect(200).shows("#cluster-nodes", "300")
	b.get("/plans/1/job?name=telemetry").expect(200).shows("#verdict", "telemetry")
	expectEqual(t, b.runner.Started(), 1)
}

func TestAWhatIfIsShownBeforeItsBaselineAndNeverWithThatOnesFiguresSoFar(t *testing.T) {
	const whatIf = "?set=pools/games/cpu_ratio=1.7"
	b := impatientDemo(t, "/plans/1/ws/v1/cluster/metrics"+whatIf) // which wants no baseline
	first := b.get("/plans/1/overview"+whatIf).expect(200).shows("#awaited", "Replaying the baseline").shows("#tiles", "at risk")
	expectEqual(t, first.Find("#tiles .change, .so-far").Length(), 0)
	b.settled("/plans/1/overview"+whatIf).shows("#tiles", "was")
}

func TestAReplayUnderWayShowsItsFiguresSoFarUntilTheServerStops(t *testing.T) {
	s := newSite(t, func(c *Config) { c.Patience = 20 * time.Millisecond })
	s.addPlan(
		csvio.File{Name: "hosts.csv", Data: []byte("name,count,cpu_cores,memory_gib\nh,100,10,100\n")},
		csvio.File{Name: "settings.csv", Data: []byte("name,value\nhorizon,1825d\n")},
		csvio.File{Name: "curves.csv", Data: []byte("curve,time,value,repeat\nflicker,0,0.5,20s\nflicker,10s,1,\n")},
		csvio.File{Name: "workloads.csv", Data: []byte("name,replicas,cpu_cores,cpu_usage,curve\nweb,750,1,80%,flicker\n")})
	b := s.signedIn("viewer-1", store.Viewer)
	r := b.get("/plans/1/overview")
	for r.expect(200).shows("[data-pending]", "Replaying").Find(".so-far").Length() == 0 {
		r = b.get("/plans/1/overview")
	}
	r.shows("#so-far", "cover only the first").shows(".so-far", "Least headroom so far", "25%", "Most wanted so far", "60%")
	expectEqual(t, r.Find("#verdict, .so-far .good").Length(), 0)

	s.StopReplays()
	r = b.get("/plans/1/overview").expect(http.StatusServiceUnavailable).shows("[data-retry]", "shutting down", "tries again by itself").shows("#levers", "default · CPU")
	expectEqual(t, r.header.Get("Retry-After"), r.Find("[data-retry]").AttrOr("data-retry", "none"))
}

func TestALinksKeptPagesFollowTheReadersThemeAndLevers(t *testing.T) {
	b := editorOfSmallPlan(t)
	link, reader := b.shareLink(fixed, ""), b.stranger()
	plain := reader.get(link).expect(200).body
	expectEqual(t, reader.get(link).expect(200).body, plain)
	reader.get(link+"?set=pools/default/cpu_ratio=1.25").expect(200).shows("#what-if", "1.25")
	expectEqual(t, b.sharedPages.Len(), 1)
	reader.client.Jar.SetCookies(b.BaseURL, []*http.Cookie{{Name: "headroom_theme", Value: "dark"}})
	expectEqual(t, reader.get(link).Find("html").AttrOr("data-theme", ""), "dark")
}
