// Package workbook reads the sheets of an .xlsx file as rows of text, and writes rows as sheets.
package workbook

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"
)

// ErrTooLarge says that a workbook unpacks to more than it may.
var ErrTooLarge = errors.New("unpacks to more than the limit")

// Sheet names one sheet of cells.
type Sheet struct {
	Name   string
	Hidden bool
	part   string // in the archive
}

// Book is an open workbook.
type Book struct {
	Sheets []Sheet

	file     *excelize.File
	budget   int64     // bytes that rows may still take
	displays []display // by style
	formulas func() *formulas
}

const indexPart = "xl/workbook.xml"

// Is reports whether the data is a workbook, and not just any zip.
func Is(data []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return false
	}
	_, err = fs.Stat(archive, indexPart)
	return err == nil
}

// Open opens a workbook. Neither its parts nor the rows read from it may take more bytes than the budget.
func Open(data []byte, budget int64) (*Book, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	left := uint64(max(budget, 0))
	for _, entry := range archive.File {
		if entry.UncompressedSize64 >= left {
			return nil, ErrTooLarge
		}
		left -= entry.UncompressedSize64
	}
	if err := checkElements(archive, budget); err != nil {
		return nil, err
	}
	// With both limits equal, nothing goes to a temporary file, and so nothing needs closing.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: budget, UnzipXMLSizeLimit: budget})
	if err != nil {
		return nil, err
	}
	b := &Book{file: file, budget: budget, displays: displaysOf(file)}
	b.formulas = sync.OnceValue(b.findFormulas)
	return b, b.listSheets()
}

// checkElements counts those of every part before any is held. The library decodes styles, shared
// texts and the like whole, and takes far more for one of their elements than its few bytes.
func checkElements(archive *zip.Reader, budget int64) error {
	chunk := make([]byte, 64<<10)
	for _, entry := range archive.File {
		elementBytes := int64(256)
		if strings.HasPrefix(entry.Name, "xl/worksheets/") {
			elementBytes = cellBytes
		}
		part, err := entry.Open()
		for n := 0; err == nil; {
			n, err = part.Read(chunk)
			if budget -= elementBytes * int64(openings(chunk[:n])); budget < 0 {
				return ErrTooLarge
			}
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// openings counts start tags. It is faster than a search for "</", which is everywhere.
func openings(text []byte) int {
	count := bytes.Count(text, []byte("<"))
	for i := 1; i < len(text); i++ {
		if binary.BigEndian.Uint16(text[i-1:]) == '<'<<8|'/' {
			count--
		}
	}
	return count
}

func (b *Book) part(name string) []byte {
	stored, _ := b.file.Pkg.Load(name)
	data, _ := stored.([]byte)
	return data
}

func (b *Book) listSheets() error {
	var index struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := xml.Unmarshal(b.part("xl/_rels/workbook.xml.rels"), &index); err != nil {
		return fmt.Errorf("its list of sheets: %w", err)
	}
	if len(b.file.GetSheetList()) == 0 {
		return errors.New("it has no sheets")
	}
	parts := map[string]string{}
	for _, link := range index.Links {
		if part, absolute := strings.CutPrefix(link.Target, "/"); path.Base(link.Type) == "worksheet" { // and not a chart
			if !absolute {
				part = path.Join("xl", part)
			}
			parts[link.ID] = part
		}
	}
	for _, sheet := range b.file.WorkBook.Sheets.Sheet {
		if part, ok := parts[sheet.ID]; ok {
			b.Sheets = append(b.Sheets, Sheet{Name: sheet.Name, Hidden: sheet.State != "" && sheet.State != "visible", part: part})
		}
	}
	return nil
}
