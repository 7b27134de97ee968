-- +goose Up

-- A user signs in with a password, or through the provider that is their issuer, never both.
CREATE TABLE users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role          TEXT NOT NULL CHECK (role IN ('viewer', 'editor', 'admin')),
    password_hash TEXT,
    issuer        TEXT,
    subject       TEXT,
    created_at    INTEGER NOT NULL,
    UNIQUE (issuer, subject),
    CHECK (password_hash IS NULL OR issuer IS NULL)
) STRICT;

-- The provider still vouches for a removed user, so the removal has to be remembered.
CREATE TABLE barred (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL COLLATE NOCASE,
    issuer     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    removed_at INTEGER NOT NULL,
    UNIQUE (issuer, subject)
) STRICT;

CREATE TABLE sessions (
    secret     BLOB PRIMARY KEY,
    user_id    INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    secret     BLOB NOT NULL UNIQUE,
    user_id    INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    name       TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

-- An invitation makes a new user with its role, or lets an existing one set a password.
CREATE TABLE invitations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    secret     BLOB NOT NULL UNIQUE,
    role       TEXT NOT NULL CHECK (role IN ('viewer', 'editor', 'admin')),
    note       TEXT NOT NULL DEFAULT '',
    user_id    INTEGER REFERENCES users ON DELETE CASCADE,
    invited_by INTEGER REFERENCES users ON DELETE CASCADE, -- NULL: the server or its command line
    for_owner  INTEGER NOT NULL DEFAULT FALSE,             -- printed by a server that had no admin
    expires_at INTEGER NOT NULL
) STRICT;

-- How the server was last started. There is at most one row.
CREATE TABLE serving (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    base_url TEXT NOT NULL,
    issuer   TEXT NOT NULL
) STRICT;
