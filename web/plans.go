package web

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/store"
	"headroom/views"
)

func overviewPath(id int64) string {
	return views.Address{Base: views.PlanPath(id), Tab: views.Overview}.String()
}

// idParam reads a number from the path. Anything else is 0, which names nothing.
func idParam(c echo.Context, name string) int64 {
	id, _ := strconv.ParseInt(c.Param(name), 10, 64)
	return id
}

func (s *Server) plan(c echo.Context) (store.Plan, error) {
	return s.store.Plan(c.Request().Context(), idParam(c, "plan"))
}

// checkName trims the name of a plan, a person or the like, and refuses one that is blank, too long or not plain text.
func checkName(typed string) (string, error) {
	name := strings.TrimSpace(typed)
	if name == "" || utf8.RuneCountInString(name) > views.MaxNameLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", refuse(http.StatusUnprocessableEntity, fmt.Sprintf("A name is one line of 1 to %d characters.", views.MaxNameLength), "")
	}
	return name, nil
}

// shortened cuts text that we composed to fit where a name does.
func shortened(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

func listed(plans []store.Plan) []views.ListedPlan {
	rows := make([]views.ListedPlan, len(plans))
	for i, p := range plans {
		rows[i] = views.ListedPlan{ID: p.ID, Name: p.Name, Latest: views.Saved(p.Latest), DeletedAt: p.DeletedAt}
	}
	return rows
}

func (s *Server) listPlans(c echo.Context) error {
	plans, err := s.store.Plans(c.Request().Context())
	var deleted []store.Plan
	if err == nil && holds(user(c), store.Editor) {
		deleted, err = s.store.DeletedPlans(c.Request().Context())
	}
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.PlansPage(listed(plans), listed(deleted)))
}

// createFrom stores a book as a new plan under the form's name, and opens it.
func (s *Server) createFrom(c echo.Context, name string, book planner.Book, note string) error {
	name, err := checkName(name)
	if err != nil {
		return err
	}
	plan, err := s.runner.Plan(book)
	if err != nil {
		return err
	}
	id, err := s.store.CreatePlan(c.Request().Context(), name, plan, user(c).Name, note)
	if err != nil {
		return err
	}
	return s.redirect(c, overviewPath(id))
}

func emptyBook() planner.Book { return planner.NewBook(planner.Book{}.Table(planner.Hosts)) }

func (s *Server) createPlan(c echo.Context) error {
	return s.createFrom(c, c.FormValue("name"), emptyBook(), "Started empty")
}

func (s *Server) copyPlan(c echo.Context) error {
	w, err := s.whatIfIn(c)
	if err != nil {
		return err
	}
	return s.createFrom(c, c.FormValue("name"), w.baseline, fmt.Sprintf("Copied from revision %d of %s", w.revision, w.plan.Name))
}

func (s *Server) renamePlan(c echo.Context) error {
	name, err := checkName(c.FormValue("name"))
	if err == nil {
		err = s.store.RenamePlan(c.Request().Context(), idParam(c, "plan"), name)
	}
	return s.then(c, err, "/")
}

func (s *Server) deletePlan(c echo.Context) error {
	return s.then(c, s.store.DeletePlan(c.Request().Context(), idParam(c, "plan")), "/")
}

func (s *Server) undeletePlan(c echo.Context) error {
	return s.then(c, s.store.UndeletePlan(c.Request().Context(), idParam(c, "plan")), "/")
}

// then redirects to a path unless an action failed.
func (s *Server) then(c echo.Context, err error, path string) error {
	if err != nil {
		return err
	}
	return s.redirect(c, path)
}

// exportPlan sends a revision or a what-if as a zip, or one of its tables as CSV.
func (s *Server) exportPlan(c echo.Context) error {
	w, err := s.whatIfIn(c)
	if err != nil {
		return err
	}
	book, err := w.book()
	if err != nil {
		return err
	}
	if !c.QueryParams().Has("table") {
		return download(c, w.title(), ".zip", "application/zip", func(out io.Writer) error { return csvio.WriteZip(out, book) })
	}
	schema := planner.SchemaNamed(c.QueryParam("table"))
	if schema == nil {
		return echo.ErrNotFound
	}
	return download(c, schema.Name, ".csv", csvType, func(out io.Writer) error { return csvio.Write(out, book.Table(schema)) })
}
