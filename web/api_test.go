package web

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim"
	"headroom/sim/report"
	"headroom/store"
)

// programOnSmallPlan returns an editor's program on a site whose plan 1 is smallPlan.
func programOnSmallPlan(t *testing.T) *program {
	s := newSite(t)
	s.addPlan()
	return s.program("editor-1", store.Editor)
}

func TestAPIResultIsWhatTheCommandLinePrints(t *testing.T) {
	p := programOnSmallPlan(t)
	for _, changes := range [][]string{{}, {"pools/default/cpu_ratio=1"}, {"+workloads/<a&b>", "workloads/<a&b>/memory_mib=1TiB", "workloads/<a&b>/product=shop", "workloads/<a&b>/env=prod"}} {
		plan := must(must(must(importer.Open(smallPlan)).Plan.Book.Apply(must(planner.ParseChanges(changes)))).Plan())
		result := must(sim.Replay(t.Context(), plan, sim.Options{}))
		body := string(must(json.Marshal(apiReplay{Revision: 1, Changes: changes})))
		expectEqual(t, p.send("POST /plans/1/result", body, http.StatusOK).body, string(must(json.Marshal(result)))+"\n")

		r := report.New(must(sim.Replay(t.Context(), plan, sim.Options{Detail: true})))
		verdict := decoded[apiVerdict](p.send("POST /plans/1/verdict", body, http.StatusOK))
		expectEqual(t, verdict, apiVerdict{1, result.Summary.OK, r.Verdict().Sentence(), r.Verdict().Basis, namesOf(r.Tables())})
		for _, table := range r.Tables() {
			var want strings.Builder
			must(0, table.WriteCSV(&want))
			expectEqual(t, p.send("POST /plans/1/result/"+table.Name+"/csv", body, http.StatusOK).body, want.String())
		}
	}
	expectEqual(t, p.runner.Started(), 3)
}

func TestAPITidiesCellsAsImportDoes(t *testing.T) {
	p := newSite(t).program("editor-1", store.Editor)
	saved := decoded[apiSaved](p.send("POST /plans", `{"name": " Tidy ", "tables": {
		"hosts": {"columns": ["Hostname"], "rows": [{"Hostname": " a ", "cpu_millicore": "8 cores", "Memory (GiB)": 16, "serial": 12345678901234567890, "coun": 2}]},
		"workloads": {"rows": [{"name": "w", "tier": "Online", "notes": "=1+1, \"b\"\nc"}, {"name": "x", "notes": null, "replicas": 2}]}}}`, http.StatusCreated))
	if len(saved.Warnings) == 0 || saved.Warnings[0].Column != "coun" {
		t.Errorf("the warnings are %+v", saved.Warnings)
	}
	expectEqual(t, decoded[apiPlan](p.send("GET /plans/1", "", http.StatusOK)).Name, "Tidy")
	expectEqual(t, p.send("GET /plans/1/tables/hosts/csv", "", http.StatusOK).body, "name,cpu_millicore,memory_mib,coun,serial\na,8000,16384,2,12345678901234567890\n")
	expectEqual(t, decoded[apiTablePage](p.send("GET /plans/1/tables/workloads", "", http.StatusOK)).Rows, []apiRow{
		{"name": "w", "replicas": "", "tier": "online", "notes": "=1+1, \"b\"\nc"}, {"name": "x", "replicas": "2", "tier": "", "notes": ""},
	})
}

func TestAPITablesSurviveBeingReadInPagesAndPutBack(t *testing.T) {
	p := programOnSmallPlan(t)
	before := p.send("GET /plans/1/export", "", http.StatusOK).body
	for i, file := range smallPlan {
		path, replacement := "/plans/1/tables/"+csvio.SchemaOf(file.Name).Name, apiReplacement{}
		for total := 1; len(replacement.Rows) < total; {
			page := decoded[apiTablePage](p.send(fmt.Sprintf("GET %s?limit=2&offset=%d", path, len(replacement.Rows)), "", http.StatusOK))
			expectEqual(t, len(page.Rows), min(2, page.Total-len(replacement.Rows)))
			total, replacement = page.Total, apiReplacement{page.Revision, page.Columns, append(replacement.Rows, page.Rows...)}
		}
		expectEqual(t, decoded[apiSaved](p.send("PUT "+path, string(must(json.Marshal(replacement))), http.StatusOK)).Revision, i+2)
	}
	expectEqual(t, p.send("GET /plans/1/export", "", http.StatusOK).body, before)
	expectEqual(t, decoded[apiTablePage](p.send("GET /plans/1/tables/hosts?offset=9223372036854775807", "", http.StatusOK)).Rows, []apiRow{})
}

