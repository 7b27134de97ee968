package store

import (
	"context"
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/store/packed"
)

// content is one table of a revision. Its CSV is nil if the database already has it.
type content struct {
	table  string
	digest []byte
	csv    []byte
}

// encodeNew packs the tables that are not stored yet, before the write lock is taken. Contents are
// never removed, so one that is there now is there at the commit.
func (s *Store) encodeNew(ctx context.Context, book planner.Book) ([]content, error) {
	const doing = "packing the plan"
	var contents []content
	for _, t := range book.Tables() {
		digest := t.Digest()
		c := content{table: t.Schema.Name, digest: digest[:]}
		stored, err := queryOne(ctx, s, doing, func(stored *bool) []any { return []any{stored} }, `SELECT EXISTS (SELECT 1 FROM contents WHERE digest = ?)`, c.digest)
		if err != nil {
			return nil, err
		}
		if !stored {
			if c.csv, err = packed.Pack(t); err != nil {
				return nil, failed(doing, err)
			}
		}
		if readsBackAlike(t) {
			s.tables.Add(c.digest, t)
		}
		contents = append(contents, c)
	}
	return contents, nil
}

// readsBackAlike reports whether a table holds nothing of the file that it came from, which is not stored.
func readsBackAlike(t *planner.Table) bool {
	return t.Origin.File == "" && t.Origin.Lines == nil && !slices.ContainsFunc(t.Columns, func(c *planner.Cells) bool { return c.Written != "" || c.Unclear })
}

func (s *Store) table(ctx context.Context, c content) (*planner.Table, error) {
	if t, ok := s.tables.Get(c.digest); ok {
		return t, nil
	}
	doing := "reading the stored " + c.table
	csv, err := queryOne(ctx, s, doing, func(csv *[]byte) []any { return []any{csv} }, `SELECT csv FROM contents WHERE digest = ?`, c.digest)
	if err != nil {
		return nil, err
	}
	t, err := packed.Unpack(c.table, csv)
	if err != nil {
		// %v, not %w: a damaged database must not pass for a mistake in the user's plan.
		return nil, fmt.Errorf("%s: %w (%v)", doing, ErrDamaged, err) //nolint:errorlint
	}
	s.tables.Add(c.digest, t)
	return t, nil
}
