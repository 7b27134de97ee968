package source

import (
	"math"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Rows is a table that an importer writes itself.
type Rows struct {
	schema *planner.Schema
	header []string
	cells  [][]string
}

// NewRows starts a table. The header's names are separated by spaces.
func NewRows(schema *planner.Schema, header string) *Rows {
	return &Rows{schema: schema, header: strings.Fields(header)}
}

// Add appends a row. Its cells are tidied as a file's would be, so that an export comes back the same.
func (r *Rows) Add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = csvio.Typed(nil, cell)
	}
	r.cells = append(r.cells, row)
}

// Table returns the rows so far.
func (r *Rows) Table() *planner.Table { return planner.NewTable(r.schema, r.header, r.cells...) }

// BookOf leaves out tables without rows, and joins those of one schema.
func BookOf(all ...*Rows) (book planner.Book) {
	for _, r := range all {
		switch {
		case len(r.cells) == 0:
		case book.Has(r.schema):
			book = book.With(book.Table(r.schema).WithRows(r.Table()))
		default:
			book = book.With(r.Table())
		}
	}
	return book
}

// When is the cell if something holds, and otherwise blank.
func When(holds bool, cell string) string {
	if holds {
		return cell
	}
	return ""
}

// Digits writes a whole number as a cell.
func Digits(n int64) string { return strconv.FormatInt(n, 10) }

// UnlessZero is [Digits], but blank for 0.
func UnlessZero(n int64) string { return When(n != 0, Digits(n)) }

// Decimal writes a number to the nine figures beyond which only rounding errors lie.
func Decimal(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 9, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// Share writes a use as a percentage of its request. It rounds down, so that what fits a host still does, but never to 0.
func Share(used, request float64) string {
	return strconv.FormatFloat(max(1, math.Floor(1e4*used/request+1e-6))/100, 'f', -1, 64) + "%"
}

// AssumedShare is [Share] for a use that nobody measured.
func AssumedShare(used, request float64) string { return "~" + Share(math.Floor(used), request) }

// Seconds writes a span of time as a cell.
func Seconds(x float64) string { return Decimal(x) + "s" }

// Cell returns what was added at a row and column, both from 0.
func (r *Rows) Cell(row, column int) string { return r.cells[row][column] }
