package csvio

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"headroom/planner"
	"headroom/planner/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func read(schema *planner.Schema, text string) Reading {
	return ReadTable(schema, File{Name: FileName(schema), Data: []byte(text)}, nil)
}

func grid(t *planner.Table) [][]string {
	rows := [][]string{t.Header()}
	for row := range t.Len() {
		rows = append(rows, t.Row(row))
	}
	return rows
}

// reads checks a reading without problems against "header; row; row", with cells split by commas.
func reads(t *testing.T, r Reading, want string) {
	t.Helper()
	if len(r.Problems) > 0 {
		t.Fatal(r.Problems)
	}
	var lines []string
	for _, row := range grid(r.Table) {
		lines = append(lines, strings.Join(row, ","))
	}
	if got := strings.Join(lines, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// says checks that there is one problem for each text, in order, and that it holds that text.
func says(t *testing.T, got planner.Problems, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d problems, want %q:\n%v", len(got), want, got)
	}
	for i, p := range got {
		if !strings.Contains(p.String(), want[i]) {
			t.Errorf("got  %s\nwant %s", p, want[i])
		}
	}
}

// fataler is a test or a property.
type fataler interface {
	Helper()
	Fatal(args ...any)
}

func sameTable(t fataler, got, want *planner.Table) {
	t.Helper()
	if diff := cmp.Diff(grid(want), grid(got)); diff != "" || got.Digest() != want.Digest() {
		t.Fatal("(-want +got):\n" + diff)
	}
}
