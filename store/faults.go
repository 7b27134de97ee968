package store

import (
	"errors"
	"fmt"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Faults of the database, and not of what was asked of it. None leaves a change half made.
var (
	ErrDisk    = errors.New("the disk is full or failing")
	ErrLocked  = errors.New("another program has locked the database")
	ErrDamaged = errors.New("the database is damaged; restore a backup")
)

// Explained puts the name of its fault before an error of SQLite's.
func Explained(err error) error {
	var fault error
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xff { // the rest is detail
		case codes.SQLITE_FULL, codes.SQLITE_IOERR:
			fault = ErrDisk
		case codes.SQLITE_BUSY:
			fault = ErrLocked
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
			fault = ErrDamaged
		}
	} else if errors.Is(err, syscall.ENOSPC) {
		fault = ErrDisk
	}
	if fault == nil {
		return err
	}
	return fmt.Errorf("%w (%w)", fault, err)
}
