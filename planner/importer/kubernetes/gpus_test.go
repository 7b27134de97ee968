package kubernetes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
)

// nvidia spells out the prefix that @ stands for.
func nvidia(text string) string { return strings.ReplaceAll(text, "@", "nvidia.com/") }

func gpuNode(name, allocatable, labels string) object {
	return node(name, nvidia(usual+", "+allocatable)).labelled(nvidia(labels))
}

func TestGPUsAreCountedAsRealCards(t *testing.T) {
	for name, c := range map[string]struct {
		allocatable, labels, request, host string
		sold                               int64
	}{
		"whole":                   {"@gpu: 8", "@gpu.product: NVIDIA-H100-80GB-HBM3, @gpu.count: 8", "@gpu: 2", "8,NVIDIA-H100-80GB-HBM3,", 2000},
		"one is unhealthy":        {"@gpu: 7", "@gpu.count: 8", "@gpu: 1", "7,,", 1000},
		"the plugin is down":      {"@gpu: 0", "", "@gpu: 2", "2,,", 2000},
		"AMD":                     {"amd.com/gpu: 8", "", "amd.com/gpu: 1", "8,,", 1000},
		"time-sliced":             {"@gpu: 8", "@gpu.product: Tesla-T4-SHARED, @gpu.count: 2, @gpu.replicas: 4", "@gpu: 1", "2,Tesla-T4,", 250},
		"renamed, a stale label":  {"@gpu.shared: 50", "@gpu.count: 1, @gpu.replicas: 1", "@gpu.shared: 1", "1,,", 20},
		"no longer sliced":        {"@gpu: 2", "@gpu.count: 2, @gpu.replicas: 4", "@gpu: 1", "2,,", 1000},
		"some cards sliced":       {"@gpu: 3, @gpu.shared: 4", "@gpu.count: 4", "@gpu: 1", "4,,", 1000},
		"GKE's time sharing":      {"@gpu: 6", "cloud.google.com/gke-accelerator: nvidia-l4, cloud.google.com/gke-max-shared-clients-per-gpu: 3", "@gpu: 1", "2,nvidia-l4,", 333},
		"MIG single":              {"@gpu: 56", "@gpu.product: A100-SXM4-40GB-MIG-1g.5gb, @gpu.count: 56, @gpu.memory: 4864", "@gpu: 1", "8,A100 SXM4 40GB,mig", 125},
		"MIG single, time-sliced": {"@gpu: 4", "@gpu.product: A100-SXM4-40GB-MIG-3g.20gb-SHARED, @gpu.count: 2", "@gpu: 1", "1,A100-SXM4-40GB,", 250},
		"GKE's partitions":        {"@gpu: 7", "cloud.google.com/gke-accelerator: nvidia-tesla-a100, cloud.google.com/gke-gpu-partition-size: 1g.5gb", "@gpu: 1", "1,A100 SXM4 40GB,mig", 125},
		"MIG mixed":               {"@gpu: 1, @mig-3g.40gb: 2, @mig-1g.10gb: 7", "@gpu.product: A100-SXM4-80GB, @gpu.count: 3", "@mig-3g.40gb: 1", "3,A100 SXM4 80GB,mig", 500},
		"mixed, without labels":   {"@mig-3g.20gb: 4", "", "@mig-3g.20gb: 3", "2,A100 SXM4 40GB,mig", 1500},
		"mixed, a whole card":     {"@gpu: 1, @mig-1g.5gb: 7", "@gpu.product: A100-SXM4-40GB", "@gpu: 1, @mig-1g.5gb: 1", "2,A100 SXM4 40GB,mig", 1125},
		"mixed, an unknown model": {"@mig-1g.99gb: 7", "@gpu.product: Z900", "@mig-1g.99gb: 1", "1,Z900,", 142},
	} {
		t.Run(name, func(t *testing.T) {
			o := run(t, gpuNode("n", c.allocatable, c.labels), pod("p", "n", nvidia("cpu: 1, "+c.request)))
			o.Has(planner.Hosts, "gpus gpu_model gpu_sharing", c.host)
			same(t, "GPU sold", *o.Pools[0].GPU.Sold, c.sold)
			same(t, "CPU sold", *o.Pools[0].CPU.Sold, 1000)
			o.stands()
		})
	}
}

func TestAReplicaKeepsToHostsWhereItsGPUMeansTheSame(t *testing.T) {
	o := run(t, gpuNode("sliced", "@gpu: 4", "@gpu.count: 1, kind: sliced"), gpuNode("whole", "@gpu: 1", "@gpu.count: 1"),
		pod("small", "", nvidia("@gpu: 1")).withSpec("nodeSelector: {kind: sliced}"), pod("large", "whole", nvidia("@gpu: 1")),
		pod("instance", "", nvidia("@mig-1g.5gb: 1")))
	o.places("shop.instance", "", 1)
	o.after("workloads/shop.small/replicas=5").places("shop.small", "sliced sliced sliced sliced", 1)
	o.after("workloads/shop.small/replicas=0", "workloads/shop.large/replicas=2").places("shop.large", "whole", 1)
}

