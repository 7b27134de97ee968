package sim

import (
	"sync"
	"unsafe"

	"headroom/planner/bulk"
)

// reads is what a sweep reads of each host.
type reads uint8

const (
	forPlacing reads = iota
	forMeasuring
	forSharing
)

// fetch brings some hosts into the cache. Working on them one by one would wait for each part in
// turn, where reads that depend on nothing all travel at once.
func (e *engine) fetch(hosts []int32, reads reads) (sum byte) {
	if len(e.hosts) < 3*hostsForParallel { // they never leave it
		return 0
	}
	var h host
	from, to := unsafe.Offsetof(h.memoryUse), unsafe.Offsetof(h.flow)
	switch reads {
	case forPlacing:
		from = 0
	case forSharing:
		to = unsafe.Offsetof(h.row)
	case forMeasuring:
	}
	for _, index := range hosts {
		sum += touch(bulk.Bytes(e.hosts[index : index+1])[from:to])
	}
	for _, index := range hosts {
		switch h := &e.hosts[index]; reads {
		case forPlacing:
			sum += touch(bulk.Bytes(h.pool.placing.nodes[h.leaf:h.leaf+1])) + touch(bulk.Bytes(h.devices))
		case forMeasuring:
			sum += touch(bulk.Bytes(h.residents)) + touch(bulk.Bytes(h.bands))
		case forSharing:
			sum += touch(bulk.Bytes(h.residents)) + touch(bulk.Bytes(h.stays[min(int(h.firstTask), len(h.stays)):]))
			if h.gpuUsers > 0 {
				sum += touch(bulk.Bytes(h.row.Devices))
			}
		}
	}
	return sum
}

// fetchHost brings in one host that is about to gain or lose a replica.
func (e *engine) fetchHost(index int32) *host {
	h := &e.hosts[index]
	e.workers[0].fetched += touchAt(e.hosts, int(index)) + touch(bulk.Bytes(h.residents)) + touch(bulk.Bytes(h.stays)) + touchAt(e.outcomes, int(index)) + touchAt(e.reported, int(index))
	return h
}

// fetchReplica brings back all that a start or a finish reads of a replica that was last seen long ago.
func (e *engine) fetchReplica(id, workload int32) {
	run := min(int(workload), len(e.runs)-1) // a guess, which is right unless tasks repeat
	sum := touchAt(e.workloads, int(workload)) + touchAt(e.ledgers, int(workload)) + touchAt(e.replicas, int(id)) + touchAt(e.runs, run)
	e.workers[0].fetched += sum
}

func touchAt[T any](items []T, index int) byte { return touch(bulk.Bytes(items[index : index+1])) }

func touch(bytes []byte) (sum byte) {
	const cacheLine = 64
	for i := 0; i < len(bytes); i += cacheLine {
		sum += bytes[i]
	}
	if len(bytes) > 0 {
		sum += bytes[len(bytes)-1]
	}
	return sum
}

// Below this many items, a goroutine costs more than it saves.
const itemsWorthClaiming = 20_000

// claimAhead makes a slice that is wanted later. The first write to each page of fresh memory costs
// more than filling it, so for a large one that is done meanwhile, on another core.
func claimAhead[T any](count int) func() []T {
	claim := func() []T {
		items := bulk.Make[T](count)
		clear(items)
		return items
	}
	if count < itemsWorthClaiming {
		return sync.OnceValue(claim)
	}
	return meanwhile(claim)
}
