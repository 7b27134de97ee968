package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"headroom/planner/demo"
)

// closedDemo is the path of a database with the demo in it, which nothing has open.
func closedDemo(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "plans.db")
	s := succeed(Open(t.Context(), path))
	succeed(s.CreatePlan(t.Context(), "Demo", succeed(demo.Book().Plan()), "author-1", "first"))
	succeed(0, s.Close())
	return path
}

func execute(path, statement string) {
	db := pool(path, 1, "")
	succeed(db.Exec(statement))
	succeed(0, db.Close())
}

func rewrite(path string, change func([]byte) []byte) {
	succeed(0, os.WriteFile(path, change(succeed(os.ReadFile(path))), 0o600))
}

func filesBeside(path string) string {
	var all strings.Builder
	for _, file := range succeed(filepath.Glob(filepath.Join(filepath.Dir(path), "*"))) {
		fmt.Fprintf(&all, "%s %x\n", file, hashOf(string(succeed(os.ReadFile(file)))))
	}
	return all.String()
}

func TestADatabaseThatIsRefusedIsLeftByteForByte(t *testing.T) {
	const page, newer = 4096, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1);"
	strayLog := func(path string) { succeed(0, os.WriteFile(path+"-wal", []byte("saves"), 0o600)) }
	for name, c := range map[string]struct {
		spoil func(path string)
		want  string
	}{
		"newer":          {func(path string) { execute(path, newer) }, "a newer Headroom wrote it (format 999"},
		"a newer backup": {func(path string) { execute(path, newer+"PRAGMA journal_mode = DELETE") }, "a newer Headroom wrote it"},
		"cut short":      {func(path string) { rewrite(path, func(b []byte) []byte { return b[:len(b)/2] }) }, "damaged; restore a backup"},
		"a page zeroed":  {func(path string) { rewrite(path, func(b []byte) []byte { clear(b[4*page : 5*page]); return b }) }, "damaged; restore a backup"},
		"not a database": {func(path string) {
			rewrite(path, func([]byte) []byte { return bytes.Repeat([]byte("name,cpu\n"), 99) })
		}, "damaged; restore a backup"},
		"another program's":   {func(path string) { succeed(0, os.Remove(path)); execute(path, "CREATE TABLE songs (name)") }, "another program's"},
		"only its log":        {func(path string) { succeed(0, os.Remove(path)); strayLog(path) }, "no longer there"},
		"a backup with a log": {func(path string) { execute(path, "PRAGMA journal_mode = DELETE"); strayLog(path) }, "no longer there"},
	} {
		path := closedDemo(t)
		c.spoil(path)
		before := filesBeside(path)
		if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		if !strings.Contains(name, "newer") { // any version may copy those
			if err := Backup(t.Context(), path, path+".copy"); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: a backup gave %v, want %q", name, err, c.want)
			}
		}
		if after := filesBeside(path); after != before {
			t.Errorf("%s: the files changed from\n%sto\n%s", name, before, after)
		}
	}
}

func TestAFlippedBitInATableIsDamageAndNeverAnotherNumber(t *testing.T) {
	path := closedDemo(t)
	s := succeed(Open(t.Context(), path))
	var stored []byte
	succeed(0, s.reader.QueryRow(`SELECT csv FROM contents JOIN revision_tables USING (digest) WHERE name = 'hosts'`).Scan(&stored))
	succeed(0, s.Close())
	rewrite(path, func(file []byte) []byte {
		file[bytes.Index(file, stored[:100])+90] ^= 1
		return file
	})
	if _, err := openAt(t, path).Book(t.Context(), 1, 1); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestASaveThatIsLockedOutOrHasNoRoomChangesNothingAndCanBeRepeated(t *testing.T) {
	path := closedDemo(t)
	s, other := openAt(t, path), pool(path, 1, "")
	defer func() { succeed(0, other.Close()) }()
	succeed(s.writer.Exec(`PRAGMA busy_timeout = 10`))
	save := func() error {
		_, err := s.Save(t.Context(), 1, 1, changed(demo.Book(), "hosts/l4-a/count=5"), "author-2", strings.Repeat("a long note ", 9999))
		return err
	}
	expect := func(fault error) {
		t.Helper()
		if err := save(); !errors.Is(err, fault) {
			t.Errorf("got %v, want %v", err, fault)
		}
		if rowsIn(t, s, "revisions") != 1 || succeed(s.Book(t.Context(), 1, 1)).Digest() != demo.Book().Digest() {
			t.Errorf("after %v, the plan has changed", fault)
		}
	}
	lock := succeed(other.Begin())
	expect(ErrLocked)
	succeed(0, lock.Rollback())

	succeed(s.writer.Exec(`PRAGMA max_page_count = 1`)) // which stops it at its present size
	expect(ErrDisk)
	succeed(s.writer.Exec(`PRAGMA max_page_count = 1000000`))
	succeed(0, save())
}

func TestABackupDoesNotMigrateAndReplacesNothing(t *testing.T) {
	path, to := closedDemo(t), filepath.Join(t.TempDir(), "file:a copy?.db")
	execute(path, "DELETE FROM goose_db_version WHERE version_id > 1")
	before := filesBeside(path)
	succeed(0, Backup(t.Context(), path, to))
	if format := succeed(inspect(t.Context(), to)); format != 1 || filesBeside(path) != before {
		t.Errorf("the copy has format %d, or the database changed", format)
	}
	if mode := succeed(os.Stat(to)).Mode(); mode != 0o600 {
		t.Errorf("the copy has mode %v", mode)
	}
	if err := Backup(t.Context(), to, path); !errors.Is(err, os.ErrExist) || filesBeside(path) != before {
		t.Errorf("backing up over a file gave %v", err)
	}
}
