// Package importer turns files into a plan. A format is a file of this package, or a package below it.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/colocationsim"
	"headroom/planner/importer/kubernetes"
	"headroom/planner/importer/nvidiasmi"
	"headroom/planner/importer/rvtools"
	"headroom/planner/importer/slurm"
	"headroom/planner/importer/source"
	"headroom/planner/importer/usage"
	"headroom/planner/importer/yarn"
)

// Options are the user's answers to what files leave open.
type Options struct {
	Table *planner.Schema // of every CSV file, whatever its name
	Units csvio.Units
	// Replace drops the rows that the plan has in the tables that the files hold.
	Replace bool
	Answers Answers // to the format's own options
	Mappings
	Again
}

// Answers holds what was typed for a format's options, by name.
type Answers = source.Answers

// Format is a kind of file that can be imported.
type Format struct {
	Name    string
	Title   string
	Options []*source.Option
	Streams bool // its files need not be in memory

	recognizes func(csvio.File) bool // by its content; nil for the format of last resort
	read       func(files []csvio.File, options Options, out *reading)

	amends, sharesHosts bool // see [source.Format]
}

// Formats lists what can be imported.
var Formats = []*Format{
	CSV,
	AlibabaGPU,
	packaged(colocationsim.Format),
	packaged(kubernetes.Format),
	packaged(yarn.Format),
	packaged(slurm.Format),
	packaged(rvtools.Format),
	packaged(usage.Prometheus),
	packaged(usage.Grafana),
	packaged(nvidiasmi.Format),
}

// packaged takes in a format that has a package of its own.
func packaged(f source.Format) *Format {
	return &Format{Name: f.Name, Title: f.Title, Options: f.Options, Streams: f.Streams, amends: f.Amends, sharesHosts: f.SharesHosts, recognizes: f.Recognizes,
		read: func(files []csvio.File, options Options, r *reading) {
			f.Read(files, options.Answers, &r.Reading)
			r.WarnOfMovedHosts()
		}}
}

// Fetched is the format of something that has already been read from a server, and so takes no files.
func Fetched(f source.Format) *Format { return packaged(f) }

// FormatNamed finds a format, or returns nil.
func FormatNamed(name string) *Format {
	for _, f := range Formats {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Detect picks the format of some files by their content.
func Detect(files []csvio.File) *Format {
	for _, f := range Formats {
		if f.recognizes != nil && slices.ContainsFunc(files, f.recognizes) {
			return f
		}
	}
	return CSV
}

// reading is what a format made of its files.
type reading struct {
	source.Reading
	unpacked int64 // bytes, from all zips so far
	read     []*Sheet
	tables   []*tableFile // those of them that gave a table
}

// Imported is a checked plan, with what its maker should know of the import.
type Imported struct {
	Plan     *planner.Plan
	Warnings planner.Problems // the plan's own among them
	Notes    []string         // how the source was interpreted
	Sheets   []*Sheet
	Update   Update
	Sources  Sources // to keep with the plan, for the next import
}

// FileWarnings lists the warnings that are about the files, and not the plan's own.
func (i *Imported) FileWarnings() planner.Problems {
	return slices.Clip(i.Warnings[:len(i.Warnings)-len(i.Plan.Warnings)])
}

// Import adds files to a book, which may be empty, and checks the result. If anything is wrong, the
// error is a [planner.Problems] with every fault, and nothing is imported.
func (f *Format) Import(base planner.Book, files []csvio.File, options Options) (*Imported, error) {
	imported, err := f.Try(base, files, options)
	if err != nil {
		return nil, err
	}
	return imported, nil
}

// Try is [Format.Import], but beside an error it still tells of the sheets and the update, as other
// answers on those may mend it.
func (f *Format) Try(base planner.Book, files []csvio.File, options Options) (*Imported, error) {
	// Answers and files' names end up in cells, and a table that is not UTF-8 could not be read back.
	for _, name := range slices.Sorted(maps.Keys(options.Answers)) {
		if !utf8.ValidString(options.Answers[name]) {
			return &Imported{}, planner.Problems{{File: "option " + name, Message: "is not UTF-8 text"}}
		}
	}
	files = slices.Clone(files)
	for i := range files {
		files[i].Name = strings.ToValidUTF8(files[i].Name, "\uFFFD")
	}
	if problems := f.strangers(options.Answers); problems != nil {
		return &Imported{}, problems
	}
	if problems := f.measurements(files); problems != nil {
		return &Imported{}, problems
	}
	var r reading
	if !options.Replace || f.amends {
		r.Base = base
	}
	f.read(files, options, &r)
	var book planner.Book
	var update Update
	var sources Sources
	if f.amends {
		book, update, sources = f.amend(base, &r, options.Again)
	} else if options.Replace {
		book, sources = base.With(r.Book.Tables()...), f.replaced(&r, options.Again)
	} else {
		book, update, sources = f.update(base, &r, options.Again)
	}
	imported, err := r.check(book)
	imported = cmp.Or(imported, &Imported{})
	imported.Sheets, imported.Update, imported.Sources = r.read, update, sources
	return imported, err
}

func (r *reading) check(book planner.Book) (*Imported, error) {
	var plan *planner.Plan
	var faults planner.Problems
	var err error
	if len(r.Unread) > 0 {
		faults = book.ProblemsApartFrom(r.Unread)
	} else if plan, err = book.Plan(); err != nil && !errors.As(err, &faults) {
		return nil, fmt.Errorf("checking the import: %w", err)
	}
	ofReading := slices.Clone(r.Problems)
	for _, fault := range faults {
		if !slices.ContainsFunc(ofReading, func(p planner.Problem) bool { return explains(p, fault) }) {
			r.Problems.Add(fault)
		}
	}
	if len(r.Problems) > 0 {
		r.Problems.Sort()
		return nil, r.Problems
	}
	return &Imported{Plan: plan, Warnings: slices.Concat(r.Warnings, plan.Warnings), Notes: slices.Concat(r.Notes, r.Skipped())}, nil
}

// explains reports whether a fault lies in a cell, row or column that could not be read, and so is
// no second problem.
func explains(unread, fault planner.Problem) bool {
	if unread.File != fault.File {
		return false
	}
	if unread.Column == "" {
		return unread.Line > 0 && unread.Line == fault.Line
	}
	return unread.Column == fault.Column && (unread.Line == fault.Line || unread.Line == 0 || unread.Units != nil)
}

// measurements lists the files of measured use that came with a cluster's dump. They need its rows to be there first.
func (f *Format) measurements(files []csvio.File) (problems planner.Problems) {
	for _, file := range files {
		if len(files) == 1 || f.amends || f.recognizes == nil || f.recognizes(file) {
			continue
		}
		if other := Detect([]csvio.File{file}); other.amends {
			problems.Add(planner.Problem{File: file.Name, Message: fmt.Sprintf("is measured use, from %s; import the cluster without it, and then import it into that plan", other.Name)})
		}
	}
	return problems
}

// strangers lists the answers to options that the format does not have.
func (f *Format) strangers(answers Answers) (problems planner.Problems) {
	var names []string
	for _, o := range f.Options {
		names = append(names, o.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		if answers[name] != "" && !slices.Contains(names, name) {
			problems.Add(planner.Problem{Value: name, Message: fmt.Sprintf("is not an option of %s, which has %s", f.Name, cmp.Or(strings.Join(names, ", "), "none"))})
		}
	}
	return problems
}
