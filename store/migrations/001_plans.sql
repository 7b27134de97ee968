-- +goose Up

-- Times are Unix seconds. Secrets are kept only as their SHA-256.

CREATE TABLE plans (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,
    deleted_at INTEGER
) STRICT;

CREATE TABLE revisions (
    plan_id    INTEGER NOT NULL REFERENCES plans,
    number     INTEGER NOT NULL,
    author     TEXT NOT NULL,
    note       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (plan_id, number)
) STRICT;

-- A table's content is stored once however many revisions hold it, as gzipped CSV.
CREATE TABLE contents (
    digest BLOB PRIMARY KEY,
    csv    BLOB NOT NULL
) STRICT;

CREATE TABLE revision_tables (
    plan_id INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    name    TEXT NOT NULL,
    digest  BLOB NOT NULL REFERENCES contents,
    PRIMARY KEY (plan_id, number, name),
    FOREIGN KEY (plan_id, number) REFERENCES revisions
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER revisions_are_immutable BEFORE UPDATE ON revisions
BEGIN SELECT RAISE(ABORT, 'revisions are immutable'); END;
CREATE TRIGGER revision_tables_are_immutable BEFORE UPDATE ON revision_tables
BEGIN SELECT RAISE(ABORT, 'revisions are immutable'); END;
CREATE TRIGGER contents_are_immutable BEFORE UPDATE ON contents
BEGIN SELECT RAISE(ABORT, 'revisions are immutable'); END;
-- +goose StatementEnd

CREATE TABLE what_ifs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    plan_id    INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    changes    TEXT NOT NULL, -- a JSON array of strings
    name       TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    FOREIGN KEY (plan_id, number) REFERENCES revisions
) STRICT;

CREATE TABLE links (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    secret     BLOB NOT NULL UNIQUE,
    plan_id    INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    changes    TEXT NOT NULL, -- a JSON array of strings
    name       TEXT NOT NULL,
    headline   TEXT NOT NULL, -- JSON
    author     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    revoked_at INTEGER,
    FOREIGN KEY (plan_id, number) REFERENCES revisions
) STRICT;
