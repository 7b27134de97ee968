package kubernetes_test

import (
	"bytes"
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

const (
	secret   = "hunter2"
	nodeRest = `"metadata": {"name": "n"}, "status": {"allocatable": {"cpu": "8", "memory": "32Gi"}}`
	podRest  = `"metadata": {"name": "p", "annotations": {"a": "` + secret + `"}}, "spec": {"nodeName": "n", "containers": [{"name": "a", "args": ["` + secret +
		`"], "env": [{"name": "KEY", "value": "` + secret + `"}], "resources": {"requests": {"cpu": "1"}}}]}`
	nodeJSON, podJSON = `{"kind": "Node", ` + nodeRest + `}`, `{"kind": "Pod", ` + podRest + `}`

	listYAML = `apiVersion: v1
items:
- kind: Node
  metadata:
    name: &node "n"
    annotations:
      script: |
        items:
        - one
  status:
    allocatable: &size
      cpu: 8
      memory: 32Gi

# A pod.
- kind: Pod
  metadata: {name: p}
  spec:
    nodeName: *node
    containers:
    - name: a
      resources:
        requests:
          <<: *size
          cpu: 1.0
          memory: 0
kind: List
metadata:
  resourceVersion: ""
`
)

func TestEveryFormOfADumpGivesTheSamePlan(t *testing.T) {
	want := into(t, planner.Book{}, nil, nodeJSON, podJSON)
	want.Has(planner.Workloads, "name cpu_millicore host", "default.p,1000,n")
	items, rest, _ := strings.Cut(strings.TrimPrefix(listYAML, "apiVersion: v1\nitems:"), "\nkind: List")
	for name, text := range map[string]string{
		"kubectl's list":          `{"apiVersion": "v1", "items": [` + nodeJSON + "," + podJSON + `], "kind": "List"}`,
		"the server's lists":      `{"kind": "NodeList", "items": [{` + nodeRest + `}]}{"kind": "PodList", "items": [{` + podRest + `}]}`,
		"those with sorted keys":  `{"items": [{` + nodeRest + `}], "kind": "NodeList"} {"items": [{` + podRest + `}], "kind": "PodList"}`,
		"an array, the kind last": `[{` + podRest + `, "kind": "Pod"}, ` + nodeJSON + `]`,
		"lines, one repeated":     "\ufeff" + podJSON + "\r\n" + nodeJSON + "\r\n" + podJSON,
		"other kinds and no items": nodeJSON + podJSON + `{"kind": "PodList", "items": null}{"kind": "Secret", "metadata": {"name": "s"}, "data": {"k": "` + secret + `"}}` +
			`{"kind": "Widget", "metadata": {"name": "w"}, "spec": {"containers": 3}, "items": [1]}`,
		"kubectl's YAML":    listYAML,
		"from Windows":      strings.ReplaceAll(listYAML, "\n", "\r\n"),
		"indented items":    "apiVersion: v1\nitems:" + strings.ReplaceAll(items, "\n", "\n  ") + "\nkind: List" + rest,
		"several documents": "---\n" + podJSON + "\n---\n---\n" + nodeJSON + "\n...\n",
	} {
		t.Run(name, func(t *testing.T) {
			o := into(t, planner.Book{}, nil, text)
			same(t, "the plan", o.Plan.Book.Digest(), want.Plan.Book.Digest())
			same(t, "the format", importer.Detect([]csvio.File{{Data: []byte(text)}}), format)
			written := bytes.NewBufferString(o.Said())
			for _, table := range o.Plan.Book.Tables() {
				for _, column := range table.Columns {
					written.WriteString(column.Joined())
				}
			}
			same(t, "whether a secret is kept", strings.Contains(written.String(), secret), false)
		})
	}
}

func TestABadFileIsRefusedWithItsPlaceAndWithoutItsSecrets(t *testing.T) {
	laughs := "a0: &a0 [ha, ha]\n"
	merges := "a0: &a0 {}\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	cpu := func(text string) string { return nodeJSON + strings.Replace(podJSON, `"cpu": "1"`, `"cpu": `+text, 1) }
	for i, c := range []struct{ text, want string }{
		{"", "dump1: is not a Kubernetes object"},
		{"NAME   READY\nweb-1  1/1\n", "is not a Kubernetes object"},
		{`{"hosts": 3}`, "is not a Kubernetes object"},
		{`{"items": [` + nodeJSON + ",\n" + podJSON[:150], "dump1, line 2: ends in the middle"},
		{`{"items": [` + nodeJSON + ",\n", "ends in the middle"},
		{nodeJSON + "\n\n" + strings.Replace(podJSON, `"value": "`, "\"value\":\n\"\\u", 1) + "\n\n", "dump1, line 4: is not valid JSON"},
		{nodeJSON + "\n" + strings.Replace(podJSON, `"nodeName": "n"`, `"priority": "`+secret+`"`, 1), "line 2: Pod p has a value of the wrong type in spec.priority"},
		{cpu(`"2 cores"`), `dump1, Pod p: has "2 cores" for cpu, which is not a quantity`},
		{cpu(`"-1"`), "not a quantity"},
		{cpu(`"1e-999999999"`), "not a quantity"},
		{cpu(`[]`), "Pod p: has resources that are not pairs"},
		{cpu(`1, "nvidia.com/mig-1g.5gb": "1G"`), "past the limit of 5,000,000"},
		{`{"kind": "Status", "status": "Failure", "message": "pods is forbidden"}`, "is an error from the API server: pods is forbidden"},
		{`{"api_version": "v1"}`, "a client library's field names"},
		{podJSON, "add the output of kubectl get nodes"},
		{strings.Replace(listYAML, "memory: 0", "memory: @"+secret, 1), "dump1, line 26: is neither JSON nor valid YAML"},
		{strings.Replace(listYAML, "*node", "*"+secret, 1), "an alias without an anchor"},
		{"kind: Node\nmetadata: {name: a}\nkind: Node\nmetadata: {name: b}\n", "has a key twice"},
		{laughs, "has aliases that expand beyond the limit"},
		{merges, "has aliases that expand beyond the limit"},
		{"a: &a [*a]", "nests more than"},
	} {
		_, err := tryImport(planner.Book{}, nil, c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), secret[:4]) {
			t.Errorf("file %d gave %v, want %s", i, err, c.want)
		}
	}
}

