package csvio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/workbook"
)

// IsWorkbook reports whether the file is a spreadsheet's own, even of a kind that cannot be read.
// Ask this before [File.IsZip], as most are zips.
func (f File) IsWorkbook() bool {
	return f.Sheet == "" && (IsWorkbookName(f.Name) || f.isOtherWorkbook() || workbook.Is(f.Data))
}

// IsWorkbookName reports whether a file of this name is a workbook.
func IsWorkbookName(name string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm"}, strings.ToLower(path.Ext(name)))
}

func (f File) isOtherWorkbook() bool {
	const compoundMark = "\xd0\xcf\x11\xe0" // of .xls, and of anything with a password
	return bytes.HasPrefix(f.Data, []byte(compoundMark)) || slices.Contains([]string{".ods", ".xlsb", ".numbers"}, strings.ToLower(path.Ext(f.Name)))
}

// Workbook is an open workbook, whose sheets are read one at a time.
type Workbook struct {
	name   string
	book   *workbook.Book
	sheets [][]workbook.Sheet
}

// OpenWorkbook opens a workbook that may unpack to so many bytes.
func OpenWorkbook(file File, budget int64) (*Workbook, planner.Problems) {
	if file.isOtherWorkbook() {
		return nil, planner.Problems{{File: file.Name, Message: "is a workbook of another kind, or has a password; save it as .xlsx, without one"}}
	}
	book, err := workbook.Open(file.Data, budget)
	if err != nil {
		return nil, unreadable(file.Name, err)
	}
	return &Workbook{file.Name, book, book.Joined()}, nil
}

func unreadable(name string, err error) planner.Problems {
	if errors.Is(err, workbook.ErrTooLarge) {
		return planner.Problems{{File: name, Message: pastUnpackedLimit}}
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		err = fmt.Errorf("it has %.40q in place of a number", number.Num)
	}
	return planner.Problems{{File: name, Message: fmt.Sprintf("cannot be read as a workbook (%v); open it in a spreadsheet and save it as .xlsx", err)}}
}

// SheetNames lists the sheets, hidden ones too.
func (w *Workbook) SheetNames() []string {
	names := make([]string, len(w.sheets))
	for i, parts := range w.sheets {
		names[i] = parts[0].Name
	}
	return names
}

// IsHidden reports whether a spreadsheet would not show the sheet.
func (w *Workbook) IsHidden(sheet int) bool { return w.sheets[sheet][0].Hidden }

// Place names a sheet as problems do.
func (w *Workbook) Place(sheet int) string { return w.name + ", sheet " + w.sheets[sheet][0].Name }

// sheetBreak stands for a line break inside a sheet's cell, so that its lines are its rows. No XML holds it.
const sheetBreak = "\uffff"

// Sheet gives one sheet as a file that [ReadSheet] and [ReadTable] take. The warnings tell of what
// was read although a spreadsheet would not show it so.
func (w *Workbook) Sheet(sheet int) (file File, warnings, problems planner.Problems) {
	file = File{Name: w.Place(sheet), Sheet: w.sheets[sheet][0].Name}
	content, err := w.book.ReadJoined(w.sheets[sheet])
	if err != nil {
		return file, nil, unreadable(file.Name, err)
	}
	file.Data = sheetText(content.Rows)
	warn := func(count int, what string) {
		if count > 0 {
			warnings.Add(planner.Problem{File: file.Name, Message: fmt.Sprintf("%s (%s)", what, planner.Grouped(int64(count)))})
		}
	}
	if w.IsHidden(sheet) {
		warnings.Add(planner.Problem{File: file.Name, Message: "is hidden, and is read all the same"})
	}
	warn(content.HiddenRows, "has hidden or filtered rows, which are read like the others")
	warn(content.Calculated, "has formulas that were saved without their values, which are worked out here")
	warn(content.Repeated, "has cells merged with the one above, which are read as repeating it")
	return file, warnings, nil
}

var sheetQuoter = strings.NewReplacer(`"`, `""`, "\r\n", sheetBreak, "\n", sheetBreak)

// sheetText writes rows as CSV. The first are padded, so that no row is wider than the header.
func sheetText(rows [][]string) []byte {
	width := 0
	for _, cells := range rows {
		width = max(width, len(cells))
	}
	var text bytes.Buffer
	filled := 0
	for _, cells := range rows {
		for i, cell := range cells {
			if i > 0 {
				text.WriteByte(',')
			}
			if cell = Guard(cell); strings.ContainsAny(cell, ",\"\r\n") {
				cell = `"` + sheetQuoter.Replace(cell) + `"`
			}
			text.WriteString(cell)
		}
		if len(cells) > 0 && filled < linesSearched {
			text.WriteString(strings.Repeat(",", width-len(cells)))
			filled++
		}
		text.WriteByte('\n')
	}
	return text.Bytes()
}

// WriteWorkbook writes a book as a workbook, one sheet to a table.
func WriteWorkbook(w io.Writer, book planner.Book) error {
	return workbook.Write(w, sheetsOf(book.Tables()))
}

// RewriteWorkbook writes a plan's workbook again with some tables changed or added. Their sheets are
// written afresh, and the others are kept.
func RewriteWorkbook(w io.Writer, old File, changed []*planner.Table) error {
	book, problems := OpenWorkbook(old, MaxUnpackedBytes)
	if problems != nil {
		return problems
	}
	sheets := sheetsOf(changed)
	for _, name := range book.SheetNames() {
		if i := slices.IndexFunc(changed, func(t *planner.Table) bool { return t.Schema == SchemaOfSheet(name) }); i >= 0 {
			sheets[i].Name = name
		}
	}
	return book.book.Rewrite(w, sheets)
}

// LosesFormulas reports whether [RewriteWorkbook] would put values in the place of any.
func LosesFormulas(old File, changed []*planner.Table) bool {
	book, problems := OpenWorkbook(old, MaxUnpackedBytes)
	return problems == nil && slices.ContainsFunc(book.sheets, func(parts []workbook.Sheet) bool {
		isChanged := slices.ContainsFunc(changed, func(t *planner.Table) bool { return t.Schema == SchemaOfSheet(parts[0].Name) })
		return isChanged && slices.ContainsFunc(parts, book.book.HasFormulas)
	})
}

func sheetsOf(tables []*planner.Table) (sheets []workbook.Table) {
	for _, t := range tables {
		t, numeric := withTotalGuarded(t), make([]bool, len(t.Columns))
		for i, cells := range t.Columns {
			numeric[i] = declaration(t, cells).Numeric() || t.Schema == planner.SettingsTable && cells.Name == "value"
		}
		sheets = append(sheets, workbook.Table{Name: t.Schema.Name, Header: t.Header(), Len: t.Len(),
			Cell:    func(row, column int) string { return t.Columns[column].At(row) },
			Numeric: func(_, column int) bool { return numeric[column] }})
	}
	return sheets
}
