package store

import (
	"context"
	"time"
)

// Token lets a program act as its user, with the role that the user has at the time.
type Token struct {
	ID        int64
	Name      string
	CreatedAt time.Time
	ExpiresAt time.Time
}

// tokenPrefix lets people and secret scanners recognise a token that has leaked.
const tokenPrefix = "headroom_"

// CreateToken makes an API token and returns its secret, which cannot be had again.
func (s *Store) CreateToken(ctx context.Context, userID int64, name string, lifetime time.Duration) (secret string, err error) {
	random, _ := newSecret()
	secret = tokenPrefix + random
	return secret, s.change(ctx, "making the token", `INSERT INTO tokens (secret, user_id, name, created_at, expires_at) SELECT ?, id, ?, ?, ? FROM users WHERE id = ?`,
		hashOf(secret), name, s.Now().Unix(), s.Now().Add(lifetime).Unix(), userID)
}

// TokenUser returns the user whose API token has the secret.
func (s *Store) TokenUser(ctx context.Context, secret string) (User, error) {
	return s.holder(ctx, "tokens", secret)
}

// Tokens lists a user's API tokens, expired ones too, newest first.
func (s *Store) Tokens(ctx context.Context, userID int64) ([]Token, error) {
	return query(ctx, s, "listing tokens", func(t *Token) []any { return []any{&t.ID, &t.Name, unixTime{&t.CreatedAt}, unixTime{&t.ExpiresAt}} },
		`SELECT id, name, created_at, expires_at FROM tokens WHERE user_id = ? ORDER BY id DESC`, userID)
}

// RevokeToken ends one of a user's API tokens.
func (s *Store) RevokeToken(ctx context.Context, userID, id int64) error {
	return s.change(ctx, "revoking the token", `DELETE FROM tokens WHERE user_id = ? AND id = ?`, userID, id)
}
