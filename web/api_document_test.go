package web

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/demo"
	"headroom/store"
)

func underPrefix(config *Config) { config.BaseURL.Path = "/tools/headroom" }

func TestOpenAPIDocumentListsExactlyTheRoutes(t *testing.T) {
	s := newSite(t, underPrefix)
	p := s.program("viewer-1", store.Viewer)
	var served, documented []string
	for _, r := range s.echo.Routes() {
		if strings.HasPrefix(r.Path, s.prefix+"/api") {
			served = append(served, r.Method+" "+r.Path)
		}
	}
	base := must(url.Parse(p.document.Servers[0].URL))
	for pattern, calls := range p.document.Paths {
		for method := range calls {
			documented = append(documented, strings.ToUpper(method)+" "+base.Path+pathParameter.ReplaceAllString(pattern, ":$1"))
		}
	}
	slices.Sort(served)
	slices.Sort(documented)
	expectEqual(t, documented, served)
	expectEqual(t, base.String(), s.link("/api/v1"))
}

func TestEachAPICallNeedsTheRoleThatTheDocumentGivesIt(t *testing.T) {
	s := newSite(t)
	viewer, editor := s.program("viewer-1", store.Viewer), s.program("editor-1", store.Editor)
	strangers := []*browser{s.stranger(), s.signedIn("admin-1", store.Admin), s.authorized("Bearer headroom_WRONG"), s.authorized("Basic " + editor.token), s.authorized(editor.token)}
	for pattern, calls := range viewer.document.Paths {
		for method, op := range calls {
			try := func(b *browser) reply {
				return viewer.documented(b.do(b.request(strings.ToUpper(method), apiPath+pathParameter.ReplaceAllString(pattern, "99"), "", nil)))
			}
			role, reads := op.Security[0].Token[0], method == "get" || strings.Contains(pattern, "/result") || strings.Contains(pattern, "/questions") || strings.HasSuffix(pattern, "/verdict")
			if reads != (role == store.Viewer) {
				t.Errorf("%s is documented for the role %s", op.OperationID, role)
			}
			for _, b := range strangers {
				expectEqual(t, try(b).expect(http.StatusUnauthorized).header.Get("WWW-Authenticate"), "Bearer")
			}
			if r := try(viewer.browser); r.status == http.StatusUnauthorized || (r.status == http.StatusForbidden) != (role == store.Editor) {
				t.Errorf("%s gave a viewer %d", r.request, r.status)
			}
			if r := try(editor.browser); r.status == http.StatusUnauthorized || r.status == http.StatusForbidden {
				t.Errorf("%s gave an editor %d", r.request, r.status)
			}
		}
	}
	viewer.send("GET /plans?deleted=true", "", http.StatusForbidden)
	viewer.get("/plans/1/export").expect(http.StatusSeeOther) // a token opens no page
}

