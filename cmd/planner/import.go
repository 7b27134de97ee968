package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

type importCommand struct {
	Format string     `arg:"" help:"${formats}"`
	Files  []string   `arg:"" optional:"" name:"file"`
	Output string     `short:"o" required:"" placeholder:"PLAN" help:"The folder, zip or workbook to write. If it holds a plan, the files are added to it."`
	Sheets sheetFlags `embed:"" group:"A spreadsheet with headers of its own:"`
	Again  againFlags `embed:"" group:"Importing again:"`
	Live   liveFlags  `embed:"" group:"Asking a server:"`
	Kube   kubeFlags  `embed:"" group:"Asking a server:"`

	Prometheus prometheusFlags `embed:"" group:"Asking Prometheus:"`
	kong.Plugins
}

func formatsHelp() string {
	return listFormats("; ", func(f *importer.Format) string { return f.Name + ": " + f.Title }) + "."
}

func listFormats(separator string, describe func(*importer.Format) string) string {
	var all []string
	for _, f := range importer.Formats {
		all = append(all, describe(f))
	}
	return strings.Join(all, separator)
}

func (c importCommand) Run(ctx context.Context) error {
	format := importer.FormatNamed(c.Format)
	if format == nil {
		return usagef("%q is not a format; there are %s", c.Format, listFormats(", ", func(f *importer.Format) string { return f.Name }))
	}
	options, err := c.Sheets.options()
	if err != nil {
		return err
	}
	var sources importer.Sources
	var base planner.Book
	var ofBase planner.Problems
	if planExists(c.Output) {
		opened, err := untilInterrupted(ctx, func() (*importer.Imported, error) { return openPlan(c.Output) })
		if err != nil {
			return err
		}
		base, ofBase = opened.Plan.Book, opened.FileWarnings()
		if sources, err = readSources(c.Output); err != nil {
			return err
		}
	}
	options.Answers, options.Again, options.Recall = answersIn(c.Plugins), c.Again.again(sources), sources.Recall
	progress := &progress{last: time.Now()}
	imported, err := untilInterrupted(ctx, func() (*importer.Imported, error) {
		if c.Kube != (kubeFlags{}) {
			cluster, err := c.fromCluster(ctx, progress)
			if err != nil {
				return nil, err
			}
			return cluster.Import(base, nil, options)
		}
		files, err := c.files(ctx, format, progress)
		if err != nil {
			return nil, err
		}
		return format.Try(base, files, options)
	})
	if progress.finish(); err != nil {
		if imported != nil {
			suggestFlags(imported.Sheets)
		}
		return err
	}
	if err := c.Again.checkSameCluster(imported.Update); err != nil {
		return err
	}
	// Once the files are rewritten, planner check can no longer tell what was left out of them.
	warnOfAll(slices.Concat(ofBase, imported.FileWarnings()))
	warn(imported.Plan.Warnings)
	for _, n := range imported.Notes {
		note("%s", n)
	}
	if len(base.Tables()) > 0 {
		c.Again.tell(base, imported)
	}
	if c.Again.DryRun {
		_, err := fmt.Println("Nothing was written.")
		return err
	}
	if csvio.IsWorkbookName(c.Output) && len(base.Tables()) > 0 && base.Digest() != imported.Plan.Book.Digest() {
		note("The sheets of tables that change are written afresh, with values in place of formulas and without titles or formatting.")
	}
	return savePlan(ctx, c.Output, imported.Plan, base, output{sourcesPath(c.Output), imported.Sources.Pack})
}
