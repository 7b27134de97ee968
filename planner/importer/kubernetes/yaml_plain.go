package kubernetes

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

// plainItem translates the little YAML that kubectl writes for most objects, several times as fast as
// the parser: ASCII, in block style, with each value on one line or in a literal block. It declines
// anything else, valid or not, and the parser then reads that item.
type plainItem struct {
	translator
	line   []byte // what is left of the present one
	column int    // at which that starts; -1 at the end
	rest   []byte
	keys   [][]byte // of the open mappings
}

// These keep within the parser's limits, and the search for a repeated key short.
const (
	longestPlainKey = 512
	mostPlainKeys   = 300
	deepestPlain    = 200 // columns
)

// plainJSON returns nil if it declines. The text is whole lines.
func plainJSON(text []byte) []byte {
	if slices.ContainsFunc(text, func(c byte) bool { return c > '~' || c < ' ' && c != '\n' }) {
		return nil
	}
	p := plainItem{rest: text, translator: translator{json: make([]byte, 0, len(text))}}
	if p.nextLine(); !p.atDash() || !p.sequence() || p.column >= 0 {
		return nil
	}
	return p.json
}

func (p *plainItem) nextLine() {
	if p.line, p.column = nil, -1; len(p.rest) > 0 {
		p.line, p.rest, _ = bytes.Cut(p.rest, []byte("\n"))
		p.column = 0
		p.advance(0)
	}
}

// advance passes some bytes, and the spaces after them.
func (p *plainItem) advance(n int) {
	for n < len(p.line) && p.line[n] == ' ' {
		n++
	}
	p.line, p.column = p.line[n:], p.column+n
}

func (p *plainItem) atDash() bool { return len(p.line) > 2 && p.line[0] == '-' && p.line[1] == ' ' }

func (p *plainItem) sequence() bool {
	column := p.column
	for opener := byte('['); p.column == column && p.atDash(); opener = ',' {
		p.json = append(p.json, opener)
		p.advance(1)
		if isMapping := p.keyLength() > 0; isMapping && !p.mapping() || !isMapping && !p.value(column) {
			return false
		}
	}
	p.json = append(p.json, ']')
	return p.column <= column
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// keyLength is 0 unless the line goes on with a key and its colon.
func (p *plainItem) keyLength() int {
	for n, c := range p.line {
		if c == ':' && n < longestPlainKey && (n+1 == len(p.line) || p.line[n+1] == ' ') {
			return n
		}
		if !isAlphanumeric(c) && (n == 0 || c != '.' && c != '/' && c != '-' && c != '_') {
			break
		}
	}
	return 0
}

func (p *plainItem) mapping() bool {
	column, outer := p.column, len(p.keys)
	for opener := byte('{'); p.column == column; opener = ',' {
		key := p.line[:p.keyLength()]
		if len(key) == 0 || column > deepestPlain || len(p.keys) > mostPlainKeys || slices.ContainsFunc(p.keys[outer:], func(k []byte) bool { return bytes.Equal(k, key) }) {
			return false
		}
		p.keys, p.json = append(p.keys, key), append(append(append(p.json, opener, '"'), key...), '"', ':')
		if p.advance(len(key) + 1); len(p.line) > 0 {
			if !p.value(column) {
				return false
			}
		} else if !p.below(column) {
			return false
		}
	}
	p.keys, p.json = p.keys[:outer], append(p.json, '}')
	return p.column < column
}

// below reads the value of a key that ends its line.
func (p *plainItem) below(column int) bool {
	switch p.nextLine(); {
	case p.column >= column && p.atDash():
		return p.sequence()
	case p.column > column:
		return p.mapping()
	}
	p.json = append(p.json, "null"...)
	return true
}

// value reads the rest of the line, for a key or a dash in the given column.
func (p *plainItem) value(column int) bool {
	v := p.line
	switch last := len(v) - 1; {
	case last < 0:
		return false
	case string(v) == "|" || string(v) == "|-":
		return p.literal(column, last == 0)
	case string(v) == "{}" || string(v) == "[]":
		p.json = append(p.json, v...)
	case last > 0 && (v[0] == '"' || v[0] == '\'') && bytes.IndexByte(v[1:], v[0]) == last-1 && bytes.IndexByte(v, '\\') < 0:
		p.quote(string(v[1:last]))
	case (isAlphanumeric(v[0]) || v[0] == '/' || v[0] == '$' || v[0] == '-' && last > 0 && v[1] != ' ') &&
		v[last] != ':' && v[last] != ' ' && !bytes.Contains(v, []byte(": ")) && !bytes.Contains(v, []byte(" #")):
		n := yaml.Node{Kind: yaml.ScalarNode, Value: string(v)}
		n.Tag = n.ShortTag()
		p.scalar(&n)
	default:
		return false
	}
	p.nextLine()
	return true
}

// literal reads a block of text that has no blank line.
func (p *plainItem) literal(column int, endsInBreak bool) bool {
	var text []byte
	p.nextLine()
	indent := p.column
	for ; indent > column && p.column >= indent && len(p.line) > 0; p.nextLine() {
		text = append(append(append(text, bytes.Repeat([]byte(" "), p.column-indent)...), p.line...), '\n')
	}
	if !endsInBreak {
		text = bytes.TrimSuffix(text, []byte("\n"))
	}
	p.quote(string(text))
	return len(text) > 0
}
