package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAnInterruptedCommandFailsAndWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if code := run(t.Context(), []string{"demo", "-o", "plan"}); code != 0 {
		t.Fatalf("demo exits with %d", code)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, args := range [][]string{{"demo", "-o", "out"}, {"import", "csv", "plan", "-o", "out"}, {"check", "plan"}} {
		code := run(ctx, args)
		if _, err := os.Stat("out"); code != exitFailed || err == nil {
			t.Errorf("%v exits with %d, and its output gives %v", args, code, err)
		}
	}
}

func TestAnInterruptWhileWritingLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	err := writeFiles(ctx, output{filepath.Join(dir, "hosts.csv"), func(io.Writer) error { interrupt(); return nil }})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}
