package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/sim/report"
	"headroom/sim/runner"
	"headroom/store"
	"headroom/views"
)

// whatIf is a revision of a stored plan, and changes to it that are yet to be checked.
type whatIf struct {
	plan     store.Plan
	revision int
	baseline planner.Book
	changes  []string
}

const (
	maxChanges    = views.MaxChanges
	maxNoteLength = 300
)

// whatIf loads a revision; 0 is the latest.
func (s *Server) whatIf(ctx context.Context, id int64, revision int, changes []string) (whatIf, error) {
	plan, err := s.store.Plan(ctx, id)
	if err != nil {
		return whatIf{}, err
	}
	w := whatIf{plan: plan, revision: cmp.Or(revision, plan.Latest.Number), changes: changes}
	w.baseline, err = s.store.Book(ctx, id, w.revision)
	return w, err
}

// addressOf splits a query into its what-if and the page's own parameters.
func addressOf(base string, tab views.Tab, query url.Values) views.Address {
	a := views.Address{Base: base, Tab: tab, Changes: query["set"], Params: maps.Clone(query)}
	if typed := query.Get("rev"); typed != "" {
		if a.Revision, _ = strconv.Atoi(typed); a.Revision < 1 {
			a.Revision = -1 // names none, rather than the latest
		}
	}
	a.Params.Del("set")
	a.Params.Del("rev")
	return a
}

// whatIfIn loads the what-if that a request's address holds.
func (s *Server) whatIfIn(c echo.Context) (whatIf, error) {
	a := addressOf("", "", c.QueryParams())
	return s.whatIf(c.Request().Context(), idParam(c, "plan"), a.Revision, a.Changes)
}

// header is the top of one of the plan's pages.
func header(c echo.Context, plan store.Plan, tab views.Tab) views.PlanHeader {
	return views.PlanHeader{Name: plan.Name, Latest: plan.Latest.Number, Address: addressOf(views.PlanPath(plan.ID), tab, c.QueryParams())}
}

func (w whatIf) parsed() ([]planner.Change, error) {
	if len(w.changes) > maxChanges {
		return nil, planner.Problems{{Message: fmt.Sprintf("a what-if holds at most %d changes; apply some as a revision", maxChanges)}}
	}
	return planner.ParseChanges(w.changes)
}

// book makes the changes. The error is a planner.Problems.
func (w whatIf) book() (planner.Book, error) {
	changes, err := w.parsed()
	if err != nil {
		return planner.Book{}, err
	}
	return w.baseline.Apply(changes)
}

// job is the what-if's replay. The runner makes the changes, so that only a replay that it admits pays for them.
func (w whatIf) job() (runner.Job, error) {
	changes, err := w.parsed()
	return runner.Job{Book: w.baseline, Changes: changes}, err
}

// steps puts the changes into words. Where some cannot be read, each stands as it was written.
func (w whatIf) steps() []report.Step {
	if len(w.changes) == 0 {
		return nil
	}
	if changes, err := w.parsed(); err == nil {
		return report.Steps(changes, w.baseline.Start())
	}
	steps := make([]report.Step, len(w.changes))
	for i, text := range w.changes {
		steps[i] = report.Step{Words: text, First: i, End: i + 1}
	}
	return steps
}

func (w whatIf) words() string {
	var words []string
	for _, step := range w.steps() {
		words = append(words, step.Words)
	}
	return shortened(strings.Join(words, "; "), maxNoteLength)
}

// title names the what-if in a file name.
func (w whatIf) title() string {
	if len(w.changes) > 0 {
		return fmt.Sprintf("%s r%d what-if", w.plan.Name, w.revision)
	}
	return fmt.Sprintf("%s r%d", w.plan.Name, w.revision)
}

// checked makes the changes and checks the plan that they give.
func (s *Server) checked(w whatIf) (*planner.Plan, error) {
	book, err := w.book()
	if err != nil {
		return nil, err
	}
	return s.runner.Plan(book)
}

// apply saves a what-if as the next revision, and returns its number.
func (s *Server) apply(ctx context.Context, w whatIf, author string) (int, error) {
	if len(w.changes) == 0 {
		return 0, refuse(http.StatusUnprocessableEntity, "There are no changes to apply.", "")
	}
	plan, err := s.checked(w)
	if err != nil {
		return 0, err
	}
	return s.store.Save(ctx, w.plan.ID, w.revision, plan, author, w.words())
}

// name keeps a what-if under a name.
func (s *Server) name(ctx context.Context, w whatIf, name, author string) (store.WhatIf, error) {
	name, err := checkName(name)
	if err == nil {
		_, err = s.checked(w)
	}
	if err != nil {
		return store.WhatIf{}, err
	}
	return s.store.NameWhatIf(ctx, store.WhatIf{PlanID: w.plan.ID, Revision: w.revision, Changes: w.changes, Name: name, Author: author})
}

func (s *Server) applyWhatIf(c echo.Context) error {
	w, err := s.whatIfIn(c)
	if err == nil {
		_, err = s.apply(c.Request().Context(), w, user(c).Name)
	}
	if errors.As(err, &store.Conflict{}) {
		return s.redirect(c, header(c, w.plan, views.Overview).Address.With("unapplied", "yes").String())
	}
	return s.then(c, err, overviewPath(w.plan.ID))
}

func (s *Server) nameWhatIf(c echo.Context) error {
	w, err := s.whatIfIn(c)
	if err == nil {
		_, err = s.name(c.Request().Context(), w, c.FormValue("name"), user(c).Name)
	}
	return s.then(c, err, header(c, w.plan, views.Compare).Address.String())
}

func (s *Server) forgetWhatIf(c echo.Context) error {
	plan, err := s.plan(c)
	if err == nil {
		err = s.store.DeleteWhatIf(c.Request().Context(), plan.ID, idParam(c, "id"))
	}
	return s.then(c, err, header(c, plan, views.Compare).Address.String())
}
