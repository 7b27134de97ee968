package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"headroom/planner"
	"headroom/planner/bulk"
	"headroom/planner/csvio"
)

// CSV reads tables: CSV files, zips of them and workbooks, with the plan's headers or their own.
var CSV = &Format{Name: "csv", Title: "Tables (CSV, workbook or zip)", read: readCSV}

// Open reads a whole plan from the files of its folder, or from its zip or workbook. Other files in a
// folder are ignored.
func Open(files []csvio.File) (*Imported, error) {
	var r reading
	m := newMapper(Options{}, &r)
	var tables []*tableFile
	for _, file := range files {
		if len(files) == 1 && file.IsWorkbook() {
			tables = m.inWorkbook(file, true)
		} else if csvio.IsTableFile(file.Name) || len(files) == 1 && file.IsZip() {
			tables = append(tables, m.inPlan(file)...)
		}
	}
	m.readTables(tables)
	return r.check(planner.Book{}.Merge(r.Book))
}

// tableFile is a file or a sheet on its way to being a table.
type tableFile struct {
	csvio.File
	*Sheet
	Name     string // in problems
	from     string // the file that holds it
	ofPlan   bool   // it is among a plan's own files, so nothing in it is guessed at
	optional bool   // it is one of a workbook's sheets, not all of which are tables

	cells              *csvio.Sheet
	warnings, problems planner.Problems
	guesses            map[string]*planner.Column
}

func newTableFile(file csvio.File, said, named *planner.Schema) *tableFile {
	schema := cmp.Or(said, named)
	return &tableFile{File: file, Name: file.Name, from: file.Name, Sheet: &Sheet{Name: SheetName(file), Schema: schema, Named: schema != nil && schema == named}}
}

func (r *reading) giveUp(problems ...planner.Problem) {
	r.Refuse(problems...)
	r.Unread = slices.Clone(planner.Schemas)
}

func (r *reading) ignore(name string) {
	r.Warnings.Add(planner.Problem{File: name, Message: "is ignored: its name is not one of " + planner.SchemaNames()})
}

// inPlan returns the tables in one file of a plan, which must go by their tables' names.
func (r *reading) inPlan(file csvio.File) []*tableFile {
	files := []csvio.File{file}
	if file.IsZip() {
		var err error
		if files, err = csvio.Unzip(file, csvio.MaxUnpackedBytes-r.unpacked); err != nil {
			problems, _ := errors.AsType[planner.Problems](err)
			r.giveUp(problems...)
		}
		for _, f := range files {
			r.unpacked += int64(len(f.Data))
		}
	}
	var tables []*tableFile
	for _, f := range files {
		if schema := csvio.SchemaOf(f.Name); schema != nil {
			t := newTableFile(f, nil, schema)
			t.from, t.ofPlan = file.Name, true
			tables = append(tables, t)
		} else {
			r.ignore(f.Name)
		}
	}
	return tables
}

func readCSV(files []csvio.File, options Options, r *reading) {
	m := newMapper(options, r)
	var tables []*tableFile
	for _, file := range files {
		if file.IsWorkbook() {
			tables = append(tables, m.inWorkbook(file, false)...)
		} else if file.IsZip() {
			tables = append(tables, m.inPlan(file)...)
		} else if said := m.said(file); said == csvio.Skip {
			m.skip(file)
		} else {
			tables = append(tables, newTableFile(file, cmp.Or(planner.SchemaNamed(said), options.Table), csvio.SchemaOf(file.Name)))
		}
	}
	if m.readTables(tables); len(r.Book.Tables()) == 0 && len(r.Unread) == 0 {
		r.giveUp(planner.Problem{Message: "none of the files or sheets is a table; say which is, or name each after one of " + planner.SchemaNames()})
	}
	m.refuseStrays()
}

func (m *mapper) skip(file csvio.File) {
	m.read = append(m.read, &Sheet{Name: SheetName(file), Layout: csvio.Layout{Table: csvio.Skip}})
}

func (m *mapper) readTables(files []*tableFile) {
	bulk.InParallel(len(files), func(i int) {
		t := files[i]
		var named *planner.Schema
		if t.Named {
			named = t.Schema
		}
		t.cells, t.problems = csvio.FindSheet(t.File, named)
	})
	placed := m.placed(files)
	bulk.InParallel(len(placed), func(i int) {
		t := placed[i]
		t.Reading = csvio.ReadLaidOut(t.Schema, t.File, t.cells, t.problems, t.Layout)
	})
	for _, t := range placed {
		m.Refuse(t.Reading.Problems...)
		m.Warnings = slices.Concat(m.Warnings, t.warnings, t.Reading.Warnings)
		if t.Reading.Table == nil {
			m.Unread = append(m.Unread, t.Schema)
		} else {
			m.Book, m.tables = m.Book.With(t.Reading.Table), append(m.tables, t)
		}
	}
	for _, t := range files {
		if m.read = append(m.read, t.Sheet); t.cells != nil && !t.ofPlan {
			m.describe(t)
		}
	}
}

// placed returns the files whose table is settled, laid out.
func (m *mapper) placed(files []*tableFile) (placed []*tableFile) {
	first := map[*planner.Schema]string{}
	for _, t := range files {
		if !t.ofPlan {
			m.place(t)
		}
		switch name, twice := first[t.Schema]; {
		case t.Schema == nil && t.optional:
			m.Warnings.Add(planner.Problem{File: t.Name, Message: "is ignored: neither its name nor its headers say which table it is"})
		case t.Schema == nil && t.cells == nil && len(t.problems) > 0:
			m.giveUp(t.problems...)
		case t.Schema == nil:
			m.giveUp(planner.Problem{File: t.Name, Message: "could be any of several tables; say which, or name the file after one of " + planner.SchemaNames()})
		default:
			if t.cells != nil {
				m.layOut(t)
			}
			if twice {
				m.Refuse(planner.Problem{File: t.Name, Message: fmt.Sprintf("holds %s, and so does %s; import them one at a time", t.Schema.Name, name)})
			} else {
				first[t.Schema], placed = t.Name, append(placed, t)
			}
		}
	}
	return placed
}
