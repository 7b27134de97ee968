package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
)

// answerSet is one kind of answer, and which of them were of use.
type answerSet struct {
	byKey map[string]string
	used  map[string]bool
}

func newAnswerSet(answers map[string]string) answerSet {
	set := answerSet{map[string]string{}, map[string]bool{}}
	for key, answer := range answers {
		if answer = strings.TrimSpace(answer); answer != "" {
			set.byKey[csvio.Key(key)] = answer
		}
	}
	return set
}

// first returns the answer to the first of the keys that has one.
func (a answerSet) first(keys ...string) (answer string) {
	for _, key := range keys {
		a.used[csvio.Key(key)] = true
		answer = cmp.Or(answer, a.byKey[csvio.Key(key)])
	}
	return answer
}

func (a answerSet) unused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.byKey)), func(key string) bool { return a.used[key] })
}

// mapper lays sheets out by the user's answers, then by what is remembered, and then by guesses.
type mapper struct {
	*reading
	Options
	sheets, columns, units, values answerSet
}

func newMapper(options Options, r *reading) *mapper {
	return &mapper{r, options, newAnswerSet(options.Sheets), newAnswerSet(options.Columns), newAnswerSet(options.Units), newAnswerSet(options.Values)}
}

// SheetName is what answers call a file or a sheet.
func SheetName(file csvio.File) string { return filepath.Base(file.Name) }

// HeaderKey is what answers call a header in one sheet alone.
func HeaderKey(sheet, header string) string { return csvio.Key(sheet + "!" + header) }

// WordKey is what answers call a word under a header.
func WordKey(headerKey, word string) string { return csvio.Key(headerKey + ":" + word) }

func headerKeys(file csvio.File, header string) []string {
	return []string{HeaderKey(SheetName(file), header), HeaderKey(file.Sheet, header), header}
}

// said returns what the user said that a file or sheet is: a table's name, skip or nothing.
func (m *mapper) said(file csvio.File) string {
	answer := m.sheets.first(SheetName(file), file.Sheet)
	if answer != "" && answer != csvio.Skip && planner.SchemaNamed(answer) == nil {
		m.Refuse(planner.Problem{File: file.Name, Value: answer, Message: "is not a table; there are " + planner.SchemaNames() + ", and skip"})
		return csvio.Skip
	}
	return answer
}

// place settles a sheet's table, if anything does, and starts its layout from what is remembered.
func (m *mapper) place(t *tableFile) {
	s := t.Sheet
	if t.cells == nil {
		return
	}
	s.Signature = t.cells.Signature()
	if m.Recall != nil {
		if last := m.Recall(s.Signature); last != nil && (s.Schema == nil || s.Schema.Name == last.Table) {
			s.Schema, s.Layout, s.Recalled = planner.SchemaNamed(last.Table), *last, true
		}
	}
	if s.Schema != nil {
		return
	}
	if s.Schema = t.cells.KnownSchema(); s.Schema == nil || m.Propose {
		s.Likely = cmp.Or(t.cells.LikelySchema(s.Name), s.Schema)
	}
	if m.Propose {
		s.Schema = s.Likely
	} else if s.Schema != nil {
		m.Notef("%s was read as %s, by its columns.", t.Name, s.Schema.Name)
	} else if s.Likely != nil {
		t.guesses = t.cells.Guesses(s.Likely, csvio.Layout{})
	}
}

// layOut adds the answers and guesses to a sheet's layout.
func (m *mapper) layOut(t *tableFile) {
	s, remembered := t.Sheet, t.Layout
	s.Layout = csvio.Layout{Table: s.Schema.Name, Columns: map[string]csvio.Mapping{}, Decimal: cmp.Or(m.Decimal, remembered.Decimal), Dates: cmp.Or(m.Dates, remembered.Dates)}
	for _, cells := range t.cells.Columns {
		if mapping := m.mapping(t, cells, remembered.Columns[csvio.Key(cells.Name)]); mapping.To != "" || mapping.Unit != "" || mapping.Values != nil {
			s.Layout.Columns[csvio.Key(cells.Name)] = mapping
		}
	}
	if !t.ofPlan {
		t.guesses = t.cells.Guesses(s.Schema, s.Layout)
	}
	for _, cells := range t.cells.Columns {
		if key := csvio.Key(cells.Name); m.Propose && t.guesses[key] != nil {
			s.Layout.Columns[key] = m.mapping(t, cells, csvio.Mapping{To: t.guesses[key].Stem()})
		}
	}
	if s.Recalled && !m.Propose {
		m.Notef("%s was read as %s, as the last file with its headers was%s.", t.Name, s.Schema.Name, layoutWords(t.cells.Header(), s.Layout))
	}
}

func layoutWords(header []string, layout csvio.Layout) (words string) {
	for _, name := range header {
		if mapping := layout.Columns[csvio.Key(name)]; mapping.To != "" || mapping.Unit != "" {
			words += ", " + name + strings.TrimSuffix(" as "+mapping.To, " as ") + strings.TrimSuffix(" in "+mapping.Unit, " in ")
		}
	}
	return strings.Replace(words, ",", ":", 1)
}

