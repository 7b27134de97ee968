package store

import (
	"context"
	"database/sql"
	"time"
)

// StartSession signs a user in, and returns the secret for their cookie.
func (s *Store) StartSession(ctx context.Context, userID int64, lifetime time.Duration) (string, error) {
	secret, hash := newSecret()
	return secret, s.write(ctx, "signing in", func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE expires_at <= ?`, s.Now().Unix()); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `INSERT INTO sessions (secret, user_id, expires_at) SELECT ?, id, ? FROM users WHERE id = ? RETURNING user_id`,
			hash, s.Now().Add(lifetime).Unix(), userID).Scan(&userID)
	})
}

// SessionUser returns the user whose session has the secret.
func (s *Store) SessionUser(ctx context.Context, secret string) (User, error) {
	return s.holder(ctx, "sessions", secret)
}

// EndSession signs one browser out.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	return s.change(ctx, "signing out", `DELETE FROM sessions WHERE secret = ?`, hashOf(secret))
}
