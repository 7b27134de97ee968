package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/planner"
)

// Revision is one save of a plan. It never changes.
type Revision struct {
	Number    int
	Author    string
	Note      string
	CreatedAt time.Time
}

func (r *Revision) columns() []any {
	return []any{&r.Number, &r.Author, &r.Note, unixTime{&r.CreatedAt}}
}

// Conflict refuses a save that was made on a revision that is no longer the latest.
type Conflict struct{ Latest Revision }

func (c Conflict) Error() string {
	return fmt.Sprintf("%s saved revision %d in the meantime", c.Latest.Author, c.Latest.Number)
}

// Save stores a checked plan as the revision after parent, and returns its number. If parent is not
// the latest, nothing is stored and the error is a [Conflict].
func (s *Store) Save(ctx context.Context, id int64, parent int, plan *planner.Plan, author, note string, from ...Provenance) (int, error) {
	return s.SaveIfValid(ctx, id, parent, plan.Book, func() error { return nil }, author, note, from...)
}

// SaveIfValid is Save for a book that has yet to pass its check. For a long table, checking and
// packing take about as long as each other, so they are done at once.
func (s *Store) SaveIfValid(ctx context.Context, id int64, parent int, book planner.Book, check func() error, author, note string, from ...Provenance) (int, error) {
	var contents []content
	var packing errgroup.Group
	packing.Go(func() (err error) {
		contents, err = s.encodeNew(ctx, book)
		return err
	})
	if err := cmp.Or(check(), packing.Wait()); err != nil {
		return 0, err
	}
	return parent + 1, s.write(ctx, "saving the plan", func(tx *sql.Tx) error {
		var stored Plan
		if err := tx.QueryRowContext(ctx, selectPlans+`WHERE p.id = ? AND p.deleted_at IS NULL`, id).Scan(stored.columns()...); err != nil {
			return err
		}
		if stored.Latest.Number != parent {
			return Conflict{stored.Latest}
		}
		return insertRevision(ctx, tx, id, Revision{parent + 1, author, note, s.Now()}, contents, from)
	})
}

func insertRevision(ctx context.Context, tx *sql.Tx, id int64, r Revision, contents []content, from []Provenance) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO revisions (plan_id, number, author, note, created_at) VALUES (?, ?, ?, ?, ?)`, id, r.Number, r.Author, r.Note, r.CreatedAt.Unix())
	for _, c := range contents {
		if err == nil && c.csv != nil {
			_, err = tx.ExecContext(ctx, `INSERT OR IGNORE INTO contents (digest, csv) VALUES (?, ?)`, c.digest, c.csv)
		}
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO revision_tables (plan_id, number, name, digest) VALUES (?, ?, ?, ?)`, id, r.Number, c.table, c.digest)
		}
	}
	if err == nil && len(from) > 0 {
		err = from[0].insert(ctx, tx, id, r.Number)
	}
	return err
}

// Revisions lists at most limit of a plan's revisions, from the given number down.
func (s *Store) Revisions(ctx context.Context, id int64, from, limit int) ([]Revision, error) {
	return query(ctx, s, "listing revisions", (*Revision).columns,
		`SELECT number, author, note, created_at FROM revisions WHERE plan_id = ? AND number <= ? ORDER BY number DESC LIMIT ?`, id, from, limit)
}

// Book returns the tables of one revision.
func (s *Store) Book(ctx context.Context, id int64, number int) (planner.Book, error) {
	const doing = "reading the revision"
	contents, err := query(ctx, s, doing, func(c *content) []any { return []any{&c.table, &c.digest} },
		`SELECT name, digest FROM revision_tables WHERE plan_id = ? AND number = ?`, id, number)
	if err != nil {
		return planner.Book{}, err
	}
	if len(contents) == 0 { // every revision has hosts
		return planner.Book{}, failed(doing, ErrNotFound)
	}
	tables := make([]*planner.Table, len(contents))
	for i, c := range contents {
		if tables[i], err = s.table(ctx, c); err != nil {
			return planner.Book{}, err
		}
	}
	return planner.NewBook(tables...), nil
}
