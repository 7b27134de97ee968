package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

// grid loads the table that a request names, from a revision; 0 is the latest.
func (s *Server) grid(c echo.Context, revision int) (views.Grid, store.Plan, error) {
	w, err := s.whatIf(c.Request().Context(), idParam(c, "plan"), revision, nil)
	g := views.Grid{PlanHeader: header(c, w.plan, views.Edit), Book: w.baseline, Revision: w.revision, Schema: planner.Hosts}
	if name := c.QueryParam("table"); name != "" && err == nil {
		if g.Schema = planner.SchemaNamed(name); g.Schema == nil {
			err = echo.ErrNotFound
		}
	}
	g.Address.Params.Del("saved")
	return g, w.plan, err
}

func (s *Server) showGrid(c echo.Context) error {
	s.runner.Cancel(sessionSecret(c))
	return s.renderGrid(c, c.QueryParam("saved"), nil)
}

// renderGrid shows the latest revision. If that is the one just saved it says so, with the given warnings or else the plan's.
func (s *Server) renderGrid(c echo.Context, saved string, warnings planner.Problems) error {
	g, stored, err := s.grid(c, 0)
	if err != nil {
		return err
	}
	if saved == strconv.Itoa(g.Revision) {
		plan, err := s.runner.Plan(g.Book)
		if err != nil {
			return err
		}
		if g.Saved, g.Warnings = new(views.Saved(stored.Latest)), warnings; warnings == nil {
			g.Warnings = plan.Warnings
		}
	}
	return s.render(c, http.StatusOK, views.GridPage(g))
}

func formNumber(c echo.Context, name string) int {
	n, _ := strconv.Atoi(c.Request().PostFormValue(name))
	return n
}

// readEdit finds what differs between the form and the table that it was drawn from.
func readEdit(form url.Values, t *planner.Table) (planner.Edit, error) {
	edit, columns := planner.Edit{Schema: t.Schema}, form["column"]
	for i, name := range columns {
		if t.Column(name) == nil && t.Schema.Column(name) == nil || slices.Index(columns, name) != i {
			return edit, echo.ErrBadRequest
		}
	}
	// An input drops line breaks, so a cell that lost only those was not edited.
	asInput := strings.NewReplacer("\r", "", "\n", "")
	for _, number := range form["row"] {
		row, err := strconv.Atoi(number)
		if err != nil || row < 0 || row >= t.Len() {
			return edit, echo.ErrBadRequest
		}
		if slices.Contains(form["delete"], number) {
			edit.Deleted = append(edit.Deleted, row)
		}
		for i, name := range columns {
			field, saved := views.CellField(row, i), t.Says(row, name)
			if typed := csvio.Typed(t.ColumnAt(row, name), form.Get(field)); form.Has(field) && form.Get(field) != asInput.Replace(saved) && typed != saved {
				edit.Cells = append(edit.Cells, planner.CellEdit{Row: row, Column: name, Value: typed})
			}
		}
	}
	var added [][]string
	for n := range form[views.NewCellField(0)] {
		cells := make([]string, len(columns))
		for i, name := range columns {
			if typed := form[views.NewCellField(i)]; n < len(typed) {
				cells[i] = csvio.Typed(t.Schema.Column(name), typed[n])
			}
		}
		if strings.Join(cells, "") != "" {
			added = append(added, cells)
		}
	}
	edit.Added = planner.NewTable(t.Schema, columns, added...)
	if t.Schema == planner.Quotas && t.Len() == 0 && added != nil {
		// An empty table's columns are only suggestions. One that was left blank must not refuse its kind.
		edit.Added.Columns = slices.DeleteFunc(edit.Added.Columns, func(c *planner.Cells) bool {
			i := slices.Index(columns, c.Name)
			return t.Schema.Column(c.Name).Numeric() && !slices.ContainsFunc(added, func(row []string) bool { return row[i] != "" })
		})
	}
	return edit, nil
}

// editNote says in the history what a save did.
func editNote(edit planner.Edit, t *planner.Table) string {
	var parts []string
	for _, cell := range edit.Cells[:min(3, len(edit.Cells))] {
		parts = append(parts, fmt.Sprintf("%s %s = %s", t.RowLabel(cell.Row), cell.Column, cell.Value))
	}
	if more := len(edit.Cells) - 3; more > 0 {
		parts = append(parts, report.Count(more, "more cell"))
	}
	if edit.Added.Len() > 0 {
		parts = append(parts, report.Count(edit.Added.Len(), "row")+" added")
	}
	if len(edit.Deleted) > 0 {
		parts = append(parts, report.Count(len(edit.Deleted), "row")+" deleted")
	}
	return shortened("Edited "+edit.Schema.Name+": "+strings.Join(parts, ", "), maxNoteLength)
}

