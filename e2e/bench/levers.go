package main

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"headroom/e2e/chrome"
)

//go:embed move.js
var moveScript string

// levers times moves in Chromium, which shares the server's cores.
func (b *bench) levers(small, large *site) {
	t := b.table("Levers", "plan and tab", "moves", "first figures", "first chart", "every chart", "server's peak", "target")
	medium := b.site("colocated 500")
	defer medium.close()
	var closeBrowser func()
	browser := sync.OnceValue(func() context.Context {
		allocator, stopAllocator := chromedp.NewExecAllocator(b.ctx, must(chrome.Options())...)
		ctx, stop := chromedp.NewContext(allocator)
		closeBrowser = func() { stop(); stopAllocator() }
		check(chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800)))
		return ctx
	})
	moved := 0
	measure := func(s *site, tab string, moves int, target time.Duration) {
		t.row(fmt.Sprintf("`%s`, %s", s.name, tab), func() []string {
			path := s.expand("…/" + tab)
			s.owner().await(path)
			s.signIn(browser())
			check(chromedp.Do(browser(), chromedp.Navigate(s.url+path)))
			var times [3][]time.Duration
			peak := s.peakDuring(func() {
				for range moves {
					moved++
					ctx, cancel := context.WithTimeout(browser(), 4*b.timeLimit())
					took, err := chromedp.Run(ctx, chromedp.Evaluate[[3]float64](fmt.Sprintf("(%s)(%d)", moveScript, moved), chromedp.EvalAwaitPromise))
					cancel()
					for i, ms := range must(took, err) {
						times[i] = append(times[i], time.Duration(ms*float64(time.Millisecond)))
					}
				}
			})
			cells := []string{fmt.Sprint(moves)}
			for _, each := range times {
				cells = append(cells, span(percentile(each, 50))+" / "+span(percentile(each, 95)))
			}
			words := span(target)
			if target > time.Second {
				words += ", figures in 1 s"
			}
			return append(cells, peak, against(words, percentile(times[0], 95) <= time.Second && percentile(times[2], 95) <= target))
		})
	}
	for _, tab := range []string{"overview", "headroom", "evictions", "sla", "services", "quotas", "gpus", "cluster"} {
		measure(small, tab, 40, 100*time.Millisecond)
	}
	for _, tab := range []string{"overview", "headroom"} {
		measure(medium, tab, 20, 500*time.Millisecond)
	}
	measure(large, "overview", 5, 5*time.Second)
	if closeBrowser != nil {
		closeBrowser()
	}
}

// signIn gives the browser the owner's session. Cookies know no ports, so it replaces that of any other site.
func (s *site) signIn(browser context.Context) {
	for _, cookie := range s.owner().client.Jar.Cookies(must(url.Parse(s.url))) {
		must(chromedp.Call(browser, network.SetCookie, network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: s.url}))
	}
}
