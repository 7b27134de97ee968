package e2e

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/xuri/excelize/v2"
)

// excess is input that passes a limit: files to import, and what to do with them if they are a plan.
type excess struct {
	name, says string
	format     string // blank for tables
	files      func() map[string][]byte
	changes    []string
	sweep      []string // levers to vary in them
	chunked    bool     // the request does not say how long it is
}

const smallHosts = "name,cpu_cores,memory_gib\nh,8,32\n"

// beside takes names and contents in turn, and adds hosts unless they are among them.
func beside(pairs ...string) func() map[string][]byte {
	return func() map[string][]byte {
		files := map[string][]byte{"hosts.csv": []byte(smallHosts)}
		for i := 0; i < len(pairs); i += 2 {
			files[pairs[i]] = []byte(pairs[i+1])
		}
		return files
	}
}

func only(name string, content func() []byte) func() map[string][]byte {
	return func() map[string][]byte { return map[string][]byte{name: content()} }
}

func text(name, content string) func() map[string][]byte {
	return only(name, func() []byte { return []byte(content) })
}

// numbered repeats a format, in which %[1]d counts from 0 and %[2]d from 1.
func numbered(format string, n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i, i+1)
	}
	return all.String()
}

// flood is a head, so many MiB of one piece of text, and a tail.
type flood struct {
	head, piece string
	mib         int
	tail        string
}

func (f flood) chunk() []byte { return bytes.Repeat([]byte(f.piece), 1<<20/len(f.piece)) }

// deflated packs one chunk and repeats that, as packing them all would take seconds.
func deflated(text []byte) []byte {
	var packed bytes.Buffer
	w := must(flate.NewWriter(&packed, flate.DefaultCompression))
	must(w.Write(text))
	must(0, w.Flush())
	return packed.Bytes()
}

func (f flood) addTo(archive *zip.Writer, name string) {
	const lastBlock = "\x03\x00"
	chunk, sum := f.chunk(), crc32.ChecksumIEEE([]byte(f.head))
	for range f.mib {
		sum = crc32.Update(sum, crc32.IEEETable, chunk)
	}
	packed := bytes.Join([][]byte{deflated([]byte(f.head)), bytes.Repeat(deflated(chunk), f.mib), deflated([]byte(f.tail)), []byte(lastBlock)}, nil)
	must(must(archive.CreateRaw(&zip.FileHeader{
		Name: name, Method: zip.Deflate, CRC32: crc32.Update(sum, crc32.IEEETable, []byte(f.tail)),
		CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(f.head) + f.mib*len(chunk) + len(f.tail)),
	})).Write(packed))
}

// inZip puts the flood in a copy of a zip, which may be nil, in place of the file of that name.
func (f flood) inZip(base []byte, name string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	if base != nil {
		for _, entry := range must(zip.NewReader(bytes.NewReader(base), int64(len(base)))).File {
			if entry.Name != name {
				must(0, archive.Copy(entry))
			}
		}
	}
	f.addTo(archive, name)
	must(0, archive.Close())
	return data.Bytes()
}

func (f flood) zipped(name string) func() map[string][]byte {
	return only("plan.zip", func() []byte { return f.inZip(nil, name) })
}

func (f flood) inWorkbook(part string) func() map[string][]byte {
	return only("plan.xlsx", func() []byte { return f.inZip(workbookWith(), part) })
}

func (f flood) gzipped(name string) func() map[string][]byte {
	member := func(text []byte) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		must(io.Copy(w, bytes.NewReader(text)))
		must(0, w.Close())
		return packed.Bytes()
	}
	return only(name, func() []byte {
		return bytes.Join([][]byte{member([]byte(f.head)), bytes.Repeat(member(f.chunk()), f.mib), member([]byte(f.tail))}, nil)
	})
}

// workbookWith has hosts whose cores are formulas, saved without their values.
func workbookWith(formulas ...string) []byte {
	file := excelize.NewFile()
	must(0, file.SetSheetName("Sheet1", "hosts"))
	must(0, file.SetSheetRow("hosts", "A1", &[]string{"name", "memory_gib", "cpu_cores"}))
	for i, formula := range formulas {
		must(0, file.SetSheetRow("hosts", fmt.Sprint("A", i+2), &[]any{fmt.Sprint("h", i), 1}))
		must(0, file.SetCellFormula("hosts", fmt.Sprint("C", i+2), formula))
	}
	return must(file.WriteToBuffer()).Bytes()
}

