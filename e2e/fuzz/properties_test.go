package fuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim"
	"headroom/sim/report"
)

// garbled finds what Go prints for a value that was never meant to be shown.
var garbled = regexp.MustCompile(`%!\w?\(|<nil>|\bNaN\b|[+-]Inf\b|runtime error|strconv\.|-9,?223,?372,?036`)

// legible fails on garbled text, unless it only quotes the input.
func legible(t *testing.T, text, input string) {
	t.Helper()
	for _, at := range garbled.FindAllStringIndex(text, -1) {
		if !strings.Contains(strings.ToLower(input), strings.ToLower(text[at[0]:at[1]])) {
			t.Fatalf("this is garbled: %q", text[max(0, at[0]-150):min(len(text), at[1]+50)])
		}
	}
}

// isRefused checks that an error, if there is one, is a list of problems that each say something brief.
func isRefused(t *testing.T, err error, input string) bool {
	t.Helper()
	if err == nil {
		return false
	}
	problems, _ := errors.AsType[planner.Problems](err)
	if len(problems) == 0 {
		t.Fatalf("the refusal lists no problem: %v", err)
	}
	for _, p := range problems {
		if legible(t, p.String(), input); p.Message == "" || len(p.Message) > 1000+4*len(input) {
			t.Fatalf("a problem says nothing, or too much: %.2000q", p)
		}
	}
	return true
}

// allocated is the bytes that some work asks for in all, which bounds its memory and follows its time.
func allocated(work func()) uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	work()
	metrics.Read(sample)
	return sample[0].Value.Uint64() - before
}

// cheaply reads some input. It may allocate in step with that, and with the plan that it gives.
func cheaply(t *testing.T, input string, read func() (*planner.Plan, error)) (plan *planner.Plan, err error) {
	t.Helper()
	took := allocated(func() { plan, err = read() })
	size := len(input)
	if plan != nil {
		size += plan.Hosts + plan.Replicas
	}
	if took > uint64(128<<20+4000*size) {
		t.Fatalf("%d bytes took %d MiB to read (%.300v)", len(input), took>>20, err)
	}
	return plan, err
}

// patience ends work that is within the limits but long. That is no fault, if it does end then.
const patience = 300 * time.Millisecond

// replays checks that an accepted plan gives a result that can be shown.
func replays(t *testing.T, plan *planner.Plan, input string) {
	t.Helper()
	if plan.Hosts > 5000 || plan.Replicas > 50_000 {
		return // the benchmarks replay large plans
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	result, err := sim.Replay(ctx, plan, sim.Options{Detail: true, OneCore: true})
	if errors.Is(err, context.DeadlineExceeded) || isRefused(t, err, input) {
		return
	}
	if err := json.NewEncoder(io.Discard).Encode(result); err != nil {
		t.Fatalf("the result is not JSON: %v", err)
	}
	r := report.New(result)
	legible(t, r.Text(), input)
	for _, table := range r.Tables() {
		for row := range min(table.Len, 20) {
			for _, cell := range table.Row(row) {
				legible(t, cell.Text, input)
			}
		}
	}
}

// survives checks that a plan comes back from an export with every cell as it was.
func survives(t *testing.T, book planner.Book, name string, export func(io.Writer, planner.Book) error) {
	t.Helper()
	var data bytes.Buffer
	if err := export(&data, book); err != nil {
		t.Fatalf("%s cannot be written: %v", name, err)
	}
	opened, err := importer.Open([]csvio.File{{Name: name, Data: data.Bytes()}})
	if err != nil {
		t.Fatalf("%s is refused: %.1000v", name, err)
	}
	for _, was := range book.Tables() {
		is := opened.Plan.Book.Table(was.Schema)
		if is.Len() != was.Len() {
			t.Fatalf("in %s, %s has %d rows and had %d", name, was.Schema.Name, is.Len(), was.Len())
		}
		for _, cells := range was.Columns {
			for row := range was.Len() {
				column := was.ColumnAt(row, cells.Name)
				if got, want := is.Cell(row, cells.Name), cells.At(row); !slices.Contains(spellings(column, want), got) {
					t.Fatalf("in %s, %s of %s is %.200q and was %.200q", name, cells.Name, was.Schema.Name, got, want)
				}
			}
		}
	}
}

// spellings are the ways that a cell may come back: text only as it was, and an amount or a choice also tidied.
func spellings(column *planner.Column, cell string) []string {
	if column == nil || column.Form == planner.FormText {
		return []string{cell}
	}
	return []string{cell, column.Tidy(csvio.Typed(column, cell), "")}
}

// holdsUp follows an accepted plan through a replay and an export.
func holdsUp(t *testing.T, plan *planner.Plan, input string) {
	t.Helper()
	legible(t, plan.Warnings.Error(), input)
	replays(t, plan, input)
	survives(t, plan.Book, "plan.zip", csvio.WriteZip)
}
