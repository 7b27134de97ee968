package planner

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one fault in a plan, or one warning about it.
type Problem struct {
	Schema  *Schema // nil if the file is no table
	File    string
	Line    int // in the file; 0 if the problem is not in one row
	Row     int // index in the table, where Line is set
	Column  string
	Value   string
	Message string
	Units   []string // the units to choose from, if the column's header names none
}

// Where names the file, row and column.
func (p Problem) Where() string {
	parts := []string{p.File}
	if p.Line > 0 {
		parts = append(parts, fmt.Sprintf("row %d", p.Line))
	}
	if p.Column != "" {
		parts = append(parts, "column "+p.Column)
	}
	return strings.TrimPrefix(strings.Join(parts, ", "), ", ")
}

// What gives the value and what would be right.
func (p Problem) What() string {
	if p.Value == "" {
		return p.Message
	}
	return fmt.Sprintf("%.80q %s", p.Value, p.Message)
}

func (p Problem) String() string {
	if p.Where() == "" {
		return p.What()
	}
	return p.Where() + ": " + p.What()
}

// Problems is every fault found, as one error.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems as an error, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// A file that is wrong on every one of a million rows needs no million messages.
const maxProblems = 1000

// Add records a problem, up to a limit that the last one then states.
func (ps *Problems) Add(p Problem) {
	switch {
	case len(*ps) < maxProblems:
		*ps = append(*ps, p)
	case len(*ps) == maxProblems:
		*ps = append(*ps, Problem{Message: fmt.Sprintf("there are more problems after these %d", maxProblems)})
	}
}

// Sort orders problems by table, then row.
func (ps Problems) Sort() {
	slices.SortStableFunc(ps[:min(len(ps), maxProblems)], func(a, b Problem) int {
		return cmp.Or(cmp.Compare(slices.Index(Schemas, a.Schema), slices.Index(Schemas, b.Schema)), cmp.Compare(a.Line, b.Line))
	})
}

// WholeTable is the row of a problem that lies in no one row.
const WholeTable = -1

// Problem describes a fault at a row and column of the table. The message follows the cell's value.
func (t *Table) Problem(row int, column, message string) Problem {
	p := Problem{Schema: t.Schema, File: cmp.Or(t.Origin.File, t.Schema.Name+".csv"), Row: row, Column: column, Message: message}
	cells := t.Column(column)
	if cells != nil {
		p.Column = cmp.Or(cells.Written, column)
	}
	if row != WholeTable {
		p.Line, p.Value = t.line(row), cells.At(row)
		if t.Origin.Lines != nil && t.Origin.Lines[row] < 0 {
			p.File = "the plan's " + t.Schema.Name
		}
	}
	return p
}

func (t *Table) line(row int) int {
	if t.Origin.Lines == nil {
		return row + 2
	}
	return int(max(t.Origin.Lines[row], -t.Origin.Lines[row]))
}

// nearest returns the known name that a mistyped one most likely meant, or "".
func nearest(typed string, known iter.Seq[string]) string {
	const mostTried = 2000 // a hint is not worth a quadratic search
	best, bestDistance, tried := "", min(2, len(typed)/3)+1, 0
	for name := range known {
		if tried++; tried > mostTried || len(typed) > 100 {
			return ""
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
		if distance < bestDistance || distance == bestDistance && best != "" && name < best {
			best, bestDistance = name, distance
		}
	}
	return best
}

// DidYouMean ends a message with the known name that is nearest, if any is near.
func DidYouMean(typed string, known iter.Seq[string]) string {
	if name := nearest(typed, known); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}
