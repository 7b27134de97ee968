package e2e

import (
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim/ask"
)

// oddText starts every name. Its braces are those that chart libraries fill in.
const oddText = "=<b id=injected>{a}{b|c}'\"&amp;/*:%,\\\x1b\u202e主机\u202c</script><img src=x onerror=alert(1)>"

// oddPlan has evictions, a service, a job, a quota and GPUs, so that every page has something to draw.
func oddPlan(t *testing.T) string {
	n := func(name string) string { return oddText + name }
	long := n(strings.Repeat("W", 300))
	book := planner.NewBook(
		planner.NewTable(planner.Hosts, []string{"name", "count", "pool", "zone", "rack", "cpu_millicore", "memory_mib", "gpus", "gpu_model", "price", n("notes")},
			[]string{n("h\nh"), "2", n("p"), n("z"), n("r"), "8000", "8192", "1", strings.ReplaceAll(n("g"), "|", ""), "900", n("")},
			[]string{long, "1", n("p"), n("y"), n("q"), "8000", "8192", "0", "", "900", n("")}),
		planner.NewTable(planner.Pools, []string{"name", "cpu_ratio"}, []string{n("p"), "2"}),
		planner.NewTable(planner.Quotas, []string{"product", "env", "cpu_millicore"}, []string{n("shop"), n("prod"), "90000"}),
		planner.NewTable(planner.Curves, []string{"curve", "time", "value"}, []string{n("c"), "0", "0.5"}, []string{n("c"), "2h", "1"}),
		planner.NewTable(planner.Sensitivities, []string{"name", "membw_gbps", "speed"}, []string{n("s"), "30", "0.5"}),
		planner.NewTable(planner.Workloads,
			strings.Fields("name replicas product env tier cpu_millicore gpus curve sensitivity membw_gbps program job duration after"),
			[]string{n("api"), "2", n("shop"), n("prod"), "online", "6000", "0.5", n("c"), n("s"), "", "local(9ms) remote(" + planner.StepArgument(long) + ")", "", "", ""},
			[]string{long, "1", n("shop"), n("prod"), "online", "6000", "", "", "", "", "local(5ms)", "", "", ""},
			[]string{n("re\nad"), "6", n("shop"), n("prod"), "offline", "4000", "", "", "", "20", "", n("j\nj"), "3h", ""},
			[]string{n("write"), "1", n("shop"), n("prod"), "offline", "1000", "", "", "", "", "", n("j\nj"), "1m", planner.ListItem(n("re\nad"))}),
		planner.NewTable(planner.TrafficTable, []string{"name", "service", "qps", "latency_target"}, []string{n("t"), n("api"), "0.05", "10ms"}),
		planner.NewTable(planner.Events, []string{"name", "time", "until", "hosts"}, []string{n("e"), "1h", "90m", planner.ListItem(n("h\nh") + "-1")}),
		planner.NewTable(planner.SettingsTable, []string{"name", "value"}, []string{"horizon", "12h"}))
	path := filepath.Join(t.TempDir(), "plan.zip")
	file := must(os.Create(path))
	must(0, errors.Join(csvio.WriteZip(file, book), file.Close()))
	return path
}

// inspect shows a tooltip on every chart, and lists what is wrong with the page and where it leads.
const inspect = `async () => {
	const faults = [];
	const look = (where, root) => {
		if (root.querySelector("#injected, img[src=x]")) faults.push(where + " runs markup");
		const mangled = root.textContent.match(/injected>(?!\{a\}\{b\|?c\}'\\?"&amp;|[^…]{0,20}(…|\.\.\.)).{0,40}/);
		if (mangled) faults.push(where + " changes a name to " + mangled[0]);
	};
	let tooltips = 0;
	for (const surface of document.querySelectorAll("[_echarts_instance_]")) {
		const chart = echarts.getInstanceByDom(surface);
		chart.getOption().series.forEach(({ silent }, seriesIndex) => {
			if (silent) return;
			chart.dispatchAction({ type: "showTip", seriesIndex, dataIndex: 0 });
			look("a chart", surface);
			tooltips += surface.lastChild.textContent.includes("injected");
		});
	}
	const page = document.body.cloneNode(true);
	page.querySelectorAll("script").forEach((script) => script.remove());
	look("the page", page);
	page.querySelectorAll("textarea, option").forEach((field) => field.remove());
	if (document.contentType === "text/html" && page.textContent.includes("\u202e")) faults.push("the page lets a name reverse the text after it");
	if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is " + document.documentElement.scrollWidth + " pixels wide");
	if (!(performance.getEntriesByType("navigation")[0].responseStatus < 400)) faults.push("the page is refused");
	const links = [...document.links].filter((a) => a.href.includes?.("/plans/2"));
	const isFile = (a) => a.matches("[download], .csv") || a.pathname.endsWith("/export");
	for (const a of links.filter(isFile)) {
		const { ok, headers } = await fetch(a.href);
		if (!ok || !/^attachment; filename(=[\w.-]+|\*=utf-8''[\w%.-]+)$/.test(headers.get("Content-Disposition"))) faults.push(a.href + " is " + headers.get("Content-Disposition"));
	}
	return { faults, tooltips, links: links.filter((a) => !isFile(a)).map((a) => a.href) };
}`

