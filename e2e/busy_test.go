package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestAPageThatGetsNoFiguresSaysSoAndTriesAgainByItself(t *testing.T) {
	b := owner(newServer(t))
	b.site.kill()
	b.fill(lever(ratio), "1"+kb.Tab)
	b.see("main", "could not be reached", "tries again by itself")
	b.site.start(b.site.url[len("http://"):])
	b.see("#verdict", "Every SLA is met")

	// The next answer is a refusal, as a busy server words it.
	must(evaluate[bool](b, `() => {
		const realFetch = fetch;
		window.fetch = async () => {
			window.fetch = realFetch;
			return new Response('<div data-retry="1">Busy</div>', { status: 429 });
		};
		return true;
	}`))
	b.fill(lever(ratio), "2"+kb.Tab)
	b.see("main", "Busy")
	b.seePeak("cpu-over-time", "Sellable", 40320)
}
