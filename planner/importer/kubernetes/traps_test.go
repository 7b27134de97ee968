package kubernetes_test

import (
	"fmt"
	"testing"

	"headroom/planner"
	"headroom/planner/importer"
)

func TestEverySliceThatAPodHoldsIsSold(t *testing.T) {
	for _, c := range []struct {
		offered int // by two cards
		held    []int
		sold    int64
	}{{8, []int{6, 2}, 2000}, {8, []int{2, 5, 1}, 2000}, {6, []int{6}, 2000}, {6, []int{3}, 1000}, {14, []int{8}, 1142}} {
		t.Run(fmt.Sprint(c.held, " of ", c.offered), func(t *testing.T) {
			objects, all := []object{gpuNode("n", fmt.Sprint("@gpu: ", c.offered), "@gpu.count: 2")}, 0
			for i, count := range c.held {
				objects, all = append(objects, pod(fmt.Sprint("p", i), "n", nvidia(fmt.Sprint("cpu: 1, @gpu: ", count)))), all+count
			}
			o := run(t, append(objects, inShop("ResourceQuota", "full").withSpec(nvidia(fmt.Sprintf("hard: {requests.@gpu: %d}", all))))...)
			same(t, "GPU sold", *o.Pools[0].GPU.Sold, c.sold)
			same(t, "CPU sold", *o.Pools[0].CPU.Sold, int64(1000*len(c.held)))
			o.stands()
		})
	}
}

func TestSharedMIGInstancesAreCountedDespiteAStaleLabel(t *testing.T) {
	run(t, gpuNode("n", "@mig-1g.5gb.shared: 28", "@gpu.product: A100-SXM4-40GB, @mig-1g.5gb.count: 7, @mig-1g.5gb.replicas: 1")).Has(planner.Hosts, "gpus", "1")
}

func TestAcceleratorsThatAreLeftOutAreNamed(t *testing.T) {
	run(t, gpuNode("a", "habana.ai/gaudi: 8", ""), gpuNode("b", "@gpu: 0", "@gpu.count: 8"), gpuNode("c", "hugepages-2Mi: 1Gi, gpu.intel.com/i915: 0", "")).
		Says("(1 node: habana.ai/gaudi on a)", "so they have none (1 node: b)")
}

func TestAPreemptedPodIsNotEvictedAgain(t *testing.T) {
	leaving := func(name, node string) object {
		return pod(name, node, "cpu: 6").withMeta(`deletionTimestamp: "2025-01-01T00:00:00Z"`)
	}
	o := run(t, node("a", usual), node("b", usual), leaving("victim", "a"), leaving("other", "b"),
		pod("urgent", "", "cpu: 7").withSpec("priority: 10").withStatus("nominatedNodeName: a"))
	same(t, "CPU sold", *o.Pools[0].CPU.Sold, 13000)
	o.places("shop.urgent", "a", 0)
	o.Says("preempted already")
	o.stands()
}

func TestASecondClusterThatNamesItsNodesAlikeIsWarnedOf(t *testing.T) {
	first, east := run(t, node("a", usual), node("b", usual)).Plan.Book, importer.Answers{"pool": "east"}
	into(t, first, east, documents(node("a", usual), node("c", usual))).Says(`moves 1 host to another pool: "a" goes from "kubernetes" to "east"`)
	same(t, "warnings for other names", len(into(t, first, east, documents(node("c", usual))).Imported.Warnings), 0)
}
