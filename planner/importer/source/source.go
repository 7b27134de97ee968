// Package source is what formats are made of: their options, the rows that they write, and their
// account of how a source was read.
package source

import (
	"fmt"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Format is a kind of file that can be imported.
type Format struct {
	Name    string
	Title   string
	Options []*Option
	Streams bool // it reads files only through [csvio.File.Stream], so they can be of any size
	Amends  bool // it fills in the plan's own rows, and gives whole tables to take the place of the plan's
	// SharesHosts says that each file is a source of its own, though all make up the same hosts.
	SharesHosts bool

	Recognizes func(csvio.File) bool // by its content
	Read       func(files []csvio.File, answers Answers, out *Reading)
}

// Reading is what a format made of its files.
type Reading struct {
	Base               planner.Book // that the files are added to
	Book               planner.Book
	Problems, Warnings planner.Problems
	Notes              []string
	Unread             []*planner.Schema // tables that a file holds, or may hold, but that could not be read
	Amended            []*planner.Schema // tables of which the files give only some rows or columns this time

	skips []*skip
}

// Refuse records faults, any one of which stops the import.
func (r *Reading) Refuse(problems ...planner.Problem) {
	for _, p := range problems {
		r.Problems.Add(p)
	}
}

// Failed reports whether anything was refused. If so, it gives up on every table, so that those
// which were never written are not reported as missing.
func (r *Reading) Failed() bool {
	if len(r.Problems) > 0 {
		r.Unread = planner.Schemas
	}
	return len(r.Problems) > 0
}

// Notef adds a sentence on how the source was read.
func (r *Reading) Notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Count writes a number of things, as in "1 pod" and "1,200 pods".
func Count(n int, thing string) string {
	if n != 1 && thing != "series" {
		thing += "s"
	}
	return planner.Grouped(int64(n)) + " " + thing
}
