package main

import (
	"context"

	"headroom/planner"
	"headroom/planner/demo"
)

type demoCommand struct {
	Output string `short:"o" required:"" placeholder:"PLAN" help:"The folder, zip or workbook to write."`
}

func (c demoCommand) Run(ctx context.Context) error {
	if err := checkVacant(c.Output); err != nil {
		return err
	}
	plan, err := demo.Book().Plan()
	if err != nil {
		return err
	}
	return savePlan(ctx, c.Output, plan, planner.Book{})
}
