package main

import (
	"context"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim"
	"headroom/sim/report"
)

func writeTables(ctx context.Context, dir string, tables []*report.Table) error {
	files := make([]output, len(tables))
	for i, t := range tables {
		files[i] = output{filepath.Join(dir, resultFileName(t)), t.WriteCSV}
	}
	return writeFiles(ctx, files...)
}

func resultFileName(t *report.Table) string { return t.Name + ".csv" }

// checkResultFolder refuses a folder in which results would overwrite anything but earlier results,
// or stand beside a plan's tables, some of which have the same names.
func checkResultFolder(ctx context.Context, dir string) error {
	paths, err := csvFiles(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return usageError{err}
	}
	tables, err := sampleTables(ctx)
	if err != nil {
		return err
	}
	for _, path := range paths {
		// Some file systems take Hosts.csv for hosts.csv.
		i := slices.IndexFunc(tables, func(t *report.Table) bool { return strings.EqualFold(resultFileName(t), filepath.Base(path)) })
		if i >= 0 && !hasHeaderOf(path, tables[i]) || i < 0 && csvio.SchemaOf(path) != nil {
			return usagef("%s is not a table of an earlier result, and writing results there could destroy it; choose another folder", path)
		}
	}
	return nil
}

// sampleTables is the result of one idle host. It shows the tables' names and columns without a
// long replay that would end in a refusal.
func sampleTables(ctx context.Context) ([]*report.Table, error) {
	header := []string{"name", planner.CPU.Column(), planner.Memory.Column()}
	plan, err := planner.NewBook(planner.NewTable(planner.Hosts, header, []string{"sample", "1000", "1024"})).Plan()
	if err != nil {
		return nil, err
	}
	result, err := sim.Replay(ctx, plan, sim.Options{Detail: true})
	if err != nil {
		return nil, err
	}
	return report.New(result).Tables(), nil
}

func hasHeaderOf(path string, t *report.Table) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	header, err := csv.NewReader(file).Read()
	return err == nil && slices.EqualFunc(header, t.Columns, func(cell string, c report.Column) bool { return cell == c.Key })
}
