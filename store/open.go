package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pressly/goose/v3"

	"headroom/store/packed"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Open opens a database, creating it if need be, and migrates it. One that it refuses is left as it was.
func Open(ctx context.Context, path string) (*Store, error) {
	// Only synchronous(FULL) syncs each commit in WAL mode, and on macOS only with fullfsync.
	const usual = "journal_mode(WAL) foreign_keys(1) fullfsync(1) journal_size_limit(67108864) "
	s := &Store{
		writer:     pool(path, 1, usual+"synchronous(FULL)"),
		reader:     pool(path, 8, usual+"synchronous(FULL)"),
		background: pool(path, 1, usual+"synchronous(NORMAL)"),
		Now:        time.Now,
		tables:     packed.NewCache(),
	}
	if err := s.open(ctx, path); err != nil {
		return nil, errors.Join(failed("opening "+path, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, path string) error {
	if err := refuseStrayLog(path); err != nil {
		return err
	}
	// It holds password hashes, so only its owner may read it. SQLite gives its log the same mode.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		return err
	}
	format, err := inspect(ctx, path)
	if err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files)
	if err != nil {
		return err
	}
	return Migrate(ctx, provider, format)
}

// pool connects when it is first used. Its pragmas are separated by spaces.
func pool(path string, size int, pragmas string) *sql.DB {
	// An immediate lock makes a transaction that reads before it writes wait its turn instead of failing.
	options := url.Values{"_txlock": {"immediate"}, "_pragma": strings.Fields("busy_timeout(5000) " + pragmas)}
	db, _ := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+options.Encode()) // fails only for an unknown driver
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

// refuseStrayLog catches a database that was removed, or replaced by a backup, without its log.
// SQLite would throw that log away in the first case, and write it over the backup in the second.
func refuseStrayLog(path string) error {
	if log, missing := os.Stat(path + "-wal"); missing == nil && log.Size() > 0 && !keepsLog(path) {
		return fmt.Errorf("%[1]s-wal holds the last saves of a database that is no longer there; put that database back, or move %[1]s-wal and %[1]s-shm away", path)
	}
	return nil
}

// keepsLog reads the header's write version, which is 2 in WAL mode and 1 in a backup.
func keepsLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) // opening it in earnest will say why
	}
	defer func() { _ = file.Close() }() // it was only read
	var header [19]byte
	_, err = io.ReadFull(file, header[:])
	return err == nil && header[18] != 1
}

// inspect reads a whole database for damage, without writing to it, and returns its format.
func inspect(ctx context.Context, path string) (format int64, err error) {
	db := pool(path, 1, "query_only(1)")
	defer func() { err = errors.Join(err, db.Close()) }()
	var finding string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&finding); err != nil {
		return 0, err
	}
	if finding != "ok" {
		return 0, fmt.Errorf("%w (%s)", ErrDamaged, strings.Join(strings.Fields(finding), " "))
	}
	var empty, ours bool
	err = db.QueryRowContext(ctx, `
		SELECT count(*) FILTER (WHERE name NOT IN ('goose_db_version', 'sqlite_sequence')) = 0, count(*) FILTER (WHERE name = 'revision_tables') > 0
		FROM sqlite_schema`).Scan(&empty, &ours)
	if err != nil || empty {
		return 0, err
	}
	if !ours {
		return 0, errors.New("it is another program's database")
	}
	err = db.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&format)
	return format, err
}

// Migrate brings a database up to date from its present format, and refuses a later one than it knows.
func Migrate(ctx context.Context, provider *goose.Provider, format int64) error {
	sources := provider.ListSources()
	if known := sources[len(sources)-1].Version; format > known {
		return fmt.Errorf("a newer Headroom wrote it (format %d, and this one reads up to %d); upgrade to open it", format, known)
	}
	_, err := provider.Up(ctx)
	return err
}
