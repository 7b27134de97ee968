package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"headroom/planner"
	"headroom/store"
	"headroom/store/packed"
)

// plans carries plans through the database, each table once however many plans hold it.
type plans struct {
	db       *sql.DB
	tables   *packed.Cache
	contents *lru.Cache[string, []string] // the digests of each recent plan's tables
	moving   singleflight.Group           // tables on their way in or out, which several may want at once
}

var (
	errNoPlan  = errors.New("the plan is not in the queue")
	errDamaged = errors.New("the queue's copy of the plan is damaged")
)

func newPlans(db *sql.DB) *plans {
	contents, _ := lru.New[string, []string](1024) // fails only for a size below 1
	return &plans{db: db, tables: packed.NewCache(), contents: contents}
}

// store records a question and its plan. It fails if a table is dropped meanwhile, so try again.
func (p *plans) store(ctx context.Context, question string, book planner.Book) error {
	plan := hexOf(book.Digest())
	stored, err := p.storedContents(ctx, question, plan)
	if err != nil || len(stored) == len(book.Tables()) {
		return err
	}
	for _, t := range book.Tables() {
		if _, err, _ := p.moving.Do("in "+hexOf(t.Digest()), func() (any, error) { return nil, p.storeTable(ctx, t) }); err != nil {
			return err
		}
	}
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	_, err = tx.ExecContext(ctx, `INSERT INTO queue_questions (id, asked_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, question, time.Now().Unix())
	for _, t := range book.Tables() {
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO queue_plans (question, plan, digest) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, question, plan, hexOf(t.Digest()))
		}
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

func (p *plans) storeTable(ctx context.Context, t *planner.Table) error {
	digest := hexOf(t.Digest())
	p.tables.Add([]byte(digest), t) // for this process's own worker
	var stored bool
	if err := p.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM queue_tables WHERE digest = $1)`, digest).Scan(&stored); err != nil || stored {
		return err
	}
	bytes, err := packed.Pack(t)
	if err == nil {
		_, err = p.db.ExecContext(ctx, `INSERT INTO queue_tables (digest, name, packed) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, digest, t.Schema.Name, bytes)
	}
	return err
}

func (p *plans) storedContents(ctx context.Context, question, plan string) ([]string, error) {
	return store.Query(ctx, p.db, column[string], `SELECT digest FROM queue_plans WHERE question = $1 AND plan = $2`, question, plan)
}

// book fetches the tables of a plan that are not in memory.
func (p *plans) book(ctx context.Context, question, plan string) (book planner.Book, err error) {
	digests, ok := p.contents.Get(plan)
	if !ok {
		if digests, err = p.storedContents(ctx, question, plan); err != nil {
			return book, err
		}
		if len(digests) == 0 {
			return book, errNoPlan
		}
		p.contents.Add(plan, digests)
	}
	tables := make([]*planner.Table, len(digests))
	for i, digest := range digests {
		t, err, _ := p.moving.Do("out "+digest, func() (any, error) { return p.table(ctx, digest) })
		if err != nil {
			return book, err
		}
		tables[i] = t.(*planner.Table)
	}
	if book = planner.NewBook(tables...); hexOf(book.Digest()) != plan {
		return book, errDamaged
	}
	return book, nil
}

func (p *plans) table(ctx context.Context, digest string) (*planner.Table, error) {
	if t, ok := p.tables.Get([]byte(digest)); ok {
		return t, nil
	}
	var name string
	var bytes []byte
	err := p.db.QueryRowContext(ctx, `SELECT name, packed FROM queue_tables WHERE digest = $1`, digest).Scan(&name, &bytes)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errNoPlan
	} else if err != nil {
		return nil, err
	}
	t, err := packed.Unpack(name, bytes)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", errDamaged, name, err)
	}
	p.tables.Add([]byte(digest), t)
	return t, nil
}
