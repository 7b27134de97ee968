package csvio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"headroom/planner"
)

const mostColumns = 100_000

// mostLines leaves a table's rows room for blank lines, and for breaks inside cells. An unknown table is nil.
func mostLines(schema *planner.Schema) int {
	if schema == nil || schema == planner.Curves {
		return planner.MaxCurvePoints + 1<<20
	}
	return 2 * schema.MostRows()
}

// gauge counts a table's lines and separators as they go by, and fails at a limit. That comes before
// any reading, as a short cell takes many times its size once it is read.
type gauge struct {
	file           string
	mostLines      int
	feeds, returns int
	inRow          [len(rowLimits)]int
}

var rowLimits = [...]struct {
	separator string
	most      int
}{
	{",", mostColumns}, {";", mostColumns}, {"\t", mostColumns},
	{"|", planner.MaxReplicas}, // bars also split the hosts in one cell, of which there may be one for each replica
}

// Write fails with [planner.Problems].
func (g *gauge) Write(text []byte) (int, error) {
	// A row that lies within one chunk cannot be too wide, so only those at its ends are counted.
	for chunk := range slices.Chunk(text, mostColumns) {
		g.feeds, g.returns = g.feeds+bytes.Count(chunk, []byte("\n")), g.returns+bytes.Count(chunk, []byte("\r"))
		if max(g.feeds, g.returns) > g.mostLines {
			return 0, g.refuse("has more than the limit of %s lines", g.mostLines)
		}
		first, _, _ := bytes.Cut(chunk, []byte("\n"))
		first, _, _ = bytes.Cut(first, []byte("\r"))
		if g.widen(first) {
			return 0, g.refuse("has a row of more than the limit of %s cells", mostColumns)
		}
		if len(first) < len(chunk) {
			clear(g.inRow[:])
			g.widen(chunk[bytes.LastIndexAny(chunk, "\r\n")+1:])
		}
	}
	return len(text), nil
}

func (g *gauge) widen(text []byte) (tooWide bool) {
	for i, limit := range rowLimits {
		g.inRow[i] += bytes.Count(text, []byte(limit.separator))
		tooWide = tooWide || g.inRow[i] > limit.most
	}
	return tooWide
}

func (g *gauge) refuse(format string, limit int) error {
	return planner.Problems{{File: g.file, Message: fmt.Sprintf(format, planner.Grouped(int64(limit)))}}
}

// checkedText decodes a table that is within the limits.
func (f File) checkedText(schema *planner.Schema) ([]byte, planner.Problems) {
	_, err := (&gauge{file: f.Name, mostLines: mostLines(schema)}).Write(f.Data)
	if problems, refused := errors.AsType[planner.Problems](err); refused {
		return nil, problems
	}
	text, err := decode(f.Data)
	if err != nil {
		return nil, notText(f)
	}
	return text, nil
}
