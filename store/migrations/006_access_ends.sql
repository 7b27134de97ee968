-- +goose Up

-- Tokens that were made to last for ever get 90 days from the upgrade.
ALTER TABLE tokens ADD COLUMN expires_at INTEGER NOT NULL DEFAULT 0;
UPDATE tokens SET expires_at = unixepoch('now', '+90 days');

-- Until when the provider's last word on a user of single sign-on holds. NULL for a user with a password.
ALTER TABLE users ADD COLUMN vouched_until INTEGER;
UPDATE users SET vouched_until = unixepoch('now', '+1 day') WHERE issuer IS NOT NULL;
