package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Apply returns the book with the changes made in order. The error is a [Problems]. The result
// still has to pass [Book.Plan].
func (b Book) Apply(changes []Change) (Book, error) {
	w := whatIf{Book: b}
	var problems Problems
	for _, c := range changes {
		if err := w.apply(c); err != nil {
			problems.Add(changeProblem(c.String(), err))
		}
	}
	if len(problems) > 0 {
		return Book{}, problems
	}
	w.extendHorizon()
	return forgetGoneHosts(b, w.Book), nil
}

// whatIf is a book part-way through a list of changes.
type whatIf struct {
	Book
	scheduled  []string // the times that changes have set for starts, events and deliveries
	horizonSet bool
}

func (w *whatIf) apply(c Change) error {
	pattern, err := c.pattern()
	if err != nil {
		return err
	}
	t := w.Table(c.Schema).long()
	if c.Op == AddRow {
		return w.addRow(t, c, pattern)
	}
	if c.Op != RemoveRow {
		t = t.WithRows(w.impliedRows(t, pattern))
	}
	rows, err := w.pick(t, pattern)
	if err != nil {
		return err
	}
	if c.Op == RemoveRow {
		w.Book = w.With(t.Without(func(row int) bool { _, picked := slices.BinarySearch(rows, row); return picked }))
		return nil
	}
	return w.changeCells(t, rows, c)
}

// impliedRows returns the rows that a change may address before they exist: every setting, and
// each pool that hosts name.
func (w *whatIf) impliedRows(t *Table, pattern rowPattern) *Table {
	var names []string
	switch t.Schema {
	case SettingsTable:
		names = settingNames()
	case Pools:
		names = w.Table(Hosts).poolNames()
	}
	var rows [][]string
	for _, name := range names {
		wanted := pattern.columns[0] != "name" || globMatches(pattern.patterns[0], name)
		if wanted && t.find("name", name) < 0 {
			rows = append(rows, []string{name})
		}
	}
	if rows == nil {
		return &Table{}
	}
	return NewTable(t.Schema, []string{"name"}, rows...)
}

