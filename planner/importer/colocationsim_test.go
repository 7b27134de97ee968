package importer

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"headroom/planner"
)

const (
	cartLoad = `"type": "const", "startAt": 10, "duration": 30, "entrypoints": [{"service": "cart", "qps": 4}]`
	cartFile = `{"pd": 0.8, "sla": [{"service": "cart", "targetRT": 2}],
"load": {` + cartLoad + `},
"sensitiveFunctions": {"gentle": [[30, 0.7], [1, 1.02]], "unused": [[0, 1]]},
"services": [
 {"name": "cart", "priority": 100, "sensitiveFun": "gentle", "memModel": {"baseMB": 100, "memPerReqMB": 10}, "memBWModel": {"base": 500, "BWPerReq": 250},
  "program": [{"type": "local", "insNum": 250}, {"type": "remote", "deps": ["stock, eu"]}]},
 {"name": "stock, eu", "priority": 10, "sensitiveFun": "best", "memModel": {"baseMB": 50}, "memBWModel": {"base": 1},
  "program": [{"type": "local", "insNum": 1750}]}]}`
	reportFile = `{"jobs": [{"jobName": "report", "tasks": [
 {"taskName": "sum", "cpuQuota": 25, "ramQuotaMB": 64, "instructionNum": 1500, "sensitiveFun": "gentle", "parents": ["scan"]},
 {"taskName": "scan", "cpuQuota": 10, "ramQuotaMB": 32, "instructionNum": 500, "memBW": 3, "sensitiveFun": "linear", "parents": []}]}]}`
)

func linesOf(p *planner.Plan, schema *planner.Schema) (lines []string) {
	t := p.Book.Table(schema)
	for row := range t.Len() {
		lines = append(lines, strings.Join(t.Row(row), ";"))
	}
	return lines
}

func TestColocationSimServicesGetCoresBandwidthAndTargets(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cartFile)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{cartFile, "\ufeff" + strings.ReplaceAll(cartFile, "\n", "\r\n"), utf16} {
		got := imported(t, files("upload.txt", text), Options{})
		// cart has 8 requests open, which draw 2.5 GB/s, and keeps 1 of its 5 cores busy. stock has 7 calls at once.
		same(t, linesOf(got.Plan, planner.Workloads), []string{
			`cart;online;5000;180;12.5;gentle;host-1;local(250ms) remote("stock, eu")`,
			"stock, eu;offline;7000;50;0.001;;host-2;local(1750ms)",
		})
		same(t, linesOf(got.Plan, planner.TrafficTable), []string{"cart;cart;4;;10s;40s;even;2.5s"})
		same(t, linesOf(got.Plan, planner.Sensitivities), []string{"gentle;30;0.7", "gentle;1;1"})
		same(t, linesOf(got.Plan, planner.Hosts), []string{"host;33;32000;65536"})
		same(t, slices.ContainsFunc(got.Notes, func(note string) bool { return strings.Contains(note, "it was read as MB/s") }), true)
	}
}

func TestColocationSimBandwidthThatFitsAHostIsInGigabytes(t *testing.T) {
	small := strings.Replace(cartFile, `"base": 500, "BWPerReq": 250`, `"base": 0.5, "BWPerReq": 0.25`, 1)
	same(t, imported(t, files("s.json", small), Options{}).Plan.Workloads[0].Bandwidth, 12.5)
	same(t, imported(t, files("s.json", small), Options{Answers: Answers{"service-bandwidth-unit": "MB/s"}}).Plan.Workloads[0].Bandwidth, 0.0125)
}

func TestColocationSimBoostLastsItsDuration(t *testing.T) {
	boost := `"type": "boost", "entrypoints": [{"service": "cart", "startAt": 10, "duration": 30, "steadyQPS": 1, "boostLoad": 20, "boostStart": 5, "boostDuration": 7}]`
	p := imported(t, files("s.json", strings.Replace(cartFile, cartLoad, boost, 1)), Options{}).Plan
	same(t, linesOf(p, planner.Curves), []string{"cart-qps;10s;1;no", "cart-qps;15s;20;no", "cart-qps;22s;1;no"})
	same(t, p.Workloads[1].Request[planner.CPU], 35_000)
	same(t, p.HostRows[0].Capacity[planner.CPU], 70_000)
}

func TestColocationSimLoadTooHeavyToTraceStillGetsEnoughCores(t *testing.T) {
	p := imported(t, files("s.json", strings.Replace(cartFile, `"duration": 30`, `"duration": 3000000`, 1)), Options{}).Plan
	same(t, p.Workloads[1].Request[planner.CPU], 8000)
}

func TestColocationSimJobsArriveAsTheOptionsSay(t *testing.T) {
	options := Options{Answers: Answers{"job-copies": "1", "job-rounds": "2", "job-start": "1m", "job-every": "30", "host-mips": "500", "host-cores": "20", "host-memory": "8 GiB", "hosts": "1"}}
	alone := imported(t, files("j.json", reportFile), options)
	same(t, linesOf(alone.Plan, planner.Workloads), []string{
		"report-1.sum;report-1;offline;5000;64;10;;60s;3s;report-1.scan", "report-1.scan;report-1;offline;2000;32;3;linear;60s;1s;",
		"report-2.sum;report-2;offline;5000;64;10;;90s;3s;report-2.scan", "report-2.scan;report-2;offline;2000;32;3;linear;90s;1s;",
	})
	same(t, linesOf(alone.Plan, planner.Hosts), []string{"host;1;20000;8192"})
	says(t, alone.FileWarnings(), "j.json: names curves that no service file gives, so those tasks are never slowed: gentle")

	together := imported(t, files("j.json", reportFile, "s.json", cartFile), options).Plan
	same(t, together.Sensitivities[together.Workloads[2].Sensitivity].Name, "gentle")
	same(t, len(together.Workloads[1].Hosts), 0) // the one host is cart's
}

