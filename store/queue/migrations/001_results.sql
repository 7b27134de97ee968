-- +goose Up

-- These tables are the same in SQLite and PostgreSQL. Digests and keys are in hexadecimal.

CREATE TABLE queue_questions (
    id       TEXT PRIMARY KEY,
    asked_at BIGINT NOT NULL -- Unix seconds
);

CREATE TABLE queue_tables (
    digest TEXT PRIMARY KEY,
    name   TEXT NOT NULL,
    packed BYTEA NOT NULL
);

-- The tables of each plan that a question replays.
CREATE TABLE queue_plans (
    question TEXT NOT NULL REFERENCES queue_questions ON DELETE CASCADE,
    plan     TEXT NOT NULL,
    digest   TEXT NOT NULL REFERENCES queue_tables,
    PRIMARY KEY (question, plan, digest)
);

CREATE TABLE queue_results (
    question TEXT NOT NULL REFERENCES queue_questions ON DELETE CASCADE,
    replay   TEXT NOT NULL,
    failed   BOOLEAN NOT NULL,
    output   BYTEA, -- the result, or the reason for the failure
    took_ns  BIGINT NOT NULL,
    PRIMARY KEY (question, replay)
);

-- How often a replay that is suspected of killing its worker has been started by itself.
CREATE TABLE queue_suspects (
    question TEXT NOT NULL REFERENCES queue_questions ON DELETE CASCADE,
    replay   TEXT NOT NULL,
    tries    INTEGER NOT NULL,
    PRIMARY KEY (question, replay)
);