type inspection struct {
	Faults, Links []string
	Tooltips      int
}

func (b *tab) inspect() inspection {
	b.t.Helper()
	b.await(`() => document.readyState === "complete" && !document.querySelector("[data-pending], [data-asking]")`)
	found := must(evaluate[inspection](b, inspect))
	for _, fault := range found.Faults {
		b.t.Errorf("%.200s: %s", must(evaluate[string](b, `() => location.href`)), fault)
	}
	return found
}

// kindOfPage is the same for two addresses that differ only in which row or moment they show.
func kindOfPage(address string) string {
	u := must(url.Parse(address))
	return u.Path + u.Query().Get("table") + u.Query().Get("view")
}

func TestOddNamesStayTextOnEveryPage(t *testing.T) {
	b := owner(newServer(t))
	b.open("/import")
	b.upload(oddPlan(t))
	b.await(`() => !!document.querySelector("#open-imported, #verdict")`)
	seen, tooltips := map[string]bool{}, 0
	for queue := []string{b.site.url + "/plans/2/overview"}; len(queue) > 0; queue = queue[1:] {
		if kind := kindOfPage(queue[0]); !seen[kind] {
			seen[kind] = true
			b.open(queue[0])
			found := b.inspect()
			queue, tooltips = append(queue, found.Links...), tooltips+found.Tooltips
		}
	}
	if t.Logf("%d kinds of page, and %d tooltips with a name", len(seen), tooltips); len(seen) < 20 || tooltips == 0 {
		t.Error("the pages that the plan should lead to were not all reached")
	}

	for _, q := range ask.Questions {
		b.open("/plans/2/questions")
		b.await(`() => document.readyState === "complete"`)
		must(evaluate[bool](b, `(form, typed) => {
			for (const [name, value] of Object.entries(typed ?? {})) document.querySelector(form + ' [name="with.' + name + '"]').value = value;
			setTimeout(() => document.querySelector(form + " [name^=with]").form.requestSubmit());
			return true;
		}`, "#ask-"+q.Name, toldTo[q.Name]))
		b.await(`() => /questions\/\d/.test(location.pathname) || !!document.querySelector(".questions [role=alert]")`)
		if refusal := b.text(".questions [role=alert]"); refusal != "" {
			t.Errorf("%s is refused: %s", q.Name, refusal)
		}
		b.inspect()
	}
}

var toldTo = map[string]map[string]string{
	"fit": {"like": oddText + "api"}, "runway": {"growth": "5%/month"}, "risk": {"runs": "5"}, "sweep": {"vary": "hosts/*/count+=0,1"},
	"forecast": {"earlier": "1", "growth": "5%/month", "elapsed": "13w"},
}

func TestOddNamesCannotDriveTheTerminal(t *testing.T) {
	plan := oddPlan(t)
	for _, args := range [][]string{
		{"run", plan}, {"check", plan}, {"fill", plan, "--seeds", "1"}, {"ask", "failures", plan}, {"ask", "buy", plan},
		{"run", plan, "--set", "hosts/" + oddText}, {"import", "csv", plan, "-o", filepath.Join(t.TempDir(), "a\x1bb")},
	} {
		out, _ := exec.Command(binary, args...).CombinedOutput() // some are refused, in the same names
		drives := func(r rune) bool { return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		if text := string(out); !strings.Contains(text, `\x1b`) || strings.ContainsFunc(text, drives) {
			t.Errorf("planner %s prints %.600q", args[0], text)
		}
	}
}
