-- +goose Up

-- Asked for a list of replays by question too, PostgreSQL may read all of that question's results.
CREATE INDEX queue_results_by_replay ON queue_results (replay);
