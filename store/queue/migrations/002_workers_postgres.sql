-- +goose Up

CREATE TABLE queue_workers (
    id      TEXT PRIMARY KEY,
    engine  INTEGER NOT NULL,
    cores   INTEGER NOT NULL,
    jobs    BIGINT[], -- those that it has in hand
    seen_at TIMESTAMPTZ NOT NULL
);

-- The engine version of the server that started last. There is at most one row.
CREATE TABLE queue_server (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    engine INTEGER NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION announce_result() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('headroom_results', NEW.replay || ' ' || NEW.question);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER results_are_announced AFTER INSERT ON queue_results FOR EACH ROW EXECUTE FUNCTION announce_result();
