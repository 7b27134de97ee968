package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/store"
)

// gridForm is what a browser would send from a page of the grid, with some cells typed over. Cells go by their labels.
func gridForm(page reply, typed map[string]string) url.Values {
	form := url.Values{}
	for _, input := range page.Find("#grid input:not([type=checkbox]):not([name=csrf])").EachIter() {
		value, isTyped := typed[input.AttrOr("aria-label", "")]
		if !isTyped {
			value = strings.ReplaceAll(input.AttrOr("value", ""), "\n", "")
		}
		form.Add(input.AttrOr("name", ""), value)
	}
	return form
}

func (b *browser) expectTable(plan, table, want string) {
	b.t.Helper()
	if got := b.get("/plans/" + plan + "/export?table=" + table).expect(200).body; got != want {
		b.t.Errorf("%s is\n%swant\n%s", table, got, want)
	}
}

const hostsHeader = "name,count,zone,cpu_millicore,memory_mib,cost_per_hour,owner\n"

func TestTheGridEditsAddsAndDeletesInOneRevision(t *testing.T) {
	b := editorOfSmallPlan(t)
	const path = "/plans/1/edit?table=workloads&sort=cpu_millicore&find=BATCH&show=priority"
	page := b.get(path).expect(200)
	if got := page.text("#grid tbody th"); got != "3 4 New" {
		t.Errorf("the filter leaves rows %s", got)
	}
	form := gridForm(page, map[string]string{"cpu_millicore, row 3": "1.5 cores", "priority, row 3": "-2", "name, row 5": "=new", "product, row 5": "etl", "env, row 5": "batch"})
	form.Set("delete", "2")
	b.post(path, form).expect(http.StatusSeeOther)
	b.expectTable("1", "workloads", "name,replicas,product,env,tier,cpu_millicore,memory_mib,start,duration,job,notes,priority\n"+
		"shop,2,shop,prod,online,6000,1024,,,,secret-note,\nbatch,4,etl,batch,offline,1500,1024,1h,30m,nightly,,-2\n'=new,,etl,batch,,,,,,,,\n")
}

func TestSavingAnUntouchedGridChangesNothing(t *testing.T) {
	s := newSite(t)
	s.addPlan(csvio.File{Name: "hosts.csv", Data: []byte("name,cpu_millicore,memory_mib,notes\nh,1000,1024,\"two\nlines\"\n")})
	b := s.signedIn("editor-1", store.Editor)
	b.post("/plans/1/edit", gridForm(b.get("/plans/1/edit"), nil)).expect(http.StatusSeeOther)
	b.get("/plans/1/history").shows("h1", "1 revision")
}

func TestARefusedGridKeepsWhatWasTypedAndMarksEachFault(t *testing.T) {
	b := editorOfSmallPlan(t)
	typed := map[string]string{"count, row 2": "-1", "zone, row 2": "b", "name, row 3": "second", "cpu_millicore, row 3": "lots"}
	r := b.post("/plans/1/edit", gridForm(b.get("/plans/1/edit"), typed)).expect(http.StatusUnprocessableEntity).shows("[role=alert]", "3 problems")
	for label, want := range typed {
		if got := r.Find(`[aria-label="`+label+`"]`).AttrOr("value", ""); got != want {
			t.Errorf("%s holds %q, want %q", label, got, want)
		}
	}
	if n := r.Find("[aria-invalid]").Length(); n != 3 {
		t.Errorf("%d cells are marked", n)
	}
	b.get("/plans/1/history").shows("h1", "1 revision")
}

func TestNeitherOfTwoSimultaneousEditsIsLost(t *testing.T) {
	first := editorOfSmallPlan(t)
	second := first.signedIn("editor-2", store.Editor)
	const path = "/plans/1/edit"
	mine := gridForm(second.get(path), map[string]string{"zone, row 2": "mine", "count, row 2": "5"})
	first.post(path, gridForm(first.get(path), map[string]string{"owner, row 2": "theirs", "count, row 2": "4"})).expect(http.StatusSeeOther)

	refused := second.post(path, mine).expect(http.StatusConflict).shows("#conflict", "editor-1 saved revision 2", "small, count: theirs is “4” and yours is “5”")
	first.expectTable("1", "hosts", hostsHeader+"small,4,a,8000,16384,1,theirs\n")

	asCopy, onTop := gridForm(refused, nil), gridForm(refused, nil)
	asCopy.Set("fork", "yes")
	second.post(path, asCopy).expect(http.StatusSeeOther)
	first.expectTable("2", "hosts", hostsHeader+"small,5,mine,8000,16384,1,secret-owner\n")
	onTop.Set("onto", refused.Find("[name=onto]").AttrOr("value", ""))
	second.post(path, onTop).expect(http.StatusSeeOther)
	first.expectTable("1", "hosts", hostsHeader+"small,5,mine,8000,16384,1,theirs\n")
	second.post(path, onTop).expect(http.StatusConflict)
}

