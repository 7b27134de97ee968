package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"headroom/planner/demo"
	"headroom/sim"
	"headroom/sim/report"
)

func TestAnInterruptedCommandFailsAndWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if code := run(t.Context(), []string{"demo", "-o", "plan"}); code != 0 {
		t.Fatalf("demo exits with %d", code)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, args := range [][]string{{"demo", "-o", "out"}, {"import", "csv", "plan", "-o", "out"}, {"check", "plan"}} {
		code := run(ctx, args)
		if _, err := os.Stat("out"); code != exitFailed || err == nil {
			t.Errorf("%v exits with %d, and its output gives %v", args, code, err)
		}
	}
}

func TestAnInterruptWhileWritingLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	err := writeFiles(ctx, output{filepath.Join(dir, "hosts.csv"), func(io.Writer) error { interrupt(); return nil }})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestJSONWrittenInPartsIsWhatTheEncoderWrites(t *testing.T) {
	plan, err := demo.Book().Plan()
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Replay(t.Context(), plan, sim.Options{SkipRequests: true})
	if err != nil {
		t.Fatal(err)
	}
	result.Pools[0].Name = `"workloads":[]`
	for _, count := range []int{0, 1, itemsAtOnce, 5*itemsAtOnce + 1} {
		result.Workloads, result.Evictions = make([]sim.WorkloadResult, count), make([]sim.Eviction, count/2)
		for i := range result.Workloads {
			result.Workloads[i].Name = fmt.Sprint(`<"evictions":[`, i)
		}
		var got, want bytes.Buffer
		if err := errors.Join(writeJSON(&got, report.New(result)), json.NewEncoder(&want).Encode(result)); err != nil || got.String() != want.String() {
			t.Errorf("with %d workloads the texts differ, and the error is %v", count, err)
		}
	}
	result.Workloads[2*itemsAtOnce].Wait = math.NaN()
	if err := writeJSON(io.Discard, report.New(result)); err == nil {
		t.Error("a part that cannot be encoded gives no error")
	}
}

func TestAWorkbookIsCopiedBeforeItsFormulasGo(t *testing.T) {
	t.Chdir(t.TempDir())
	book := excelize.NewFile()
	err := errors.Join(book.SetSheetName("Sheet1", "hosts"), book.SetSheetRow("hosts", "A1", &[]string{"name", "cpu_cores", "memory_gib"}),
		book.SetSheetRow("hosts", "A2", &[]any{"a", 8}), book.SetCellFormula("hosts", "C2", "B2*4"), book.SaveAs("plan.xlsx"),
		os.WriteFile("plan.before-1.xlsx", []byte("taken"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		file, text string
		copies     int
	}{{"workloads.csv", "name\nw", 1}, {"hosts.csv", "name,cpu_cores\na,16", 2}, {"hosts.csv", "name,cpu_cores\na,32", 2}} {
		if err := os.WriteFile(step.file, []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		code := run(t.Context(), []string{"import", "csv", step.file, "-o", "plan.xlsx"})
		if copies, _ := filepath.Glob("plan.before-*"); code != 0 || len(copies) != step.copies {
			t.Fatalf("importing %q exits with %d, and leaves %v", step.text, code, copies)
		}
	}
	kept, err := excelize.OpenFile("plan.before-2.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	if formula, err := kept.GetCellFormula("hosts", "C2"); formula != "B2*4" {
		t.Errorf("the copy has %q, %v", formula, err)
	}
}

func TestAClusterWithANodeOfTheSameNameDoesNotReplaceAnotherUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	imports := func(nodes []string, flags ...string) (code int, hosts string) {
		var dump []byte
		for _, name := range nodes {
			dump = fmt.Appendf(dump, `{"kind": "Node", "metadata": {"name": %q}, "status": {"allocatable": {"cpu": "8", "memory": "32Gi"}}}`, name)
		}
		if err := os.WriteFile("dump.json", dump, 0o600); err != nil {
			t.Fatal(err)
		}
		code = run(t.Context(), append([]string{"import", "kubernetes", "dump.json", "-o", "plan"}, flags...))
		opened, err := openPlan("plan")
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range opened.Plan.HostRows {
			hosts += h.Name
		}
		return code, hosts
	}
	for _, step := range []struct {
		nodes, flags []string
		code         int
		hosts        string
	}{
		{[]string{"a", "b"}, []string{"--pool=west"}, 0, "ab"},
		{[]string{"a", "z"}, []string{"--pool=east"}, exitBadInput, "ab"},
		{[]string{"a", "z"}, []string{"--pool=east", "--dry-run"}, 0, "ab"},
		{[]string{"a", "c"}, []string{"--pool=west"}, 0, "ac"},
		{[]string{"a", "z"}, []string{"--pool=east", "--source=kubernetes"}, 0, "az"},
		{[]string{"n"}, []string{"--pool=north"}, 0, "azn"},
	} {
		if code, hosts := imports(step.nodes, step.flags...); code != step.code || hosts != step.hosts {
			t.Fatalf("%+v exits with %d, and leaves the hosts %s", step, code, hosts)
		}
	}
}