// alsoChanged names the other tables that an edit of one has had to change, as deleting a host does its events.
func alsoChanged(before, after planner.Book, edited *planner.Schema) string {
	var names []string
	for _, t := range after.Tables() {
		if t.Schema != edited && t.Digest() != before.Table(t.Schema).Digest() {
			names = append(names, t.Schema.Name)
		}
	}
	if names == nil {
		return ""
	}
	return "; this also changed " + strings.Join(names, ", ")
}

func (s *Server) saveGrid(c echo.Context) error {
	ctx := c.Request().Context()
	g, stored, err := s.grid(c, max(1, formNumber(c, "revision")))
	if err != nil {
		return err
	}
	if c.Request().PostForm.Has("pasted") {
		return s.pasteRows(c, g.Book)
	} else if c.Request().PostForm.Has("fill") {
		return s.fillColumn(c, g.Book)
	}
	seen := g.Book.Table(g.Schema)
	if g.Typed, err = readEdit(c.Request().PostForm, seen); err != nil || g.Typed.Empty() {
		return s.then(c, err, g.Address.String())
	}
	book, parent := g.Book.Edit(g.Typed), g.Revision
	note := editNote(g.Typed, seen) + alsoChanged(g.Book, book, g.Schema)
	if onto := formNumber(c, "onto"); onto > 0 {
		theirs, err := s.store.Book(ctx, stored.ID, onto)
		if err != nil {
			return err
		}
		if rebased, clashes := g.Typed.Rebase(seen, theirs.Table(g.Schema)); (&views.Conflict{Clashes: clashes}).Mergeable() {
			book, parent = theirs.Edit(rebased), onto
		}
	}
	if c.FormValue("fork") != "" {
		err = s.createFrom(c, shortened(fmt.Sprintf("%s (%s's edit)", stored.Name, user(c).Name), views.MaxNameLength), book, note)
	} else {
		err = s.saveFromGrid(c, g, parent, book, note)
	}
	if conflict, ok := errors.AsType[store.Conflict](err); ok {
		theirs, err := s.store.Book(ctx, stored.ID, conflict.Latest.Number)
		if err != nil {
			return err
		}
		g.Conflict = &views.Conflict{Latest: views.Saved(conflict.Latest)}
		_, g.Conflict.Clashes = g.Typed.Rebase(seen, theirs.Table(g.Schema))
		return s.render(c, http.StatusConflict, views.GridPage(g))
	}
	return s.refuseGrid(c, g, err)
}

// saveFromGrid checks and stores a book, and goes back to the grid.
func (s *Server) saveFromGrid(c echo.Context, g views.Grid, parent int, book planner.Book, note string) error {
	stored := renumbered(book)
	check := func() error {
		_, err := s.runner.Plan(stored) // which the next page and the next replay will ask for
		if err != nil {
			_, asNumbered := book.Plan()
			err = cmp.Or(asNumbered, err)
		}
		return err
	}
	number, err := s.store.SaveIfValid(c.Request().Context(), idParam(c, "plan"), parent, stored, check, user(c).Name, note)
	back := g.Address.With("saved", strconv.Itoa(number))
	if len(back.Changes) == 0 {
		back.Revision = 0
	}
	return s.then(c, err, back.String())
}

// renumbered numbers an edit's rows as they will be stored, and no longer as the editor saw them.
func renumbered(book planner.Book) planner.Book {
	for _, t := range book.Tables() {
		if t.Origin.Lines != nil {
			book = book.With(&planner.Table{Schema: t.Schema, Columns: t.Columns})
		}
	}
	return book
}

// refuseGrid shows the grid again, as it was typed, if the error is a list of problems or may pass.
func (s *Server) refuseGrid(c echo.Context, g views.Grid, err error) error {
	if g.Problems = problemsIn(err); g.Problems != nil {
		return s.render(c, http.StatusUnprocessableEntity, views.GridPage(g))
	}
	if errors.Is(err, store.ErrDisk) || errors.Is(err, store.ErrLocked) {
		r := s.noteFailure(err, c)
		g.Problems = planner.Problems{{Message: r.Error()}}
		return s.render(c, r.status, views.GridPage(g))
	}
	return err
}
