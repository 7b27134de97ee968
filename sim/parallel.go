package sim

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// worker is one goroutine's scratch space for working on hosts.
type worker struct {
	seats []seat
	draws []float64 // of memory bandwidth, by seat
	// Seats are picked without a branch, since the processor cannot guess which will be.
	tasks, sensitive, picked []int32
	scarce                   bool     // some seat may get less CPU or network than it wants
	pressure                 pressure // on the host that the seats are of
	claimants                []int32  // the seat of each claim to CPU
	claims                   []claim
	users                    []gpuUser
	asks                     []gpuAsk    // of the device last divided
	networkLevel             float64     // see [fairLevel]
	slowed                   []slowDelta // for the ledgers, which only the main goroutine writes
	spells                   []spell     // that have ended, and are not yet in their hosts' blames
	reshared                 []int32     // services that answer calls, for the script likewise
	greedy                   int         // 1 + the seat that asks for all the CPU that it may; 0 for none
	divisions                []division  // by a hash of what they depend on
	spare                    *worker     // for trying that
	fetched                  byte        // keeps the compiler from dropping the reads of [engine.fetch]
	awake                    atomic.Bool
	_                        [64]byte // keeps workers off each other's cache lines
}

// grow makes room for so many seats.
func (w *worker) grow(seats int) {
	if cap(w.seats) < seats {
		w.seats, w.tasks, w.sensitive, w.picked = make([]seat, 2*seats), make([]int32, 2*seats), make([]int32, 2*seats), make([]int32, 2*seats)
		w.draws = make([]float64, 2*seats)
	}
}

type slowDelta struct{ workload, change int32 }

// Hosts are handed out in batches.
const hostBatch = 32

// With fewer hosts than this, moving them between the cores' caches can cost more than it saves.
// Tests lower it, to take the parallel path on plans small enough to check.
var hostsForParallel = 400

// sweep is some work to do on each of some hosts. Each worker has its own stretch of them, which is
// still in its core's cache from the last sweep, and then helps with the others'.
type sweep struct {
	hosts     []int32
	work      func(*engine, *host, *worker)
	reads     reads
	stretches []stretch
	left      atomic.Int64
	over      chan struct{} // gets a value when the last host is done, or a helper has failed
}

type stretch struct {
	taken atomic.Int64
	_     [56]byte
}

// eachHost works on the given hosts, on several cores if there are enough. The work must write only
// to its own host, that host's replicas, and the worker.
func (e *engine) eachHost(hosts []int32, work func(*engine, *host, *worker), reads reads) {
	if len(hosts) < hostsForParallel {
		for _, index := range hosts {
			work(e, &e.hosts[index], &e.workers[0])
		}
		return
	}
	s := &sweep{hosts: hosts, work: work, reads: reads, over: make(chan struct{}, len(e.workers)), stretches: make([]stretch, min(len(e.workers), 2*len(hosts)/hostsForParallel))}
	s.left.Store(int64(len(hosts)))
	e.sweep.Store(s)
	for i := 1; i < len(s.stretches); i++ {
		if w := &e.workers[i]; !w.awake.Load() && w.awake.CompareAndSwap(false, true) {
			go e.help(i)
		}
	}
	// A helper that has not woken has taken nothing, so only batches under way are waited for.
	e.drain(s, 0)
	for since := time.Now(); s.left.Load() > 0 && e.helperFault.Load() == nil; {
		if time.Since(since) > batchPatience {
			<-s.over
		}
	}
	if fault := e.helperFault.Load(); fault != nil {
		panic(*fault)
	}
}

// A batch that takes longer than this has lost its core to other work, which waiting busily would only prolong.
const batchPatience = 100 * time.Microsecond

// Waking a core takes about as long as a sweep of a few hundred hosts, so a helper stays up this
// long for the next one.
const helperPatience = 200 * time.Microsecond

func (e *engine) help(own int) {
	defer func() { // only the replay's own goroutine has a caller that can recover
		if fault := recover(); fault != nil {
			e.helperFault.Store(new(fmt.Sprintf("%v\n%s", fault, debug.Stack())))
			e.sweep.Load().over <- struct{}{}
		}
	}()
	var last *sweep
	for idle := time.Now(); time.Since(idle) < helperPatience; {
		if s := e.sweep.Load(); s != last && own < len(s.stretches) {
			e.drain(s, own)
			last, idle = s, time.Now()
		}
	}
	e.workers[own].awake.Store(false)
}

func (e *engine) drain(s *sweep, own int) {
	done := 0
	for i := range s.stretches {
		owner := (own + i) % len(s.stretches)
		from, to := owner*len(s.hosts)/len(s.stretches), (owner+1)*len(s.hosts)/len(s.stretches)
		for {
			first := from + int(s.stretches[owner].taken.Add(hostBatch)) - hostBatch
			if first >= to {
				break
			}
			batch := s.hosts[first:min(first+hostBatch, to)]
			e.workers[own].fetched += e.fetch(batch, s.reads)
			for _, index := range batch {
				s.work(e, &e.hosts[index], &e.workers[own])
			}
			e.workers[own].fileSpells()
			done += len(batch)
		}
	}
	if done > 0 && s.left.Add(-int64(done)) == 0 {
		s.over <- struct{}{}
	}
}

// meanwhile starts work on another core, and returns a wait for its result.
func meanwhile[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go func() {
		defer func() { _ = recover() }() // the wait panics again, where a caller can recover
		result()
	}()
	return result
}
