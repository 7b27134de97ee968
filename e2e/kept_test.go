package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"headroom/planner"
)

var keep = flag.String("keep", "", "first add this version's database and exported plan to testdata/kept, under this name")

// keptNotes is what a version's server said of the database that it left. The token and the link open nothing else.
type keptNotes struct {
	Token, Link string
	Unfinished  int            // a question
	Answers     map[string]any // of the API, by path
}

const keptTables = "/plans/1/tables/"

var yarnFiles = files(must(filepath.Glob("testdata/yarn/*.json")))

func TestWhatEarlierVersionsWroteStillOpens(t *testing.T) {
	if *keep != "" {
		keepThisVersion(t, filepath.Join("testdata/kept", *keep))
	}
	for _, version := range must(os.ReadDir("testdata/kept")) {
		t.Run(version.Name(), func(t *testing.T) { openKept(t, filepath.Join("testdata/kept", version.Name())) })
	}
}

func openKept(t *testing.T, kept string) {
	var notes keptNotes
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(kept, "notes.json"))), &notes))
	folder := t.TempDir()
	must(0, os.WriteFile(filepath.Join(folder, "headroom.db"), must(os.ReadFile(filepath.Join(kept, "headroom.sqlite"))), 0o600))
	c := caller{newServerIn(t, folder), notes.Token}
	for path, want := range notes.Answers {
		expectKept(t, path, want, must(call[any](c, "GET", path, nil)))
	}
	c.answerTo(notes.Unfinished)
	must(call[any](c, "POST", "/plans/2/import", yarnFiles)) // which reads what the last import left

	for _, export := range []string{"plan.zip", "plan.xlsx"} {
		imported := must(call[struct{ Plan int }](c, "POST", "/import", files{filepath.Join(kept, export)}))
		for path, want := range notes.Answers {
			if table, ok := strings.CutPrefix(path, keptTables); ok && !strings.Contains(table, "revision=") {
				got := must(call[map[string]any](c, "GET", fmt.Sprintf("/plans/%d/tables/%s", imported.Plan, table), nil))
				for _, field := range []string{"total", "rows"} {
					expectKept(t, export+" "+table+" "+field, want.(map[string]any)[field], got[field])
				}
			}
		}
	}

	b := newTab(c.site)
	b.open(notes.Link)
	b.see("#verdict", "SLA")
	b.open("/signin")
	b.signIn()
	b.see("main", "Fleet")
	b.open("/plans/1/questions/1")
	b.see("main", notes.Answers["/plans/1/questions/1"].(map[string]any)["sentence"].(string))
}

// expectKept lets a later version add fields, but not drop or change one.
func expectKept(t *testing.T, at string, want, got any) {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range want {
			expectKept(t, at+" "+name, value, fields[name])
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			t.Errorf("%s has %d items, and had %d", at, len(items), len(want))
			return
		}
		for i, item := range want {
			expectKept(t, fmt.Sprint(at, " ", i), item, items[i])
		}
	default:
		if got != want {
			t.Errorf("%s is %v, and was %v", at, got, want)
		}
	}
}

// keepThisVersion uses a server for a little of everything that it stores.
func keepThisVersion(t *testing.T, kept string) {
	must(0, os.MkdirAll(filepath.Dir(kept), 0o755))
	must(0, os.Mkdir(kept, 0o755)) // what is kept is never rewritten
	site := newServer(t, "--cores", "1")
	owner(site)
	c := site.callers(2)[0]
	type body = map[string]any
	changes := []string{"pools/games/cpu_ratio=1.1", "hosts/l4-a/count+=2", `hosts/l4-a/rack==東京, "b"`}
	for i, change := range changes {
		must(call[any](c, "POST", "/plans/1/apply", body{"revision": i + 1, "changes": []string{change}}))
	}
	must(call[any](c, "POST", "/import", yarnFiles))
	must(call[any](c, "PATCH", "/plans/1", body{"name": "Fleet"}))
	whatIf := body{"name": "More games", "revision": 2, "changes": []string{"workloads/arena-rooms/replicas*=1.2"}}
	must(call[any](c, "POST", "/plans/1/what-ifs", whatIf))
	whatIf["lifetime"] = "never"
	link := must(call[struct{ URL string }](c, "POST", "/plans/1/links", whatIf)).URL
	c.answerTo(c.sweep(sweepOf(2, 2)))

	notes := keptNotes{Token: c.token, Link: strings.TrimPrefix(link, site.url), Answers: map[string]any{}}
	paths := []string{"/plans", "/plans/1/revisions", "/plans/1/what-ifs", "/plans/1/links", "/plans/1/questions/1", "/plans/2/tables/hosts"}
	for _, schema := range planner.Schemas {
		paths = append(paths, keptTables+schema.Name+"?limit=30")
	}
	for i := range changes {
		paths = append(paths, fmt.Sprint(keptTables, "hosts?revision=", i+1), fmt.Sprint(keptTables, "pools?revision=", i+1))
	}
	for _, path := range paths {
		notes.Answers[path] = must(call[any](c, "GET", path, nil))
	}
	for name, path := range map[string]string{"plan.zip": "/plans/1/export", "plan.xlsx": "/plans/1/workbook"} {
		must(0, os.WriteFile(filepath.Join(kept, name), must(c.send("GET", path, nil)), 0o644))
	}
	notes.Unfinished = c.sweepPartly(sweepOf(4, 3))
	site.kill()
	must(exec.Command(binary, "backup", filepath.Join(kept, "headroom.sqlite"), "--db", site.db).Output())
	site.start("127.0.0.1:0")
	must(0, os.WriteFile(filepath.Join(kept, "notes.json"), append(must(json.Marshal(notes)), '\n'), 0o644))
}
