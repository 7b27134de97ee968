package csvio

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
)

var totalLabels = []string{"total", "totals", "sum", "grand total"}

// totalLabel is the column of the last row's first filled cell, if that says Total after any apostrophes.
func totalLabel(t *planner.Table) *planner.Cells {
	last := t.Len() - 1
	if last < 1 {
		return nil
	}
	i := slices.IndexFunc(t.Columns, func(c *planner.Cells) bool { return c.At(last) != "" })
	if i < 0 || !slices.Contains(totalLabels, strings.ToLower(strings.TrimSuffix(strings.TrimLeft(t.Columns[i].At(last), "'"), ":"))) {
		return nil
	}
	return t.Columns[i]
}

// withTotalGuarded marks a real last row that import would take for a total.
func withTotalGuarded(t *planner.Table) *planner.Table {
	if read, warnings := WithoutTotal(t); read == t && warnings == nil {
		return t
	}
	label, last := totalLabel(t), t.Len()-1
	return t.WithCells(label.Name, map[int]string{last: "'" + label.At(last)})
}

// WithoutTotal drops a last row that is called Total and adds up the others: it is no host or
// workload. It returns a warning if there is such a row, whether or not it adds up. One called 'Total
// is a real row, and loses its apostrophe.
func WithoutTotal(t *planner.Table) (*planner.Table, planner.Problems) {
	label, last := totalLabel(t), t.Len()-1
	if label == nil {
		return t, nil
	}
	if name, guarded := strings.CutPrefix(label.At(last), "'"); guarded {
		return t.WithCells(label.Name, map[int]string{last: name}), nil
	}
	sums := 0
	for _, cells := range t.Columns {
		if endsInItsSum(cells) {
			sums++
		}
	}
	switch {
	case t.Schema.Grouped && !t.IsWide() && sums < 2 && (t.Schema != planner.Curves || t.Cell(last, "time") != ""): // a curve may well be called total, and be the sum of others
		return t, nil
	case sums == 0:
		return t, planner.Problems{t.Problem(last, label.Name, "does not add up the rows above it, so it is read like them; delete it if it is a total")}
	}
	return t.Without(func(row int) bool { return row == last }), planner.Problems{t.Problem(last, "", "adds up the rows above it, so it is left out; if it is a real row, put a ' before its name")}
}

func endsInItsSum(cells *planner.Cells) bool {
	var sum, value float64
	for row := range cells.Len() {
		sum += value
		value, _ = strconv.ParseFloat(cells.At(row), 64)
	}
	return value > 0 && math.Abs(sum-value) <= 1e-6*value
}
