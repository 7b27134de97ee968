package importer

import (
	"slices"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Mappings are the user's answers on sheets with headers of their own. A header may have its sheet's
// or file's name and ! before it, and letter case does not matter.
type Mappings struct {
	Sheets  map[string]string // a sheet's or file's name → its table, or skip
	Columns map[string]string // header → column, keep or skip
	Values  map[string]string // header:word → the choice that it stands for
	Decimal string
	Dates   string

	// Propose lets guesses stand where there is no answer. Only what shows them to the user may set it.
	Propose bool
	// Recall returns the layout under which a sheet with this signature was last imported, or nil.
	Recall func(signature string) *csvio.Layout
}

// Sheet tells how one file or sheet was read.
type Sheet struct {
	Name      string
	Signature string
	Schema    *planner.Schema // nil if it is skipped, or nobody has said
	Likely    *planner.Schema // if nobody has said
	Layout    csvio.Layout
	Columns   []SheetColumn
	Lacking   []*planner.Column
	Reading   csvio.Reading

	Named    bool // after its table
	Recalled bool
}

// SheetColumn tells how one column was read.
type SheetColumn struct {
	csvio.Mapping
	Header   string
	Samples  []string
	Column   *planner.Column // nil if it is kept as it is, or skipped
	Guess    *planner.Column // what it may be, where nobody has said
	Implied  string          // the unit that the header names
	AsksUnit bool
	Words    []string // in a column of choices, its cells that are none
}

// IsOwn reports whether the sheet needed more than its name and headers to be read.
func (s *Sheet) IsOwn() bool {
	return !s.Named || s.Recalled || slices.ContainsFunc(s.Columns, func(c SheetColumn) bool { return c.Guess != nil || c.To != "" || c.Values != nil })
}

// Asks reports whether the sheet leaves something open that its layout could settle.
func (s *Sheet) Asks() bool {
	return s.Reading.AsksDates || s.Reading.AsksDecimal || len(s.Lacking) > 0 || slices.ContainsFunc(s.Columns, func(c SheetColumn) bool { return c.Words != nil })
}

// Layouts lists what is worth remembering of some sheets, by signature.
func Layouts(sheets []*Sheet) map[string]csvio.Layout {
	layouts := map[string]csvio.Layout{}
	for _, s := range sheets {
		if l := s.Layout; s.Schema != nil && s.Signature != "" && (!s.Named || len(l.Columns) > 0 || l.Decimal != "" || l.Dates != "") {
			layouts[s.Signature] = l
		}
	}
	return layouts
}