func TestAGPUQuotaIsInCards(t *testing.T) {
	quota := inShop("ResourceQuota", "q").withSpec(nvidia("hard: {requests.@gpu: 2}"))
	run(t, gpuNode("n", "@gpu: 4", "@gpu.count: 1"), quota).Has(planner.Quotas, "gpus", "0.5")
	o := run(t, gpuNode("n", "@gpu.shared: 4", ""), quota, pod("p", "n", nvidia("@gpu.shared: 1")))
	o.Has(planner.Quotas, "gpus", "unlimited")
	o.Says("a sort that their quota does not cap", "one is assumed")
}

func TestFullMIGCardsReplayWhateverTheOrderOfTheirPods(t *testing.T) {
	layouts := [][]string{{"1g.5gb", "1g.5gb", "2g.10gb", "3g.20gb"}, {"3g.20gb", "4g.20gb"}, {"1g.5gb", "2g.10gb", "4g.20gb"}, {"2g.10gb", "2g.10gb", "3g.20gb"},
		{"1g.5gb", "1g.5gb", "1g.5gb", "1g.5gb", "3g.20gb"}, {"1g.5gb", "2g.10gb", "2g.10gb", "2g.10gb"}, {"3g.20gb", "3g.20gb"}, {"7g.40gb"},
		{"1g.10gb", "1g.10gb", "1g.10gb", "1g.10gb"}, {"1g.10gb", "2g.10gb", "4g.20gb"}, {"1g.10gb", "2g.10gb", "2g.10gb", "2g.10gb"}, slices.Repeat([]string{"1g.5gb"}, 7)}
	rapid.Check(t, func(t *rapid.T) {
		cards := rapid.SliceOfN(rapid.SampledFrom(layouts), 1, 4).Draw(t, "cards")
		profiles := rapid.Permutation(slices.Concat(cards...)).Draw(t, "order")
		var objects []object
		counts, offered := map[string]int{}, "pods: 110"
		for i, profile := range profiles {
			objects = append(objects, pod(fmt.Sprintf("p%02d", i), "n", nvidia("@mig-"+profile+": 1")).withSpec(fmt.Sprint("priority: ", i%2)))
			counts[profile]++
		}
		for profile, count := range counts {
			offered += fmt.Sprintf(", @mig-%s: %d", profile, count)
		}
		run(t, append(objects, gpuNode("n", offered, fmt.Sprint("@gpu.product: A100-SXM4-40GB, @gpu.count: ", len(cards))))...).stands()
	})
}

func TestLargerMIGInstancesStartFirst(t *testing.T) {
	on := func(name, resource string) object { return pod(name, "n", nvidia(resource+": 1")) }
	run(t, gpuNode("n", "@gpu: 1, @mig-1g.5gb: 1, @mig-3g.20gb: 1, @mig-4g.20gb: 1", ""), on("a", "@mig-1g.5gb"), on("b", "@mig-3g.20gb"), on("c", "@mig-4g.20gb"), on("d", "@gpu")).
		Has(planner.Workloads, "name", "shop.d", "shop.c", "shop.b", "shop.a")
}

func TestFullCardsOfSharesShowNoContention(t *testing.T) {
	for name, c := range map[string]struct {
		perCard int
		labels  string
		request func(parts int) (resource string, count int)
	}{
		"time slices":      {6, "", func(parts int) (string, int) { return "@gpu", parts }},
		"an unknown model": {7, ", @gpu.product: Z900", func(parts int) (string, int) { return fmt.Sprintf("@mig-%dg.99gb", parts), 1 }},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			cards := rapid.IntRange(1, 4).Draw(t, "cards")
			var sizes []int
			for range cards {
				for left := c.perCard; left > 0; left -= sizes[len(sizes)-1] {
					sizes = append(sizes, rapid.IntRange(1, min(left, 4)).Draw(t, "size"))
				}
			}
			var objects []object
			counts, offered := map[string]int{}, "pods: 110"
			for i, size := range rapid.Permutation(sizes).Draw(t, "order") {
				resource, count := c.request(size)
				objects = append(objects, pod(fmt.Sprintf("p%02d", i), "n", nvidia(fmt.Sprintf("%s: %d", resource, count))))
				counts[resource] += count
			}
			for resource, count := range counts {
				offered += fmt.Sprintf(", %s: %d", resource, count)
			}
			run(t, append(objects, gpuNode("n", offered, fmt.Sprint("@gpu.count: ", cards, c.labels)))...).stands()
		}))
	}
}

func TestSharesAreSplitOnlyOnANodeThatMightNotHoldThem(t *testing.T) {
	on := func(name, node, slices string) object { return pod(name, node, nvidia("@gpu: "+slices)) }
	run(t, gpuNode("full", "@gpu: 8", "@gpu.count: 2"), gpuNode("roomy", "@gpu: 8", "@gpu.count: 2"),
		on("a", "full", "3"), on("b", "full", "3"), on("c", "full", "2"), on("d", "roomy", "3")).
		Has(planner.Workloads, "name replicas gpus", "shop.a,1,0.25", "shop.a~2,2,0.25", "shop.b,1,0.25", "shop.b~2,2,0.25", "shop.c,1,0.25", "shop.c~2,1,0.25", "shop.d,1,0.75")
}
