package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/report"
)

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
