package kubernetes_test

import (
	"testing"

	"headroom/planner"
	"headroom/planner/importer"
	"headroom/planner/importer/podname"
)

func TestThePodsOfOneOwnerAreOneWorkload(t *testing.T) {
	o := run(t, node("a", usual), node("b", usual),
		pod("web-1", "a", "cpu: 1").inWeb("75b66db9b9"), pod("web-2", "b", "cpu: 1").of("ReplicaSet", "web-5fddcf7688"),
		pod("web-3", "b", "cpu: 2").inWeb("6c4b8d9f7"), pod("web-0", "", "cpu: 1").inWeb("5fddcf7688"),
		pod("db-0", "a", "cpu: 1").of("StatefulSet", "db"), pod("bare", "a", ""),
		pod("backup-1", "a", "cpu: 1").of("Job", "backup-29981040"), pod("report-1", "a", "cpu: 1").of("Job", "report-manual"),
		inShop("Job", "report-manual").of("CronJob", "report"),
		pod("etcd-a", "a", "cpu: 1").of("Node", "a"), pod("done", "a", "cpu: 1").withStatus("phase: Succeeded"), pod("lost", "c", "cpu: 1"))
	o.Has(planner.Workloads, "name replicas owner_kind tier cpu_millicore host",
		"shop.backup,1,CronJob,online,1000,a", "shop.bare,1,Pod,offline,0,a", "shop.db,1,StatefulSet,online,1000,a", "shop.etcd,,StaticPod,online,1000,a",
		"shop.report,1,CronJob,online,1000,a", "shop.web,3,Deployment,online,1000,a|b", "shop.web~2,1,Deployment,online,2000,b")
	same(t, "sold", *o.Pools[0].CPU.Sold, 9000)
	o.stands()
	o.Says("Skipped 1 pod (succeeded, so it holds nothing): shop/done", "Skipped 1 pod (its node is not among the hosts): shop/lost", "1 workload: shop.web~2", "a thread")
	same(t, "rows of a replaced pod", len(podname.NewIndex(o.Plan.Book.Table(planner.Workloads)).Rows("shop", "web-8b7d6c5f4-x7k2p")), 2)
}

func TestNodesThatTakeNoWorkAddNoHeadroom(t *testing.T) {
	ready := func(name, status string) object {
		return node(name, usual).withStatus("conditions: [{type: Ready, status: '" + status + "'}]")
	}
	o := run(t, ready("a", "True"), ready("b", "False"), ready("c", "Unknown"), ready("d", "Unknown"), node("e", ""),
		ready("f", "True").withSpec("unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"),
		pod("on-d", "d", "cpu: 1"), pod("on-f", "f", "cpu: 1"), pod("agent", "c", "cpu: 1").of("DaemonSet", "agent"))
	o.Has(planner.Hosts, "name state taints", "a,active,", "b,unhealthy,", "c,lost,", "d,decommissioning,", "f,decommissioning,")
	same(t, "headroom", *o.Pools[0].CPU.Headroom, 8000)
	o.stands()
	o.Says("Skipped 1 node (it reports no CPU or no memory): e", "still hold pods", "a node that is down")
}

func TestADaemonSetGrowsWithTheHostsButInventsNoPod(t *testing.T) {
	daemon := func(name, node, on string) object {
		return pod(name+"-"+node, on, "cpu: 1").of("DaemonSet", name).withSpec("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [" + node + "]}]}]}}}")
	}
	o := run(t, node("a", usual), node("b", usual), node("c", "cpu: 1, memory: 4Gi"), node("t", usual).withSpec("taints: [{key: gpu, effect: NoSchedule}]"),
		daemon("all", "a", "a"), daemon("all", "b", "b"), daemon("all", "c", ""), pod("filler", "c", "cpu: 1"),
		daemon("most", "a", "a"), daemon("most", "b", "b"), daemon("one", "b", "b"))
	o.Has(planner.Workloads, "name per_host selector", "shop.all,yes,", "shop.filler,,", "shop.most,yes,host!=c", "shop.one,yes,host=b")
	o.places("shop.all", "a b", 1)
	same(t, "sold", *o.Pools[0].CPU.Sold, 6000)
	grown := o.after("+hosts/new", "hosts/new/pool=kubernetes", "hosts/new/cpu_millicore=8000", "hosts/new/memory_mib=8192")
	grown.places("shop.all", "a b new", 1)
	grown.places("shop.most", "a b new", 0)
	grown.places("shop.one", "b", 0)
}

