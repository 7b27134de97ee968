package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"headroom/planner"
	"headroom/planner/importer"
	"headroom/sim"
	"headroom/sim/report"
)

// planArgs is a plan and the what-if to make of it.
type planArgs struct {
	Plan string     `arg:"" help:"A folder or zip of CSV files, or a workbook."`
	Set  changeList `placeholder:"CHANGE" help:"A what-if change, such as pools/games/cpu_ratio=1.5. Repeat it for more."`
}

// changeList collects each --set. Unlike a plain list it takes a value that begins with a hyphen, as -hosts/old does.
type changeList []string

func (l *changeList) Decode(ctx *kong.DecodeContext) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("a change must follow")
	}
	*l = append(*l, fmt.Sprint(token.Value))
	return nil
}

// open reads the plan and makes the changes.
func (a planArgs) open() (*importer.Imported, error) {
	changes, err := planner.ParseChanges(a.Set)
	if err != nil {
		return nil, err
	}
	opened, err := openPlan(a.Plan)
	if err != nil || len(changes) == 0 {
		return opened, err
	}
	book, err := opened.Plan.Book.Apply(changes)
	if err != nil {
		return nil, err
	}
	ofFiles := opened.FileWarnings()
	if opened.Plan, err = book.Plan(); err != nil {
		return nil, err
	}
	opened.Warnings = append(ofFiles, opened.Plan.Warnings...)
	return opened, nil
}

type runCommand struct {
	planArgs
	JSON       bool   `name:"json" help:"Print the whole result as JSON."`
	At         string `placeholder:"TIME" help:"Also count the cluster at this time, such as 90m, 3d or 2027-03-05 20:00. In JSON that is clusterMetrics."`
	Output     string `short:"o" placeholder:"DIR" help:"Also write the result's tables there, as CSV."`
	FailOnRisk bool   `help:"Exit with 1 unless the plan is ok."`
}

func (c runCommand) Run(ctx context.Context) error {
	if c.Output != "" {
		if err := checkResultFolder(ctx, c.Output); err != nil {
			return err
		}
	}
	opened, err := untilInterrupted(ctx, c.open)
	if err != nil {
		return err
	}
	census, err := c.census(opened.Plan)
	if err != nil {
		return err
	}
	warn(opened.Warnings)
	progress := progress{last: time.Now()}
	result, err := sim.Replay(ctx, opened.Plan, sim.Options{Detail: c.Output != "", Census: census, Progress: progress.show})
	if progress.finish(); err != nil {
		return err
	}
	r := report.New(result)
	if c.Output != "" {
		if err := writeTables(ctx, c.Output, r.Tables()); err != nil {
			return err
		}
	}
	if c.JSON {
		err = writeJSON(os.Stdout, r)
	} else {
		_, err = fmt.Print(r.Text())
	}
	if err == nil && c.FailOnRisk && !result.Summary.OK {
		return errAtRisk
	}
	return err
}

// census is nil without --at.
func (c runCommand) census(plan *planner.Plan) (*sim.Census, error) {
	if c.At == "" {
		return nil, nil
	}
	at, err := plan.MomentWithin(c.At)
	if err != nil {
		return nil, usagef("--at %q %v", c.At, err)
	}
	return &sim.Census{At: at.Seconds()}, nil
}

type checkCommand struct{ planArgs }

func (c checkCommand) Run(ctx context.Context) error {
	opened, err := untilInterrupted(ctx, c.open)
	if err != nil {
		return err
	}
	warnOfAll(opened.Warnings)
	_, err = untilInterrupted(ctx, func() (int, error) { return fmt.Println(strings.Join(report.Describe(opened.Plan), "\n")) })
	return err
}
