package store

import (
	"context"
	"database/sql"
	"errors"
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

// User is someone with an account.
type User struct {
	ID           int64
	Name         string
	Role         Role
	PasswordHash string // blank for a user of single sign-on
	CanSignIn    bool   // false if the server no longer uses their provider
}

// HasPassword is false for a user of single sign-on.
func (u User) HasPassword() bool { return u.PasswordHash != "" }

var (
	// ErrNameTaken refuses a second user with one name.
	ErrNameTaken = errors.New("that name is taken")
	// ErrLastAdmin refuses a change that would leave nobody to manage people.
	ErrLastAdmin = errors.New("that is the last admin who can sign in")
)

const (
	canSignIn   = `(users.password_hash IS NOT NULL OR EXISTS (SELECT 1 FROM serving WHERE serving.issuer = users.issuer))`
	userColumns = `users.id, users.name, users.role, coalesce(users.password_hash, ''), ` + canSignIn
	hasOwner    = `SELECT EXISTS (SELECT 1 FROM users WHERE role = 'admin' AND ` + canSignIn + `)`
)

func (u *User) columns() []any { return []any{&u.ID, &u.Name, &u.Role, &u.PasswordHash, &u.CanSignIn} }

// User finds a user by id.
func (s *Store) User(ctx context.Context, id int64) (User, error) {
	return queryOne(ctx, s, "finding the user", (*User).columns, `SELECT `+userColumns+` FROM users WHERE id = ?`, id)
}

// UserNamed finds a user by name, in any letter case.
func (s *Store) UserNamed(ctx context.Context, name string) (User, error) {
	return queryOne(ctx, s, "finding the user", (*User).columns, `SELECT `+userColumns+` FROM users WHERE name = ?`, name)
}

// holder finds whose secret one of the sessions or tokens is, unless it has expired or their provider's word has.
func (s *Store) holder(ctx context.Context, table, secret string) (User, error) {
	return queryOne(ctx, s, "reading the "+table, (*User).columns, `
		SELECT `+userColumns+` FROM `+table+` JOIN users ON users.id = user_id
		WHERE secret = ?1 AND expires_at > ?2 AND (issuer IS NULL OR vouched_until > ?2)`, hashOf(secret), s.Now().Unix())
}

// Users lists everyone, by name.
func (s *Store) Users(ctx context.Context) ([]User, error) {
	return query(ctx, s, "listing users", (*User).columns, `SELECT `+userColumns+` FROM users ORDER BY name`)
}

// HasOwner reports whether some admin has a way to sign in.
func (s *Store) HasOwner(ctx context.Context) (bool, error) {
	return queryOne(ctx, s, "looking for an admin", func(has *bool) []any { return []any{has} }, hasOwner)
}

// SetRole changes a user's role. Someone who is no longer an admin loses the invitations that they made.
func (s *Store) SetRole(ctx context.Context, id int64, role Role) error {
	return s.writeKeepingOwner(ctx, "changing the role", func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `UPDATE users SET role = ? WHERE id = ? RETURNING id`, role, id).Scan(&id)
		if err == nil && role != Admin {
			_, err = tx.ExecContext(ctx, `DELETE FROM invitations WHERE invited_by = ?`, id)
		}
		return err
	})
}

// RemoveUser deletes a user with their sessions, tokens and invitations, and bars their single sign-on.
func (s *Store) RemoveUser(ctx context.Context, id int64) error {
	return s.writeKeepingOwner(ctx, "removing the user", func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO barred (name, issuer, subject, removed_at)
			SELECT name, issuer, subject, ? FROM users WHERE id = ? AND issuer IS NOT NULL`, s.Now().Unix(), id)
		if err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `DELETE FROM users WHERE id = ? RETURNING id`, id).Scan(&id)
	})
}

// writeKeepingOwner is write, undone if it takes away the last admin who can sign in. Writes take
// turns, even between processes, so two admins cannot remove each other.
func (s *Store) writeKeepingOwner(ctx context.Context, doing string, work func(*sql.Tx) error) error {
	return s.write(ctx, doing, func(tx *sql.Tx) error {
		var before, after bool
		if err := tx.QueryRowContext(ctx, hasOwner).Scan(&before); err != nil {
			return err
		}
		if err := work(tx); err != nil {
			return err
		}
		if err := tx.QueryRowContext(ctx, hasOwner).Scan(&after); err != nil {
			return err
		}
		if before && !after {
			return ErrLastAdmin
		}
		return nil
	})
}

// ChangePassword replaces a user's password and signs them out everywhere. The error is ErrNotFound
// if the password has changed since the user was read.
func (s *Store) ChangePassword(ctx context.Context, u User, passwordHash string) (User, error) {
	err := s.write(ctx, "changing the password", func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `SELECT id FROM users WHERE id = ? AND password_hash = ?`, u.ID, u.PasswordHash).Scan(&u.ID)
		if err == nil {
			u, err = setPassword(ctx, tx, u.ID, passwordHash)
		}
		return err
	})
	return u, err
}

// setPassword also ends all that someone who knew the old password could have made with it.
func setPassword(ctx context.Context, tx *sql.Tx, id int64, passwordHash string) (u User, err error) {
	for _, statement := range []string{
		`DELETE FROM sessions WHERE user_id = ?`,
		`DELETE FROM tokens WHERE user_id = ?`,
		`DELETE FROM invitations WHERE ? IN (user_id, invited_by)`,
	} {
		if _, err := tx.ExecContext(ctx, statement, id); err != nil {
			return u, err
		}
	}
	err = tx.QueryRowContext(ctx, `UPDATE users SET password_hash = ? WHERE id = ? RETURNING `+userColumns, passwordHash, id).Scan(u.columns()...)
	return u, err
}
