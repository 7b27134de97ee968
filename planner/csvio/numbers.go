package csvio

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"headroom/planner"
)

// numberStyle is the decimal mark that a file uses.
type numberStyle int

const (
	unknownMark numberStyle = iota
	pointMark
	commaMark
)

var (
	numberStyles = map[string]numberStyle{DecimalMarks[0]: pointMark, DecimalMarks[1]: commaMark}
	// written splits a cell into a sign or currency, digits with their marks, and a unit.
	written = regexp.MustCompile(`^([-+$€£¥ ]*)(\d[\d.,' ’\x{a0}\x{202f}]*\d)((?:[eE][-+]?\d+)?(?:[^\d.,:/-][^\d]*)?)$`)
	// validIn holds how each style may write digits: thousands in threes, then one decimal mark.
	validIn = map[numberStyle]*regexp.Regexp{
		pointMark: regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([,' ’\x{a0}\x{202f}]\d{3})+)(\.\d+)?$`),
		commaMark: regexp.MustCompile(`^(\d+|[1-9]\d{0,2}([.' ’\x{a0}\x{202f}]\d{3})+)(,\d+)?$`),
	}
	errEitherMark = errors.New("could have a decimal mark or a thousands mark; write it without a thousands mark, and with other than three decimals")
)

// readings returns the cell as a plain number under each style, blank where it is not valid in it.
func readings(cell string) (point, comma string) {
	m := written.FindStringSubmatch(cell)
	if m == nil {
		return "", ""
	}
	under := func(style numberStyle, mark rune) string {
		if !validIn[style].MatchString(m[2]) {
			return ""
		}
		return m[1] + strings.Map(func(r rune) rune {
			if r == mark {
				return '.'
			}
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, m[2]) + m[3]
	}
	return under(pointMark, '.'), under(commaMark, ',')
}

// styleOf finds a table's decimal mark from the cells that can be read only one way. Without any,
// a file split by semicolons could have either; all others have points.
func (s *Sheet) styleOf(numeric []*planner.Cells) numberStyle {
	separator := s.Separator
	if separator != ';' && !slices.ContainsFunc(numeric, func(c *planner.Cells) bool { return strings.Contains(c.Joined(), ",") }) {
		return pointMark
	}
	var sawPoint, sawComma bool
	for _, cells := range numeric {
		firstRow(cells, func(cell string) bool {
			if strings.ContainsAny(cell, ".,") {
				point, comma := readings(cell)
				sawPoint, sawComma = sawPoint || point != "" && comma == "", sawComma || comma != "" && point == ""
			}
			return sawPoint && sawComma
		})
	}
	switch {
	case sawComma && !sawPoint && !s.stored:
		return commaMark
	case sawComma || !sawPoint && separator == ';':
		return unknownMark
	}
	return pointMark
}

// styleFor keeps an answer of decimal commas from a cell that a workbook may have stored as a number.
func (s *Sheet) styleFor(cell string, style numberStyle) numberStyle {
	if s.stored && style == commaMark && planner.IsNumber(cell) && !strings.HasSuffix(cell, "0") {
		return unknownMark
	}
	return style
}

// plain rewrites a number with a decimal point and no thousands marks. Other cells are unchanged.
func (style numberStyle) plain(cell string) (string, error) {
	if planner.IsNumber(cell) && (style == pointMark || !strings.Contains(cell, ".")) || !mayHaveMarks(cell) {
		return cell, nil
	}
	switch point, comma := readings(cell); {
	case point == "" && comma == "":
		return cell, nil
	case comma == "" || point == comma || point != "" && style == pointMark:
		return point, nil
	case point == "" || style == commaMark:
		return comma, nil
	}
	return cell, errEitherMark
}

// mayHaveMarks is false for the likes of 512 MiB, in which nothing lies between digits.
func mayHaveMarks(cell string) bool {
	const digits = "0123456789"
	return strings.ContainsAny(cell[:max(0, strings.LastIndexAny(cell, digits))], ".,' ’\u00a0\u202f")
}

func asPercentage(cell string) string {
	if share, err := decimal.NewFromString(cell); planner.IsNumber(cell) && err == nil {
		return share.Shift(2).String() + "%"
	}
	return cell
}

// PlainNumbers rewrites the named columns with decimal points and no thousands marks.
func (s *Sheet) PlainNumbers(names ...string) planner.Problems {
	var problems planner.Problems
	others := func(c *planner.Cells) bool { return !slices.Contains(names, c.Name) }
	style := s.styleOf(slices.DeleteFunc(slices.Clone(s.Columns), others))
	for i, cells := range s.Columns {
		if others(cells) {
			continue
		}
		s.Columns[i] = cells.Map(func(row int, cell string) string {
			plain, err := style.plain(cell)
			if err != nil {
				problems.Add(planner.Problem{File: s.Origin.File, Line: int(s.Origin.Lines[row]), Row: row, Column: cells.Name, Value: cell, Message: err.Error()})
			}
			return plain
		})
	}
	return problems
}

// Typed tidies a cell that someone typed into the grid, as import would tidy it.
func Typed(column *planner.Column, cell string) string {
	cell = strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(cell, "\uFFFD"), "\r\n", "\n"))
	if column == nil {
		return cell
	}
	if column.Numeric() {
		cell, _ = pointMark.plain(cell)
	}
	return column.Tidy(cell, "")
}
