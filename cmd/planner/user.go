package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"headroom/sim/report"
	"headroom/store"
	"headroom/web"
)

type userCommand struct {
	existingDatabase `embed:""`

	List    userListCommand    `cmd:"" help:"List people and their roles."`
	Invite  userInviteCommand  `cmd:"" help:"Print a one-time link that makes an account."`
	Reset   userResetCommand   `cmd:"" help:"Print a one-time link that sets someone's password."`
	Role    userRoleCommand    `cmd:"" help:"Change someone's role."`
	Remove  userRemoveCommand  `cmd:"" help:"Remove someone, and sign them out everywhere."`
	Readmit userReadmitCommand `cmd:"" help:"Let a removed user of single sign-on back in, as a viewer."`
}

// withStore opens the database for a subcommand.
func (c *userCommand) withStore(ctx context.Context, work func(*store.Store) error) error {
	if err := c.check(); err != nil {
		return err
	}
	db, err := store.Open(ctx, c.DB)
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

func (c *userCommand) withUser(ctx context.Context, name string, work func(*store.Store, store.User) error) error {
	return c.withStore(ctx, func(db *store.Store) error {
		u, err := db.UserNamed(ctx, name)
		if errors.Is(err, store.ErrNotFound) {
			return usagef("nobody is named %q; see planner user list", name)
		} else if err != nil {
			return err
		}
		return work(db, u)
	})
}

// printLink prints an invitation's link, at the address where the server was last started.
func printLink(ctx context.Context, db *store.Store, secret string, lifetime time.Duration) error {
	serving, err := db.Serving(ctx)
	if err != nil {
		return err
	}
	note("This link works once, within %.0f hours:", lifetime.Hours())
	_, err = fmt.Println(strings.TrimSuffix(serving.BaseURL, "/") + web.WelcomePath(secret))
	return err
}

type userListCommand struct{}

func (userListCommand) Run(ctx context.Context, parent *userCommand) error {
	return parent.withStore(ctx, func(db *store.Store) error {
		users, usersErr := db.Users(ctx)
		barred, barredErr := db.Barred(ctx)
		if err := errors.Join(usersErr, barredErr); err != nil {
			return err
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		row := func(name string, role store.Role, signIn string) {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", report.Printable(name), role, signIn) // Flush does the writing
		}
		row("NAME", "ROLE", "SIGN-IN")
		for _, u := range users {
			row(u.Name, u.Role, signInOf(u))
		}
		for _, b := range barred {
			row(b.Name, "-", "removed")
		}
		return table.Flush()
	})
}

func signInOf(u store.User) string {
	switch {
	case u.HasPassword():
		return "password"
	case u.CanSignIn:
		return "single sign-on"
	}
	return "none"
}

type userInviteCommand struct {
	Role store.Role `enum:"viewer,editor,admin" default:"viewer" help:"The account's role: ${enum}."`
}

func (c userInviteCommand) Run(ctx context.Context, parent *userCommand) error {
	return parent.withStore(ctx, func(db *store.Store) error {
		secret, err := db.Invite(ctx, store.CommandLine, c.Role, "")
		if err != nil {
			return err
		}
		return printLink(ctx, db, secret, store.InvitationLifetime)
	})
}

type userResetCommand struct {
	Name string `arg:"" help:"Whose password to reset."`
}

func (c userResetCommand) Run(ctx context.Context, parent *userCommand) error {
	return parent.withUser(ctx, c.Name, func(db *store.Store, u store.User) error {
		secret, err := db.InviteToReset(ctx, store.CommandLine, u)
		if err != nil {
			return err
		}
		return printLink(ctx, db, secret, store.ResetLifetime)
	})
}

type userRoleCommand struct {
	Name string     `arg:"" help:"Whose role to change."`
	Role store.Role `arg:"" enum:"viewer,editor,admin" help:"The new role: ${enum}."`
}

func (c userRoleCommand) Run(ctx context.Context, parent *userCommand) error {
	return parent.withUser(ctx, c.Name, func(db *store.Store, u store.User) error { return db.SetRole(ctx, u.ID, c.Role) })
}

type userRemoveCommand struct {
	Name string `arg:"" help:"Whom to remove."`
}

func (c userRemoveCommand) Run(ctx context.Context, parent *userCommand) error {
	return parent.withUser(ctx, c.Name, func(db *store.Store, u store.User) error { return db.RemoveUser(ctx, u.ID) })
}

type userReadmitCommand struct {
	Name string `arg:"" help:"Whom to let back in."`
}

func (c userReadmitCommand) Run(ctx context.Context, parent *userCommand) error {
	return parent.withStore(ctx, func(db *store.Store) error {
		barred, err := db.Barred(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(barred, func(b store.Barred) bool { return strings.EqualFold(b.Name, c.Name) })
		if i < 0 {
			return usagef("no removed user of single sign-on is named %q; see planner user list", c.Name)
		}
		return db.Readmit(ctx, barred[i].ID)
	})
}
