package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"headroom/e2e/chrome"
)

const password = "a long enough password"

// patience is how long to wait for a page before giving up. It bounds a hang; it times nothing.
const patience = 30 * time.Second

// tab is a browser of its own. A script error or a breach of the content security policy fails its test.
type tab struct {
	t    testing.TB
	ctx  context.Context
	site *server
}

func newTab(site *server) *tab {
	t := site.t
	options, err := chrome.Options()
	if err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var faults []string
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			faults = append(faults, string(must(json.Marshal(thrown.ExceptionDetails))))
		}
		if logged, ok := event.(*log.EventEntryAdded); ok && logged.Entry.Source == "security" {
			faults = append(faults, logged.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		stop()
		stopAllocator()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Errorf("in the browser: %s", fault)
		}
	})
	must(0, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
	return &tab{t, ctx, site}
}

// owner opens the link that a new server prints, and sets a password.
func owner(site *server) *tab {
	b := newTab(site)
	b.open(site.nextAddress())
	b.signIn()
	b.seePeak("cpu-over-time", "Capacity", 20160)
	b.await(`() => document.readyState === "complete"`)
	return b
}

func (b *tab) signIn() {
	b.fill("[name=name]", "owner")
	b.fill("[name=password]", password+kb.Enter)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v; the page says: %.1500s", err, b.text("body"))
	}
}

func evaluate[T any](b *tab, script string, args ...any) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, 5*patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s ?? [])", script, must(json.Marshal(args))), chromedp.EvalAwaitPromise))
}

func (b *tab) open(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.site.url + address
	}
	b.do(chromedp.Navigate(address))
}

// click presses an element with the mouse, once the page's scripts have run.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.await(`s => document.readyState === "complete" && !!document.querySelector(s)`, selector)
	centre := must(evaluate[[2]float64](b, `s => {
		const target = document.querySelector(s);
		target.scrollIntoView({ block: "center" });
		const { x, y, width, height } = target.getClientRects()[0];
		return [x + width / 2, y + height / 2];
	}`, selector))
	b.do(chromedp.MouseClickXY(centre[0], centre[1]))
}

// press clicks the first visible link, button or summary with a label, within a selector.
func (b *tab) press(within, label string) {
	b.t.Helper()
	b.await(`(within, label) => {
		document.querySelector("[data-pressed]")?.removeAttribute("data-pressed");
		const found = [...document.querySelectorAll(within + " :is(a, button, summary)")].find((e) => e.checkVisibility() && e.textContent.trim() === label);
		return document.readyState === "complete" && !!found && found.toggleAttribute("data-pressed");
	}`, within, label)
	b.click("[data-pressed]")
}

// fill types over what an input holds.
func (b *tab) fill(selector, keys string) {
	b.t.Helper()
	b.await(`s => { const e = document.querySelector(s); e?.focus(); e?.select(); return document.readyState === "complete" && document.activeElement === e }`, selector)
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) upload(files ...string) {
	b.t.Helper()
	for i := range files {
		files[i] = must(filepath.Abs(files[i]))
	}
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=files]"), files))
	b.click("#import .primary")
}

// await waits until a function of the page returns true. It fails while pages change, so errors mean "not yet".
func (b *tab) await(script string, args ...any) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if ok, _ := evaluate[bool](b, script, args...); ok {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("never true for %q: %s\nthe page says: %.1500s", args, script, b.text("main"))
		}
	}
}

const textOf = `s => [...document.querySelectorAll(s)].map((e) => e.innerText ?? e.textContent).join(" ").replace(/\s+/g, " ")`

func (b *tab) text(selector string) string {
	text, _ := evaluate[string](b, textOf, selector)
	return text
}

// see waits until the text of what a selector finds holds each phrase.
func (b *tab) see(selector string, phrases ...string) {
	b.t.Helper()
	b.await(`(s, phrases) => phrases.every((p) => (`+textOf+`)(s).includes(p))`, selector, phrases)
}

// seePeak waits until a series of a drawn chart has the given highest value.
func (b *tab) seePeak(chart, series string, peak float64) {
	b.t.Helper()
	b.await(`(id, name, peak) => {
		const surface = document.getElementById(id + "-plot").firstChild;
		const { data } = echarts.getInstanceByDom(surface).getOption().series.find((s) => s.name === name);
		return Math.max(...data) === peak && !!surface.querySelector("svg path");
	}`, chart, series, peak)
}

// download clicks a link and returns the path of the file that it saves.
func (b *tab) download(selector string) string {
	b.t.Helper()
	dir := b.t.TempDir()
	must(chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}))
	b.click(selector)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if files := must(filepath.Glob(filepath.Join(dir, "*.[cz][si][vp]"))); len(files) == 1 && must(os.Stat(files[0])).Size() > 0 { // its name is taken first
			return files[0]
		}
	}
	b.t.Fatalf("%s saved no file", selector)
	return ""
}

// lever is the box in which a lever's value is typed.
func lever(prefix string) string { return fmt.Sprintf(`.lever[data-prefix=%q] [type=number]`, prefix) }

// cell is an input of the grid. Rows are numbered as in a spreadsheet.
func cell(column string, row int) string {
	return fmt.Sprintf(`[aria-label="%s, row %d"]`, column, row)
}
