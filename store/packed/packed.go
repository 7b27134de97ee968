// Package packed turns a plan's tables into the bytes that a database keeps, and back.
package packed

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Pack writes a table as gzipped CSV.
func Pack(t *planner.Table) ([]byte, error) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // fails only for a bad level
	err := errors.Join(csvio.WriteExact(w, t), w.Close())
	return packed.Bytes(), err
}

// Unpack reads back the named table.
func Unpack(name string, packed []byte) (*planner.Table, error) {
	schema := planner.SchemaNamed(name)
	if schema == nil {
		return nil, errors.New("there is no such table")
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return csvio.ReadExact(schema, text)
}
