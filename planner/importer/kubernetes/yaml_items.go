package kubernetes

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// The parser holds a document whole, at hundreds of bytes for each value, however short that is. A pod has a few hundred.
const mostYAMLValues = 250_000

var errLargeDocument = errors.New("has a YAML document or list item beyond the limit of 16 MB, or of 250,000 values; export the cluster as JSON")

const outsideItems, beforeFirstItem = -2, -1

// itemSplitter starts a new document at each item of a list and after the last, so that the parser
// holds one item at a time and not the whole cluster.
type itemSplitter struct {
	lines   *bufio.Scanner
	pending bytes.Buffer
	indent  int   // of the items' dashes
	added   []int // the lines that it put in, as the parser numbers them

	line     int
	bytes    int64 // read so far
	document documentSize
	fault    error
}

type documentSize struct {
	bytes  int
	values int // roughly: lines and commas
}

func newItemSplitter(stream io.Reader) *itemSplitter {
	s := &itemSplitter{lines: bufio.NewScanner(stream), indent: outsideItems}
	s.lines.Buffer(nil, largestObject)
	return s
}

func (s *itemSplitter) Read(p []byte) (int, error) {
	for s.pending.Len() < len(p) && s.fault == nil && s.lines.Scan() {
		s.take(s.lines.Bytes())
	}
	if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		s.fault = errLargeDocument
	} else if err != nil {
		s.fault = err
	}
	if s.fault != nil {
		return 0, s.fault
	}
	return s.pending.Read(p)
}

func (s *itemSplitter) take(line []byte) {
	text := bytes.TrimSpace(line)
	indent := len(line) - len(bytes.TrimLeft(line, " "))
	isItem := string(text) == "-" || bytes.HasPrefix(text, []byte("- "))
	switch {
	case len(text) == 0 || text[0] == '#':
	case bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("...")):
		s.indent, s.document = outsideItems, documentSize{}
	case isItem && (s.indent == beforeFirstItem || s.indent == indent):
		s.split()
		s.indent = indent
	case indent == 0 && s.indent >= 0:
		s.split()
		s.indent = outsideItems
		fallthrough
	case s.indent < 0:
		if s.indent = outsideItems; indent == 0 && string(text) == "items:" {
			s.indent = beforeFirstItem
		}
	}
	s.pending.Write(line)
	s.pending.WriteByte('\n')
	s.line, s.bytes = s.line+1, s.bytes+int64(len(line))+1
	s.document.bytes += len(line) + 1
	s.document.values += 1 + bytes.Count(line, []byte(","))
	if s.document.bytes > largestObject || s.document.values > mostYAMLValues {
		s.fault = errLargeDocument
	}
}

func (s *itemSplitter) split() {
	s.pending.WriteString("---\n")
	s.added, s.document = append(s.added, s.line+len(s.added)+1), documentSize{}
}

// original is the line of the file that the parser knows by this number.
func (s *itemSplitter) original(line int) int {
	before, _ := slices.BinarySearch(s.added, line)
	return line - before
}