func formula(formulas ...string) func() map[string][]byte {
	return only("plan.xlsx", func() []byte { return workbookWith(formulas...) })
}

const (
	fiveYears   = "name,value\nhorizon,1825d\n"
	sinfo       = "NODELIST|CPUS|MEMORY\n"
	sheetPart   = "xl/worksheets/sheet1.xml"
	spreadsheet = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">`
	migNode     = "kind: Node\nmetadata: {name: n}\nstatus: {allocatable: {cpu: 8, memory: 8Gi, nvidia.com/mig-1g.5gb: 7}}\n---\n"
)

// excesses are those that are quick to make and to refuse.
var excesses = []excess{
	{name: "hosts by count", says: "200,000", files: beside("hosts.csv", "name,count,cpu_cores,memory_gib\nh,2000000000,8,32")},
	{name: "hosts by a list", says: "limit of 200,000", format: "slurm", files: text("sinfo.txt", sinfo+"n[1-9999][1-9999][1-9999]|8|1000")},
	{name: "hosts by lists", says: "limit of 200,000", format: "slurm", files: text("sinfo.txt", sinfo+numbered("r%[1]d-[1-99999]|8|1000\n", 50))},
	{name: "hosts by a change", says: "200,000", files: beside(), changes: []string{"hosts/*/count*=1e12"}},
	{name: "replicas", says: "5,000,000", files: beside("workloads.csv", "name,replicas\n"+numbered("w%[1]d,5000000\n", 1000))},
	{name: "replicas by every", says: "limit of 5,000,000", files: beside("settings.csv", fiveYears, "workloads.csv", "name,duration,every\nw,1,1us")},
	{name: "replicas by per_host", says: "limit of 5,000,000",
		files: beside("hosts.csv", "name,count,cpu_cores,memory_gib\nh,200000,8,32", "workloads.csv", "name,per_host\n"+numbered("w%[1]d,yes\n", 5000))},
	{name: "replicas by an array", says: "limit of", format: "slurm",
		files: text("slurm.txt", sinfo+"n|8|1000\nJobID|State|Submit|Start|End|AllocTRES\n1_[1-999999999999]|PENDING|2027-01-01T00:00:00|Unknown|Unknown|cpu=1\n")},
	{name: "replicas by MIG instances", says: "limit", format: "kubernetes",
		files: text("dump.yaml", migNode+"kind: Pod\nmetadata: {name: p}\nspec: {containers: [{resources: {requests: {nvidia.com/mig-1g.5gb: 2000000000}}}]}")},
	{name: "replicas by a change", says: "limit of 5,000,000", files: beside("workloads.csv", "name,duration,every\nw,1,1h"), changes: []string{"workloads/w/every=1us"}},
	{name: "curve points by repeat", says: "limit of 100,000,000", files: beside("settings.csv", fiveYears, "curves.csv", "curve,time,value,repeat\nc,0,1,2us\nc,1us,2,")},
	{name: "horizon", says: "limit of 5 years", files: beside("settings.csv", "name,value\nhorizon,9999d")},
	{name: "horizon by a change", says: "limit of 5 years", files: beside(), changes: []string{"settings/horizon/value*=10000"}},
	{name: "GPUs a host", says: "64", files: beside("hosts.csv", "name,cpu_cores,memory_gib,gpus\nh,8,32,2000000000")},
	{name: "GPUs a node", says: "64", format: "slurm", files: text("sinfo.txt", "NODELIST|CPUS|MEMORY|GRES\nn|8|1000|gpu:a100:9999999")},
	{name: "calls a request", says: "limit of 100,000", files: beside("traffic.csv", "service,qps\ns0,1",
		"workloads.csv", "name,cpu_cores,program\n"+numbered("s%[1]d,1,remote(s%[2]d) remote(s%[2]d)\n", 200)+"s200,1,local(1ms)")},
	{name: "replays a question", says: "limit of 100,000 replays", files: beside(),
		sweep: []string{"hosts/h/count=" + numbered("%[2]d,", 1000) + "0", "hosts/h/price=" + numbered("%[2]d,", 1000) + "0"}},
	{name: "YAML aliases", says: "limit of 20 times", format: "kubernetes",
		files: text("dump.yaml", "a0: &a0 [x]\n"+numbered("a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d, *a%[1]d]\n", 60))},
	{name: "a zip", says: "limit of 1 GB", files: flood{smallHosts, "h,8,32\n", 1100, ""}.zipped("hosts.csv")},
	{name: "a workbook", says: "limit of 1 GB", files: flood{"", " ", 1100, ""}.inWorkbook(sheetPart)},
	{name: "text by a change", says: "limit of", files: beside("workloads.csv", "name,replicas\n"+numbered("w%[1]d,0\n", 30_000)),
		changes: []string{"workloads/*/job=" + strings.Repeat("x", 100_000)}},
	{name: "a name by count", says: "limit of", files: beside("hosts.csv", "name,count,cpu_cores,memory_gib\n"+strings.Repeat("x", 100_000)+",200000,8,32")},
	{name: "columns", says: "limit of", files: flood{"name,cpu_cores,memory_gib", ",x", 20, "\nh,8,32"}.zipped("hosts.csv")},
	{name: "a formula over every cell", says: "beyond the limits", files: formula("SUM(D1:XFD1048576)")},
	{name: "a formula that doubles", says: "beyond the limits", files: formula(append(strings.Fields(numbered("C%[2]d&C%[2]d ", 42))[2:], `"xx"`)...)},
	{name: "a formula that repeats", says: "beyond the limits", files: formula(`LEN(REPT("x",9000000000))`)},

	// These must be unpacked as far as a limit.
	{name: "hosts by rows", says: "limit", files: flood{smallHosts, "h,8,32\n", 1000, ""}.zipped("hosts.csv")},
	{name: "replicas by rows", says: "limit", files: flood{"name,replicas\n", "w,1\n", 1000, ""}.zipped("workloads.csv")},
	{name: "curve points by rows", says: "limit", files: flood{"time,c\n", "0,1\n", 1000, ""}.zipped("curves.csv")},
	{name: "cells of one row", says: "limit", files: flood{"name", ",x", 1000, ""}.zipped("hosts.csv")},
	{name: "a sheet's cells", says: "limit", files: flood{"<worksheet" + spreadsheet + "<sheetData>", "<row><c><v>1</v></c></row>", 1000, "</sheetData></worksheet>"}.inWorkbook(sheetPart)},
	{name: "a workbook's styles", says: "limit", files: flood{"<styleSheet" + spreadsheet + "<cellXfs>", "<xf/>", 1000, "</cellXfs></styleSheet>"}.inWorkbook("xl/styles.xml")},
	{name: "a workbook's texts", says: "limit", files: flood{"<sst" + spreadsheet, "<si/>", 1000, "</sst>"}.inWorkbook("xl/sharedStrings.xml")},
	{name: "gzipped Kubernetes", says: "limit", format: "kubernetes", files: flood{`{"kind":"Pod","spec":{"containers":[`, "{},", 1000, "{}]}}"}.gzipped("dump.json.gz")},
	{name: "gzipped YARN", says: "limit", format: "yarn", files: flood{`{"nodes":{"node":[`, "{},", 1000, "{}]}}"}.gzipped("nodes.json.gz")},
	{name: "gzipped Slurm", says: "limit", format: "slurm", files: flood{sinfo, "n|8|1000\n", 1000, ""}.gzipped("sinfo.txt.gz")},
	{name: "a gzip", says: "limit of 1 GB|line beyond the limit", format: "slurm", files: flood{sinfo, " ", 1100, ""}.gzipped("sinfo.txt.gz")},
	{name: "gzipped YAML", says: "limit", format: "kubernetes", files: flood{"kind: Pod\nspec:\n  containers:\n", "  - {}\n", 1000, ""}.gzipped("dump.yaml.gz")},
}

func oversize() []byte { return []byte(smallHosts + strings.Repeat("h,8,32\n", 40<<20)) }

// uploads are too large for every run of the tests. They come last in the benchmark, as a command's
// peak memory starts from its parent's, which holds them.
var uploads = []excess{
	{name: "an upload", says: "limit of 2,000,000 lines|up to 256 MB", files: only("hosts.csv", oversize)},
	{name: "an upload of unknown length", says: "limit of 2,000,000 lines|up to 256 MB", files: only("hosts.csv", oversize), chunked: true},
}
