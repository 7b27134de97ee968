package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim/report"
)

func isZipPath(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

func isOneFile(path string) bool { return isZipPath(path) || csvio.IsWorkbookName(path) }

func planExists(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return true
	}
	files, _ := tableFiles(path)
	return len(files) > 0
}

// checkVacant refuses to write a new plan over another. A blank path writes nothing.
func checkVacant(path string) error {
	if path != "" && planExists(path) {
		return usagef("%s already holds a plan; choose another place", path)
	}
	return nil
}

// writePlan writes the tables that differ from those that the folder, zip or workbook had, and leaves all else.
func writePlan(ctx context.Context, path string, book, before planner.Book, files ...output) error {
	changed := slices.DeleteFunc(slices.Clone(book.Tables()), func(t *planner.Table) bool {
		return before.Has(t.Schema) && before.Table(t.Schema).Digest() == t.Digest()
	})
	if isOneFile(path) {
		write, rewrite := csvio.WriteZip, csvio.RewriteZip
		if !isZipPath(path) {
			write, rewrite = csvio.WriteWorkbook, csvio.RewriteWorkbook
		}
		if len(changed) == 0 {
			return writeFiles(ctx, files...)
		}
		return writeFiles(ctx, append([]output{rewritten(path, func(w io.Writer, old csvio.File) error {
			if old.Data == nil {
				return write(w, book)
			}
			if !isZipPath(path) && csvio.LosesFormulas(old, changed) {
				if err := keepCopy(old); err != nil {
					return err
				}
			}
			return rewrite(w, old, changed)
		})}, files...)...)
	}
	existing, _ := tableFiles(path)
	var tables []output
	for _, t := range changed {
		name := filepath.Join(path, csvio.FileName(t.Schema))
		if i := slices.IndexFunc(existing, func(file string) bool { return csvio.SchemaOf(file) == t.Schema }); i >= 0 {
			name = existing[i]
		}
		tables = append(tables, rewritten(name, func(w io.Writer, old csvio.File) error { return csvio.Rewrite(w, t, old) }))
	}
	return writeFiles(ctx, append(tables, files...)...)
}

// keepCopy saves a workbook beside itself, under a name that is free.
func keepCopy(old csvio.File) error {
	extension := filepath.Ext(old.Name)
	for n := 1; ; n++ {
		path := fmt.Sprintf("%s.before-%d%s", strings.TrimSuffix(old.Name, extension), n, extension)
		err := writeDraft(path, old.Name, func(w io.Writer) error {
			_, err := w.Write(old.Data)
			return err
		})
		if err == nil {
			note("The workbook as it was, with its formulas, is kept in %s.", path)
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// rewritten is an output that is made from the file that it replaces, which has no data if it is new.
func rewritten(path string, write func(w io.Writer, old csvio.File) error) output {
	return output{path, func(w io.Writer) error {
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return write(w, csvio.File{Name: path, Data: data})
	}}
}

func savePlan(ctx context.Context, path string, plan *planner.Plan, before planner.Book, more ...output) error {
	if err := writePlan(ctx, path, plan.Book, before, more...); err != nil {
		return err
	}
	_, err := fmt.Printf("Wrote %s: %s, %s.\n", report.Printable(path), report.Count(plan.Hosts, "host"), report.Count(len(plan.Workloads), "workload"))
	return err
}
