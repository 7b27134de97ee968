package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"
)

// usage is what one whole process took.
type usage struct {
	time, cpu time.Duration
	peak      int64 // resident bytes
	stopped   bool  // at the time limit
}

func (u usage) cells() []string {
	if u.stopped {
		return []string{"over " + span(u.time), mebibytes(u.peak)}
	}
	return []string{span(u.time), mebibytes(u.peak)}
}

func (b *bench) timeLimit() time.Duration {
	if b.large {
		return 5 * time.Minute
	}
	return 30 * time.Second
}

// execute runs a program to its end, or to the time limit. A nil output is discarded.
func (b *bench) execute(output io.Writer, program string, args ...string) usage {
	// Linux starts a child's peak at its parent's, so that is brought down first.
	debug.FreeOSMemory()
	resetPeak(os.Getpid())
	ctx, cancel := context.WithTimeout(b.ctx, b.timeLimit())
	defer cancel()
	var complaints strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr = output, &complaints
	began := time.Now()
	err := command.Run()
	u := usage{time: time.Since(began), stopped: errors.Is(ctx.Err(), context.DeadlineExceeded)}
	if err != nil && !u.stopped {
		panic(fmt.Errorf("%s %q: %w: %s", program, args, err, &complaints))
	}
	u.cpu, u.peak = command.ProcessState.UserTime()+command.ProcessState.SystemTime(), peakOf(command.ProcessState)
	return u
}

func (b *bench) run(args ...string) usage { return b.execute(nil, b.planner, args...) }

func median(runs []usage) usage {
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.time, b.time) })
	return runs[len(runs)/2]
}

// Outside the targets, what takes longer than this is run only once.
const worthRepeating = 400 * time.Millisecond

// typical is the median of three runs, if the first is within a time.
func typical(within time.Duration, run func() usage) usage {
	first := run()
	if first.time > within {
		return first
	}
	return median([]usage{first, run(), run()})
}

func procField(path, name string) string {
	found := regexp.MustCompile(`(?m)^` + name + `\s*:\s*(.*)$`).FindSubmatch(must(os.ReadFile(path)))
	if found == nil {
		return "unknown"
	}
	return string(found[1])
}

func procBytes(path, name string) int64 {
	return 1024 * must(strconv.ParseInt(strings.TrimSuffix(procField(path, name), " kB"), 10, 64))
}

// resetPeak lowers a process's peak of resident memory to what it holds now; see proc_pid_clear_refs(5).
func resetPeak(pid int) {
	check(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0))
}
