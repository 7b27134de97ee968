package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Invitation is a one-time link that makes a user.
type Invitation struct {
	ID        int64
	Role      Role
	ExpiresAt time.Time
}

// InviteOwner returns the secret of an invitation to become an admin. It ends any earlier such one.
func (s *Store) InviteOwner(ctx context.Context, lifetime time.Duration) (string, error) {
	secret, hash := newSecret()
	return secret, s.write(ctx, "inviting the owner", func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM invitations WHERE invited_by IS NULL AND user_id IS NULL`); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO invitations (secret, role, expires_at) VALUES (?, ?, ?)`, hash, Admin, s.Now().Add(lifetime).Unix())
		return err
	})
}

// Invitation returns the open invitation with a secret. Looking does not use it up.
func (s *Store) Invitation(ctx context.Context, secret string) (Invitation, error) {
	return queryOne(ctx, s, "reading the invitation", func(i *Invitation) []any { return []any{&i.ID, &i.Role, unixTime{&i.ExpiresAt}} },
		`SELECT id, role, expires_at FROM invitations WHERE secret = ? AND expires_at > ?`, hashOf(secret), s.Now().Unix())
}

// AcceptInvitation uses an invitation up, and makes its user.
func (s *Store) AcceptInvitation(ctx context.Context, secret, name, passwordHash string) (User, error) {
	user := User{Name: name, PasswordHash: passwordHash}
	err := s.write(ctx, "accepting the invitation", func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `DELETE FROM invitations WHERE secret = ? AND expires_at > ? RETURNING role`, hashOf(secret), s.Now().Unix()).Scan(&user.Role)
		if err != nil {
			return err
		}
		err = tx.QueryRowContext(ctx, `INSERT INTO users (name, role, password_hash, created_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id`,
			name, user.Role, passwordHash, s.Now().Unix()).Scan(&user.ID)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrNameTaken
		}
		return err
	})
	return user, err
}
