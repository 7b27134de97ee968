package sim_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"headroom/planner"
	"headroom/sim"
	"headroom/sim/pack"
)

var gpuHeavy = family{name: "GPU-heavy", weight: 100, hostRows: 3, hostCounts: "1 2 3 6", workloads: [2]int{4, 14}, replicas: "1 1 2 3 8",
	features: []string{"gpus", "start", "gpu_models"}, focus: askForShares}

func askForShares(g *generator, r row) {
	if r["gpus"] == "" && r["gpu_profile"] == "" && r["inside"] == "" && r["host"] == "" && !g.oneIn(4) {
		r["gpus"], r["cpu_millicore"], r["memory_mib"] = g.pick("0.5 0.25 0.3 0.7 0.15 1 2"), g.pick("500 1000 2000"), g.pick("256 1024")
	}
}

func (d draft) withMixedCards() draft {
	for _, r := range d["hosts"] {
		if r["gpus"] == "4" && r["gpu_sharing"] == "" {
			r["gpu_model"] = "T4|A100|T4|custom"
		}
	}
	return d
}

func TestPackingPoliciesAgreeWithTheReference(t *testing.T) {
	sim.ExactFragmentationUpTo(t, planner.MaxReplicas)
	assorted := slices.Clone(families[:3])
	for i := range assorted {
		assorted[i].weight /= 20
	}
	for _, policy := range planner.Policies() {
		for _, f := range append(assorted, gpuHeavy) {
			if policy.PacksGPUs() || policy == planner.Auto && f.name == gpuHeavy.name {
				t.Run(policy.String()+" on "+f.name+" plans", func(t *testing.T) {
					forPlans(t, f, func(t *rapid.T, d draft) { mustMatchReference(t, d.withMixedCards().under(policy.String()).plan(t)) })
				})
			}
		}
	}
}

// packs reports whether a packing policy places a workload's replicas.
func (p *refPool) packs(w *refWorkload) bool {
	return w.GPUProfile == nil && (p.Policy.PacksGPUs() || p.Policy == planner.Auto && w.deviceCount() > 0)
}

func (h *refHost) costFor(w *refWorkload) *big.Rat {
	cost, _ := h.packed(w)
	return big.NewRat(cost, 1)
}

// packed is a host's cost for a replica that fits it, and the devices that the replica takes.
func (h *refHost) packed(w *refWorkload) (cost int64, devices []int) {
	p, left, fitting := h.pool, h.left(), h.fittingDevices(w, h.residents)
	devices = fitting[:w.deviceCount()]
	mostCPU, mostGPU := int64(0), int64(1)
	for _, other := range p.hosts {
		mostCPU, mostGPU = max(mostCPU, other.sellable[planner.CPU]), max(mostGPU, int64(other.GPUs)*p.deviceSellable)
	}
	cpu, gpu := w.charge[planner.CPU], w.charge[planner.GPU]
	pointsLess := func(a, b *big.Rat) int64 {
		return -floor(new(big.Rat).Sub(big.NewRat(100, 1), new(big.Rat).Mul(big.NewRat(50, 1), a.Add(a, b))))
	}
	switch {
	case p.Policy == planner.BestFit:
		return pointsLess(big.NewRat(left.CPU-cpu, mostCPU), big.NewRat(left.GPU()-gpu, mostGPU)), devices
	case p.Policy == planner.DotProduct:
		return pointsLess(big.NewRat(left.CPU*cpu, mostCPU*mostCPU), big.NewRat(left.GPU()*gpu, mostGPU*mostGPU)), devices
	case p.Policy == planner.FGD:
		return h.descent(w, fitting)
	case p.Policy == planner.LeastStranded || p.Policy == planner.Auto:
		return h.leastStranded(w, fitting)
	case gpu == 0:
		return 0, nil
	case p.Policy == planner.GPUClustering:
		return -(25*(mostGPU-left.GPU())/mostGPU + h.clustering(w)), devices
	case left.GPU() == int64(h.GPUs)*p.deviceSellable:
		return int64(h.GPUs) - 33, devices
	case left.Devices[devices[0]].Free < p.deviceSellable:
		return 10*left.Devices[devices[0]].Free/p.deviceSellable - 100, devices
	}
	return int64(w.deviceCount()) - 50, devices
}

// packedDevices is nil where no packing policy has a say.
func (h *refHost) packedDevices(w *refWorkload) []int {
	if left := h.left(); !h.pool.packs(w) || w.deviceCount() == 0 || w.WholeGPUs() > 0 || h.pool.GPUPlacement == planner.BreadthFirst ||
		len(h.fittingDevices(w, h.residents)) == 0 || left.CPU < w.charge[planner.CPU] || left.Memory < w.charge[planner.Memory] {
		return nil
	}
	_, devices := h.packed(w)
	return devices
}

func (h *refHost) left() *pack.Host {
	sold := soldTo(h.residents)
	left := &pack.Host{CPU: max(0, h.sellable[planner.CPU]-sold[planner.CPU]), Memory: max(0, h.sellable[planner.Memory]-sold[planner.Memory])}
	for d := range h.GPUs {
		free, memory := h.deviceRoom(d, h.residents)
		left.Devices = append(left.Devices, pack.Device{Free: max(0, free), Memory: max(0, memory)})
	}
	return left
}

func (h *refHost) clustering(w *refWorkload) int64 {
	var own, others bool
	for _, r := range h.residents {
		if r.deviceCount() > 0 {
			own, others = own || r.WholeGPUs() == w.WholeGPUs(), others || r.WholeGPUs() != w.WholeGPUs()
		}
	}
	return map[[2]bool]int64{{true, false}: 75, {true, true}: 50, {false, false}: 25}[[2]bool{own, others}]
}

