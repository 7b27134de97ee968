package csvio

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// records reads the rows of a text.
type records interface {
	// next returns a record, which it will reuse, with the line on which that starts.
	next() (record []string, line int, err error)
	InputOffset() int64
}

func recordsIn(text []byte, separator rune) records {
	if separator < utf8.RuneSelf && bytes.IndexByte(text, '"') < 0 {
		return &unquoted{text: text, separator: byte(separator)}
	}
	return quoted{newReader(text, separator)}
}

func newReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	// It is slow, matters only before a quote, and with tabs would swallow empty cells.
	r.TrimLeadingSpace = separator != '\t' && bytes.Contains(text, []byte(` "`))
	return r
}

type quoted struct{ *csv.Reader }

func (r quoted) next() (record []string, line int, err error) {
	if record, err = r.Read(); err == nil {
		line, _ = r.FieldPos(0)
	} else if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		line = fault.StartLine
	}
	return record, line, err
}

// unquoted reads a text without any quote mark as [csv.Reader] would, in a third of the time.
// Long traces and curves are such texts.
type unquoted struct {
	text      []byte
	separator byte
	lines     string // the next few, so that a row needs no string of its own
	offset    int    // just past those
	line      int
	record    []string
}

func (r *unquoted) InputOffset() int64 { return int64(r.offset - len(r.lines)) }

func (r *unquoted) next() ([]string, int, error) {
	var row string
	for ; row == ""; r.line++ {
		if r.lines == "" && !r.refill() {
			return nil, 0, io.EOF
		}
		row, r.lines, _ = strings.Cut(r.lines, "\n")
		row = strings.TrimSuffix(row, "\r")
	}
	record, from := r.record[:0], 0
	for i := range len(row) {
		if row[i] == r.separator {
			record, from = append(record, row[from:i]), i+1
		}
	}
	r.record = append(record, row[from:])
	return r.record, r.line, nil
}

func (r *unquoted) refill() bool {
	rest := r.text[r.offset:]
	size := min(len(rest), 16<<10)
	toLineEnd, _, _ := bytes.Cut(rest[size:], []byte("\n"))
	r.lines = string(rest[:min(len(rest), size+len(toLineEnd)+1)])
	r.offset += len(r.lines)
	return r.lines != ""
}
