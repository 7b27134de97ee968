package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"headroom/planner"
	"headroom/planner/csvio"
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
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // fails only for a bad level
			if err := errors.Join(csvio.Write(w, t), w.Close()); err != nil {
				return nil, failed(doing, err)
			}
			c.csv = packed.Bytes()
		}
		contents = append(contents, c)
	}
	return contents, nil
}

func (s *Store) table(ctx context.Context, c content) (*planner.Table, error) {
	if t, ok := s.tables.get(c.digest); ok {
		return t, nil
	}
	doing := "reading the stored " + c.table
	packed, err := queryOne(ctx, s, doing, func(csv *[]byte) []any { return []any{csv} }, `SELECT csv FROM contents WHERE digest = ?`, c.digest)
	if err != nil {
		return nil, err
	}
	t, err := unpack(c.table, packed)
	if err != nil {
		// %v, not %w: a damaged database must not pass for a mistake in the user's plan.
		return nil, fmt.Errorf("%s: the database is damaged: %v", doing, err) //nolint:errorlint
	}
	s.tables.add(c.digest, t)
	return t, nil
}

func unpack(name string, packed []byte) (*planner.Table, error) {
	schema := planner.SchemaNamed(name)
	if schema == nil {
		return nil, errors.New("there is no such table")
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return csvio.ReadExact(schema, text)
}

// tableCache keeps recently read tables, and with them their parsed curves.
type tableCache struct {
	mu     sync.Mutex
	tables *simplelru.LRU[string, *planner.Table]
	bytes  int
}

const tableCacheBytes = 256 << 20

func newTableCache() *tableCache {
	c := &tableCache{}
	c.tables, _ = simplelru.NewLRU(math.MaxInt, func(_ string, t *planner.Table) { c.bytes -= t.Size() }) // fails only for a size below 1
	return c
}

func (c *tableCache) get(digest []byte) (*planner.Table, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tables.Get(string(digest))
}

func (c *tableCache) add(digest []byte, t *planner.Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables.Contains(string(digest)) {
		return
	}
	c.tables.Add(string(digest), t)
	for c.bytes += t.Size(); c.bytes > tableCacheBytes && c.tables.Len() > len(planner.Schemas); {
		c.tables.RemoveOldest()
	}
}
