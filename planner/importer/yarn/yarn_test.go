package yarn_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer"
	"headroom/planner/importer/importtest"
)

func tryImport(base planner.Book, answers importer.Answers, replies ...string) (*importer.Imported, error) {
	return importer.FormatNamed("yarn").Import(base, importtest.Files("reply%d", replies...), importer.Options{Answers: answers})
}

func imported(t importtest.Failer, answers importer.Answers, replies ...string) *importer.Imported {
	t.Helper()
	out, err := tryImport(planner.Book{}, answers, replies...)
	return importtest.Succeeded(t, out, err).Imported
}

// expectRows takes rows written as "cell,cell; cell,cell".
func expectRows(t *testing.T, out *importer.Imported, schema *planner.Schema, columns, want string) {
	t.Helper()
	importtest.Outcome{Imported: out, T: t}.Has(schema, columns, strings.Split(want, "; ")...)
}

func expectNotes(t *testing.T, out *importer.Imported, phrases ...string) {
	t.Helper()
	importtest.Contains(t, strings.Join(out.Notes, "\n"), phrases...)
}

func nodes(each ...string) string { return `{"nodes":{"node":[` + strings.Join(each, ",") + `]}}` }
func apps(each ...string) string  { return `{"apps":{"app":[` + strings.Join(each, ",") + `]}}` }

// node has 64 GiB and 16 vcores.
func node(name string, containers, mib, vcores int, more string) string {
	return fmt.Sprintf(`{"id":"%s:8041","nodeHostName":%[1]q,"state":"RUNNING","numContainers":%d,"usedMemoryMB":%d,"availMemoryMB":%d,"usedVirtualCores":%d,"availableVirtualCores":%d%s}`,
		name, containers, mib, 65536-mib, vcores, 16-vcores, more)
}

func running(id string, containers, mib, vcores int, more string) string {
	return fmt.Sprintf(`{"id":%q,"state":"RUNNING","queue":"q","runningContainers":%d,"allocatedMB":%d,"allocatedVCores":%d%s}`, id, containers, mib, vcores, more)
}

func hadoopGPUs(n int) string {
	return fmt.Sprintf(`{"resourceInformations":{"resourceInformation":[{"name":"vcores","value":99},{"name":"yarn.io/gpu","value":%d}]}}`, n)
}

func TestGPUsAreReadAsHadoopHopsAndOpenPAIWriteThem(t *testing.T) {
	for name, c := range map[string]struct{ node, app, metrics string }{
		"Hadoop 3": {
			`,"usedResource":` + hadoopGPUs(1) + `,"availableResource":` + hadoopGPUs(3), `,"resourceInfo":{"resourceUsagesByPartition":[{"used":` + hadoopGPUs(1) + `}]}`,
			`"totalClusterResourcesAcrossPartition":` + hadoopGPUs(4) + `,"totalUsedResourcesAcrossPartition":` + hadoopGPUs(1),
		},
		"Hops":    {`,"usedGPUs":1,"availableGPUs":3`, `,"allocatedGPUs":1`, `"totalGPUs":4,"allocatedGPUs":1,"availableGPUs":3`},
		"OpenPAI": {`,"usedGPUs":1,"availableGPUs":3`, `,"resourceInfo":{"resourceUsagesByPartition":{"used":{"GPUs":1}}}`, `"totalGPUs":"4","allocatedGPUs":1,"availableGPUs":3`},
	} {
		t.Run(name, func(t *testing.T) {
			out := imported(t, nil, nodes(node("n", 2, 9216, 5, c.node)), apps(running("a", 2, 9216, 5, c.app)), `{"clusterMetrics":{`+c.metrics+`}}`)
			expectRows(t, out, planner.Hosts, "name gpus", "n,4")
			expectRows(t, out, planner.Workloads, "name memory_mib cpu_millicore gpus host", "a,8192,4000,1,n; a~2,1024,1000,0,n")
			expectRows(t, out, planner.ReportedTable, "name value", "availableGPUs,3; allocatedGPUs,1; totalGPUs,4")
			if strings.Contains(strings.Join(out.Notes, ""), "could not be squared") {
				t.Errorf("the app's GPU went unread: %q", out.Notes)
			}
		})
	}
}

