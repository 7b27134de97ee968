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
}

// tokenPrefix lets people and secret scanners recognise a token that has leaked.
const tokenPrefix = "headroom_"

// CreateToken makes an API token and returns its secret, which cannot be had again.
func (s *Store) CreateToken(ctx context.Context, userID int64, name string) (secret string, err error) {
	random, _ := newSecret()
	secret = tokenPrefix + random
	return secret, s.change(ctx, "making the token", `INSERT INTO tokens (secret, user_id, name, created_at) SELECT ?, id, ?, ? FROM users WHERE id = ?`,
		hashOf(secret), name, s.Now().Unix(), userID)
}

// TokenUser returns the user whose API token has the secret.
func (s *Store) TokenUser(ctx context.Context, secret string) (User, error) {
	return queryOne(ctx, s, "reading the token", (*User).columns,
		`SELECT `+userColumns+` FROM tokens JOIN users ON users.id = user_id WHERE secret = ?`, hashOf(secret))
}

// Tokens lists a user's API tokens, newest first.
func (s *Store) Tokens(ctx context.Context, userID int64) ([]Token, error) {
	return query(ctx, s, "listing tokens", func(t *Token) []any { return []any{&t.ID, &t.Name, unixTime{&t.CreatedAt}} },
		`SELECT id, name, created_at FROM tokens WHERE user_id = ? ORDER BY id DESC`, userID)
}

// RevokeToken ends one of a user's API tokens.
func (s *Store) RevokeToken(ctx context.Context, userID, id int64) error {
	return s.change(ctx, "revoking the token", `DELETE FROM tokens WHERE user_id = ? AND id = ?`, userID, id)
}
