package views

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/sim/report"
)

// The starts of the names of the fields that answer for a sheet, a header, a word or a clash.
const (
	SheetField  = "sheet."
	ColumnField = "column."
	ValueField  = "value."
	ClashField  = "clash."
)

// ImportReview shows what an import would do, before anything is saved.
type ImportReview struct {
	*importer.Imported // without a plan if there are problems
	Problems           planner.Problems
	Options            importer.Options
	Format             string // as chosen, or as told from the files

	Changes *report.ImportChanges // nil for a new plan
	Sources []string              // that the files could come from
	Clashes string                // the side that was chosen for all

	Seal  string // stands for what is shown, so that nothing else can be saved
	Moved bool   // what was to be saved was no longer what had been shown
}

// A review lists this many differences or edits, and previews this many rows and columns.
const reviewRows, previewRows, previewColumns = 200, 5, 60

// ClashKey names a clash in a field.
func ClashKey(e planner.OwnEdit) string { return fieldID(e.Place()) }

func fieldID(name string) string { return fmt.Sprintf("f%.8x", sha256.Sum256([]byte(name))) }

// option is one choice of a select.
type option struct{ value, label string }

func plainOptions(values ...string) (options []option) {
	for _, value := range values {
		options = append(options, option{value, value})
	}
	return options
}

// selection is a select whose change is previewed at once.
type selection struct {
	name, label, chosen string
	options             []option
	asked               bool   // it needs an answer
	clears              string // the part of the form whose other answers no longer hold once it changes
}

// mapped lists the sheets that the user has a say in.
func (r ImportReview) mapped() []*importer.Sheet {
	return slices.DeleteFunc(slices.Clone(r.Sheets), func(s *importer.Sheet) bool { return s.Columns == nil && s.Layout.Table != csvio.Skip })
}

func needsALook(s *importer.Sheet) bool {
	return s.Layout.Table == "" || s.IsOwn() && !s.Recalled || len(s.Lacking) > 0 || len(s.Reading.Problems) > 0 || openQuestions(s) > 0
}

// openQuestions counts the selects of a sheet that need an answer.
func openQuestions(s *importer.Sheet) (count int) {
	for _, c := range s.Columns {
		if c.AsksUnit {
			count++
		}
		for _, word := range c.Words {
			if wordSelection(s, c, word).asked {
				count++
			}
		}
	}
	return count + len(s.Lacking)
}

// obstacle says what stands in the way. Open questions come first, as most problems go with them.
func (r ImportReview) obstacle() string {
	open := len(slices.DeleteFunc(r.questions(), func(q question) bool { return !q.asked }))
	for _, s := range r.mapped() {
		open += openQuestions(s)
	}
	if open > 0 {
		return "The files leave " + report.Count(open, "question") + " open, marked below."
	}
	return "The files have " + report.Count(len(r.Problems), "problem") + ", listed below."
}

func sheetStatus(s *importer.Sheet) string {
	switch {
	case s.Schema == nil:
		return "not imported"
	case s.Reading.Table == nil:
		return s.Schema.Name
	case s.Recalled:
		return report.Count(s.Reading.Table.Len(), "row") + " of " + s.Schema.Name + ", read like the last file with these headers"
	}
	return report.Count(s.Reading.Table.Len(), "row") + " of " + s.Schema.Name
}

func tableSelection(s *importer.Sheet) selection {
	c := selection{name: SheetField + csvio.Key(s.Name), label: "Table of " + s.Name, chosen: s.Layout.Table, clears: ".sheet"}
	if c.chosen == "" {
		c.options, c.asked = []option{{"", "Choose a table"}}, true
	}
	for _, schema := range planner.Schemas {
		c.options = append(c.options, option{schema.Name, schema.Name})
	}
	c.options = append(c.options, option{csvio.Skip, "Leave it out"})
	return c
}

func columnSelection(s *importer.Sheet, c importer.SheetColumn) selection {
	own := "Keep as it is"
	if t := s.Reading.Table; t != nil && t.IsWide() {
		own = "A curve of this name"
	}
	choice := selection{name: ColumnField + importer.HeaderKey(s.Name, c.Header), label: "Column for " + c.Header, chosen: cmp.Or(c.To, csvio.Keep),
		options: []option{{csvio.Keep, own}, {csvio.Skip, "Leave it out"}}, clears: "tbody"}
	for _, column := range s.Schema.Columns {
		choice.options = append(choice.options, option{column.Stem(), column.Stem()})
	}
	if c.Column != nil {
		choice.chosen = c.Column.Stem()
	}
	if c.To == "" { // it needs no answer, and so none is remembered
		choice.options[slices.IndexFunc(choice.options, func(o option) bool { return o.value == choice.chosen })].value, choice.chosen = "", ""
	}
	return choice
}

