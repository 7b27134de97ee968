package csvio

import (
	"bytes"
	"fmt"

	"headroom/planner"
)

// No table has more rows than these allow, with room for blank lines and for breaks inside cells.
const (
	mostLines      = 2 * planner.MaxReplicas
	mostCurveLines = planner.MaxCurvePoints + 1<<20
	mostColumns    = 100_000
)

// checkedText decodes a table, which may be nil if it is unknown. A count of its lines and separators
// comes first, as a short cell takes many times its size once it is read.
func (f File) checkedText(schema *planner.Schema) ([]byte, planner.Problems) {
	refuse := func(format string, limit int64) planner.Problems {
		return planner.Problems{{File: f.Name, Message: fmt.Sprintf(format, planner.Grouped(limit))}}
	}
	most := mostLines
	if schema == nil || schema == planner.Curves {
		most = mostCurveLines
	}
	if max(bytes.Count(f.Data, []byte("\n")), bytes.Count(f.Data, []byte("\r"))) > most {
		return nil, refuse("has more than the limit of %s lines", int64(most))
	}
	for line := range bytes.Lines(f.Data) {
		if len(line) > mostColumns && isTooWide(line) {
			return nil, refuse("has a row of more than the limit of %s cells", mostColumns)
		}
	}
	text, err := decode(f.Data)
	if err != nil {
		return nil, notText(f)
	}
	return text, nil
}

func isTooWide(line []byte) bool {
	for row := range bytes.SplitSeq(line, []byte("\r")) {
		count := func(separator string) int { return bytes.Count(row, []byte(separator)) }
		// Bars also split the hosts in one cell, of which there may be one for each replica.
		if max(count(","), count(";"), count("\t")) > mostColumns || count("|") > planner.MaxReplicas {
			return true
		}
	}
	return false
}
