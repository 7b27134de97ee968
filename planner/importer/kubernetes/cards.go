package kubernetes

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"

	"headroom/planner"
	"headroom/planner/gpu"
	"headroom/planner/importer/source"
)

const (
	nvidiaGPU    = "nvidia.com/gpu"
	amdGPU       = "amd.com/gpu"
	migPrefix    = "nvidia.com/mig-"
	sharedSuffix = ".shared"
	sharedGPU    = nvidiaGPU + sharedSuffix

	// slicesLabel marks a host on which one GPU, as Kubernetes counts, is one of so many parts of a card.
	slicesLabel = "gpu-slices"
	// A card has this many MIG compute slices, of which a profile's name starts with its own.
	computeSlices = 7
)

func isGPU(r core.ResourceName) bool {
	return r == nvidiaGPU || r == amdGPU || r == sharedGPU || strings.HasPrefix(string(r), migPrefix)
}

func isOtherAccelerator(r core.ResourceName) bool {
	return !isGPU(r) && slices.ContainsFunc([]string{"gpu", "nvidia.com/", "gaudi", "neuron", "/tpu", "ascend"},
		func(mark string) bool { return strings.Contains(strings.ToLower(string(r)), mark) })
}

// profileOf is the MIG profile that a resource names, or blank. Media engines (1g.5gb.me) are left out.
func profileOf(r core.ResourceName) string {
	name, isMIG := strings.CutPrefix(string(r), migPrefix)
	if size := strings.Index(name, "gb"); size >= 0 {
		name = name[:size+len("gb")]
	}
	return source.When(isMIG, name)
}

func computeSlicesOf(profile string) int64 {
	n, _ := strconv.ParseInt(profile[:min(1, len(profile))], 10, 64)
	return min(max(1, n), computeSlices)
}

// cards are the GPUs of a host, and what Kubernetes hands out of them.
type cards struct {
	count  int64
	model  string
	memory int64      // MiB of one; 0 if unknown
	mig    *gpu.Model // if the host's gpu_sharing is mig
	labels labelSet

	slices  int64  // how many of the plain resource one card makes
	profile string // that the plain resource stands for, under the MIG strategy "single"
	whole   bool   // some cards are handed out whole, though others are sliced
	mixed   bool   // MIG instances are resources of their own

	replicas map[string]int64 // time slices of one MIG instance, by profile
}

// product reads a label such as A100-SXM4-40GB-MIG-1g.5gb-SHARED, or what a cloud has in its place.
func product(labels labelSet) (model, profile string, shared bool) {
	model = labels.first("nvidia.com/gpu.product", "amd.com/gpu.product-name", "cloud.google.com/gke-accelerator",
		"karpenter.k8s.aws/instance-gpu-name", "k8s.amazonaws.com/accelerator")
	model, shared = strings.CutSuffix(word(model), "-SHARED")
	model, profile, single := strings.Cut(model, "-MIG-")
	if !single {
		profile = labels.first("cloud.google.com/gke-gpu-partition-size")
	}
	return model, source.When(profile != "INVALID", profileOf(core.ResourceName(migPrefix+profile))), shared
}

// number is 0 unless one of the labels holds a count.
func (l labelSet) number(keys ...string) int64 {
	n, _ := strconv.ParseInt(l.first(keys...), 10, 32)
	return max(0, n)
}

func cardsOfRow(row *planner.HostRow) cards {
	c := cards{count: int64(row.GPUs), model: row.GPUModel, labels: labelSet{}}
	for _, l := range row.Labels {
		c.labels[l.Key] = scalar(l.Value)
	}
	_, c.profile, _ = product(c.labels)
	if c.slices = max(1, c.labels.number(slicesLabel)); row.Sharing == planner.ByMIG && row.GPUs > 0 {
		c.mig, c.mixed = row.Devices[0].Model, c.profile == ""
	}
	return c
}

// cardsOfNode counts real cards, where allocatable may count time slices or MIG instances.
func (c *conversion) cardsOfNode(name string, n *node, held map[core.ResourceName]int64) cards {
	offered := map[core.ResourceName]int64{}
	for _, g := range gpusIn(n.allocatable) {
		offered[g.resource] = g.count
	}
	lacking := false
	for r, count := range held {
		lacking = lacking || count > offered[r]
		offered[r] = max(offered[r], count)
	}
	if lacking {
		c.remark(gpusInUse, name)
	}
	labelled := n.labels.number("nvidia.com/gpu.count", "karpenter.k8s.aws/instance-gpu-count")
	if len(offered) == 0 {
		if n.otherDevices != nil {
			c.remark(otherAccelerators, slices.Min(n.otherDevices)+" on "+name)
		} else if labelled > 0 {
			c.remark(noGPUsOffered, name)
		}
		return cards{}
	}
	k := cards{labels: n.labels, slices: 1}
	model, profile, shared := product(n.labels)
	if k.model, k.profile = model, profile; profile == "" {
		k.memory = n.labels.number("nvidia.com/gpu.memory")
	}
	divided := k.countMixed(offered, c.catalogue)
	if !k.countPlain(offered, n.capacity, max(0, labelled-divided), shared) {
		c.remark(unknownCards, name)
	}
	if k.slices > 1 {
		c.remark(timeSliced, name)
	}
	if k.count += divided; k.mixed {
		k.count = max(k.count, labelled)
	} else if k.profile != "" {
		k.countSingle(c.catalogue)
	}
	if k.mig != nil {
		c.remark(underMIG, name)
		if named, _ := c.catalogue.Find(k.model, k.memory); named != k.mig {
			c.remark(guessedModel, name)
		}
		k.model, k.memory = k.mig.Name, 0
	} else if k.mixed || k.profile != "" {
		c.remark(migAsFractions, name)
	}
	return k
}

