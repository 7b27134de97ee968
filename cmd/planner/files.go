package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

// csvFiles lists the CSV files in a folder.
func csvFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && csvio.IsTableFile(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// tableFiles lists those that are named after a table.
func tableFiles(dir string) ([]string, error) {
	paths, err := csvFiles(dir)
	return slices.DeleteFunc(paths, func(path string) bool { return csvio.SchemaOf(path) == nil }), err
}

// readFiles reads files, and the CSV files of folders.
func readFiles(paths ...string) ([]csvio.File, error) {
	var files []csvio.File
	budget := int64(csvio.MaxUnpackedBytes)
	for len(paths) > 0 {
		path := paths[0]
		paths = paths[1:]
		info, err := os.Stat(path)
		if err != nil {
			return nil, usageError{err}
		}
		if info.IsDir() {
			inside, err := csvFiles(path)
			if err != nil {
				return nil, err
			}
			paths = append(inside, paths...)
			continue
		}
		if budget -= info.Size(); budget < 0 {
			return nil, usagef("%s takes the files past the limit of 1 GB", path)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, csvio.File{Name: path, Data: data})
	}
	return files, nil
}

func openPlan(path string) (*importer.Imported, error) {
	files, err := readFiles(path)
	if err != nil {
		return nil, err
	}
	return importer.Open(files)
}

func isZipPath(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

func planExists(path string) bool {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return true
	}
	files, _ := tableFiles(path)
	return len(files) > 0
}

// writePlan writes a zip, or the tables of a folder that differ from those it had.
func writePlan(path string, book, before planner.Book) error {
	if isZipPath(path) {
		return writeFiles(output{path, func(w io.Writer) error { return csvio.WriteZip(w, book) }})
	}
	existing, _ := tableFiles(path)
	var files []output
	for _, t := range book.Tables() {
		if before.Has(t.Schema) && before.Table(t.Schema).Digest() == t.Digest() {
			continue
		}
		name := filepath.Join(path, csvio.FileName(t.Schema))
		if i := slices.IndexFunc(existing, func(file string) bool { return csvio.SchemaOf(file) == t.Schema }); i >= 0 {
			name = existing[i]
		}
		files = append(files, output{name, func(w io.Writer) error { return csvio.Write(w, t) }})
	}
	return writeFiles(files...)
}

type output struct {
	path  string
	write func(io.Writer) error
}

// writeFiles writes every file beside its place before it moves any there, so that a failure such
// as a full disk leaves the old ones whole.
func writeFiles(files ...output) error {
	drafts := make([]string, len(files))
	for i, file := range files {
		if err := os.MkdirAll(filepath.Dir(file.path), 0o777); err != nil {
			return err
		}
		drafts[i] = filepath.Join(filepath.Dir(file.path), "."+filepath.Base(file.path)+".part")
		draft, err := os.Create(drafts[i])
		if err != nil {
			return err
		}
		defer func() { _ = os.Remove(drafts[i]) }() // it is gone already if all went well
		if err := errors.Join(file.write(draft), draft.Close()); err != nil {
			return err
		}
	}
	for i, file := range files {
		if err := os.Rename(drafts[i], file.path); err != nil {
			return err
		}
	}
	return nil
}
