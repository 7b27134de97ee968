package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim/report"
	"headroom/store"
	"headroom/views"
)

func (s *Server) showImport(c echo.Context) error {
	form := views.Import{Path: "/import"}
	if c.Param("plan") != "" {
		plan, err := s.plan(c)
		if err != nil {
			return err
		}
		form = views.Import{Path: views.PlanPath(plan.ID) + "/import", Into: plan.Name}
	}
	return s.render(c, http.StatusOK, views.ImportPage(form))
}

// upload is files to import, with the answers that go with them.
type upload struct {
	files   []csvio.File
	format  string // blank to tell from the files
	options importer.Options
	form    url.Values // holds the answers to every format's options
	typed   bool       // its files stand for rows that were typed, and are no source
}

func readUploads(headers []*multipart.FileHeader) ([]csvio.File, error) {
	var files []csvio.File
	for _, header := range headers {
		file, err := header.Open()
		if err != nil {
			return nil, err
		}
		data := make([]byte, header.Size)
		_, err = io.ReadFull(file, data)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		files = append(files, csvio.File{Name: header.Filename, Data: data})
	}
	return files, nil
}

func (u upload) chosenFormat() *importer.Format {
	if format := importer.FormatNamed(u.format); format != nil {
		return format
	}
	return importer.Detect(u.files)
}

func (u *upload) into(base planner.Book) (*importer.Imported, error) {
	if len(u.files) == 0 {
		return &importer.Imported{}, planner.Problems{{Message: "choose at least one file"}}
	}
	format := u.chosenFormat()
	u.format = format.Name
	u.options.Answers = fieldsUnder(views.OptionField(format, ""), u.form)
	return format.Try(base, u.files, u.options)
}

// fieldsUnder returns the fields whose names have a prefix, by the rest of their names.
func fieldsUnder(prefix string, form url.Values) map[string]string {
	fields := map[string]string{}
	for field, values := range form {
		if name, ok := strings.CutPrefix(field, prefix); ok {
			fields[name] = values[len(values)-1]
		}
	}
	return fields
}

func (u upload) note() string {
	var names []string
	for _, f := range u.files {
		names = append(names, f.Name)
	}
	return shortened(strings.ToValidUTF8("Imported "+strings.Join(names, ", "), "?"), maxNoteLength)
}

// importNew makes a plan of an upload.
func (s *Server) importNew(ctx context.Context, u upload, name, author string) (*trial, error) {
	t, err := s.try(ctx, u, 0, 0)
	if err != nil {
		return nil, err
	}
	return t, s.saveTrial(ctx, t, name, author)
}

// importInto adds an upload to a revision, where 0 is the latest.
func (s *Server) importInto(ctx context.Context, id int64, parent int, u upload, author string) (*trial, error) {
	if id == 0 {
		return nil, store.ErrNotFound
	}
	t, err := s.try(ctx, u, id, parent)
	if err != nil {
		return nil, err
	}
	return t, s.saveTrial(ctx, t, "", author)
}

// saveTrial stores a trial, which then has the id and number of its revision. For a new plan, a blank
// name is taken from the file, or else tells its size and date.
func (s *Server) saveTrial(ctx context.Context, t *trial, name, author string) error {
	if t.problems != nil {
		return t.problems
	}
	provenance, err := t.provenance()
	if err != nil {
		return err
	}
	if t.plan != 0 {
		t.revision, err = s.store.Save(ctx, t.plan, t.revision, t.Plan, author, t.note(), provenance...)
		return err
	}
	first := t.files[0].Name
	unnamed := shortened(strings.TrimSuffix(first, path.Ext(first)), views.MaxNameLength)
	if len(t.files) > 1 || csvio.SchemaOf(first) != nil {
		unnamed = fmt.Sprintf("%s, imported %s", report.Count(t.Plan.Hosts, "host"), s.store.Now().UTC().Format("2 Jan 2006"))
	}
	if name, err = checkName(cmp.Or(strings.TrimSpace(name), unnamed)); err != nil {
		return err
	}
	t.revision = 1
	t.plan, err = s.store.CreatePlan(ctx, name, t.Plan, author, t.note(), provenance...)
	return err
}

// chosenUnits reads the units that the user picked for ambiguous headers.
func chosenUnits(c echo.Context) csvio.Units {
	return fieldsUnder(views.UnitField, c.Request().PostForm)
}

// readUpload reads the import form.
func readUpload(c echo.Context) (u upload, err error) {
	u = upload{format: c.FormValue("format"), options: importer.Options{
		Table: planner.SchemaNamed(c.FormValue("table")), Units: chosenUnits(c), Replace: c.FormValue("mode") == "replace",
	}}
	u.form = c.Request().PostForm
	u.options.Mappings, u.options.Again = answersIn(c)
	if form := c.Request().MultipartForm; form != nil {
		u.files, err = readUploads(form.File["files"])
	}
	return u, err
}

func (s *Server) importFiles(c echo.Context) error {
	u, err := readUpload(c)
	if err != nil {
		return err
	}
	id := idParam(c, "plan")
	if id == 0 && c.Param("plan") != "" {
		return store.ErrNotFound
	}
	u.options.Propose = true
	t, err := s.try(c.Request().Context(), u, id, 0)
	if err != nil {
		return err
	}
	seen, previews := u.form.Get("reviewed"), u.form.Has("preview")
	if previews || seen != "" || t.needsReview() {
		if review := t.review(); previews || t.Plan == nil || seen != review.Seal {
			review.Moved = !previews && seen != ""
			return s.renderReview(c, review)
		}
	} else if t.problems != nil {
		return s.render(c, http.StatusUnprocessableEntity, views.ImportRefused(t.problems, u.options.Units))
	}
	err = s.saveTrial(c.Request().Context(), t, c.FormValue("name"), user(c).Name)
	if err != nil || seen != "" || len(t.Notes)+len(t.Warnings) == 0 {
		return s.then(c, err, overviewPath(t.plan))
	}
	c.Response().Header().Set("HX-Retarget", "#import")
	c.Response().Header().Set("HX-Reswap", "outerHTML")
	return s.render(c, http.StatusOK, views.Imported(t.Imported, views.Address{Base: views.PlanPath(t.plan)}))
}

func (s *Server) renderReview(c echo.Context, review views.ImportReview) error {
	if review.Plan == nil {
		return s.render(c, http.StatusUnprocessableEntity, views.ImportReviewed(review))
	}
	return s.render(c, http.StatusOK, views.ImportReviewed(review))
}

// problemsIn returns the problems that an error holds, or nil if it is of another kind.
func problemsIn(err error) planner.Problems {
	problems, _ := errors.AsType[planner.Problems](err)
	return problems
}
