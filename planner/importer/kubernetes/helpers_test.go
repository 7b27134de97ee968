package kubernetes_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"headroom/planner"
	"headroom/planner/importer"
	"headroom/planner/importer/importtest"
	"headroom/planner/seeded"
	"headroom/sim"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// object is a YAML document. Each of its three parts is the inside of a mapping.
type object struct{ kind, meta, spec, status string }

func (o object) String() string {
	return fmt.Sprintf("---\nkind: %s\nmetadata: {%s}\nspec: {%s}\nstatus: {%s}\n", o.kind, o.meta, o.spec, o.status)
}

func (o object) withMeta(more string) object   { o.meta += more + ", "; return o }
func (o object) withSpec(more string) object   { o.spec += more + ", "; return o }
func (o object) withStatus(more string) object { o.status += more + ", "; return o }
func (o object) labelled(labels string) object { return o.withMeta("labels: {" + labels + "}") }
func (o object) of(kind, name string) object {
	return o.withMeta(fmt.Sprintf("ownerReferences: [{kind: %s, name: %s, controller: true}]", kind, name))
}

// inWeb puts a pod in the Deployment web, by way of a ReplicaSet.
func (o object) inWeb(hash string) object {
	return o.of("ReplicaSet", "web-"+hash).labelled("app: web, pod-template-hash: " + hash)
}

const usual = "cpu: 8, memory: 32Gi"

func node(name, allocatable string) object {
	return object{kind: "Node", meta: "name: " + name + ", ", status: "allocatable: {" + allocatable + "}, "}
}

func inShop(kind, name string) object {
	return object{kind: kind, meta: "namespace: shop, name: " + name + ", "}
}

// pod is pending if its node is blank.
func pod(name, node, requests string) object {
	return podOf(name, node, "containers: [{name: a, resources: {requests: {"+requests+"}}}]")
}

func podOf(name, node, spec string) object {
	return inShop("Pod", name).withSpec("nodeName: " + node + " , " + spec)
}

func documents(objects ...object) (text string) {
	for _, o := range objects {
		text += o.String()
	}
	return text
}

var format = importer.FormatNamed("kubernetes")

func tryImport(base planner.Book, answers importer.Answers, texts ...string) (*importer.Imported, error) {
	return format.Import(base, importtest.Files("dump%d", texts...), importer.Options{Answers: answers})
}

// outcome is an import and its replay.
type outcome struct {
	*sim.Result
	importtest.Outcome
}

func replayed(t importtest.Failer, imported *importer.Imported, err error) outcome {
	t.Helper()
	o := importtest.Succeeded(t, imported, err)
	return outcome{must(sim.Replay(context.Background(), imported.Plan, sim.Options{})), o}
}

func into(t importtest.Failer, base planner.Book, answers importer.Answers, texts ...string) outcome {
	t.Helper()
	imported, err := tryImport(base, answers, texts...)
	return replayed(t, imported, err)
}

func run(t importtest.Failer, objects ...object) outcome {
	t.Helper()
	return into(t, planner.Book{}, nil, documents(objects...))
}

// after replays a what-if.
func (o outcome) after(changes ...string) outcome {
	o.T.Helper()
	plan, err := must(o.Plan.Book.Apply(must(planner.ParseChanges(changes)))).Plan()
	return replayed(o.T, &importer.Imported{Plan: plan}, err)
}

func same[T comparable](t importtest.Failer, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%v\nwant:\n%v", what, got, want)
	}
}

func (o outcome) workload(name string) sim.WorkloadResult {
	return o.Workloads[slices.IndexFunc(o.Workloads, func(w sim.WorkloadResult) bool { return w.Name == name })]
}

// places checks where a workload's replicas are at the end, and how many wait.
func (o outcome) places(name, hosts string, waiting int) {
	o.T.Helper()
	w := o.workload(name)
	same(o.T, name, fmt.Sprint(strings.Join(strings.Fields(strings.Join(slices.Sorted(slices.Values(w.Hosts)), " ")), " "), "; ", w.Waiting), fmt.Sprint(hosts, "; ", waiting))
}

// stands checks that nothing waits, moves or is at risk.
func (o outcome) stands() {
	o.T.Helper()
	same(o.T, "evictions and ok", fmt.Sprint(o.Summary.Evictions, o.Summary.OK), "0 true")
	for _, w := range o.Workloads {
		same(o.T, "seconds that "+w.Name+" waits or is slow", w.Wait+w.Slow, 0)
	}
}