func (m *mapper) mapping(t *tableFile, cells *planner.Cells, mapping csvio.Mapping) csvio.Mapping {
	refuse := func(value, format string, args ...any) {
		if !m.Propose { // a form may still hold the answers that went with another choice
			m.Refuse(planner.Problem{File: t.Name, Column: cells.Name, Value: value, Message: fmt.Sprintf(format, args...)})
		}
	}
	keys := headerKeys(t.File, cells.Name)
	switch to := m.columns.first(keys...); {
	case to == "" || to == mapping.To:
	case to == csvio.Keep || to == csvio.Skip || t.Schema.Heading(to).Column != nil:
		mapping = csvio.Mapping{To: to}
	default:
		var names []string
		for _, c := range t.Schema.Columns {
			names = append(names, c.Stem())
		}
		refuse(to, "is not a column of %s; there are %s, and keep or skip", t.Schema.Name, strings.Join(names, ", "))
	}
	column := mapping.Heading(t.Schema, cells.Name).Column
	if unit := m.units.first(keys...); unit != "" && column != nil {
		if _, ok := column.UnitSuffix(unit); ok || slices.Contains(column.Units(), unit) {
			mapping.Unit = unit
		} else {
			refuse(unit, "is not a unit of %s, which takes %s", column.Stem(), cmp.Or(strings.Join(column.Units(), ", "), "none"))
		}
	}
	if len(m.values.byKey) > 0 && column != nil && !column.Numeric() {
		mapping.Values = m.withValues(mapping.Values, keys, cells)
	}
	return mapping
}

// A column of choices has few words. More are a sign that it is some other column.
const mostWords = 20

func (m *mapper) withValues(values map[string]string, headerKeys []string, cells *planner.Cells) map[string]string {
	for _, word := range distinct(cells, 10*mostWords, func(string) bool { return true }) {
		var keys []string
		for _, key := range headerKeys {
			keys = append(keys, WordKey(key, word))
		}
		if choice := m.values.first(keys...); choice != "" {
			answered := map[string]string{}
			maps.Copy(answered, values)
			answered[csvio.Key(word)], values = choice, answered
		}
	}
	return values
}

// distinct lists the first few different cells that pass a test.
func distinct(cells *planner.Cells, most int, passes func(string) bool) []string {
	var found []string
	for row := 0; row < cells.Len() && len(found) < most; row++ {
		if cell := cells.At(row); cell != "" && !slices.ContainsFunc(found, func(f string) bool { return strings.EqualFold(f, cell) }) && passes(cell) {
			found = append(found, cell)
		}
	}
	return found
}

// describe tells what became of each of a sheet's columns.
func (m *mapper) describe(t *tableFile) {
	read := map[string]*planner.Cells{}
	var given []*planner.Column
	if t.Reading.Table != nil {
		for _, cells := range t.Reading.Table.Columns {
			read[cells.Written] = cells
		}
	}
	for _, cells := range t.cells.Columns {
		key := csvio.Key(cells.Name)
		c := SheetColumn{Mapping: t.Layout.Columns[key], Header: cells.Name, Guess: t.guesses[key], Samples: distinct(cells, 3, func(string) bool { return true })}
		if as := read[cells.Name]; as != nil {
			c.Column, c.AsksUnit = t.Schema.Column(as.Name), as.Unclear
			c.Implied, given = csvio.Mapping{To: c.To}.Heading(t.Schema, c.Header).Unit, append(given, c.Column)
		}
		if c.Column != nil && c.Column.Form == planner.FormChoice && t.Schema != planner.SettingsTable {
			c.Words = distinct(cells, mostWords, func(cell string) bool { return !c.Column.Chooses(cell) })
		}
		if c.Guess != nil && !m.Propose && t.Schema != nil && t.Schema.LikelyMeant(c.Header) == "" {
			m.Warnings.Add(planner.Problem{Schema: t.Schema, File: t.Name, Column: c.Header, Message: "is kept, but not used; did you mean " + c.Guess.Name + "?"})
		}
		t.Columns = append(t.Columns, c)
	}
	if t.Schema != nil && m.Base.Table(t.Schema).Len() == 0 {
		t.Lacking = csvio.Lacking(t.Schema, given)
	}
}

// refuseStrays refuses the answers that fit no sheet, as a mistyped one would leave its column unread.
func (m *mapper) refuseStrays() {
	if m.Propose || len(m.Unread) > 0 {
		return
	}
	for _, stray := range []struct {
		answerSet
		what string
	}{{m.sheets, "the name of any sheet or file"}, {m.columns, "a header of any table that was read"}, {m.values, "a header and one of its words"}} {
		for _, key := range stray.unused() {
			m.Refuse(planner.Problem{Value: key, Message: "is not " + stray.what})
		}
	}
}
