package lever

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"headroom/planner"
	"headroom/planner/gpu"
)

// A new host in a pool without GPUs gets this much for each GPU, and at least twice the GPU's memory.
const (
	millicoresPerGPU = 12_000
	memoryPerGPU     = 64 << 10
)

func newGPUHosts(p *planner.Plan) Recipe {
	pools, pool := slices.Clone(p.Pools), poolField(p)
	slices.SortStableFunc(pools, func(a, b planner.Pool) int { return cmp.Compare(b.Inventory[planner.GPU], a.Inventory[planner.GPU]) })
	pool.Options = distinct(pools, func(pool *planner.Pool) string { return pool.Name })
	const usual = "blank for the usual"
	return Recipe{Name: "gpus", Title: "New GPU hosts", Fields: []Field{
		{Name: "gpu_model", Label: "GPU model", Options: modelsToBuy(p)}, {Name: "count", Label: "How many hosts", Example: "8"}, pool,
		{Name: "gpus", Label: "GPUs each", Example: usual, Optional: true},
		{Name: "cpu", Label: "Cores each", Example: usual, Optional: true}, {Name: "memory", Label: "Memory each, GiB", Example: usual, Optional: true},
		{Name: "from", Label: "Delivery", Example: "day 4, or a date", Optional: true},
		{Name: "cost_per_hour", Label: "Cost each an hour", Optional: true}, {Name: "price", Label: "Price each", Optional: true},
	}, make: func(form url.Values) ([]planner.Change, error) {
		gpus, err := strconv.Atoi(cmp.Or(form.Get("gpus"), "0"))
		if form.Get("gpus") != "" && (err != nil || gpus < 1 || gpus > planner.MaxGPUsPerHost) {
			return nil, fmt.Errorf("%q is not a number of GPUs for one host; write a whole number from 1 to %d", form.Get("gpus"), planner.MaxGPUsPerHost)
		}
		from, err := momentCell(p, form.Get("from"))
		model, _ := p.GPUs.Find(form.Get("gpu_model"), 0)
		cells := [][2]string{{"count", form.Get("count")}, {"pool", form.Get("pool")}, {"gpu_model", model.Name}, {"from", from}}
		typed := [][2]string{amount(planner.CPU, form.Get("cpu")), amount(planner.Memory, form.Get("memory")), {"cost_per_hour", form.Get("cost_per_hour")}, {"price", form.Get("price")}}
		for _, cell := range slices.Concat(typed, usualHost(p, model, form.Get("pool"), gpus), [][2]string{networkIn(p, form.Get("pool"))}) {
			if cell[1] != "" && !slices.ContainsFunc(cells, func(earlier [2]string) bool { return earlier[0] == cell[0] }) {
				cells = append(cells, cell)
			}
		}
		name := planner.UnusedName("new-"+strings.ReplaceAll(gpu.Canonical(model.Name), " ", "-"), func(name string) bool {
			_, isHost := p.FindHost(name)
			return isHost || slices.ContainsFunc(p.HostRows, func(h planner.HostRow) bool { return h.Name == name })
		})
		return planner.NewRow(planner.Hosts, name, cells...), err
	}}
}

// modelsToBuy lists the plan's own models, then the catalogue's from the newest.
func modelsToBuy(p *planner.Plan) []string {
	catalogue := slices.Clone(p.GPUs.Models())
	slices.Reverse(catalogue)
	return distinct(slices.Concat(p.DeviceModels, catalogue), func(m **gpu.Model) string { return (*m).Name })
}

// usualHost is the cells of the pool's first host of that model and that many GPUs, where 0 is any
// number. Failing that, it is a host with as much for each GPU as the pool's GPU hosts have.
func usualHost(p *planner.Plan, model *gpu.Model, pool string, gpus int) (cells [][2]string) {
	var owned planner.Amounts
	for i, h := range p.HostRows {
		if h.PoolName != pool || h.GPUs == 0 {
			continue
		}
		if !h.MixedGPUs && h.Devices[0].Model.Name == model.Name && h.GPUs == cmp.Or(gpus, h.GPUs) {
			for _, column := range strings.Fields("gpus cpu_millicore memory_mib network_mbps gpu_memory_mib gpu_sharing gpu_power speed cost_per_hour price idle_watts max_watts") {
				cells = append(cells, [2]string{column, p.Book.Table(planner.Hosts).Cell(i, column)})
			}
			return append(cells, marksOf(p, i)...)
		}
		owned.Add(&h.Capacity, int64(h.Count))
	}
	if gpus == 0 {
		if gpus = max(4, model.GPUsPerCard); model.Form == gpu.SXM || model.Form == gpu.OAM {
			gpus = 8 // these come on boards of eight
		}
	}
	cpu, memory := int64(millicoresPerGPU), int64(memoryPerGPU)
	if devices := owned[planner.GPU] / planner.WholeGPU; devices > 0 {
		cpu, memory = owned[planner.CPU]/devices, owned[planner.Memory]/devices
	}
	roundUp := func(amount, unit int64) int64 { return max(1, (amount+unit-1)/unit) * unit }
	return append([][2]string{
		{"gpus", strconv.Itoa(gpus)},
		{planner.CPU.Column(), planner.CPU.Cell(roundUp(int64(gpus)*cpu, 1000))},
		{planner.Memory.Column(), planner.Memory.Cell(roundUp(int64(gpus)*max(memory, 2*model.MemoryMiB), 1024))},
	}, usualMarks(p, pool)...)
}
