package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Invitation is a one-time link that makes a user, or that resets one's password.
type Invitation struct {
	ID        int64
	Role      Role
	Note      string // who it is meant for
	Resets    string // the user whose password it sets; blank if it makes a user
	InvitedBy string // blank for the server or its command line
	ExpiresAt time.Time
}

// How long links can be used. A reset link opens an account that exists, so it is the shorter.
const (
	InvitationLifetime = 7 * 24 * time.Hour
	ResetLifetime      = 24 * time.Hour
)

// CommandLine stands for an inviter's id when no user invites.
const CommandLine int64 = 0

// ErrNoPassword refuses a reset link for a user of single sign-on, which would get them past their provider.
var ErrNoPassword = errors.New("that user signs in through single sign-on, and has no password")

// newInvitation is a row to insert. An id of 0 is nobody.
type newInvitation struct {
	role              Role
	note              string
	userID, invitedBy int64
	forOwner          bool
	lifetime          time.Duration
}

// invite stores an invitation in place of any that it repeats, if its maker is still an admin.
func (s *Store) invite(ctx context.Context, doing string, i newInvitation) (string, error) {
	secret, hash := newSecret()
	return secret, s.write(ctx, doing, func(tx *sql.Tx) error {
		if i.invitedBy != CommandLine {
			if err := tx.QueryRowContext(ctx, `SELECT id FROM users WHERE id = ? AND role = 'admin'`, i.invitedBy).Scan(&i.invitedBy); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM invitations WHERE expires_at <= ? OR user_id = ? OR (for_owner AND ?)`, s.Now().Unix(), i.userID, i.forOwner); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO invitations (secret, role, note, user_id, invited_by, for_owner, expires_at) VALUES (?, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?)`,
			hash, i.role, i.note, i.userID, i.invitedBy, i.forOwner, s.Now().Add(i.lifetime).Unix())
		return err
	})
}

// InviteOwner returns the secret of an invitation to become an admin. It ends any earlier such one.
func (s *Store) InviteOwner(ctx context.Context, lifetime time.Duration) (string, error) {
	return s.invite(ctx, "inviting the owner", newInvitation{role: Admin, note: "The owner", forOwner: true, lifetime: lifetime})
}

// Invite returns the secret of an invitation to join with a role.
func (s *Store) Invite(ctx context.Context, invitedBy int64, role Role, note string) (string, error) {
	return s.invite(ctx, "making the invitation", newInvitation{role: role, note: note, invitedBy: invitedBy, lifetime: InvitationLifetime})
}

// InviteToReset returns the secret of an invitation to set a user's password. It ends any earlier such one.
func (s *Store) InviteToReset(ctx context.Context, invitedBy int64, u User) (string, error) {
	if !u.HasPassword() {
		return "", ErrNoPassword
	}
	return s.invite(ctx, "making the reset link", newInvitation{role: u.Role, userID: u.ID, invitedBy: invitedBy, lifetime: ResetLifetime})
}

const openInvitations = `
	SELECT i.id, coalesce(invitee.role, i.role), note, coalesce(invitee.name, ''), coalesce(inviter.name, ''), expires_at
	FROM invitations i LEFT JOIN users invitee ON invitee.id = user_id LEFT JOIN users inviter ON inviter.id = invited_by
	WHERE expires_at > ?`

func (i *Invitation) columns() []any {
	return []any{&i.ID, &i.Role, &i.Note, &i.Resets, &i.InvitedBy, unixTime{&i.ExpiresAt}}
}

// Invitation returns the open invitation with a secret. Looking does not use it up.
func (s *Store) Invitation(ctx context.Context, secret string) (Invitation, error) {
	return queryOne(ctx, s, "reading the invitation", (*Invitation).columns, openInvitations+` AND secret = ?`, s.Now().Unix(), hashOf(secret))
}

// Invitations lists the open invitations, newest first.
func (s *Store) Invitations(ctx context.Context) ([]Invitation, error) {
	return query(ctx, s, "listing invitations", (*Invitation).columns, openInvitations+` ORDER BY i.id DESC`, s.Now().Unix())
}

// RevokeInvitation ends an invitation.
func (s *Store) RevokeInvitation(ctx context.Context, id int64) error {
	return s.change(ctx, "revoking the invitation", `DELETE FROM invitations WHERE id = ?`, id)
}

// AcceptInvitation uses an invitation up, and makes its user. A reset link instead sets its user's
// password, as ChangePassword does, and ignores the name.
func (s *Store) AcceptInvitation(ctx context.Context, secret, name, passwordHash string) (User, error) {
	var u User
	err := s.write(ctx, "accepting the invitation", func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `DELETE FROM invitations WHERE secret = ? AND expires_at > ? RETURNING role, coalesce(user_id, 0)`,
			hashOf(secret), s.Now().Unix()).Scan(&u.Role, &u.ID)
		if err != nil {
			return err
		}
		if u.ID != 0 {
			u, err = setPassword(ctx, tx, u.ID, passwordHash)
			return err
		}
		err = tx.QueryRowContext(ctx, `INSERT INTO users (name, role, password_hash, created_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING `+userColumns,
			name, u.Role, passwordHash, s.Now().Unix()).Scan(u.columns()...)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrNameTaken
		}
		return err
	})
	return u, err
}
