package report

import (
	"io"
	"strconv"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Table is rows for a page, a terminal or a CSV file. Rows are made on demand, so that a page of a
// long table costs only that page.
type Table struct {
	Name    string // of its CSV file
	Title   string
	Note    string // the rule behind it
	Empty   string // what to say if it has no rows
	Columns []Column
	Keys    int // how many leading columns name a row, so that it can be set beside a baseline's; 0 if none do
	Len     int
	Row     func(i int) []Cell
}

// Column heads a column.
type Column struct {
	Key     string // in CSV, with the unit of its raw values
	Title   string // blank for a column that only CSV has
	Numeric bool
	Minor   bool // a narrow screen leaves it out
}

// Cell is one value, for people and for programs.
type Cell struct {
	Text   string
	Raw    string
	Status Status
	Aside  string // beside the text: a change, or a baseline's value
	Trend  Status // of that change
	Link   Link
	Bar    *float64 // a share to draw beside the text
}

// Status says how worrying something is.
type Status int

// The statuses. Pages pair each with a sign or a word, so that colour never stands alone.
const (
	Plain Status = iota
	Good
	Tight
	Bad
)

// Link leads from a figure to what is behind it.
type Link struct {
	To   Place
	Name string
	At   *float64      // the moment to look at; nil for the worst
	Kind *planner.Kind // of a pool or a quota; nil for the tightest
	Run  int           // of a job, from 1; 0 for the worst
	// Changes are added to the what-if, for a link to another one.
	Changes []string
}

// Place is a kind of page.
type Place int

// The places. A link to Nowhere is no link.
const (
	Nowhere Place = iota
	ToHost
	ToWorkload
	ToPool
	ToQuota
	ToEvictions
	ToRisk
	ToService
	ToInventory
	ToOverview
	ToJob
	ToGPUs
	ToCluster
	ToPrices
)

// WriteCSV writes the table's raw values.
func (t *Table) WriteCSV(w io.Writer) error {
	header := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		header[i] = c.Key
	}
	raw := make([]string, len(header))
	return csvio.WriteRows(w, header, t.Len, func(i int) []string {
		for column, cell := range t.Row(i) {
			raw[column] = cell.Raw
		}
		return raw
	})
}

// field is a column with the way to its cell in a row of type R.
type field[R any] struct {
	Column
	cell func(R) Cell
}

func words[R any](key, title string, cell func(R) Cell) field[R] {
	return field[R]{Column{Key: key, Title: title}, cell}
}

func figure[R any](key, title string, cell func(R) Cell) field[R] {
	return field[R]{Column{Key: key, Title: title, Numeric: true}, cell}
}

func (f field[R]) minor() field[R] {
	f.Minor = true
	return f
}

// tabulate completes a table from its rows and fields.
func tabulate[R any](t Table, rows []R, fields ...field[R]) *Table {
	for _, f := range fields {
		t.Columns = append(t.Columns, f.Column)
	}
	t.Len = len(rows)
	t.Row = func(i int) []Cell {
		cells := make([]Cell, len(fields))
		for column, f := range fields {
			cells[column] = f.cell(rows[i])
		}
		return cells
	}
	return &t
}

// pointers picks items without copying them.
func pointers[T any](items []T, keep func(*T) bool) []*T {
	var kept []*T
	for i := range items {
		if keep == nil || keep(&items[i]) {
			kept = append(kept, &items[i])
		}
	}
	return kept
}

// raw writes a number for programs. Twelve digits leave out the noise of running sums.
func raw(x float64) string {
	if x != float64(int64(x)) {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

var absent = Cell{Text: "–"}

func textCell(text string) Cell { return Cell{Text: text, Raw: text} }

func linkCell(to Place, name string) Cell {
	if name == "" {
		return Cell{}
	}
	return Cell{Text: name, Raw: name, Link: Link{To: to, Name: name}}
}

func countCell(n int) Cell { return Cell{Text: planner.Grouped(int64(n)), Raw: strconv.Itoa(n)} }

func kindCell(k planner.Kind) Cell { return Cell{Text: Capital(k.String()), Raw: k.Field()} }

func amountCell[N int64 | float64](k planner.Kind, amount N) Cell {
	return Cell{Text: Amount(k, float64(amount)), Raw: raw(float64(amount))}
}

func shareCell(share float64) Cell { return Cell{Text: Percent(share), Raw: raw(share)} }

func barCell(share float64) Cell {
	cell := shareCell(share)
	cell.Bar = &share
	return cell
}

func spanCell(seconds float64) Cell { return Cell{Text: Span(seconds), Raw: raw(seconds)} }

func (c Clock) cell(seconds float64) Cell { return Cell{Text: c.At(seconds), Raw: raw(seconds)} }

// ifSet makes the cell of a number that may not apply.
func ifSet[T any](value *T, cell func(T) Cell) Cell {
	if value == nil {
		return absent
	}
	return cell(*value)
}

func (c Cell) at(seconds float64) Cell {
	c.Link.At = &seconds
	return c
}

func (c Cell) with(status Status) Cell {
	c.Status = status
	return c
}

// statusIf is the status if the condition holds, and otherwise Plain.
func statusIf(condition bool, status Status) Status {
	if condition {
		return status
	}
	return Plain
}

// unlessZero makes the cell of a figure that is 0 only if the plan lacks what it needs.
func unlessZero(value float64, cell func(float64) Cell) Cell {
	if value == 0 {
		return absent
	}
	return cell(value)
}
