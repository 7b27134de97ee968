package csvio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"headroom/planner"
)

// The most that one import takes, as sent and once its zips are unpacked.
const (
	MaxUploadBytes   = 256 << 20
	MaxUnpackedBytes = 1 << 30
)

const pastUnpackedLimit = "unpacks to more than the limit of 1 GB"

// baseName drops the folders from a name, whichever system wrote them.
func baseName(name string) string { return path.Base(strings.ReplaceAll(name, `\`, "/")) }

// IsTableFile reports whether a file in a folder or zip should be read. Hidden files and the lock
// files of spreadsheets should not.
func IsTableFile(name string) bool {
	base := strings.ToLower(baseName(name))
	return (path.Ext(base) == ".csv" || path.Ext(base) == ".tsv") && !strings.HasPrefix(base, ".") && !strings.HasPrefix(base, "~$")
}

// SchemaOf returns the table that a file's name stands for, or nil.
func SchemaOf(name string) *planner.Schema {
	base := baseName(name)
	return planner.SchemaNamed(strings.TrimSuffix(base, path.Ext(base)))
}

// SchemaOfSheet returns the table that a sheet's name stands for, or nil.
func SchemaOfSheet(name string) *planner.Schema {
	return planner.SchemaNamed(strings.ReplaceAll(strings.TrimSuffix(Key(name), ".csv"), " ", "_"))
}

// IsZip reports whether the file is a zip archive.
func (f File) IsZip() bool {
	return bytes.HasPrefix(f.Data, []byte("PK\x03\x04")) || strings.EqualFold(path.Ext(f.Name), ".zip")
}

// Unzip returns the CSV files in a zip. It checks their size before it unpacks any.
func Unzip(file File, budget int64) ([]File, error) {
	refuse := func(format string, args ...any) ([]File, error) {
		return nil, planner.Problems{{File: file.Name, Message: fmt.Sprintf(format, args...)}}
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		return refuse("is not a whole zip file: %v", err)
	}
	var entries []*zip.File
	for _, entry := range archive.File {
		if IsTableFile(entry.Name) {
			if entry.UncompressedSize64 > uint64(budget) {
				return refuse(pastUnpackedLimit)
			}
			entries, budget = append(entries, entry), budget-int64(entry.UncompressedSize64)
		}
	}
	if len(entries) == 0 {
		return refuse("holds no CSV files; a workbook is imported as it is, without a zip around it")
	}
	files := make([]File, len(entries))
	for i, entry := range entries {
		files[i], err = unpack(entry)
		if errors.As(err, &planner.Problems{}) {
			return nil, err
		} else if err != nil {
			return refuse("has a damaged file, %s: %v", entry.Name, err)
		}
	}
	return files, nil
}

// A larger file is unpacked twice, so that one past the limits of a table is never held.
const heldUnchecked = 32 << 20

func unpack(entry *zip.File) (File, error) {
	if entry.UncompressedSize64 > heldUnchecked {
		if err := pour(&gauge{file: entry.Name, mostLines: mostLines(SchemaOf(entry.Name))}, entry); err != nil {
			return File{}, err
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
	err := pour(data, entry)
	return File{Name: entry.Name, Data: data.Bytes()}, err
}

func pour(into io.Writer, entry *zip.File) error {
	content, err := entry.Open() // its reader fails on more bytes than were declared
	if err == nil {
		_, err = io.Copy(into, content)
	}
	return err
}
