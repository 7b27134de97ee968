package queue

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"headroom/store"
)

// result is how a replay ended.
type result struct {
	key    string
	failed bool
	output []byte // or the reason for the failure
	took   time.Duration
}

func failure(key string, err error) result {
	return result{key: key, failed: true, output: []byte(err.Error())}
}

// write keeps the first result of a replay, unless its question has been forgotten.
func (r result) write(ctx context.Context, db *sql.DB, question string) error {
	_, err := db.ExecContext(ctx, `
		INSERT INTO queue_results (question, replay, failed, output, took_ns)
		SELECT id, $2, $3, $4, $5 FROM queue_questions WHERE id = $1 ON CONFLICT DO NOTHING`,
		question, r.key, r.failed, r.output, r.took.Nanoseconds())
	return err
}

func readResults(ctx context.Context, db *sql.DB, keys []string) ([]result, error) {
	args, places := make([]any, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		args[i], places[i] = key, fmt.Sprintf("$%d", i+1)
	}
	return store.Query(ctx, db, func(r *result) []any { return []any{&r.key, &r.failed, &r.output, &r.took} },
		`SELECT replay, failed, output, took_ns FROM queue_results WHERE replay IN (`+strings.Join(places, ",")+`)`, args...)
}