// unitSelection has no options for a column whose numbers can be read only one way.
func unitSelection(s *importer.Sheet, c importer.SheetColumn) selection {
	choice := selection{name: UnitField + importer.HeaderKey(s.Name, c.Header), label: "Unit of " + c.Header, chosen: c.Unit, asked: c.AsksUnit}
	if c.Column == nil || c.Column.Units() == nil {
		return choice
	}
	units := c.Column.Units()
	switch {
	case c.Unit != "" && !slices.Contains(units, c.Unit):
		units = append(slices.Clone(units), c.Unit)
	case c.Unit != "":
	case c.AsksUnit:
		choice.options = []option{{"", "Choose a unit"}}
	case c.Implied != "":
		choice.options = []option{{"", c.Implied}}
		units = slices.DeleteFunc(slices.Clone(units), func(unit string) bool { return unit == c.Implied })
	default:
		choice.options = []option{{"", "As written"}}
	}
	choice.options = append(choice.options, plainOptions(units...)...)
	return choice
}

func wordSelection(s *importer.Sheet, c importer.SheetColumn, word string) selection {
	choice := selection{name: ValueField + importer.WordKey(importer.HeaderKey(s.Name, c.Header), word), label: "Meaning of " + word, chosen: c.Values[csvio.Key(word)]}
	if choice.asked = choice.chosen == ""; choice.asked {
		choice.options = []option{{"", "Choose one"}}
	}
	choice.options = append(choice.options, plainOptions(c.Column.Choices...)...)
	return choice
}

// question is something that holds for a whole file.
type question struct {
	lead string
	selection
}

func (r ImportReview) questions() (questions []question) {
	ask := func(lead, name string, of func(*importer.Sheet) (asks bool, chosen string), options ...option) {
		for _, s := range r.Sheets {
			if asks, chosen := of(s); asks || chosen != "" {
				if chosen == "" {
					options = append([]option{{"", "Choose one"}}, options...)
				}
				questions = append(questions, question{lead, selection{name: name, label: lead, chosen: chosen, options: options, asked: chosen == ""}})
				return
			}
		}
	}
	ask("The number 1,250 is", "decimal", func(s *importer.Sheet) (bool, string) { return s.Reading.AsksDecimal, s.Layout.Decimal },
		option{csvio.DecimalMarks[0], "over a thousand"}, option{csvio.DecimalMarks[1], "one and a quarter"})
	ask("The date 5/3/2027 is", "dates", func(s *importer.Sheet) (bool, string) { return s.Reading.AsksDates, s.Layout.Dates },
		option{csvio.DateOrders[0], "5 March"}, option{csvio.DateOrders[1], "May 3"})
	return questions
}

func lackingWords(s *importer.Sheet) string {
	var names []string
	for _, column := range s.Lacking {
		names = append(names, column.Stem())
	}
	return strings.Join(names, " and ")
}

// previewed is a cell as the planner would say it, unless its unit is still open.
func previewed(cells *planner.Cells, row int) string {
	if cell := cells.At(row); cells.Unclear && cell != "" {
		return cell + " ?"
	}
	return inUnits(cells.Name, cells.At(row))
}

func inUnits(column, cell string) string {
	return cmp.Or(report.InUnits(column, cell), fmt.Sprintf("%.300s", cell))
}

func previewedHeader(t *planner.Table, cells *planner.Cells) string {
	if column := t.Schema.Column(cells.Name); column != nil {
		return column.Stem()
	}
	return cells.Name
}

func (r ImportReview) sourceSelection() selection {
	options := append([]option{{"", "Tell from the rows"}}, plainOptions(r.Sources...)...)
	return selection{name: "source", label: "Source", chosen: r.Options.Source, options: append(options, option{importer.NewSource, "A new source"}), clears: ".changes"}
}

func (r ImportReview) clashSelection() selection {
	return selection{name: "clashes", label: "Settle all", chosen: r.Clashes, clears: ".clashes",
		options: []option{{"", "One by one"}, {string(planner.MySide), "Keep all of mine"}, {string(planner.SourceSide), "Take all of the source's"}}}
}

// weightiestFirst puts what goes before what changes, and that before what is added.
func weightiestFirst(differences []planner.Difference) []planner.Difference {
	order := []planner.RowChange{planner.RowRemoved, planner.RowChanged, planner.RowAdded}
	sorted := slices.Clone(differences)
	slices.SortStableFunc(sorted, func(a, b planner.Difference) int {
		return slices.Index(order, a.Change) - slices.Index(order, b.Change)
	})
	return sorted
}

func firstRows[T any](all []T) []T { return all[:min(len(all), reviewRows)] }

var changeSigns = map[planner.RowChange]string{planner.RowAdded: "+", planner.RowChanged: "~", planner.RowRemoved: "−"}
