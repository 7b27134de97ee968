package planner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Program is steps that run in order: for each call that a service answers, or once for a task in a VM.
type Program []Step

// StepKind is what a step does.
type StepKind uint8

// The kinds of step.
const (
	Local StepKind = iota
	Remote
	CopyIn
	CopyOut
	RunKernel
)

// Step is one step of a program. Only the fields of its kind are set.
type Step struct {
	Kind StepKind

	Work    Work    // Local
	Callees []int32 // Remote: workloads, called at once
	Chance  float64 // Remote: that the calls are made
	Size    float64 // CopyIn and CopyOut: MB
	Kernel  *Kernel // RunKernel
}

// Work is time on one reference core.
type Work struct {
	Mean float64 // seconds
	Law  Law
	CV   float64 // standard deviation ÷ mean
}

// Law is how an amount of work varies from call to call.
type Law uint8

// The laws.
const (
	Fixed Law = iota
	Exponential
	LogNormal
)

// MeanWork is the seconds of local work in one run of the program.
func (p Program) MeanWork() (seconds float64) {
	for i := range p {
		seconds += p[i].Work.Mean
	}
	return seconds
}

// stepReaders holds, under each step's name, what makes a step of its arguments.
var stepReaders = map[string]func(*arguments, *scope) (Step, error){
	"local": readLocal, "remote": readRemote, "copy_in": readCopy(CopyIn), "copy_out": readCopy(CopyOut), "kernel": readKernel,
}

const maxSteps = 1000

var program = cellType[Program]{parse: func(cell string, s *scope) (Program, error) {
	steps := make(Program, 0, min(maxSteps, strings.Count(cell, "(")))
	for rest := cell; rest != ""; {
		if len(steps) == maxSteps {
			return nil, fmt.Errorf("has more than the limit of %s steps", Grouped(maxSteps))
		}
		written := rest
		step, after, err := readStep(rest, s)
		if rest = strings.TrimLeft(after, stepSeparators); err != nil {
			return nil, fmt.Errorf("has a fault in step %d, %.60q: %w", len(steps)+1, strings.TrimSuffix(written, after), err)
		}
		steps = append(steps, step)
	}
	return steps, nil
}}

func readStep(text string, s *scope) (step Step, rest string, err error) {
	first := text[:strings.IndexByte(text, ')')+1]
	if known, ok := s.steps[first]; ok {
		return known, text[len(first):], nil
	}
	name, args, rest, err := cutStep(text)
	if err != nil {
		return step, rest, err
	}
	read := stepReaders[name]
	if read == nil {
		return step, rest, fmt.Errorf("there is no such step, only %s%s", joinSorted(maps.Keys(stepReaders)), DidYouMean(name, maps.Keys(stepReaders)))
	}
	if step, err = read(args, s); err == nil {
		err = args.leftOver()
	}
	if err == nil && len(first)+len(rest) == len(text) {
		if s.steps == nil {
			s.steps = map[string]Step{}
		}
		s.steps[first] = step
	}
	return step, rest, err
}

func readLocal(args *arguments, s *scope) (Step, error) {
	const usage = "write it like local(2ms), local(2ms, exp) or local(2ms, cv=0.5)"
	if len(args.plain) == 0 {
		return Step{}, errors.New("it has no time; " + usage)
	}
	mean, err := ParseSpan(args.plain[0])
	if err != nil {
		return Step{}, fmt.Errorf("%q is not a length of time; %s", args.plain[0], usage)
	}
	work := Work{Mean: mean.Seconds()}
	if work.CV, err = named(args, "cv", number(0, 10), 0, s); work.CV > 0 {
		work.Law = LogNormal
	}
	switch more := args.plain[1:]; {
	case len(more) == 1 && work.CV == 0 && slices.Contains([]string{"exp", "exponential"}, strings.ToLower(more[0])):
		work.Law, work.CV = Exponential, 1
	case len(more) > 0:
		return Step{}, errors.New("it takes a time, and then exp or a cv; " + usage)
	}
	return Step{Kind: Local, Work: work}, err
}

func readRemote(args *arguments, s *scope) (step Step, err error) {
	if len(args.plain) == 0 {
		return step, errors.New("it calls nothing; write it like remote(db) or remote(cache, db, p=0.1)")
	}
	step.Kind = Remote
	for _, name := range args.plain {
		row, ok := s.workloads[name]
		if len(s.workloads) == 0 {
			return step, errUncheckable
		} else if !ok {
			return step, fmt.Errorf("%q is not a workload%s", name, s.hint(name, maps.Keys(s.workloads)))
		}
		step.Callees = append(step.Callees, int32(row))
	}
	step.Chance, err = named(args, "p", number(0, 1), 1, s)
	return step, err
}
