package store

import "context"

// Serving is how the server was last started. The command line, which is not given the server's
// flags, needs it to build links and to know who can sign in.
type Serving struct {
	BaseURL string
	Issuer  string // blank without single sign-on
}

// RecordServing notes how the server has been started.
func (s *Store) RecordServing(ctx context.Context, serving Serving) error {
	return s.change(ctx, "recording the server's address", `REPLACE INTO serving (id, base_url, issuer) VALUES (1, ?, ?)`, serving.BaseURL, serving.Issuer)
}

// Serving returns what RecordServing last noted.
func (s *Store) Serving(ctx context.Context) (Serving, error) {
	return queryOne(ctx, s, "reading the server's address", func(v *Serving) []any { return []any{&v.BaseURL, &v.Issuer} }, `SELECT base_url, issuer FROM serving`)
}