func TestEveryNodeIsKeptInItsStateOrCounted(t *testing.T) {
	down := func(id, state string) string {
		return fmt.Sprintf(`{"id":%q,"state":%q,"usedMemoryMB":0,"availMemoryMB":0}`, id, state)
	}
	out := imported(t, nil, nodes(node("a", 0, 0, 0, `,"rack":"/r1","nodeLabels":"ssd"`), node("a", 0, 0, 0, ""), down("a:7", "LOST"), down("b:1", "UNHEALTHY"), down("c:1", "NEW"),
		node("d", 1, 2048, 1, `,"state":"DECOMMISSIONING","availMemoryMB":0,"availableVirtualCores":0,"rack":"/default-rack"`), down("e:1", "SHUTDOWN")))
	expectRows(t, out, planner.Hosts, "name memory_mib state rack labels",
		"a,65536,active,r1,partition=ssd; a:7,65536,lost,,; b,65536,unhealthy,,; d,2048,decommissioning,,; e,65536,shutdown,,")
	expectRows(t, out, planner.Workloads, "name host selector memory_usage", "d/containers,d,partition!=*,")
	expectNotes(t, out, "Skipped 1 node (its id is listed twice)", "Skipped 1 node (still registering)", "assumed for 3 such nodes")
}

func TestUseIsSharedByRequestAndUnknownStaysBlank(t *testing.T) {
	use := `,"resourceUtilization":{"nodePhysicalMemoryMB":%d,"nodeCPUUsage":%g,"aggregatedContainersPhysicalMemoryMB":400,"containersCPUUsage":0.5}`
	reply := nodes(node("a", 2, 8192, 2, fmt.Sprintf(use, 10000, 3.0)), node("b", 1, 1024, 1, fmt.Sprintf(use, 0, 0.0)), node("c", 1, 1024, 1, fmt.Sprintf(use, 99999, -1.0)))
	expectRows(t, imported(t, nil, reply), planner.Workloads, "replicas cpu_usage memory_usage", "2,1500m,5000MiB; 1,,; 1,,65536MiB")
	expectRows(t, imported(t, importer.Answers{"measured-use": "containers"}, reply), planner.Workloads, "cpu_usage memory_usage", "250m,200MiB; ,; 500m,400MiB")
}

func TestLeafQueuesBecomeQuotas(t *testing.T) {
	two := nodes(node("a", 1, 40960, 2, ""), node("b", 0, 0, 0, ""), node("g", 0, 0, 0, `,"nodeLabels":["gpu"]`))
	capacity := `{"scheduler":{"schedulerInfo":{"queues":{"queue":[
		{"queueName":"x","absoluteMaxCapacity":50,"queues":{"queue":[{"queueName":"q","absoluteCapacity":3.1500001,"absoluteMaxCapacity":24.999998},{"queueName":"dev","absoluteMaxCapacity":100}]}},
		{"queueName":"y","queues":{"queue":{"queueName":"dev","absoluteMaxCapacity":50,"capacities":{"queueCapacitiesByPartition":[{"partitionName":"gpu","absoluteMaxCapacity":100}]}}}}]}}}}`
	out := imported(t, nil, two, capacity, apps(running("1", 1, 40960, 2, "")))
	expectRows(t, out, planner.Quotas, "product cpu_millicore memory_mib queue_guarantee", "q,8000,40960,3.15%; x.dev,unlimited,unlimited,; y.dev,32000,131072,")
	expectNotes(t, out, "raised to what the queue already holds for 1 queue")

	const all, child = `"clusterResources":{"memory":131072,"vCores":32}`, `{"queueName":"root.p.q","maxResources":{"memory":131072,"vCores":8},"usedResources":{"memory":40960,"vCores":2},"allocatedContainers":1,`
	for _, children := range []string{`{"queue":[` + child + all + `}]}`, `[` + child + all + `}]`} {
		fair := `{"scheduler":{"schedulerInfo":{"rootQueue":{"queueName":"root","childQueues":{"queue":[{"queueName":"root.p","maxResources":{"memory":50000,"vCores":0},` + all + `,"childQueues":` + children + `}]}}}}}`
		out := imported(t, nil, two, fair)
		expectRows(t, out, planner.Quotas, "product cpu_millicore memory_mib gpus", "q,8000,50000,unlimited")
		expectRows(t, out, planner.Workloads, "name product host", "queue/p.q,q,a")
	}
}

