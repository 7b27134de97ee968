package main

import (
	"errors"
	"fmt"

	"github.com/alecthomas/kong"

	"headroom/planner"
	"headroom/planner/importer"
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