// countPlain works out the cards, or MIG instances, behind nvidia.com/gpu and its like. The label of
// replicas can be stale, so the count decides. It returns false if nothing says how many there are.
func (k *cards) countPlain(offered map[core.ResourceName]int64, capacity core.ResourceList, labelled int64, shared bool) (known bool) {
	resource, parts := core.ResourceName(nvidiaGPU), offered[nvidiaGPU]
	if k.count = offered[amdGPU]; offered[sharedGPU] > 0 {
		k.count, k.whole, labelled = k.count+parts, parts > 0, max(0, labelled-parts)
		resource, parts, shared = sharedGPU, offered[sharedGPU], true
	}
	if parts == 0 {
		return true
	}
	all := capacity[resource] // it has those of unhealthy cards too
	replicas := k.labels.number("nvidia.com/gpu.replicas", "cloud.google.com/gke-max-shared-clients-per-gpu")
	switch known = true; {
	case labelled > 0:
		k.slices = ceilDiv(max(parts, all.Value()), labelled)
	case replicas > 1:
		k.slices = replicas
	case shared || k.profile == "" && parts > planner.MaxGPUsPerHost:
		k.slices, known = parts, false
	}
	k.count += ceilDiv(parts, k.slices)
	return known
}

// countSingle turns a count of MIG instances of one profile into cards.
func (k *cards) countSingle(catalogue *gpu.Catalogue) {
	perCard := computeSlices / computeSlicesOf(k.profile)
	if model := k.modelWith([]string{k.profile}, catalogue); model != nil {
		if perCard = int64(len(model.MIGProfile(k.profile).Starts)); k.slices == 1 {
			k.mig = model
		}
	}
	k.count, k.slices = ceilDiv(k.count, perCard), k.slices*perCard
}

// countMixed returns the fewest cards that hold the MIG instances which are resources of their own.
func (k *cards) countMixed(offered map[core.ResourceName]int64, catalogue *gpu.Catalogue) int64 {
	k.countReplicas(offered)
	instances, sliced := map[string]int64{}, false
	for r, count := range offered {
		if profile := profileOf(r); profile != "" {
			instances[profile] += ceilDiv(count, k.replicasOf(profile))
			sliced = sliced || k.replicasOf(profile) > 1
		}
	}
	if k.mixed = len(instances) > 0; !k.mixed {
		return 0
	}
	model := k.modelWith(slices.Collect(maps.Keys(instances)), catalogue)
	if !sliced && offered[sharedGPU] == 0 && k.labels.number("nvidia.com/gpu.replicas") <= 1 {
		k.mig = model
	}
	if model == nil {
		var compute int64
		for profile, count := range instances {
			compute += count * computeSlicesOf(profile)
		}
		return ceilDiv(compute, computeSlices)
	}
	counts := map[*gpu.MIGProfile]int64{}
	for profile, count := range instances {
		counts[model.MIGProfile(profile)] += count
	}
	return model.FewestCards(counts)
}

// countReplicas works out the time slices of shared MIG instances, as their label of replicas can be stale.
func (k *cards) countReplicas(offered map[core.ResourceName]int64) {
	k.replicas = map[string]int64{}
	for r, count := range offered {
		profile := profileOf(r)
		if instances := k.labels.number(migPrefix + profile + ".count"); instances > 0 && string(r) == migPrefix+profile+sharedSuffix {
			k.replicas[profile] = ceilDiv(count, instances)
		}
	}
}

func (k *cards) replicasOf(profile string) int64 {
	return max(1, k.replicas[profile], k.labels.number(migPrefix+profile+".replicas"))
}

// modelWith finds the model with all these profiles: the labelled one, or else the first of its family, if it has one.
func (k *cards) modelWith(profiles []string, catalogue *gpu.Catalogue) *gpu.Model {
	named, _ := catalogue.Find(k.model, k.memory)
	for _, m := range append([]*gpu.Model{named}, catalogue.Models()...) {
		if (k.model == "" || m.Family == named.Family) && !slices.ContainsFunc(profiles, func(p string) bool { return m.MIGProfile(p) == nil }) {
			return m
		}
	}
	return nil
}
