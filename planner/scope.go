package planner

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// scope is what is known while a book is being read: the names that a cell may refer to, and the
// faults so far.
type scope struct {
	start                                   time.Time
	inventory                               inventory
	pools, curves, sensitivities, workloads map[string]int
	curvesInLowerCase                       map[string][]int
	quotas                                  map[owner]int

	steps map[string]Step // by their text: generated plans repeat a few steps in thousands of programs

	problems, warnings Problems
	refused            map[cellRef]bool
}

type cellRef struct {
	schema *Schema
	row    int
	column string
}

// anyRow stands in a cellRef for a fault anywhere in the column or, without one, in the table.
const anyRow = -2

func (s *scope) refuse(t *Table, row int, column, format string, args ...any) {
	if s.refused == nil {
		s.refused = map[cellRef]bool{}
	}
	s.refused[cellRef{t.Schema, anyRow, ""}], s.refused[cellRef{t.Schema, anyRow, column}] = true, true
	if len(s.problems) <= maxProblems {
		s.refused[cellRef{t.Schema, row, column}] = true
		s.problems.Add(t.Problem(row, column, fmt.Sprintf(format, args...)))
	}
}

func (s *scope) warn(t *Table, row int, column, format string, args ...any) {
	if len(s.warnings) <= maxProblems {
		s.warnings.Add(t.Problem(row, column, fmt.Sprintf(format, args...)))
	}
}

// sound reports whether a cell has no fault, so that one mistake is not reported as several.
func (s *scope) sound(t *Table, row int, column string) bool {
	return !s.refused[cellRef{t.Schema, row, column}] && !s.refused[cellRef{t.Schema, WholeTable, column}]
}

func (s *scope) soundTable(t *Table) bool { return s.soundColumn(t.Schema, "") }

func (s *scope) soundColumn(schema *Schema, column string) bool {
	return !s.refused[cellRef{schema, anyRow, column}]
}

// errUncheckable is the fault of a cell that refers to something already refused. It is not reported.
var errUncheckable = errors.New("cannot be checked")

// unknownIn words the fault of a name that a table lacks, unless that table or its names are missing.
func (s *scope) unknownIn(schema *Schema, format string, args ...any) error {
	if s.refused[cellRef{schema, WholeTable, ""}] || s.refused[cellRef{schema, WholeTable, schema.Key[0]}] {
		return errUncheckable
	}
	return fmt.Errorf(format, args...)
}

// hint suggests a name, until there are too many faults for anyone to read the hints.
func (s *scope) hint(typed string, known iter.Seq[string]) string {
	if len(s.problems) > 50 {
		return ""
	}
	return DidYouMean(typed, known)
}

// indexNames maps each name in the table to its row, and refuses those that come twice.
func (s *scope) indexNames(t *Table) map[string]int {
	rows, names := make(map[string]int, t.Len()), t.Column("name")
	for row := range t.Len() {
		name := names.At(row)
		if len(name) > maxNameBytes { // results repeat a name for each host or replica
			s.refuse(t, row, "name", "is longer than the limit of %s bytes", Grouped(maxNameBytes))
		}
		if first, taken := rows[name]; taken {
			s.refuse(t, row, "name", "is already the name of row %d; names must be unique", t.line(first))
		} else if name != "" {
			rows[name] = row
		}
	}
	return rows
}

func joinSorted(names iter.Seq[string]) string { return strings.Join(slices.Sorted(names), ", ") }