func TestColocationSimFilesCanComeOneAfterTheOther(t *testing.T) {
	services := imported(t, files("s.json", strings.Replace(cartFile, `"duration": 30`, `"duration": 930`, 1)), Options{}).Plan
	both, err := FormatNamed("colocationsim").Import(services.Book, files("j.json", reportFile), Options{})
	if err != nil {
		t.Fatal(err)
	}
	same(t, both.Plan.Book.Table(planner.Workloads).Cell(2, "sensitivity"), "gentle")
	same(t, both.Plan.Settings.Horizon, 1000*time.Second)
	same(t, len(both.Plan.Workloads), 2+100*2)
}

func TestBadColocationSimFilesSayWhatIsWrongAndWhere(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{cartFile, `"unused"`, `unused`, "f.json, line 3: is not valid JSON"},
		{cartFile, `"qps": 4`, `"qps": "4"`, "f.json, line 2: has a string where load.entrypoints.qps must be a number"},
		{cartFile, `"qps": 4`, `"qps": -4`, `entry point "cart": has -4 as its qps`},
		{cartFile, `, "qps": 4`, ``, `entry point "cart": has no qps`},
		{cartFile, `"const"`, `"daily"`, `load: has "daily" as its type, which must be const or boost`},
		{cartFile, `"service": "cart", "qps"`, `"service": "card", "qps"`, `f.json, load: "card" is not the name of a workload; did you mean "cart"?`},
		{cartFile, `"pd": 0.8`, `"pd": 80`, "has 80 as its pd"},
		{cartFile, `["stock, eu"]`, `["stock"]`, `service "cart": "local(250ms) remote(stock)" has a fault in step 2`},
		{cartFile, `["stock, eu"]`, `["cart"]`, "makes a cycle"},
		{cartFile, `["stock, eu"]`, `[]`, `service "cart", step 2: is remote but has no deps`},
		{cartFile, `"local", "insNum": 250`, `"sleep"`, `service "cart", step 1: has "sleep" as its type`},
		{cartFile, `, "insNum": 250`, ``, "step 1: has no insNum"},
		{cartFile, `"sensitiveFun": "gentle"`, `"sensitiveFun": "logistic"`, `has "logistic" as its sensitiveFun`},
		{cartFile, `[30, 0.7]`, `[30, 70]`, `curve "gentle": has [30 70] as point 1`},
		{cartFile, `[30, 0.7]`, `[1, 0.7]`, "has two speeds at the pressure 1"},
		{cartFile, `{"baseMB": 50}`, `{}`, `service "stock, eu": has no memModel.baseMB`},
		{cartFile, `"services"`, `"service"`, "is neither a service file nor a job file"},
		{reportFile, `["scan"]`, `["scam"]`, `job "report", task "sum": "scam"`},
		{reportFile, `"parents": []`, `"parents": ["sum"]`, "cycle"},
		{reportFile, `"cpuQuota": 25`, `"cpuQuota": 250`, `task "sum": has 250 as its cpuQuota`},
		{reportFile, `"instructionNum": 500, `, ``, `task "scan": has no instructionNum`},
		{reportFile, `"parents": []`, `"parent": []`, `task "scan": has no parents`},
		{reportFile, `"jobName": "report", `, ``, "job 1: needs a jobName"},
		{reportFile, `[{"jobName": "report", `, `[{"jobName": "report", "tasks": [{"taskName": "a", "instructionNum": 1, "parents": []}]}, {"jobName": "report", `, `job "report": is given twice`},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := FormatNamed("colocationsim").Import(planner.Book{}, files("f.json", strings.Replace(c.file, c.old, c.new, 1)), Options{})
			says(t, err, c.want)
		})
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	both := files("s.json", cartFile, "j.json", reportFile)
	for want, answers := range map[string]Answers{
		`option hosts: "0" is outside the limits`:                 {"hosts": "0"},
		`option job-every: "soon"`:                                {"job-every": "soon"},
		`option host-cores: "6" is less than the 7 cores`:         {"host-cores": "6"},
		`"host" is not an option of colocationsim, which has hos`: {"host": "3"},
		"more than the limit of 1,000,000 tasks":                  {"job-copies": "1000000", "job-rounds": "1000000"},
	} {
		_, err := FormatNamed("colocationsim").Import(planner.Book{}, both, Options{Answers: answers})
		says(t, err, want)
	}
	_, err := CSV.Import(planner.Book{}, files("hosts.csv", hosts), Options{Answers: Answers{"hosts": "3"}})
	says(t, err, "is not an option of csv, which has none")
	_, err = FormatNamed("colocationsim").Import(planner.Book{}, append(both, both[0]), Options{})
	says(t, err, "is a second file of its kind")
}
