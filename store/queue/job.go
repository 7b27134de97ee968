package queue

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/riverqueue/river"
)

// job is one replay, as River stores it.
type job struct {
	Question string `json:"question"`
	Key      string `json:"key" river:"unique"`
	Plan     string `json:"plan"`
	Task     []byte `json:"task"`
}

func (job) Kind() string { return "replay" }

// keyOf names a replay and its result. It holds the engine, so that a question which spans an
// upgrade does not mix the results of two.
func keyOf(engine int, question, plan string, task []byte) string {
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%d %q %s ", engine, question, plan), task...))
	return hex.EncodeToString(sum[:])
}

// A lane is a River queue. Every worker has a place in each lane for each of its cores.
type lane string

const (
	mainLane lane = "main"
	// fastLane is for a question that arrives while another is running. A replay cannot be set
	// aside, and may take minutes, so the newcomer shares the cores instead of waiting for one.
	fastLane lane = "fast"
)

func (l lane) queue(engine int) string { return fmt.Sprintf("engine%d_%s", engine, l) }

// queuedIn inserts the job only if River does not have it, so it may be submitted again and again.
func (j job) queuedIn(queue string) river.InsertManyParams {
	return river.InsertManyParams{Args: j, InsertOpts: &river.InsertOpts{Queue: queue, UniqueOpts: river.UniqueOpts{ByArgs: true}}}
}
