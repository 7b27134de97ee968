package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"headroom/planner"
	"headroom/sim/ask"
	"headroom/sim/ask/trial"
	"headroom/sim/report"
)

// askCommand has a command under it for each question.
type askCommand struct{ kong.Plugins }

// askArgs is what every question takes.
type askArgs struct {
	planArgs
	JSON   bool   `name:"json" help:"Print the whole answer as JSON."`
	Output string `short:"o" placeholder:"PLAN" help:"Write the plan that the answer leads to."`
}

// questionCommands makes a command of each question, with a flag for each option that it declares.
func questionCommands() kong.Plugins {
	var commands []reflect.StructField
	for _, q := range ask.Questions {
		fields := []reflect.StructField{{Name: "Args", Type: reflect.TypeFor[askArgs](), Tag: `embed:""`}}
		for i, o := range q.Options {
			fields = append(fields, reflect.StructField{
				Name: fmt.Sprint("Option", i), Type: reflect.TypeFor[[]string](),
				Tag: reflect.StructTag(fmt.Sprintf(`name:%q help:%q sep:"none" placeholder:"VALUE"`, o.Name, o.Described())),
			})
		}
		commands = append(commands, reflect.StructField{
			Name: strings.ToUpper(q.Name), Type: reflect.StructOf(fields), Tag: reflect.StructTag(fmt.Sprintf(`cmd:"" name:%q help:%q`, q.Name, q.Title+" "+q.Help)),
		})
	}
	return kong.Plugins{reflect.New(reflect.StructOf(commands)).Interface()}
}

func (askCommand) Run(ctx context.Context, parsed *kong.Context) error {
	command := parsed.Selected()
	question, args, typed := ask.Named(command.Name), command.Target.Field(0).Interface().(askArgs), url.Values{}
	for i, o := range question.Options {
		typed[o.Name] = command.Target.Field(1 + i).Interface().([]string)
	}
	if err := checkVacant(args.Output); err != nil {
		return err
	}
	opened, err := untilInterrupted(ctx, args.open)
	if err != nil {
		return err
	}
	asked, err := question.AskAmong(func(path string) (*planner.Plan, error) {
		other, err := untilInterrupted(ctx, planArgs{Plan: path}.open)
		if err != nil {
			return nil, err
		}
		return other.Plan, nil
	}, opened.Plan, typed, time.Now())
	if err != nil {
		return err
	}
	warn(opened.Warnings)
	progress := progress{last: time.Now()}
	answer, err := asked.Answer(ctx, trial.Here(), func(p ask.Progress) { progress.show(p.Share) })
	if progress.finish(); err != nil {
		return err
	}
	if args.JSON {
		err = json.NewEncoder(os.Stdout).Encode(answer)
	} else {
		_, err = fmt.Print(report.AnswerText(answer))
	}
	if err != nil || args.Output == "" {
		return err
	}
	return writeAnswer(ctx, args.Output, opened.Plan.Book, answer.Gist())
}

func writeAnswer(ctx context.Context, path string, book planner.Book, answer *report.Common) error {
	if !answer.Answered {
		return fmt.Errorf("there is no answer, so %s was not written", path)
	}
	changes, err := planner.ParseChanges(answer.Changes)
	if err == nil {
		book, err = book.Apply(changes)
	}
	if err != nil {
		return err
	}
	return writePlan(ctx, path, book, planner.Book{})
}
