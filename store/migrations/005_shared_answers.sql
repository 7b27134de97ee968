-- +goose Up

-- A link may open on an answer, beside the what-if that the answer leads to.
ALTER TABLE links ADD COLUMN question_id INTEGER REFERENCES questions;