func TestAPIListsEveryProblemOfABadPlanAndSavesNothing(t *testing.T) {
	p := programOnSmallPlan(t)
	failure := decoded[apiFailure](p.send("PUT /plans/1/tables/hosts", `{"parent": 1, "rows": [
		{"name": "a", "count": "many", "cpu_millicore": 1000, "memory": "1GiB"}, {"name": "b", "cpu_millicore": "fast", "memory": 64}]}`, http.StatusUnprocessableEntity))
	expectEqual(t, each(failure.Problems, func(p apiProblem) string {
		return fmt.Sprintln(p.File, p.Row, p.Column, p.Value, p.Message != "", p.Units != nil)
	}), []string{"hosts.csv 2 count many true false\n", "hosts.csv 3 memory 64 true true\n", "hosts.csv 3 cpu_millicore fast true false\n"})
	expectEqual(t, decoded[apiPlan](p.send("GET /plans/1", "", http.StatusOK)).Latest.Number, 1)
}

func TestAPILetsOneOfSeveralConcurrentSavesWin(t *testing.T) {
	p := programOnSmallPlan(t)
	replies := make([]reply, 6)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() {
			body := fmt.Sprintf(`{"parent": 1, "rows": [{"name": "default", "cpu_ratio": %d}]}`, i+1)
			replies[i] = p.do(p.request(http.MethodPut, apiPath+"/plans/1/tables/pools", "application/json", strings.NewReader(body)))
		})
	}
	group.Wait()
	var winners []apiRow
	for i, r := range replies {
		if p.documented(r).status == http.StatusOK {
			winners = append(winners, apiRow{"name": "default", "cpu_ratio": apiCell(fmt.Sprint(i + 1))})
		} else {
			expectEqual(t, decoded[apiFailure](r.expect(http.StatusConflict)).Latest.Number, 2)
		}
	}
	expectEqual(t, decoded[apiTablePage](p.send("GET /plans/1/tables/pools", "", http.StatusOK)).Rows, winners)
	p.send("POST /plans/1/apply", `{"revision": 1, "changes": ["hosts/small/count=3"]}`, http.StatusConflict)
	p.send("POST /plans/1/restore", `{"revision": 1, "parent": 1}`, http.StatusConflict)
}

func TestAPIAppliesDiffsRestoresAndCopiesRevisions(t *testing.T) {
	p := programOnSmallPlan(t)
	named := decoded[apiWhatIf](p.send("POST /plans/1/what-ifs", `{"name": "More", "changes": ["hosts/small/count+=1"]}`, http.StatusCreated))
	expectEqual(t, decoded[apiWhatIfList](p.send("GET /plans/1/what-ifs", "", http.StatusOK)).WhatIfs, []apiWhatIf{named})
	p.send("POST /plans/1/apply", string(must(json.Marshal(apiApply{named.Revision, named.Changes}))), http.StatusCreated)
	p.send("DELETE /plans/1/what-ifs/1", "", http.StatusNoContent)
	expectEqual(t, p.send("GET /plans/1/what-ifs", "", http.StatusOK).body, `{"what_ifs":[]}`+"\n")
	expectEqual(t, decoded[apiDiff](p.send("GET /plans/1/diff?from=1", "", http.StatusOK)), apiDiff{1, 2, []apiDifference{{"hosts", "small", planner.RowChanged, "count", "2", "3"}}})

	p.send("POST /plans/1/restore", `{"revision": 1, "parent": 2}`, http.StatusCreated)
	expectEqual(t, decoded[apiDiff](p.send("GET /plans/1/diff?from=1", "", http.StatusOK)), apiDiff{1, 3, []apiDifference{}})
	listed := func(query string) []string {
		return each(decoded[apiRevisionList](p.send("GET /plans/1/revisions"+query, "", http.StatusOK)).Revisions, func(r apiRevision) string { return fmt.Sprint(r.Number, " ", r.Author) })
	}
	expectEqual(t, listed(""), []string{"3 editor-1", "2 editor-1", "1 setup"})
	expectEqual(t, listed("?from=2&limit=1"), []string{"2 editor-1"})

	p.send("POST /plans/1/copy", `{"name": "Copy", "revision": 2}`, http.StatusCreated)
	expectEqual(t, p.send("GET /plans/2/export", "", http.StatusOK).body, p.send("GET /plans/1/export?revision=2", "", http.StatusOK).body)
}

