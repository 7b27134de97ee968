package csvio

import (
	"archive/zip"
	"bytes"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
)

var anyText = rapid.OneOf(rapid.StringOfN(rapid.RuneFrom([]rune("a1'\"=+-@,;|. \t\r\n\\é\ufeff")), 0, 6, -1), rapid.String())

func stored(t fataler, table *planner.Table) *planner.Table {
	var text bytes.Buffer
	errWrite := WriteExact(&text, table)
	got, errRead := ReadExact(table.Schema, text.Bytes())
	if err := errors.Join(errWrite, errRead); err != nil {
		t.Fatal(err)
	}
	return got
}

func TestAnyTableIsStoredExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SliceOfN(anyText, 0, 3).Draw(t, "header")
		rows := rapid.SliceOfN(rapid.SliceOfN(anyText, len(header), len(header)), 0, 5).Draw(t, "rows")
		table := planner.NewTable(planner.Workloads, header, rows...)
		sameTable(t, stored(t, table), table)
	})
}

func TestStorageKeepsWhatImportWouldTidy(t *testing.T) {
	table := planner.NewTable(planner.Workloads, []string{""}, []string{""}, []string{" a "}, []string{"a\r\nb\r"}, []string{"Total"}, []string{""})
	sameTable(t, stored(t, table), table)
}

func TestADamagedStoredTableIsAnError(t *testing.T) {
	for _, text := range []string{"name,count\na\n", "name\n\"a"} {
		if _, err := ReadExact(planner.Hosts, []byte(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func TestAnExportedZipImportsAsItWas(t *testing.T) {
	typed := rapid.Map(anyText, func(cell string) string { return Typed(nil, strings.ReplaceAll(cell, "\r\n", "\n")) })
	rapid.Check(t, func(t *rapid.T) {
		var rows [][]string
		for range rapid.IntRange(0, 5).Draw(t, "rows") {
			rows = append(rows, []string{typed.Draw(t, "name"), "-5", typed.Draw(t, "job"), typed.Draw(t, "extra")})
		}
		table := planner.NewTable(planner.Workloads, []string{"name", "priority", "job", typed.Draw(t, "header") + "?owner"}, rows...)
		var archive bytes.Buffer
		errWrite := WriteZip(&archive, planner.NewBook(table))
		files, errRead := Unzip(File{Data: archive.Bytes()}, MaxUnpackedBytes)
		if err := errors.Join(errWrite, errRead); err != nil {
			t.Fatal(err)
		}
		r := ReadTable(SchemaOf(files[0].Name), files[0], nil)
		if len(r.Problems) > 0 {
			t.Fatal(r.Problems)
		}
		sameTable(t, r.Table, table)
	})
}

func TestFormulasAreGuarded(t *testing.T) {
	for text, want := range map[string]string{
		"=SUM(A1)": "'=SUM(A1)", "+1": "'+1", "@a": "'@a", "-1+2": "'-1+2", "\t=a": "'\t=a", "'=a": "''=a", "-1.5": "-1.5", "'tis": "'tis", "a=b": "a=b",
	} {
		if got := Guard(text); got != want {
			t.Errorf("%q is written %q, want %q", text, got, want)
		}
	}
}

// zipOf stores a byte under each name, whatever size it declares.
func zipOf(t *testing.T, declared uint64, names ...string) File {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range names {
		w, err := archive.CreateRaw(&zip.FileHeader{Name: name, CompressedSize64: 1, UncompressedSize64: declared})
		if err == nil {
			_, err = w.Write([]byte("x"))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return File{Name: "plan.zip", Data: data.Bytes()}
}

func TestUnzipTakesOnlyTables(t *testing.T) {
	files, err := Unzip(zipOf(t, 1, "plan/Hosts.CSV", "__MACOSX/plan/._Hosts.CSV", `plan\~$pools.csv`, "README.md"), 1)
	if err != nil || len(files) != 1 || SchemaOf(files[0].Name) != planner.Hosts {
		t.Errorf("got %v (%v)", files, err)
	}
}

func TestBadZipsAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		file File
		want string
	}{
		"one file past the limit":      {zipOf(t, 1<<63, "hosts.csv"), "limit of 1 GB"},
		"several files past the limit": {zipOf(t, 600<<20, "hosts.csv", "pools.csv"), "limit of 1 GB"},
		"more bytes than declared":     {zipOf(t, 0, "hosts.csv"), "has a damaged file, hosts.csv"},
		"a workbook":                   {zipOf(t, 1, "xl/workbook.xml"), "holds no CSV files"},
		"a download cut short":         {File{Name: "plan.zip", Data: []byte("PK\x03\x04")}, "is not a whole zip file"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Unzip(c.file, MaxUnpackedBytes)
			problems, _ := errors.AsType[planner.Problems](err)
			says(t, problems, c.want)
		})
	}
}
