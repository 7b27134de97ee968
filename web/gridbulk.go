package web

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

// fillColumn sets one column in every row that the grid's filter finds, unless that table has changed since the editor saw it.
func (s *Server) fillColumn(c echo.Context, seen planner.Book) error {
	g, stored, err := s.grid(c, 0)
	if err != nil {
		return err
	}
	t, column := g.Book.Table(g.Schema), c.FormValue("fill")
	if t.Column(column) == nil && t.Schema.Column(column) == nil {
		return echo.ErrBadRequest
	}
	g.Filled = views.Fill{Column: column, Value: c.FormValue("value")}
	edit := planner.Edit{Schema: g.Schema}
	for _, row := range g.Found() {
		if typed := csvio.Typed(t.ColumnAt(row, column), g.Filled.Value); typed != t.Says(row, column) {
			edit.Cells = append(edit.Cells, planner.CellEdit{Row: row, Column: column, Value: typed})
		}
	}
	if seen.Table(g.Schema).Digest() != t.Digest() {
		err = store.Conflict{Latest: stored.Latest}
	} else if edit.Empty() {
		return s.redirect(c, g.Address.String())
	} else {
		book := g.Book.Edit(edit)
		note := fmt.Sprintf("Edited %s: %s = %s in %s", g.Schema.Name, column, edit.Cells[0].Value, report.Count(len(edit.Cells), "row"))
		err = s.saveFromGrid(c, g, g.Revision, book, shortened(note, maxNoteLength)+alsoChanged(g.Book, book, g.Schema))
	}
	return s.refuseBulk(c, g, err, "set the column")
}

// refuseBulk is refuseGrid for a change to many rows, which cannot be merged with another's save.
func (s *Server) refuseBulk(c echo.Context, g views.Grid, err error, redo string) error {
	if conflict, ok := errors.AsType[store.Conflict](err); ok {
		g.Problems = planner.Problems{{Message: conflict.Error() + "; look over the table, then " + redo + " again"}}
		return s.render(c, http.StatusConflict, views.GridPage(g))
	}
	return s.refuseGrid(c, g, err)
}

// pasteRows merges rows by name into the latest revision, unless that table has changed since the paster saw it.
func (s *Server) pasteRows(c echo.Context, seen planner.Book) error {
	g, stored, err := s.grid(c, 0)
	if err != nil {
		return err
	}
	g.Pasted, g.Units = c.FormValue("pasted"), chosenUnits(c)
	imported, err := importer.Paste(g.Book, g.Schema, g.Pasted, c.Request().PostForm["column"], g.Units)
	if seen.Table(g.Schema).Digest() != g.Book.Table(g.Schema).Digest() {
		err = store.Conflict{Latest: stored.Latest}
	}
	if err == nil {
		note := "Pasted rows into " + g.Schema.Name + alsoChanged(g.Book, imported.Plan.Book, g.Schema)
		if _, err = s.store.Save(c.Request().Context(), stored.ID, g.Revision, imported.Plan, user(c).Name, note); err == nil {
			return s.renderGrid(c, strconv.Itoa(g.Revision+1), imported.Warnings)
		}
	}
	return s.refuseBulk(c, g, err, "add your rows")
}
