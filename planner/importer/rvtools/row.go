package rvtools

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
)

// row reads one row's cells, and refuses those that are no good.
type row struct {
	*estate
	sheet *sheet
	index int
}

func (e *estate) rows(t *tab) func(yield func(row) bool) {
	return func(yield func(row) bool) {
		for _, s := range e.tabs[t] {
			for i := range s.Len() {
				if !yield(row{e, s, i}) {
					return
				}
			}
		}
	}
}

func (r row) text(c column) string { return r.sheet.cells(c).At(r.index) }

// vCenter tells apart things of one name in several exports.
func (r row) vCenter() string { return strings.ToLower(r.text(server)) }

func (r row) refuse(c column, message string) {
	r.Refuse(r.sheet.Problem(r.index, r.sheet.cells(c).Name, message))
}

// unknown is the figure of a blank cell.
const unknown = -1

const largest = 1e9

func (r row) figure(c column, most float64) float64 {
	cell := r.text(c)
	if cell == "" {
		return unknown
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(cell, "%")), 64)
	if err != nil || !(n >= 0 && n <= most) {
		r.refuse(c, "is not a number from 0 to "+planner.Grouped(int64(most)))
		return unknown
	}
	return n
}

func (r row) size(c column) int64 {
	n, err := strconv.ParseFloat(r.text(c), 64)
	if err != nil || n != math.Trunc(n) || n < 1 || n > largest {
		r.refuse(c, "is not a whole number from 1 to "+planner.Grouped(largest))
		return 1
	}
	return int64(n)
}

// A spreadsheet saves True and False in its own language.
var (
	trueWords  = strings.Fields("true yes 1 wahr vrai verdadero vero verdadeiro waar sant")
	falseWords = strings.Fields("false no 0 falsch faux falso onwaar falskt")
)

func (r row) is(c column, ifBlank bool) bool {
	cell := strings.ToLower(r.text(c))
	if cell != "" && !slices.Contains(trueWords, cell) && !slices.Contains(falseWords, cell) {
		r.refuse(c, "is not True or False")
	}
	return slices.Contains(trueWords, cell) || cell == "" && ifBlank
}