// poolNames lists the pools that a hosts table names, in order of first mention.
func (t *Table) poolNames() []string {
	var names []string
	seen, pools := map[string]bool{}, t.Column("pool")
	for row := range t.Len() {
		if name := cmp.Or(pools.At(row), DefaultPool); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

func (t *Table) find(column, cell string) int {
	cells := t.Column(column)
	for row := range t.Len() {
		if cells.At(row) == cell {
			return row
		}
	}
	return -1
}

// heading resolves a column named in a change: declared, in any spelling, or one of the table's extras.
func (t *Table) heading(name string) (string, Heading, error) {
	if t.Column(name) != nil {
		return name, Heading{Column: t.Schema.Column(name)}, nil
	}
	h := t.Schema.Heading(name)
	if h.Column == nil {
		return "", h, fmt.Errorf("names no column of %s%s", t.Schema.Name, didYouMean(name, t.Schema.columnNames))
	}
	return h.Column.Name, h, h.Err
}

// pick returns the rows that match, in order. A blank cell matches as its default.
func (w *whatIf) pick(t *Table, pattern rowPattern) ([]int, error) {
	rows := make([]int, t.Len())
	for i := range rows {
		rows[i] = i
	}
	for i, written := range pattern.columns {
		name, heading, err := t.heading(written)
		if err != nil {
			return nil, err
		}
		cells, pieces, blank := t.Column(name), slices.Clone(pattern.patterns[i]), ""
		if heading.Column != nil {
			blank = heading.Column.Default
			if len(pieces) == 1 {
				pieces[0] = heading.Column.Tidy(pieces[0], heading.Unit)
			}
		}
		if t.Schema == Workloads && name == "pool" {
			blank = w.defaultPoolName()
		}
		rows = slices.DeleteFunc(rows, func(row int) bool { return !globMatches(pieces, cmp.Or(cells.At(row), blank)) })
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("matches no row of %s; to add one, put +%[1]s/KEY before it", t.Schema.Name)
	}
	return rows, nil
}

func (b Book) defaultPoolName() string {
	if names := b.Table(Hosts).poolNames(); len(names) == 1 {
		return names[0]
	}
	return DefaultPool
}

func (w *whatIf) addRow(t *Table, c Change, pattern rowPattern) error {
	if strings.ContainsAny(c.Rows, "*=") {
		return errors.New("must name the new row exactly; write * as %2A and = as %3D")
	}
	if rows, _ := w.pick(t, pattern); rows != nil && !t.Schema.Grouped {
		return fmt.Errorf("adds a row that %s already has", t.Schema.Name)
	}
	header, cells := slices.Clone(pattern.columns), slices.Concat(pattern.patterns...)
	if t.Len() == 0 {
		t = NewTable(t.Schema, header)
	}
	for _, name := range t.Header() {
		if !slices.Contains(header, name) {
			header, cells = append(header, name), append(cells, "")
		}
	}
	after := w.With(t.WithRows(NewTable(t.Schema, header, cells)))
	w.Book = keepUnquotedRunning(w.Book, after)
	return nil
}

func (w *whatIf) changeCells(t *Table, rows []int, c Change) error {
	name, heading, err := t.heading(c.Column)
	if err != nil {
		return err
	}
	if heading.Ambiguous() && c.Op != Scale && IsNumber(c.Value) {
		return fmt.Errorf("names no unit; use the column %s, or write the unit after the number", name)
	}
	t = t.WithColumn(name)
	cells, set := t.Column(name), map[int]string{}
	arithmetic := arithmetic{op: c.Op, operand: c.Value, unit: heading.Unit}
	for _, row := range rows {
		column := t.ColumnAt(row, name)
		switch {
		case c.Op == Set && column == nil:
			set[row] = c.Value
		case c.Op == Set:
			set[row] = column.Tidy(c.Value, heading.Unit)
		case !column.Numeric():
			return fmt.Errorf("does arithmetic on %s, which holds no number", name)
		default:
			cell := cells.At(row)
			if cell == "" {
				cell = w.defaultCell(t, row, column)
			}
			if cell == "" {
				continue // none, however scaled, is none
			}
			if set[row], err = arithmetic.on(cell, column); err != nil {
				return err
			}
		}
		if column != nil && column.schedules {
			w.scheduled = append(w.scheduled, set[row])
		}
		w.horizonSet = w.horizonSet || column == SettingNamed("horizon")
	}
	if len(set) == 0 {
		return fmt.Errorf("finds no value in %s to work on; set one with =", name)
	}
	w.Book = w.With(t.WithCells(name, set))
	return nil
}

func (w *whatIf) defaultCell(t *Table, row int, column *Column) string {
	if column == SettingNamed("horizon") {
		if p, err := w.Plan(); err == nil {
			return SpanCell(p.Settings.Horizon)
		}
	}
	return column.DefaultIn(t, row)
}

// extendHorizon makes a set horizon reach a day past anything that the changes scheduled beyond
// it, unless they chose the horizon themselves.
func (w *whatIf) extendHorizon() {
	if len(w.scheduled) == 0 || w.horizonSet {
		return
	}
	settings := w.settings(&scope{})
	var last time.Duration
	for _, cell := range w.scheduled {
		if at, err := parseMoment(cell, settings.Start); err == nil {
			last = max(last, at)
		}
	}
	if t := w.Table(SettingsTable); settings.Horizon > 0 && last >= settings.Horizon {
		w.Book = w.With(t.WithCells("value", map[int]string{t.find("name", "horizon"): SpanCell(last + Day)}))
	}
}

// forgetGoneHosts clears the mentions of hosts that an edit removed: their replicas are placed like
// any other, and events that named only them are dropped. A pool that lost every host remains.
func forgetGoneHosts(before, after Book) Book {
	if before.Table(Hosts) == after.Table(Hosts) || !before.Has(Hosts) {
		return after
	}
	had, has := readHosts(before.Table(Hosts), &scope{}), readHosts(after.Table(Hosts), &scope{})

	workloads, cleared := after.Table(Workloads), map[int]string{}
	for row, cells := 0, workloads.Column("host"); cells != nil && row < cells.Len(); row++ {
		names := list(cells.At(row))
		for i, name := range names {
			_, existed := had.find(name)
			if _, exists := has.find(name); existed && !exists {
				names[i] = ""
				cleared[row] = ""
			}
		}
		if _, changed := cleared[row]; changed {
			cleared[row] = strings.TrimRight(strings.Join(names, "|"), "|")
		}
	}
	if len(cleared) > 0 {
		after = after.With(workloads.WithCells("host", cleared))
	}

	events, narrowed := after.Table(Events), map[int]string{}
	for row := range events.Len() {
		named := list(events.Cell(row, "hosts"))
		left := slices.DeleteFunc(slices.Clone(named), func(name string) bool {
			_, errBefore := had.pick(name)
			_, errAfter := has.pick(name)
			return errBefore == nil && errAfter != nil
		})
		if len(left) < len(named) {
			narrowed[row] = strings.Join(left, "|")
		}
	}
	if len(narrowed) > 0 {
		after = after.With(events.WithCells("hosts", narrowed).Without(func(row int) bool { left, ok := narrowed[row]; return ok && left == "" }))
	}

	remaining := after.Table(Hosts).poolNames()
	for _, name := range before.Table(Hosts).poolNames() {
		used := workloads.find("pool", name) >= 0 || name == before.defaultPoolName() && len(remaining) == 0 && workloads.Len() > 0
		if pools := after.Table(Pools); used && !slices.Contains(remaining, name) && pools.find("name", name) < 0 {
			after = after.With(pools.WithRows(NewTable(Pools, []string{"name"}, []string{name})))
		}
	}
	return after
}
