// Command bench times the built binary through every interface, and prints the tables of docs/speed.md.
// It reads memory from /proc, so it runs on Linux.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

// bench is one run. Its steps panic when they fail, which fails the row that they are in.
type bench struct {
	ctx     context.Context
	dir     string // for inputs and outputs
	planner string
	only    *regexp.Regexp
	large   bool
	failed  bool
	rows    int
}

func main() { os.Exit(runAll()) }

func runAll() int {
	only := flag.String("only", "", "time only the rows whose \"table/row\" matches this `regexp`, in any case")
	large := flag.Bool("large", false, "add the rows at ten times the size")
	load := flag.Duration("load", 0, "in place of the tables, put a server under load for this long")
	planner := flag.String("planner", "bin/planner", "the `binary` to time")
	keep := flag.String("keep", "", "keep the made-up inputs in this `folder`, and use those that it has")
	flag.Parse()
	filter, err := regexp.Compile("(?i)" + *only)
	if err == nil {
		_, err = os.Stat(*planner)
	}
	if err != nil || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "bench:", cmp.Or(err, fmt.Errorf("%q is not a flag", flag.Arg(0))))
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	temporary := must(os.MkdirTemp("", "headroom-bench"))
	defer func() { check(os.RemoveAll(temporary)) }()
	b := &bench{ctx: ctx, dir: must(filepath.Abs(cmp.Or(*keep, temporary))), planner: must(filepath.Abs(*planner)), only: filter, large: *large}
	check(os.MkdirAll(b.dir, 0o755))

	began := time.Now()
	fmt.Printf("On %d cores of %s with %s of memory, built with %s.\n", runtime.NumCPU(), procField("/proc/cpuinfo", "model name"),
		mebibytes(procBytes("/proc/meminfo", "MemTotal")), runtime.Version())
	if *load > 0 {
		b.load(*load)
	} else {
		b.targets()
		b.shapes()
		b.growth()
		b.policies()
		b.commands()
		b.importers()
		b.served()
	}
	fmt.Fprintf(os.Stderr, "bench: took %v\n", time.Since(began).Round(time.Second))
	if b.rows == 0 {
		fmt.Fprintf(os.Stderr, "bench: no row matches %q\n", *only)
		return 2
	}
	if b.failed || ctx.Err() != nil {
		return 1
	}
	return 0
}

// served times what takes a server. Each plan has one of its own, so that the memory is that plan's.
func (b *bench) served() {
	small, large := b.site("demo"), b.site("colocated 5000")
	defer small.close()
	defer large.close()
	b.pages(small, large)
	b.readers(small, large)
	b.levers(small, large)
	b.calls(small, large)
	b.edits()
	b.questions(small)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
