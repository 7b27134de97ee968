package e2e

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// audit runs axe-core on the present page in both themes, and checks that a phone need not scroll it, or a table of results, sideways.
func (b *tab) audit(page string) {
	b.t.Helper()
	b.await(`() => document.readyState === "complete" && !!document.querySelector("main")`)
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(must(os.ReadFile("testdata/axe/axe.min.js")))+"; true")))
	for _, theme := range []string{"light", "dark"} {
		for _, fault := range must(evaluate[[]string](b, `async (theme) => {
			document.documentElement.dataset.theme = theme;
			document.dispatchEvent(new Event("headroom:theme"));
			for (const group of document.querySelectorAll("details:not([name])")) group.open = true;
			const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
			return violations.filter((v) => v.impact === "serious" || v.impact === "critical").map((v) => v.id + ": " + v.nodes[0].html + v.nodes[0].failureSummary);
		}`, theme)) {
			b.t.Errorf("%s, %s: %.500s", page, theme, fault)
		}
	}
	b.do(chromedp.EmulateViewport(390, 844))
	b.await(`() => innerWidth === 390 && document.documentElement.scrollWidth <= 390 &&
		[...document.querySelectorAll(".scroll:has(td[data-title])")].every((table) => table.scrollWidth <= table.clientWidth + 1)`, page)
	b.do(chromedp.EmulateViewport(1280, 800))
}

func TestEveryPageIsAccessibleInBothThemesAndFitsAPhone(t *testing.T) {
	site := newServer(t)
	b := newTab(site)
	b.open("/signin")
	b.audit("sign-in")
	b.open(site.nextAddress())
	b.audit("welcome")
	b.signIn()
	b.see("#verdict", "SLA")

	const whatIf = "?rev=1&set=pools/games/cpu_ratio=1.5"
	b.open("/plans/1/edit?table=pools")
	b.fill(cell("cpu_ratio", 2), "0.5"+kb.Enter)
	b.see("[role=alert]", "out of range")
	b.audit("a refused edit")
	b.fill(cell("cpu_ratio", 2), "1.1"+kb.Enter)
	b.see("main", "Saved")
	b.open("/plans/1/overview" + whatIf)
	b.press("#what-if", "Share")
	b.audit("the share dialog")
	b.press("#what-if", "Make the link")
	b.see("main", "Copy it now")
	b.audit("a new link")

	for _, page := range []string{
		must(evaluate[string](b, `() => document.getElementById("secret").value`)),
		"/", "/import", "/people", "/account", "/nowhere", "/plans/1/import", "/plans/1/history", "/plans/1/compare" + whatIf,
		"/plans/1/headroom" + whatIf, "/plans/1/evictions" + whatIf, "/plans/1/sla" + whatIf, "/plans/1/quotas" + whatIf + "&ask=shop:prod&of=CPU+(cores)&amount=5",
		"/plans/1/gpus" + whatIf, "/plans/1/job?name=telemetry",
		"/plans/1/host?name=large-a-1", "/plans/1/workload" + whatIf + "&name=arena-rooms", "/plans/1/overview?set=pools/games/cpu_ratio=0",
	} {
		b.open(page)
		b.audit(page)
	}
}
