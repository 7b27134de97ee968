package sim

import (
	"sync"
	"sync/atomic"
)

// worker is one goroutine's scratch space for working on hosts.
type worker struct {
	seats   []seat
	claims  []claim
	members []int32      // residents that use GPUs
	slowed  []slowDelta  // for the ledgers, which only the main goroutine writes
	taken   atomic.Int64 // of its stretch of the hosts
	_       [64]byte     // keeps workers off each other's cache lines
}

type slowDelta struct{ workload, change int32 }

// Hosts are handed out in batches. With fewer than a few, waking a core costs more than it saves.
const (
	hostBatch        = 32
	hostsForParallel = 4 * hostBatch
)

// eachHost works on the given hosts, on several cores if there are enough. The work must write only
// to its own host, that host's replicas, and the worker.
func (e *engine) eachHost(hosts []int32, work func(*engine, *host, *worker)) {
	if len(hosts) < hostsForParallel || len(e.workers) == 1 {
		for _, index := range hosts {
			work(e, &e.hosts[index], &e.workers[0])
		}
		return
	}
	// Each worker begins with its own stretch of the hosts, which is still in its core's cache from
	// the last sweep, and then helps with the others'.
	workers := e.workers[:min(len(e.workers), 2*len(hosts)/hostsForParallel)]
	for i := range workers {
		workers[i].taken.Store(0)
	}
	drain := func(own int) {
		for i := range workers {
			owner := (own + i) % len(workers)
			stretch, taken := hosts[owner*len(hosts)/len(workers):(owner+1)*len(hosts)/len(workers)], &workers[owner].taken
			for end := int(taken.Add(hostBatch)); end-hostBatch < len(stretch); end = int(taken.Add(hostBatch)) {
				for _, index := range stretch[end-hostBatch : min(end, len(stretch))] {
					work(e, &e.hosts[index], &workers[own])
				}
			}
		}
	}
	var group sync.WaitGroup
	for i := 1; i < len(workers); i++ {
		group.Go(func() { drain(i) })
	}
	drain(0)
	group.Wait()
}
