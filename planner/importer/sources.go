package importer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Source is what one cluster or spreadsheet gave at its last import.
type Source struct {
	Name   string `json:"name"`
	Format string `json:"format"`
	Amends bool   `json:"amends,omitempty"`

	// Of a spreadsheet.
	File    string                  `json:"file,omitempty"`
	Named   bool                    `json:"-"`
	Header  []string                `json:"header,omitempty"`
	Layouts map[string]csvio.Layout `json:"layouts,omitempty"`

	Book  planner.Book `json:"-"`
	known bool         // from an earlier import
}

// Sources is a plan's sources, from the one that was imported longest ago.
type Sources []Source

// Names lists each name once.
func (all Sources) Names() (names []string) {
	for _, s := range all {
		if !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	return names
}

const sourcesIndex = "sources.json"

func sourceEntry(source int, schema *planner.Schema) string {
	return fmt.Sprintf("%d/%s", source+1, csvio.FileName(schema))
}

// Pack writes the sources as a zip: an index, and a folder of tables for each.
func (all Sources) Pack(w io.Writer) error {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	index, err := archive.Create(sourcesIndex)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(index).Encode(all); err != nil {
		return err
	}
	for i, s := range all {
		for _, t := range s.Book.Tables() {
			file, err := archive.Create(sourceEntry(i, t.Schema))
			if err != nil {
				return err
			}
			if err := csvio.WriteExact(file, t); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

// UnpackSources reads back what [Sources.Pack] wrote. No data is no sources.
func UnpackSources(data []byte) (all Sources, err error) {
	if len(data) == 0 {
		return nil, nil
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	index, err := fs.ReadFile(archive, sourcesIndex)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(index, &all); err != nil {
		return nil, err
	}
	for i := range all {
		for _, schema := range planner.Schemas {
			if _, err := fs.Stat(archive, sourceEntry(i, schema)); err != nil {
				continue
			}
			text, err := fs.ReadFile(archive, sourceEntry(i, schema))
			if err != nil {
				return nil, err
			}
			t, err := csvio.ReadExact(schema, text)
			if err != nil {
				return nil, err
			}
			all[i].Book = all[i].Book.With(t)
		}
	}
	return all, nil
}
