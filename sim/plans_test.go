package sim_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"headroom/planner"
	"headroom/sim"
)

// failer is what the tests of package testing and of package rapid have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// row maps a column to its cell.
type row map[string]string

// draft is a plan's rows, by table name.
type draft map[string][]row

// grid lays a table's rows out under the columns that any of them has.
func (d draft) grid(table string) (header []string, cells [][]string) {
	columns := row{}
	for _, r := range d[table] {
		maps.Copy(columns, r)
	}
	header = slices.Sorted(maps.Keys(columns))
	for _, r := range d[table] {
		line := make([]string, len(header))
		for i, column := range header {
			line[i] = r[column]
		}
		cells = append(cells, line)
	}
	return header, cells
}

// String writes the tables as CSV, so that a failing plan can be kept as a case.
func (d draft) String() string {
	var text strings.Builder
	for _, schema := range planner.Schemas {
		if header, cells := d.grid(schema.Name); len(cells) > 0 {
			text.WriteString("== " + schema.Name + ".csv\n" + strings.Join(header, ",") + "\n")
			for _, line := range cells {
				text.WriteString(strings.Join(line, ",") + "\n")
			}
		}
	}
	return text.String()
}

func (d draft) plan(t failer) *planner.Plan {
	t.Helper()
	var tables []*planner.Table
	for _, schema := range planner.Schemas {
		if header, cells := d.grid(schema.Name); len(cells) > 0 {
			tables = append(tables, planner.NewTable(schema, header, cells...))
		}
	}
	plan, err := planner.NewBook(tables...).Plan()
	if err != nil {
		t.Fatalf("the plan is refused: %v\n%v", err, d)
	}
	return plan
}

func (d draft) withSetting(name, value string) draft {
	changed := maps.Clone(d)
	changed["settings"] = append(slices.Clone(d["settings"]), row{"name": name, "value": value})
	return changed
}

func replay(t failer, plan *planner.Plan, options sim.Options) *sim.Result {
	t.Helper()
	result, err := sim.Replay(context.Background(), plan, options)
	if err != nil {
		t.Fatalf("the replay failed: %v", err)
	}
	return result
}

func asJSON(t failer, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatalf("the result cannot be written as JSON: %v", err)
	}
	return string(text)
}
