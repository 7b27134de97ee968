package main

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

type output struct {
	path  string
	write func(io.Writer) error
}

// writeFiles writes every file beside its place before it moves any there, so that an interrupt or
// a failure such as a full disk leaves the old ones whole.
func writeFiles(ctx context.Context, files ...output) error {
	places, drafts := make([]string, len(files)), make([]string, len(files))
	for i, file := range files {
		err := ctx.Err()
		if err == nil {
			places[i], err = placeOf(file.path)
		}
		if err != nil {
			return err
		}
		drafts[i] = filepath.Join(filepath.Dir(places[i]), "."+rand.Text()+".part")
		defer func() { _ = os.Remove(drafts[i]) }() // it is gone already if all went well
		if err := writeDraft(drafts[i], places[i], file.write); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for i := range files {
		if err := os.Rename(drafts[i], places[i]); err != nil {
			return err
		}
	}
	return nil
}

// placeOf makes a path's folder and follows its links, which a rename would replace.
func placeOf(path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	return filepath.EvalSymlinks(path)
}

// writeDraft writes a file through to the disk, with the permissions of the one that it will replace.
func writeDraft(path, replaces string, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	old, missing := os.Stat(replaces)
	if missing == nil {
		mode = old.Mode().Perm()
	}
	draft, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if missing == nil {
		_ = draft.Chmod(mode) // this undoes the umask; some file systems have no modes to set
	}
	return errors.Join(write(draft), draft.Sync(), draft.Close())
}
