// Package importtest is what the tests of every format share.
package importtest

import (
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

// Failer is a test, or a property of package rapid.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
}

// Files names each text by a format that takes its number, from 1.
func Files(name string, texts ...string) (files []csvio.File) {
	for i, text := range texts {
		files = append(files, csvio.File{Name: fmt.Sprintf(name, i+1), Data: []byte(text)})
	}
	return files
}

// Outcome is an import that succeeded, with the test to fail if it is not as expected.
type Outcome struct {
	Imported *importer.Imported
	T        Failer
}

// Succeeded ends the test if the import was refused.
func Succeeded(t Failer, imported *importer.Imported, err error) Outcome {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return Outcome{imported, t}
}

// Has compares some columns of a whole table with rows whose cells are split by commas.
func (o Outcome) Has(schema *planner.Schema, columns string, want ...string) {
	o.T.Helper()
	table := o.Imported.Plan.Book.Table(schema)
	got := make([]string, table.Len())
	for row := range got {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, table.Cell(row, column))
		}
		got[row] = strings.Join(cells, ",")
	}
	if !slices.Equal(got, want) {
		o.T.Errorf("%s of %s:\n%s\nwant:\n%s", columns, schema.Name, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// Said is the import's notes and warnings.
func (o Outcome) Said() string {
	return strings.Join(o.Imported.Notes, "\n") + "\n" + o.Imported.Warnings.Error()
}

// Says checks that each phrase is among the notes and warnings.
func (o Outcome) Says(phrases ...string) {
	o.T.Helper()
	Contains(o.T, o.Said(), phrases...)
}

// Contains checks that a text holds each phrase.
func Contains(t Failer, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}
