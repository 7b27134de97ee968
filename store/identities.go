package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Identity is someone for whom a single sign-on provider vouches. Only the issuer and the subject
// say who they are: an address can change, or pass to someone else.
type Identity struct {
	Issuer, Subject string
	Name            string
}

// Barred is a user of single sign-on who was removed.
type Barred struct {
	ID        int64
	Name      string
	RemovedAt time.Time
}

// ErrBarred refuses an identity whose user was removed.
var ErrBarred = errors.New("that user was removed")

// VouchedFor is how long after a sign-in at the provider its user's sessions and tokens work. A provider
// does not say when someone leaves, so this bounds how long they keep their access.
const VouchedFor = 24 * time.Hour

// IdentityUser returns the user of an identity that has just signed in, and makes a viewer the first
// time. If the name is someone else's, the new user's gets a number.
func (s *Store) IdentityUser(ctx context.Context, who Identity) (User, error) {
	var u User
	err := s.write(ctx, "finding the identity's user", func(tx *sql.Tx) error {
		var barred bool
		if err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM barred WHERE issuer = ? AND subject = ?)`, who.Issuer, who.Subject).Scan(&barred); err != nil {
			return err
		}
		if barred {
			return ErrBarred
		}
		err := tx.QueryRowContext(ctx, `SELECT `+userColumns+` FROM users WHERE issuer = ? AND subject = ?`, who.Issuer, who.Subject).Scan(u.columns()...)
		for name, next := who.Name, 2; errors.Is(err, sql.ErrNoRows); name, next = fmt.Sprintf("%s (%d)", who.Name, next), next+1 {
			err = tx.QueryRowContext(ctx, `INSERT INTO users (name, role, issuer, subject, created_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING RETURNING `+userColumns,
				name, Viewer, who.Issuer, who.Subject, s.Now().Unix()).Scan(u.columns()...)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `UPDATE users SET vouched_until = ? WHERE id = ?`, s.Now().Add(VouchedFor).Unix(), u.ID)
		}
		return err
	})
	return u, err
}

// Disown stops the sessions and tokens of an identity that is no longer admitted, if it has a user.
func (s *Store) Disown(ctx context.Context, who Identity) error {
	return s.write(ctx, "ending the identity's access", func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE users SET vouched_until = 0 WHERE issuer = ? AND subject = ?`, who.Issuer, who.Subject)
		return err
	})
}

// Barred lists the removed users of single sign-on, latest first.
func (s *Store) Barred(ctx context.Context) ([]Barred, error) {
	return query(ctx, s, "listing removed users", func(b *Barred) []any { return []any{&b.ID, &b.Name, unixTime{&b.RemovedAt}} },
		`SELECT id, name, removed_at FROM barred ORDER BY id DESC`)
}

// Readmit lets a barred identity sign in again, as a new viewer.
func (s *Store) Readmit(ctx context.Context, id int64) error {
	return s.change(ctx, "letting the user back in", `DELETE FROM barred WHERE id = ?`, id)
}
