package views

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"headroom/planner"
	"headroom/sim/report"
)

// Content is a page of results: the answer in a sentence, then pictures, then tables.
type Content struct {
	address      Address
	live         bool // its links redraw it in place
	status       report.Status
	lead, detail string
	was          string           // the baseline's lead, where that differs
	rows         int              // on a page of a table
	chartHeight  int              // pixels
	verdicts     []report.Verdict // of a comparison's sides
	assumptions  []string
	about        report.About // for its files
	awaited      *Awaited
	varies       bool // it shows replays that a link may be refused, or that are still to come
	parts        []templ.Component
	data         map[string]func() *report.Table
}

func newContent(a Address, live bool) *Content {
	return &Content{address: a, live: live, rows: tableRows, chartHeight: 280, data: map[string]func() *report.Table{}}
}

// IsWhole reports whether the page would be the same if it were asked for again.
func (c *Content) IsWhole() bool { return c.awaited == nil && !c.varies }

// Data returns the rows behind one of the page's charts or tables, or nil.
func (c *Content) Data(name string) *report.Table {
	if table := c.data[name]; table != nil {
		return table()
	}
	return nil
}

// About says what the page's files rest on.
func (c *Content) About(scenario string) report.About {
	about := c.about
	if about.Scenario = scenario; len(c.address.Changes) > 0 && c.verdicts == nil {
		about.Assumptions = slices.Concat([]string{"Changes: " + strings.Join(c.address.Changes, "; ") + "."}, about.Assumptions)
	}
	return about
}

// say leads with the first sentence of a text, and follows with the rest.
func (c *Content) say(status report.Status, text string) {
	c.status, c.lead = status, text
	if first, rest, ok := strings.Cut(text, ". "); ok {
		c.lead, c.detail = first+".", rest
	}
}

// assume lists what the plan's figures rest on, apart from what the page has said already.
func (c *Content) assume(p *planner.Plan, said string) {
	c.about = report.AboutPlan(p)
	c.assumptions = slices.DeleteFunc(slices.Clone(c.about.Assumptions), func(assumption string) bool { return strings.Contains(said, assumption) })
}

func (c *Content) add(part templ.Component) { c.parts = append(c.parts, part) }

func (c *Content) download(name string, table func() *report.Table) string {
	c.data[name] = table
	return c.address.With("csv", name).String()
}

func (c *Content) timeline(t *report.Timeline, baseline *report.Timeline, cursor *float64) {
	drawn := lineChart(t, baseline, cursor)
	drawn.Height = c.chartHeight
	c.add(chartCard(t.Name, t.Title, t.Note, c.download(t.Name, t.Table), drawn))
}

// A heat map draws this many rows at a time; more could not be told apart.
const heatRows = 16

func (c *Content) heatMap(m *report.HeatMap, scale heatScale) {
	if len(m.Rows) > 0 {
		page := c.address.page(m.Name, len(m.Rows), heatRows)
		c.add(heatCard(m, c.download(m.Name, m.Table), heatChart(m, scale, page), page, c.address))
	}
}

const (
	tableRows = 12
	// Setting rows beside a baseline's means making all of its rows, which long tables cannot afford.
	mostRowsCompared = 3000
)

// table adds a page of a table. One without rows is left out, unless it has something to say then.
func (c *Content) table(t, baseline *report.Table) {
	if t.Len == 0 && t.Empty == "" {
		return
	}
	page := c.address.page(t.Name, t.Len, c.rows)
	var rows [][]report.Cell
	for i := page.first; i < page.end; i++ {
		rows = append(rows, t.Row(i))
	}
	if baseline != nil && t.Keys > 0 && baseline.Len <= mostRowsCompared {
		noteBaseline(rows, baseline)
	}
	c.add(tableCard(c, t, rows, page, c.download(t.Name, func() *report.Table { return t })))
}

// fitsPhone reports whether rows are narrow enough to stay a table on a phone. Wider ones are stacked.
func fitsPhone(t *report.Table, rows [][]report.Cell) bool {
	const characters, padding, wrapsAt, prose = 48, 2, 18, 60
	width := 0
	for i, column := range t.Columns {
		if column.Title == "" || column.Minor {
			continue
		}
		widest := 0
		for word := range strings.FieldsSeq(column.Title) {
			widest = max(widest, len(word))
		}
		for _, row := range rows {
			if len(row[i].Text) > prose && i > 0 {
				return false
			}
			widest = max(widest, min(wrapsAt, len(row[i].Text))+2*min(1, int(row[i].Status)))
			if column.Numeric {
				widest = max(widest, len(row[i].Aside))
			}
		}
		width += widest + padding
	}
	return width <= characters
}

// noteBaseline writes the baseline's value beside each figure that differs from it.
func noteBaseline(rows [][]report.Cell, baseline *report.Table) {
	sameKey := func(a, b report.Cell) bool { return a.Raw == b.Raw }
	for i := range baseline.Len {
		was := baseline.Row(i)
		for _, row := range rows {
			if !slices.EqualFunc(row[:baseline.Keys], was[:baseline.Keys], sameKey) {
				continue
			}
			for column := range row {
				if baseline.Columns[column].Numeric && row[column].Text != was[column].Text {
					row[column].Aside = strings.TrimPrefix(row[column].Aside+", was "+was[column].Text, ", ")
				}
			}
		}
	}
}

// chip is one of a row of choices.
type chip struct {
	label  string
	to     Address
	chosen bool
}

// leads reports whether a link goes anywhere. The reader of a shared link cannot add changes.
func (c *Content) leads(link report.Link) bool {
	return link.To != report.Nowhere && (link.Changes == nil || !c.address.shared() && len(c.address.Changes)+len(link.Changes) <= MaxChanges)
}

// link is a cell's or a tile's address, in the form that templates want.
func (c *Content) link(link report.Link) (path string, live bool) {
	to, live := c.address.follow(link)
	return to.String(), live && c.live
}

func statusClass(status report.Status) string { return [...]string{"", "good", "tight", "bad"}[status] }