func TestAPILinkOpensUntilRevokedAndShowsItsSecretOnce(t *testing.T) {
	p := programOnSmallPlan(t)
	link := decoded[apiLink](p.send("POST /plans/1/links", `{"name": "Safe", "changes": ["pools/default/cpu_ratio=1"], "lifetime": "30d"}`, http.StatusCreated))
	path := must(url.Parse(link.URL)).Path
	p.stranger().get(path).expect(http.StatusOK).shows("body", "Safe")
	link.URL = ""
	expectEqual(t, decoded[apiLinkList](p.send("GET /plans/1/links", "", http.StatusOK)).Links, []apiLink{link})

	p.send("DELETE /plans/1", "", http.StatusNoContent)
	p.stranger().get(path).expect(http.StatusNotFound)
	for _, call := range []string{"GET /plans/1", "GET /plans/1/links", "GET /plans/1/what-ifs", "GET /plans/1/revisions", "GET /plans/1/export", "POST /plans/1/result", "DELETE /plans/1/links/1"} {
		p.send(call, "", http.StatusNotFound)
	}
	expectEqual(t, len(decoded[apiPlanList](p.send("GET /plans?deleted=true", "", http.StatusOK)).Plans), 1)
	p.send("POST /plans/1/undelete", "", http.StatusOK)
	p.stranger().get(path).expect(http.StatusOK)

	p.send("DELETE /plans/1/links/1", "", http.StatusNoContent)
	p.stranger().get(path).expect(http.StatusNotFound)
	expectEqual(t, decoded[apiLinkList](p.send("GET /plans/1/links", "", http.StatusOK)).Links[0].Open, false)
}

func TestAPIImportsFilesAsThePageDoes(t *testing.T) {
	p := programOnSmallPlan(t)
	exported := p.send("GET /plans/1/export", "", http.StatusOK).body
	p.upload(apiPath+"/import", nil, csvio.File{Name: "fleet.zip", Data: []byte(exported)}).expect(http.StatusCreated)
	expectEqual(t, decoded[apiPlan](p.send("GET /plans/2", "", http.StatusOK)).Name, "fleet")
	expectEqual(t, p.send("GET /plans/2/export", "", http.StatusOK).body, exported)

	racks := csvio.File{Name: "racks.csv", Data: []byte("name,cores,memory\nbig,64,256\n")}
	refused := p.documented(p.upload(apiPath+"/plans/2/import", url.Values{"table": {"hosts"}}, racks)).expect(http.StatusUnprocessableEntity)
	expectEqual(t, decoded[apiFailure](refused).Problems[0].Column, "memory")
	p.upload(apiPath+"/plans/2/import", url.Values{"table": {"hosts"}, "unit.memory": {"GiB"}, "mode": {"overwrite"}}, racks).expect(http.StatusUnprocessableEntity)
	p.upload(apiPath+"/plans/2/import", url.Values{"table": {"hosts"}, "unit.memory": {"GiB"}, "mode": {"replace"}}, racks).expect(http.StatusCreated)
	expectEqual(t, p.send("GET /plans/2/tables/hosts/csv", "", http.StatusOK).body, "name,cpu_millicore,memory_mib\nbig,64000,262144\n")
}

func TestAPIUploadLeavesNoTemporaryFile(t *testing.T) {
	p, temporary := programOnSmallPlan(t), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	tooLargeForMemory := csvio.File{Name: "hosts.csv", Data: make([]byte, 33<<20)}
	p.upload(apiPath+"/import", url.Values{"format": {"none"}}, tooLargeForMemory).expect(http.StatusUnprocessableEntity)
	expectEqual(t, len(must(os.ReadDir(temporary))), 0)
}

func TestAPIRefusesABadRequestInJSON(t *testing.T) {
	p := programOnSmallPlan(t)
	var sparse []string
	for i := range 4000 {
		sparse = append(sparse, fmt.Sprintf(`{"c%d": 1}`, i))
	}
	for _, c := range []struct {
		call, body string
		status     int
		says       string
	}{
		{"POST /plans", `{"name": `, 400, "could not be read"},
		{"POST /plans", `{"name": " "}`, 422, "A name is one line"},
		{"POST /plans", `{"name": "", "tables": {"hosts": {"rows": []}}}`, 422, "A name is one line"},
		{"POST /plans", `{"name": "a", "tables": {"hots": {"rows": []}}}`, 422, "body.tables.hots"},
		{"PUT /plans/1/tables/hosts", `{"rows": []}`, 422, "parent"},
		{"PUT /plans/1/tables/hosts", `{"parent": 1, "rows": [{"name": ["a"]}]}`, 422, "a cell is text"},
		{"PUT /plans/1/tables/hosts", `{"parent": 1, "rows": [` + strings.Join(sparse, ",") + `]}`, 422, "10 million cells"},
		{"GET /plans/1/tables/hots", "", 422, "path.table"},
		{"GET /plans/1/tables/hosts?rev=1", "", 422, "query.rev"},
		{"GET /plans/1/tables/hosts?revision=2", "", 404, "nothing here"},
		{"POST /plans/1/result", `{"change": ["hosts/small/count=3"]}`, 422, "body.change"},
		{"POST /plans/1/result", `{"changes": ["hosts/none/count=3"]}`, 422, "none"},
		{"POST /plans/1/verdict", `{"changes": ["hosts/small/count=many"]}`, 422, `"column":"count"`},
		{"POST /plans/1/result/nothing/csv", "", 404, "summary, pools"},
		{"POST /plans/1/apply", `{"changes": []}`, 422, "no changes"},
		{"POST /plans/1/links", `{"name": "a", "lifetime": "soon"}`, 422, "not a lifetime"},
		{"POST /import", `{}`, 422, "at least one file"},
	} {
		if r := p.send(c.call, c.body, c.status); !strings.Contains(r.body, c.says) {
			t.Errorf("%s: %s lacks %q", c.call, r.body, c.says)
		}
	}
	expectEqual(t, decoded[apiFailure](p.get("/api/v2/plans")).Status, http.StatusNotFound)
	expectEqual(t, decoded[apiFailure](p.post(apiPath+"/plans/1", nil)).Status, http.StatusMethodNotAllowed)
	expectEqual(t, decoded[apiFailure](p.post(apiPath+"/plans", nil)).Status, http.StatusUnsupportedMediaType)
}

