package importer

import (
	"headroom/planner"
	"headroom/planner/csvio"
)

// Paste adds rows copied from a spreadsheet to one table of a book, as [Format.Import] adds files,
// but curves point by point. Rows without a header follow the given one.
func Paste(base planner.Book, schema *planner.Schema, pasted string, header []string, units csvio.Units) (*Imported, error) {
	read := csvio.ReadPasted(schema, pasted, header, units)
	r := reading{problems: read.Problems, warnings: read.Warnings}
	if read.Table == nil {
		r.unread = append(r.unread, schema)
	} else {
		r.book = planner.NewBook(read.Table)
	}
	return r.check(base.MergePoints)
}
