package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// table is a Markdown table, printed as its rows are measured. One whose rows are all filtered out prints nothing.
type table struct {
	*bench
	title   string
	columns []string
	begun   bool
}

func (b *bench) table(title string, columns ...string) *table {
	return &table{bench: b, title: title, columns: columns}
}

// row measures and prints a row, unless the filter leaves it out.
func (t *table) row(name string, measure func() []string) {
	if !t.only.MatchString(t.title+"/"+strings.ReplaceAll(name, "`", "")) || t.ctx.Err() != nil {
		return
	}
	if t.rows++; !t.begun {
		t.begun = true
		fmt.Printf("\n### %s\n\n| %s |\n|---|%s\n", t.title, strings.Join(t.columns, " | "), strings.Repeat("--:|", len(t.columns)-1))
	}
	cells := make([]string, len(t.columns))
	cells[0] = name
	copy(cells[1:], t.attempt(name, measure))
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

// notRun is the panic of a row that cannot be measured here, through no fault of the product.
type notRun string

func (t *table) attempt(name string, measure func() []string) (cells []string) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case notRun:
			cells = []string{"not run: " + string(fault)}
		default:
			fmt.Fprintf(os.Stderr, "bench: %s/%s: %.2000v\n", t.title, name, fault)
			cells, t.failed = []string{"**failed**"}, true
		}
	}()
	return measure()
}

// against writes a target, and whether it was met.
func against(target string, met bool) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func span(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

const mebibyte = 1 << 20

func mebibytes(bytes int64) string {
	if bytes >= 1000*mebibyte {
		return fmt.Sprintf("%.1f GiB", float64(bytes)/1024/mebibyte)
	}
	return fmt.Sprintf("%d MiB", bytes/mebibyte)
}

func size(bytes int64) string {
	if bytes >= 1e6 {
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%d KB", (bytes+999)/1000)
}

// percentile is the least of the times that so many in a hundred do not exceed.
func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*percent+99)/100-1]
}
