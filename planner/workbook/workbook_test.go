package workbook

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"headroom/planner/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t rapid.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const first, plenty = "Sheet1", 1 << 30

func read(file *excelize.File) Content {
	book := must(Open(must(file.WriteToBuffer()).Bytes(), plenty))
	return must(book.Read(book.Sheets[0]))
}

func TestANumberIsReadAsItsFormatMeansIt(t *testing.T) {
	for _, c := range []struct {
		stored     float64
		code, want string
	}{
		{0.30000000000000004, "General", "0.3"},
		{1234.5678, "#,##0.0", "1234.5678"},
		{0.07, "0%", "7%"},
		{0.9995, "0.0%", "99.95%"},
		{35, `0"%"`, "35 %"},
		{64, `0\ "GB"`, "64 GB"},
		{65536, `0,"GB"`, "65536"},
		{12.5, `[$€-407]\ #,##0.00;[Red]\-0`, "12.5"},
		{46461, "d/m/yy", "2027-03-15"},
		{46461.3333333333, "mmm-yy", "2027-03-15 08:00:00"},
		{46461.5, "h:mm", "2027-03-15 12:00:00"},
		{0.0625, "h:mm AM/PM", "1:30:00"},
		{1.99999999999, "[h]:mm", "48:00:00"},
		{90.5 / 86400, "mm:ss.0", "0:01:30.5"},
	} {
		file := excelize.NewFile()
		must(0, file.SetCellValue(first, "A1", c.stored))
		must(0, file.SetCellStyle(first, "A1", "A1", must(file.NewStyle(&excelize.Style{CustomNumFmt: &c.code}))))
		same(t, read(file).Rows, [][]string{{c.want}})
	}
}

