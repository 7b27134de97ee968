package slurm_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/planner/importer/importtest"
	"headroom/planner/seeded"
	"headroom/sim"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func filesOf(texts ...string) []csvio.File { return importtest.Files("%d.txt", texts...) }

func tryImport(answers importer.Answers, texts ...string) (*importer.Imported, error) {
	return importer.FormatNamed("slurm").Import(planner.Book{}, filesOf(texts...), importer.Options{Answers: answers})
}

// outcome is an import and its replay.
type outcome struct {
	importtest.Outcome
	*sim.Result
}

func runWith(t importtest.Failer, answers importer.Answers, texts ...string) outcome {
	t.Helper()
	imported, err := tryImport(answers, texts...)
	return replayed(t, imported, err)
}

// again imports into the outcome's plan, which remembers its sources.
func (o outcome) again(texts ...string) outcome {
	o.T.Helper()
	imported, err := importer.FormatNamed("slurm").Import(o.book(), filesOf(texts...), importer.Options{Answers: asRun, Again: importer.Again{Sources: o.Imported.Sources}})
	return replayed(o.T, imported, err)
}

func replayed(t importtest.Failer, imported *importer.Imported, err error) outcome {
	t.Helper()
	o := importtest.Succeeded(t, imported, err)
	result, err := sim.Replay(context.Background(), imported.Plan, sim.Options{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return outcome{o, result}
}

var asRun = importer.Answers{"jobs": "as-run"}

func run(t importtest.Failer, texts ...string) outcome {
	t.Helper()
	return runWith(t, asRun, texts...)
}

func (o outcome) book() planner.Book { return o.Imported.Plan.Book }

func (o outcome) workload(name string) sim.WorkloadResult {
	o.T.Helper()
	i := slices.IndexFunc(o.Workloads, func(w sim.WorkloadResult) bool { return w.Name == name })
	if i < 0 {
		o.T.Fatalf("there is no workload %s", name)
	}
	return o.Workloads[i]
}

// ran checks a workload's start and finish, in seconds.
func (o outcome) ran(name string, start, finish float64) {
	o.T.Helper()
	near := func(got *float64, want float64) bool { return got != nil && *got > want-1e-3 && *got < want+1e-3 }
	if w := o.workload(name); w.FirstStart == nil || w.Finish == nil {
		o.T.Errorf("%s did not finish: %+v", name, w)
	} else if !near(w.FirstStart, start) || !near(w.Finish, finish) {
		o.T.Errorf("%s ran from %v to %v, not from %v to %v", name, *w.FirstStart, *w.Finish, start, finish)
	}
}

func (o outcome) stands() {
	o.T.Helper()
	if o.evictsNothing(); !o.Summary.OK {
		o.T.Errorf("it does not replay as it stands: %+v", o.Summary)
	}
}

func (o outcome) evictsNothing() {
	o.T.Helper()
	if o.Summary.Evictions > 0 {
		o.T.Errorf("there are %d evictions", o.Summary.Evictions)
	}
}

const (
	twoNodes  = "NODELIST|PARTITION|CPUS|MEMORY|GRES|STATE\nn[1-2]|main*|8|16000|(null)|idle\n"
	jobHeader = "JobID|Account|Partition|QOS|State|Submit|Start|End|NodeList|AllocTRES\n"
)

// sacct writes out times such as @01:30 as that time of one day.
func sacct(lines ...string) string {
	parts := strings.Split(strings.Join(lines, "\n")+"\n", "@")
	for i := 1; i < len(parts); i++ {
		parts[i] = "2025-03-01T" + parts[i][:5] + ":00" + parts[i][5:]
	}
	return strings.Join(parts, "")
}

// after replays a what-if.
func (o outcome) after(texts ...string) outcome {
	o.T.Helper()
	changes, err := planner.ParseChanges(texts)
	if err != nil {
		o.T.Fatalf("%v", err)
	}
	plan, err := o.book().WhatIf(changes)
	return replayed(o.T, &importer.Imported{Plan: plan}, err)
}