func TestEveryAPICallAnswersAsDocumented(t *testing.T) {
	s := newSite(t, underPrefix)
	p := s.program("editor-1", store.Editor)
	must(s.store.CreatePlan(t.Context(), "Demo", must(demo.Book().Plan()), "setup", ""))
	for _, name := range tableNames() {
		p.send("GET /plans/1/tables/"+name, "", http.StatusOK)
	}
	p.send("POST /plans/1/result", `{"changes": ["settings/horizon/value=1d"]}`, http.StatusOK)
	p.documented(p.upload(apiPath+"/import", nil, smallPlan...)).expect(http.StatusCreated)
	p.documented(p.upload(apiPath+"/import/preview", nil, inventory)).expect(http.StatusOK)
	p.documented(p.upload(apiPath+"/plans/1/import/preview", nil, smallPlan...)).expect(http.StatusOK)
	p.send("GET /plans/1/workbook", "", http.StatusOK)
	p.documented(p.upload(apiPath+"/plans/2/import", nil, csvio.File{Name: "pools.csv", Data: []byte("name,cpu_ratio,memory_ration\ndefault,3,1\n")})).expect(http.StatusCreated)
	for _, step := range []struct {
		call, body string
		status     int
	}{
		{"POST /plans", `{"name": "Empty"}`, 201},
		{"POST /plans/3/result", "", 200},
		{"GET /plans", "", 200},
		{"GET /plans/2", "", 200},
		{"PATCH /plans/2", `{"name": "Renamed"}`, 200},
		{"POST /plans/2/copy", `{"name": "Copy"}`, 201},
		{"GET /plans/2/export", "", 200},
		{"PUT /plans/2/tables/pools", `{"parent": 2, "rows": []}`, 200},
		{"GET /plans/2/tables/pools/csv", "", 200},
		{"POST /plans/2/restore", `{"revision": 1, "parent": 3}`, 201},
		{"GET /plans/2/revisions", "", 200},
		{"GET /plans/2/diff?from=2", "", 200},
		{"POST /plans/2/result", `{"changes": ["workloads/shop/memory_mib=1TiB"]}`, 200},
		{"POST /plans/2/result", `{"changes": ["hosts/small/count=0"]}`, 200},
		{"GET /plans/2/ws/v1/cluster/metrics?at=1h&set=hosts/small/count=1", "", 200},
		{"POST /plans/2/verdict", "", 200},
		{"POST /plans/2/result/pools/csv", "", 200},
		{"POST /plans/2/questions?wait=60", `{"question": "oversell"}`, 202},
		{"POST /plans/2/questions?wait=60", `{"question": "fit", "options": {"like": ["shop"]}}`, 202},
		{"POST /plans/2/questions?wait=60", `{"question": "buy", "options": {"growth": "5%/month", "months": 3}, "changes": ["hosts/small/price=100"]}`, 202},
		{"POST /plans/2/questions?wait=60", `{"question": "runway", "options": {"growth": "5%/month"}}`, 202},
		{"POST /plans/2/questions?wait=60", `{"question": "failures"}`, 202},
		{"GET /plans/2/questions", "", 200},
		{"GET /plans/2/questions/1", "", 200},
		{"POST /plans/2/questions/1/cancel", "", 200},
		{"GET /plans/2/questions/5/export", "", 200},
		{"POST /plans/2/what-ifs", `{"name": "As it is"}`, 201},
		{"GET /plans/2/what-ifs", "", 200},
		{"DELETE /plans/2/what-ifs/1", "", 204},
		{"POST /plans/2/apply", `{"changes": ["hosts/small/count+=1"]}`, 201},
		{"POST /plans/2/links", `{"name": "Shared", "lifetime": "30d"}`, 201},
		{"DELETE /plans/2/links/1", "", 204},
		{"GET /plans/2/links", "", 200},
		{"DELETE /plans/2", "", 204},
		{"GET /plans?deleted=true", "", 200},
		{"POST /plans/2/undelete", "", 200},
	} {
		p.send(step.call, step.body, step.status)
	}
	for _, calls := range p.document.Paths {
		for _, op := range calls {
			if !p.succeeded[op.OperationID] {
				t.Errorf("%s was not tried", op.OperationID)
			}
		}
	}
}

func TestOpenAPIDocumentAllowsNullOnlyWhereAResultHasIt(t *testing.T) {
	p := newSite(t).program("viewer-1", store.Viewer)
	for property, nullable := range map[string]bool{
		"Summary/properties/sla_violation": true, "Supply/properties/capacity": true, "WorkloadResult/properties/wait_reason": true,
		"NoFit/properties/nearest": true, "WorkloadResult/properties/no_fit": false, "Summary/properties/cost": false,
	} {
		if err := p.validate("/components/schemas/"+property, "null"); (err == nil) != nullable {
			t.Errorf("null in %s: %v", property, err)
		}
	}
}

func TestOpenAPIRowsFollowTheColumnDeclarations(t *testing.T) {
	p := newSite(t).program("viewer-1", store.Viewer)
	for _, schema := range planner.Schemas {
		row := p.document.Components.Schemas[rowSchemaName(schema)]
		expectEqual(t, len(row.Properties), len(schema.Columns))
		for _, column := range schema.Columns {
			cell := row.Properties[column.Name]
			if !strings.HasPrefix(cell.Description, column.Help) {
				t.Errorf("%s.%s is described as %q", schema.Name, column.Name, cell.Description)
			}
			if column.Default != "" {
				expectEqual(t, cell.Default, must(json.Marshal(column.Default)))
			}
			if column.Form == planner.FormChoice && column.Pattern == nil {
				expectEqual(t, cell.Enum, append(slices.Clone(column.Choices), ""))
			}
		}
	}
	for workload, valid := range map[string]bool{`{"name": "a", "replicas": 2, "tier": "online", "notes": "b"}`: true, `{"name": "a", "tier": "gold"}`: false, `{"replicas": 2}`: false} {
		if err := p.validate("/components/schemas/NewPlan", `{"name": "Plan", "tables": {"workloads": {"rows": [`+workload+`]}}}`); (err == nil) != valid {
			t.Errorf("%s: %v", workload, err)
		}
	}
}
