package report

// Matrix is a grid of outcomes, each of which opens as a what-if.
type Matrix struct {
	Name, Title, Note string
	Corner            string   // what the rows are, and the columns
	Columns           []string // none for tiles that simply flow
	Rows              []MatrixRow
}

// MatrixRow is one row of squares.
type MatrixRow struct {
	Label   string
	Squares []Square
}

// Square is one outcome. Its status gives its sign, and its heat its colour.
type Square struct {
	Cell
	Detail string
	Heat   float64 // from 0 to 1; it deepens a Bad square
}

// Table lists the squares.
func (m *Matrix) Table() *Table {
	type row struct {
		Square
		row, column string
	}
	var rows []row
	for _, r := range m.Rows {
		for i, s := range r.Squares {
			column := ""
			if i < len(m.Columns) {
				column = m.Columns[i]
			}
			rows = append(rows, row{s, r.Label, column})
		}
	}
	return tabulate(Table{Name: m.Name, Title: m.Title}, rows,
		words("row", "Row", func(r row) Cell { return textCell(r.row) }),
		words("column", "Column", func(r row) Cell { return textCell(r.column) }),
		words("value", "Value", func(r row) Cell { return r.Cell }),
		words("detail", "Detail", func(r row) Cell { return textCell(r.Detail) }),
	)
}