func TestAPasteIsHeldIfItsTableHasChangedAndShowsItsWarnings(t *testing.T) {
	b := editorOfSmallPlan(t)
	b.post("/plans/1/apply?set=hosts/small/count=7", nil)
	paste := url.Values{"revision": {"1"}, "pasted": {"name\tcount\tcpu_cores\tmemory_gib\tspeeed\nsmall\t2\t8\t16\t2\n"}}
	b.post("/plans/1/edit", paste).expect(http.StatusConflict).shows("[role=alert]", "editor-1 saved revision 2").shows("#paste textarea", "speeed")
	paste.Set("revision", "2")
	b.post("/plans/1/edit", paste).expect(200).shows("main", "Saved as revision 3", "did you mean speed?")
}

func TestASaveSaysWhichOtherTablesItChanged(t *testing.T) {
	s := newSite(t)
	s.addPlan(csvio.File{Name: "hosts.csv", Data: []byte("name,cpu_cores,memory_gib\na,8,16\nb,8,16\n")}, csvio.File{Name: "events.csv", Data: []byte("time,hosts\n1h,b\n")})
	b := s.signedIn("editor-1", store.Editor)
	form := gridForm(b.get("/plans/1/edit"), nil)
	form.Set("delete", "1")
	b.get(b.post("/plans/1/edit", form).header.Get("Location")).shows("[role=status]", "1 row deleted; this also changed events")
}

func TestAnImportAddsReplacesOrChangesNothing(t *testing.T) {
	b := editorOfSmallPlan(t)
	more := csvio.File{Name: "hosts.csv", Data: []byte("name,cores,memory\nbig,32,128\n")}
	b.upload("/plans/1/import", nil, more).expect(http.StatusUnprocessableEntity).shows("fieldset", "GiB MiB")
	b.importSeen("/plans/1/import", url.Values{"unit.memory": {"GiB"}}, more)
	b.expectTable("1", "hosts", hostsHeader+"small,2,a,8000,16384,1,secret-owner\nbig,,,32000,131072,,\n")
	b.importSeen("/plans/1/import", url.Values{"unit.memory": {"MiB"}, "mode": {"replace"}}, more).shows(".problems", "very little for a host")
	b.expectTable("1", "hosts", "name,cpu_millicore,memory_mib\nbig,32000,128\n")
	b.upload("/import", nil).expect(http.StatusUnprocessableEntity).shows("body", "choose at least one file")
	b.get("/plans/1/history").shows("h1", "3 revisions")
}

func TestAnExportImportsAsTheSamePlan(t *testing.T) {
	b := editorOfSmallPlan(t)
	exported := b.get("/plans/1/export").expect(200).body
	b.upload("/import", nil, csvio.File{Name: "Again.zip", Data: []byte(exported)}).expect(http.StatusSeeOther)
	if b.get("/plans/2").shows(".crumb", "Again"); b.get("/plans/2/export").body != exported {
		t.Error("the second export differs from the first")
	}
}

func TestAColumnIsSetInAllTheRowsThatTheFilterFinds(t *testing.T) {
	s := newSite(t)
	s.addPlan(importedFleet...)
	b, grid := s.signedIn("editor-1", store.Editor), "/plans/1/edit?table=hosts&find=M8"
	b.get(grid).shows("#fill", "Set it in the 2 rows found")
	refused := b.post(grid, url.Values{"revision": {"1"}, "fill": {"price"}, "value": {"dear"}}).expect(http.StatusUnprocessableEntity)
	expectEqual(t, refused.Find("#fill [name=value]").AttrOr("value", ""), "dear")
	form := url.Values{"revision": {"1"}, "fill": {"rack"}, "value": {"r1"}}
	b.post(grid, form).expect(http.StatusSeeOther)
	hosts := must(s.store.Book(t.Context(), 1, 2)).Table(planner.Hosts)
	expectEqual(t, [3]string{hosts.Cell(0, "rack"), hosts.Cell(1, "rack"), hosts.Cell(2, "rack")}, [3]string{"r1", "r1", ""})
	b.post(grid, form).expect(http.StatusConflict) // the rows that it would find may no longer be those that were seen
}
