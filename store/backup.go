package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup copies a database as it stands at one moment, while others may be writing to it. It does
// not migrate it. The copy takes its name, which must be free, only once it is checked and on disk.
func Backup(ctx context.Context, path, to string) error {
	return failed("backing up "+path, backup(ctx, path, to))
}

func backup(ctx context.Context, path, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	if err := refuseStrayLog(path); err != nil {
		return err
	}
	folder, err := filepath.Abs(filepath.Dir(to)) // so that no name passes for a URI
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, ".backup-*.part") // for its owner alone, like the database
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // it is gone already if all went well
	db := pool(path, 1, "")
	_, err = db.ExecContext(ctx, `VACUUM INTO ?`, draft.Name())
	if err = errors.Join(err, db.Close(), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if _, err := inspect(ctx, draft.Name()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), to); err != nil {
		return err
	}
	// The new name is on disk once its folder is. Windows and some network disks cannot sync one.
	if opened, err := os.Open(folder); err == nil {
		_, _ = opened.Sync(), opened.Close()
	}
	return nil
}