func TestAPendingPodGoesOnlyWhereKubernetesWouldPutIt(t *testing.T) {
	affinity := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	nodes := []object{
		node("a", "cpu: 16, memory: 64Gi").labelled("topology.kubernetes.io/zone: x, kubernetes.io/hostname: alpha, disk: ssd, cores: '16'"),
		node("b", usual).labelled("topology.kubernetes.io/zone: z, role: '', cores: '8'"),
		node("full", "cpu: 64, memory: 256Gi, pods: 1").labelled("size: large"), pod("idle", "full", ""),
		node("t", "cpu: 32, memory: 128Gi").labelled("team: ml").withSpec("taints: [{key: team, value: ml, effect: NoSchedule}]"),
	}
	for spec, want := range map[string]string{
		"priority: 0": "a", "nodeSelector: {role: ''}": "b", "nodeSelector: {topology.kubernetes.io/zone: z}": "b", "nodeSelector: {kubernetes.io/hostname: alpha}": "a",
		"nodeSelector: {size: large}": "", "nodeSelector: {team: ml}": "", "tolerations: [{operator: Exists}]": "t", "tolerations: [{key: team, value: ml}]": "t",
		"tolerations: [{key: team, value: web}]": "a", "tolerations: [{key: team, operator: Exists, effect: NoExecute}]": "a",
		affinity("{matchExpressions: [{key: disk, operator: NotIn, values: [ssd]}]}"):                                         "b",
		affinity("{matchExpressions: [{key: disk, operator: DoesNotExist}]}"):                                                 "b",
		affinity("{matchExpressions: [{key: cores, operator: Lt, values: ['9']}]}"):                                           "b",
		affinity("{matchFields: [{key: metadata.name, operator: In, values: [b]}]}"):                                          "b",
		affinity("{matchExpressions: [{key: none, operator: Exists}]}, {matchExpressions: [{key: role, operator: Exists}]}"):  "b",
		"nodeSelector: {disk: ssd}, " + affinity("{matchExpressions: [{key: role, operator: In, values: ['', worker]}]}, {}"): "",
		affinity("{}"): "",
	} {
		t.Run(spec, func(t *testing.T) {
			o := run(t, append(nodes, pod("p", "", "cpu: 1, memory: 1Gi").withSpec(spec))...)
			o.places("shop.p", want, 1-min(1, len(want)))
			same(t, "evictions", o.Summary.Evictions, 0)
		})
	}
}

func TestSpreadAndAntiAffinityBindOnlyAWorkloadsOwnPods(t *testing.T) {
	const own, host, zone = "labelSelector: {matchLabels: {app: web}}", ", topologyKey: kubernetes.io/hostname", ", topologyKey: topology.kubernetes.io/zone"
	avoid := func(rule string) string {
		return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + rule + "}]}}"
	}
	for spec, want := range map[string][2]string{
		"topologySpreadConstraints: [{maxSkew: 2, whenUnsatisfiable: DoNotSchedule, " + own + zone + "}]":  {",,zone=2"},
		"topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, " + own + zone + "}]": {",zone,"},
		"topologySpreadConstraints: [{maxSkew: 1, topologyKey: row, " + own + "}]":                         {",,", "other topologies"},
		avoid(own + host): {"1,,"},
		avoid("labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}" + host): {"1,,"},
		avoid(own + zone): {"1,zone,", "one pod to a zone"},
		avoid("labelSelector: {matchLabels: {app: db}}" + host):                                                                                {",,", "affinity to other pods (1 pod)"},
		"affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {" + own + host + "}}]}}": {",host,"},
	} {
		o := run(t, node("a", usual).labelled("topology.kubernetes.io/zone: x"), node("b", usual).labelled("topology.kubernetes.io/zone: z"),
			pod("p", "a", "cpu: 1").inWeb("75b66db9b9").withSpec(spec))
		o.Has(planner.Workloads, "max_per_host spread max_skew", want[0])
		o.Says(want[1])
	}
	run(t, node("a", usual), podOf("p", "a", "containers: [{name: a, ports: [{hostPort: 80}]}]")).Has(planner.Workloads, "max_per_host", "1")
}

func TestOnlyWhatWouldPreemptInTheClusterDoes(t *testing.T) {
	urgent := func(on string) object { return pod("urgent", on, "cpu: 8").withSpec("priority: 1000") }
	evictions := func(p object, changes ...string) int {
		return run(t, node("a", usual), node("b", usual).withSpec("unschedulable: true"), pod("low", "a", "cpu: 8"), p).after(changes...).Summary.Evictions
	}
	same(t, "for a pod that the scheduler has left pending", evictions(urgent("")), 0)
	same(t, "for one that it is making room for", evictions(urgent("").withStatus("nominatedNodeName: a")), 1)
	same(t, "for one that loses its node", evictions(urgent("b"), "hosts/b/state=lost"), 1)
	same(t, "and never preempts", evictions(urgent("b").withSpec("preemptionPolicy: Never"), "hosts/b/state=lost"), 0)
}

func TestTiersFollowTheUsersRules(t *testing.T) {
	dump := documents(node("n", usual), pod("a", "n", "cpu: 1").withSpec("priorityClassName: vital"), pod("b", "n", "cpu: 1").of("Job", "b"),
		pod("c", "n", "cpu: 1"), pod("d", "n", "").withSpec("priority: 2000001000"), pod("e", "n", ""))
	o := into(t, planner.Book{}, importer.Answers{"tiers": "priority-class:vital=online-critical, kind:Job=offline"}, dump)
	o.Has(planner.Workloads, "tier", "online-critical", "offline", "online", "online", "offline")
	o.Says("kind:Job makes 1 workload offline", "a pod with requests")
}

