package importer

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"headroom/planner"
	"headroom/planner/csvio"
)

const hosts = "name,cpu_millicore,memory_mib\nh,4000,8192\n"

// files takes names and contents in turn.
func files(namesAndTexts ...string) []csvio.File {
	var all []csvio.File
	for i := 0; i < len(namesAndTexts); i += 2 {
		all = append(all, csvio.File{Name: namesAndTexts[i], Data: []byte(namesAndTexts[i+1])})
	}
	return all
}

func imported(t *testing.T, files []csvio.File, options Options) *Imported {
	t.Helper()
	got, err := Detect(files).Import(planner.Book{}, files, options)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// says checks that there is one problem for each text, in order, and that it holds that text.
func says(t *testing.T, got error, want ...string) {
	t.Helper()
	problems, _ := errors.AsType[planner.Problems](got)
	if len(problems) != len(want) {
		t.Fatalf("got %d problems, want %q:\n%v", len(problems), want, got)
	}
	for i, p := range problems {
		if !strings.Contains(p.String(), want[i]) {
			t.Errorf("got  %s\nwant %s", p, want[i])
		}
	}
}

func TestOpenIgnoresOtherFilesAndWarnsOfOtherCSVs(t *testing.T) {
	got, err := Open(files("plan/Hosts.csv", hosts, "plan/hosts.json", "{}", "plan/old.zip", "PK", "plan/budget.csv", "a,b"))
	says(t, err)
	same(t, got.Plan.Hosts, 1)
	says(t, got.Warnings, "plan/budget.csv: is ignored")
}

func TestOpenReadsAnExportedZip(t *testing.T) {
	book := imported(t, files("hosts.csv", hosts, "workloads.csv", "name,memory,owner\nw,1Gi,=ann"), Options{}).Plan.Book
	var archive bytes.Buffer
	if err := csvio.WriteZip(&archive, book); err != nil {
		t.Fatal(err)
	}
	got, err := Open(files("plan.zip", archive.String()))
	says(t, err)
	same(t, got.Plan.Book.Digest(), book.Digest())
}

func TestProblemsOfReadingAndCheckingComeTogetherOnce(t *testing.T) {
	for name, c := range map[string]struct {
		files []csvio.File
		want  []string
	}{
		"in the file's own rows and headers": {files("workloads.csv", "name,Replicas\nw,x", "hosts.csv", "Fleet\n\nHost,CPU (cores),RAM (GB)\n\na,4,lots\nb,4,8,9"),
			[]string{`hosts.csv, row 5, column RAM (GB): "lots"`, "hosts.csv, row 6", `workloads.csv, row 2, column Replicas: "x"`}},
		"nothing rests on an unclear unit": {files("hosts.csv", "name,cpu,memory_mib\na,0.5,1\nb,64,1", "pools.csv", "name,guaranteed_cpu_cores\ndefault,8"),
			[]string{"could be in cores or millicores"}},
		"nor on an unknown one": {files("hosts.csv", "name,cpu (sockets),memory_mib\na,2,1", "pools.csv", "name,guaranteed_cpu_cores\ndefault,8"),
			[]string{`names the unit "sockets"`}},
		"a row that cannot be read keeps its name": {files("hosts.csv", hosts+"g,4,000,8192\nf,4\"000,1", "workloads.csv", "name,replicas,host\nw,2,g|f"),
			[]string{"row 3", "row 4"}},
		"a file that cannot be read is not missed": {files("hosts.csv", "\xff", "workloads.csv", "name,host\nw,h"), []string{"is not UTF-8"}},
		"nor does it hide the faults of others": {files("hosts.csv", hosts+"g,x,1", "curves.csv", "\xff", "workloads.csv", "name,replicas,curve\nw,y,day"),
			[]string{`"x"`, `"y"`, "is not UTF-8"}},
		"nothing rests on hosts that cannot be read": {files("hosts.csv", "\xff", "pools.csv", "name,guaranteed_cpu_cores,cpu_ratio\np,8,x\nr,0,1", "events.csv", "time,hosts\n0,h", "workloads.csv", "name,pool\nw,q\nv,"),
			[]string{"is not UTF-8", `"x"`}},
		"nor on settings that cannot be read":       {files("hosts.csv", hosts, "settings.csv", "\xff", "workloads.csv", "name,start\nw,Friday"), []string{"is not UTF-8"}},
		"an ambiguous number is not also a bad one": {files("hosts.csv", "name;cpu_millicore;memory_mib\nh;1,500;1"), []string{"could have a decimal mark"}},
		"a table comes twice":                       {files("a/hosts.csv", hosts, "b/hosts.csv", hosts), []string{"b/hosts.csv: holds hosts, and so does a/hosts.csv"}},
		"there are no hosts":                        {files("workloads.csv", "name\nw"), []string{"hosts.csv: is missing"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Open(c.files)
			says(t, err, c.want...)
		})
	}
}

func TestAFileOfAnyNameIsPlacedByItsColumnsOrByTheUser(t *testing.T) {
	byColumns := imported(t, files("export.csv", "name,cores,memory_gib,zone\na,1,1,b"), Options{})
	same(t, byColumns.Notes, []string{"export.csv was read as hosts, by its columns."})

	unclear := files("export.csv", "name,cores,Memory\na,1,64")
	_, err := CSV.Import(planner.Book{}, unclear, Options{})
	says(t, err, "could be any of several tables")
	byUser := imported(t, unclear, Options{Table: planner.Hosts, Units: csvio.Units{"memory": "GiB"}})
	same(t, byUser.Plan.HostRows[0].Capacity, planner.Amounts{1000, 65536})
}

func TestProblemsOfAMergePointIntoTheRightFile(t *testing.T) {
	base := imported(t, files("hosts.csv", hosts, "workloads.csv", "name,product\nw,shop", "curves.csv", "time,a\n0,1"), Options{}).Plan.Book
	for _, c := range [][3]string{
		{"new/hosts.csv", "Title\nname,cpu_cores,RAM (GB)\ng,1,x", `new/hosts.csv, row 3, column RAM (GB): "x"`},
		{"new/hosts.csv", "name,cpu,memory_mib\ng,0.5,1", "could be in cores or millicores"},
		{"new/hosts.csv", "name,cpu_cores,memory_gib,network_gbps\ng,1,1,10", "the plan's hosts, row 2, column network_gbps: gives no network"},
		{"new/quotas.csv", "Title\n\nproduct,env,GPUs\nads,prod,x", `new/quotas.csv, row 4, column GPUs: "x"`},
		{"new/curves.csv", "time,b,c\n0,1,1\n1,1,x", "new/curves.csv, row 3"},
	} {
		t.Run(c[2], func(t *testing.T) {
			_, err := CSV.Import(base, files(c[0], c[1]), Options{})
			says(t, err, c[2])
		})
	}
}
