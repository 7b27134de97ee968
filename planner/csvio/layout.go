package csvio

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"headroom/planner"
)

// Layout says how a sheet with headers of its own is read. What it leaves out is read as in any file.
type Layout struct {
	Table   string             `json:"table"`
	Columns map[string]Mapping `json:"columns,omitempty"` // by header, in lower case
	Decimal string             `json:"decimal,omitempty"` // one of DecimalMarks, for a sheet that does not show it
	Dates   string             `json:"dates,omitempty"`   // one of DateOrders, likewise
}

// Mapping says what one column of a sheet is.
type Mapping struct {
	To     string            `json:"to,omitempty"`     // a header that import knows, or Keep or Skip
	Unit   string            `json:"unit,omitempty"`   // of its bare numbers
	Values map[string]string `json:"values,omitempty"` // what its own words stand for, by their lower case
}

// What may become of a column that is none of the table's, or of a sheet that is no table.
const (
	Keep = "keep"
	Skip = "skip"
)

// The answers to what a sheet may leave open.
var (
	DecimalMarks = []string{"point", "comma"}
	DateOrders   = []string{"day-first", "month-first"}
)

// Key is the form in which a header, a cell or a sheet's name is looked up.
func Key(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func (units Units) layout() Layout {
	l := Layout{Columns: map[string]Mapping{}}
	for header, unit := range units {
		l.Columns[Key(header)] = Mapping{Unit: unit}
	}
	return l
}

// Heading works out what a header means under its mapping.
func (m Mapping) Heading(schema *planner.Schema, header string) planner.Heading {
	h := schema.Heading(header)
	if m.To == Keep || m.To == Skip {
		return planner.Heading{}
	}
	if to := schema.Heading(m.To); m.To != "" && to.Column != nil && (to.Column != h.Column || h.Err != nil || h.Ambiguous()) {
		h = planner.Heading{Column: to.Column, Unit: to.Unit}
		namesUnit := to.Unit != "" || !to.Alias && to.Column.Stem() != to.Column.Name
		if suffix, ok := h.Column.UnitSuffix(h.Column.UnitIn(header)); ok && !namesUnit {
			h.Unit = suffix
		} else if !namesUnit {
			h.Units = h.Column.Units()
		}
	}
	if m.To != "" {
		h.Alias = false
	}
	if h.Column != nil && m.Unit != "" {
		if suffix, ok := h.Column.UnitSuffix(m.Unit); ok {
			h.Unit, h.Units, h.Err = suffix, nil, nil
		} else if m.Unit == planner.Share && h.Column.Form == planner.FormUsage {
			h.Unit, h.Units, h.Err = planner.Share, nil, nil
		}
	}
	return h
}

// Header lists the sheet's headers as it has them.
func (s *Sheet) Header() []string {
	names := make([]string, len(s.Columns))
	for i, cells := range s.Columns {
		names[i] = cells.Name
	}
	return names
}

// Signature is the same for every sheet with these headers, in any order or letter case.
func (s *Sheet) Signature() string {
	names := s.Header()
	for i, name := range names {
		names[i] = Key(name)
	}
	slices.Sort(names)
	sum := sha256.Sum256([]byte(strings.Join(names, "\n")))
	return hex.EncodeToString(sum[:16])
}

// FindSheet reads a file whose headers may be anyone's. The schema is nil if the table is not known yet.
// The sheet is nil if nothing looks like a header.
func FindSheet(file File, schema *planner.Schema) (*Sheet, planner.Problems) {
	text, problems := file.checkedText(schema)
	if problems != nil {
		return nil, problems
	}
	schemas, known := planner.Schemas, map[string]bool{}
	if schema != nil {
		schemas = []*planner.Schema{schema}
	}
	header := findHeader(text, file.separators(), func(cell string) bool {
		if _, asked := known[cell]; !asked {
			known[cell] = slices.ContainsFunc(schemas, func(s *planner.Schema) bool { return s.Heading(cell).Column != nil })
		}
		return known[cell]
	})
	if header.known == 1 && schema != planner.Curves { // that word may as well be a title, or in a row
		widest := findHeader(text, file.separators(), func(string) bool { return false })
		if isTitle, isRow := header.words == 1 && widest.words > 2, header.numbers > 0 && widest.line < header.line; widest.numbers == 0 && (isTitle || isRow) {
			header = widest
		}
	}
	if header.known == 0 && (header.numbers > 0 || header.words < 2) {
		return nil, nil
	}
	return file.parse(text, header)
}

// withValues replaces the words that a mapping explains.
func (m Mapping) withValues(cells *planner.Cells) *planner.Cells {
	if len(m.Values) == 0 {
		return cells
	}
	return cells.Map(func(_ int, cell string) string { return cmp.Or(m.Values[Key(cell)], cell) })
}
