package usage_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/planner/importer/importtest"
)

// monday is 4 January 2027, 00:00 UTC.
const monday = 1799020800

const (
	twoHosts = "hosts: name,cpu_cores,memory_gib,network_gbps,gpus; a.example.com,16,64,10,4; b,16,64,10,4"
	shop     = "workloads: name,namespace,owner,owner_kind,replicas,cpu_cores,memory_gib,gpus; shop.web,shop,web,Deployment,2,2,4,; " +
		"shop.db,shop,db,StatefulSet,1,2,4,; test.db,test,db,StatefulSet,1,2,4,; ml.train,ml,train,Job,1,2,4,2"
	web1, web2, web3 = "namespace=shop pod=web-75b66db9b9-nqhp8", "namespace=shop pod=web-75b66db9b9-x7k2p", "namespace=shop pod=web-5d8f7c6b4-zzzzz"
)

// bookOf reads tables written as "name: header; row; row".
func bookOf(t testing.TB, tables ...string) planner.Book {
	t.Helper()
	var files []csvio.File
	for _, table := range tables {
		name, rows, _ := strings.Cut(table, ": ")
		files = append(files, csvio.File{Name: name + ".csv", Data: []byte(strings.ReplaceAll(rows, "; ", "\n"))})
	}
	opened, err := importer.Open(files)
	if err != nil {
		t.Fatal(err)
	}
	return opened.Plan.Book
}

// reply makes one of series written as "label=value: sample sample", a step apart from monday. A sample _ is a gap.
func reply(name string, step int, series ...string) csvio.File {
	var results []string
	for _, s := range series {
		head, samples, _ := strings.Cut(s, ": ")
		labels, values := map[string]string{}, []string{}
		for pair := range strings.FieldsSeq(head) {
			key, value, _ := strings.Cut(pair, "=")
			labels[key] = value
		}
		for i, value := range strings.Fields(samples) {
			if value != "_" {
				values = append(values, fmt.Sprintf(`[%d.25, %q]`, monday+i*step, value))
			}
		}
		metric, _ := json.Marshal(labels)
		results = append(results, fmt.Sprintf(`{"metric":%s,"values":[ %s ]}`, metric, strings.Join(values, ",\n")))
	}
	return file(name, `{"status":"success","data":{"resultType":"matrix","result":[`+strings.Join(results, ",")+`]}}`)
}

func file(name, text string) csvio.File { return csvio.File{Name: name, Data: []byte(text)} }

func attempt(base planner.Book, answers importer.Answers, files ...csvio.File) (*importer.Imported, error) {
	format := importer.FormatNamed("grafana")
	if strings.HasSuffix(files[0].Name, ".json") {
		format = importer.FormatNamed("prometheus")
	}
	return format.Import(base, files, importer.Options{Answers: answers})
}

type outcome struct {
	*testing.T
	*importer.Imported
}

func add(t *testing.T, base planner.Book, answers importer.Answers, files ...csvio.File) outcome {
	t.Helper()
	imported, err := attempt(base, answers, files...)
	if err != nil {
		t.Fatal(err)
	}
	return outcome{t, imported}
}

func refused(t *testing.T, want string, base planner.Book, answers importer.Answers, files ...csvio.File) {
	t.Helper()
	if _, err := attempt(base, answers, files...); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func (o outcome) workload(name string) *planner.Workload {
	o.Helper()
	for i := range o.Plan.Workloads {
		if o.Plan.Workloads[i].Name == name {
			return &o.Plan.Workloads[i]
		}
	}
	o.Fatalf("there is no workload %s", name)
	return nil
}

func (o outcome) level(curve int32, at time.Duration) float64 {
	value := 1.0
	if curve != planner.None {
		c := o.Plan.Curves[curve]
		for i := 0; i < len(c.Times) && c.Times[i] <= at%c.Period; i++ {
			value = c.Values[i]
		}
	}
	return value
}

func (o outcome) use(name string, k planner.Kind, at time.Duration) float64 {
	w := o.workload(name)
	curve := [...]int32{w.Curve, w.MemoryCurve, w.NetworkCurve, w.GPUCurve}[k]
	if curve == planner.None && k != planner.Memory {
		curve = w.Curve
	}
	return w.Use(k) * o.level(curve, at)
}

// uses checks one replica's use at each step from the plan's start.
func (o outcome) uses(name string, k planner.Kind, step int, want ...float64) {
	o.Helper()
	for i, amount := range want {
		if got := o.use(name, k, time.Duration(i*step)*time.Second); math.Abs(got-amount) > amount/1000 {
			o.Errorf("%s uses %v of %s at step %d, want %v", name, got, k, i, amount)
		}
	}
}

func (o outcome) Says(phrases ...string) {
	o.Helper()
	importtest.Outcome{Imported: o.Imported, T: o.T}.Says(phrases...)
}
