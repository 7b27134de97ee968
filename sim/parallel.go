package sim

import (
	"sync"
	"sync/atomic"
)

// worker is one goroutine's scratch space for working on hosts.
type worker struct {
	seats   []seat
	claims  []claim
	members []int32     // residents that use GPUs
	slowed  []slowDelta // for the ledgers, which only the main goroutine writes
	_       [64]byte    // keeps workers off each other's cache lines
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
	var taken atomic.Int64
	drain := func(w *worker) {
		for end := int(taken.Add(hostBatch)); end-hostBatch < len(hosts); end = int(taken.Add(hostBatch)) {
			for _, index := range hosts[end-hostBatch : min(end, len(hosts))] {
				work(e, &e.hosts[index], w)
			}
		}
	}
	var group sync.WaitGroup
	for i := 1; i < min(len(e.workers), 2*len(hosts)/hostsForParallel); i++ {
		group.Go(func() { drain(&e.workers[i]) })
	}
	drain(&e.workers[0])
	group.Wait()
}
