package importer

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// history is a plan with its sources, which go through their packed form between imports.
type history struct {
	t       rapid.TB
	book    planner.Book
	sources Sources
}

func (h *history) check(err error) {
	if h.t.Helper(); err != nil {
		h.t.Fatal(err)
	}
}

// take imports files, and returns the planner's edits in words.
func (h *history) take(files []csvio.File, again Again) (edits []string) {
	h.t.Helper()
	again.Sources = h.sources
	got, err := Detect(files).Import(h.book, files, Options{Again: again})
	h.check(err)
	var pack bytes.Buffer
	h.check(got.Sources.Pack(&pack))
	h.book = got.Plan.Book
	h.sources, err = UnpackSources(pack.Bytes())
	h.check(err)
	for _, e := range got.Update.Edits {
		edits = append(edits, fmt.Sprint(e.Place(), " ", e.Clash, " ", e.Holds))
	}
	return edits
}

func (h *history) edit(changes ...string) {
	h.t.Helper()
	parsed, err := planner.ParseChanges(changes)
	h.check(err)
	h.book, err = h.book.Apply(parsed)
	h.check(err)
}

func TestImportingAgainMergesThreeWays(t *testing.T) {
	const header = "name,replicas,tier\n"
	for side, want := range map[planner.Side]string{
		"":                 "a,5,offline,\nb,7,online,\nown,1,,\nnew,1,online,\n",
		planner.MySide:     "a,5,offline,\nb,7,online,\nnoted,1,online,dear\nown,1,,\nnew,1,online,\n",
		planner.SourceSide: "a,5,offline,\nb,2,online,\nown,1,,\nback,2,online,\nnew,1,online,\n",
	} {
		h := history{t: t}
		h.take(files("hosts.csv", hosts, "workloads.csv", header+"a,1,online\nb,1,online\ngone,1,online\nnoted,1,online\ncut,1,online\nback,1,online"), Again{})
		h.edit("workloads/a/tier=offline", "workloads/b/replicas=7", "workloads/noted/job=dear", "-workloads/cut", "-workloads/back", "+workloads/own", "workloads/own/replicas=1")
		edits := h.take(files("workloads.csv", header+"a,5,online\nb,2,online\ncut,1,online\nback,2,online\nnew,1,online"), Again{Prefer: func(planner.OwnEdit) planner.Side { return side }})
		same(t, asText(h.book, planner.Workloads), "name,replicas,tier,job\n"+want)
		if side == "" {
			same(t, edits, []string{"workloads/a/tier false mine", "workloads/b/replicas true mine", "workloads/cut false mine", "workloads/back true mine", "workloads/noted true source"})
		}
	}
}

func TestCurvesAreMergedWholeAndStayWhileNamed(t *testing.T) {
	h := history{t: t}
	h.take(files("hosts.csv", hosts, "workloads.csv", "name,curve\nw,used", "curves.csv", "time,a,mine,used,gone\n0,1,1,1,1"), Again{})
	h.edit("curves/mine/value=3")
	same(t, h.take(files("curves.csv", "time,a,mine\n0s,2,1.0"), Again{}), []string{"curves/mine false mine"})
	same(t, asText(h.book, planner.Curves), "curve,time,value,repeat\na,0s,2,\nmine,0,3,\nused,0,1,\n")
}

func TestOnlyTheSameSourceRemovesRows(t *testing.T) {
	const header = "name,cores,memory_gib,zone\n"
	rows := func(names string) string { return header + strings.ReplaceAll(names+" ", " ", ",1,1,z\n") }
	for _, c := range []struct{ file, text, source, want string }{
		{"fleet-2027-02.csv", rows("a"), "", "a"},
		{"renamed.csv", rows("a b"), "", "ab"},
		{"renamed.csv", rows("a d"), "", "abcd"},
		{"fleet-2027-02.csv", rows("d"), "", "abcd"},
		{"fleet-2027-02.csv", "name,count,zone\na,1,y\nb,1,y", "", "abc"},
		{"fleet-2027-02.csv", rows("a b"), NewSource, "abc"},
		{"renamed.csv", rows("d"), "fleet-2027-01.csv", "d"},
	} {
		h := history{t: t}
		h.take(files("fleet-2027-01.csv", rows("a b c")), Again{})
		h.take(files(c.file, c.text), Again{Source: c.source})
		same(t, h.book.Table(planner.Hosts).Column("name").Joined(), c.want)
	}
}

