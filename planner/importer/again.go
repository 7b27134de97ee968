package importer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
)

// Again says how an import relates to earlier ones.
type Again struct {
	Sources Sources
	// Source names the source that the files come from, which may be a new one. Blank tells it from the files.
	Source string
	Prefer func(planner.OwnEdit) planner.Side
}

// NewSource, for a name, starts a source of whatever name.
const NewSource = "new"

// Update is what importing again came to.
type Update struct {
	From   []string // the sources whose last import was compared with; none for a first import
	Edits  []planner.OwnEdit
	Amends bool // the format only fills in the plan's own rows
	// Displaced names one of From that had none of the dump's pools, and so may be another cluster.
	Displaced string
}

// arrivals describes what was read as sources. Each table of a spreadsheet is one.
func (f *Format) arrivals(r *reading, base planner.Book) (arrivals Sources) {
	if f != CSV {
		return Sources{{Name: f.Name, Format: f.Name, Book: r.Book}}
	}
	for _, t := range r.tables {
		s := Source{Name: t.Sheet.Name, Format: f.Name, File: filepath.Clean(t.from), Named: t.Named, Header: t.Reading.Table.Header(),
			Amends: amends(t.Reading.Table, base.Table(t.Schema)), Layouts: Layouts([]*Sheet{t.Sheet}), Book: planner.NewBook(t.Reading.Table)}
		arrivals = append(arrivals, s)
	}
	return arrivals
}

// amends reports whether a table only fills in a few columns of rows that are there.
func amends(t, old *planner.Table) bool {
	lacksSome := slices.ContainsFunc(old.Columns, func(c *planner.Cells) bool {
		return t.Column(c.Name) == nil && old.Schema.Column(c.Name) != nil && c.Joined() != ""
	})
	if isWhole := t.Schema == planner.Hosts && t.Column(planner.CPU.Column()) != nil && t.Column(planner.Memory.Column()) != nil; isWhole || !lacksSome || t.Schema.Grouped {
		return false
	}
	shared, all := t.Shares(old)
	return 2*shared > all
}

// continues reports whether what has arrived is a later state of a source.
func (f *Format) continues(now, last Source, name string) bool {
	switch {
	case last.Format != f.Name || name == NewSource || f == CSV && !last.Book.Has(now.Book.Tables()[0].Schema):
		return false
	case name != "":
		return last.Name == name
	case f == CSV:
		return continuesSheet(now, last)
	}
	shares := func(schema *planner.Schema) bool {
		shared, _ := last.Book.Table(schema).Shares(now.Book.Table(schema))
		return shared > 0
	}
	switch {
	case f.sharesHosts:
		return shares(planner.Workloads)
	case last.Book.Has(planner.Hosts) && now.Book.Has(planner.Hosts): // every node may have been replaced
		shared, all := last.Book.Table(planner.Workloads).Shares(now.Book.Table(planner.Workloads))
		return shares(planner.Hosts) || last.Book.SharesPool(now.Book) && 2*shared > all
	}
	return shares(planner.Hosts) || shares(planner.Workloads) || shares(planner.Quotas)
}

// stamp matches what differs between the names of one export's files: dates, versions and "(2)".
var stamp = regexp.MustCompile(`[\d\s()._-]+`)

// continuesSheet wants the same columns, some of the same rows, and a like path. Most of the rows will
// do for a path, except in tables that go by their own names, which are often handed in piecemeal.
func continuesSheet(now, last Source) bool {
	t := now.Book.Tables()[0]
	shared, all := last.Book.Table(t.Schema).Shares(t)
	sameFile := stamp.ReplaceAllString(now.File, "") == stamp.ReplaceAllString(last.File, "")
	hasColumns := t.Schema.Grouped || !slices.ContainsFunc(last.Header, func(name string) bool { return t.Schema.Column(name) != nil && t.Column(name) == nil })
	return shared > 0 && hasColumns && (sameFile || !now.Named && 2*shared > all)
}

