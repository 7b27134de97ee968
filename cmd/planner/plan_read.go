package main

import (
	"os"
	"path/filepath"
	"slices"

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
