package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"headroom/planner"
	"headroom/planner/importer"
	"headroom/sim/report"
)

type againFlags struct {
	Source  string `placeholder:"NAME" help:"The source that the files come from, or new. By default it is told from their rows."`
	Clashes string `enum:",mine,source" default:"" placeholder:"mine|source" help:"Who wins where both you and the source changed something. By default your cells stay, and rows that have gone from the source go."`
	DryRun  bool   `help:"List every change, and write nothing."`
}

func (f againFlags) again(sources importer.Sources) importer.Again {
	return importer.Again{Sources: sources, Source: f.Source, Prefer: func(planner.OwnEdit) planner.Side { return planner.Side(f.Clashes) }}
}

// sourcesPath is the hidden file that holds what a plan's sources gave: in its folder, or beside its file.
func sourcesPath(plan string) string {
	if isOneFile(plan) {
		return filepath.Join(filepath.Dir(plan), "."+filepath.Base(plan)+".sources")
	}
	return filepath.Join(plan, ".sources")
}

func readSources(plan string) (importer.Sources, error) {
	data, err := os.ReadFile(sourcesPath(plan))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sources, err := importer.UnpackSources(data)
	if err != nil {
		return nil, usagef("%s is damaged (%v); delete it to import as if for the first time, which overwrites your edits", sourcesPath(plan), err)
	}
	return sources, nil
}

// checkSameCluster stands in for the page's review, as a plan on disk has no revision to go back to.
func (f againFlags) checkSameCluster(update importer.Update) error {
	if update.Displaced == "" || f.Source != "" || f.DryRun {
		return nil
	}
	return usagef("this would replace all that came from %[1]q, which has hosts of the same names but in other pools. "+
		"If it is another cluster, give it a plan of its own. If it is the same, give the --pool that it had, or --source %[1]q to move it", update.Displaced)
}

// tell says what an import does to a plan. Clashes and rows that go are always listed in full, as
// nothing else keeps them.
func (f againFlags) tell(base planner.Book, imported *importer.Imported) {
	changes := report.ImportChanges{From: imported.Update.From, Edits: imported.Update.Edits, Amends: imported.Update.Amends, Differences: planner.Diff(base, imported.Plan.Book)}
	note("%s", changes.Summary())
	const shown = 20
	lesser, clashes := 0, changes.Clashes()
	list := func(line string, always bool) {
		if !always {
			lesser++
		}
		if always || f.DryRun || lesser <= shown {
			note("  %s", line)
		}
	}
	for _, d := range changes.Differences {
		// Without a last import, a cell that is overwritten may be an edit.
		list(report.DifferenceLine(d), !changes.Amends && (d.Change == planner.RowRemoved || d.Before != "" && changes.From == nil))
	}
	for _, e := range slices.Concat(changes.Kept(), clashes) {
		list(report.EditLine(e), e.Clash)
	}
	if lesser > shown && !f.DryRun {
		note("  and %s more; --dry-run lists them all beforehand", planner.Grouped(int64(lesser-shown)))
	}
	if len(clashes) > 0 && f.Clashes == "" {
		note("--clashes mine or --clashes source settles every clash one way.")
	}
}
