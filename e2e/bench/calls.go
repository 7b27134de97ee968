package main

import (
	"fmt"
	"net/http"
	"strings"
)

// calls times the API. Those that change something work on a copy of the plan, so that each can be run alone.
func (b *bench) calls(sites ...*site) {
	t := b.table("API calls", "call", "the demo", "`colocated 5000`", "sent", "server's peak")
	measure := func(name string, prepare func(*site) func() reply) {
		t.row(name, func() (cells []string) {
			var r reply
			var peak string
			for _, s := range sites {
				call := prepare(s)
				peak = s.peakDuring(func() { r = call().ok() })
				cells = append(cells, span(r.took))
			}
			return append(cells, r.size(), peak)
		})
	}
	// Each line is a method, a path and perhaps a body. The last is timed, and the others lead up to it.
	script := func(note string, lines ...string) {
		timed := strings.Fields(lines[len(lines)-1])
		measure(fmt.Sprintf("`%s %s`%s", timed[0], timed[1], note), func(s *site) func() reply {
			type made struct{ Plan, ID int }
			copied, id := decode[made](s.owner().call(http.MethodPost, s.expand("…/copy"), `{"name": "Copy"}`)).Plan, 0
			do := func(line string) reply {
				line = s.expand(strings.NewReplacer("…", fmt.Sprint("/plans/", copied), "ID", fmt.Sprint(id)).Replace(line))
				words := append(strings.SplitN(line, " ", 3), "")
				return s.owner().call(words[0], words[1], words[2])
			}
			for _, line := range lines[:len(lines)-1] {
				if r := do(line).ok(); r.status == http.StatusCreated || r.status == http.StatusAccepted {
					id = decode[made](r).ID
				}
			}
			return func() reply { return do(lines[len(lines)-1]) }
		})
	}
	const (
		replayed = `POST …/verdict {}`
		changes  = `"changes": ["pools/POOL/cpu_ratio=1.7"]`
		apply    = `POST …/apply {` + changes + `}`
		named    = `POST …/what-ifs {"name": "Named", ` + changes + `}`
		linked   = `POST …/links {"name": "Shared"}`
	)
	script(", with its replay", `POST …/verdict {"changes": ["pools/POOL/cpu_ratio=1.9"]}`)
	for _, line := range []string{replayed, `POST …/result {}`, `POST …/result/workloads/csv {}`, `GET …/ws/v1/cluster/metrics`, linked} {
		script("", replayed, line)
	}
	for _, line := range []string{
		`GET /plans`, `POST /plans {"name": "Empty"}`, `GET …`, `PATCH … {"name": "Renamed"}`, `DELETE …`, `POST …/copy {"name": "Copy"}`,
		`GET …/export`, `GET …/workbook`, `GET …/revisions`, `GET …/tables/workloads`, `GET …/tables/curves/csv`,
		`PUT …/tables/settings {"parent": 1, "rows": [{"name": "horizon", "value": "6d"}]}`, apply, named, `GET …/what-ifs`, `GET …/links`, `GET …/questions`, `GET /openapi.json`,
	} {
		script("", line)
	}
	script("", `DELETE …`, `POST …/undelete`)
	script("", apply, `GET …/diff?from=1`)
	script("", apply, `POST …/restore {"revision": 1, "parent": 2}`)
	script("", named, `DELETE …/what-ifs/ID`)
	script("", linked, `DELETE …/links/ID`)
	script("", `POST …/questions {"question": "risk"}`, `POST …/questions/ID/cancel`)
	for _, path := range []string{"/import/preview", "/import", "…/import/preview", "…/import"} {
		measure("`POST "+path+"`", func(s *site) func() reply {
			return func() reply { return s.owner().upload(api+s.expand(path), filesIn(b.input(s.name))) }
		})
	}
}
