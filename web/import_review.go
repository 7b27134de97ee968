package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

// trial is an upload that has been read, and not saved.
type trial struct {
	upload
	*importer.Imported
	problems planner.Problems

	plan     int64 // 0 for a new one
	revision int
	base     planner.Book
}

// answersIn reads what the import form says of sheets and of earlier imports.
func answersIn(c echo.Context) (importer.Mappings, importer.Again) {
	form := c.Request().PostForm
	sides := fieldsUnder(views.ClashField, form)
	mappings := importer.Mappings{
		Sheets: fieldsUnder(views.SheetField, form), Columns: fieldsUnder(views.ColumnField, form), Values: fieldsUnder(views.ValueField, form),
		Decimal: form.Get("decimal"), Dates: form.Get("dates"),
	}
	return mappings, importer.Again{Source: shortened(form.Get("source"), views.MaxNameLength), Prefer: func(e planner.OwnEdit) planner.Side {
		switch side := planner.Side(cmp.Or(sides[views.ClashKey(e)], form.Get("clashes"))); side {
		case planner.MySide, planner.SourceSide:
			return side
		}
		return ""
	}}
}

// try reads an upload for a new plan or, given an id, onto a revision, where 0 is the latest.
func (s *Server) try(ctx context.Context, u upload, id int64, parent int) (*trial, error) {
	t := &trial{upload: u, plan: id}
	if id != 0 {
		w, err := s.whatIf(ctx, id, parent, nil)
		if err != nil {
			return nil, err
		}
		t.base, t.revision = w.baseline, w.revision
	}
	var err, recallErr error
	if !u.typed {
		if t.options.Sources, err = s.sources(ctx, id, t.revision); err != nil {
			return nil, err
		}
		t.options.Recall = func(signature string) *csvio.Layout {
			layout, err := s.store.Layout(ctx, signature)
			recallErr = cmp.Or(recallErr, err)
			return layout
		}
	}
	t.Imported, err = t.into(t.base)
	if t.problems = problemsIn(err); t.problems != nil {
		err = nil
	}
	return t, cmp.Or(recallErr, err)
}

func (s *Server) sources(ctx context.Context, id int64, revision int) (importer.Sources, error) {
	pack, err := s.store.Sources(ctx, id, revision)
	if err != nil {
		return nil, err
	}
	return importer.UnpackSources(pack)
}

// provenanceOf gives a revision's sources to another that has its tables.
func (s *Server) provenanceOf(ctx context.Context, w whatIf) (store.Provenance, error) {
	pack, err := s.store.Sources(ctx, w.plan.ID, w.revision)
	return store.Provenance{Sources: pack}, err
}

// provenance is what to store with the trial's plan: nothing, if it is an edit.
func (t *trial) provenance() ([]store.Provenance, error) {
	if t.typed {
		return nil, nil
	}
	var pack bytes.Buffer
	err := t.Sources.Pack(&pack)
	return []store.Provenance{{Sources: pack.Bytes(), Layouts: importer.Layouts(t.Sheets)}}, err
}

// changes is nil for a new plan.
func (t *trial) changes() *report.ImportChanges {
	if t.plan == 0 || t.Plan == nil && t.Update.Edits == nil {
		return nil
	}
	changes := &report.ImportChanges{From: t.Update.From, Edits: t.Update.Edits, Amends: t.Update.Amends}
	if t.Plan != nil {
		changes.Differences = planner.Diff(t.base, t.Plan.Book)
	}
	return changes
}

func (t *trial) seal() string {
	if t.Plan == nil {
		return "none"
	}
	return fmt.Sprintf("%d-%x", t.revision, t.Plan.Book.Digest())
}

// needsReview reports whether the user has something to see or to answer before the import is saved.
func (t *trial) needsReview() bool {
	return t.plan != 0 && (t.Plan != nil || t.Update.Edits != nil) ||
		slices.ContainsFunc(t.Sheets, func(s *importer.Sheet) bool {
			return s.Columns != nil && (s.IsOwn() || s.Asks()) || s.Layout.Table == csvio.Skip
		})
}

func (t *trial) review() views.ImportReview {
	r := views.ImportReview{Imported: t.Imported, Problems: t.problems, Options: t.options, Changes: t.changes(), Seal: t.seal(), Clashes: t.form.Get("clashes")}
	r.Format = t.chosenFormat().Name
	r.Sources = slices.DeleteFunc(slices.Clone(t.options.Sources), func(s importer.Source) bool { return s.Format != r.Format }).Names()
	return r
}