// update merges what was read into a book, against what its sources gave last time. It returns the
// sources as they then stand.
func (f *Format) update(base planner.Book, r *reading, again Again) (planner.Book, Update, Sources) {
	others := again.Sources.in(base)
	arrivals, update := f.arrivals(r, base), Update{}
	three := planner.Update{Now: r.Book, Partial: f == CSV, Amends: map[*planner.Schema]bool{}, Prefer: again.Prefer}
	for i := range arrivals {
		now := &arrivals[i]
		var last planner.Book
		others = slices.DeleteFunc(others, func(s Source) bool {
			if !f.continues(*now, s, again.Source) {
				return false
			}
			now.Name, now.Amends, now.known, last = s.Name, s.Amends, true, last.Merge(s.Book)
			if f != CSV && s.Book.Has(planner.Hosts) && now.Book.Has(planner.Hosts) && !s.Book.SharesPool(now.Book) {
				update.Displaced = s.Name
			}
			if !slices.Contains(update.From, s.Name) {
				update.From = append(update.From, s.Name)
			}
			return true
		})
		three.Last = three.Last.With(last.Tables()...)
		var whole, amending []*planner.Table
		for _, t := range now.Book.Tables() {
			if three.Amends[t.Schema] = now.Amends || slices.Contains(r.Amended, t.Schema); three.Amends[t.Schema] {
				amending = append(amending, t)
			} else {
				whole = append(whole, t)
			}
		}
		if amending != nil {
			last = last.Merge(planner.NewBook(amending...))
		}
		now.Book = last.With(whole...)
	}
	for _, s := range others {
		three.Others = append(three.Others, s.Book)
	}
	updated := base.Update(three)
	update.Edits = updated.Edits
	if len(updated.Needed) > 0 {
		r.Notef("Gone from the source, but kept, as other rows name them: %s.", someOf(updated.Needed))
	}
	sources := others.with(arrivals, again.Source)
	for i := range sources {
		sources[i].Book = sources[i].Book.Following(base, updated.Book)
	}
	return updated.Book, update, sources
}

// amend is [Format.update] for a format that gives back the plan's own tables, filled in.
func (f *Format) amend(base planner.Book, r *reading, again Again) (planner.Book, Update, Sources) {
	three, update := planner.Update{Now: r.Book, Prefer: again.Prefer}, Update{Amends: true}
	now := Source{Name: f.Name, Format: f.Name, Amends: true}
	var others Sources
	for _, s := range again.Sources.in(base) {
		if s.Format == f.Name {
			three.Last = s.Book
		} else {
			others, three.Others = append(others, s), append(three.Others, s.Book)
		}
	}
	var updated planner.Updated
	updated, now.Book = base.Amend(three)
	update.Edits = updated.Edits
	return updated.Book, update, others.with(Sources{now}, "")
}

// replaced returns the sources once whole tables have been replaced.
func (f *Format) replaced(r *reading, again Again) Sources {
	var others Sources
	for _, s := range again.Sources {
		if left := slices.DeleteFunc(slices.Clone(s.Book.Tables()), func(t *planner.Table) bool { return r.Book.Has(t.Schema) }); len(left) > 0 {
			s.Book = planner.NewBook(left...)
			others = append(others, s)
		}
	}
	return others.with(f.arrivals(r, planner.Book{}), again.Source)
}

func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// in leaves out the sources of which a book has no row, as it is then another plan in the same place.
func (all Sources) in(book planner.Book) Sources {
	return slices.DeleteFunc(slices.Clone(all), func(s Source) bool {
		return !slices.ContainsFunc(s.Book.Tables(), func(t *planner.Table) bool {
			shared, _ := t.Shares(book.Table(t.Schema))
			return shared > 0
		})
	})
}

// A plan remembers this many sources: those that were imported last.
const mostSources = 100

// with adds sources. The new ones get the given name, or else one that no other has.
func (all Sources) with(arrivals Sources, name string) Sources {
	for _, s := range arrivals {
		if name != "" && name != NewSource {
			s.Name = name
		} else if base := s.Name; !s.known {
			for n := 2; slices.Contains(all.Names(), s.Name); n++ {
				s.Name = fmt.Sprintf("%s (%d)", base, n)
			}
		}
		all = append(all, s)
	}
	return all[max(0, len(all)-mostSources):]
}

// Recall finds the layout that some source had for a sheet with this signature.
func (all Sources) Recall(signature string) (found *csvio.Layout) {
	for _, s := range slices.Backward(all) {
		if layout, ok := s.Layouts[signature]; ok {
			found = cmp.Or(found, &layout)
		}
	}
	return found
}
