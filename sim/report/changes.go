package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/planner"
)

// Step is one thing that a what-if does, in plain words. Adding a row and filling it in is one step.
type Step struct {
	Words      string
	First, End int // the changes that make it
}

// Steps puts a list of changes into words. With the date of the plan's start, times read as dates.
func Steps(changes []planner.Change, start time.Time) []Step {
	changes = slices.Clone(changes)
	for i, c := range changes {
		if column := c.Schema.Column(c.Column); column != nil && column.Form == planner.FormMoment && c.Op == planner.Set && c.Value != "" && !start.IsZero() {
			if offset, err := planner.ParseSpan(c.Value); err == nil && offset <= planner.MaxHorizon {
				changes[i].Value = strings.TrimSuffix(start.Add(offset).Format("Mon 2 Jan 15:04:05"), ":00")
			}
		}
	}
	var steps []Step
	for first := 0; first < len(changes); {
		if step, ok := resharingStep(changes, first); ok {
			steps, first = append(steps, step), step.End
			continue
		}
		end := first + 1
		for end < len(changes) && belongsWith(changes[first], changes[end]) {
			end++
		}
		steps = append(steps, Step{stepWords(changes[first], changes[first+1:end]), first, end})
		first = end
	}
	return steps
}

func belongsWith(first, next planner.Change) bool {
	return first.Op == planner.AddRow && next.Op == planner.Set && first.Schema == next.Schema && first.Rows == next.Rows
}

func stepWords(c planner.Change, rest []planner.Change) string {
	subject := rowWords(c)
	switch c.Op {
	case planner.AddRow:
		return addWords(c, rest)
	case planner.RemoveRow:
		return "Remove " + subject
	}
	if c.Schema == planner.Workloads && c.Column == "host" && c.Op == planner.Set && c.Value == "" {
		return "Place " + subject + " afresh"
	}
	if c.Schema == planner.Hosts && c.Column == "until" && c.Op == planner.Set && c.Value != "" {
		return "Retire " + subject + " at " + c.Value
	}
	if subject = Capital(subject); c.Schema != planner.SettingsTable {
		subject += ": " + columnWords(c.Column)
	}
	switch {
	case c.Op == planner.Scale:
		return subject + " " + scaleWords(c.Value)
	case c.Op == planner.Increase && strings.HasPrefix(c.Value, "-"):
		return subject + " down by " + valueWords(c.Column, c.Value[1:])
	case c.Op == planner.Increase:
		return subject + " up by " + valueWords(c.Column, c.Value)
	case c.Value == "":
		return subject + " back to its default"
	}
	return subject + " set to " + valueWords(c.Column, c.Value)
}

var rowNouns = map[*planner.Schema]string{
	planner.Hosts: "hosts", planner.Pools: "pool", planner.Quotas: "quota", planner.Workloads: "workload",
	planner.Curves: "curve", planner.Sensitivities: "sensitivity", planner.Events: "event", planner.TrafficTable: "traffic", planner.SettingsTable: "setting",
	planner.GPUModelsTable: "GPU model", planner.ReportedTable: "reported metric",
}

func decoded(text string) string {
	plain, _ := url.PathUnescape(text) // parsing has checked it
	return plain
}

func rowWords(c planner.Change) string {
	column, value, byColumn := strings.Cut(c.Rows, "=")
	switch {
	case c.Rows == planner.SomeRows:
		return "some " + c.Schema.Name
	case byColumn && value == "":
		return fmt.Sprintf("%s without a %s", c.Schema.Name, columnWords(decoded(column)))
	case byColumn:
		return fmt.Sprintf("%s with %s %s", c.Schema.Name, columnWords(decoded(column)), decoded(value))
	case c.Rows == "*":
		return "all " + c.Schema.Name
	}
	return rowNouns[c.Schema] + " " + decoded(c.Rows)
}

var columnWording = strings.NewReplacer("_millicore", "", "_mib", "", "_mbps", "", "_usage", " use", "_ratio", " oversell ratio", "cpu", "CPU", "gpu", "GPU", "_", " ")

func columnWords(column string) string { return columnWording.Replace(column) }

// InUnits reads a bare amount under a column in a readable unit. For any other cell it is blank.
func InUnits(column, cell string) string {
	for _, k := range planner.Kinds[:planner.GPU] {
		isOfKind := strings.HasSuffix(column, strings.TrimPrefix(k.Column(), k.Stem())) || column == k.Stem()+"_usage"
		if isOfKind && planner.IsNumber(cell) {
			amount, _ := strconv.ParseFloat(cell, 64)
			return Amount(k, amount)
		}
	}
	return ""
}

// valueWords writes a value for a sentence, with its unit set apart.
func valueWords(column, value string) string {
	if unit := strings.TrimLeft(value, "0123456789."); unit != value && (unit == "cores" || unit == "Gbps" || unit == "Gi") {
		amount, _ := strconv.ParseFloat(strings.TrimSuffix(value, unit), 64)
		return Number(amount) + " " + strings.Replace(unit, "Gi", "GiB", 1)
	}
	return cmp.Or(InUnits(column, value), value)
}

func scaleWords(factor string) string {
	number, isPercent := strings.CutSuffix(factor, "%")
	scale, err := strconv.ParseFloat(number, 64)
	if isPercent {
		scale /= 100
	}
	switch {
	case err != nil || scale == 1:
		return "× " + factor
	case scale < 1:
		return "down " + Percent(1-scale)
	}
	return "up " + Percent(scale-1)
}

func addWords(c planner.Change, cells []planner.Change) string {
	cell := func(column string) string {
		if i := slices.IndexFunc(cells, func(c planner.Change) bool { return c.Column == column }); i >= 0 {
			return cells[i].Value
		}
		return ""
	}
	if c.Schema == planner.Events && cell("hosts") != "" && cell("time") != "" {
		end := "for good"
		if cell("until") != "" {
			end = "until " + cell("until")
		}
		return fmt.Sprintf("Outage: %s %s from %s %s", cell("hosts"), cmp.Or(cell("state"), "lost"), cell("time"), end)
	}
	words := "Add " + rowWords(c)
	for i, each := range cells {
		words += verb(i+1, ": ", ", ") + columnWords(each.Column) + " " + valueWords(each.Column, each.Value)
	}
	return words
}

// DifferenceTable lists how one book differs from another.
func DifferenceTable(differences []planner.Difference) *Table {
	type row = *planner.Difference
	value := func(d row, cell string) Cell {
		return Cell{Text: cmp.Or(cell, "–"), Raw: cell, Aside: InUnits(d.Column, cell)}
	}
	return tabulate(Table{Name: "differences", Title: "What differs", Empty: "The inputs are the same."}, pointers(differences, nil),
		words("table", "Table", func(d row) Cell { return textCell(d.Schema.Name) }),
		words("row", "Row", func(d row) Cell { return textCell(d.Row) }),
		words("change", "Change", func(d row) Cell { return textCell(string(d.Change)) }),
		words("column", "Column", func(d row) Cell { return textCell(d.Column) }),
		words("before", "Before", func(d row) Cell { return value(d, d.Before) }),
		words("after", "After", func(d row) Cell { return value(d, d.After) }),
	)
}
