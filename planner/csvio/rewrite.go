package csvio

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"headroom/planner"
)

// Rewrite writes a table to take the place of a file, with that file's separator and title lines.
func Rewrite(w io.Writer, t *planner.Table, old File) error {
	text, _ := decode(old.Data)
	header := findHeader(text, old.separators(), knows(t.Schema))
	if header.known > 0 {
		if _, err := w.Write(text[:header.offset]); err != nil {
			return err
		}
	}
	return writeRows(w, separatorFor(t, old, header.separator), t.Header(), t.Len(), withTotalGuarded(t).Row)
}

func separatorFor(t *planner.Table, old File, separator rune) rune {
	hasDecimals := func(c *planner.Cells) bool {
		return (declaration(t, c).Numeric() || t.Schema == planner.SettingsTable) && strings.Contains(c.Joined(), ".")
	}
	switch {
	case len(t.Columns) < 2: // its header shows no separator, so it will be read as split by commas
		return ','
	case strings.EqualFold(path.Ext(old.Name), ".tsv"):
		return '\t'
	case separator == 0, separator == ';' && slices.ContainsFunc(t.Columns, hasDecimals): // beside semicolons, 1.250 is unclear
		return ','
	default:
		return separator
	}
}

// RewriteZip writes a plan's zip again with some tables changed or added, and all else as it was.
func RewriteZip(w io.Writer, old File, changed []*planner.Table) error {
	source, err := zip.NewReader(bytes.NewReader(old.Data), int64(len(old.Data)))
	if err != nil {
		return err
	}
	archive, added, folder := zip.NewWriter(w), slices.Clone(changed), ""
	for _, entry := range source.File {
		var schema *planner.Schema
		if IsTableFile(entry.Name) {
			schema = SchemaOf(entry.Name)
		}
		if schema == planner.Hosts {
			folder, _ = path.Split(entry.Name)
		}
		if i := slices.IndexFunc(added, func(t *planner.Table) bool { return t.Schema == schema }); i >= 0 {
			err = rewriteEntry(archive, entry, added[i])
			added = slices.Delete(added, i, i+1)
		} else {
			err = copyEntry(archive, entry)
		}
		if err != nil {
			return err
		}
	}
	if err := archive.SetComment(source.Comment); err != nil {
		return err
	}
	return finishZip(archive, folder, added)
}

func copyEntry(archive *zip.Writer, entry *zip.File) error {
	if !strings.HasSuffix(entry.Name, "/") {
		return archive.Copy(entry)
	}
	// Some tools deflate a folder's empty content, which Copy refuses to write.
	_, err := archive.CreateHeader(new(entry.FileHeader))
	return err
}

func rewriteEntry(archive *zip.Writer, entry *zip.File, t *planner.Table) error {
	old, err := unpack(entry)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: entry.Name, Comment: entry.Comment, Method: zip.Deflate, Modified: time.Now()}
	header.SetMode(entry.Mode())
	file, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	return Rewrite(file, t, old)
}
