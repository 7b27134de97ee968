package store

import (
	"context"
	"time"
)

// Link lets anyone who has its secret read one what-if.
type Link struct {
	WhatIf
	Question  int64  // whose answer it opens on; 0 for none
	Sides     []Side // of the comparison that it opens on, if any
	Headline  Headline
	ExpiresAt time.Time // zero: never
	RevokedAt time.Time
}

// Side is one what-if of a shared comparison.
type Side struct {
	Name     string   `json:"name"`
	Revision int      `json:"revision"`
	Changes  []string `json:"changes"`
	Headline Headline `json:"headline"`
}

// Headline is what a link showed when it was made, so that a later engine can be checked against it.
type Headline struct {
	Engine  int      `json:"engine"`
	Verdict string   `json:"verdict"`
	Figures []Figure `json:"figures"`
}

// Figure is one headline number, exactly and as it was shown.
type Figure struct {
	Key   string  `json:"key"`
	Title string  `json:"title"`
	Text  string  `json:"text"`
	Value float64 `json:"value"`
}

const linkColumns = whatIfColumns + `, coalesce(question_id, 0), sides, headline, expires_at, revoked_at`

func (l *Link) columns() []any {
	return append(l.WhatIf.columns(), &l.Question, asJSON(&l.Sides), asJSON(&l.Headline), unixTime{&l.ExpiresAt}, unixTime{&l.RevokedAt})
}

// CreateLink stores a link and returns it with its secret, which cannot be had again.
func (s *Store) CreateLink(ctx context.Context, l Link) (Link, string, error) {
	secret, hash := newSecret()
	err := s.insert(ctx, "making the link", l.columns(), `
		INSERT INTO links (secret, plan_id, number, changes, name, question_id, sides, headline, author, created_at, expires_at)
		VALUES (?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?) RETURNING `+linkColumns,
		hash, l.PlanID, l.Revision, asJSON(&l.Changes), l.Name, l.Question, asJSON(&l.Sides), asJSON(&l.Headline), l.Author, s.Now().Unix(), unixOrNull(l.ExpiresAt))
	return l, secret, err
}

// OpenLink returns the link with a secret, unless it is revoked or expired or its plan is deleted.
func (s *Store) OpenLink(ctx context.Context, secret string) (Link, error) {
	return queryOne(ctx, s, "opening the link", (*Link).columns, `
		SELECT `+linkColumns+` FROM links
		WHERE secret = ? AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > ?)
		AND plan_id IN (SELECT id FROM plans WHERE deleted_at IS NULL)`, hashOf(secret), s.Now().Unix())
}

// Links lists a plan's links, newest first.
func (s *Store) Links(ctx context.Context, planID int64) ([]Link, error) {
	return query(ctx, s, "listing links", (*Link).columns, `SELECT `+linkColumns+` FROM links WHERE plan_id = ? ORDER BY id DESC`, planID)
}

// RevokeLink closes a link for good.
func (s *Store) RevokeLink(ctx context.Context, planID, id int64) error {
	return s.change(ctx, "revoking the link", `UPDATE links SET revoked_at = coalesce(revoked_at, ?) WHERE plan_id = ? AND id = ?`, s.Now().Unix(), planID, id)
}
