-- +goose Up

-- A question about a what-if. One that is running when the server stops is run again when it starts.
CREATE TABLE questions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    plan_id    INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    changes    TEXT NOT NULL, -- JSON
    name       TEXT NOT NULL, -- such as oversell
    options    TEXT NOT NULL, -- JSON
    author     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    ticket     TEXT NOT NULL, -- names its jobs in a queue that other servers may share
    state      TEXT NOT NULL CHECK (state IN ('running', 'done', 'failed', 'cancelled')),
    sentence   TEXT NOT NULL DEFAULT '', -- of the answer, or of the failure
    engine     INTEGER NOT NULL DEFAULT 0,
    answer     BLOB, -- JSON; of a cancelled question, as far as it came
    FOREIGN KEY (plan_id, number) REFERENCES revisions
) STRICT;

CREATE INDEX questions_by_plan ON questions (plan_id, id);
