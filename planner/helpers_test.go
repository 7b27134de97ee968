package planner

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"headroom/planner/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

const oneHost = "hosts: name,cpu_millicore,memory_mib; h,4000,8192"

// table reads "name: header; row; row", with cells split by commas.
func table(text string) *Table {
	name, body, _ := strings.Cut(text, ": ")
	var rows [][]string
	for line := range strings.SplitSeq(body, "; ") {
		rows = append(rows, strings.Split(line, ","))
	}
	return NewTable(SchemaNamed(name), rows[0], rows[1:]...)
}

// written is the inverse of table.
func written(t *Table) string {
	lines := []string{strings.Join(t.Header(), ",")}
	for row := range t.Len() {
		lines = append(lines, strings.Join(t.Row(row), ","))
	}
	return t.Schema.Name + ": " + strings.Join(lines, "; ")
}

// book holds the tables given, and oneHost unless they include hosts.
func book(tables ...string) Book {
	b := NewBook(table(oneHost))
	for _, text := range tables {
		b = b.With(table(text))
	}
	return b
}

func planOf(t testing.TB, b Book) *Plan {
	t.Helper()
	p, err := b.Plan()
	if err != nil {
		t.Fatalf("the plan is refused:\n%v", err)
	}
	return p
}

func plan(t testing.TB, tables ...string) *Plan {
	t.Helper()
	return planOf(t, book(tables...))
}

type failer interface {
	Helper()
	Errorf(format string, args ...any)
}

func same[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(Ratio{}, Particulars{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// says checks that there is one problem for each text, in order, and that it holds that text.
func says(t testing.TB, got error, want ...string) {
	t.Helper()
	problems, _ := errors.AsType[Problems](got)
	if len(problems) != len(want) {
		t.Fatalf("got %d problems, want %q:\n%v", len(problems), want, got)
	}
	for i, p := range problems {
		if !strings.Contains(p.String(), want[i]) {
			t.Errorf("got  %s\nwant %s", p, want[i])
		}
	}
}

// holds checks that the book has each of these tables, cell for cell.
func holds(t testing.TB, b Book, tables ...string) {
	t.Helper()
	for _, want := range tables {
		if got := written(b.Table(table(want).Schema)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

type texts = []string
