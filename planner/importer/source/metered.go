package source

import (
	"bytes"
	"io"
)

// Metered is a stream of JSON items, which are held one at a time. It fails once one is longer than Most
// bytes, or opens more than MostBraces objects, give or take what its reader buffers.
type Metered struct {
	io.Reader
	Most         int
	MostBraces   int // 0 for any number
	TooLong      error
	read, braces int
}

// NextItem marks the start of an item.
func (m *Metered) NextItem() { m.read, m.braces = 0, 0 }

func (m *Metered) Read(p []byte) (int, error) {
	if m.read > m.Most || m.MostBraces > 0 && m.braces > m.MostBraces {
		return 0, m.TooLong
	}
	n, err := m.Reader.Read(p[:min(len(p), 64<<10)])
	m.read, m.braces = m.read+n, m.braces+bytes.Count(p[:n], []byte("{"))
	return n, err
}
