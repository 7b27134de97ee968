package kubernetes_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
)

func TestAPodIsChargedAsTheSchedulerChargesIt(t *testing.T) {
	const (
		app     = "{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}"
		limited = "{name: app, resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 2Gi}}}"
		sidecar = "{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 500m}}}"
		setup   = "{name: setup, resources: {requests: {cpu: 1200m, memory: 3Gi}}}"
		resized = "containerStatuses: [{name: app, resources: {requests: {cpu: %s, memory: 1Gi}}}], "
	)
	cases := map[string]struct{ spec, status, want string }{
		"a sidecar before an init container runs beside it": {"containers: [" + app + "], initContainers: [" + sidecar + "," + setup + "]", "", "1700,3072,yes,,"},
		"one after it does not":                             {"containers: [" + app + "], initContainers: [" + setup + "," + sidecar + "]", "", "1500,3072,yes,,"},
		"overhead is added":                                 {"containers: [" + limited + "], overhead: {cpu: 250m, memory: 120Mi}", "", "1250,1144,yes,2250,2168"},
		"a limit alone is the request":                      {"containers: [{name: a, resources: {limits: {cpu: 0.5, memory: 129M}}}]", "", "500,124,no,,124"},
		"a request of 0 stands beside a limit":              {"containers: [{name: a, resources: {requests: {cpu: 0}, limits: {cpu: 1}}}]", "", "0,0,yes,1000,"},
		"the pod's own requests replace its containers'":    {"containers: [" + app + "], resources: {requests: {cpu: 3}}", "", "3000,1024,yes,,"},
		"the pod's own limit is requested if nothing is":    {"containers: [{name: a, resources: {requests: {cpu: 1}}}], resources: {limits: {cpu: 3, memory: 2Gi}}", "", "1000,2048,yes,3000,2048"},
		"one container without a limit lifts the pod's":     {"containers: [" + limited + "], initContainers: [" + sidecar + "]", "", "1500,1024,yes,,"},
		"an init container does not put it over its limit":  {"containers: [" + limited + "], initContainers: [" + setup + "]", "", "1200,3072,yes,2000,3072"},
		"a shrinking pod still holds its old size":          {"containers: [" + app + "]", fmt.Sprintf(resized, "2"), "2000,1024,yes,,"},
		"a growing one holds its new size":                  {"containers: [" + app + "]", fmt.Sprintf(resized, "500m"), "1000,1024,yes,,"},
		"unless that is infeasible":                         {"containers: [" + app + "]", fmt.Sprintf(resized, "500m") + "conditions: [{type: PodResizePending, reason: Infeasible}]", "500,1024,yes,,"},
		"as older clusters say it":                          {"containers: [" + app + "]", fmt.Sprintf(resized, "500m") + "resize: Infeasible", "500,1024,yes,,"},
		"odd quantities are exact, and round up":            {"containers: [{name: a, resources: {requests: {cpu: 100u, memory: 1288490188800m}}}]", "", "1,1229,yes,,"},
		"an exponent is not exa, and an exa limit is none":  {"containers: [{name: a, resources: {requests: {cpu: 1e0, memory: 1E9}, limits: {memory: 1E}}}]", "", "1000,954,yes,,"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for _, before := range cases { // whose arithmetic must not be taken for this pod's
				first, second := podOf("a", "n", before.spec), podOf("b", "n", c.spec)
				first.status, second.status = before.status, c.status
				o := run(t, node("n", usual), first, second)
				o.Has(planner.Workloads, "cpu_millicore memory_mib burstable cpu_limit_millicore memory_limit", before.want, c.want)
				o.stands()
			}
		})
	}
}

func TestAFullNodeStaysFullAndEvictsNobody(t *testing.T) {
	o := run(t, node("n", "cpu: 4, memory: 2580M"), pod("a", "n", "memory: 1290M"), pod("b", "n", "memory: 1290M"))
	o.Has(planner.Hosts, "memory_mib", "2462")
	o.stands()

	o = run(t, node("n", "cpu: 4, memory: 2Gi"), pod("a", "n", "memory: 2Gi"), pod("b", "n", "memory: 512Mi"))
	same(t, "headroom", *o.Pools[0].Memory.Headroom, -512)
	same(t, "evictions", o.Summary.Evictions, 0)
	same(t, "unmeasured", o.Summary.Unmeasured, 2)
	o.Says("more memory than their node has")
}

// Whatever runs keeps its node, whatever its rules say, and what is pending pushes nothing out.
func TestASnapshotReplaysAsItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
		var objects []object
		wantCPU, wantPods := map[string]int64{}, map[string]int{}
		nodes := rapid.IntRange(1, 4).Draw(t, "nodes")
		for n := range nodes {
			name := fmt.Sprint("n", n)
			objects = append(objects, node(name, "cpu: 4, memory: 4G, pods: 4").labelled("topology.kubernetes.io/zone: "+pick("a", "b")).
				withSpec(pick("unschedulable: false", "unschedulable: true", "taints: [{key: k, effect: NoExecute}]")).
				withStatus("conditions: [{type: Ready, status: '"+pick("True", "True", "False", "Unknown")+"'}]"))
			for i := range rapid.IntRange(1, 4).Draw(t, "pods") {
				cpu := rapid.Int64Range(0, 2).Draw(t, "cpu") * 500
				p := pod(fmt.Sprint(name, "-", i), name, fmt.Sprintf("cpu: %dm, memory: %s", cpu, pick("1G", "0", "129M"))).
					withSpec(pick("priority: 0", "priority: -5", "priority: 9", "nodeSelector: {disk: ssd}",
						"topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, labelSelector: {}}]"))
				if kind := pick("DaemonSet", "StatefulSet", "Job"); i > 0 || kind != "DaemonSet" {
					p = p.of(kind, pick("x", "y"))
				}
				objects, wantCPU[name], wantPods[name] = append(objects, p), wantCPU[name]+cpu, wantPods[name]+1
			}
		}
		for i := range rapid.IntRange(0, 3).Draw(t, "pending") {
			objects = append(objects, pod(fmt.Sprint("pending", i), "", "cpu: "+pick("3", "1")+", memory: 1G").withSpec("priority: 100").of("StatefulSet", "pending"))
		}
		objects = append(objects, inShop("ResourceQuota", "q").withSpec("hard: {cpu: "+pick("1", "100")+"}"))
		o := run(t, rapid.Permutation(objects).Draw(t, "order")...)

		same(t, "evictions", o.Summary.Evictions, 0)
		gotCPU, gotPods := map[string]int64{}, map[string]int{}
		for i, w := range o.Workloads {
			if o.Plan.Book.Table(planner.Workloads).Cell(i, "owner") == "pending" {
				continue
			}
			same(t, "the wait of "+w.Name, w.Wait, 0)
			for _, host := range w.Hosts {
				gotCPU[host], gotPods[host] = gotCPU[host]+o.Plan.Workloads[i].Request[planner.CPU], gotPods[host]+1
			}
		}
		same(t, "CPU and pods by node", fmt.Sprint(gotCPU, gotPods), fmt.Sprint(wantCPU, wantPods))
		same(t, "whether memory is oversold", *o.Pools[0].Memory.Headroom < 0, false)
	})
}
