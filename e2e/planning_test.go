package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func (b *tab) editCell(table, column string, row int, value string) {
	b.t.Helper()
	b.open("/plans/2/edit?table=" + table)
	b.fill(cell(column, row), value+kb.Enter)
	b.see("main", "Saved as revision")
}

// The fleet has 64 cores and 2 GPUs. Shop asks for 8 × 4 cores under a quota of 16, and a model
// with markup for a name asks for 3 × (2 cores and a GPU).
func TestAPlannerImportsEditsExportsAndFindsItAllAfterARestart(t *testing.T) {
	site := newServer(t)
	b := owner(site)
	b.press(".top", "Plans")
	b.press("main", "Import a fleet")
	b.fill("[name=name]", "Launch")
	b.upload(must(filepath.Glob("testdata/fleet/*.csv"))...)
	b.see("#outcome", "hosts.csv, row 4, column Memory", "GiB or MiB")
	b.click(`[name="unit.memory"][value=GiB]`)
	b.click("#import .primary")
	b.see("#verdict", "2 services miss their SLA; GPU in pool default runs out first")
	b.see("#findings", "shop misses its 99% SLA", "quota exceeded", "</script><img src=x> misses")
	b.see("#detail", "1 of the 2 workloads", "rests on requests alone")

	b.press("#tabs", "Quotas")
	b.seePeak("quota-over-time", "In use", 16)
	b.press("#tabs", "SLA risk")
	b.see("#sla-risk", "shop ✕misses SLA online 99% 50%")

	b.editCell("quotas", "cpu_millicore", 2, "32 cores")
	b.editCell("pools", "cpu_ratio", 2, "1.5")
	b.editCell("hosts", "gpus", 3, "4")

	seeTheEdits := func() {
		t.Helper()
		b.open("/plans/2/overview")
		b.see("#verdict", "Every SLA is met")
		b.press("#tabs", "Quotas")
		b.seePeak("quota-over-time", "Ceiling", 32)
		b.seePeak("quota-over-time", "In use", 32)
		b.press("#tabs", "Headroom")
		b.press("main", "default · CPU")
		b.seePeak("cpu-over-time", "Sellable", 96)
		b.seePeak("cpu-over-time", "Sold", 38)
		b.seePeak("cpu-over-time", "Granted", 22)
		b.press("main", "default · GPU")
		b.seePeak("gpu-over-time", "Capacity", 4)
		b.seePeak("gpu-over-time", "Sold", 3)

		if csv := string(must(os.ReadFile(b.download("#gpu-over-time .csv")))); !strings.Contains(csv, "\n0,0,4000,4000,3000,3000,3000,0,") || !strings.Contains(csv, "The replay covers") {
			t.Errorf("the chart's CSV begins %.200q", csv)
		}
		b.press("#tabs", "Edit")
		archive := must(zip.OpenReader(b.download("#export")))
		defer func() { must(0, archive.Close()) }()
		for name, want := range map[string]string{
			"hosts.csv":  "name,count,cpu_millicore,memory_mib,gpus,gpu_model,Owner\nweb,2,16000,65536,0,,'=platform\ngpu,1,32000,262144,4,T4,ml\n",
			"pools.csv":  "name,cpu_ratio\ndefault,1.5\n",
			"quotas.csv": "product,env,cpu_millicore,gpus\nshop,prod,32000,0\nml,prod,unlimited,unlimited\n",
		} {
			if got := string(must(fs.ReadFile(archive, name))); got != want {
				t.Errorf("the exported %s is %q, want %q", name, got, want)
			}
		}
	}
	seeTheEdits()

	site.restart()
	b = newTab(site)
	b.open("/plans/2/history")
	b.signIn()
	b.see("#revisions", "4. Edited hosts: gpu gpus = 4", "1. Imported")
	seeTheEdits()
}

func TestTheGridTakesPastedCellsAndKeepsARefusedEdit(t *testing.T) {
	b := owner(newServer(t))
	b.open("/")
	b.press("main", "New plan")
	b.fill("[name=name]", "From nothing"+kb.Enter)
	b.press("main", "Add hosts")
	paste := func(into, text string) {
		b.fill(into, "")
		must(evaluate[bool](b, `text => {
			const clipboardData = new DataTransfer();
			clipboardData.setData("text/plain", text);
			return document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
		}`, text))
	}
	paste(cell("name", 2), "a\t3\t\t8 cores\t32Gi\r\nb\tmany\t\t16,000\t64Gi\r\n")
	b.click("#save")
	b.see("[role=alert]", `row 3, column count: "many" is not a whole number`)
	b.await(`() => document.activeElement.value === "many" && document.activeElement.ariaInvalid === "true"`)
	b.fill(cell("count", 3), "1"+kb.Enter)
	b.see("main", "Saved as revision 2")

	paste(cell("name", 4), "Name\tCores\tMemory (GiB)\nc\t24\t96\n")
	b.press("#paste", "Add the rows")
	b.see("main", "Saved as revision 3")
	b.press("#tabs", "Overview")
	b.see("#verdict", "5 hosts and no workloads")
	b.see("#pools", "default CPU 64 cores", "default Memory 256 GiB")
}

func TestTheAlibabaTraceIsImportedEditedExportedAndKept(t *testing.T) {
	trace, site := publicData(t, "alibaba-gpu-2023"), newServer(t)
	b := owner(site)
	b.open("/import")
	b.upload(filepath.Join(trace, "openb_node_list_gpu_node.csv"), filepath.Join(trace, "openb_pod_list_default.csv"))
	b.see("main", "Imported 1,213 hosts and 8,152 workloads")
	b.click("#open-imported")
	b.see("#detail", "No use was measured, so this rests on requests alone")
	b.see("#pools", "6,212 GPUs")
	for _, tab := range [][2]string{{"Headroom", "#host-heat canvas"}, {"Evictions", "#candidates td"}, {"SLA risk", "#sla-risk td"}, {"Quotas", ".empty"}} {
		b.press("#tabs", tab[0])
		b.await(`s => !!document.querySelector(s)`, tab[1])
	}

	b.open("/plans/2/headroom?pool=default&kind=gpu")
	b.press("#levers", "Hosts")
	b.fill(lever("hosts/gpu_model=G2/count*="), "0") // 549 hosts of 8
	b.seePeak("gpu-over-time", "Capacity", 6212-549*8)
	b.fill(lever("pools/default/gpu_ratio="), "2")
	b.seePeak("gpu-over-time", "Sellable", 2*(6212-549*8))

	b.editCell("quotas", "gpus", 2, "32")
	b.editCell("hosts", "gpus", 2, "8") // it had 2
	b.open("/plans/2/edit?table=pools")
	b.fill(cell("name", 2), "default")
	b.fill(cell("gpu_ratio", 2), "1.5"+kb.Enter)
	b.see("main", "Saved as revision 4")
	site.restart()
	b.open("/plans/2/headroom?pool=default&kind=gpu")
	b.seePeak("gpu-over-time", "Capacity", 6218)
	b.seePeak("gpu-over-time", "Sellable", 9327)
	b.press("#tabs", "Quotas")
	b.seePeak("quota-over-time", "In use", 32)
	b.see("#refusals", "quota exceeded")
	b.press("#tabs", "Edit")
	described := string(must(exec.Command(binary, "check", b.download("#export")).Output()))
	for _, want := range []string{"gpus inventory=6218 ratio=1.5", "cpu_millicore=unlimited memory_mib=unlimited network_mbps=unlimited gpus=32", "workloads=8152"} {
		if !strings.Contains(described, want) {
			t.Errorf("the export lacks %q:\n%s", want, described)
		}
	}
}
