package csvio

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"headroom/planner"
)

// WriteExact writes a table to be stored.
func WriteExact(w io.Writer, t *planner.Table) error { return WriteRows(w, t.Header(), t.Len(), t.Row) }

// ReadExact reads back what [WriteExact] wrote, with no guessing, trimming or skipping, so that stored
// tables open as they were saved whatever import learns later.
func ReadExact(schema *planner.Schema, text []byte) (*planner.Table, error) {
	// WriteExact ends its lines with LF, so a CR before one belongs to a cell. The reader drops one such CR.
	r := csv.NewReader(bytes.NewReader(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\r\r\n"))))
	header, err := r.Read()
	columns := make([]planner.CellsBuilder, len(header))
	for r.ReuseRecord = true; err == nil; {
		var record []string
		if record, err = r.Read(); err == nil {
			for i, cell := range record {
				columns[i].Add(unguard(cell))
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("reading the stored %s: %w", schema.Name, err)
	}
	t := &planner.Table{Schema: schema}
	for i, name := range header {
		t.Columns = append(t.Columns, columns[i].Cells(unguard(name)))
	}
	return t, nil
}
