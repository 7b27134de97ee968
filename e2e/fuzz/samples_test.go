package fuzz

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
)

var every = flag.Int("every", 293, "try one in so many of the pairs of a place and an odd value; 1 tries all")

// oddValues are those at which arithmetic, parsing or quoting tends to break.
var oddValues = []string{
	"", "0", "-1", "0.5", "1e-9", "1e-99", "65", "999999", "2147483648", "9223372036854775807", "1e30", "1e308", "1e999999999",
	"NaN", "Inf", "null", "[]", "{}", "x", "*", "a b", " a ", "a|b", "a,b", "a=b", "=1+1", "%s{a}", "\x00\x1b\u202e", "\xff", "Total",
	"0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "1us", "1825d",
}

// eachOdd tries a spread of the pairs of a place and an odd value, each as a test of its own.
func eachOdd[P any](t *testing.T, places []P, try func(t *testing.T, place P, value string)) {
	for i := 0; i < len(places)*len(oddValues); i += *every {
		place, value := places[i/len(oddValues)], oddValues[i%len(oddValues)]
		t.Run(fmt.Sprintf("%v←%q", place, value), func(t *testing.T) {
			defer func() {
				if fault := recover(); fault != nil {
					t.Errorf("panic: %v\n%s", fault, debug.Stack())
				}
			}()
			try(t, place, value)
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A sample is a txtar archive: lines of option=answer, and then files.
func sample(name string) string {
	return string(must(os.ReadFile(filepath.Join("testdata", "samples", name+".txtar"))))
}

// unpack gives a sample's answers and files. Those named like plan.zip/hosts.csv go into that zip.
func unpack(text string) (importer.Answers, []csvio.File) {
	archive, answers := txtar.Parse([]byte(text)), importer.Answers{}
	for line := range strings.Lines(string(archive.Comment)) {
		option, answer, _ := strings.Cut(line, "=")
		answers[option] = strings.TrimSpace(answer)
	}
	var files []csvio.File
	packed := map[string][]csvio.File{}
	for _, f := range archive.Files {
		if outer, inner, inZip := strings.Cut(f.Name, "/"); inZip {
			packed[outer] = append(packed[outer], csvio.File{Name: inner, Data: f.Data})
		} else {
			files = append(files, csvio.File{Name: f.Name, Data: f.Data})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(packed)) {
		files = append(files, csvio.File{Name: name, Data: zipped(packed[name]...)})
	}
	return answers, files
}

func zipped(files ...csvio.File) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, f := range files {
		if w, err := archive.CreateHeader(&zip.FileHeader{Name: f.Name}); err == nil {
			_, _ = w.Write(f.Data) // the name of a folder takes none
		}
	}
	must(0, archive.Close())
	return data.Bytes()
}

func planOf(name string) *planner.Plan {
	_, files := unpack(sample(name))
	return must(importer.Open(files)).Plan
}

var token = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z?|[\d.]*\d|[A-Za-z][\w.]*`)

// swapped is the text with one of its words or numbers replaced, counting from 1. Changing bytes at
// random would seldom keep the rest of a file whole.
func swapped(text string, place int, value string) string {
	tokens := token.FindAllStringIndex(text, -1)
	if place == 0 || len(tokens) == 0 {
		return text
	}
	at := tokens[(place-1)%len(tokens)]
	return text[:at[0]] + value + text[at[1]:]
}