func TestAPIChecksABodysSizeAfterTheTokenAndBeforeReadingIt(t *testing.T) {
	p := programOnSmallPlan(t)
	for path, size := range map[string]int64{"/plans": 11 << 20, "/import": 258 << 20, "/plans/1/import": 258 << 20} {
		for b, status := range map[*browser]int{p.stranger(): http.StatusUnauthorized, p.browser: http.StatusRequestEntityTooLarge} {
			neverSent, sender := io.Pipe()
			request := b.request(http.MethodPost, apiPath+path, "application/json", neverSent)
			request.ContentLength = size
			p.documented(b.do(request)).expect(status)
			must(0, sender.Close())
		}
	}
	ofUnknownLength := io.MultiReader(strings.NewReader(strings.Repeat(" ", 10<<20+1)))
	p.documented(p.do(p.request(http.MethodPost, apiPath+"/plans", "application/json", ofUnknownLength))).expect(http.StatusRequestEntityTooLarge)
}

// awaitMetric returns once a line shows in the metrics. Only the test's own deadline ends the wait.
func (p *program) awaitMetric(line string) {
	p.t.Helper()
	for !strings.Contains(p.get(metricsPath).expect(http.StatusOK).body, "\n"+line+"\n") {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestAPIClientThatDisconnectsCancelsItsReplay(t *testing.T) {
	s := newSite(t)
	s.addPlan( // fifty million steps of a curve
		csvio.File{Name: "hosts.csv", Data: []byte("name,count,cpu_millicore,memory_mib\nhost,200,8000,16384\n")},
		csvio.File{Name: "workloads.csv", Data: []byte("name,replicas,cpu_millicore,memory_mib,curve\nshop,200,6000,1024,flicker\n")},
		csvio.File{Name: "curves.csv", Data: []byte("curve,time,value,repeat\nflicker,0,0.2,2s\nflicker,1s,1,\n")},
		csvio.File{Name: "settings.csv", Data: []byte("name,value\nhorizon,580d\n")},
	)
	p := s.program("viewer-1", store.Viewer)
	ctx, disconnect := context.WithCancel(t.Context())
	var client sync.WaitGroup
	client.Go(func() {
		if response, err := p.client.Do(p.request(http.MethodPost, apiPath+"/plans/1/result", "application/json", strings.NewReader("{}")).WithContext(ctx)); err == nil {
			t.Errorf("the replay ended first, with %s: %v", response.Status, response.Body.Close())
		}
	})
	p.awaitMetric("headroom_replays_running 1")
	disconnect()
	client.Wait()
	p.awaitMetric(`headroom_replays_ended_total{outcome="cancelled"} 1`)
	p.awaitMetric(`headroom_http_requests_total{method="POST",route="/api/v1/plans/:plan/result",status="499"} 1`)
	expectEqual(t, s.runner.Stats().Running, 0)
	expectEqual(t, strings.Contains(s.log.String(), "ERROR"), false)
}

func TestAPILinksExpireUnlessToldNotTo(t *testing.T) {
	p := programOnSmallPlan(t)
	skip := p.skipTime()
	pathOf := func(body string) string {
		return must(url.Parse(decoded[apiLink](p.send("POST /plans/1/links", body, http.StatusCreated)).URL)).Path
	}
	usual, lasting := pathOf(`{"name": "a"}`), pathOf(`{"name": "b", "lifetime": "never"}`)
	skip(29 * planner.Day)
	p.stranger().get(usual).expect(http.StatusOK)
	skip(planner.Day)
	p.stranger().get(usual).expect(http.StatusNotFound)
	p.stranger().get(lasting).expect(http.StatusOK)
}
