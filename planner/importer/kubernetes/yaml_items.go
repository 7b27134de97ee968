package kubernetes

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// The parser holds a document at some tens of times its size. No object in a cluster passes 2 MB.
const largestDocument = 16 << 20

var errLargeDocument = errors.New("has a YAML document or list item beyond the limit of 16 MB; export the cluster as JSON")

const outsideItems, beforeFirstItem = -2, -1

// itemSplitter starts a new document at each item of a list and after the last, so that the parser
// holds one item at a time and not the whole cluster. An item that is plain it translates itself,
// and leaves the parser only a stand-in of as many lines.
type itemSplitter struct {
	lines   *bufio.Scanner
	pending bytes.Buffer
	indent  int   // of the items' dashes
	added   []int // the lines that it put in, as the parser numbers them

	item    []byte   // as far as it has been read
	standIn string   // random, so that no file holds it
	plain   [][]byte // the JSON of the stand-ins that the parser has yet to give

	line            int
	bytes, boundary int64 // read so far, and before this document
	fault           error
}

func newItemSplitter(stream io.Reader) *itemSplitter {
	s := &itemSplitter{lines: bufio.NewScanner(stream), indent: outsideItems, standIn: rand.Text()}
	s.lines.Buffer(nil, largestDocument)
	return s
}

func (s *itemSplitter) Read(p []byte) (int, error) {
	for s.pending.Len() < len(p) && s.fault == nil {
		if !s.lines.Scan() {
			s.endItem()
			break
		}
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
		s.endItem()
		s.indent, s.boundary = outsideItems, s.bytes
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
	if s.indent >= 0 {
		s.item = append(append(s.item, line...), '\n')
	} else {
		s.pending.Write(line)
		s.pending.WriteByte('\n')
	}
	if s.line, s.bytes = s.line+1, s.bytes+int64(len(line))+1; s.bytes-s.boundary > largestDocument {
		s.fault = errLargeDocument
	}
}

func (s *itemSplitter) endItem() {
	if json := plainJSON(s.item); json != nil {
		lines := bytes.Count(s.item, []byte("\n"))
		s.plain = append(s.plain, json)
		s.item = append(strconv.AppendQuote(s.item[:0], s.standIn), bytes.Repeat([]byte("\n"), lines)...)
	}
	s.pending.Write(s.item)
	s.item = s.item[:0]
}

// translated returns the item that a document stands in for, or nil.
func (s *itemSplitter) translated(document *yaml.Node) (json []byte) {
	if document.Value == s.standIn {
		json, s.plain = s.plain[0], s.plain[1:]
	}
	return json
}

func (s *itemSplitter) split() {
	s.endItem()
	s.pending.WriteString("---\n")
	s.added, s.boundary = append(s.added, s.line+len(s.added)+1), s.bytes
}

// original is the line of the file that the parser knows by this number.
func (s *itemSplitter) original(line int) int {
	before, _ := slices.BinarySearch(s.added, line)
	return line - before
}
