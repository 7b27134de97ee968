package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
)

type inputColumn struct {
	schema *planner.Schema
	column string
}

// input is a cell in which some plans differ, or the same difference in several rows.
type input struct {
	inputColumn
	rows  []string
	cells []string // by side
}

// A difference gets one line once it is in this many rows.
const leastAlike = 4

func (in *input) isPlacement() bool { return in.schema == planner.Workloads && in.column == "host" }

func (c Comparison) inputs() (inputs []*input) {
	type place struct {
		inputColumn
		row string
	}
	placed := map[place]*input{}
	for side := 1; side < len(c); side++ {
		for _, d := range planner.Diff(c[0].Plan.Book, c[side].Plan.Book) {
			at := place{inputColumn{d.Schema, d.Column}, d.Row}
			if placed[at] == nil {
				placed[at] = &input{at.inputColumn, []string{d.Row}, slices.Repeat([]string{d.Before}, len(c))}
				inputs = append(inputs, placed[at])
			}
			placed[at].cells[side] = d.After
		}
	}
	return inputs
}

// foldAlike keeps a change to a whole column from hiding the others: it becomes one line or, if its values vary, goes last.
func foldAlike(inputs []*input) (folded []*input) {
	type difference struct {
		inputColumn
		cells string
	}
	of := func(in *input) difference { return difference{in.inputColumn, fmt.Sprintf("%q", in.cells)} }
	alike, lines := map[difference][]string{}, map[inputColumn]int{}
	for _, in := range inputs {
		alike[of(in)] = append(alike[of(in)], in.rows...)
	}
	for _, in := range inputs {
		if rows := alike[of(in)]; len(rows) >= leastAlike {
			if in.rows[0] != rows[0] {
				continue
			}
			in.rows = rows
		}
		folded = append(folded, in)
		lines[in.inputColumn]++
	}
	length := func(in *input) int { return max(lines[in.inputColumn], leastAlike-1) }
	slices.SortStableFunc(folded, func(a, b *input) int { return cmp.Compare(length(a), length(b)) })
	return folded
}

// foldPlacements gives one line to where replicas run, which differs in every row of a cluster that is placed afresh.
func foldPlacements(inputs []*input) []*input {
	placements := slices.DeleteFunc(slices.Clone(inputs), func(in *input) bool { return !in.isPlacement() })
	if len(placements) < 2 {
		return inputs
	}
	all := &input{placements[0].inputColumn, []string{"*"}, make([]string, len(placements[0].cells))}
	for side := range all.cells {
		if named := slices.DeleteFunc(slices.Clone(placements), func(in *input) bool { return in.cells[side] == "" }); len(named) > 0 {
			all.cells[side] = "named for " + Count(len(named), "workload")
		}
	}
	return append(slices.DeleteFunc(inputs, (*input).isPlacement), all)
}

func (in *input) title() Cell {
	rows := Capital(rowNouns[in.schema]) + " " + in.rows[0]
	if len(in.rows) > 1 {
		rows = Count(len(in.rows), "row") + " of " + in.schema.Name
	}
	words := strings.TrimSuffix(rows+": "+columnWords(in.column), ": ")
	if in.isPlacement() && in.rows[0] == "*" {
		words = "The hosts that replicas start on"
	}
	return Cell{Text: words, Raw: strings.TrimSuffix(in.schema.Name+"/"+strings.Join(in.rows, "|")+"/"+in.column, "/")}
}

func (in *input) cell(side int) Cell {
	cell := in.cells[side]
	if column := in.schema.Column(in.column); cell == "" && column != nil && column.Default != "" {
		return Cell{Text: valueWords(in.column, column.Default)}
	} else if in.isPlacement() {
		return Cell{Text: cmp.Or(shortened(strings.ReplaceAll(cell, "|", " ")), "placed by the policy"), Raw: cell}
	}
	return Cell{Text: cmp.Or(valueWords(in.column, cell), "–"), Raw: cell}
}

// InputTable lists the cells in which the plans differ.
func (c Comparison) InputTable() *Table {
	return tabulate(Table{Name: "inputs", Title: "What differs in the inputs", Empty: "The inputs are the same."}, foldAlike(foldPlacements(c.inputs())),
		bySide(c, []field[*input]{words("input", "Input", (*input).title)}, false, (*input).cell)...)
}
