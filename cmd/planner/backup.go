package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"headroom/store"
)

// existingDatabase is the flag of commands that must not make an empty database at a mistyped path.
type existingDatabase struct {
	DB string `name:"db" default:"headroom.db" env:"PLANNER_DB" placeholder:"FILE" help:"The server's database, which must exist (${default})."`
}

func (d existingDatabase) check() error {
	if info, err := os.Stat(d.DB); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return usagef("there is no database at %s; name the server's with --db", d.DB)
	}
	return nil
}

type backupCommand struct {
	existingDatabase `embed:""`
	File             string `arg:"" help:"The file to make. It must not exist."`
}

func (c backupCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	err := store.Backup(ctx, c.DB, c.File)
	if errors.Is(err, fs.ErrExist) {
		return usagef("%s exists already; a backup replaces nothing", c.File)
	} else if err == nil {
		note("Backed up %s to %s", c.DB, c.File)
	}
	return err
}