func TestASchedulerThatCountsOnlyMemoryOversellsVcores(t *testing.T) {
	expectRows(t, imported(t, nil, nodes(node("a", 20, 20480, 20, ""))), planner.Pools, "cpu_ratio preemption", "1.25,no")
}

func TestWaitingContainersAreCountedOnce(t *testing.T) {
	request := `{"resourceName":%q,"numContainers":2,"capability":{"memory":4096,"virtualCores":2}}`
	out := imported(t, importer.Answers{"tiers": "user:ops=online"}, nodes(node("n", 2, 5120, 3, "")), apps(
		running("a", 2, 5120, 3, `,"user":"ops","resourceRequests":[`+fmt.Sprintf(request, "*")+","+fmt.Sprintf(request, "n")+`]`),
		running("b", -1, -1, -1, `,"state":"ACCEPTED","resourceInfo":{"resourceUsagesByPartition":[{"pending":{"memory":2048,"vCores":1}}]}`),
		running("c", -1, -1, -1, `,"state":"ACCEPTED"`)))
	expectRows(t, out, planner.Workloads, "name replicas memory_mib tier host", "a,3,4096,online,n; a~2,1,1024,online,n; b,1,2048,offline,")
	expectNotes(t, out, "wait for 3 containers", "Skipped 1 app (holds nothing")
}

func TestFinishedAppsBecomeTasksOnlyWhenAsked(t *testing.T) {
	// Hadoop 3 repeats the key entry, and the GPUs need not come last.
	const done = `{"id":"a","state":"KILLED","name":"password=hunter2","diagnostics":"hunter2","startedTime":1800000000500,"launchTime":1800000010000,"finishedTime":1800000110000,"allocatedMB":-1,
		"memorySeconds":819200,"vcoreSeconds":600,"resourceSecondsMap":{"entry":{"key":"yarn.io/gpu","value":"150"},"entry":{"key":"vcores","value":"600"}}}`
	replies := []string{nodes(node("n", 0, 0, 0, `,"availableGPUs":4`)), apps(done), `{"clusterMetrics":{"appsKilled":1}}`}
	expectNotes(t, imported(t, nil, replies...), "Skipped 1 app (finished")
	out := imported(t, importer.Answers{"history": "yes"}, replies...)
	expectRows(t, out, planner.Workloads, "replicas cpu_millicore memory_mib gpus start duration", "2,3000,4096,0.75,2027-01-15T08:00:00.5Z,100s")
	if at := out.Plan.Reported[0].At - out.Plan.Workloads[0].Start; at.Seconds() != 109.5 {
		t.Errorf("the metrics are for %v after the app's start", at)
	}
	if stored := fmt.Sprint(out.Plan.Book.Table(planner.Workloads).Row(0), out.Notes); strings.Contains(stored, "hunter2") {
		t.Errorf("a secret is in %s", stored)
	}
}

