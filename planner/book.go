package planner

import (
	"crypto/sha256"
	"slices"
)

// Book is a plan as text: at most one table of each schema. It is immutable, and its zero value
// has no tables.
type Book struct{ tables []*Table }

// NewBook makes a book of the given tables.
func NewBook(tables ...*Table) Book { return Book{}.With(tables...) }

// Tables lists the tables that the book holds, in the order of [Schemas].
func (b Book) Tables() []*Table { return b.tables }

// Has reports whether the book holds the table, even one without rows.
func (b Book) Has(schema *Schema) bool {
	return slices.ContainsFunc(b.tables, func(t *Table) bool { return t.Schema == schema })
}

// Table returns a table. One that the book lacks comes back with its usual columns and no rows.
func (b Book) Table(schema *Schema) *Table {
	for _, t := range b.tables {
		if t.Schema == schema {
			return t
		}
	}
	return NewTable(schema, schema.Starter)
}

// With returns the book with the given tables in place of its own.
func (b Book) With(tables ...*Table) Book {
	var out Book
	for _, schema := range Schemas {
		var chosen *Table
		for _, t := range slices.Concat(b.tables, tables) {
			if t.Schema == schema {
				chosen = t
			}
		}
		if chosen != nil {
			out.tables = append(out.tables, chosen)
		}
	}
	return out
}

// Digest hashes every table.
func (b Book) Digest() Digest {
	var all []byte
	for _, t := range b.tables {
		digest := t.Digest()
		all = append(all, digest[:]...)
	}
	return sha256.Sum256(all)
}
