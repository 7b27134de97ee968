package csvio

import (
	"encoding/csv"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"headroom/planner"
)

// looksLikeFormula reports whether a spreadsheet would run the text, or would once import has
// stripped its leading apostrophes. A negative number is just a number.
func looksLikeFormula(text string) bool {
	bare := strings.TrimLeft(text, "'")
	return bare != "" && strings.IndexByte("=+-@\t\r", bare[0]) >= 0 && (bare != text || text[0] != '-' || !planner.IsNumber(text))
}

// Guard puts an apostrophe before text that a spreadsheet would run as a formula.
func Guard(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}

func unguard(cell string) string {
	if cell != "" && cell[0] == '\'' && looksLikeFormula(cell) {
		return cell[1:]
	}
	return cell
}

// WriteRows writes a header and rows as CSV, with every cell guarded.
func WriteRows(w io.Writer, header []string, rows int, row func(i int) []string) error {
	return writeRows(w, ',', header, rows, row)
}

func writeRows(w io.Writer, separator rune, header []string, rows int, row func(i int) []string) error {
	out := csv.NewWriter(w)
	out.Comma = separator
	guarded := make([]string, len(header))
	for i := -1; i < rows; i++ {
		cells := header
		if i >= 0 {
			cells = row(i)
		}
		for column, cell := range cells {
			guarded[column] = Guard(cell)
		}
		if len(guarded) == 1 && guarded[0] == "" { // unquoted, it would be an empty line and so no row
			out.Flush()
			if _, err := io.WriteString(w, `""`); err != nil {
				return err
			}
		}
		if err := out.Write(guarded); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// Write exports one table.
func Write(w io.Writer, t *planner.Table) error { return WriteExact(w, withTotalGuarded(t)) }

// FileName is the name under which a table is exported.
func FileName(schema *planner.Schema) string { return schema.Name + ".csv" }

// WriteZip writes a book as a zip of CSV files.
func WriteZip(w io.Writer, book planner.Book) error {
	return finishZip(zip.NewWriter(w), "", book.Tables())
}

func finishZip(archive *zip.Writer, folder string, tables []*planner.Table) error {
	for _, t := range tables {
		// The earliest date that a zip can hold keeps equal books byte for byte equal.
		file, err := archive.CreateHeader(&zip.FileHeader{Name: folder + FileName(t.Schema), Method: zip.Deflate, Modified: zipEpoch})
		if err != nil {
			return err
		}
		if err := Write(file, t); err != nil {
			return err
		}
	}
	return archive.Close()
}

var zipEpoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