func TestAnAutoscalerSetsTheReplicasOfAllItsTargetsPods(t *testing.T) {
	web := func(name, cpu string) object { return pod(name, "n", "cpu: "+cpu).inWeb("75b66db9b9") }
	scaler := func(name string) object {
		return inShop("HorizontalPodAutoscaler", name).withSpec("scaleTargetRef: {kind: Deployment, name: " + name + "}, minReplicas: 2, maxReplicas: 21").withStatus("desiredReplicas: 6")
	}
	dump := documents(node("n", usual), web("a", "100m"), web("b", "100m"), web("c", "100m"), web("d", "1"), scaler("web"), scaler("gone"))
	for at, want := range map[string]int{"": 4, "desired": 6, "min": 2, "max": 21} {
		o := into(t, planner.Book{}, importer.Answers{"autoscalers": at}, dump)
		same(t, "replicas at "+at, o.Workloads[0].Running+o.Workloads[1].Running, want)
		o.Says("17 pods and 1.7 cores more", "Skipped 1 autoscaler")
		o.stands()
	}
}

func TestFinishedJobsCanRunAgainAsTasks(t *testing.T) {
	ran := func(name, job, from, to string) object {
		return pod(name, "gone", "cpu: 1").of("Job", job).withStatus("phase: Succeeded, startTime: 2027-01-01T" + from +
			":00Z, containerStatuses: [{state: {terminated: {finishedAt: '2027-01-01T" + to + ":00Z'}}}]")
	}
	dump := documents(node("n", usual), ran("a", "load", "01:00", "01:10"), ran("b", "load", "01:00", "01:20"), ran("c", "backup-29981040", "03:00", "03:01"),
		pod("d", "n", "cpu: 1").of("Job", "d").withStatus("phase: Failed"))
	same(t, "workloads by default", len(into(t, planner.Book{}, nil, dump).Workloads), 0)
	o := into(t, planner.Book{}, importer.Answers{"finished-jobs": "tasks"}, dump)
	o.Has(planner.Workloads, "name replicas start duration job host", "shop.backup,1,7200s,60s,backup-29981040,", "shop.load,2,0s,900s,load,")
	same(t, "tasks finished", o.Summary.TasksFinished, 3)
	o.Says("finished at an unknown time")
}

func TestEveryQuotaOfANamespaceHolds(t *testing.T) {
	quota := func(name, hard string) object { return inShop("ResourceQuota", name).withSpec("hard: {" + hard + "}") }
	other := pod("x", "n", "cpu: 1")
	other.meta = "name: x, namespace: games"
	o := run(t, node("n", usual), pod("a", "n", "cpu: 2, memory: 129M"), other,
		quota("q1", "requests.cpu: 10, memory: 129M, pods: 5"), quota("q2", "cpu: 3, requests.nvidia.com/gpu: 0"),
		quota("q3", "cpu: 1").withSpec("scopes: [Terminating]"), quota("q4", "secrets: 3"))
	o.Has(planner.Quotas, "product cpu_millicore memory_mib gpus", "games,unlimited,unlimited,unlimited", "shop,3000,124,0")
	o.stands()
	o.Says("its scopes cover only some", "it caps no CPU", "number of pods are left out")
	same(t, "a second replica's reason", *o.after("workloads/shop.a/replicas=2").workload("shop.a").WaitReason, "quota exceeded")
}

func TestNodesPodsAndQuotasMayComeOneAfterAnother(t *testing.T) {
	nodes := documents(node("n", usual+", nvidia.com/gpu: 4").labelled("nvidia.com/gpu.count: '1'"))
	pods, quotas := documents(pod("a", "n", "cpu: 2, nvidia.com/gpu: 1")), documents(inShop("ResourceQuota", "q").withSpec("hard: {cpu: 3}"))
	whole := into(t, planner.Book{}, nil, nodes, pods, quotas)
	for _, order := range [][]string{{nodes, pods, quotas}, {nodes, quotas, pods}} {
		var o outcome
		var book planner.Book
		for _, text := range order {
			o = into(t, book, nil, text)
			book = o.Plan.Book
		}
		same(t, "the plan", book.Digest(), whole.Plan.Book.Digest())
	}
}

func TestTwoClustersKeepApart(t *testing.T) {
	cluster := func(name string) string {
		return documents(node(name, usual), pod("a", name, "cpu: 2"), inShop("ResourceQuota", "q").withSpec("hard: {cpu: 3}"))
	}
	first := into(t, planner.Book{}, importer.Answers{"pool": "east"}, cluster("e1"))
	o := into(t, first.Plan.Book, importer.Answers{"pool": "west"}, cluster("w1"))
	o.Has(planner.Workloads, "name pool env host", "east.shop.a,east,east,e1", "west.shop.a,west,west,w1")
	o.stands()
}
