package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Role is what a user may do. Each role may do all that the ones before it may.
type Role string

// The roles.
const (
	Viewer Role = "viewer"
	Editor Role = "editor"
	Admin  Role = "admin"
)

// Roles lists the roles, least first.
var Roles = []Role{Viewer, Editor, Admin}

// User is someone who can sign in.
type User struct {
	ID           int64
	Name         string
	Role         Role
	PasswordHash string // blank without a password
}

// ErrNameTaken refuses a second user with one name.
var ErrNameTaken = errors.New("that name is taken")

const userColumns = `users.id, users.name, users.role, coalesce(users.password_hash, '')`

func (u *User) columns() []any { return []any{&u.ID, &u.Name, &u.Role, &u.PasswordHash} }

// UserNamed finds a user by name, in any letter case.
func (s *Store) UserNamed(ctx context.Context, name string) (User, error) {
	return queryOne(ctx, s, "finding the user", (*User).columns, `SELECT `+userColumns+` FROM users WHERE name = ?`, name)
}

// HasOwner reports whether some admin has a way to sign in.
func (s *Store) HasOwner(ctx context.Context) (bool, error) {
	return queryOne(ctx, s, "looking for an admin", func(has *bool) []any { return []any{has} },
		`SELECT EXISTS (SELECT 1 FROM users WHERE role = 'admin' AND password_hash IS NOT NULL)`)
}

// StartSession signs a user in, and returns the secret for their cookie.
func (s *Store) StartSession(ctx context.Context, userID int64, lifetime time.Duration) (string, error) {
	secret, hash := newSecret()
	return secret, s.write(ctx, "signing in", func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sessions WHERE expires_at <= ?`, s.Now().Unix()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO sessions (secret, user_id, expires_at) VALUES (?, ?, ?)`, hash, userID, s.Now().Add(lifetime).Unix())
		return err
	})
}

// SessionUser returns the user whose session has the secret.
func (s *Store) SessionUser(ctx context.Context, secret string) (User, error) {
	return queryOne(ctx, s, "reading the session", (*User).columns,
		`SELECT `+userColumns+` FROM sessions JOIN users ON users.id = user_id WHERE secret = ? AND expires_at > ?`, hashOf(secret), s.Now().Unix())
}

// EndSession signs one browser out.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	return s.change(ctx, "signing out", `DELETE FROM sessions WHERE secret = ?`, hashOf(secret))
}
