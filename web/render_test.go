package web

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"headroom/planner/csvio"
	"headroom/store"
)

func TestAFileOfResultsSaysWhatItRestsOnAndStaysOneTable(t *testing.T) {
	s := newSite(t)
	s.addPlan()
	file := s.signedIn("viewer-1", store.Viewer).get("/plans/1/overview?csv=pools&set=settings/start/value=2027-03-01").expect(200)
	expectEqual(t, file.header.Get("Content-Disposition"), "attachment; filename=Test-plan-r1-what-if-pools-10h-from-2027-03-01.csv")
	rows := must(csv.NewReader(strings.NewReader(file.body)).ReadAll())
	last := func(row int) string { return strings.Join(rows[row][len(rows[0])-3:], "|") }
	expectEqual(t, last(0), "about_scenario|about_window|about_assumptions")
	expectEqual(t, last(2), "Test plan r1 what-if|10 h from Mon 1 Mar 2027 00:00 UTC|")
	if !strings.Contains(last(1), "|Changes: settings/start/value=2027-03-01. The replay covers 10 h") {
		t.Errorf("the first row ends with %s", last(1))
	}
}

func TestAnOverrideInANameCannotReverseTheTextAfterIt(t *testing.T) {
	const name, shown = "web\u202e", `web\u202e`
	s := newSite(t)
	s.addPlan(fourHosts[0], csvio.File{Name: "workloads.csv", Data: []byte("name,cpu_cores\n" + name + ",99\n")})
	b := s.signedIn("editor-1", store.Editor)
	page := b.get("/plans/1/sla").expect(200).shows("main", shown)
	var chart struct {
		Option struct{ YAxis []struct{ Data []string } }
	}
	must(0, json.Unmarshal([]byte(page.Find("script[id$=plot-data]").First().Text()), &chart))
	if strings.Contains(page.Text(), "\u202e") || chart.Option.YAxis[0].Data[0] != shown {
		t.Errorf("the chart names %q, and the page says %q", chart.Option.YAxis[0].Data, page.text("#verdict"))
	}
	expectEqual(t, b.get("/plans/1/edit?table=workloads").Find(`[name="cell.0.0"]`).AttrOr("value", ""), name)
}
