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
	w := whatIf{Book: b, scheduled: map[scheduledCell]bool{}}
	var problems Problems
	for len(changes) > 0 {
		next := changes[:max(1, len(batch(changes)))]
		if changes = changes[len(next):]; w.setAll(next) {
			continue
		}
		for _, c := range next {
			if err := w.apply(c); err != nil {
				problems.Add(changeProblem(c.String(), err))
			}
		}
	}
	if len(problems) > 0 {
		return Book{}, problems
	}
	w.Book = keepBlankQuota(keepStart(b, keepPools(b, forgetGoneHosts(b, w.Book))))
	w.extendHorizon()
	return w.Book, nil
}

// keepBlankQuota spells out a quota that has no product, env or ceiling, as files skip an empty row.
func keepBlankQuota(b Book) Book {
	for row := range b.Table(Quotas).Len() {
		if quotas := b.Table(Quotas); quotas.isBlank(row) {
			quotas = quotas.WithColumn(CPU.Column())
			b = b.With(quotas.WithCells(CPU.Column(), map[int]string{row: cmp.Or(quotas.Cell(row, CPU.Column()), "0")}))
		}
	}
	return b
}

// whatIf is a book part-way through a list of changes.
type whatIf struct {
	Book
	scheduled  map[scheduledCell]bool
	horizonSet bool
	standIns   []string // the quotas that were added only to keep other products running
	longText   int      // bytes written, beyond those of a short cell in each row
}

const shortCell, maxLongText = 64, 100 << 20

// scheduledCell is a time that a change has set for a start, an event, a delivery or the like.
type scheduledCell struct {
	column *Column
	cell   string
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
	key := Heading{Column: t.Schema.Column("name")}
	unwanted := func(name string) bool { return pattern.columns[0] == "name" && !key.matcher(pattern.patterns[0])(name) }
	var names []string
	switch t.Schema {
	case SettingsTable:
		names = slices.DeleteFunc(settingNames(), unwanted)
	case Pools:
		// The pools before a wanted one get rows too, or it would jump ahead of them in results.
		names = w.poolNames()[t.Len():]
		for len(names) > 0 && unwanted(names[len(names)-1]) {
			names = names[:len(names)-1]
		}
	}
	var rows [][]string
	for _, name := range names {
		if t.find("name", name) < 0 {
			rows = append(rows, []string{name})
		}
	}
	return NewTable(t.Schema, []string{"name"}, rows...)
}

func (w *whatIf) addRow(t *Table, c Change, pattern rowPattern) error {
	if strings.ContainsAny(c.Rows, "*=") {
		return errors.New("must name the new row exactly; write * as %2A and = as %3D")
	}
	if rows, _ := w.pick(t, pattern); rows != nil && !t.Schema.Grouped {
		if i := slices.Index(w.standIns, t.identity(rows[0])); i >= 0 && t.Schema == Quotas {
			w.standIns = slices.Delete(w.standIns, i, i+1)
			return nil
		}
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
	for row, quotas := after.Table(Quotas).Len(), w.Table(Quotas); row < quotas.Len(); row++ {
		w.standIns = append(w.standIns, quotas.identity(row))
	}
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
	if name == "replicas" && c.Op != Set && len(rows) > 0 {
		if rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return isPerHost(t, row) }); len(rows) == 0 {
			return errors.New("picks only per_host workloads, whose replicas follow the hosts; change the hosts instead")
		}
	}
	if w.longText += max(0, len(c.Value)-shortCell) * len(rows); w.longText > maxLongText {
		return fmt.Errorf("writes its long value into %s rows, which takes the changes past the limit of 100 MB of text", Grouped(int64(len(rows))))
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
				if cell = w.defaultCell(t, row, column); column.Form == FormUsage {
					cell = assumedMark + cell // scaling a guess does not measure it
				}
			}
			if cell == "" {
				continue // none, however scaled, is none
			}
			if set[row], err = arithmetic.on(cell, column); err != nil {
				return err
			}
		}
		if column != nil && column.schedules && set[row] != cells.At(row) {
			w.scheduled[scheduledCell{column, set[row]}] = true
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
	if settings.Horizon == 0 {
		return
	}
	// Only the times that are still there count: a later change may have replaced one.
	var last time.Duration
	for _, t := range w.tables {
		for _, cells := range t.Columns {
			column := t.Schema.Column(cells.Name)
			for row := 0; column != nil && column.schedules && row < cells.Len(); row++ {
				if cell := cells.At(row); w.scheduled[scheduledCell{column, cell}] {
					at, _ := parseMoment(cell, settings.Start)
					last = max(last, at)
				}
			}
		}
	}
	if last >= settings.Horizon {
		w.Book = w.withSetting("horizon", SpanCell(last+Day))
	}
}

// WhatIf makes the changes, and checks the plan that they give. The error is a [Problems].
func (b Book) WhatIf(changes []Change) (*Plan, error) {
	changed, err := b.Apply(changes)
	if err != nil {
		return nil, err
	}
	return changed.Plan()
}