func TestASheetThatFillsInCellsRemovesNoRowAndIsNobodysEdit(t *testing.T) {
	h := history{t: t}
	inventory := files("hosts.csv", hosts, "workloads.csv", "name,replicas,tier\na,1,online\nb,1,online")
	h.take(inventory, Again{})
	h.take(files("sizes/workloads.csv", "name,replicas\na,2\nb,2"), Again{})
	h.take(files("sizes/workloads.csv", "name,replicas\na,3"), Again{})
	same(t, h.take(inventory, Again{}), nil)
	same(t, asText(h.book, planner.Workloads), "name,replicas,tier\na,3,online\nb,2,online\n")
}

func TestAHostThatGoesLeavesNoFalseEditBehind(t *testing.T) {
	h := history{t: t}
	h.take(files("hosts.csv", hosts+"g,4000,8192", "workloads.csv", "name,host\nw,g"), Again{})
	h.take(files("hosts.csv", hosts), Again{})
	same(t, asText(h.book, planner.Workloads), "name,host\nw,\n")
	same(t, h.take(files("workloads.csv", "name,host\nw,h"), Again{}), nil)
	same(t, asText(h.book, planner.Workloads), "name,host\nw,h\n")
}

func TestAClustersDumpKeepsRatiosAndTiers(t *testing.T) {
	dump := func(nodes string, pods ...string) []csvio.File {
		var items []string
		for node := range strings.FieldsSeq(nodes) {
			items = append(items, fmt.Sprintf(`{"kind": "Node", "metadata": {"name": %q}, "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "9"}, "conditions": [{"type": "Ready", "status": "True"}]}}`, node))
		}
		for i := 0; i < len(pods); i += 2 {
			items = append(items, fmt.Sprintf(`{"kind": "Pod", "metadata": {"name": %q, "namespace": "shop"}, "status": {"phase": "Running"},
				"spec": {"nodeName": %q, "containers": [{"name": "c", "resources": {"requests": {"cpu": "1"}}}]}}`, pods[i], pods[i+1]))
		}
		return files("dump.json", `{"apiVersion": "v1", "kind": "List", "items": [`+strings.Join(items, ",")+`]}`)
	}
	h := history{t: t}
	h.take(dump("n1 n2", "web", "n2", "old", "n1"), Again{})
	h.edit("pools/*/cpu_ratio=1.5", "workloads/shop.web/tier=online-critical")
	h.take(dump("n1 n3", "web", "n3"), Again{})
	workloads := h.book.Table(planner.Workloads)
	same(t, []string{h.book.Table(planner.Hosts).Column("name").Joined(), h.book.Table(planner.Pools).Cell(0, "cpu_ratio"), workloads.Column("name").Joined(), workloads.Cell(0, "tier"), workloads.Cell(0, "host")},
		[]string{"n1n3", "1.5", "shop.web", "online-critical", "n3"})
}

func TestMeasuredCellsAreNoEditsAndGiveWayToThem(t *testing.T) {
	gpus := func(model string) []csvio.File {
		return files("h.csv", "index, name, memory.total [MiB]\n0, "+model+", 16384 MiB\n")
	}
	h, inventory := history{t: t}, files("hosts.csv", "name,cores,memory_gib,gpu_model\nh,4,8,")
	h.take(inventory, Again{})
	h.take(gpus("Tesla T4"), Again{})
	same(t, h.take(inventory, Again{}), nil)
	h.edit("hosts/h/gpu_model=V100")
	same(t, h.take(gpus("Tesla T4"), Again{}), []string{"hosts/h/gpu_model false mine"})
	same(t, h.take(gpus("Tesla P100"), Again{}), []string{"hosts/h/gpu_model true mine"})
	same(t, h.book.Table(planner.Hosts).Cell(0, "gpu_model"), "V100")
}

func TestAnUneditedPlanFollowsItsSourceAndAnUnchangedSourceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		export := func() []csvio.File {
			text := "name,replicas\nalways,1\n"
			for _, name := range []string{"a", "b", "c", "d"} {
				if replicas := rapid.IntRange(0, 3).Draw(t, name); replicas > 0 {
					text += fmt.Sprintf("%s,%d\n", name, replicas)
				}
			}
			return files("hosts.csv", hosts, "workloads.csv", text)
		}
		h, fresh, later := history{t: t}, history{t: t}, export()
		h.take(export(), Again{})
		h.take(later, Again{})
		fresh.take(later, Again{})
		for _, d := range planner.Diff(fresh.book, h.book) {
			if d.Row != "all rows" { // their order is the plan's
				t.Fatalf("it differs from a first import: %+v", d)
			}
		}
		h.edit("workloads/*/replicas+=1", "+workloads/own")
		edited := h.book
		if h.take(later, Again{}); len(planner.Diff(edited, h.book)) > 0 {
			t.Fatalf("edits were lost: %+v", planner.Diff(edited, h.book))
		}
	})
}
