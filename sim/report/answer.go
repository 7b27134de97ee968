package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Answer is what a question comes to. As JSON it is what programs get, and what is stored, so its
// pictures and tables follow from its fields alone.
type Answer interface {
	Gist() *Common
	Exhibits() []Exhibit
}

// Exhibit is a picture or a table: a *Table, *Plot, *Stacks, *Matrix or *Timeline.
type Exhibit interface{ Table() *Table }

// Table makes a table an [Exhibit].
func (t *Table) Table() *Table { return t }

// Common is the part that every answer has.
type Common struct {
	Question string   `json:"question"`
	Answered bool     `json:"answered" doc:"If not, the answer says what stands in the way."`
	Sentence string   `json:"answer"`
	Status   Status   `json:"status" doc:"0 plain, 1 good, 2 tight, 3 bad."`
	Notes    []string `json:"notes" doc:"What else was found, and what it rests on."`
	Method   []string `json:"method" doc:"How it was found and checked."`
	Changes  []string `json:"changes" doc:"The what-if that it leads to."`
	WhatIf   string   `json:"what_if" doc:"That what-if, in words."`
	Replays  int      `json:"replays"`
	Obstacle *Bound   `json:"in_the_way,omitempty" doc:"What cuts it short: a pool that is not safe as it is or cannot be made so, or a quota."`
	Unpriced bool     `json:"unpriced,omitempty" doc:"It would say more if the hosts had prices."`
	Packing  []string `json:"packing,omitempty" doc:"Changes of policy under which fewer hosts would do."`
}

// Gist returns the common part.
func (c *Common) Gist() *Common { return c }

// Note adds a sentence to the notes.
func (c *Common) Note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// Explain adds a sentence to the method.
func (c *Common) Explain(format string, args ...any) {
	c.Method = append(c.Method, fmt.Sprintf(format, args...))
}

// AnswerText is an answer as the command line prints it: the sentence, the notes and the tables.
func AnswerText(a Answer) string {
	return printed(func(line func(cells ...string)) {
		gist := a.Gist()
		line(gist.Sentence)
		for _, note := range slices.Concat(gist.Notes, gist.Method) {
			line(note)
		}
		for _, e := range a.Exhibits() {
			if t, isTable := e.(*Table); isTable {
				t.eachLine(20, line)
			}
		}
		const shown = 12
		if len(gist.Changes) > 0 {
			line()
			line("The what-if (" + gist.WhatIf + "), for --set")
		}
		for _, change := range gist.Changes[:min(shown, len(gist.Changes))] {
			line(change)
		}
		if len(gist.Changes) > shown {
			line(fmt.Sprintf("… and %s; --json lists them, and -o writes the plan", Count(len(gist.Changes)-shown, "more change")))
		}
	})
}

// printed lines up the cells of some lines, and makes them safe for a terminal.
func printed(write func(line func(cells ...string))) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	write(func(cells ...string) {
		for i := range cells {
			cells[i] = Printable(cells[i])
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // a strings.Builder cannot fail
	})
	_ = w.Flush()
	return out.String()
}

// whatIfCell opens some changes as a what-if.
func whatIfCell(text string, to Place, changes []string) Cell {
	return Cell{Text: text, Raw: text, Link: Link{To: to, Changes: append([]string{}, changes...)}}
}
