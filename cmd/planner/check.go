package main

import (
	"context"
	"fmt"
	"strings"

	"headroom/sim/report"
)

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
