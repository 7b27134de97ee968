package fuzz

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/sim/ask"
	"headroom/sim/report"
)

var oddNames = []string{
	`</script><b id="x">'&amp;`, "{a} {b|c} %s %d", "=1+1", "+1", "-x", "@a", "'=a", "a,b;c", "a|b", "a/b*c:d%2F=e", "*", "a\nb\tc",
	"a\x1b[31m\x00\u202eb", "主机 خادم 🙂", "_x0041_", "007", "1e3", "TRUE", "2027-03-05", strings.Repeat("long ", 150) + "end",
}

var fleetName = regexp.MustCompile(`^(small|main|east|r1|shop|prod|web|day)$`)

// renamed is the fleet with one text at the start of, or in place of, a name in every text column.
func renamed(text string, whole bool) planner.Book {
	book := fleet.Book
	for _, t := range book.Tables() {
		table := &planner.Table{Schema: t.Schema}
		for _, cells := range t.Columns {
			table.Columns = append(table.Columns, cells.Map(func(_ int, cell string) string {
				if !fleetName.MatchString(cell) {
					return cell
				} else if whole {
					return text
				}
				return text + cell
			}))
		}
		book = book.With(table)
	}
	return book
}

func exports(t *testing.T, book planner.Book) {
	survives(t, book, "plan.zip", csvio.WriteZip)
	survives(t, book, "plan.xlsx", csvio.WriteWorkbook)
}

func TestARealRowCalledTotalIsExported(t *testing.T) {
	for _, name := range []string{"Total", "sum:", "'total", "''Grand total"} {
		hosts := planner.NewTable(planner.Hosts, []string{"name", "cpu_millicore", "memory_mib"}, []string{"a", "8000", "8192"}, []string{name, "8000", "8192"})
		exports(t, planner.NewBook(hosts))
	}
}

func TestAQuotaThatAFileCouldNotHoldIsRefused(t *testing.T) {
	quotas := planner.NewTable(planner.Quotas, []string{"product", "cpu_millicore"}, []string{"", ""})
	if _, err := fleet.Book.With(quotas).Plan(); err == nil || !strings.Contains(err.Error(), "row 2: is empty") {
		t.Errorf("got %v", err)
	}
}

func drivesATerminal(r rune) bool {
	return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

func TestOddNamesAreExportedAndAnsweredAsText(t *testing.T) {
	plainly := map[*ask.Question][]outcome{}
	for _, q := range ask.Questions {
		plainly[q] = outcomes(t, must(renamed("plain", true).Plan()), q, "plain")
	}
	for _, name := range oddNames {
		t.Run(name[:min(len(name), 20)], func(t *testing.T) {
			plan, err := renamed(name, true).Plan()
			if err != nil {
				t.Fatal(err)
			}
			exports(t, plan.Book)
			replays(t, plan, name)
			for _, q := range ask.Questions {
				if got, want := outcomes(t, plan, q, name), plainly[q]; !slices.Equal(got, want) {
					t.Errorf("%s leads to %+v, but to %+v with plain names", q.Name, got, want)
				}
			}
		})
	}
}

// optionsNaming gives ways to ask a question that lead to changes, of the rows with the name.
func optionsNaming(q *ask.Question, name string) []url.Values {
	switch q.Name {
	case "fit":
		return []url.Values{{"like": {name}}, {"cpu": {"4"}, "pool": {name}, "quota": {name + ":" + name}}}
	case "sweep":
		return []url.Values{{"vary": {planner.SetCell(planner.Hosts, "count", "1,4", name).String()}, "pool": {name}}}
	case "failures":
		return []url.Values{{"by": {"host"}}, {"by": {"rack"}}, {"by": {"zone"}}}
	case "buy":
		return []url.Values{{}, {"growth": {"50%/month"}, "months": {"2"}}}
	}
	return []url.Values{must(url.ParseQuery(usual[q.Name]))}
}

// outcome is an answer, and the plan that it leads to, apart from names.
type outcome struct {
	hosts, replicas int
	hasEvents       bool
	status          report.Status
}

func outcomes(t *testing.T, plan *planner.Plan, q *ask.Question, name string) (all []outcome) {
	t.Helper()
	for _, options := range optionsNaming(q, name) {
		answer := answers(t.Context(), t, plan, q, options)
		if answer == nil {
			t.Errorf("%s refuses %q", q.Name, options)
			continue
		}
		if text := report.AnswerText(answer); strings.ContainsFunc(text, drivesATerminal) {
			t.Errorf("%s prints a control character: %q", q.Name, text)
		}
		after := must(plan.Book.WhatIf(must(planner.ParseChanges(answer.Gist().Changes))))
		all = append(all, outcome{after.Hosts, after.Replicas, len(after.Events) > 0, answer.Gist().Status})
	}
	return all
}

func FuzzNames(f *testing.F) {
	for _, name := range oddNames {
		f.Add(name, false)
	}
	f.Fuzz(func(t *testing.T, text string, whole bool) {
		// As a file or a form gives it.
		text = csvio.Typed(nil, strings.ReplaceAll(text, "\r\n", "\n"))
		if !utf8.ValidString(text) {
			return
		}
		if plan, err := renamed(text, whole).Plan(); !isRefused(t, err, text) {
			exports(t, plan.Book)
		}
	})
}
