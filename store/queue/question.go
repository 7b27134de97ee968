package queue

import (
	"slices"
	"sync"
	"time"
)

// question is what the server remembers of one, from its first batch until it is forgotten.
// Queue.mu guards it.
type question struct {
	lane    lane
	batches []*batch
	ended   sync.WaitGroup  // of the batches
	stored  map[string]bool // the plans that are in the database
	replays int             // finished
	took    time.Duration   // by those
}

// fastLaneAllowance is the replay time after which a question counts as large.
const fastLaneAllowance = 15 * time.Second

// join adds a batch to its question, and returns the function that takes it out.
func (q *Queue) join(b *batch) (leave func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	asked := q.questions[b.id]
	if asked == nil {
		asked = &question{lane: mainLane, stored: map[string]bool{}}
		for _, other := range q.questions {
			if other.lane == mainLane && len(other.batches) > 0 {
				asked.lane = fastLane
			}
		}
		q.questions[b.id] = asked
	}
	b.question = asked
	asked.batches = append(asked.batches, b)
	asked.ended.Add(1)
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		asked.batches = slices.DeleteFunc(asked.batches, func(other *batch) bool { return other == b })
		asked.ended.Done()
	}
}

// announce tells a question's batches that a result is in the database.
func (q *Queue) announce(id, key string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if asked := q.questions[id]; asked != nil {
		for _, b := range asked.batches {
			b.announced = append(b.announced, key)
			select {
			case b.wake <- struct{}{}:
			default:
			}
		}
	}
}

func (asked *question) charge(took time.Duration) {
	asked.replays++
	if asked.took += took; asked.took > fastLaneAllowance {
		asked.lane = mainLane
	}
}

// window is how many jobs each batch keeps queued or running. A lane is first come, first served,
// so it is only enough to keep the cores busy, and questions take turns.
func (asked *question) window(cores int) int {
	const turn = 200 * time.Millisecond
	perCore := 2
	if asked.took > 0 {
		perCore = min(max(perCore, int(turn*time.Duration(asked.replays)/asked.took)), 32)
	}
	return max(1, perCore*max(1, cores)/len(asked.batches))
}
