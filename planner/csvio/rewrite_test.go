package csvio

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"

	"headroom/planner"
)

func TestARewrittenFileKeepsItsSeparator(t *testing.T) {
	for _, c := range []struct{ name, old, ratio, want string }{
		{"pools.tsv", "name\n", "1.250", "name\tcpu_ratio\np\t1.250\n"},
		{"pools.csv", "name|policy\n", "2", "name|cpu_ratio\np|2\n"},
		{"pools.csv", "name;policy\n", "2", "name;cpu_ratio\np;2\n"},
		{"pools.csv", "name;policy\n", "1.250", "name,cpu_ratio\np,1.250\n"},
	} {
		var got strings.Builder
		err := Rewrite(&got, planner.NewTable(planner.Pools, []string{"name", "cpu_ratio"}, []string{"p", c.ratio}), File{Name: c.name, Data: []byte(c.old)})
		if err != nil || got.String() != c.want {
			t.Errorf("got %q and %v, want %q", got.String(), err, c.want)
		}
	}
}

func TestARewrittenZipKeepsItsOtherFiles(t *testing.T) {
	want := map[string]string{"p/": "", "p/hosts.tsv": "name\tcount\n", "p/hosts.md": "ours", "p/budget.csv": "a,b", "p/quotas.csv": "Title\nProduct\n"}
	var old, rewritten bytes.Buffer
	archive := zip.NewWriter(&old)
	for name, text := range want {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, text)
	}
	changed := []*planner.Table{
		planner.NewTable(planner.Hosts, []string{"name", "count"}, []string{"h", "2"}), planner.NewTable(planner.Pools, []string{"name"}),
	}
	if err := errors.Join(archive.Close(), RewriteZip(&rewritten, File{Data: old.Bytes()}, changed)); err != nil {
		t.Fatal(err)
	}
	result, err := zip.NewReader(bytes.NewReader(rewritten.Bytes()), int64(rewritten.Len()))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range result.File {
		file, _ := unpack(entry)
		got[file.Name] += string(file.Data)
	}
	want["p/hosts.tsv"], want["p/pools.csv"] = "name\tcount\nh\t2\n", "name\n"
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
