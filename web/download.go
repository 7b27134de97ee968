package web

import (
	"io"
	"mime"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"headroom/views"
)

const csvType = "text/csv; charset=utf-8"

// download sends a file. Its name keeps only what is safe in a file name on any system.
func download(c echo.Context, name, extension, contentType string, write func(io.Writer) error) error {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": strings.Join(words, "-") + extension}))
	return write(c.Response())
}

// downloadData sends the rows behind one of a page's charts or tables.
func downloadData(c echo.Context, of string, content *views.Content, name string) error {
	table := content.Data(name)
	if table == nil {
		return echo.ErrNotFound
	}
	about := content.About(of)
	return download(c, strings.Join([]string{of, table.Name, about.Days}, " "), ".csv", csvType, table.Stamped(about).WriteCSV)
}
