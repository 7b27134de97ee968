package planner

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Heading is what a file's header cell turned out to mean.
type Heading struct {
	Column *Column // nil for an extra column
	Unit   string  // of bare numbers below it, if not the column's own
	Alias  bool    // it is another word for the column, and gives way to the column's own name
	Units  []string
	Err    error // it names a unit that is not known
}

// Ambiguous reports whether the header names no unit, so that a bare number below it could be in
// any of Units.
func (h Heading) Ambiguous() bool { return h.Units != nil }

func notWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// fold drops letter case, spaces and punctuation, in which people's headers and choices differ.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if notWord(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// No column's name and unit take more bytes than this.
const longestHeading = 64

// Heading works out which column a header names, and in which unit.
func (s *Schema) Heading(header string) Heading {
	folded := fold(header)
	isFolded := func(name string) bool { return fold(name) == folded }
	if !strings.Contains(header, "%") {
		for _, c := range s.Columns {
			switch {
			case c.dimension == dimensions[Network] && strings.Contains(header, "Bps"): // bytes, which folding would take for bits
			case isFolded(c.Name):
				return Heading{Column: c}
			case slices.ContainsFunc(c.Aliases, isFolded):
				return Heading{Column: c, Alias: true}
			case slices.ContainsFunc(c.stems, isFolded):
				return Heading{Column: c, Alias: true, Units: c.dimension.offered}
			}
		}
	}
	// The longest stem wins: "cpu usage (%)" is not the column cpu in some unit.
	for cut := min(len(header), longestHeading) - 1; cut >= 0; cut-- {
		stem, rest := fold(header[:cut]), strings.TrimSpace(header[cut:])
		unit := strings.TrimPrefix(strings.Trim(rest, " _-,()[]"), "in ")
		for _, c := range s.Columns {
			if !c.Numeric() || unit == "" || !c.startsWith(stem, unit) {
				continue
			}
			if suffix, ok := c.UnitSuffix(unit); ok && (stem == "" || notWord(rune(header[cut])) || unicode.IsUpper(rune(header[cut]))) {
				return Heading{Column: c, Unit: suffix}
			}
			if stem != "" && strings.ContainsAny(rest[:1], "([") && c.Unit() != "" {
				return Heading{Column: c, Err: fmt.Errorf("names the unit %q, which is not known; rename the column to %s", unit, c.Name)}
			}
		}
	}
	return Heading{}
}

// startsWith reports whether a header's folded stem names this column.
func (c *Column) startsWith(stem, unit string) bool {
	if stem == "" { // "cores" and "vCPUs" name their column and unit at once
		return c.Name == CPU.Column() && len(unit) > 1
	}
	return c.goesBy(stem)
}

func (c *Column) goesBy(folded string) bool {
	matches := func(name string) bool { return fold(name) == folded }
	return matches(c.Name) || slices.ContainsFunc(c.stems, matches) || slices.ContainsFunc(c.Aliases, matches)
}

// UnitSuffix returns what to write after a bare number to put it in the named unit.
func (c *Column) UnitSuffix(unit string) (string, bool) {
	lower := strings.ToLower(unit)
	switch {
	case c.Form == FormSpan || c.Form == FormMoment:
		nanoseconds, ok := timeUnits[lower]
		if nanoseconds.Equal(timeUnits["s"]) || lower == "utc" {
			return "", true
		}
		return lower, ok
	case lower == "%" || lower == "pct" || lower == "percent":
		return "%", c.Form == FormDecimal || c.Form == FormUsage
	case c.dimension != nil:
		_, ok := c.dimension.factor(unit)
		return unit, ok
	}
	return "", false
}

// LikelyMeant returns the declared column that an extra column's header seems to misspell, or to
// name with a word too many, such as a unit that is not known. It returns "" if there is none.
func (s *Schema) LikelyMeant(header string) string {
	if name := nearest(header, s.columnNames); name != "" {
		return name
	}
	header = header[:min(len(header), longestHeading)]
	for cut := strings.LastIndexFunc(header, notWord); cut > 0; cut = strings.LastIndexFunc(header[:cut], notWord) {
		stem := fold(header[:cut])
		if i := slices.IndexFunc(s.Columns, func(c *Column) bool { return c.Numeric() && c.goesBy(stem) }); i >= 0 {
			return s.Columns[i].Name
		}
	}
	return ""
}
