package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// WhatIf is a named list of changes to one revision.
type WhatIf struct {
	ID        int64
	PlanID    int64
	Revision  int
	Changes   []string
	Name      string
	Author    string
	CreatedAt time.Time
}

const whatIfColumns = `id, plan_id, number, changes, name, author, created_at`

func (w *WhatIf) columns() []any {
	return []any{&w.ID, &w.PlanID, &w.Revision, asJSON(&w.Changes), &w.Name, &w.Author, unixTime{&w.CreatedAt}}
}

// jsonColumn keeps a value in a column as JSON.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Scan(stored any) error {
	text, ok := stored.(string)
	if !ok {
		return fmt.Errorf("%T is not JSON text", stored)
	}
	return json.Unmarshal([]byte(text), c.value)
}

func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

// NameWhatIf stores a what-if, and returns it with its id and time.
func (s *Store) NameWhatIf(ctx context.Context, w WhatIf) (WhatIf, error) {
	err := s.insert(ctx, "naming the what-if", w.columns(), `INSERT INTO what_ifs (plan_id, number, changes, name, author, created_at) VALUES (?, ?, ?, ?, ?, ?) RETURNING `+whatIfColumns,
		w.PlanID, w.Revision, asJSON(&w.Changes), w.Name, w.Author, s.Now().Unix())
	return w, err
}

// WhatIfs lists a plan's named what-ifs, newest first.
func (s *Store) WhatIfs(ctx context.Context, planID int64) ([]WhatIf, error) {
	return query(ctx, s, "listing what-ifs", (*WhatIf).columns, `SELECT `+whatIfColumns+` FROM what_ifs WHERE plan_id = ? ORDER BY id DESC`, planID)
}

// DeleteWhatIf forgets a what-if's name. Its address and its links still work.
func (s *Store) DeleteWhatIf(ctx context.Context, planID, id int64) error {
	return s.change(ctx, "deleting the what-if", `DELETE FROM what_ifs WHERE plan_id = ? AND id = ?`, planID, id)
}
