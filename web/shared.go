package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/lever"
	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

// The readers of one link may between them use this much replay time at once, and this much an hour.
const (
	linkAllowance        = 2 * time.Minute
	linkAllowancePerHour = 6 * time.Minute
)

var (
	errLinkGone  = refuse(http.StatusNotFound, "This link does not lead anywhere.", "It may have expired or been revoked. Ask whoever sent it for another.")
	errNotALever = refuse(http.StatusForbidden, "A shared link can only move its numeric levers, within their range.", "Put the lever back, or open the link again.")
)

// showShared serves a tab to the reader of a link. The secret is checked first, on every request.
// The link's own address is its answer's or its comparison's or, without either, the overview's.
// What the link pins is the reader's baseline, and the address holds only their own lever moves.
func (s *Server) showShared(tab views.Tab) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := c.Request().Context()
		link, err := s.store.OpenLink(ctx, c.Param("secret"))
		if errors.Is(err, store.ErrNotFound) {
			return errLinkGone
		} else if err != nil {
			return err
		}
		tab := tab
		if tab == views.Answer && openingOf(link) == "" {
			tab = views.Overview
		}
		if html, ok := s.sharedPages.Get(sharedPageOf(c, &link.Headline)); ok {
			return c.HTMLBlob(http.StatusOK, html)
		}
		a := addressOf(sharedPath(c.Param("secret")), tab, c.QueryParams())
		a.Revision = 0
		if tab == views.Answer && link.Sides != nil {
			return s.showSharedComparison(c, link, a)
		} else if tab == views.Answer {
			return s.showSharedAnswer(c, link, a)
		}
		pinned, err := s.pinned(ctx, link, len(link.Sides)-1)
		if err != nil {
			return err
		}
		allowance, _ := s.allowances.LoadOrStore(link.ID, runner.NewAllowance(linkAllowance, linkAllowancePerHour))
		b := &bench{
			whatIf: whatIf{plan: store.Plan{Name: link.Name}, revision: link.Revision, baseline: pinned.book, changes: a.Changes},
			asker:  readerOf(c, link), allowance: allowance.(*runner.Allowance),
			view: views.Bench{
				PlanHeader: views.PlanHeader{Name: link.Name, Address: a, Opening: openingOf(link)},
				Shared:     &views.Shared{CreatedAt: link.CreatedAt, ExpiresAt: link.ExpiresAt, Steps: pinned.steps},
			},
		}
		if err := s.checkMoves(b.whatIf); err != nil {
			return err
		}
		if len(link.Changes) > 0 {
			b.against = &pinned.unchanged
		}
		b.pinnedHeadline = &link.Headline
		return s.serveBench(c, b)
	}
}

// openingOf is the page that a link opens on; blank for one that has only the tabs of results.
func openingOf(link store.Link) views.Tab {
	if link.Sides != nil {
		return views.Compare
	} else if link.Question != 0 {
		return views.Answer
	}
	return ""
}

func readerOf(c echo.Context, link store.Link) string {
	return fmt.Sprint("link ", link.ID, " ", c.RealIP())
}

// pinnedWhatIf is what a link shows, without the plan's extra columns.
type pinnedWhatIf struct {
	book, unchanged planner.Book
	steps           []string
}

const pinnedKept = 16

// pinnedSide names one side of a link's comparison or, at -1, the what-if of a link without one.
type pinnedSide struct {
	link int64
	side int
}

// pinned makes a link's changes once, however many read it.
func (s *Server) pinned(ctx context.Context, link store.Link, side int) (pinnedWhatIf, error) {
	key := pinnedSide{link.ID, side}
	if side >= 0 {
		link.Revision, link.Changes = link.Sides[side].Revision, link.Sides[side].Changes
	}
	load := sync.OnceValues(func() (pinnedWhatIf, error) {
		w, err := s.whatIf(context.WithoutCancel(ctx), link.PlanID, link.Revision, link.Changes)
		if err != nil {
			return pinnedWhatIf{}, err
		}
		book, err := w.book()
		if err != nil {
			return pinnedWhatIf{}, fmt.Errorf("a link's changes no longer apply: %v", err) //nolint:errorlint // its problems could quote private cells
		}
		return pinnedWhatIf{book.Declared(), w.baseline.Declared(), publicSteps(w)}, nil
	})
	if earlier, ok, _ := s.pinnedLinks.PeekOrAdd(key, load); ok {
		load = earlier
	}
	pinned, err := load()
	if err != nil {
		s.pinnedLinks.Remove(key)
	}
	return pinned, err
}

// checkMoves allows a reader one move of each numeric lever, and no other change.
func (s *Server) checkMoves(w whatIf) error {
	if len(w.changes) == 0 {
		return nil
	}
	plan, err := s.runner.Plan(w.baseline)
	if err != nil {
		return err
	}
	var unmoved []lever.Lever
	for _, group := range lever.For(plan, plan, nil) {
		unmoved = append(unmoved, group.Levers...)
	}
	for _, change := range w.changes {
		i := slices.IndexFunc(unmoved, func(l lever.Lever) bool { return l.Admits(change) })
		if i < 0 {
			return errNotALever
		}
		unmoved = slices.Delete(unmoved, i, i+1)
	}
	return nil
}

func numericLevers(groups []lever.Group) []lever.Group {
	return slices.DeleteFunc(groups, func(g lever.Group) bool { return g.Levers[0].Choices != nil })
}

// publicSteps puts a link's changes into words that give away nothing of the plan's extra columns.
func publicSteps(w whatIf) []string {
	changes, _ := w.parsed() // they have been applied already
	var public []planner.Change
	for _, change := range changes {
		if change, ok := change.Public(w.baseline); ok {
			public = append(public, change)
		}
	}
	var words []string
	for _, step := range report.Steps(public, w.baseline.Start()) {
		words = append(words, step.Words)
	}
	return words
}

// disagreements lists the figures that a link was made with and that a replay no longer gives.
func disagreements(was *store.Headline, r *report.Report) []string {
	var lines []string
	figures := r.Figures()
	for _, old := range was.Figures {
		i := slices.IndexFunc(figures, func(f report.Figure) bool { return f.Key == old.Key })
		if i >= 0 && !figures[i].Same(old.Value) {
			lines = append(lines, fmt.Sprintf("%s: %s when shared, %s now.", old.Title, old.Text, figures[i].Text()))
		}
	}
	if lines != nil {
		lines = append(lines, fmt.Sprintf("Engine %d said: %s", was.Engine, was.Verdict))
	}
	return lines
}
