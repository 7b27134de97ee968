package planner

import "strings"

// Merge returns the book with another's rows added. An incoming row replaces the row with its key,
// in place, and an incoming curve replaces the curve with its name.
func (b Book) Merge(incoming Book) Book {
	merged := b
	for _, t := range incoming.tables {
		if t.Schema != Workloads {
			merged = merged.With(b.Table(t.Schema).merge(t))
		}
	}
	// The book's own workloads stay in their pool; incoming ones have had none yet.
	if merged = keepPools(b, merged); incoming.Has(Workloads) {
		merged = merged.With(merged.Table(Workloads).merge(incoming.Table(Workloads)))
	}
	return keepUnquotedRunning(b, merged)
}

// identity tells rows apart: by key or, for an event without a name, by all that it says.
func (t *Table) identity(row int) string {
	columns := t.Schema.Key
	if t.Schema == Events && t.Cell(row, "name") == "" {
		columns = t.Schema.Starter
	}
	var id strings.Builder
	for _, column := range columns {
		id.WriteString(t.Cell(row, column) + "\x00")
	}
	return id.String()
}

func (t *Table) merge(incoming *Table) *Table {
	if t.Len() == 0 {
		return incoming
	}
	if incoming.Len() == 0 {
		return t
	}
	t, incoming = t.long(), incoming.long()
	replacements := map[string][]rowRef{}
	for _, ref := range incoming.rowRefs() {
		id := incoming.identity(ref.row)
		replacements[id] = append(replacements[id], ref)
	}
	var rows []rowRef
	placed := map[string]bool{}
	for _, ref := range t.rowRefs() {
		if id := t.identity(ref.row); replacements[id] == nil {
			rows = append(rows, ref)
		} else if !placed[id] {
			rows, placed[id] = append(rows, replacements[id]...), true
		}
	}
	for _, ref := range incoming.rowRefs() {
		if !placed[incoming.identity(ref.row)] {
			rows = append(rows, ref)
		}
	}
	return incoming.gather(unionHeader(t, incoming), rows)
}
