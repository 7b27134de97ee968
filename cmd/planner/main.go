// Command planner is Headroom: a dashboard and a command line for capacity planning.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/alecthomas/kong"

	"headroom/planner"
	"headroom/sim/report"
)

type commands struct {
	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the dashboard. This is the default."`
	Run     runCommand     `cmd:"" help:"Replay a plan and print the result."`
	Check   checkCommand   `cmd:"" help:"List a plan's problems, or describe its pools and quotas."`
	Ask     askCommand     `cmd:"" help:"Answer a question about a plan, by replaying what-ifs."`
	Fill    fillCommand    `cmd:"" help:"Fill a pool's GPUs at random, and compare how much each policy allocates."`
	Import  importCommand  `cmd:"" help:"Make a plan from other files, or add them to one."`
	Demo    demoCommand    `cmd:"" help:"Write the demo plan."`
	Worker  workerCommand  `cmd:"" help:"Run a server's replays, from another machine."`
	User    userCommand    `cmd:"" help:"Manage people, or recover access, from the server's machine."`
	Backup  backupCommand  `cmd:"" help:"Copy the database, whether or not the server is running."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

const (
	exitFailed   = 1
	exitBadInput = 2
)

// errAtRisk ends a run with --fail-on-risk. The result has already said why.
var errAtRisk = errors.New("the plan is not ok")

// usageError is a mistake in how a command was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// ballast is never touched, so it takes no real memory. It counts as heap all the same, which keeps
// the collector from running several times in each replay of a small plan.
var ballast []byte

func main() {
	ballast = make([]byte, 32<<20)
	runtime.KeepAlive(ballast)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(run(ctx, os.Args[1:]))
}

func run(ctx context.Context, args []string) int {
	parser := kong.Must(&commands{Ask: askCommand{questionCommands()}, Import: importCommand{Plugins: optionFlags()}}, kong.Name("planner"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"formats": formatsHelp()}, kong.Description("Headroom replays a fleet's workloads, and shows its headroom, evictions and SLA risk."))
	command, err := parser.Parse(args)
	if err != nil {
		note("planner: %v; see planner --help", err)
		return exitBadInput
	}
	var problems planner.Problems
	switch err = command.Run(); {
	case err == nil:
		return 0
	case errors.As(err, &problems):
		for _, p := range problems {
			note("%v", p)
		}
		note("planner: %s", report.Count(len(problems), "problem"))
		return exitBadInput
	case errors.As(err, &usageError{}):
		note("planner: %v", err)
		return exitBadInput
	case errors.Is(err, context.Canceled):
		note("planner: interrupted")
	case !errors.Is(err, errAtRisk):
		note("planner: %v", err)
	}
	return exitFailed
}

// untilInterrupted waits for work that cannot be cancelled. That work must write no file, as an
// interrupt abandons it to the end of the process.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return nothing, ctx.Err()
}

// note prints one line on standard error.
func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, report.Printable(fmt.Sprintf(format, args...)))
}

func warnOfAll(warnings planner.Problems) {
	for _, w := range warnings {
		note("warning: %v", w)
	}
}

func warn(warnings planner.Problems) {
	const shown = 20
	warnOfAll(warnings[:min(shown, len(warnings))])
	if len(warnings) > shown {
		note("warning: there are more; planner check lists them all")
	}
}