func TestAPageWithoutTheRestIsPointedOut(t *testing.T) {
	page := func(meta string) string {
		return `{"kind": "PodList", "metadata": {` + meta + `}, "items": [{` + podRest + `}]}`
	}
	first := page(`"resourceVersion": "7", "continue": "x"`)
	into(t, planner.Book{}, nil, nodeJSON, first, page(`"resourceVersion": "9"`)).Says("dump2: is one page of a longer list")
	same(t, "warnings with the last page", len(into(t, planner.Book{}, nil, nodeJSON, page(`"resourceVersion": "7"`), first).Imported.Warnings), 0)
}

func TestRealExportsImportWithTheirTotals(t *testing.T) {
	data := os.Getenv("HEADROOM_DATA")
	if data == "" {
		t.Skip("HEADROOM_DATA is not set; it names the folder that holds the public samples")
	}
	sample := func(name string) string {
		return string(must(os.ReadFile(filepath.Join(data, "samples", "k8s-"+name+".json"))))
	}
	into(t, planner.Book{}, nil, sample("node-single")).Has(planner.Hosts, "name cpu_millicore memory_mib max_replicas", "minikube,4000,7874,110")
	nodes := sample("node-single")
	others := documents(node("kind-control-plane", usual), node("chart-testing-control-plane", usual), node("dell-r430-20.example.com", usual))
	for name, want := range map[string]string{
		"pod-plain": "default.nginx,100,70,", "pod-init": "default.nginx,100,70,", "pod-sidecar": "default.sleep,333,333,",
		"podlist-no-requests": "default.random-pod,0,0,", "podlist-first-page": "customer-logging.redis,0,0,",
		"podlist-pending-gpu": "message-pending-pod-resources.pending-pod-resources,3000,5120,5", "resourcequota-list": "",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := tryImport(planner.Book{}, nil, sample(name))
			importtest.Contains(t, fmt.Sprint(err), "add the output of kubectl get nodes")
			o := into(t, planner.Book{}, nil, nodes, others, sample(name))
			if same(t, "evictions", o.Summary.Evictions, 0); want == "" {
				o.Has(planner.Quotas, "product cpu_millicore memory_mib", "quota-example,20000,1024")
			} else {
				o.Has(planner.Workloads, "name cpu_millicore memory_mib gpus", want)
			}
			same(t, "whether it is called one page", strings.Contains(o.Said(), "one page of a longer list"), name == "podlist-first-page")
		})
	}
}
