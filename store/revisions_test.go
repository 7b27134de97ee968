package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/demo"
)

func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openAt(t *testing.T, path string) *Store {
	s := succeed(Open(t.Context(), path))
	t.Cleanup(func() { succeed(0, s.Close()) })
	return s
}

func withDemo(t *testing.T) (*Store, int64) {
	s := openAt(t, filepath.Join(t.TempDir(), "plans.db"))
	return s, succeed(s.CreatePlan(t.Context(), "Demo", succeed(demo.Book().Plan()), "author-1", "first"))
}

func changed(book planner.Book, changes ...string) *planner.Plan {
	return succeed(succeed(book.Apply(succeed(planner.ParseChanges(changes)))).Plan())
}

func rowsIn(t *testing.T, s *Store, table string) (n int) {
	succeed(0, s.reader.QueryRowContext(t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func TestEveryRevisionOpensAsItWasSavedAfterARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a name? with #odd% marks.db")
	s := openAt(t, path)
	id := succeed(s.CreatePlan(t.Context(), "Demo", succeed(demo.Book().Plan()), "author-1", "first"))
	edited := changed(demo.Book(), "pools/games/cpu_ratio=1.1", `hosts/l4-a/rack==SUM("a";'b')`)
	succeed(s.Save(t.Context(), id, 1, edited, "author-2", "second"))
	succeed(0, s.Close())

	s = openAt(t, path)
	for number, want := range map[int]planner.Book{1: demo.Book(), 2: edited.Book} {
		if got := succeed(s.Book(t.Context(), id, number)); got.Digest() != want.Digest() {
			t.Errorf("revision %d differs: %v", number, planner.Diff(want, got))
		}
	}
	if _, err := s.Book(t.Context(), id, 3); !errors.Is(err, ErrNotFound) {
		t.Errorf("revision 3 gave %v", err)
	}
	if got, want := rowsIn(t, s, "contents"), len(demo.Book().Tables())+2; got != want {
		t.Errorf("%d tables are stored, want %d: an edit stores only the tables that it changed", got, want)
	}
	if info := succeed(os.Stat(path)); info.Size() == 0 || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the database has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestSavingOverANewerRevisionIsRefusedAndStoresNothing(t *testing.T) {
	s, id := withDemo(t)
	succeed(s.Save(t.Context(), id, 1, changed(demo.Book(), "hosts/l4-a/count=5"), "author-2", ""))
	contents := rowsIn(t, s, "contents")
	_, err := s.Save(t.Context(), id, 1, changed(demo.Book(), "hosts/l4-a/count=6"), "author-3", "")
	if conflict, ok := errors.AsType[Conflict](err); !ok || conflict.Latest.Number != 2 || conflict.Latest.Author != "author-2" {
		t.Fatalf("got %v", err)
	}
	if rowsIn(t, s, "revisions") != 2 || rowsIn(t, s, "contents") != contents {
		t.Error("the refused save left something behind")
	}
}

func TestEditorsWhoRetryAfterAConflictLoseNoEdit(t *testing.T) {
	s, id := withDemo(t)
	const editors = 12
	var group sync.WaitGroup
	for i := range editors {
		group.Go(func() {
			for {
				latest := succeed(s.Plan(t.Context(), id)).Latest.Number
				_, err := s.Save(t.Context(), id, latest, changed(succeed(s.Book(t.Context(), id, latest)), "hosts/l4-a/count+=1"), fmt.Sprint("editor-", i), "")
				if !errors.As(err, &Conflict{}) {
					succeed(0, err)
					return
				}
			}
		})
	}
	group.Wait()
	if got := succeed(succeed(s.Book(t.Context(), id, editors+1)).Plan()).Hosts; got != 300+editors {
		t.Errorf("the last revision has %d hosts, want %d", got, 300+editors)
	}
}

func TestAFailureInMidSaveLeavesNoHalfRevision(t *testing.T) {
	s, id := withDemo(t)
	succeed(s.writer.ExecContext(t.Context(), `CREATE TRIGGER fail BEFORE INSERT ON revision_tables WHEN NEW.name = 'events' BEGIN SELECT RAISE(ABORT, 'no room'); END`))
	if _, err := s.Save(t.Context(), id, 1, changed(demo.Book(), "hosts/l4-a/count=5"), "author-2", ""); err == nil {
		t.Fatal("the save succeeded")
	}
	if rowsIn(t, s, "revisions") != 1 || rowsIn(t, s, "revision_tables") != len(demo.Book().Tables()) {
		t.Error("part of the revision was stored")
	}
}

func TestTheDatabaseRefusesToChangeARevision(t *testing.T) {
	s, _ := withDemo(t)
	for _, statement := range []string{"UPDATE revisions SET note = ''", "UPDATE revision_tables SET number = 1", "UPDATE contents SET csv = x'00'"} {
		if _, err := s.writer.ExecContext(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "immutable") {
			t.Errorf("%s gave %v", statement, err)
		}
	}
}

func TestCommitsAreSyncedAndKeysAreChecked(t *testing.T) {
	s, _ := withDemo(t)
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1"} {
		var got string
		if succeed(0, s.writer.QueryRowContext(t.Context(), "PRAGMA "+pragma).Scan(&got)); got != want {
			t.Errorf("%s is %s, want %s", pragma, got, want)
		}
	}
}

func TestALinkOpensOnlyUntilItExpiresIsRevokedOrLosesItsPlan(t *testing.T) {
	s, id := withDemo(t)
	ctx, now := t.Context(), time.Now()
	s.Now = func() time.Time { return now }
	link, secret, err := s.CreateLink(ctx, Link{WhatIf: WhatIf{PlanID: id, Revision: 1, Changes: []string{"-hosts/l4-a"}}, ExpiresAt: now.Add(time.Hour)})
	succeed(0, err)
	expect := func(when string, opens bool) {
		t.Helper()
		if got, err := s.OpenLink(ctx, secret); opens && (err != nil || got.Changes[0] != "-hosts/l4-a") || !opens && !errors.Is(err, ErrNotFound) {
			t.Errorf("%s: got %v, %v", when, got, err)
		}
	}
	expect("when new", true)
	succeed(0, s.DeletePlan(ctx, id))
	expect("with its plan deleted", false)
	succeed(0, s.UndeletePlan(ctx, id))
	expect("with its plan back", true)
	now = now.Add(time.Hour)
	expect("at its expiry", false)
	now = now.Add(-time.Second)
	expect("just before it", true)
	if err := s.RevokeLink(ctx, id+1, link.ID); !errors.Is(err, ErrNotFound) {
		t.Errorf("revoking through another plan gave %v", err)
	}
	succeed(0, s.RevokeLink(ctx, id, link.ID))
	expect("once revoked", false)
}
