package main

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

const readerCount = 50

// readersTabs are what the reader of a link goes through.
var readersTabs = []string{"overview", "headroom", "evictions", "sla", "services", "quotas"}

// readers has them all open a link at once whose result the server does not hold, and then read on without a pause.
func (b *bench) readers(sites ...*site) {
	t := b.table("50 readers of one link", "plan", "replays", "until all see it", "median page", "95 in 100", "pages a second", "server's peak", "target")
	for _, s := range sites {
		t.row("`"+s.name+"`", func() []string {
			link := s.share()
			s.restart()
			var opened, read time.Duration
			var times []time.Duration
			peak := s.peakDuring(func() {
				visitors := make([]*visitor, readerCount)
				opened, _ = together(func(i int) []time.Duration {
					visitors[i] = s.visitor()
					visitors[i].await(link)
					return nil
				})
				read, times = together(func(i int) (times []time.Duration) {
					for page := range 4 * len(readersTabs) {
						times = append(times, visitors[i].await(link+"/"+readersTabs[(i+page)%len(readersTabs)]).took)
					}
					return times
				})
			})
			replays, slow := s.metric(replaysStarted), percentile(times, 95)
			return []string{fmt.Sprint(replays), span(opened), span(percentile(times, 50)), span(slow), fmt.Sprintf("%.0f", float64(len(times))/read.Seconds()), peak,
				against("one replay, 100 ms", replays == 1 && slow <= 100*time.Millisecond)}
		})
	}
}

// together runs each reader at once. It returns how long they all took, and the times that they gave.
func together(read func(reader int) []time.Duration) (time.Duration, []time.Duration) {
	var all sync.WaitGroup
	times, faults, began := make([][]time.Duration, readerCount), make(chan any, readerCount), time.Now()
	for i := range readerCount {
		all.Go(func() {
			defer func() {
				if fault := recover(); fault != nil {
					faults <- fault
				}
			}()
			times[i] = read(i)
		})
	}
	if all.Wait(); len(faults) > 0 {
		panic(<-faults)
	}
	return time.Since(began), slices.Concat(times...)
}