func TestRepliesComeInOneFileOrAddToAPlan(t *testing.T) {
	busy, metrics := nodes(node("n", 1, 1024, 1, "")), `{"clusterMetrics":{"totalMB":65536}}`
	for _, text := range []string{busy + metrics + `{"apps":null}{}`, "\n--_curl_--http://rm:8088/ws/v1/cluster/nodes\n" + busy + "\n--_curl_--x\n" + metrics, "\ufeff" + metrics + busy} {
		expectRows(t, imported(t, nil, text), planner.ReportedTable, "name value", "totalMB,65536")
		if got := importer.Detect([]csvio.File{{Name: "out", Data: []byte(text)}}).Name; got != "yarn" {
			t.Errorf("%q is taken for %s", text, got)
		}
	}
	base := imported(t, nil, busy).Plan.Book
	out, err := tryImport(base, nil, metrics, `{"scheduler":{"schedulerInfo":{"queues":{"queue":[{"queueName":"q","absoluteMaxCapacity":50}]}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	expectRows(t, out, planner.Quotas, "product cpu_millicore", "q,8000; unknown-queue,unlimited")
	if _, err := tryImport(base, nil, apps(running("a", 1, 1024, 1, ""))); err == nil || !strings.Contains(err.Error(), "already holds") {
		t.Errorf("apps on top of their own containers: %v", err)
	}
}

func TestQueuesThatComeLaterAllowWhatThePlanHolds(t *testing.T) {
	base := imported(t, nil, nodes(node("n", 1, 40960, 20, "")), apps(running("a", 1, 40960, 20, ""))).Plan.Book
	out, err := tryImport(base, nil, `{"scheduler":{"schedulerInfo":{"queues":{"queue":[{"queueName":"q","absoluteMaxCapacity":50}]}}}}`)
	if err != nil {
		t.Fatal(err)
	}
	expectRows(t, out, planner.Quotas, "product cpu_millicore memory_mib", "q,unlimited,40960")
}

func TestWhatCannotBeImportedSaysWhatWouldBe(t *testing.T) {
	for reply, want := range map[string]string{
		`{"nodes":null}`:        "lists no node",
		`{"clusterMetrics":{}}`: "together with the reply of /ws/v1/cluster/nodes",
		``:                      "curl -L",
		`<?xml?><nodes/>`:       "Accept: application/json",
		`{"nodes":{"node":[{`:   "stops in the middle",
		"{\n\"nodes\" 1}":       "line 2",
		`{"kind":"List"}`:       "not a ResourceManager's reply",
		`{"RemoteException":{"message":"no such queue"}}`: "no such queue",
		nodes(`{"id":7}`):                               "nodes.",
		nodes(`{"id":"a","state":"RUNNING"}`):           "does not give its size",
		nodes(node("a", 0, 0, 0, `,"state":"BUSY"`)):    "there are NEW, RUNNING",
		nodes(node("a", 0, 0, 0, `,"usedGPUs":"some"`)): "where a number must be",
		nodes(node("a", 1e9, 1, 1, "")):                 "the limit of 5,000,000",
	} {
		if _, err := tryImport(planner.Book{}, nil, reply); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", reply, err, want)
		}
	}
}

func TestTheSamplesImportWithTheirOwnTotals(t *testing.T) {
	if os.Getenv("HEADROOM_DATA") == "" {
		t.Skip("HEADROOM_DATA is not set; it names the folder that holds the public traces")
	}
	samples := func(names string) (texts []string) {
		for name := range strings.FieldsSeq(names) {
			text, err := os.ReadFile(filepath.Join(os.Getenv("HEADROOM_DATA"), "samples", "yarn-"+name+".json"))
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, string(text))
		}
		return texts
	}
	for _, alone := range samples("doc-apps doc-metrics doc-scheduler-capacity doc-scheduler-fair openpai-scheduler openpai-nodes-empty") {
		if _, err := tryImport(planner.Book{}, nil, alone); err == nil || !strings.Contains(err.Error(), "/ws/v1/cluster/nodes") {
			t.Errorf("%.40s: %v", alone, err)
		}
	}
	out := imported(t, nil, samples("openpai-nodes openpai-scheduler")...)
	expectRows(t, out, planner.Hosts, "cpu_millicore memory_mib gpus", "24000,184320,4")
	expectRows(t, out, planner.Workloads, "product cpu_millicore memory_mib gpus", "default,8000,32768,1; default,1000,1024,0")
	out = imported(t, nil, samples("openpai-nodes-labels")...)
	expectRows(t, out, planner.Hosts, "memory_mib gpus labels", "208896,4,partition=test_vc; 208896,4,")
	expectRows(t, out, planner.Workloads, "memory_mib gpus", "1024,0; 1536,1; 1536,0")
	out = imported(t, importer.Answers{"history": "yes"}, samples("doc-nodes doc-apps doc-metrics doc-scheduler-capacity")...)
	expectRows(t, out, planner.Workloads, "memory_mib duration", "678,304.578s; 516,398.425s")
	expectRows(t, out, planner.Quotas, "product memory_mib", "a1a,2048; a1b,2048; a2,4096; b1,unlimited; b2,unlimited; b3,unlimited; default,unlimited")
	expectNotes(t, out, "25 figures", "its id is listed twice")
	expectRows(t, imported(t, nil, samples("doc-nodes doc-scheduler-fair")...), planner.Quotas, "product memory_mib", "default,unlimited; sample_sub_queue,unlimited")
}