func TestDatesMayCountFrom1904(t *testing.T) {
	file := excelize.NewFile()
	must(0, file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	must(0, file.SetCellValue(first, "A1", 44999))
	must(0, file.SetCellStyle(first, "A1", "A1", must(file.NewStyle(&excelize.Style{NumFmt: 14}))))
	same(t, read(file).Rows, [][]string{{"2027-03-15"}})
}

func withCells(cells string) *Book {
	book := must(Open(must(excelize.NewFile().WriteToBuffer()).Bytes(), 1<<20))
	book.file.Pkg.Store(book.Sheets[0].part, []byte(strings.Replace(blankSheet, "<sheetData/></worksheet>", "<sheetData>"+cells, 1)))
	return book
}

func TestAFormulaGivesItsSavedValueOrIsWorkedOut(t *testing.T) {
	book := withCells(`<row r="1"><c r="A1"><v>4</v></c><c r="B1"><f>A1*2</f><v>9</v></c><c r="C1"><f>A1*3</f><v></v></c>
		<c r="D1" t="str"><f>""</f><v></v></c><c r="E1"><f>NOSUCH(A1)</f></c><c r="F1" t="b"><v>1</v></c></row></sheetData></worksheet>`)
	same(t, must(book.Read(book.Sheets[0])), Content{Rows: [][]string{{"4", "9", "12", "", NoValue, "TRUE"}}, Calculated: 1})
}

func TestAFormulaIsNotWorkedOutIfItOrOneThatItReadsHasNoBound(t *testing.T) {
	book := withCells(`<row r="1"><c r="A1"><f>REPT("x",9)</f></c><c r="B1"><f>IFERROR(LEN(A1),0)</f></c><c r="C1"><f>"a"&amp;"b"</f></c>
		<c r="D1"><f>SUM(E1:F1)</f></c><c r="E1"><f>F1+F1</f></c><c r="F1"><v>2</v></c><c r="G1"><f>SUM(H1:XFD1048576)</f></c></row></sheetData></worksheet>`)
	same(t, must(book.Read(book.Sheets[0])).Rows, [][]string{{NoValue, NoValue, NoValue, "6", "4", "2", NoValue}})
}

func TestARangeFarBeyondTheSheetIsNotWorkedOut(t *testing.T) {
	for formula, want := range map[string]string{
		"SUM(A:A)": "7", "SUM($1:$1)": "3", "SUM(A1:A5000)": "7", "SUM(near)": "7",
		"SUM(A1:999999)": NoValue, "SUM(3:999999)": NoValue, "SUM(A1:A999999)": NoValue, "SUM(A1:A2:ZZ99999)": NoValue, "SUM(far)": NoValue,
	} {
		book := withCells(`<row r="1"><c r="A1"><v>3</v></c></row><row r="2"><c r="A2"><v>4</v></c><c r="B2"><f>` + formula + `</f></c></row></sheetData></worksheet>`)
		must(0, book.file.SetDefinedName(&excelize.DefinedName{Name: "near", RefersTo: first + "!$A$1:$A$2"}))
		must(0, book.file.SetDefinedName(&excelize.DefinedName{Name: "far", RefersTo: first + "!$C$1:$Z$99999"}))
		if got := must(book.Read(book.Sheets[0])).Rows[1][1]; got != want {
			t.Errorf("%s is %s, want %s", formula, got, want)
		}
	}
}

func TestACellThatWasNeverOpenedIsAnError(t *testing.T) {
	book := withCells(`<row r="1"><v>3</v></c></row></sheetData></worksheet>`)
	if _, err := book.Read(book.Sheets[0]); err == nil {
		t.Error("it was read")
	}
}

func TestMergedCellsRepeatDownButNotAcross(t *testing.T) {
	file := excelize.NewFile()
	for cell, value := range map[string]string{"A1": "Title", "A3": "games", "B3": "a", "B4": "b"} {
		must(0, file.SetCellValue(first, cell, value))
	}
	must(0, errors.Join(file.MergeCell(first, "A1", "B2"), file.MergeCell(first, "A3", "A4"), file.SetRowVisible(first, 4, false)))
	same(t, read(file), Content{Rows: [][]string{{"Title"}, nil, {"games", "a"}, {"games", "b"}}, HiddenRows: 1, Repeated: 1})
}

func TestADamagedOrOversizedSheetIsRefused(t *testing.T) {
	if book := withCells(`<row r="1"><c r="A1"><v>4</v></c></row>`); second(book.Read(book.Sheets[0])) == nil {
		t.Error("a sheet that was cut short was read")
	}
	book := withCells(strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row><row><c r="A1048576"><v>1</v></c></row>`, 2) + `</sheetData></worksheet>`)
	for _, err := range []error{second(book.Read(book.Sheets[0])), second(Open(must(excelize.NewFile().WriteToBuffer()).Bytes(), 1000))} {
		if !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func tableOf(name string, rows [][]string) Table {
	return Table{Name: name, Header: rows[0], Len: len(rows) - 1,
		Cell: func(row, column int) string { return rows[row+1][column] }, Numeric: func(int, int) bool { return true }}
}

func TestWhatIsWrittenReadsBackAndHoldsNoFormula(t *testing.T) {
	defer func(rows int) { mostRows = rows }(mostRows)
	mostRows = 2
	cell := rapid.OneOf(rapid.StringN(1, 8, -1), rapid.SampledFrom([]string{
		"=1+1", "@SUM(A1)", "-5", "007", "1.50", "0.1", "12345678901234567890", "_x0041_", "_x005F_x0041_", "a\r\nb", " a ", "<&>", "\x00_\x1b", strings.Repeat("é|", 3000),
	}))
	rapid.Check(t, func(t *rapid.T) {
		rows := append([][]string{{"=a", "b"}}, rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 0, 5).Draw(t, "rows")...)
		var data bytes.Buffer
		must(0, Write(&data, []Table{tableOf("curves", rows)}))
		book := must(Open(data.Bytes(), plenty))
		for _, sheet := range book.Sheets {
			if bytes.Contains(book.part(sheet.part), []byte("<f>")) {
				t.Fatal("there is a formula")
			}
		}
		same(t, len(book.Sheets), max(1, len(rows)/2))
		got := must(book.ReadJoined(book.Joined()[0])).Rows
		for i := range got {
			got[i] = strings.FieldsFunc(strings.Join(got[i], "\U0010FFFD"), func(r rune) bool { return r == 0x10FFFD }) // less the emptied parts
		}
		same(t, got, rows)
	})
}

func TestARewriteKeepsTheOtherSheets(t *testing.T) {
	file := excelize.NewFile()
	must(file.NewSheet("sums"))
	must(0, errors.Join(file.SetCellValue(first, "C9", "old"), file.MergeCell(first, "A1", "A2"), file.SetCellFormula("sums", "A1", "Sheet1!A2*2")))
	var data bytes.Buffer
	must(0, must(Open(must(file.WriteToBuffer()).Bytes(), plenty)).Rewrite(&data, []Table{tableOf("added", [][]string{{"x"}}), tableOf(first, [][]string{{"n"}, {"21"}})}))
	book := must(Open(data.Bytes(), plenty))
	var got [][][]string
	for _, sheet := range book.Sheets {
		got = append(got, must(book.Read(sheet)).Rows)
	}
	same(t, got, [][][]string{{{"n"}, {"21"}}, {{"42"}}, {{"x"}}})
}
