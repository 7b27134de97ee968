package planner

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Op is what a change does.
type Op string

// The operations, as they are written.
const (
	Set       Op = "="
	Increase  Op = "+="
	Scale     Op = "*="
	AddRow    Op = "+"
	RemoveRow Op = "-"
)

// Change is one step of a what-if, such as pools/games/cpu_ratio=1.5. Links store its text, so the
// text is a public format.
type Change struct {
	Op     Op
	Schema *Schema
	Rows   string // a key or column=value, still percent-encoded so that * stays a wildcard
	Column string
	Value  string
}

var nameEscaper = strings.NewReplacer("%", "%25", "/", "%2F", "*", "%2A", "=", "%3D", ":", "%3A")

// EscapeName writes a row's name so that a change reads it as that name and nothing else.
func EscapeName(name string) string { return nameEscaper.Replace(name) }

// SetCell is the change that sets one cell of the row with the given key.
func SetCell(schema *Schema, column, value string, key ...string) Change {
	parts := make([]string, len(key))
	for i, part := range key {
		parts[i] = EscapeName(part)
	}
	return Change{Op: Set, Schema: schema, Rows: strings.Join(parts, ":"), Column: column, Value: value}
}

// NewRow adds a row and fills in those of its cells, given as column and value, that are not blank.
func NewRow(schema *Schema, name string, cells ...[2]string) []Change {
	changes := []Change{{Op: AddRow, Schema: schema, Rows: EscapeName(name)}}
	for _, cell := range cells {
		if cell[1] != "" {
			changes = append(changes, SetCell(schema, cell[0], cell[1], name))
		}
	}
	return changes
}

// UnusedName numbers a name until it is not taken.
func UnusedName(stem string, taken func(string) bool) string {
	name := stem
	for n := 2; taken(name); n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return name
}

// Target is the change without its operation and value: table/rows/column.
func (c Change) Target() string { return c.Schema.Name + "/" + c.Rows + "/" + escapeColumn(c.Column) }

// escapeColumn also hides a last character that would read as part of the operation.
func escapeColumn(name string) string {
	name = EscapeName(name)
	if last := len(name) - 1; last >= 0 && strings.IndexByte("+- \t\n\f\r", name[last]) >= 0 {
		return fmt.Sprintf("%s%%%02X", name[:last], name[last])
	}
	return name
}

func (c Change) String() string {
	if c.Op == AddRow || c.Op == RemoveRow {
		return string(c.Op) + c.Schema.Name + "/" + c.Rows
	}
	return c.Target() + string(c.Op) + c.Value
}

var (
	rowChange  = regexp.MustCompile(`^([+-])([^/]+)/([^/]+)$`)
	cellChange = regexp.MustCompile(`(?s)^([^/+-][^/]*)/([^/]+)/([^=]+?)(\s*)([-+*/]?=)(.*)$`)
)

// ParseChanges reads a list of changes. The error is a [Problems].
func ParseChanges(texts []string) ([]Change, error) {
	var changes []Change
	var problems Problems
	for _, text := range texts {
		change, err := parseChange(text)
		if err != nil {
			problems.Add(changeProblem(text, err))
		}
		changes = append(changes, change)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return changes, nil
}

func changeProblem(text string, err error) Problem {
	return Problem{File: "what-if", Value: text, Message: err.Error()}
}

var errEscape = errors.New("has a % that starts no escape; write a % in a name as %25")

func parseChange(text string) (Change, error) {
	var c Change
	var table string
	var err error
	if m := rowChange.FindStringSubmatch(text); m != nil {
		c.Op, table, c.Rows = Op(m[1]), m[2], m[3]
	} else if m := cellChange.FindStringSubmatch(text); m != nil {
		table, c.Rows, c.Op, c.Value = m[1], m[2], Op(m[5]), strings.TrimSpace(m[6])
		if c.Column, err = url.PathUnescape(m[3]); err != nil {
			return c, errEscape
		}
		if c.Op != Set && c.Op != Increase && c.Op != Scale {
			return c, fmt.Errorf("uses %s, which is no operation; take away with +=-2, and divide with *=0.5", c.Op)
		}
		if c.Op == Set && m[4] != "" && !strings.HasPrefix(m[6], " ") {
			return c, errors.New("has a space before its =, which is how a link shows a +; in a link write += as %2B=")
		}
	} else {
		return c, errors.New("is not a change; write it like pools/games/cpu_ratio=1.5, hosts/a100/count+=8, workloads/*/replicas*=1.2, +hosts/new or -hosts/old")
	}
	if c.Schema = SchemaNamed(table); c.Schema == nil {
		return c, fmt.Errorf("names no table; there are %s", SchemaNames())
	}
	if rows, err := url.PathUnescape(c.Rows); err != nil || !utf8.ValidString(rows+" "+c.Value) {
		return c, errEscape
	}
	return c, nil
}

// unescape decodes part of a change's Rows, which parsing has checked.
func unescape(part string) string {
	text, _ := url.PathUnescape(part)
	return text
}

// Written is some changes as text.
func Written(changes ...Change) []string {
	texts := make([]string, len(changes))
	for i, c := range changes {
		texts[i] = c.String()
	}
	return texts
}
