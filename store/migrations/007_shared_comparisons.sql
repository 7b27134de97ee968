-- +goose Up

-- A link may open on a comparison. Its own what-if is then the last of these sides.
ALTER TABLE links ADD COLUMN sides TEXT NOT NULL DEFAULT 'null';