func (w *refWorkload) demand() pack.Demand {
	d := pack.Demand{Replicas: int64(w.Runs * w.pool.ref.plan.ReplicasPerRun(w.Workload))}
	d.CPU, d.Memory = w.charge[planner.CPU], w.charge[planner.Memory]
	if d.Devices = w.deviceCount(); d.Devices > 0 {
		d.Share, d.Whole, d.GPUMemory = w.charge[planner.GPU]/int64(d.Devices), w.WholeGPUs() > 0, w.GPUMemory
	}
	return d
}

func (p *refPool) mix() []*refWorkload {
	return slices.DeleteFunc(slices.Clone(p.ref.workloads), func(w *refWorkload) bool { return w.pool != p || w.InVM() || w.demand().Replicas == 0 })
}

func (h *refHost) suits(w *refWorkload, device int) bool {
	return h.matches(w) && w.canUse(h.Devices[device]) && h.offers(w, device)
}

// typical lists FGD's typical shapes, each as one workload that has it and a count of replicas.
func (p *refPool) typical() (shapes []*refWorkload, replicas map[*refWorkload]int64) {
	limits := func(w *refWorkload) []string {
		if w.deviceCount() == 0 {
			return nil
		}
		var profile string
		if w.GPUProfile != nil {
			profile = w.GPUProfile.Name
		}
		return []string{strings.Join(w.GPUModels, "|"), fmt.Sprint(w.Selector), fmt.Sprintf("%012d", w.GPUMemory), w.untolerated(), profile}
	}
	order := func(a, b *refWorkload) int {
		x, y := a.demand(), b.demand()
		return cmp.Or(cmp.Compare(y.CPU, x.CPU), cmp.Compare(y.Share, x.Share), cmp.Compare(y.Devices, x.Devices), slices.Compare(limits(b), limits(a)))
	}
	var all, kept int64
	replicas = map[*refWorkload]int64{}
	for _, w := range p.mix() {
		i := slices.IndexFunc(shapes, func(other *refWorkload) bool { return order(w, other) == 0 })
		if i < 0 {
			i, shapes = len(shapes), append(shapes, w)
		}
		replicas[shapes[i]] += w.demand().Replicas
		all += w.demand().Replicas
	}
	slices.SortFunc(shapes, func(a, b *refWorkload) int { return cmp.Or(cmp.Compare(replicas[b], replicas[a]), order(a, b)) })
	return slices.DeleteFunc(shapes, func(w *refWorkload) bool {
		enough := 100*kept >= 95*all
		kept += replicas[w]
		return enough
	}), replicas
}

// fragmentation is FGD's F, in devices.
func (h *refHost) fragmentation(left *pack.Host) *big.Rat {
	var waste, all int64
	shapes, replicas := h.pool.typical()
	for _, w := range shapes {
		d, usable, devices := w.demand(), int64(0), 0
		for i, device := range left.Devices {
			if h.suits(w, i) && device.Free >= d.Share && device.Memory >= d.GPUMemory {
				usable, devices = usable+device.Free, devices+1
			}
		}
		if d.Devices == 0 || devices < d.Devices || left.CPU < d.CPU {
			usable = 0
		}
		waste, all = waste+replicas[w]*(left.GPU()-usable), all+replicas[w]
	}
	return big.NewRat(waste, all*h.pool.deviceSellable)
}

func (h *refHost) descent(w *refWorkload, fitting []int) (cost int64, devices []int) {
	choices := [][]int{fitting[:w.deviceCount()]}
	if w.deviceCount() > 0 && w.WholeGPUs() == 0 {
		choices = slices.Collect(slices.Chunk(slices.Sorted(slices.Values(fitting)), 1))
	}
	cost, before := math.MaxInt64, h.fragmentation(h.left())
	for _, choice := range choices {
		after, d := h.left(), w.demand()
		after.CPU -= d.CPU
		for _, i := range choice {
			after.Devices[i] = pack.Device{Free: after.Devices[i].Free - d.Share, Memory: after.Devices[i].Memory - d.GPUMemory}
		}
		gain, _ := new(big.Rat).Sub(before, h.fragmentation(after)).Float64()
		if c := -int64(100 / (1 + math.Exp(-gain))); c < cost {
			cost, devices = c, choice
		}
	}
	return cost, devices
}

// leastStranded shares the policy's tables with the engine, which package pack tests by itself. It
// describes the pool afresh, with a shape for each workload and a kind for each host.
func (h *refHost) leastStranded(w *refWorkload, fitting []int) (cost int64, devices []int) {
	p := h.pool
	if p.scorer == nil {
		described, mix := &pack.Pool{Device: p.deviceSellable}, p.mix()
		for i, w := range mix {
			described.Mix = append(described.Mix, w.demand())
			described.Mix[i].Filter = i
		}
		for _, h := range p.hosts {
			kind := pack.Kind{Usable: make([]uint64, len(mix)), Devices: h.GPUs}
			for i, w := range mix {
				for device := range h.GPUs {
					if h.suits(w, device) {
						kind.Usable[i] |= 1 << device
					}
				}
			}
			described.Kinds, described.MostGPUs = append(described.Kinds, kind), max(described.MostGPUs, h.GPUs)
			described.MostCPU, described.MostMemory = max(described.MostCPU, h.sellable[planner.CPU]), max(described.MostMemory, h.sellable[planner.Memory])
		}
		p.scorer = pack.New(planner.LeastStranded, described)
	}
	var mask uint64
	for _, device := range fitting {
		mask |= 1 << device
	}
	left, d := h.left(), w.demand()
	left.Kind = slices.Index(p.hosts, h)
	packed, mask := p.scorer.Place(left, &d.Shape, mask)
	return int64(packed), slices.DeleteFunc(fitting, func(device int) bool { return mask>>device&1 == 0 })
}
