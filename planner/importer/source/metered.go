package source

import "io"

// Metered is a stream of items, which are held one at a time. It fails once one is longer than Most
// bytes, give or take what its reader buffers.
type Metered struct {
	io.Reader
	Most    int
	TooLong error
	read    int
}

// NextItem marks the start of an item.
func (m *Metered) NextItem() { m.read = 0 }

func (m *Metered) Read(p []byte) (int, error) {
	if m.read > m.Most {
		return 0, m.TooLong
	}
	n, err := m.Reader.Read(p[:min(len(p), 1<<20)])
	m.read += n
	return n, err
}
