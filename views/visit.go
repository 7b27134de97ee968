// Package views draws the pages: templ components and chart options, from typed values. It does no I/O.
package views

import (
	"context"
	"fmt"
	"time"

	"headroom/static"
)

// Visit is who is looking, and where the site is mounted.
type Visit struct {
	Prefix  string // of every path; blank at the root
	User    string // blank for someone who is not signed in
	CanEdit bool
	IsAdmin bool
	CSRF    string
	Theme   string // light or dark; blank follows the system
}

type visitKey struct{}

// WithVisit gives the components rendered under the context their visit.
func WithVisit(ctx context.Context, v Visit) context.Context {
	return context.WithValue(ctx, visitKey{}, v)
}

func visit(ctx context.Context) Visit {
	v, _ := ctx.Value(visitKey{}).(Visit)
	return v
}

// at puts the site's prefix before a path.
func at(ctx context.Context, path string) string { return visit(ctx).Prefix + path }

func asset(ctx context.Context, name string) string { return at(ctx, static.Path(name)) }

// PlanPath is the root of a plan's pages.
func PlanPath(id int64) string { return fmt.Sprintf("/plans/%d", id) }

func stamp(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }
