package csvio

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	gzipMark       = []byte{0x1f, 0x8b}
	errUnpacksPast = errors.New("it unpacks to more than the limit of 1 GB; planner import has no such limit")
)

// Stream gives the file as UTF-8 without a byte order mark, unpacked if it is gzipped. A file with
// Open may be a pipe, so stream it only once.
func (f File) Stream() (io.ReadCloser, error) {
	if unpacksPast(f.Data, MaxUnpackedBytes) {
		return nil, errUnpacksPast
	}
	return f.stream()
}

// unpacksPast measures a gzip before a format builds anything of it. Its own word on its size is no
// use, as that wraps at 4 GB and covers only its last member.
func unpacksPast(data []byte, limit int64) bool {
	const bestDeflate = 1032
	if int64(len(data))*bestDeflate <= limit {
		return false
	}
	content, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return false
	}
	size, _ := io.CopyN(io.Discard, content, limit+1) // whoever reads the file reports its faults
	return size > limit
}

func (f File) stream() (io.ReadCloser, error) {
	source := io.NopCloser(bytes.NewReader(f.Data))
	if f.Open != nil {
		var err error
		if source, err = f.Open(); err != nil {
			return nil, err
		}
	}
	buffered := bufio.NewReaderSize(source, 256<<10)
	var content io.Reader = buffered
	if head, _ := buffered.Peek(len(gzipMark)); bytes.Equal(head, gzipMark) {
		var err error
		if content, err = gzip.NewReader(buffered); err != nil {
			return nil, errors.Join(err, source.Close())
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(content, unicode.BOMOverride(transform.Nop)), source}, nil
}

// Head is up to so many bytes from the start of an uploaded file's stream, to tell its format by.
func (f File) Head(size int64) []byte {
	stream, err := File{Data: f.Data}.stream()
	if err != nil {
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(stream, size)) // whoever reads the whole file reports its faults
	return head
}
