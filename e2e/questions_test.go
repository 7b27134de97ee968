package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func (b *tab) ask(title string) {
	b.t.Helper()
	b.press("#tabs", "Questions")
	b.see("main", "Earlier questions")
	b.press(".questions", title)
}

func TestAQuestionIsWatchedAnsweredOpenedAndShared(t *testing.T) {
	site := newServer(t, "--cores", "1")
	b := owner(site)

	// Three hundred losses take long enough to watch, and to cancel.
	b.ask("Do we survive a failure?")
	b.press("#ask-failures", "Ask")
	b.see("[data-asking]", "replays so far")
	b.await(`() => document.querySelector("[data-asking] progress")?.value > 0 && document.querySelector("#failures-grid .square.good") !== null`)
	b.press("[data-asking]", "Cancel")
	b.see("main", "This question was cancelled", "what it had found by then", "Each host lost at the peak")

	b.ask("When do we run out?")
	b.fill(`#ask-runway [name="with.pool"]`, "gpu")
	b.fill(`#ask-runway [name="with.growth"]`, "5"+kb.Enter)
	b.see("#ask-runway", "is not a rate of growth")
	b.fill(`#ask-runway [name="with.growth"]`, "5%/month"+kb.Enter) // the pool was kept
	b.see("#verdict", "At 5% a month, pool gpu is safe for", "short of GPU")
	b.await(`() => document.querySelector("#runway-growth-plot svg") !== null`)
	b.audit("an answer")
	if csv := string(must(os.ReadFile(b.download("#runway .csv")))); !strings.Contains(csv, "\ngpu,") {
		t.Errorf("its table is %s", csv)
	}

	b.press("#next", "Open as a what-if")
	b.see("#what-if", "Workloads with pool gpu: replicas up")
	b.see("#verdict", "miss their SLA") // the changes show while the replay is still under way
	figures := b.text("#verdict, #tiles, #pools table")
	b.press("#what-if", "Share")
	b.press("#what-if", "Make the link")
	b.see("main", "Copy it now")

	reader := newTab(site)
	reader.open(must(evaluate[string](b, `() => document.getElementById("secret").value`)))
	reader.see("#shared", "Workloads with pool gpu: replicas up")
	reader.see("#verdict", "miss their SLA")
	if got := reader.text("#verdict, #tiles, #pools table"); got != figures {
		t.Errorf("the reader sees\n%s\nand the sender saw\n%s", got, figures)
	}

	b.press("#tabs", "Questions")
	b.see("#earlier", "pool gpu is safe for", "Cancelled.")
	b.audit("the questions")
}
